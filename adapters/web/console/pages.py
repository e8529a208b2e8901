"""Renders a template, with what every page shows around its own part."""

import secrets
from datetime import datetime
from functools import partial
from typing import Annotated

from fastapi import Query, Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from adapters import markdown
from adapters.web.console import markup, site
from adapters.web.console.auth import Visit
from bot.locales import Translator
from bot.render import cards
from memory_core.access import Channel
from memory_core.text.titles import headline
from memory_core.timezones import Zone

PageNumber = Annotated[int, Query(ge=1, le=1_000_000)]
# A form that came back to be put right, which takes the place of the one on the screen.
RETURNED = {"Relembra-Form": "returned"}

_templates = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters.update(markdown=markup.rendered, code=markup.with_code, link=markup.web_link)
_templates.filters.update(link_label=markdown.label, headline=headline)


def render(visit: Visit, template: str, /, status: int = 200, **values: object) -> HTMLResponse:
    failing, zone = visit.ctx.failures(), visit.ctx.zone()
    dates = {"day": partial(_day, visit.say, zone), "local": zone.local}
    return bare(visit.request, template, status, visit=visit, failing=failing, **dates, **values)


def returned(visit: Visit, template: str, status: int, /, **values: object) -> HTMLResponse:
    page = render(visit, template, status, **values)
    page.headers.update(RETURNED)
    return page


def bare(request: Request, template: str, /, status: int = 200, **values: object) -> HTMLResponse:
    """For a page that needs no viewer, and no database."""
    say, theme = site.translator(request), request.cookies.get(site.THEME)
    done = request.query_params.get("done", "")
    common = {
        "visit": None,
        "say": say,
        "t": partial(_text, say),
        "url": partial(site.url, request),
        "age": partial(cards.age, say=say),
        "byline": partial(cards.byline, say=say),
        "place": partial(place, say),
        "person": partial(person, say),
        "csrf": site.csrf_token(request),
        "once": secrets.token_hex(16),
        "here": request.url.path + (f"?{request.url.query}" if request.url.query else ""),
        "theme": theme if theme in ("light", "dark") else "",
        "other_language": site.other_language(say),
        "done": done if say.knows(f"console.done.{done}") else "",
    }
    text = _templates.get_template(f"{template}.html").render(common | values)
    return HTMLResponse(markup.without_controls(text).encode(errors="replace"), status)


def _text(say: Translator, key: str, /, **values: object) -> str:
    """A text that counts has the number, with its separators, as `n`."""
    count = values.get("count")
    return say(f"console.{key}", **values, n=say.number(count) if isinstance(count, int) else "")


def _day(say: Translator, zone: Zone, moment: datetime) -> str:
    return zone.local(moment).strftime("%d/%m/%Y" if say.language == "pt-BR" else "%Y-%m-%d")


def person(say: Translator, identity: str, name: str) -> str:
    return say("console.role.operator") if identity == "relembra:operator" else name


def place(say: Translator, channel: Channel) -> str:
    if channel.name:
        return f"#{channel.name}"
    return say("console.direct") if channel.state == "fixed" else channel.ref
