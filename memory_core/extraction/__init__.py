"""Finds errors, files and tools in text. It needs no database."""
