"""`/memory-admin backfill`."""

from bot.calls import Call
from bot.commands import filters
from bot.commands.admin import target_channel
from bot.commands.spec import Buttons, Verb
from bot.errors import UsageError
from bot.history import backfill
from bot.replies import Button, Reply
from memory_core.access import Channel


def _run(call: Call, text: str) -> Reply:
    say = call.say
    channel, rest = target_channel.split(call, text)
    since = filters.past_date(call, rest, "backfill.bad_date") if rest else None
    ours = (
        channel.ref.startswith(call.installation.ref(""))
        and channel.server == call.installation.server
    )
    info = (
        call.installation.platform.channel(call.installation.server, channel.external_id)
        if ours
        else None
    )
    if info is None or not info.listening:
        raise UsageError("backfill.direct" if channel.state == "fixed" else "backfill.deaf")
    stop = (Button(say("button.stop"), f"backfill-stop:{channel.id}"),)
    if not backfill.start(call, channel, since):
        now = backfill.standing(call.installation, channel)
        assert now is not None
        return Reply(backfill.describe(now, channel, say), buttons=stop)
    key = "backfill.started_since" if since else "backfill.started"
    text = say(key, channel=channel.name, date=since and call.ctx.zone().day(since))
    return Reply(
        f"{text} {say('backfill.how')}", note=" ".join(_notes(call, channel)), buttons=stop
    )


def _notes(call: Call, channel: Channel) -> list[str]:
    """What the settings will make of it."""
    say, settings = call.say, call.ctx.settings(channel.id)
    notes = [] if settings.auto_capture_comments else [say("here.no_captures")]
    if days := settings.capture_retention_days:
        notes.append(say("backfill.retention", count=days))
    if not settings.proactive_enabled:
        notes.append(say("backfill.no_summaries"))
    elif models := call.ctx.language_models.names:
        notes.append(say("backfill.models", models=", ".join(models)))
    return notes


def _stop(call: Call, channel_id: int) -> Reply:
    say, channel = call.say, target_channel.by_id(call, channel_id)
    if (now := backfill.stop(call.installation, channel)) is None:
        return Reply(say("backfill.idle", channel=channel.name))
    text = f"{say('backfill.stopped', channel=channel.name)} {backfill.counts(now, say)}"
    return Reply(text, in_place=True)


VERBS = (Verb("backfill", _run, aliases=("historico",)),)
READS: Buttons = {}
WRITES: Buttons = {"backfill-stop": _stop}
