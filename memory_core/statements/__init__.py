"""Judges two texts by their wording alone: one may change what the other says, or repeat it."""
