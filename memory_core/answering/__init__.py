"""Answers a question from memory: its sources, what to quote of them, and a model's words."""
