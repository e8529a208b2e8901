"""Callers that are not in a chat: tokens, the console and agents."""
