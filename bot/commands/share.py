"""PLACEHOLDER."""

from bot.commands.spec import Buttons, Spec
from bot.replies import Reply

READS: Buttons = {}
WRITES: Buttons = {}
SPEC = Spec("share", lambda call, text: Reply())
