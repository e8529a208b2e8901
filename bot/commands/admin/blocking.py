"""PLACEHOLDER."""

from bot.commands.spec import Buttons, Verb

VERBS: tuple[Verb, ...] = ()
READS: Buttons = {}
WRITES: Buttons = {}
