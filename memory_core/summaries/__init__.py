"""Thread summaries: our own extractive one, and the language models that may better it."""
