"""What happens when a person puts a reaction on a message, or takes it off."""

from bot.events import Reacted
from bot.installation import Installation


def on_reaction(installation: Installation, event: Reacted) -> None:
    """It runs in the channel's lane, so after the message that it is on."""
