"""SQL that finds and removes someone's words."""
