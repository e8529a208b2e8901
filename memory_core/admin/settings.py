"""Reading and changing a workspace's settings, which takes an admin."""

import re
from dataclasses import asdict

from memory_core import access, identities, settings, validation
from memory_core.context import Context
from memory_core.errors import InvalidInputError, NotAllowedError, SettingError
from memory_core.redaction import redact
from memory_core.settings import Value
from memory_core.store.admin import settings as stored_settings
from memory_core.store.chat import directory
from memory_core.store.database import Connection
from memory_core.text.terms import fold

# As Slack and Discord write a channel that was picked.
_PICKED = re.compile(r"<#([^>|\s]+)(?:\|[^>]*)?>")
# The language while nobody has set one.
AUTO = "auto"


def values(ctx: Context, channel: str | None = None) -> dict[str, Value]:
    require_admin(ctx)
    with ctx.read() as connection:
        known = channel and directory.find_channel(
            connection, ctx.workspace_id, validation.channel(channel)
        )
        visible = known and ctx.scope(connection).admits(known.id)
        return asdict(ctx.settings(known.id if known and visible else 0))


def shown(ctx: Context, name: str, channel_id: int) -> Value:
    """The value as people are told it."""
    if name == "language":
        return ctx.fixed_language(channel_id) or AUTO
    value: Value = getattr(ctx.settings(channel_id), name)
    return value


def chosen(ctx: Context, channel_id: int) -> set[str]:
    """The names of those that were set there, and so can be reset."""
    require_admin(ctx)
    with ctx.read() as connection:
        return set(
            stored_settings.chosen_settings(connection, ctx.workspace_id).get(channel_id, ())
        )


def change(ctx: Context, name: str, typed: object, channel: str | None = None) -> Value:
    require_admin(ctx)
    name = settings.known_name(name, in_channel=channel is not None)
    is_channel = settings.RULES[name].kind == "channel"
    value = _channel(ctx, name, typed) if is_channel else settings.parse(name, typed)
    with ctx.write() as connection:
        channel_id = _place(ctx, connection, channel)
        old = shown(ctx, name, channel_id)
        stored_settings.set_setting(connection, ctx.workspace_id, channel_id, name, value)
        _note_change(ctx, connection, name, channel_id, old)
    return value


def reset(ctx: Context, name: str, channel: str | None = None) -> Value:
    """Return the value that is in force afterwards."""
    require_admin(ctx)
    name = settings.known_name(name, in_channel=channel is not None)
    with ctx.write() as connection:
        channel_id = _place(ctx, connection, channel)
        old = shown(ctx, name, channel_id)
        stored_settings.reset_setting(connection, ctx.workspace_id, channel_id, name)
        value: Value = getattr(ctx.settings(channel_id), name)
        _note_change(ctx, connection, name, channel_id, old, reset=True)
    return value


def require_admin(ctx: Context) -> None:
    if not access.is_admin(ctx.viewer):
        raise NotAllowedError("configure")


def _channel(ctx: Context, name: str, typed: object) -> Value:
    """Find a channel by its name or id. Only the operator may name one that is not known yet."""
    text = "" if typed is None else str(typed).strip()
    if text.lower() in settings.NOTHING:
        return None
    with ctx.read() as connection:
        scope = ctx.scope(connection)
        known = directory.all_channels(connection, ctx.workspace_id)
    bare = picked[1] if (picked := _PICKED.fullmatch(text)) else text.removeprefix("#")
    found = [
        one.ref
        for one in known
        if one.ref == text or one.external_id == bare or (bare and fold(one.name) == fold(bare))
        if one.state == "live" and identities.is_in_chat(one.ref) and scope.admits(one.id)
    ]
    if len(found) == 1:
        return found[0]
    if not found and ctx.viewer is None and identities.is_in_chat(text):
        return text
    message = (
        f"Several channels are called {text!r}. Name one of {', '.join(found)}."
        if found
        else f"{name} takes {settings.RULES[name].takes}. The bot is in no channel "
        f"{text[:100]!r} that you can read: invite it there first."
    )
    raise SettingError(name, "value", message)


def _place(ctx: Context, connection: Connection, channel: str | None) -> int:
    if channel is None:
        return 0
    ref = validation.channel(channel)
    channel_id = directory.ensure_channel(connection, ctx.workspace_id, ref).id
    if not ctx.scope(connection).admits(channel_id):
        raise InvalidInputError("channel", "range", f"You can read no channel named {ref}.")
    return channel_id


def _note_change(
    ctx: Context,
    connection: Connection,
    name: str,
    channel_id: int,
    before: Value,
    **detail: bool,
) -> None:
    old, new = (redact(settings.spell(value)) for value in (before, shown(ctx, name, channel_id)))
    stored_settings.log(
        connection,
        ctx.workspace_id,
        ctx.actor(connection),
        "configure",
        channel_id=channel_id,
        setting=name,
        detail={"old": old, "new": new, **detail},
    )
    if name == "embedding_model" and old != new:
        # That was the other model's failure.
        ctx.report("embeddings", None)
