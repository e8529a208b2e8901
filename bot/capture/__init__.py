"""Which messages are kept."""
