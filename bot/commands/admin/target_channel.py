"""The channel that an admin's verb or button is about."""

import re

from bot.calls import Call
from bot.commands import arguments
from bot.errors import UsageError
from memory_core.access import Channel
from memory_core.admin import open_channels

_CHANNEL = re.compile(arguments.CHANNEL)


def split(call: Call, text: str) -> tuple[Channel, str]:
    """The channel named, or else the one that this was typed in; and the rest of the text."""
    if named := _CHANNEL.search(text):
        rest = f"{text[: named.start()]} {text[named.end() :]}"
        return by_name(call, named[0].rstrip(",.")), rest.strip(" ,")
    return by_id(call, call.channel.id), text.strip()


def by_name(call: Call, typed: str) -> Channel:
    """Of several with one name, this platform's, and then the one that is still in use."""
    named = arguments.channels_named(call, typed)
    found = [one for one in named if open_channels.is_inside(call.ctx, one.id)]
    if not found:
        raise UsageError("opening.insiders_only")
    if len(found) > 1:
        found = [
            c for c in found if c.ref.startswith(call.installation.ref("")) and c.state == "live"
        ]
    if len(found) != 1:
        raise UsageError("opening.ambiguous", channel=arguments.as_prose(typed)[:100])
    return found[0]


def by_id(call: Call, channel_id: int) -> Channel:
    """A button proves nothing: whoever presses it must be an admin who can read the channel now."""
    if not call.is_admin:
        raise UsageError("admin.only")
    channel = call.visible_channels().get(channel_id)
    if channel is None or not open_channels.is_inside(call.ctx, channel_id):
        raise UsageError("opening.insiders_only")
    return channel
