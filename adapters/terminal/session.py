"""One sitting at the terminal: each line is a message, a command, or a change of scene."""

import re
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from threading import Event, Lock, Thread
from typing import Any, Self
from uuid import uuid4

import emoji

from adapters.printing import printable
from adapters.terminal.platform import SERVER, TerminalPlatform, direct_place, is_direct
from adapters.terminal.screen import Screen
from bot import errors, events
from bot.bot import Bot
from bot.errors import UsageError
from bot.events import Author, Click, Command, FormSubmitted, Message, Place
from bot.locales import Translator
from bot.queue import handover
from bot.replies import Form, Target, opens_form
from bot.worker import digests
from bot.worker.pool import Worker
from memory_core import validation
from memory_core.errors import DatabaseError, RelembraError
from memory_core.model import Role
from memory_core.runtime import Runtime
from memory_core.text.terms import fold

_DIRECTIVE = re.compile(r":([a-z]{2,})(?:\s+(.*))?", re.IGNORECASE)
_MENTION = re.compile(r"(?<![\w@])@relembra\b(?![/.-]\w)[,:]?", re.IGNORECASE)
_NAMED = re.compile(r"(?<![\w@])@([\w.-]*\w)(?![\w/])")
_NAME = re.compile(r"[\w.-]{1,80}")
_ROLES: dict[str, Role] = {"admin": "admin", "member": "member", "guest": "guest", "agent": "agent"}


