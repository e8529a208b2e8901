"""Everything that is done to a memory."""
