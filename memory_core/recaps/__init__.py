"""What was decided, fixed and answered over a period, and what is still open."""
