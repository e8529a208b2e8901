"""Reading, changing and rebuilding one graph."""
