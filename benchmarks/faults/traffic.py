"""Seeded, mixed traffic, and a ledger of all that was sent."""

import random
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from math import inf
from threading import Event, Thread
from typing import Any, Self

import httpx

from benchmarks.faults.changes import REPLY, Change
from benchmarks.faults.forms import Note
from benchmarks.faults.stage import PEOPLE, Chat, Stage
from benchmarks.searching.chatter import SYLLABLES
from tests.support.process import Server
from tests.support.story import THREAD

OFFER = "1=yes 2=no"
# Some changes come while a capture still waits for edits, and some after it.
_CHANGED_WITHIN_SECONDS = 15


def finding(dice: random.Random, syllables: int = 4) -> str:
    """Words of its own, so that it is no duplicate, echo or routine post."""
    words = ("".join(dice.choices(SYLLABLES, k=syllables)) for _ in range(6))
    return "The {} service needs {} before {} reaches {}, said {} of {}".format(*words)


def to_be_changed(
    platform: Any, channel: str, people: list[str], agent: str, dice: random.Random
) -> Change:
    """Its words are so long that no other message has one by chance."""
    return Change.posted(platform, channel, people, agent, dice, lambda: finding(dice, 7))


@dataclass
class Sent:
    """`kind` is save, search, mention, capture, rest or task."""

    kind: str
    text: str
    chat: Chat | None = None
    # A command's id, or the thread in which a mention is answered.
    request: str | None = None
    accepted: bool = False

    @property
    def promised(self) -> bool:
        """A message stays on its platform, so it counts whether or not anyone was listening."""
        if self.chat is None:
            return self.accepted
        return self.kind in ("mention", "capture") or self.chat.has_taken(self.request)


@dataclass
class Talk:
    """A thread long enough for an offer."""

    chat: Chat
    channel: str
    thread: str
    click: str | None = None
    typed: bool = False

    @property
    def accepted(self) -> bool:
        return self.typed or self.chat.has_taken(self.click)


@dataclass
class Traffic:
    """Runs within its block: `rate` actions a second in the chats, and a third as many by REST."""

    stage: Stage
    seed: int
    rate: float = 12
    sent: list[Sent] = field(default_factory=list)
    talks: list[Talk] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    _due: list[tuple[float, Change]] = field(default_factory=list)

    def __enter__(self) -> Self:
        self._stop, self._errors = Event(), list[BaseException]()
        self._threads = [
            Thread(target=self._repeat, args=(act, rate), daemon=True)
            for act, rate in ((self._in_chat, self.rate), (self._by_rest, self.rate / 3))
        ]
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        for thread in self._threads:
            thread.join()
        if self._errors:
            raise self._errors[0]
        self._make_changes(inf)

    def accept_offers(self, dice: random.Random) -> None:
        for talk in self.talks:
            if not (talk.click or talk.typed) and talk.chat.platform.connected:
                platform, bruno = talk.chat.platform, talk.chat.users["bruno"]
                offers = [s for s in platform.said if s.thread == talk.thread and OFFER in s.text]
                if offers and dice.random() < 0.5:
                    talk.click = platform.press(bruno, offers[0], "Yes, save it")
                elif offers:
                    talk.typed = bool(platform.post(bruno, talk.channel, "1", talk.thread))

    def _repeat(self, act: Callable[[random.Random], None], rate: float) -> None:
        dice = random.Random(f"{self.seed} {act.__name__}")
        try:
            while not self._stop.wait(dice.expovariate(rate)):
                act(dice)
        except BaseException as error:
            self._errors.append(error)

    def _in_chat(self, dice: random.Random) -> None:
        chat, text, roll = dice.choice(self.stage.chats), finding(dice), dice.random()
        platform, channel = chat.platform, dice.choice(chat.channels)
        person = chat.users[dice.choice(PEOPLE)]
        self._make_changes(time.monotonic())
        for note in self.notes:
            note.advance()
        if roll < 0.08:
            if platform.connected:
                self.notes.append(Note(platform, channel, person, text, finding(dice)))
        elif roll < 0.4:
            if platform.connected:
                kind = "save" if roll < 0.28 else "search"
                self.sent.append(
                    Sent(kind, text, chat, platform.command(person, channel, kind, text))
                )
        elif not platform.connected and dice.random() < 0.8:
            return
        elif roll < 0.6:
            people = [chat.users[name] for name in PEOPLE]
            change = to_be_changed(platform, channel, people, chat.users["kiro"], dice)
            self._due.append((time.monotonic() + dice.uniform(0, _CHANGED_WITHIN_SECONDS), change))
            if change.kind == REPLY:
                self.sent.append(Sent("mention", change.old, chat, change.thread))
        elif roll < 0.85:
            platform.post(chat.users["kiro"], channel, text)
            self.sent.append(Sent("capture", text, chat))
        elif roll < 0.95:
            thread = chat.talk(channel, [("ana", text), ("bruno", f"{platform.mention} save")])
            self.sent.append(Sent("mention", text, chat, thread))
        else:
            script = [("ana", f"{THREAD[0][1]} ({text.upper()})"), *THREAD[1:]]
            self.talks.append(Talk(chat, channel, chat.talk(channel, script)))
        self.accept_offers(dice)

    def _make_changes(self, now: float) -> None:
        """Whether or not a server is listening."""
        for change in (change for at, change in self._due if at <= now):
            change.make()
            self.changes.append(change)
        self._due = [(at, change) for at, change in self._due if at > now]

    def _by_rest(self, dice: random.Random) -> None:
        sent, server = Sent(dice.choice(["rest", "task"]), finding(dice)), self._any_server(dice)
        body: dict[str, Any] = {"content": sent.text}
        if sent.kind == "task":
            who = {"author": "kiro", "author_kind": "agent"}
            ids = {"task_id": f"T-{time.monotonic_ns()}", "comment_id": str(time.monotonic_ns())}
            body = {"type": "comment.added", "text": sent.text, **who, **ids}
        if server:
            self.sent.append(sent)
            with suppress(httpx.TransportError):
                path = "/events" if sent.kind == "task" else "/memories"
                sent.accepted = self.stage.rest(server, "POST", path, json=body).is_success

    def _any_server(self, dice: random.Random) -> Server | None:
        """Only one that is ours and alive: a dead one's port may have gone to another program."""
        up = [server for server in self.stage.servers if server.is_up]
        return dice.choice(up) if up else None
