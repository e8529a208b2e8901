"""Relembra's own JSON: its sections, and how one is written, read and brought in."""
