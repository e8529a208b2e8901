"""Alerts in the `admin_channel`: once when a part keeps failing, and once when it recovers."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from functools import partial

from bot.locales import Translator
from bot.platform import PlatformError
from bot.queue.admin_posts import is_admin_post, tell_admins
from bot.replies import Reply
from memory_core import health, identities
from memory_core.config import DEFAULT_WORKSPACE
from memory_core.context import Context
from memory_core.errors import Cause, DatabaseError, EmbeddingError
from memory_core.memories import vectors
from memory_core.store.admin.health import Spell, put_spell, remove_spell
from memory_core.store.queue import jobs
from memory_core.store.queue.jobs import Job

BACKUP = "backup"
_JOB, _PLATFORM = "job:", "platform:"
_DOWN: dict[str, Cause] = {"connecting": "disconnected", "failed": "locked_out"}
# A job that was given up is still failing for this long: past the next hourly try, if it has one.
GIVEN_UP = timedelta(hours=2)
_UNITS = (("days", timedelta(days=1)), ("hours", timedelta(hours=1)))


def job_failed(ctx: Context, job: Job, error: Exception) -> None:
    """A post to the admins doesn't count, or an alert that can't be sent would raise another."""
    if is_admin_post(job):
        return
    cause: Cause = "database" if isinstance(error, DatabaseError) else "bug"
    if isinstance(error, PlatformError):
        cause = "forbidden" if error.permanent else "platform"
    ctx.health.failed(_JOB + job.kind, cause)


def job_done(ctx: Context, job: Job) -> None:
    """One job's success proves nothing while another of its kind is failing."""
    if is_admin_post(job) or not ctx.health.is_failing(_JOB + job.kind):
        return
    with ctx.read() as connection:
        lately = datetime.now(UTC) - GIVEN_UP
        others = jobs.any_failing(connection, ctx.workspace_id, job.kind, lately)
    if not others:
        ctx.health.worked(_JOB + job.kind)


def watch(ctx: Context, states: Mapping[str, str]) -> None:
    """Post whatever is due. `states` holds this process's connection to each platform."""
    if ctx.settings().admin_channel is None:
        return
    _look_at_platforms(ctx, states)
    _look_at_search_model(ctx)
    if _due(ctx):
        # Asked again in the workspace's turn, since another process may have told them meanwhile.
        with ctx.write():
            while spell := _due(ctx):
                _settle(ctx, spell)


def _look_at_platforms(ctx: Context, states: Mapping[str, str]) -> None:
    """A process on standby knows nothing of the platform, so it says nothing."""
    for name, state in states.items():
        if state == "connected":
            ctx.health.worked(_PLATFORM + name)
        elif state in _DOWN and _uses(ctx, name):
            ctx.health.failed(_PLATFORM + name, _DOWN[state])


def _uses(ctx: Context, platform: str) -> bool:
    """The default workspace is the operator's own. Any other hears only of its own platforms."""
    if ctx.workspace_name() == DEFAULT_WORKSPACE:
        return True
    known = ctx.visible_channels().values()
    return any(one.ref.startswith(f"{platform}:") and one.state == "live" for one in known)


def _look_at_search_model(ctx: Context) -> None:
    """A search records no failure, so a model that failed one is tried here, as `doctor` does."""
    model, embedders = ctx.settings().embedding_model, ctx.engine.embedders
    if not (embedders.problem(model) or ctx.health.is_failing(vectors.PART)):
        return
    if vectors.PART in ctx.failures():
        # Memories await their vectors, and each try for them is recorded.
        return
    try:
        embedders.embed(model, ["relembra"])
    except EmbeddingError as error:
        if error.cause:
            ctx.health.failed(vectors.PART, error.cause)
    else:
        ctx.health.worked(vectors.PART)


def _due(ctx: Context) -> Spell | None:
    spells, now = ctx.health.spells().values(), datetime.now(UTC)
    for spell in spells:
        is_news = health.keeps_failing(spell, now) and not spell.told
        if health.is_over(spell, now) or (is_news and not _is_explained(spell, spells)):
            return spell
    return None


def _is_explained(spell: Spell, spells: Collection[Spell]) -> bool:
    """A platform that is down fails jobs of every kind, and that is one piece of news."""
    return spell.cause == "platform" and any(
        other.part.startswith(_PLATFORM) or (other.told and other.cause == "platform")
        for other in spells
    )


def _settle(ctx: Context, spell: Spell) -> None:
    cause = f"{spell.part}:{spell.since.isoformat()}"
    with ctx.write() as connection:
        if spell.worked_at:
            remove_spell(connection, ctx.workspace_id, spell.part)
            if spell.told:
                tell_admins(ctx, f"recovered:{cause}", partial(_recovered, spell))
            return
        put_spell(connection, ctx.workspace_id, replace(spell, told=True))
        # A platform that is down can't carry the news. The word of its return says it all.
        home = identities.platform_of(ctx.settings().admin_channel or "")
        if spell.part != _PLATFORM + home:
            tell_admins(ctx, f"failing:{cause}", partial(_failing, spell))


def _failing(spell: Spell, say: Translator) -> Reply:
    """Only our own wording: an error's text may name the operator's folders."""
    kind, name = _named(spell, say)
    return Reply(f"{say(f'alert.{kind}.failing', name=name)} {say(f'cause.{spell.cause}')}")


def _recovered(spell: Spell, say: Translator) -> Reply:
    assert spell.worked_at is not None
    kind, name = _named(spell, say)
    length = spell.worked_at - spell.since
    unit, size = next((u for u in _UNITS if length >= 2 * u[1]), ("minutes", timedelta(minutes=1)))
    lasted = say(f"alert.lasted_{unit}", count=length // size)
    return Reply(f"{say(f'alert.{kind}.recovered', name=name)} {lasted}")


def _named(spell: Spell, say: Translator) -> tuple[str, str]:
    kind, _, name = spell.part.partition(":")
    if kind == "job":
        return kind, say(f"job.{name}") if say.knows(f"job.{name}") else f"`{name}`"
    return kind, name.capitalize()
