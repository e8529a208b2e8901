"""A form acts once, on whichever server, and what it led to is kept only in cipher."""

import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from adapters.web.app import create_app
from adapters.web.console import once, sign_in
from adapters.web.console import tokens as token_pages
from memory_core.admin import tokens
from tests.support.console import Visitor
from tests.support.traces import traces

CREATE = "Create the token"


def test_clicks_that_race_on_several_servers_make_one_token_and_all_show_it(stored):
    admin = stored.visitor()
    form = admin.get("/settings/tokens")
    tabs = [Visitor(create_app(stored.runtime, {})) for _ in range(2)]
    for tab in tabs:
        tab.http.cookies = admin.http.cookies

    with ThreadPoolExecutor(4) as pool:
        pages = pool.map(lambda tab: tab.press(form, CREATE, name="kiro"), tabs * 2)
        ((secret, path),) = {(re.search(r"rlb_\w+", one.html)[0], one.path) for one in pages}

    assert [one.name for one in tokens.listed(stored.ctx)] == ["kiro"]
    assert traces(stored.ctx, secret[4:]) == []
    assert secret not in stored.visitor().get(path).html


def test_a_secret_and_a_spent_link_are_had_again_only_for_a_moment(team, monkeypatch):
    monkeypatch.setattr(token_pages, "_SHOWN_FOR", timedelta(0))
    monkeypatch.setattr(sign_in, "_SECOND_CLICK", timedelta(0))
    admin = team.stranger()
    offer = admin.get(team.link())
    admin.press(offer, "Sign in")

    assert "You are signed in" in admin.press(offer, "Sign in", 401).text
    assert "rlb_" not in admin.press(admin.get("/settings/tokens"), CREATE, name="kiro").html


def test_a_refused_form_may_be_sent_again_and_an_unanswered_one_may_not(team, monkeypatch):
    tokens.issue(team.ctx, "kiro")
    admin = team.visitor()
    form = admin.get("/settings/tokens")
    admin.press(form, CREATE, 422, name="kiro")
    tokens.revoke(team.ctx, [1])
    # As if its server had died after the work.
    monkeypatch.setattr(once, "_settle", lambda *_: None)
    monkeypatch.setattr(once, "_PATIENCE_SECONDS", 0)

    admin.press(form, CREATE, name="kiro")

    assert "sent once already" in admin.press(form, CREATE, 409, name="kiro").text
    assert len(tokens.listed(team.ctx)) == 1
