"""`/memory-search`."""

import hashlib
import re
from collections import Counter, OrderedDict
from dataclasses import replace
from threading import Lock

from bot.calls import Call
from bot.commands import filters
from bot.commands.spec import Param, Spec
from bot.errors import UsageError
from bot.render import cards
from bot.replies import Button, Reply
from memory_core.embeddings.registry import StillDownloadingError
from memory_core.hebbian.learn import search_feedback
from memory_core.memories import read, threads
from memory_core.model import Filters
from memory_core.search.engine import Ranking
from memory_core.search.ranking import Match
from memory_core.text.excerpts import shorten

PAGE, PUBLIC_PAGE = 5, 3
MAX_RESULTS = 50
_PER_THREAD = 2
_REMEMBERED_SEARCHES = 2000

# A query does not fit in a button, and is its asker's alone, so it is held here and never stored.
_recent: OrderedDict[int, tuple[str, str]] = OrderedDict()
_recent_lock = Lock()


def run(call: Call, text: str) -> Reply:
    return _page(call, text, None)


def turn_page(call: Call, token: int, page: int) -> Reply:
    asker, text = _recent.get(token, ("", ""))
    if asker != _asker(call):
        raise UsageError("search.expired", page=page)
    return replace(_page(call, text, page), in_place=True)


def health_note(call: Call, results: Ranking) -> str:
    """Say so when the search was less than it should be."""
    if isinstance(results.problem, StillDownloadingError):
        return call.say("search.downloading")
    if results.problem:
        return call.say("search.degraded")
    return call.say("search.catching_up", count=results.waiting) if results.waiting else ""


def _page(call: Call, text: str, page: int | None) -> Reply:
    say, wanted = call.say, filters.parse(call, text)
    shortfall = None
    if wanted.words:
        results = read.search(
            call.ctx, wanted.words, wanted.filters, limit=4 * MAX_RESULTS, closest=True
        )
        shortfall = results.shortfall
        ids, note = _by_thread(call, results.matches)[:MAX_RESULTS], health_note(call, results)
    elif wanted.filters != Filters():
        latest = read.latest(call.ctx, wanted.filters, limit=MAX_RESULTS)
        ids, note = [stored.memory.id for stored in latest], ""
    else:
        raise UsageError("search.what")
    query = shorten(wanted.words or text.strip(), 100)
    if not ids:
        hint = say("search.public") if call.is_public else ""
        return Reply(say("search.nothing", query=query), note=f"{note} {hint}".strip())

    size = PUBLIC_PAGE if call.is_public else PAGE
    pages = -(-len(ids) // size)
    page = max(1, min(page or wanted.page, pages))
    first = (page - 1) * size
    shown, channels = read.load(call.ctx, ids[first : first + size]), call.visible_channels()
    if wanted.words:
        search_feedback.shown(
            call.ctx, call.session, wanted.words, ids[: first + size], call.channel.id
        )
    heading = say("search.found", count=len(ids), query=query)
    if pages > 1:
        last = min(first + size, len(ids))
        heading = say("search.page", first=first + 1, last=last, total=len(ids), query=query)
    if shortfall:
        closest = say(f"closest.{shortfall}", count=len(shown), query=query)
        heading = f"{closest}\n{heading}" if pages > 1 else closest
    return Reply(
        heading,
        cards=tuple(
            replace(
                cards.describe(call, stored, channels),
                excerpt=cards.passage(stored, wanted.words),
                buttons=cards.result_buttons(stored, say),
            )
            for stored in shown
        ),
        buttons=() if call.is_public else _paging(call, text, page, pages),
        note=note,
        cites=tuple(stored.memory.id for stored in shown),
    )


def _by_thread(call: Call, matches: list[Match]) -> list[int]:
    """At most two hits of a thread; its summary, if that matched at all, takes the better place.

    A run is not held to that, since its messages may have nothing to do with each other. Nor does
    a summary go before a hit that, unlike it, is from the days asked or holds the identifier.
    """
    real = threads.real_among(call.ctx, {match.entry.thread_id or 0 for match in matches})
    entries = [
        m.entry if m.entry.thread_id in real else m.entry._replace(thread_id=None) for m in matches
    ]
    summaries = {e.thread_id: e for e in entries if e.origin == "summary" and e.thread_id}
    ids: dict[int, None] = {}
    taken: Counter[int] = Counter()
    fits = {match.entry.id: (not match.outside, match.exact) for match in matches}
    for entry in entries:
        summary = summaries.get(entry.thread_id or 0, entry)
        for one in (entry,) if fits[entry.id] > fits[summary.id] else (summary, entry):
            if one.id not in ids and (not one.thread_id or taken[one.thread_id] < _PER_THREAD):
                ids[one.id] = None
                taken[one.thread_id or 0] += 1
    return list(ids)


def _paging(call: Call, text: str, page: int, pages: int) -> tuple[Button, ...]:
    if pages == 1:
        return ()
    token = int.from_bytes(hashlib.sha256(f"{_asker(call)} {text}".encode()).digest()[:5])
    with _recent_lock:
        _recent[token] = (_asker(call), text)
        _recent.move_to_end(token)
        if len(_recent) > _REMEMBERED_SEARCHES:
            _recent.popitem(last=False)
    steps = (("button.previous", page - 1), ("button.next", page + 1))
    return tuple(
        Button(call.say(key), f"page:{token}:{to}") for key, to in steps if 1 <= to <= pages
    )


def _asker(call: Call) -> str:
    return f"{call.ctx.workspace_id} {call.installation.ref(call.author.id)}"


SPEC = Spec(
    "search",
    run,
    group="main",
    params=(Param("words", required=True),),
    aliases=("find", "busca", "buscar", "busque", "procura", "procurar", "procure", "pesquisa"),
    tidy=lambda text: re.sub(r"^(?:for|por|sobre|a[ií])\s+", "", text, flags=re.IGNORECASE),
    parses=lambda _: True,
)
