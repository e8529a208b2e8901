"""A message that is saved, edited or deleted, and a memory that is purged."""

import re
from collections.abc import Collection
from dataclasses import replace
from datetime import UTC, datetime
from itertools import groupby

from memory_core import access, validation
from memory_core.admin import retraction_log
from memory_core.authorship import history, words
from memory_core.authorship.history import History, Texts
from memory_core.authorship.retract import Retracted, Withdrawal, retract
from memory_core.authorship.words import Text, Word
from memory_core.context import Context
from memory_core.conversation import asking
from memory_core.hebbian.learn import fixes
from memory_core.memories import forget, insert
from memory_core.memories.save import Saved, save_all, touch
from memory_core.model import Draft, Origin, Turn, Writer
from memory_core.store.chat import directory, gaps, threads, transcripts
from memory_core.store.database import Connection
from memory_core.store.memory import learned_queries, provenance, word_authors
from memory_core.store.privacy.delete import copies_of
from memory_core.store.queue import jobs


def save(
    ctx: Context,
    message: Draft,
    note: str,
    *,
    message_id: str,
    author_id: int,
    origin: Origin = "saved",
) -> Saved:
    """Keep someone's message under their name, with the viewer's note beneath it."""
    said = validation.checked(message)
    whole = validation.checked(replace(said, content=f"{said.content}\n\n{note}".strip()))
    insert.analyse(ctx, whole, origin)
    with ctx.write() as connection:
        (saved,) = save_all(ctx, [whole], origin=origin, quoting=True)
        if saved.outcome != "matched":
            stored, source = saved.stored, {message_id: author_id}
            channel_id = stored.channel_id
            provenance.add_sources(
                connection, ctx.workspace_id, saved.memory.id, channel_id, source
            )
            writer = Writer(author_id, channel_id, message_id)
            history.quote(ctx, connection, stored, writer, note_at=len(said.content) if note else 0)
    return saved


def holding(
    ctx: Context, connection: Connection, channel_id: int, ids: Collection[str]
) -> set[int]:
    """The memories that came from these messages, and their shared copies."""
    direct = provenance.drawing_on(connection, channel_id, [*ids])
    copied = copies_of(connection, ctx.workspace_id, direct)
    return {*direct, *copied, *word_authors.quoting(connection, channel_id, [*ids])}


def text_of(ctx: Context, connection: Connection, channel_id: int, message_id: str) -> str | None:
    """All that a message says, if a memory holds it whole."""
    ids = provenance.drawing_on(connection, channel_id, [message_id])
    found = (_wholes(past, channel_id, message_id) for past in history.load(ctx, connection, ids))
    return next((words.join(texts[-1]).strip() for texts in found if texts), None)


def known_part(
    ctx: Context, connection: Connection, channel_id: int, message_id: str, text: str
) -> str:
    """The sentences of an edited message that are kept already."""
    ids = sorted(holding(ctx, connection, channel_id, [message_id]))
    kept = {
        word.key
        for past in history.load(ctx, connection, ids)
        for field in ("content", "question")
        for word in past.versions[-1].texts[field]
        if _is_of(word, channel_id, message_id)
    }
    said = words.sentences(words.split(text, None)) if kept else []
    return "".join(words.join(one) for one in said if kept.issuperset(word.key for word in one))


def delete(ctx: Context, channel_id: int, ids: Collection[str]) -> Retracted:
    gone = set(ids)
    withdrawal = Withdrawal(lambda _, by: by.channel_id == channel_id and by.message_id in gone)
    with ctx.write() as connection:
        retraction_log.record(ctx, connection, "delete", sorted(gone), channel_id=channel_id)
        threads.mark_gone(connection, channel_id, gone, datetime.now(UTC))
        drop_unkept(ctx, connection, channel_id, gone)
        learned_queries.drop_asked_in(connection, channel_id, gone)
        done = retract(ctx, connection, holding(ctx, connection, channel_id, gone), withdrawal)
        provenance.drop_sources(connection, channel_id, gone)
        ctx.db.after_commit(ctx.scrub)
    return done


def delete_shared(ctx: Context, connection: Connection, channel_id: int, start: str = "") -> None:
    """Where a channel's messages were shared, their ids are `shared/channel/message/sharer`."""
    if channel := directory.channel_by_id(connection, channel_id):
        prefix = f"shared/{channel.external_id}/{start}"
        for shared_in, name in provenance.sources_under(connection, ctx.workspace_id, prefix):
            delete(ctx, shared_in, [name])


