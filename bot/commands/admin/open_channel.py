"""`/memory-admin open` and `close`."""

from bot.calls import Call
from bot.commands.admin import target_channel
from bot.commands.spec import Buttons, Verb
from bot.errors import UsageError
from bot.events import Place
from bot.queue import outbox
from bot.replies import Button, Reply, Target
from memory_core.access import Channel
from memory_core.admin import open_channels


def _ask(call: Call, text: str) -> Reply:
    say, channel = call.say, _named(call, text)
    if reply := _nothing_to_open(call, channel):
        return reply
    return Reply(
        say("opening.sure", channel=channel.name, count=open_channels.count(call.ctx, channel)),
        note=say("opening.what_stays"),
        buttons=(
            Button(say("button.open_channel"), f"open-channel:{channel.id}", "danger"),
            Button(say("form.cancel"), "open-cancel"),
        ),
    )


def _open(call: Call, channel_id: int) -> Reply:
    channel = target_channel.by_id(call, channel_id)
    return _nothing_to_open(call, channel) or _change(call, channel, opened=True)


def _cancel(call: Call) -> Reply:
    return Reply(call.say("opening.cancelled"), in_place=True)


def _close(call: Call, text: str) -> Reply:
    channel = _named(call, text)
    if not channel.is_private:
        # Or it would still be open if it were made private again.
        open_channels.set_opened(call.ctx, channel, opened=False)
        return Reply(call.say("opening.public", channel=channel.name))
    return _change(call, channel, opened=False)


def _named(call: Call, text: str) -> Channel:
    text = text.strip().rstrip(".")
    return (
        target_channel.by_name(call, text) if text else target_channel.by_id(call, call.channel.id)
    )


def _nothing_to_open(call: Call, channel: Channel) -> Reply | None:
    # What the platform would not even name to us may be a direct message too.
    if channel.state == "fixed" or not channel.name:
        raise UsageError("opening.direct")
    if channel.audience:
        return None
    key = "opening.already_open" if channel.is_private else "opening.public"
    return Reply(call.say(key, channel=channel.name))


def _change(call: Call, channel: Channel, *, opened: bool) -> Reply:
    """The change and the notice commit together, as all that one job writes does."""
    say, installation, where = call.say, call.installation, _where_to_tell(call, channel)
    deed = "opened" if opened else "closed"
    if not open_channels.set_opened(call.ctx, channel, opened=opened):
        key = "opening.already_open" if opened else "opening.already_closed"
        return Reply(say(key, channel=channel.name))
    if where:
        notice = installation.channel_translator(channel.id)(
            f"opening.{deed}_by", name=call.author.name
        )
        outbox.post(installation, f"{deed}:{call.cause}", Reply(notice), Target(where))
    return Reply(
        say(f"opening.{deed}", channel=channel.name),
        note="" if where else say("opening.not_told"),
        in_place=opened,
    )


def _where_to_tell(call: Call, channel: Channel) -> Place | None:
    """The channel itself or, if that takes no posts, the thread of it that the admin is in."""
    installation = call.installation
    if not channel.ref.startswith(installation.ref("")) or channel.server != installation.server:
        return None
    info = installation.platform.channel(installation.server, channel.external_id)
    if info is None or not info.listening:
        return None
    here = [call.place] if channel.id == call.channel.id else []
    choices = [Place(installation.server, channel.external_id), *here]
    return next(filter(installation.platform.can_prompt, choices), None)


VERBS = (
    Verb("open", _ask, aliases=("abrir", "abre")),
    Verb("close", _close, aliases=("fechar", "fecha")),
)
READS: Buttons = {"open-cancel": _cancel}
WRITES: Buttons = {"open-channel": _open}
