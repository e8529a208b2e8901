"""SQL for the Hebbian core."""
