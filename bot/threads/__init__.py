"""Offers, summaries and proposals."""
