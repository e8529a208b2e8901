"""SQL for tokens, settings, the audit log and health."""
