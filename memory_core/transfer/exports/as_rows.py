"""Imports a limited export for an agent, which vouches for no one else's name, past or channel."""

from functools import partial

from memory_core.context import Context
from memory_core.memories.insert import Past
from memory_core.model import Draft
from memory_core.store.transfer.scratch import Fields
from memory_core.transfer.exports import matching
from memory_core.transfer.exports.parse import Export
from memory_core.transfer.formats import Run
from memory_core.transfer.importers import write
from memory_core.transfer.importers.channels import Whence
from memory_core.transfer.importers.rows import Row

_DRAFTED = [name for name in Draft.__slots__ if name != "channel"]


def load(run: Run, export: Export) -> None:
    """Each memory in force comes in as a row of any other file would, without its history."""
    channels = {
        row["ref"]: Whence(row["ref"], None if row["public"] or row["opened"] else False)
        for row in export.rows("channels")
    }
    rows = (row | {"row": number} for number, row in export.stage.by_parent("memories"))
    with write.opened(run, "relembra") as taking:
        for batch in matching.batches(rows):
            held, purged = _known(run.ctx, batch)
            for row in batch:
                place = export.place("memories", row["row"])
                if row["uid"] in held:
                    run.tally.count("unchanged")
                elif row["uid"] in purged:
                    run.tally.skip(place, matching.PURGED)
                elif row["proposed"] or row["replaced_by"] or row["forgotten_at"]:
                    run.tally.skip(place, "it is a proposal, or no longer in force")
                else:
                    taking.take(place, partial(_row, row, channels.get(row["channel"], Whence())))


def _known(ctx: Context, batch: list[Fields]) -> tuple[set[str], set[str]]:
    """The uids that are here and those that were purged, in the channels that the token reads."""
    readable = {one.ref: one.id for one in ctx.visible_channels().values()}
    rows = [row for row in batch if row["channel"] is None or row["channel"] in readable]
    with ctx.read() as connection:
        held, purged = matching.known(connection, ctx.workspace_id, rows)
    places = {0, *readable.values()}
    return {uid for uid, one in held.items() if one.channel_id in places}, set(purged)


def _row(row: Fields, whence: Whence) -> Row:
    past = Past(None, row["confirmed"], row["access_count"], row["updated_at"], row["inferred"])
    draft = Draft(**{name: row[name] for name in _DRAFTED})
    return Row(draft, name=(row["uid"],), whence=whence, past=past)
