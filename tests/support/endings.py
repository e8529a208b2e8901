"""A thread that any reader finds settled, and one that none does."""

import re

SETTLED = [
    ("ana", "Should the orders go in Postgres or Mongo?"),
    ("bia", "Mongo has no transactions across shards, so I'd avoid it"),
    ("caio", "Decided: we go with Postgres for the orders."),
    ("ana", "agreed, thanks"),
]
OPEN = [
    ("ana", "Sessions overflow the memory of the pods, which cache do we take?"),
    ("bia", "Maybe Redis? I have not looked at what it costs"),
    ("caio", "Or perhaps Memcached? I don't know either"),
]


def number_of(question, words):
    """That of the choice with these words, in the last question of what the bot said."""
    return re.findall(rf"^(\d) = .*{words}", question, re.MULTILINE)[-1]


def summed_up(team, thread, said):
    """Return the id of its summary."""
    team.says(f":in general {thread}")
    for name, text in said:
        team.says(f":as {name}", text)
    team.says("/memory-save", ":in general")
    return next(one.id for one in team.ws.list() if one.origin == "summary")
