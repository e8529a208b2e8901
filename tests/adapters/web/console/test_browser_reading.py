"""In Chromium: a line in its conversation, the first page, and the decision log."""

import re
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from memory_core import Draft
from memory_core.memories import duplicate_scans
from memory_core.store.chat import directory
from tests.support.browser import DESK, PHONE, findings
from tests.support.chat_exports import entry, imported, slack_export
from tests.support.endings import OPEN, SETTLED, summed_up

CHAT = [
    entry(-5000, "The venue for the spring fair is booked until May."),
    entry(0, "We should hold another data jam for the new people."),
    entry(1, "Yes!", "UBRUNO"),
    entry(2, "Awesome! When will it be?", "UBRUNO"),
    entry(50, "On Friday"),
]


def link(page, name):
    return page.get_by_role("link", name=name)


def search_for(page, words):
    """With Enter, since a page that has only just come may not yet search as one types."""
    page.wait_for_load_state()
    page.get_by_role("searchbox").fill(words)
    page.get_by_role("searchbox").press("Enter")


def is_sound(page, device):
    width = page.evaluate("document.documentElement.scrollWidth")
    return findings(page) == [] and width <= device["viewport"]["width"]


def test_an_imported_line_is_found_with_its_exchange_and_read_in_its_conversation(site, tmp_path):
    site.team.ws.configure("timezone", "America/Sao_Paulo")
    imported(site.team.ctx, slack_export(tmp_path / "slack", {"general": CHAT}))
    page = site.signed_in()

    expect(page.locator(".card h3")).to_have_text(
        "We should hold another data jam for the new people"
    )
    expect(page.locator(".card")).to_contain_text("3 messages")
    link(page, "raw messages too").click()
    expect(page.locator(".card")).to_have_count(3)

    search_for(page, "awesome when")
    expect(page.locator(".card .exchange li")).to_have_text(["bruno Yes!", "Ana Lima On Friday"])
    link(page, "Awesome! When will it be?").click()
    expect(page.locator(".talk .prose")).to_have_text([one["text"] for one in CHAT[1:]])
    expect(page.locator(".talk time")).to_have_text(["09:00", "09:01", "09:02", "09:50"])
    expect(page.locator(".line[aria-current]")).to_contain_text("Awesome!")
    expect(link(page, "Open in the chat")).to_have_attribute("href", re.compile("slack.com"))
    assert is_sound(page, DESK)

    link(page, "Earlier in this channel").click()
    expect(page.locator(".reading")).to_contain_text("spring fair")


@pytest.mark.parametrize("device", [DESK, PHONE], ids=["desk-english", "phone-portuguese"])
def test_outcomes_lead_and_are_settled_from_the_log(site, device):
    team = site.team
    old = team.ws.save(
        "Deploys are on Tuesdays", category="decision", created_at=datetime(2024, 3, 1, tzinfo=UTC)
    )
    new = team.ws.save("Deploys are on Fridays", category="decision", channel="terminal:general")
    team.ws.replace(old.id, by=team.ws.save("Deploys are on Mondays", category="decision").id)
    orders, cache = summed_up(team, "db", SETTLED), summed_up(team, "cache", OPEN)
    page = site.signed_in(team.link("ana"), **device)

    outcomes = page.locator("[aria-labelledby=outcomes] .card")
    expect(outcomes.locator("h3")).to_contain_text(["Postgres", "Mondays", "Fridays"])
    expect(outcomes.first.locator("a.reads")).to_contain_text("4")
    assert is_sound(page, device)

    page.locator(".tabs a").last.click()
    entries = page.locator(".entries > li")
    expect(entries.nth(1).locator("s")).to_have_text("Deploys are on Tuesdays")
    expect(page.locator(".replaced a.badge")).to_contain_text(f"#{new.id + 1}")
    assert is_sound(page, device)
    page.locator("select[name=channel]").select_option("terminal:general")
    expect(entries).to_have_count(2)
    page.locator(".settle .primary").dblclick()
    expect(page.locator(".notice.good")).to_be_visible()
    expect(entries).to_have_count(2)
    expect(page.locator(".settle")).to_have_count(0)
    assert not team.ws.get(orders).inferred

    page.goto(f"/memories/{cache}")
    assert is_sound(page, device)
    page.locator(".settle", has_text="Redis").get_by_role("button").click()
    expect(page.locator(".line[aria-current]")).to_contain_text("Redis")
    assert not team.ws.get(cache).inferred


def test_a_search_counts_truly_takes_filters_and_is_returned_to(site):
    team = site.team
    team.ws.save_many(Draft(f"The deploy of service {n} is done") for n in range(141))
    with team.ctx.write() as connection:
        namesake = directory.ensure_channel(connection, team.ctx.workspace_id, "slack:C1")
        directory.update_channel(connection, namesake.id, name="general", public=True)
    for channel in ("slack:C1", "terminal:general"):
        team.ws.save(f"The VPN of {channel}", tags=["infra", "on call"], channel=channel)
    page = site.signed_in()
    search, cards = page.get_by_role("searchbox"), page.locator(".card")

    expect(page.locator("[name=channel] option")).to_contain_text(["(Slack)", "(Terminal)"])
    link(page, "on call").first.click()
    expect(search).to_have_value('tag:"on call"')
    expect(cards.locator(".where")).to_have_text(["#general (Terminal)", "#general (Slack)"])
    search_for(page, "vpn in:gener")
    expect(page.locator(".empty")).to_contain_text("gener")

    search_for(page, "deploy")
    expect(page.locator(".count")).to_have_text("The best 90 results")
    expect(page.locator("#results")).not_to_contain_text("%")
    for shown in ("31–60 of 90", "61–90 of 90"):
        link(page, "Next").click()
        expect(page.locator(".pager")).to_contain_text(shown)
    cards.first.locator("h2 a").click()
    expect(page.get_by_text("Result 61 for")).to_be_visible()
    page.get_by_role("button", name="Forget").click()
    expect(page.get_by_text("Forgotten. It can be restored")).to_be_visible()
    link(page, "Results").click()
    expect(page.locator(".pager")).to_contain_text("61–90 of 90")


def test_a_large_workspaces_duplicates_come_in_when_they_are_found(site):
    drafts = [Draft(f"Note {n}") for n in range(duplicate_scans.AT_ONCE + 1)]
    site.team.ws.save_many([Draft("Deploys go out today."), Draft("Deploys go out today"), *drafts])
    page = site.signed_in()

    assert "Looking for duplicates" in page.goto("/review/duplicates").text()
    page.get_by_role("button", name="Merge into #1").click()

    expect(page.get_by_text("No duplicates")).to_be_visible()
