"""For other systems: context for a prompt, what is known about a record, and a summary."""

from dataclasses import asdict, dataclass
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from adapters.web.api.fields import Body, Budget, Limit, Share, Text
from adapters.web.guard import Caller
from bot.outside import briefing
from bot.outside.briefing import Block
from memory_core import validation
from memory_core.answering.passages import excerpt_of
from memory_core.model import Memory, Summary

router = APIRouter(tags=["Other systems"])


class Topic(Body):
    q: Text
    token_budget: Budget = briefing.BUDGET


class Record(Body):
    """A ticket, a task or any other record. Its first 10,000 characters are compared."""

    title: str = ""
    description: str = ""
    limit: Limit = 5
    threshold: Share | None = None


@dataclass(frozen=True, kw_only=True)
class Similar(Memory):
    similarity: float
    excerpt: str


class Said(Body):
    author: str
    text: str


class Conversation(Body):
    messages: list[Said] = Field(min_length=1)
    title: str | None = None
    max_words: int | None = Field(default=None, ge=1, le=10_000)


@router.get("/context")
def context(query: Annotated[Topic, Query()], caller: Caller) -> Block:
    """The relevant memories as a fenced, cited block to put in a prompt."""
    return briefing.context(caller.ctx, query.q, query.token_budget)


@router.post("/enrich")
def enrich(body: Record, caller: Caller) -> list[Similar]:
    """The memories related to a record, each with a similarity from 0 to 1."""
    about = f"{body.title} {body.description}".strip()[: validation.MAX_QUERY]
    validation.text("record", about, validation.MAX_QUERY)
    hits = caller.workspace.search(about, limit=body.limit, threshold=body.threshold)
    return [
        Similar(**asdict(hit.memory), similarity=hit.score, excerpt=excerpt_of(hit.memory, about))
        for hit in hits
    ]


@router.post("/summarize")
def summarize(body: Conversation, caller: Caller) -> Summary:
    """Stores nothing. It may call a language model, so it counts as a write in the rate limit."""
    caller.spend()
    said = [(one.author, one.text) for one in body.messages]
    return caller.workspace.summarize(said, title=body.title, max_words=body.max_words)
