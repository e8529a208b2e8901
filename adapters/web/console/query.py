"""The search and filters of the first page, which a memory's own page is told too."""

from datetime import date
from typing import Annotated

from fastapi import Query
from pydantic import BaseModel, BeforeValidator, Field

from adapters.web.console.auth import Visit
from memory_core.memories import read
from memory_core.model import Filters, ListState
from memory_core.search.engine import Ranking

MOST_HITS = 90

Day = Annotated[date | None, BeforeValidator(lambda typed: typed or None)]


class Wanted(BaseModel):
    q: Annotated[str, BeforeValidator(str.strip)] = ""
    state: ListState = "all"
    category: str = ""
    agent: str = ""
    channel: str = ""
    since: Day = None
    until: Day = None
    page: int = Field(1, ge=1, le=1_000_000)

    @property
    def query(self) -> dict[str, object]:
        """What leads back here, but for the page."""
        return self.model_dump(exclude_defaults=True, exclude={"page"})

    @property
    def is_filtered(self) -> bool:
        return bool(self.query.keys() - {"q", "state"})

    def filters(self, visit: Visit) -> Filters:
        """A channel that the viewer can't see holds nothing."""
        channel_ids, zone = None, visit.ctx.zone()
        if self.channel:
            known = visit.ctx.visible_channels().values()
            channel_ids = frozenset(one.id for one in known if one.ref == self.channel)
        return Filters(
            category=self.category or None,
            agent=self.agent or None,
            channel_ids=channel_ids,
            since=zone.start_of(self.since) if self.since else None,
            before=zone.end_of(self.until) if self.until else None,
        )

    def ranking(self, visit: Visit) -> Ranking:
        return read.search(visit.ctx, self.q, self.filters(visit), limit=MOST_HITS, closest=True)


Asked = Annotated[Wanted, Query()]
