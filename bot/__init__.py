"""How Relembra behaves in a conversation, on any platform."""
