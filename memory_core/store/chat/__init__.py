"""SQL for channels, people and threads."""
