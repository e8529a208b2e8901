"""Figures over what the viewer may see, and the health of the work behind them."""

from datetime import date
from functools import partial

from fastapi import APIRouter, Response

from adapters.web.console import activity, pages, tiles
from adapters.web.console.activity import Span, Unit
from adapters.web.console.visits import Visitor
from bot.locales import Voice
from memory_core.memories import browse, read

router = APIRouter()


@router.get("/statistics")
def show(visit: Visitor, span: Span | None = None) -> Response:
    ctx, today = visit.ctx, visit.ctx.zone().today()
    days = browse.by_day(ctx)
    span = span or activity.fitting(days, today)
    unit, bars = activity.bars(days, span, today)
    return pages.render(
        visit,
        "statistics",
        stats=read.stats(ctx),
        most_read=tiles.of(visit, browse.most_read(ctx, 10)),
        span=span,
        bars=bars,
        period=partial(_period, visit.say, unit),
    )


def _period(say: Voice, unit: Unit, start: date) -> str:
    month = say("console.stats.months").split()[start.month - 1]
    return say(f"console.stats.period.{unit}", day=start.day, month=month, year=start.year)
