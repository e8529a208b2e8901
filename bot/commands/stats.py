"""`/memory-stats`."""

from collections.abc import Mapping

from bot.calls import Call
from bot.commands.spec import Param, Spec
from bot.errors import UsageError
from bot.history import backfill
from bot.replies import Button, Reply
from memory_core.admin import open_channels
from memory_core.embeddings.local import missing_library
from memory_core.hebbian.recall import reports
from memory_core.memories import review, threads, totals
from memory_core.model import Stats
from memory_core.text.terms import fold

_HERE = ("here", "aqui")
_LATEST_MESSAGES = 20
_TOP = 5


def run(call: Call, text: str) -> Reply:
    if fold(text.strip()) in _HERE:
        return _here(call)
    if text.strip():
        raise UsageError("stats.usage")
    say, stats = call.say, totals.stats(call.ctx)
    lines = [say("stats.memories", count=stats.memories)]
    if stats.memories:
        lines += [
            say("stats.use", confirmed=stats.confirmed, accesses=stats.accesses),
            say("stats.categories", list=_top(stats.categories)),
            say("stats.authors", list=_top(stats.agents)),
        ]
    else:
        lines.append(say("stats.empty"))
    lines += [_questions(call, stats)] if stats.questions_heard else []
    lines += [say("stats.fixes", count=stats.fixes)] if stats.fixes else []
    lines += [say("stats.files")] if reports.knows_files(call.ctx) else []
    lines += [say("stats.offers", count=stats.open_offers)] if stats.open_offers else []
    if stats.proposals:
        lines.append(f"{say('stats.proposals', count=stats.proposals)} {say('review.pointer')}")
    buttons = tuple(
        Button(say("button.review_id", id=memory_id), f"review:{memory_id}")
        for memory_id in review.waiting(call.ctx)[:_TOP]
    )
    lines += _for_admins(call, stats) if call.is_admin else []
    return Reply("\n".join([*lines, *_health(call, stats)]), buttons=buttons)


def _top(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{name} ({count})" for name, count in list(counts.items())[:_TOP])


def _questions(call: Call, stats: Stats) -> str:
    number = call.say.number
    return call.say(
        "stats.questions",
        heard=number(stats.questions_heard),
        answered=number(stats.questions_answered),
        accepted=number(stats.answers_accepted),
        refused=number(stats.answers_refused),
    )


def _for_admins(call: Call, stats: Stats) -> list[str]:
    say = call.say
    lines = [say("stats.model", model=stats.embedding_model)]
    if call.ctx.language_models.names and not call.is_public:
        cap = call.ctx.settings().daily_model_calls
        key = "stats.model_calls" if cap is None else "stats.model_calls_capped"
        lines.append(say(key, made=say.number(stats.model_calls_today), cap=say.number(cap or 0)))
    if stats.suggestions_made:
        lines.append(
            say("stats.suggestions", made=stats.suggestions_made, taken=stats.suggestions_taken)
        )
    return lines


def _health(call: Call, stats: Stats) -> list[str]:
    say = call.say
    counted = (
        ("stats.awaiting", stats.awaiting_vectors),
        ("stats.retrying", stats.retrying_jobs),
        ("stats.parked", stats.parked_jobs),
    )
    troubles = [say(key, count=count) for key, count in counted if count]
    for part, error in stats.failures.items():
        # The cause can name the operator's folders and providers.
        detail = f" ({error})" if call.is_admin and not call.is_public else ""
        troubles.append(say(f"stats.failing_{part}") + detail)
    if call.ctx.settings().embedding_model == "local" and (library := missing_library()):
        troubles.append(say("stats.no_local_model", library=library))
    return troubles or [say("stats.healthy")]


def _here(call: Call) -> Reply:
    say, settings = call.say, call.ctx.settings(call.channel.id)
    info = call.installation.platform.channel(call.place.server, call.place.channel)
    if not open_channels.is_inside(call.ctx, call.channel.id):
        raise UsageError("error.no_channel", channel=f"#{call.channel.name}")
    if info is None or not info.listening:
        return Reply(say("here.direct" if info and info.direct else "here.deaf"))
    private = "here.opened" if call.channel.opened else "here.private"
    lines = [say("here.hears"), say("here.public" if info.public else private)]
    if standing := backfill.standing(call.installation, call.channel):
        lines.append(backfill.describe(standing, call.channel, say))
    if settings.auto_capture_comments:
        lines.append(say("here.captures", length=settings.auto_capture_min_len))
    else:
        lines.append(say("here.no_captures"))
    if settings.proactive_enabled:
        sizes = {
            "messages": settings.proactive_min_comments,
            "length": settings.proactive_min_chars,
        }
        lines.append(say("here.offers", **sizes))
        if settings.proactive_settled:
            lines.append(say("here.settled", count=settings.proactive_settled_per_day))
    else:
        lines.append(say("here.no_offers"))
    latest = threads.capture_outcomes(call.ctx, call.channel.id, limit=_LATEST_MESSAGES)
    lines.append(say("here.latest" if latest else "here.no_agents"))
    outcomes = latest.most_common()
    lines += [f"• {say(f'outcome.{outcome}')}: {count}" for outcome, count in outcomes]
    return Reply("\n".join(lines))


SPEC = Spec(
    "stats",
    run,
    group="general",
    params=(Param("where", suggest=lambda call, _: [(call.say("stats.here"),) * 2]),),
    aliases=("status", "estatisticas"),
    parses=lambda text: fold(text) in ("", *_HERE),
)
