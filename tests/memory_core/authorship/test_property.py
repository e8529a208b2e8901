"""People write, copy and take back words in random order. Each text has marker words of its own.

After every step, no marker that was taken back can be read anywhere, and no other has gone.
"""

import random
import re
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

import pytest
from sqlalchemy import select

from bot.events import Author, MessagesDeleted, SaveRequested
from bot.threads import summary
from memory_core import RelembraError, Viewer, Workspace
from memory_core.answering import gaps
from memory_core.memories import share
from memory_core.privacy import subjects
from memory_core.store import tables
from memory_core.transfer import backup, restore
from tests.support.answers import THANKS
from tests.support.traces import readable

MEMBERS = ("ana", "bia", "caio")
ROLES = dict.fromkeys(MEMBERS, "member") | {"kiro": "agent", "gus": "guest"}
CHANNELS, THREADS = ("general", "board"), ("", "one", "two")
MARKER = re.compile(r"zq[a-z]+\d+x")
SENTENCES = (
    "We decided that the {} queue moves on Monday.",
    "The cause is a stale lock in {}.",
    "Backups go to {}.",
    "Could someone look at why the nightly export to {} keeps timing out after an hour?",
)


class Team:
    def __init__(self, chat, seed):
        self.chat, self.ctx, self.random = chat, chat.ctx, random.Random(seed)
        self.numbers, self.messages, self.backups = count(), {}, []
        self.written, self.spoken, self.gone = {name: set() for name in ROLES}, set(), set()
        # A kept question goes with its answer.
        self.question_of, self.has_kept = {}, False
        chat.says(f":private board you {' '.join(ROLES)}")

    def text(self, name):
        marker = f"zq{name}{next(self.numbers)}x"
        self.written[name].add(marker)
        return self.random.choice(SENTENCES).format(marker)

    def enter(self, names=ROLES, threads=THREADS):
        name = self.random.choice([*names])
        place = f"{self.random.choice(CHANNELS)} {self.random.choice(threads)}"
        self.chat.says(f":in {place}", f":as {name} {ROLES[name]}", wait=False)
        return name

    def handle(self, name):
        channels = [f"terminal:{one}" for one in CHANNELS]
        return self.ctx.seen_by(Viewer(f"terminal:{name}", ROLES[name], channels, name=name))

    def rows(self, table):
        with self.ctx.read() as connection:
            return connection.execute(select(table)).all()

    def memory(self, admits=lambda _: True):
        found = [row for row in self.rows(tables.memories) if admits(row)]
        return self.random.choice(found) if found else None

    def message(self):
        return self.random.choice([*self.messages.values()]) if self.messages else None

    def kept(self, *names):
        """A summary may quote other sentences once it is redone, so its quotes don't count."""
        summaries = {row.memory_id for row in self.rows(tables.summaries)}
        return {
            marker
            for name in names
            for row in self.rows(tables.metadata.tables[name])
            for marker in MARKER.findall(f"{row.title} {row.content} {row.question}")
            if marker not in self.spoken or (row[1] not in summaries and row.origin != "summary")
        }

    def post(self):
        name = self.enter([*ROLES, "kiro", "kiro"])
        text = self.text(name) + self.random.choice(" \n") + self.text(name)
        self.spoken.update(MARKER.findall(text))
        self.chat.says(text)
        message = self.chat.message(text)
        self.messages[message.id] = message

    def exchange(self):
        """A question, a colleague's answer and the asker's thanks, which keep the two."""
        asker, answerer = self.random.sample(MEMBERS, 2)
        self.chat.says(f":in {self.random.choice(CHANNELS)} help{next(self.numbers)}", wait=False)
        markers = []
        for name, form in (
            (asker, "How do I reach the {} database?"),
            (answerer, "Connect to the VPN first, then use port 6543 on {}."),
        ):
            marker = MARKER.search(self.text(name))[0]
            markers.append(marker)
            self.spoken.add(marker)
            self.chat.says(f":as {name} member", form.format(marker), wait=False)
            message = self.chat.message(marker)
            self.messages[message.id] = message
        self.chat.says(f":as {asker} member", THANKS)
        self.question_of[marker] = markers[0]
        self.has_kept |= any(marker in row.content for row in self.rows(tables.memories))

    def save(self):
        name = self.enter(threads=[""])
        self.chat.says(f"/memory-save {self.text(name)}\n{self.text(name)}")

    def save_message(self):
        if message := self.message():
            name = self.random.choice(MEMBERS)
            asked = {"id": str(next(self.numbers)), "author": Author(name, name)}
            self.chat.happens(SaveRequested(**asked, place=message.place, message_id=message.id))

    def ask(self):
        name = self.enter(MEMBERS, [""])
        marker = MARKER.search(self.text(name))[0]
        self.spoken.add(marker)
        self.chat.says(f"@relembra Where do visitors of {marker} park?")
        message = self.chat.message(marker)
        self.messages[message.id] = message

    def answer(self):
        name = self.random.choice(MEMBERS)
        for gap in gaps.listed(self.handle(name), limit=1):
            gaps.answer(self.handle(name), [one.id for one in gap.asked], self.text(name))

    def correct(self):
        name = self.random.choice([*ROLES])
        if old := self.memory(lambda row: not row.proposed):
            new, first = self.text(name), old.content.partition("\n")[0]
            changes = [{"content": one} for one in (new, f"{old.content}\n{new}", f"{first} {new}")]
            changes += [{"content": f"{old.content.rstrip('.?')}, and {new}"}, {"title": new}]
            changes += [{"question": new}]
            with suppress(RelembraError):
                Workspace(self.handle(name)).update(old.id, **self.random.choice(changes))

    def confirm(self):
        if proposal := self.memory(lambda row: row.proposed):
            with suppress(RelembraError):
                Workspace(self.handle("ana")).confirm(proposal.id)

    def share(self):
        ctx = self.handle(self.random.choice(MEMBERS))
        board = self.chat.bot.installation("local").known_channel("board")
        if memory := self.memory(lambda row: row.channel_id == board.id):
            with suppress(RelembraError):
                share.publish(ctx, memory.id, share.preview(ctx, memory.id).seal)

    def sum_up(self):
        name = self.enter(MEMBERS, THREADS[1:])
        self.chat.says(f"/memory-save {self.random.choice(['', self.text(name)])}")

    def edit(self):
        if message := self.message():
            first, *rest = re.split(r"(?<=[.?])\s", message.text)
            text = f"{first} {self.text(message.author.id)}"
            self.spoken.update(MARKER.findall(text))
            to_bot = message.to_bot and text.removeprefix("@relembra ")
            edited = replace(message, text=text, to_bot=to_bot, edited_at=datetime.now(UTC))
            self.messages[message.id] = edited
            self.chat.session.platform.post(edited)
            self.chat.happens(edited)
            return set(MARKER.findall(" ".join(rest)))
        return None

    def delete(self):
        if message := self.message():
            del self.messages[message.id]
            self.chat.happens(MessagesDeleted(place=message.place, ids=(message.id,)))
            return set(MARKER.findall(message.text))
        return None

    def purge(self):
        """It takes the whole memory, so others' words may go with it."""
        if not (memory := self.memory()):
            return None
        ids = {row.id for row in self.rows(tables.memories) if memory.id in (row.id, row.amends)}
        rows = [row for table in (tables.memories, tables.versions) for row in self.rows(table)]
        self.may_go = {m for row in rows if row[1] in ids for m in MARKER.findall(str(row))}
        sources = {row.message_id for row in self.rows(tables.sources) if row[1] == memory.id}
        is_copy = memory.id in {row.memory_id for row in self.rows(tables.copies)}
        self.chat.ws.forget(memory.id, purge=True)
        self.chat.pause()
        if memory.proposed or is_copy:
            return None
        if memory.origin == "summary":
            return set(MARKER.findall(memory.content)) - self.spoken
        self.messages = {name: one for name, one in self.messages.items() if name not in sources}
        return set(MARKER.findall(memory.content))

    def erase(self):
        name = self.random.choice([*ROLES])
        # Their proposals go whole, with the copies of others' words in them.
        own = (row for row in self.rows(tables.memories) if row.amends and row.source_agent == name)
        self.may_go = {marker for row in own for marker in MARKER.findall(str(row))}
        summary.erase_and_refresh(
            self.ctx, subjects.person(self.ctx, f"terminal:{name}"), anonymise=False
        )
        self.chat.pause()
        self.messages = {n: one for n, one in self.messages.items() if one.author.id != name}
        return set(self.written[name])

    def back_up(self):
        self.backups.append(backup.manual(self.chat.runtime, None))

    def restore(self):
        if not self.backups:
            return
        self.may_go = set().union(*self.written.values())
        if self.random.random() < 0.5:
            with self.ctx.write() as connection:
                connection.execute(tables.retractions.delete())
        done = restore.restore(self.ctx.config, self.random.choice(self.backups), lambda _: None)
        Path(done.replaced).unlink()
        self.chat.pause()

    def step(self):
        weights = {"post": 8, "save": 2, "save_message": 3, "correct": 7, "confirm": 2, "share": 4}
        weights |= {"sum_up": 2, "edit": 3, "delete": 2, "purge": 1, "erase": 1}
        weights |= {"back_up": 1, "restore": 1, "ask": 3, "answer": 1, "exchange": 4}
        (action,) = self.random.choices([*weights], [*weights.values()])
        anywhere, standing = self.kept("memories", "versions"), self.kept("memories")
        self.may_go = set()

        taken = getattr(self, action)()

        self.gone |= taken or set()
        if action == "erase":
            named = {one.name for one in self.chat.ws.who_knows("backups")}
            assert all(self.written[name] - self.gone for name in named)
        if taken or action == "restore":
            assert not self.gone & set(MARKER.findall(readable(self.ctx))), action
        if taken is not None:
            spared = self.gone | self.may_go | {self.question_of.get(one) for one in self.gone}
            assert anywhere - spared <= self.kept("memories", "versions"), action
            assert standing - spared <= self.kept("memories"), action


@pytest.mark.parametrize("seed", range(3))
def test_words_that_are_taken_back_go_everywhere_and_alone(chat, seed):
    team = Team(chat, seed if chat.ctx.db.is_sqlite else -1 - seed)

    for _ in range(70):
        team.step()

    assert team.has_kept and team.gone and team.kept("memories")
