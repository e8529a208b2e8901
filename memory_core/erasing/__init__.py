"""Finds, erases and anonymises the words of a person, a channel or a workspace."""
