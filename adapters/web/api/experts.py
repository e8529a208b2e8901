"""Who knows about a subject."""

from typing import Annotated

from fastapi import APIRouter, Query

from adapters.web.api.fields import Body, Text
from adapters.web.guard import Caller
from memory_core.model import Expert

router = APIRouter(tags=["Memories"])


class Subject(Body):
    q: Text


@router.get("/experts")
def who_knows(query: Annotated[Subject, Query()], caller: Caller) -> list[Expert]:
    """Up to three people who have written on the subject `q`, each with the evidence."""
    return caller.who_knows(query.q)
