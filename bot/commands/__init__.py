"""The chat commands. Each is declared once; parsing, help and registration derive from that."""
