"""Slack's people: their names, languages and roles."""

import math
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from threading import Lock

from adapters.slack.api import Api, Identity, Json, SlackError
from adapters.slack.event_cache import RENEW_SECONDS, Clock, Mirror
from adapters.slack.rate_limit import LimitedApi
from bot.locales import language_of_locale
from bot.platform import PlatformError
from memory_core.model import Language, Role

SLACKBOT = "USLACKBOT"
# Past this many, listing the whole team takes fewer requests than asking about each.
_ASKED_ONE_BY_ONE = 40
# Time for the list of everyone to come round, before someone is asked about by themselves.
_LISTING_SECONDS = 60
_RANKS = (None, "guest", "member", "admin")
_RESTRICTED = ("is_restricted", "is_ultra_restricted", "is_stranger")


@dataclass(frozen=True, slots=True)
class Account:
    name: str
    # False for a bot, and for someone of whom Slack tells nothing.
    is_person: bool = False


@dataclass(frozen=True, slots=True)
class Person:
    id: str
    # None once they are deactivated.
    role: Role | None
    # None if Slack knows no such account.
    account: Account | None
    language: Language | None


class People:
    def __init__(
        self, api: Api, limited: LimitedApi, clock: Clock, on_change: Callable[[str], None]
    ) -> None:
        """`on_change` hears whose role has changed with no event."""

        def compare(old: Person, new: Person) -> None:
            if old.role != new.role:
                on_change(new.id)

        self._api, self._limited, self._clock = api, limited, clock
        self._known = Mirror(self._ask, clock, compare)
        self._names_hang_until = 0.0
        # When the latest list of everyone was begun, and its next page if it has one to go.
        self._listing, self._listed = Lock(), -math.inf
        self._cursor: str | None = None

    def get(self, user: str) -> Person:
        return self._known.get(user)

    def last(self, user: str) -> Person | None:
        return self._known.last(user)

    def account(self, user: str) -> Account | None:
        """A name is not worth failing for, nor waiting for twice in a row: the id will do."""
        began = self._clock()
        if self.last(user) is None and began >= self._names_hang_until:
            try:
                self._known.put(user, self._ask(user, hasty=True), began)
            except PlatformError:
                if self._clock() - began > 1:
                    self._names_hang_until = self._clock() + 10
        person = self.last(user)
        return person.account if person else Account(user)

    def all_insiders(self, users: Collection[str]) -> bool:
        def unknown() -> int:
            return sum(self._known.peek(user) is None for user in users)

        if unknown() > _ASKED_ONE_BY_ONE:
            self._list(self._clock() - RENEW_SECONDS, share=1)
        return unknown() <= _ASKED_ONE_BY_ONE and all(self.get(u).role != "guest" for u in users)

    def note(self, raw: Json) -> bool:
        """Take a `user_change`, and say whether it changed their role.

        Events come late and twice, so one only ever lowers a role. A rise is asked about.
        """
        told, known = _person_of(raw, self._api.me), self.last(raw["id"])

        def change(person: Person) -> Person:
            role = min(person.role, told.role, key=_RANKS.index)
            return replace(told, role=role, language=told.language or person.language)

        if known and _RANKS.index(told.role) > _RANKS.index(known.role):
            self._known.expire(told.id, undo=[*map(str, _RANKS)])
        elif known is None or change(known) != known:
            self._known.edit(told.id, str(told.role), change)
        return known.role != told.role if known else told.role is None

    def refresh(self, before: float, share: float) -> None:
        with suppress(PlatformError):
            self._list(before, share)
        # The list leaves out other organisations' people, and is slow in a very large team.
        waited = self._clock() - RENEW_SECONDS - _LISTING_SECONDS
        for user in self._known.due(waited):
            if not self._limited.has_room("users.info", share):
                break
            self._known.fetch(user)

    def _list(self, before: float, share: float) -> None:
        """Go on with the list of everyone, for as many pages as there is room for."""
        with self._listing:
            while self._cursor or self._listed < before:
                if not self._limited.has_room("users.list", share):
                    return
                asked, cursor = self._clock(), self._cursor
                try:
                    found, self._cursor = self._limited.page(
                        "users.list", "members", cursor=cursor, include_locale=True
                    )
                except SlackError as error:
                    if error.permanent:
                        self._listed, self._cursor = asked, None
                    raise
                self._listed = self._listed if cursor else asked
                for raw in found:
                    self._known.put(raw["id"], _person_of(raw, self._api.me), asked)

    def _ask(self, user: str, *, hasty: bool = False) -> Person:
        """Someone of whom Slack will tell us nothing is an outsider."""
        try:
            told = self._limited.call("users.info", user=user, include_locale=True, hasty=hasty)
        except SlackError as error:
            if error.code not in ("user_not_found", "user_not_visible"):
                raise
            return Person(user, "guest", None, None)
        return _person_of(told["user"], self._api.me)


def account_of(person: Json) -> Account:
    profile = person.get("profile") or {}
    names = (profile.get("display_name"), profile.get("real_name"), person.get("real_name"))
    name = str(next(filter(None, names), None) or person.get("name") or person["id"])
    is_bot = person.get("is_bot") or person.get("is_app_user") or person["id"] == SLACKBOT
    return Account(name, is_person=not is_bot)


def _person_of(raw: Json, me: Identity) -> Person:
    account = account_of(raw) if "name" in raw or "profile" in raw else None
    return Person(raw["id"], _role_of(raw, me), account, language_of_locale(str(raw.get("locale"))))


def _role_of(raw: Json, me: Identity) -> Role | None:
    """On Enterprise Grid, a workspace's public channels are closed to the other workspaces."""
    if raw.get("deleted"):
        return None
    teams = (raw.get("enterprise_user") or {}).get("teams") or [raw.get("team_id")]
    if me.team not in teams or any(map(raw.get, _RESTRICTED)):
        return "guest"
    return "admin" if raw.get("is_admin") or raw.get("is_owner") else "member"
