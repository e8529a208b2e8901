"""Takes an event to its handler."""
