"""Authentication of each request: its origin, form and session, and what its person may see."""

import hmac
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Annotated
from urllib.parse import urlsplit

from fastapi import Depends, Request
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData

from adapters.web import bodies
from adapters.web.console import once, site
from bot.locales import Translator
from memory_core import access
from memory_core.access import Channel
from memory_core.admin import settings
from memory_core.context import Context
from memory_core.errors import InvalidInputError, RelembraError
from memory_core.model import Holder

_MOST_FIELDS = 2000


class ForgedError(RelembraError):
    """A form from another site, or from a page of an earlier session."""


@dataclass(frozen=True, slots=True)
class Form:
    data: FormData

    def __getitem__(self, name: str) -> str:
        """Empty if it was not sent."""
        return next(iter(self.all(name)), "")

    def all(self, name: str) -> list[str]:
        texts = (value for value in self.data.getlist(name) if isinstance(value, str))
        return [text.replace("\r\n", "\n") for text in texts]

    def number(self, name: str) -> int:
        return _whole(name, self[name])

    def numbers(self, name: str) -> list[int]:
        """Each field of that name may list several."""
        return [_whole(name, one) for listed in self.all(name) for one in listed.split()]

    def moment(self, name: str) -> datetime | None:
        try:
            return datetime.fromisoformat(self[name]).astimezone(UTC) if self[name] else None
        except (ValueError, OverflowError):
            raise InvalidInputError(name, "malformed", f"{name} must be a time.") from None


@dataclass(frozen=True, slots=True)
class Visit:
    request: Request
    ctx: Context
    say: Translator
    # Its page shows nothing older than how things stood then.
    began: datetime

    @property
    def is_admin(self) -> bool:
        return access.is_admin(self.ctx.viewer)

    @property
    def is_member(self) -> bool:
        return access.is_member(self.ctx.viewer)

    def named_channels(self) -> list[Channel]:
        """Those that a form may offer."""
        return [channel for channel in self.ctx.own_channels() if channel.name]


def require_same_origin(request: Request) -> None:
    """Browsers say where a form came from, over plain HTTP by `Origin` alone."""
    origin, whence = request.headers.get("origin"), request.headers.get("sec-fetch-site")
    hosts = (request.headers.get("host"), urlsplit(site.config(request).address).netloc)
    ours = whence == "same-origin" if whence else not origin or origin.partition("://")[2] in hosts
    if not ours:
        raise ForgedError


def require_token(request: Request, form: Form) -> None:
    if not hmac.compare_digest(
        form["csrf"].encode(errors="replace"), site.csrf_token(request).encode()
    ):
        raise ForgedError


def limited(request: Request, limit: int) -> Request:
    return Request(request.scope, bodies.limited(request.scope, request.receive, limit))


def holder(request: Request) -> Holder:
    """Looked up once a request."""
    if not hasattr(request.state, "holder"):
        request.state.holder = site.console_auth(request).holder(
            request.cookies.get(site.SESSION, "")
        )
    found: Holder = request.state.holder
    return found


def visit(request: Request) -> Visit:
    ctx = site.console_auth(request).admit(holder(request), writing=request.method == "POST")
    request.state.visit = admitted = Visit(
        request, ctx, site.translator(request), datetime.now(UTC)
    )
    return admitted


async def _unsigned_form(request: Request) -> Form:
    """It is read before the session is, so that a page which refuses can hand its text back."""
    require_same_origin(request)
    data = await limited(request, bodies.MAX_BODY).form(
        max_files=0, max_fields=_MOST_FIELDS, max_part_size=bodies.MAX_BODY
    )
    request.state.form = form = Form(data)
    return form


UnsignedForm = Annotated[Form, Depends(_unsigned_form)]


async def _signed_form(request: Request, form: UnsignedForm) -> Form:
    await once.require_new(request, form.data)
    await run_in_threadpool(holder, request)
    require_token(request, form)
    await once.claim(request, form.data)
    return form


SignedForm = Annotated[Form, Depends(_signed_form)]


def _visitor(request: Request) -> Visit:
    # So that no route which changes something can be written without its token's check.
    assert request.method == "GET"
    return visit(request)


def _poster(request: Request, _form: SignedForm) -> Visit:
    return visit(request)


Visitor = Annotated[Visit, Depends(_visitor)]
Poster = Annotated[Visit, Depends(_poster)]


def _admin(admitted: Visitor) -> Visit:
    settings.require_admin(admitted.ctx)
    return admitted


Admin = Annotated[Visit, Depends(_admin)]


def _whole(name: str, typed: str) -> int:
    if not (typed.isascii() and typed.isdigit() and len(typed) < 19):
        raise InvalidInputError(name, "malformed", f"{name} must be a whole number.")
    return int(typed)
