"""Another system's tasks and comments, the bot's offers, and what a thread has left in memory."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated, Literal
from uuid import uuid4

from fastapi import APIRouter, Depends, HTTPException, Request
from pydantic import Field

from adapters.web.api.fields import Body, Channel, Id, Place, Text
from adapters.web.guard import Caller
from bot.outside.tasks import own_channel
from bot.queue.task_replies import BotReply
from bot.worker.tasks import MAX_URL, Post, Tasks
from memory_core import validation
from memory_core.errors import InvalidInputError
from memory_core.memories import threads
from memory_core.memories.threads import OpenOffer
from memory_core.model import Memory
from memory_core.redaction import redact
from memory_core.text import titles
from memory_core.token_access import PUBLIC
from memory_core.validation import Change

router = APIRouter(tags=["Other systems"])

_OwnId = Annotated[str, Field(pattern=r"^[A-Za-z0-9_.:#@-]{1,80}$")]


async def _tasks(request: Request) -> Tasks:
    tasks: Tasks = request.app.state.tasks
    return tasks


Installation = Annotated[Tasks, Depends(_tasks)]


class TaskEvent(Body):
    type: Literal["task.created", "comment.added", "task.deleted", "comment.deleted"]
    task_id: _OwnId
    comment_id: _OwnId | None = Field(
        default=None, description="With one, a retry counts once, and new text is an edit."
    )
    title: str | None = Field(default=None, description="The task's. A comment has none.")
    text: str = ""
    author: Text | None = Field(default=None, description="Only a deletion needs none.")
    author_kind: Literal["person", "agent"] = "person"
    url: str | None = Field(default=None, pattern=r"^https?://[^\s<>|]+$", max_length=MAX_URL)
    channel: Channel = None


@dataclass(frozen=True)
class Replies:
    replies: list[BotReply]


@dataclass(frozen=True)
class ThreadMemory:
    has_memory: bool
    summary: Memory | None
    memory_ids: list[int]


class Answer(Body):
    accept: bool
    author: Text


@router.post("/events")
def report_event(body: TaskEvent, caller: Caller, tasks: Installation) -> Replies:
    """A task is a thread. It is captured, hinted at and offered a summary as in the chat, with
    no wait for a pause. Post the replies as comments, and don't report those. An event
    that comes again gets the same replies, with the same ids.
    """
    caller.writing()
    is_task, ref = body.type.startswith("task."), caller.destination(body.channel)
    message_id = body.task_id if is_task else f"{body.task_id}/{body.comment_id or uuid4().hex}"
    if body.type.endswith(".deleted"):
        if not (is_task or body.comment_id):
            raise InvalidInputError("comment_id", "empty", "Give the deleted comment's comment_id.")
        tasks.delete(caller, ref, body.task_id, message_id)
        return Replies([])
    if body.author is None:
        raise InvalidInputError("author", "empty", "Give the author of a task or a comment.")
    # Masked first: a secret that a title cut in half would no longer look like one.
    given = validation.checked_change(Change(title=body.title)).title if is_task else None
    text = redact(validation.content(body.text.strip() or given or "", "text"))
    post = Post(
        task=body.task_id,
        id=message_id,
        title=(given or titles.title_from(text)) if is_task else None,
        text=text,
        author=body.author,
        kind=body.author_kind,
        url=body.url,
        at=datetime.now(UTC),
    )
    return Replies(tasks.hear(caller, ref, post))


@router.get("/threads/{thread}")
def thread_memory(thread: str, caller: Caller, channel: Place | None = None) -> ThreadMemory:
    """`thread` is a task's id, or a chat thread's. `channel` tells namesakes apart:
    `public` means this token's own public tasks, and memories with no channel.
    """
    ctx, name = caller.ctx, validation.line("thread", thread, 200)
    places = (None, own_channel(caller)) if channel == PUBLIC else (channel,)
    found = [one for one in threads.memories_of(ctx, name) if not channel or one.channel in places]
    summary = next((memory for memory in found if memory.origin == "summary"), None)
    return ThreadMemory(bool(found), summary, [memory.id for memory in found])


@router.get("/offers")
def open_offers(caller: Caller) -> list[OpenOffer]:
    """The offers to sum up a thread that await an answer."""
    return threads.open_offers(caller.ctx)


@router.post("/offers/{id}")
def answer_offer(id: Id, body: Answer, caller: Caller, tasks: Installation) -> Replies:
    """Passes on a person's answer to an offer made in one of this token's tasks."""
    caller.writing()
    for offer in open_offers(caller):
        if offer.id == id:
            said = tasks.answer(caller, offer.channel, offer.thread, id, body.accept, body.author)
            return Replies(said)
    raise HTTPException(404, f"There is no open offer {id}.")
