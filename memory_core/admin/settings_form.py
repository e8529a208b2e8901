"""Changing many settings at once, as text, without undoing what someone else changed meanwhile."""

from collections.abc import Collection
from dataclasses import dataclass

from memory_core.access import Channel
from memory_core.admin import settings
from memory_core.context import Context, retried
from memory_core.errors import RelembraError, SettingError
from memory_core.settings import RULES, spell

# The search models that send no text away.
_HERE = ("local", "native")


@dataclass(frozen=True, slots=True)
class Edit:
    """`was` is what the form showed, and `changed` what was typed in its place."""

    was: dict[str, str]
    changed: dict[str, str]
    reset: str
    # The channel that was picked is another than the one whose values were shown.
    moved: bool
    # The warnings that were shown with these very values, and accepted.
    accepted: Collection[str] = ()


class RefusedError(RelembraError):
    """`bad` values can't be taken. A `stale` one would replace a value that was not shown."""

    def __init__(self, bad: list[str], stale: list[str]) -> None:
        self.bad, self.stale = bad, stale


class IrreversibleError(RelembraError):
    """Each of `warnings` is a setting's name, `=` and a value whose effect can't be undone."""

    def __init__(self, warnings: list[str]) -> None:
        self.warnings = warnings


def values(ctx: Context, channel: Channel | None) -> dict[str, str]:
    """Each setting as one would type it."""
    now = settings.values(ctx, channel.ref if channel else None)
    now["language"] = settings.shown(ctx, "language", channel.id if channel else 0)
    return {name: "" if value in (None, ()) else spell(value) for name, value in now.items()}


@retried
def apply(ctx: Context, edit: Edit, channel: Channel | None) -> None:
    """All of the changes, or none. A `reset` saves no other."""
    ref, bad = channel.ref if channel else None, []
    with ctx.write():
        before = values(ctx, channel)
        stale = _stale(edit, before)
        for name, text in () if edit.reset else edit.changed.items():
            try:
                settings.change(ctx, name, text, ref)
            except SettingError:
                bad.append(name)
        if bad or stale:
            raise RefusedError(bad, stale)
        if edit.reset:
            settings.reset(ctx, edit.reset, ref)
        warnings = _irreversible(before, values(ctx, channel))
        if not set(warnings).issubset(edit.accepted):
            raise IrreversibleError(warnings)


def _irreversible(before: dict[str, str], after: dict[str, str]) -> list[str]:
    days, model = "capture_retention_days", "embedding_model"
    erases = bool(after[days]) and (not before[days] or int(after[days]) < int(before[days]))
    sends_out = before[model] in _HERE and after[model] not in _HERE
    return [f"{name}={after[name]}" for name, does in ((days, erases), (model, sends_out)) if does]


def _stale(edit: Edit, now: dict[str, str]) -> list[str]:
    """Another channel's values are bound to differ. Only a list would lose something by that."""
    return [
        name
        for name, was in edit.was.items()
        if name in edit.changed or name == edit.reset
        if now[name] not in (was, edit.changed.get(name))
        if not edit.moved or (RULES[name].kind == "ids" and now[name])
    ]
