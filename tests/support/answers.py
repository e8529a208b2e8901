"""A plain exchange, for the tests of kept answers."""

QUESTION = "How do I reach the staging database?"
ANSWER = "Connect to the VPN first, then use port 6543 on db-staging."
THANKS = "Thanks, that worked!"


def exchange(chat, *, where="general vpn", asker="ana", answerer="bruno", then=THANKS):
    """Return what the bot said. The asker is left speaking."""
    lines = (f":in {where}", f":as {asker}", QUESTION, f":as {answerer}", ANSWER, f":as {asker}")
    return chat.says(*lines, *([then] if then else []), wait=False)


def kept(chat):
    return [memory for memory in chat.ws.list(limit=1000) if memory.question]
