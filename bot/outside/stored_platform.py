"""Stands in for a platform that can't be asked for a thread, such as one that was imported."""

from collections.abc import Sequence
from datetime import datetime

from bot.events import Author, Message, Place
from bot.outside.task_platform import TaskPlatform
from memory_core.context import Context
from memory_core.memories import threads
from memory_core.runtime import Runtime


class StoredPlatform(TaskPlatform):
    """Its history is what is stored of one thread, and as in a task, it vouches for nobody."""

    def __init__(self, runtime: Runtime, name: str, ctx: Context, thread_id: int) -> None:
        super().__init__(runtime)
        self.name, self._said = name, threads.spoken(ctx, thread_id)

    def history(
        self,
        place: Place,
        *,
        after: datetime | None = None,
        before: datetime | None = None,
        limit: int | None = None,
    ) -> Sequence[Message]:
        return [
            Message(
                place=place,
                id=one.id,
                author=Author(one.author_id, one.name, one.kind),
                text=one.text,
                sent_at=one.sent_at,
                edited_at=one.edited_at,
                permalink=one.permalink,
            )
            for one in self._said
        ]
