"""`/memory-admin digest`, which sets one channel's `digest` and says what will come of it."""

from datetime import UTC, datetime

from bot.calls import Call
from bot.commands.admin import target_channel
from bot.commands.spec import Verb
from bot.errors import UsageError
from bot.replies import Reply
from memory_core import schedules
from memory_core.admin import settings
from memory_core.recaps.scheduled import SETTING
from memory_core.settings import parse


def _run(call: Call, text: str) -> Reply:
    say, installation = call.say, call.installation
    channel, typed = target_channel.split(call, text)
    if typed:
        is_ours = channel.ref == installation.ref(channel.external_id) and channel.state == "live"
        info = (
            installation.platform.channel(channel.server, channel.external_id) if is_ours else None
        )
        if parse(SETTING, typed) and not (info and info.listening):
            raise UsageError("config.cannot_post", channel=f"#{channel.name}" * bool(channel.name))
        settings.change(call.ctx, SETTING, typed, channel.ref)
    if (value := call.ctx.settings(channel.id).digest) is None:
        return Reply(say("digest.schedule.off", channel=channel.name))
    schedule, zone = schedules.parse(value), call.ctx.zone()
    when = f"{zone.local(schedule.following(datetime.now(UTC), zone)):%Y-%m-%d %H:%M %Z}"
    told = say("digest.schedule.on", channel=channel.name, value=value, when=when)
    covers = say(f"digest.schedule.{'everywhere' if schedule.everywhere else 'here'}")
    return Reply(f"{told} {covers}", note=say("digest.schedule.note"))


VERBS = (Verb("digest", _run, aliases=("resumo",)),)
