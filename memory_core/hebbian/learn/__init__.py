"""Turns what people did into events."""
