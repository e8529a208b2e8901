"""Finding memories: terms, the in-process index, and ranking."""
