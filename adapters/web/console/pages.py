"""Renders a template, with what every page shows around its own part."""

import secrets
from collections import Counter
from collections.abc import Callable, Iterable
from datetime import datetime
from functools import cache, partial
from typing import Annotated

from fastapi import Query, Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from adapters import markdown
from adapters.web.console import markup, query, site
from adapters.web.console.auth import Visit
from bot.locales import Translator
from bot.render import cards
from memory_core.access import Channel
from memory_core.identities import platform_of
from memory_core.recaps import headings
from memory_core.text.excerpts import excerpt
from memory_core.text.terms import fold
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
_templates.filters.update(brief=lambda text: excerpt(text[:2000]), tagged=query.tagged)
_templates.filters.update(heading=headings.of, whole_title=headings.title)
_templates.globals.update(with_query=site.with_query)


def render(visit: Visit, template: str, /, status: int = 200, **values: object) -> HTMLResponse:
    failing, zone = visit.ctx.failures(), visit.ctx.zone()
    shared = {"day": partial(_day, visit.say, zone), "local": zone.local, "place": _places(visit)}
    return bare(visit.request, template, status, visit=visit, failing=failing, **shared, **values)


def returned(visit: Visit, template: str, status: int, /, **values: object) -> HTMLResponse:
    page = render(visit, template, status, **values)
    page.headers.update(RETURNED)
    return page


def bare(request: Request, template: str, /, status: int = 200, **values: object) -> HTMLResponse:
    """For a page that needs no viewer, and no database."""
    say, theme = site.translator(request), request.cookies.get(site.THEME)
    done = site.just_done(request)
    common = {
        "visit": None,
        "say": say,
        "t": partial(_text, say),
        "url": partial(site.url, request),
        "age": partial(cards.age, say=say),
        "byline": partial(cards.byline, say=say),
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


def channel_choices(visit: Visit, channels: Iterable[Channel]) -> list[tuple[str, str]]:
    place = _places(visit)
    return alphabetical((one.ref, place(one)) for one in channels)


def alphabetical(options: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    return sorted(options, key=lambda option: fold(option[1]))


def _places(visit: Visit) -> Callable[[Channel], str]:
    """Namesakes that the viewer can see are told apart by their platform, or else their id."""

    @cache
    def platforms() -> Counter[tuple[str, str]]:
        known = visit.ctx.visible_channels().values()
        return Counter((one.name, on) for one in known for on in ("", platform_of(one.ref)))

    def place(channel: Channel) -> str:
        name, platform = channel.name, platform_of(channel.ref)
        if not name:
            return visit.say("console.direct") if channel.state == "fixed" else channel.ref
        if platforms()[name, ""] < 2:
            return f"#{name}"
        number = f" {channel.external_id}" if platforms()[name, platform] > 1 else ""
        return f"#{name} ({platform.title()}{number})"

    return place
