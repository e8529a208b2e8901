"""Events into the job queue, and replies out of it."""

from memory_core.store.queue.jobs import Job, message_token

__all__ = ["Job", "message_token"]
