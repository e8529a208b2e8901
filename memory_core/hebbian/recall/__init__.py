"""Answers from the graphs."""
