"""Who may read what on Slack, kept from its events and from a refresh in the background."""

import logging
import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Event, Lock, Thread

from adapters.slack.api import Api
from adapters.slack.conversations import Conversations
from adapters.slack.event_cache import RENEW_SECONDS, Clock
from adapters.slack.people import SLACKBOT, Account, People, account_of
from adapters.slack.rate_limit import LimitedApi
from bot import errors
from bot.events import Place
from bot.platform import Access, ChannelInfo, PlatformError, Readers
from memory_core.model import Language

__all__ = ["SLACKBOT", "Account", "Directory", "account_of", "is_direct"]

log = logging.getLogger(__name__)

# How much of each tier a refresh may take. Replicas share the tiers, and so do askers.
_CONNECTED_SHARE, _STANDBY_SHARE = 0.5, 0.2
_PASS_SECONDS = 1


def is_direct(channel: str) -> bool:
    """Going by the id needs no scope, and taking a channel for one errs on the safe side."""
    return channel.startswith("D")


class Directory:
    def __init__(self, api: Api, clock: Clock = time.monotonic) -> None:
        self._api, self._clock, limited = api, clock, LimitedApi(api, clock)
        self.people = People(api, limited, clock, self._missed)
        self.conversations = Conversations(limited, clock, self._missed)
        self._on_missed: Callable[[str | None], None] | None = None
        self._on_standby, self._refreshing = False, Lock()
        self._started = self._last_pass = -math.inf

    def start_over(self, *, told_of_changes: bool) -> None:
        """Events may have been missed until now, so everything is due to be renewed."""
        self._on_standby, self._started = not told_of_changes, self._clock()
        self.conversations.relist()

    @contextmanager
    def kept_fresh(self, on_missed: Callable[[str | None], None]) -> Iterator[None]:
        """`on_missed` hears whose access has changed with no event, or None if a channel has."""
        stop = Event()

        def go_on() -> None:
            self.refresh()
            while not stop.wait(_PASS_SECONDS):
                self.refresh()

        self._on_missed = on_missed
        Thread(target=go_on, name="slack-directory", daemon=True).start()
        try:
            yield
        finally:
            stop.set()
            self._on_missed = None

    def refresh(self) -> None:
        """Renew what is due, as far as this process's share of each tier goes."""
        if not self._refreshing.acquire(blocking=False):
            return
        share = _STANDBY_SHARE if self._on_standby else _CONNECTED_SHARE
        before = max(self._clock() - RENEW_SECONDS, self._started)
        try:
            with suppress(PlatformError):
                self.people.refresh(before, share)
            self.conversations.refresh(before, share)
        except Exception as error:
            errors.log_failure(log, "Refreshing who may read what on Slack", error)
        finally:
            self._refreshing.release()

    def account(self, user: str) -> Account | None:
        """None if Slack knows no such account."""
        return self.people.account(user)

    def user_name(self, user: str) -> str:
        return (self.account(user) or Account(user)).name

    def last_language(self, user: str) -> Language | None:
        """For when there is no time to ask."""
        person = self.people.last(user)
        return person.language if person else None

    def channels(self) -> list[ChannelInfo]:
        return list(self.conversations.ours().values())

    def channel(self, channel: str) -> ChannelInfo | None:
        if is_direct(channel):
            return ChannelInfo(id=channel, name="", public=False, direct=True, listening=False)
        return self.conversations.get(channel).info

    def access(self, user: str, place: Place) -> Access:
        self._refresh_on_standby()
        person = self.people.get(user)
        if person.role is None:
            return Access(role="guest", channels=frozenset(), left=True)
        ours = self.conversations.ours()
        closed = [name for name, info in ours.items() if not info.public]
        among = self.conversations.seen() if person.role == "guest" else closed
        readable = self.conversations.with_member(user, among, place.channel)
        # Slack tells of a private channel only if we are in it too. Elsewhere, acting is proof.
        if place.channel and place.channel not in ours:
            readable.add(place.channel)
        return Access(role=person.role, channels=frozenset(readable), language=person.language)

    def readers(self, channel: str) -> Readers:
        with suppress(PlatformError):
            known = self.conversations.get(channel)
            if known.info and not known.external:
                # An empty list is a refusal, since we are there, or else the asker is.
                members = self.conversations.members(channel)
                others = members - {self._api.me.user}
                return Readers(members_only=bool(members) and self.people.all_insiders(others))
        return Readers()

    def _refresh_on_standby(self) -> None:
        """A replica that nobody asks leaves the tiers to the others."""
        if self._on_standby and self._clock() - self._last_pass > _PASS_SECONDS:
            self._last_pass = self._clock()
            Thread(target=self.refresh, name="slack-directory", daemon=True).start()

    def _missed(self, user: str | None) -> None:
        if on_missed := self._on_missed:
            on_missed(user)
