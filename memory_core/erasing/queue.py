"""Cancels the queued work that holds a subject's words or name."""

import re
from collections.abc import Collection, Iterator

from memory_core.context import Context
from memory_core.erasing.names import any_of
from memory_core.store import purging
from memory_core.store.database import Connection
from memory_core.store.purging import Waiting
from memory_core.store.traces import Subject


def cancel(ctx: Context, connection: Connection, subject: Subject, shown: Collection[str]) -> None:
    """`shown` is text, such as a name, that no waiting reply may go on to show."""
    ids = {identity.partition(":")[2] for identity in subject.identities}
    telling = re.compile(rf"(?<!\w){any_of(shown)}(?!\w)")

    def is_theirs(job: Waiting) -> bool:
        if not subject.identities:
            return True
        texts = list(_strings(job.payload))
        replies = job.kind == "reply" and any(map(telling.search, texts))
        return replies or not ids.isdisjoint(texts)

    # What was asked for after this erasure, such as to opt out, is still done.
    later = ctx.job_id or float("inf")
    doomed = [
        job.id
        for job in purging.waiting_jobs(connection, subject)
        if job.channel_id and job.id != ctx.job_id
        if not (job.kind == "request" and job.id > later) and is_theirs(job)
    ]
    purging.cancel_jobs(connection, doomed)


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings(part)
