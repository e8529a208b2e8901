"""Events into the job queue, and replies out of it."""
