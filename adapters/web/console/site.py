"""What a request tells before anyone is signed in: where we are, and in which language."""

import hmac
from contextlib import suppress
from typing import get_args
from urllib.parse import urlencode, urlsplit

from fastapi import Request, Response
from fastapi.responses import RedirectResponse

from bot.locales import Translator, language_of_locale
from bot.outside.console_auth import ConsoleAuth
from memory_core.config import Config
from memory_core.errors import DatabaseError
from memory_core.model import Language
from memory_core.runtime import Runtime

SESSION, LANGUAGE, THEME = "relembra_session", "relembra_language", "relembra_theme"
# What the last form did, and where it led. Going back must not announce an earlier one.
_DONE = "relembra_done"


def console_auth(request: Request) -> ConsoleAuth:
    found: ConsoleAuth = request.app.state.console_auth
    return found


def runtime(request: Request) -> Runtime:
    return console_auth(request).runtime


def config(request: Request) -> Config:
    return runtime(request).config


def url(request: Request, path: str, /, **query: object) -> str:
    """A proxy may serve us beneath the path of `public_url`. Empty values are left out."""
    return urlsplit(config(request).address).path + with_query(path, **query)


def with_query(path: str, /, **query: object) -> str:
    given = urlencode({name: value for name, value in query.items() if value})
    return f"{path}?{given}" if given else path


def is_partial(request: Request) -> bool:
    """Whether htmx asked, and so the page stays where it is."""
    return "hx-request" in request.headers


def redirect(request: Request, path: str, /, **query: object) -> Response:
    target = url(request, path, **query)
    response = (
        Response(headers={"HX-Redirect": target})
        if is_partial(request)
        else RedirectResponse(target, 303)
    )
    if "done" in query or (request.method == "POST" and _DONE in request.cookies):
        set_cookie(request, response, _DONE, f"{query.get('done')}:{path}", 86_400)
    return response


def just_done(request: Request) -> str:
    """The address's `done`, unless another form has been sent since."""
    done = request.query_params.get("done", "")
    return done if request.cookies.get(_DONE) in (None, f"{done}:{request.url.path}") else ""


def set_cookie(request: Request, response: Response, name: str, value: str, seconds: int) -> None:
    """Lax, so that a link from the chat opens signed in. No GET changes a memory."""
    secure = config(request).address.startswith("https:") or request.url.scheme == "https"
    path = url(request, "/")
    response.set_cookie(name, value, seconds, path=path, secure=secure, httponly=True)


def csrf_token(request: Request) -> str:
    secret = request.cookies.get(SESSION, "").encode(errors="replace")
    return hmac.new(secret, b"csrf", "sha256").hexdigest()


def translator(request: Request) -> Translator:
    """The language that was chosen here, else the browser's, else the workspace's."""
    offered = [
        request.cookies.get(LANGUAGE, ""),
        *request.headers.get("accept-language", "").split(","),
    ]
    known = (language_of_locale(one.strip().lower()) for one in offered)
    language = next(filter(None, known), None) or _workspace_language(request)
    return Translator(language, config(request).command_prefix)


def other_language(say: Translator) -> Language:
    other: Language = next(one for one in get_args(Language) if one != say.language)
    return other


def _workspace_language(request: Request) -> Language:
    if holder := getattr(request.state, "holder", None):
        with suppress(DatabaseError):
            return runtime(request).context_by_id(holder.workspace_id).settings().language
    return config(request).language
