"""Keeps the vouched answers of a chat's past, for an import or a backfill. Nothing is posted."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from bot.answers import keeping, pairs
from bot.answers.pairs import Pair
from bot.events import VOUCH_REACTIONS, Message
from memory_core.access import Channel
from memory_core.context import Context
from memory_core.conversation.link_features import REACH
from memory_core.model import Role


@dataclass(frozen=True, slots=True)
class Past:
    ctx: Context
    channel: Channel
    # By an author's id. None if that can't be told, and their answers then stay unconfirmed.
    role_of: Callable[[str], Role | None]
    # Those of some messages whose words may be read and kept now.
    readable: Callable[[Sequence[Message]], Sequence[Message]]

    def keep(self, stretch: Sequence[Message], *, threaded: bool) -> int:
        """Return how many are new. Stretches may overlap, and may be given again."""
        ctx, settings = self.ctx, self.ctx.settings(self.channel.id)
        if not settings.auto_capture_answers or not any(map(may_respond, stretch[1:])):
            return 0
        said, days = self.readable(stretch), settings.capture_retention_days
        read = {message.id for message in said}
        gaps = [m.sent_at for m in stretch if m.id not in read and m.author.kind == "person"]
        kept = 0
        for pair, voucher in self._vouched(said, threaded=threaded):
            has_expired = days and pair.main.sent_at < datetime.now(UTC) - timedelta(days)
            if not (has_expired or pair.spans_any(gaps)):
                role = self._standing(pair, voucher)
                fallen = pairs.is_taken_back(ctx, said, pair, threaded=threaded)
                kept += ctx.db.retry_conflicts(self._store, pair, role, fallen)
        return kept

    def _vouched(self, said: Sequence[Message], *, threaded: bool) -> Iterator[tuple[Pair, str]]:
        """Each with the id of who vouched for it."""
        for at, message in enumerate(said):
            if markers := markers_of(message):
                near = said if threaded else said[max(at - REACH, 0) : at + REACH]
                if pair := pairs.around(self.ctx, near, message.id, threaded=threaded):
                    members = [one for one in markers if self.role_of(one) in keeping.MEMBERS]
                    if members or pair.asker.id in markers:
                        yield pair, next(iter(members), pair.asker.id)
        for pair in pairs.find(self.ctx, said, threaded=threaded):
            if pair.vouch and pair.asker.kind == "person":
                yield pair, pair.asker.id

    def _standing(self, pair: Pair, voucher: str) -> Role:
        author = pair.main.author
        answerer = self.role_of(author.id) if author.kind == "person" else "agent"
        return keeping.standing(answerer, self.role_of(voucher) or "guest") if answerer else "agent"

    def _store(self, pair: Pair, role: Role, fallen: bool) -> int:
        """An earlier stretch may have kept what this one shows to have been taken back.

        An earlier run may have kept it before it was known who the members are.
        """
        parts = (*pair.question, *pair.answer)
        with self.ctx.write() as connection:
            rows = keeping.rows_of(connection, self.channel, pair)
            if rows is None or len(self.readable(parts)) < len(parts):
                return 0
            row = rows[pair.main.id]
            if fallen and row.answer == "kept" and row.pinned is None:
                keeping.withdraw(self.ctx, connection, row)
                return -1
            if not fallen and row.answer == "kept" and row.pinned is None and role == "member":
                keeping.confirm_untouched(self.ctx, connection, self.channel, pair)
            if fallen or row.answer:
                return 0
            return bool(keeping.keep(self.ctx, self.channel, pair, role, pinned=False))


def may_respond(message: Message) -> bool:
    """Whether it could vouch, take that back, or has been vouched for."""
    is_person = message.author.kind == "person"
    return bool(markers_of(message)) or (is_person and any(pairs.could_respond(message.text)))


def markers_of(message: Message) -> list[str]:
    """The ids of the others who have put a check mark on it, as far as its platform tells."""
    marks = (user for emoji, user in message.reacted_by if emoji in VOUCH_REACTIONS)
    return [user for user in dict.fromkeys(marks) if user != message.author.id]
