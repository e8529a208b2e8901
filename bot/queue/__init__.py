"""Events into the job queue, and replies out of it."""

from memory_core.store.queue.jobs import Job, NewJob, message_token

__all__ = ["Job", "NewJob", "message_token"]