def drop_unkept(
    ctx: Context, connection: Connection, channel_id: int, ids: Collection[str]
) -> None:
    """Erase these messages where they only wait: in the transcript, the gaps and the queue."""
    transcripts.erase(connection, channel_id, ids)
    gaps.remove_messages(connection, channel_id, ids)
    tokens = [jobs.message_token(channel_id, message_id) for message_id in ids]
    jobs.cancel_holding(connection, ctx.workspace_id, tokens, spare=ctx.job_id)


def edit(
    ctx: Context,
    channel_id: int,
    message_id: str,
    now: Turn,
    *,
    title: str | None = None,
    follow: bool = True,
    vouched: bool = False,
) -> Retracted:
    """What the message no longer says goes. Where it is held whole, that will `follow` the edit.

    Such a memory is no longer confirmed, unless the new words are `vouched` for as a member's own.
    """
    with ctx.write() as connection:
        retraction_log.record(ctx, connection, "edit", [message_id], channel_id=channel_id)
        ctx.db.after_commit(ctx.scrub)
        asked = asking.gist(now.text, title)
        learned_queries.drop_asked_in(connection, channel_id, [message_id], unless=asked)
        transcripts.edit_imported(connection, channel_id, message_id, now.text if follow else "")
        ids = holding(ctx, connection, channel_id, [message_id])
        done = retract(ctx, connection, ids, _Edit(channel_id, message_id, now, title, follow))
        for past in done.changed:
            before, stored = past.stored.memory, done.left.get(past.stored.memory.id)
            is_whole = bool(follow and now.text and _wholes(past, channel_id, message_id))
            if stored and (
                (is_whole and now.text in stored.memory.content != before.content)
                # Nobody has said that the answer fits what is asked now.
                or (follow and stored.memory.question not in (None, before.question))
            ):
                values = {
                    "updated_at": datetime.now(UTC),
                    "confirmed": before.confirmed and vouched,
                }
                touch(ctx, connection, before.id, **values)
                ctx.log(connection, "update", stored)
                if before.question and (edited := ctx.find_unchecked(connection, before.id)):
                    fixes.follow_answer(ctx, connection, edited)
    return done


def purge(ctx: Context, memory_id: int) -> Retracted:
    """Erase a memory for good, and its words wherever else they are."""
    with ctx.write() as connection:
        stored = forget.require_purgeable(ctx, connection, memory_id)
        sources = provenance.sources_of(connection, ctx.workspace_id, memory_id)
        own = ctx.known_actor(connection)
        # Whoever only saved another's message can take back no more than that.
        said = [n for n, author in sources.items() if author == own or access.is_admin(ctx.viewer)]
        done = erase_with_copies(ctx, connection, memory_id)
        if said and stored.memory.origin != "summary" and not stored.memory.proposed:
            more = delete(ctx, stored.channel_id, said)
            done = Retracted([*done.changed, *more.changed], done.left | more.left)
            for message_id in said:
                delete_shared(ctx, connection, stored.channel_id, f"{message_id}/")
    return done


def erase_with_copies(ctx: Context, connection: Connection, memory_id: int) -> Retracted:
    """What was written into a shared copy afterwards has no channel, and stays."""
    retraction_log.record_gone(ctx, connection, "purge", [memory_id])
    copied = copies_of(connection, ctx.workspace_id, [memory_id])
    done = retract(ctx, connection, copied, Withdrawal(lambda _, by: by.channel_id != 0))
    forget.erase(ctx, connection, [memory_id])
    return done


def _wholes(past: History, channel_id: int, message_id: str) -> list[Text]:
    """The message as versions have it whole, oldest first. A summary or a copy has only parts."""
    if past.stored.channel_id != channel_id or past.generated or past.amends_summary:
        return []
    found: list[Text] = []
    for version in (*past.base, *past.versions):
        content = version.texts["content"]
        own = [word for word in content if _is_of(word, channel_id, message_id)]
        author = own[0].writer if own else None
        is_edit = author and author.actor_id == version.edition.editor_id and own == [*content]
        if own and (is_edit or not found):
            found.append(own)
    return found


def _is_of(word: Word, channel_id: int, message_id: str) -> bool:
    return word.writer is not None and word.writer[1:] == (channel_id, message_id)


