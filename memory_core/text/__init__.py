"""Text helpers that need no database."""
