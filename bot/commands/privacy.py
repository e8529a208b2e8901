"""PLACEHOLDER."""

from bot.commands.spec import Buttons, Spec
from bot.replies import Reply

READS: Buttons = {}
WRITES: Buttons = {}
SPEC = Spec("privacy", lambda call, text: Reply())
