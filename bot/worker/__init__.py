"""Runs jobs and timed maintenance."""
