"""What the model tells of each message, in the order of its outputs."""

from enum import IntEnum


class Label(IntEnum):
    ASKS = 0
    PROPOSES = 1
    SETTLES = 2
    AGREES = 3
    OBJECTS = 4
    SUCCEEDS = 5
    FAILS = 6
    EXPLAINS = 7
    LEAVES_OPEN = 8
    # How it stands at the end: it states what was decided or what worked, or what did not stand.
    OUTCOME = 9
    REJECTED = 10