class _Edit(Withdrawal):
    undoes = False

    def __init__(
        self, channel_id: int, message_id: str, now: Turn, title: str | None, follow: bool
    ) -> None:
        super().__init__(lambda _, writer: writer[1:] == (channel_id, message_id))
        self._message, self._now, self._title = (channel_id, message_id), now, title
        self._follow = follow and bool(now.text)
        self._keys = set(words.keys(words.split(f"{title or ''} {now.text}", None)))
        self._sentences = {_wording(one) for one in words.sentences(words.split(now.text, None))}
        self._text = f" {' '.join(now.text.split())} "
        self._label = words.keys(words.split(f"- {now.author}:", None))
        self._wholes: dict[int, list[Text]] = {}

    def mark(self, past: History, texts: Texts) -> Texts:
        if (memory_id := past.stored.memory.id) not in self._wholes:
            self._wholes[memory_id] = _wholes(past, *self._message)
        wholes, content = self._wholes[memory_id], texts["content"]
        own = [at for at, word in enumerate(content) if self._is_its(word)]
        # With as many words in a row, it has at most been respelt or reordered.
        is_whole = own and own[-1] - own[0] + 1 == len(own) and len(own) in map(len, wholes)
        if is_whole and self._follow:
            start = min(own[0] + self._named(content[own[0] :]), own[-1])
            new = words.split(content[start].lead + self._now.text, content[start].writer)
            content = [*content[:start], *new, *content[own[-1] + 1 :]]
        else:
            content = self._still_said(content)
        question = self._question(past, texts["question"])
        if not any(map(self._is_its, content)):
            return {**super().mark(past, texts), "question": question}
        title = texts["title"]
        if self._title and wholes and self._follow and all(map(self._is_its, title)):
            title = words.split(self._title, title[0].writer)
        elif content != [*texts["content"]]:
            # A forum post's title is not sent with each edit of its text.
            said = {key for whole in wholes or [title] for key in words.keys(whole)} - self._keys
            title = [w.by(None) if w.key in said and self._is_its(w) else w for w in title]
        return {**texts, "content": content, "title": title, "question": question}

    def left_of(self, quote: Turn) -> Turn | None:
        lines = [words.split(one, Writer(None, *self._message)) for one in quote.text.splitlines()]
        left = [words.join(one) for one in lines if not words.is_marked(self._still_said(one))]
        return replace(quote, text="\n".join(left)) if "".join(left).strip() else None

    def _question(self, past: History, asked: Text) -> Text:
        """It follows the message in that one's channel. A shared copy gains no new words."""
        own = [at for at, word in enumerate(asked) if self._is_its(word)]
        if not (own and self._follow and past.stored.channel_id == self._message[0]):
            return self._still_said(asked)
        first, rest = asked[own[0]], [w for w in asked[own[0] :] if not self._is_its(w)]
        room = validation.MAX_QUESTION - len(words.join([*asked[: own[0]], *rest]))
        new = words.split((first.lead + self._now.text.strip())[:room], first.writer)
        return [*asked[: own[0]], *new, *rest]

    def _is_its(self, word: Word) -> bool:
        return _is_of(word, *self._message)

    def _named(self, text: Text) -> int:
        """How many of its first words are the author's name, as we put it before a quote."""
        return len(self._label) * (words.keys(text[: len(self._label)]) == self._label)

    def _still_said(self, text: Text) -> list[Word]:
        """A sentence stays only as it was: one word more may have turned it round."""
        left: list[Word] = []
        for line in words.lines(text):
            named = self._named(line)
            said: list[Word] = []
            for sentence in words.sentences(line[named:]):
                for is_its, run in groupby(sentence, self._is_its):
                    part = [*run]
                    if len(part) == len(sentence):
                        stays = _wording(part) in self._sentences
                    else:
                        stays = f" {' '.join(words.join(part).split())} " in self._text
                    said += part if stays or not is_its else [word.by(None) for word in part]
            is_empty = said and not any(word.writer for word in said)
            left += [w.by(None) if is_empty and self._is_its(w) else w for w in line[:named]] + said
        return left


def _wording(sentence: Text) -> str:
    """Without the bullet or the full stop, which a summary may set otherwise."""
    return re.sub(r"^[-*•] ", "", " ".join(words.join(sentence).split())).rstrip(".")
