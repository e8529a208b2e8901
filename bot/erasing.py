"""Erases, and has the summaries that were redone from their quotes refreshed from their threads."""

from bot import retractions
from bot.desk import Desk
from memory_core.context import Context
from memory_core.privacy import erase as erasure
from memory_core.privacy.inventory import Counts
from memory_core.store.privacy.find import Subject


def erase(ctx: Context, subject: Subject, *, anonymise: bool, desk: Desk | None = None) -> Counts:
    """`desk` is where it was asked, if in a chat."""
    with ctx.write():
        done = erasure.erase(ctx, subject, anonymise=anonymise)
        retractions.refresh(ctx, done.redone, desk)
    return done.counts
