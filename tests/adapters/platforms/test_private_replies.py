"""Most private replies on Slack can't be overwritten, and none can be looked up."""

import pytest

from tests.support.loopback import eventually
from tests.support.openai_server import SUMMARY
from tests.support.team import Team

TALK = [("ana", "Which database?"), ("bruno", "Let's go with MariaDB")]


@pytest.fixture
def team(platform, tmp_path, sqlite_url, openai):
    keys = {"RELEMBRA_OPENAI_API_KEY": "test", "RELEMBRA_OPENAI_BASE_URL": openai.base_url}
    with Team(platform, tmp_path, sqlite_url, **keys) as started:
        yield started


def by_link(team, platform):
    platform.command(team.ana, team.backend, "save", platform.link(team.backend, team.talks(TALK)))


def by_shortcut(team, platform):
    platform.shortcut(team.ana, team.backend, team.talks(TALK))


def by_button(team, platform, prompt=None):
    for name, text in TALK:
        platform.post(team.people[name], team.backend, text)
    prompt = prompt or team.asks(team.ana, "save", channel=team.backend)
    platform.press(team.ana, prompt, next(one for one in prompt.buttons if "Sum" in one))


def by_public_button(team, platform):
    asking = (platform.post, team.ana, team.backend, f"{platform.mention} save")
    by_button(team, platform, team.answer(*asking))


@pytest.mark.parametrize("save", [by_link, by_shortcut, by_button, by_public_button])
def test_with_a_model_one_summary_is_shown(team, platform, save):
    save(team, platform)

    assert team.hears(SUMMARY["content"]).to == team.ana
    team.server.stop()
    shown = "\n".join(said.text for said in platform.said)
    # The question beneath it may quote the thread, so the draft is known by its heading.
    assert (shown.count(SUMMARY["content"]), shown.count("Problem")) == (1, 0)


@pytest.mark.parametrize("platform", ["slack"], indirect=True)
def test_while_the_model_fails_the_draft_can_be_opened_and_is_then_shown(team, platform, openai):
    openai.mode = "401"

    first = team.answer(by_link, team, platform)
    assert "Saved the summary as memory 1" in first.text
    assert "I'll show it here" in first.text

    platform.press(team.ana, first, "Open")
    team.hears("MariaDB")

    def unasked():
        return [said for said in platform.said if "Extractive summary." in said.text]

    assert "MariaDB" in eventually(unasked, "the draft", 90)[0].text


@pytest.mark.parametrize("platform", ["slack"], indirect=True)
def test_a_second_try_repeats_no_page_and_replaces_no_results(team, platform):
    team.ws.save("Runbook\n" + "\n".join(f"Step {n} of the failover." for n in range(700)))
    results = team.asks(team.ana, "search", "runbook")
    listed, statuses = results.text, iter([503, None, 503])
    platform.trouble = lambda path: next(statuses, None) if "/respond/" in path else None

    platform.press(team.ana, results, "Open")

    team.hears("Step 699")
    assert results.text == listed
    assert sum("Step 50 " in said.text for said in platform.said) == 1
