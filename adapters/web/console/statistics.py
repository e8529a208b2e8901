"""Figures over what the viewer may see, and the health of the work behind them."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial
from typing import Literal

from fastapi import APIRouter, Response

from adapters.web.console import memory_list, pages
from adapters.web.console.auth import Visitor
from bot.locales import Translator
from memory_core.memories import browse, totals

router = APIRouter()
Span = Literal["month", "year", "all"]
Unit = Literal["day", "month", "year"]

_DAYS, _MONTHS, _MOST_BARS = 30, 12, 48
_FEW = 5


@dataclass(slots=True)
class Bar:
    start: date
    confirmed: int = 0
    unconfirmed: int = 0

    @property
    def total(self) -> int:
        return self.confirmed + self.unconfirmed


@router.get("/statistics")
def show(visit: Visitor, span: Span | None = None) -> Response:
    ctx, today = visit.ctx, visit.ctx.zone().today()
    # Each passes over every memory, and the database does that outside Python's lock.
    with ThreadPoolExecutor(1) as beside:
        counted = beside.submit(totals.stats, ctx)
        days, most_read = browse.by_day(ctx), browse.most_read(ctx, 10)
    span = span or fitting_span(days, today)
    unit, bars = activity_bars(days, span, today)
    return pages.render(
        visit,
        "statistics",
        stats=counted.result(),
        most_read=memory_list.tiles(visit, most_read),
        span=span,
        bars=bars,
        period=partial(_period, visit.say, unit),
    )


def _period(say: Translator, unit: Unit, start: date) -> str:
    month = say("console.stats.months").split()[start.month - 1]
    return say(f"console.stats.period.{unit}", day=start.day, month=month, year=start.year)


def fitting_span(days: Sequence[tuple[date, bool, int]], today: date) -> Span:
    """The last month, unless the past has more to show, as just after an import."""
    active = {day for day, _, _ in days}
    recent = sum((today - day).days < _DAYS for day in active)
    return "all" if recent < _FEW and recent < len(active) - recent else "month"


def activity_bars(
    days: Sequence[tuple[date, bool, int]], span: Span, today: date
) -> tuple[Unit, list[Bar]]:
    """Oldest first."""
    unit, starts = _periods([day for day, _, _ in days] or [today], span, today)
    found = {start: Bar(start) for start in starts}
    for day, confirmed, count in days:
        start = {"day": day, "month": day.replace(day=1), "year": date(day.year, 1, 1)}[unit]
        if bar := found.get(start):
            bar.confirmed += count * confirmed
            bar.unconfirmed += count * (not confirmed)
    return unit, list(found.values())


def _periods(days: list[date], span: Span, today: date) -> tuple[Unit, list[date]]:
    if span == "month":
        return "day", [today - timedelta(back) for back in reversed(range(_DAYS))]
    first, last = (today, today) if span == "year" else (min(days), max(days))
    end = last.year * 12 + last.month
    months = max(end - (first.year * 12 + first.month) + 1, _MONTHS)
    if months <= _MOST_BARS:
        return "month", [date(n // 12, n % 12 + 1, 1) for n in range(max(end - months, 12), end)]
    return "year", [date(year, 1, 1) for year in range(first.year, last.year + 1)][-_MOST_BARS:]
