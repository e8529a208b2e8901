"""SQL for memories."""