class Session:
    def __init__(
        self, runtime: Runtime, workspace: str, screen: Screen, ask: Callable[[str], str]
    ) -> None:
        """`ask` reads one field of a form."""
        self._ctx, self._screen, self._ask = runtime.context(workspace), screen, ask
        self.platform = TerminalPlatform(self._ctx, screen)
        # Each sitting does its own jobs, or its replies would show in another's window.
        route = handover.new_route(self.platform.name)
        self.bot = Bot(runtime, self.platform, route=route, workspace=workspace)
        self._worker, self._working, self._stop = Worker(self.bot), Lock(), Event()
        self.speaker, self.place = "you", Place(SERVER, "general")

    def __enter__(self) -> Self:
        self._become("you", "admin")
        self.platform.enter(self.place.channel)
        handover.take_over(self._ctx, self.platform.name, self.bot.routes)
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        self._worker.stop()
        with suppress(DatabaseError), self._working:
            handover.leave(self._ctx, self.platform.name, self.bot.routes)

    @property
    def prompt(self) -> str:
        if self._in_private:
            return f"{self.speaker} @relembra> "
        thread = f"/{self.place.thread}" if self.place.thread else ""
        return f"{self.speaker} #{self.place.channel}{thread}> "

    @property
    def say(self) -> Translator:
        config = self._ctx.config
        with suppress(DatabaseError):
            return Translator(self._ctx.settings().language, config.command_prefix)
        return Translator(config.language, config.command_prefix)

    def keep_time(self) -> None:
        """Let pauses run out, and models answer, while the prompt waits."""

        def tick() -> None:
            while not self._stop.wait(0.5):
                self.settle(slow=False)

        self._worker.start(only_slow=True)
        Thread(target=tick, daemon=True).start()

    def settle(self, *, skip_pauses: bool = False, slow: bool = True) -> None:
        with self._working, suppress(DatabaseError):
            digests.queue_due(self.bot, self._ctx)
            # What is for the admins goes to the platform at large, so any sitting may show it.
            self._worker.drain(skip_pauses=skip_pauses, slow=slow, also=[self.platform.name])

    def feed(self, line: str) -> None:
        text = line.strip()
        prefix = re.escape(self._ctx.config.command_prefix)
        try:
            # Erasing the workspace, from another program, takes the channel too.
            if not self._in_private:
                self.platform.enter(self.place.channel)
            if directive := _DIRECTIVE.fullmatch(text):
                self._direct(directive[1].lower(), directive[2] or "")
            elif command := re.fullmatch(rf"/{prefix}(?:[-\s]+(\S+)\s*(.*))?", text, re.I | re.S):
                self._command((command[1] or "help").lower(), command[2] or "")
            elif text:
                self._post(text)
        except UsageError as error:
            print(printable(errors.explain(error, self.say).text), file=sys.stderr)
        except RelembraError as error:
            typed = text if isinstance(error, DatabaseError) else ""
            self._screen.show(errors.explain(error, self.say, typed=typed), Target(self.place))

    @property
    def _in_private(self) -> bool:
        return is_direct(self.place.channel)

    @property
    def _author(self) -> Author:
        is_agent = self.platform.roles[self.speaker] == "agent"
        return Author(self.speaker, self.speaker, "agent" if is_agent else "person")

    def _become(self, name: str, role: Role) -> None:
        self.speaker = name
        self.platform.cast(name, role)
        if self._in_private:
            self.place = direct_place(name)

    def _request(self, place: Place) -> dict[str, Any]:
        return {"id": uuid4().hex, "place": place, "author": self._author, "responder": "screen"}

    def _command(self, name: str, text: str) -> None:
        self.bot.handle(Command(**self._request(self.place), name=name, text=_picked(name, text)))

    def _post(self, text: str) -> None:
        validation.content(text.encode(errors="replace").decode())
        self._check_reader()
        direct = self._in_private
        if direct and self._author.kind != "person":
            return
        message = Message(
            place=self.place,
            id=self.platform.new_message_id(self.place),
            author=self._author,
            text=text,
            sent_at=datetime.now(UTC),
            to_bot=_MENTION.sub("", text, count=1).strip()
            if direct or _MENTION.search(text)
            else None,
            direct=direct,
            mentions_others=any(
                name.lower() != "relembra" and name not in ("here", "channel", "everyone")
                for name in _NAMED.findall(text)
            ),
        )
        self.platform.post(message, self.bot.handle)

    def _check_reader(self) -> None:
        if self._author.kind == "person" and not self.platform.may_read(
            self.speaker, self.place.channel
        ):
            raise UsageError("terminal.not_a_reader", name=self.speaker, channel=self.place.channel)

    def _react(self, typed: str, words: str = "", *, remove: bool) -> None:
        """On the latest message here that has those words."""
        self._check_reader()
        symbol = events.plain_emoji(typed)
        if not emoji.is_emoji(symbol):
            symbol = events.plain_emoji(emoji.emojize(f":{typed.strip(':')}:", language="alias"))
        if not emoji.is_emoji(symbol):
            raise UsageError("terminal.no_emoji", name=typed[:50])
        said = reversed(self.platform.history(self.place))
        message = next((one for one in said if fold(words) in fold(one.text)), None)
        if message is None:
            raise UsageError("terminal.no_message")
        place, author = self.place, self._author
        is_news = self.platform.set_reaction(author.id, place, message.id, symbol, remove=remove)
        if not is_news or author.kind != "person" or message.direct:
            return
        if symbol in events.HEARD_REACTIONS:
            self.bot.handle(events.Reacted(place, message.id, author, symbol, remove))
        elif symbol == events.SAVE_REACTION and not remove:
            self.bot.handle(
                events.SaveRequested(
                    id=uuid4().hex, place=place, author=author, message_id=message.id
                )
            )

    def _direct(self, verb: str, rest: str) -> None:
        names = [word.lstrip("@#") for word in re.findall(r"[^\s,]+", rest)]
        if verb == "press" and rest:
            self._press(rest)
            return
        if verb in ("react", "unreact") and rest:
            self._react(*rest.split(maxsplit=1), remove=verb == "unreact")
            return
        if not all(map(_NAME.fullmatch, names)):
            raise UsageError("terminal.bad_name")
        match verb, names:
            case "as", [name]:
                self._become(name, "admin" if name == "you" else "member")
            case "as", [name, role] if role.lower() in _ROLES:
                self._become(name, _ROLES[role.lower()])
            case "in", [channel, *thread] if len(thread) < 2:
                self.platform.enter(channel)
                self.place = Place(SERVER, channel, *thread)
            case "dm", []:
                self.place = direct_place(self.speaker)
            case "private", [channel, *readers] if readers:
                self.platform.make_private(channel, readers)
            case "quit" | "exit", []:
                raise EOFError
            case _:
                raise UsageError("terminal.directives")

    def _press(self, label: str) -> None:
        found = self._screen.find_button(self.speaker, label)
        if found is None:
            raise UsageError("terminal.no_button", label=label[:50])
        button, target = found
        if target.direct:
            target = replace(target, place=direct_place(self.speaker))
        click = Click(**self._request(target.place), action=button.action)
        if not opens_form(button.action):
            self.bot.handle(click)
        elif isinstance(form := self.bot.form(click), Form):
            values = {f.name: self._ask(f"{f.label}: ").strip() or f.value for f in form.fields}
            self.bot.handle(
                FormSubmitted(**self._request(target.place), action=form.action, values=values)
            )
        else:
            self._screen.show(form, Target(target.place, "screen", self.speaker))


def _picked(command: str, text: str) -> str:
    """A terminal has no picker, so in a setting `@ana` stands for the person picked."""
    return re.sub(r"(?<![^\s,])@([\w.-]+)", r"<@\1|\1>", text) if command == "config" else text
