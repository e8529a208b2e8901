"""Finds questions with their answers among a chat's messages. It stores and fetches nothing."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from bot.capture import noise
from bot.events import VOUCH_REACTIONS, Author, Message
from memory_core.context import Context
from memory_core.conversation import exchanges, vouching
from memory_core.conversation.labels import Label
from memory_core.memo import memoised
from memory_core.model import Turn
from memory_core.text.sentences import substance_of

# Low, since an answer that failed costs more if it stands than a good one does if it goes.
_TAKEN_BACK = 0.4
# A first clause that is only a no, as in "hmm no, …". Alone, that may be about anything.
_SAYS_NO = re.compile(
    r"\W*(?:(?:hu?m+|[aou]h+|oo+ps|opa|wait|pera|actually|na verdade)\W+)*"
    r"(?:no|nope|n[aã]o)(?: wait| pera)?\s*[,.!…:;—]",
    re.IGNORECASE,
)
# What goes before the next question, as in "Thanks! And how do I…?", which would drown it.
_BEFORE_MORE = re.compile(
    r"(.{1,80}?[.!])\s+((?:and|also|another|one more|e|outra|mais uma|aproveitando)\b.*\?.*)",
    re.IGNORECASE | re.DOTALL,
)


@dataclass(frozen=True, slots=True)
class Pair:
    """`main` is the part that answers. `vouch` is the asker's thanks, or `main` if it is marked."""

    question: tuple[Message, ...]
    answer: tuple[Message, ...]
    main: Message
    vouch: Message | None

    @property
    def asker(self) -> Author:
        return self.question[0].author

    def spans_any(self, gaps: Iterable[datetime]) -> bool:
        """The thanks may be for words that may not be read, or for the bot's own reply."""
        until = (self.vouch or self.main).sent_at
        return any(self.answer[-1].sent_at < gap < until for gap in gaps)

    def has_answer(self, message_id: str) -> bool:
        return any(part.id == message_id for part in self.answer)


def text_of(message: Message) -> str:
    """A forum post often asks in its title."""
    return "\n".join(filter(None, (message.post_title, message.text.strip())))


@memoised
def could_respond(text: str) -> tuple[bool, bool]:
    """Whether a message could vouch, and whether it could take that back. It embeds nothing."""
    vouches, denies = zip(*map(vouching.could_respond, _utterances(text)), strict=True)
    return any(vouches), any(denies) or bool(_SAYS_NO.match(text))


def find(
    ctx: Context, said: Sequence[Message], *, threaded: bool, marked: Collection[str] = ()
) -> list[Pair]:
    """Call it before writing. Only the `marked` messages' check marks count."""
    spoken = [(one, text) for one in said for text in _utterances(one.text)]
    turns = _turns([replace(one, text=text) for one, text in spoken], marked)
    said = [one for one, _ in spoken]
    # A thread's replies belong to it however late they come.
    times = None if threaded else [message.sent_at.timestamp() for message in said]
    return [
        Pair(
            _messages(said, one.question_parts),
            _messages(said, one.answer_parts),
            said[one.answer],
            None if one.vouched_at is None else said[one.vouched_at],
        )
        for one in exchanges.find(turns, times, ctx.encode_locally)
    ]


def around(
    ctx: Context, said: Sequence[Message], message_id: str, *, threaded: bool
) -> Pair | None:
    """The pair that a marked message is the answer of, if it replies to a question."""
    at = next((at for at, message in enumerate(said) if message.id == message_id), None)
    if at is None:
        return None
    main, found = said[at], find(ctx, said, threaded=threaded, marked=[message_id])
    replied_to = main.reply_to or (said[0].id if threaded else None)
    fitting = [pair for pair in found if pair.has_answer(message_id)]
    named = [pair for pair in fitting if any(one.id == replied_to for one in pair.question)]
    if pair := next(iter(named or ([] if main.reply_to else reversed(fitting))), None):
        return Pair(pair.question, pair.answer, main, main)
    question = next((one for one in said[:at] if one.id == replied_to), None)
    if question and question.author.id != main.author.id and noise.asks(text_of(question)):
        return Pair((question,), (main,), main, main)
    return None


def is_taken_back(ctx: Context, said: Sequence[Message], pair: Pair, *, threaded: bool) -> bool:
    """Whether the asker has said since that it failed, before being answered on anything else."""
    vouch, asker = pair.vouch or pair.main, pair.asker.id
    later: list[Message] = []
    is_waiting = False
    for message in (one for one in said if one.sent_at > vouch.sent_at):
        if message.author.id == asker:
            later.append(message)
            is_waiting = is_waiting or noise.asks(message.text)
        elif is_waiting:
            break
    following = next((one for one in said if one.sent_at > vouch.sent_at), None)
    if following in later and _SAYS_NO.match(later[0].text) and _refers_to(later[0], pair):
        return True
    # Among other talk, only their next message is taken to be about it without a sign of that.
    later = [
        one
        for at, one in enumerate(later)
        if _refers_to(one, pair) or (not one.reply_to and (threaded or at == 0))
    ]
    exchange = [*pair.question, *pair.answer, *([] if vouch in pair.answer else [vouch])]
    doubts = (one for one in later if vouching.could_respond(one.text)[1])
    readings = (ctx.read_conversation(_turns([*exchange, one], ())) for one in doubts)
    return any(
        one.chances[-1, [Label.FAILS, Label.OBJECTS]].sum() >= _TAKEN_BACK for one in readings
    )


def _utterances(text: str) -> Sequence[str]:
    """Thanks and the next question are read as two messages."""
    parts = _BEFORE_MORE.fullmatch(text)
    return parts.groups() if parts and vouching.could_respond(parts[1])[0] else [text]


def _messages(said: Sequence[Message], positions: Iterable[int]) -> tuple[Message, ...]:
    return tuple({said[at].id: said[at] for at in positions}.values())


def _refers_to(message: Message, pair: Pair) -> bool:
    """Whether it replies to the exchange, names who answered, or has a word of the answer."""
    if message.reply_to:
        said = (*pair.question, *pair.answer, pair.vouch or pair.main)
        return any(one.id == message.reply_to for one in said)
    answer = " ".join([pair.main.author.name, *(one.text for one in pair.answer)])
    return not substance_of(message.text).isdisjoint(substance_of(answer))


def _turns(said: Sequence[Message], marked: Collection[str]) -> list[Turn]:
    names, authors = _names(said), {message.id: message.author.id for message in said}
    turns = []
    for message in said:
        text, author = text_of(message), message.author
        # The linker knows who is spoken to only by name.
        if (to := authors.get(message.reply_to or "", author.id)) != author.id:
            text = f"@{names[to].split()[0]} {text}"
        reactions = VOUCH_REACTIONS[:1] if message.id in marked else ()
        turns.append(Turn(names[author.id], text, author.kind != "person", reactions))
    return turns


def _names(said: Sequence[Message]) -> dict[str, str]:
    """By author's id. Two people may go by one name, and must not be taken for each other."""
    names: dict[str, str] = {}
    for author in (message.author for message in said):
        if author.id not in names:
            name = author.name.strip() or author.id
            names[author.id] = f"{name} {author.id}" if name in names.values() else name
    return names
