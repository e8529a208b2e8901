"""Which period each channel is owed a recap of. Each is claimed once, by whichever server."""

from datetime import datetime, timedelta
from typing import NamedTuple

from memory_core import schedules
from memory_core.access import Channel
from memory_core.context import Context
from memory_core.store.admin import settings
from memory_core.store.chat import directory
from memory_core.store.database import Connection

SETTING = "digest"


class Owed(NamedTuple):
    """It is empty if the schedule was set after its last time came."""

    since: datetime
    before: datetime
    everywhere: bool


def due(ctx: Context, now: datetime) -> list[tuple[Channel, datetime]]:
    """Each channel whose time has come, with that time. It is cheap while none has a schedule."""
    with ctx.read() as connection:
        chosen = settings.chosen_settings(connection, ctx.workspace_id)
        set_in = {where: some[SETTING] for where, some in chosen.items() if SETTING in some}
        if not any(set_in.values()):
            return []
        zone, found = ctx.zone(), []
        for channel in directory.all_channels(connection, ctx.workspace_id):
            if channel.state == "live" and (typed := set_in.get(channel.id, set_in.get(0))):
                at = schedules.parse(typed).latest(now, zone)
                done = directory.cursor_of(connection, channel.id).recapped_to
                found += [(channel, at)] if done is None or done < at else []
        return found


def owed(ctx: Context, connection: Connection, channel_id: int, now: datetime) -> Owed | None:
    """After downtime, one recap covers all the times that were missed."""
    if (typed := ctx.settings(channel_id).digest) is None:
        return None
    schedule, zone = schedules.parse(typed), ctx.zone()
    before = schedule.latest(now, zone)
    done = directory.cursor_of(connection, channel_id).recapped_to
    if done and done >= before:
        return None
    set_at = settings.last_changed(connection, ctx.workspace_id, channel_id, SETTING)
    start = schedule.latest(min(set_at or done or before - timedelta(seconds=1), now), zone)
    return Owed(max(start, done or start), before, schedule.everywhere)


def claim(
    ctx: Context, connection: Connection, channel_id: int, period: Owed, now: datetime
) -> bool:
    """Within the write that queues its post. False if it is owed no longer."""
    if owed(ctx, connection, channel_id, now) != period:
        return False
    directory.update_channel(connection, channel_id, recapped_to=period.before)
    return True
