"""A workspace out to files, and files into a workspace."""
