"""Text to vectors: a local model, OpenAI's, and n-grams that need no download."""
