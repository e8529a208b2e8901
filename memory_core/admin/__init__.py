"""Tokens, sign-in, settings, quotas and blocks."""
