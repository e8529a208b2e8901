"""Chooses the files to name for a prompt, alike on the server and in the hook.

The hook can't wait for a library to load, so this imports none.
"""
