"""The search and filters of the first page, which a memory's own page is told too."""

from dataclasses import replace
from datetime import date
from functools import partial
from typing import Annotated, Literal, NamedTuple

from fastapi import Query
from pydantic import BaseModel, BeforeValidator, Field

from adapters.web.console.auth import Visit
from bot.commands import arguments
from bot.commands import filters as chat_filters
from memory_core import validation
from memory_core.memories import read
from memory_core.model import Filters, ListState
from memory_core.search.engine import Ranking

MOST_HITS = 90
# Well over what is shown, so that a search which has more can tell.
_RANKED = 200

Day = Annotated[date | None, BeforeValidator(lambda typed: typed or None)]
Number = Annotated[int, Field(ge=1, le=1_000_000)]


class Search(NamedTuple):
    words: str
    filters: Filters
    # A category or an author was typed, and not picked.
    typed: bool


class Narrowed(BaseModel):
    """One page of a channel and a span of days."""

    channel: str = ""
    since: Day = None
    until: Day = None
    page: Number = 1

    @property
    def query(self) -> dict[str, object]:
        """What leads back here, but for the page."""
        return self.model_dump(exclude_defaults=True, exclude={"page"})

    @property
    def here(self) -> dict[str, object]:
        return self.model_dump(exclude_defaults=True)

    def filters(self, visit: Visit) -> Filters:
        """A channel that the viewer can't see holds nothing."""
        channel_ids, zone = None, visit.ctx.zone()
        if self.channel:
            known = visit.ctx.visible_channels().values()
            channel_ids = frozenset(one.id for one in known if one.ref == self.channel)
        return Filters(
            channel_ids=channel_ids,
            since=zone.start_of(self.since) if self.since else None,
            before=zone.end_of(self.until) if self.until else None,
        )


class Wanted(Narrowed):
    q: Annotated[str, BeforeValidator(str.strip)] = ""
    state: ListState | Literal["highlights"] = "highlights"
    category: str = ""
    agent: str = ""

    @property
    def shelf(self) -> ListState:
        return "all" if self.state == "highlights" else self.state

    @property
    def is_filtered(self) -> bool:
        return bool(self.query.keys() - {"q", "state"})

    def filters(self, visit: Visit) -> Filters:
        picked = super().filters(visit)
        return replace(picked, category=self.category or None, agent=self.agent or None)

    def search(self, visit: Visit) -> Search:
        """A filter that is typed, as in the chat, takes the place of one that is picked."""
        text = validation.line("query", self.q, validation.MAX_QUERY) if self.q else ""
        named = partial(arguments.channels_called, visit.ctx)
        found = chat_filters.read(visit.ctx, visit.say, text, named)
        typed = {name: one for name in Filters.__slots__ if (one := getattr(found.filters, name))}
        both = replace(self.filters(visit), **typed)
        return Search(found.words, both, typed=bool(typed.keys() & {"category", "agent"}))


def ranking(visit: Visit, search: Search) -> Ranking:
    return read.search(visit.ctx, search.words, search.filters, limit=_RANKED, closest=True)


def tagged(tag: str) -> str:
    """The search for a tag."""
    return f'tag:"{tag}"' if len(tag.split()) > 1 else f"tag:{tag}"


Asked = Annotated[Wanted, Query()]
