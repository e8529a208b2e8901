"""Relembra's connections to the outside: they convert in, call, and render out."""
