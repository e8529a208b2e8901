"""Keeps the answers that people vouch for, and gives them to whoever asks next."""
