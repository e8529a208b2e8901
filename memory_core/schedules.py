"""When a channel gets its recap: some weekdays, at one time of day."""

import re
from dataclasses import dataclass
from datetime import datetime, time, timedelta

from memory_core.text.terms import fold
from memory_core.timezones import Zone

_ENGLISH = "monday tuesday wednesday thursday friday saturday sunday".split()
_PORTUGUESE = "segunda terca quarta quinta sexta sabado domingo".split()
_DAYS = {
    **{
        spelling: {number}
        for names in (_ENGLISH, _PORTUGUESE)
        for number, name in enumerate(names)
        for spelling in (name, name[:3], f"{name}s")
    },
    **{word: {*range(7)} for word in ("daily", "day", "dia", "dias", "diario", "diariamente")},
    **{word: {*range(5)} for word in ("weekday", "weekdays", "util", "uteis")},
}
_EVERYWHERE = {"all", "tudo"}
_FILLER = {
    *"every each on at and toda todo todas todos as os a e na no nas nos feira feiras".split()
}
_TIME = re.compile(r"(?<!\w)([0-9]{1,2})(?:[:h]([0-9]{2})|h)? ?([ap]m)?(?!\w)")


@dataclass(frozen=True, slots=True)
class Schedule:
    """Monday is 0. With `everywhere` it covers other channels too, as far as all may see them."""

    days: frozenset[int]
    at: time
    everywhere: bool = False

    def __str__(self) -> str:
        days = ",".join(_ENGLISH[day][:3] for day in sorted(self.days))
        return (
            f"{'daily' if len(self.days) == 7 else days} {self.at:%H:%M}{' all' * self.everywhere}"
        )

    def latest(self, now: datetime, zone: Zone) -> datetime:
        return max(one for one in self._around(now, zone) if one <= now)

    def following(self, now: datetime, zone: Zone) -> datetime:
        return min(one for one in self._around(now, zone) if one > now)

    def _around(self, now: datetime, zone: Zone) -> list[datetime]:
        days = (zone.day(now) + timedelta(step) for step in range(-8, 9))
        return [zone.moment(datetime.combine(d, self.at)) for d in days if d.weekday() in self.days]


def parse(typed: str) -> Schedule:
    """Read `mon 09:00`, `every Friday at 5pm` or `toda segunda às 9h`, or raise ValueError."""
    text = re.sub(r"\bdias? (?=ute?i)", "", fold(typed[:200]))
    words = {*re.findall(r"[^\s,-]+", _TIME.sub(" ", text))} - _FILLER
    named, times = words - _EVERYWHERE, _TIME.findall(text)
    # "mon-fri" would pass for two days.
    is_range = re.search(r"-(?!feira)|\w a (?=[a-z])", text)
    if is_range or len(times) != 1 or not named or not named <= _DAYS.keys():
        raise ValueError(typed)
    hour, minute, half = times[0]
    if half and not 1 <= int(hour) <= 12:
        raise ValueError(typed)
    at = time(int(hour) % 12 + 12 * (half == "pm") if half else int(hour), int(minute or 0))
    return Schedule(frozenset().union(*(_DAYS[word] for word in named)), at, words != named)
