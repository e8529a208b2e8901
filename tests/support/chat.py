"""Drives the real bot, over a real database, through the terminal platform."""

from dataclasses import replace
from datetime import UTC, datetime

from adapters.terminal.platform import BOT
from adapters.terminal.screen import Screen
from adapters.terminal.session import Session
from bot.events import MessagesDeleted
from memory_core import Workspace
from memory_core.config import Config
from memory_core.runtime import Runtime


class Recorder(Screen):
    def __init__(self):
        super().__init__(decorated=False)
        self.lines, self.sent, self.removed = [], [], []

    def show(self, reply, target):
        self.sent.append((reply, target))
        super().show(reply, target)

    def show_reaction(self, emoji, message, *, removed):
        """A reaction says nothing: `Chat.reactions` has them."""

    def remove(self, message_id):
        self.removed.append(message_id)
        super().remove(message_id)

    def print(self, text, style=""):
        self.lines.append(text)


class Chat:
    def __init__(self, url, workspace="default", **config):
        values = {"database_url": url, "language": "en", "embedding_model": "native"} | config
        self.runtime = Runtime(Config(**{k: v for k, v in values.items() if v or k != "language"}))
        self.ctx = self.runtime.context(workspace)
        self.ws = Workspace(self.ctx)
        self.screen, self.answers = Recorder(), []
        self.session = Session(self.runtime, workspace, self.screen, lambda _: self.answers.pop(0))
        self.bot, self.posted = self.session.bot, {}
        post = self.session.platform.post

        def noting(message, *hear):
            self.posted[message.id] = message
            post(message, *hear)

        self.session.platform.post = noting

    def __enter__(self):
        self.session.__enter__()
        return self

    def __exit__(self, *_):
        self.session.__exit__()
        self.runtime.close()

    def says(self, *lines, wait=True):
        """Type lines and return what the bot said. With `wait`, every pause runs out after each."""
        for line in lines:
            self.session.feed(line)
            self.session.settle(skip_pauses=wait)
        return self.heard()

    def pause(self):
        self.session.settle(skip_pauses=True)
        return self.heard()

    def happens(self, event, wait=True):
        self.bot.handle(event)
        self.session.settle(skip_pauses=wait)
        return self.heard()

    def heard(self):
        text, self.screen.lines = "\n".join(self.screen.lines).strip(), []
        return text

    def message(self, containing):
        here = (one for one in self.posted.values() if one.place == self.session.place)
        return next(message for message in here if containing in message.text)

    def edits(self, containing, text, **changes):
        edited = replace(
            self.message(containing), text=text, edited_at=datetime.now(UTC), **changes
        )
        self.session.platform.post(edited)
        return self.happens(edited)

    def deletes(self, containing):
        message = self.message(containing)
        return self.happens(MessagesDeleted(place=message.place, ids=(message.id,)))

    def react(self, emoji, containing="", *, remove=False, wait=True):
        """The speaker reacts to the latest message here with those words."""
        return self.says(f":{'unreact' if remove else 'react'} {emoji} {containing}", wait=wait)

    def reactions(self, containing):
        """The bot's own, on that message."""
        message = self.message(containing)
        on_it = self.session.platform.reactions(message.place, message.id)
        return [emoji for emoji, speaker in on_it if speaker == BOT]

    def shown_privately(self, user):
        """The replies that were shown in a channel to that person alone, unasked."""
        return [reply for reply, to in self.screen.sent if to.private and to.user == user]

    def told(self, user):
        """The direct messages to that person."""
        return [reply for reply, to in self.screen.sent if to.direct and to.user == user]

    def contents(self):
        return [memory.content for memory in reversed(self.ws.list(limit=1000))]
