"""A token that an admin makes for an agent never reaches further than that admin does now."""

import re

import pytest

from bot.outside import token_auth
from bot.platform import Access
from memory_core.admin import tokens
from tests.support.api import Agent

BOARD = "terminal:board"


@pytest.fixture(autouse=True)
def asked_each_time(monkeypatch):
    monkeypatch.setattr(token_auth, "_MEMBERSHIP_SECONDS", 0)


def made_by(team, visitor, name="kiro", **fields):
    page = visitor.post("/settings/tokens", name=name, **{"scope": "admin"} | fields)
    return Agent(team.http, re.search(r"rlb_\w+", page.html)[0])


def test_it_loses_a_grant_and_its_scope_with_its_admin(stored):
    stored.says(":private board zed ana", ":as zed admin", ":in board", "/memory-save Raises")
    kiro = made_by(stored, stored.visitor("zed", "admin"), channel=BOARD)
    assert kiro.finds("raises") == [1]
    kiro.get("settings")

    stored.says(":private board ana")
    assert kiro.finds("raises") == []

    stored.says(":as zed member")
    kiro.get("settings", 403)
    assert kiro.save("Lunch is at noon", channel="public")["source_agent"] == "kiro"

    stored.says(":as zed guest")
    kiro.get("me", 401)


def test_it_is_revoked_when_its_admin_leaves_and_the_operators_is_not(team, monkeypatch):
    admin = team.visitor("zed", "admin")
    kiro, ci = made_by(team, admin), made_by(team, team.visitor(), "ci")
    made_by(team, admin, "unused")
    gone = Access(role="guest", channels=frozenset(), left=True)
    monkeypatch.setattr(team.session.platform, "access", lambda *_, **__: gone)

    kiro.get("me", 401)

    assert ci.get("me")["scope"] == "admin"
    assert [one.name for one in tokens.listed(team.ctx)] == ["ci"]


def test_it_only_reads_while_its_admin_is_blocked(team):
    kiro = made_by(team, team.visitor("zed", "admin"))

    team.says(":as you", "/memory-admin block @zed", ":press Block")

    kiro.save("Lunch is at noon", 403)
    assert kiro.finds("lunch") == []


def test_it_is_none_of_its_admins_personal_tokens(team):
    kiro = made_by(team, team.visitor("zed", "admin"))

    team.says("/memory-connect", "/memory-connect revoke")

    assert [one.name for one in tokens.listed(team.ctx)] == [kiro.get("me")["name"]] == ["kiro"]
