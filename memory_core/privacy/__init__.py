"""Erasing, anonymising and undoing what someone did."""
