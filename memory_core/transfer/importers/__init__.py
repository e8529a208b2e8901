"""Readers of notes and of other programs' memories. Each hands its rows to `write`."""
