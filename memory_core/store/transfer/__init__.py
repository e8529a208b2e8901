"""SQL for import, export and backup."""
