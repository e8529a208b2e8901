"""Answers and outdated facts, as Slack and Discord get them."""

import re
from threading import Event

from memory_core.text.plain import outside_code
from tests.support.loopback import eventually
from tests.support.team import Team


def with_model(platform, folder, url, openai):
    keys = {"RELEMBRA_OPENAI_API_KEY": "test", "RELEMBRA_OPENAI_BASE_URL": openai.base_url}
    return Team(platform, folder, url, **keys)


def links(said):
    """Where a reader could click: every address that is not code."""
    found = []
    outside_code(said.text, lambda part: found.extend(re.findall(r"https?://[^\s|>]+", part)) or "")
    return found


def test_a_written_answer_links_only_to_its_sources_and_what_they_link_to(
    platform, tmp_path, sqlite_url, openai
):
    openai.prose = (
        "@everyone <!here> It is [there](https://made.example) or https://saved.example/x "
        "[1][2][3][4][5]. Made up [6]."
    )
    with with_model(platform, tmp_path, sqlite_url, openai) as team:
        team.ws.configure("similarity_threshold", 0.1)
        for number in range(6):
            team.ws.save(
                f"Staging runs job {number} [here](https://saved.example/x) <!channel> "
                + "R&D " * 400,
                title=f"<@{team.ana}> " + "R&D " * 60,
                channel=f"{platform.name}:{team.general}",
                permalink=f"https://chat.example/{number}",
            )

        platform.post(team.bruno, team.general, f"{platform.mention} where does staging run?")
        eventually(lambda: any("Written by OpenAI" in one.text for one in platform.said))

        (said,) = platform.said
        hosts = [url.rpartition("/")[0] for url in links(said)]
        assert set(hosts) == {"https://chat.example", "https://saved.example"}
        assert hosts.count("https://chat.example") == 5
        assert "https://saved.example/x [1]" in said.text
        assert ("Source 5" in said.text, "Made up" in said.text, said.to) == (True, False, None)
        assert team.answer(platform.press, team.carla, said, "Open").to == team.carla


def test_a_slow_model_holds_up_nobody_and_its_answer_replaces_the_quotes(
    platform, tmp_path, sqlite_url, openai
):
    released = Event()
    openai.prose, openai.meanwhile = "It is on db-c [1].", lambda: released.wait(60)
    with with_model(platform, tmp_path, sqlite_url, openai) as team:
        team.asks(team.ana, "save", "Staging runs on db-c")
        platform.post(team.bruno, team.general, f"{platform.mention} where does staging run?")
        eventually(lambda: openai.requests, "the call that hangs")

        platform.post(team.ana, team.general, f"{platform.mention} save Lunch is at noon")
        team.hears("Saved as memory 2")
        said = team.hears("Quoted from memory")
        released.set()

        eventually(lambda: "It is on db-c [1]." in said.text, "the reply's edit")
        assert (len(platform.said), len(team.memories())) == (3, 2)


def test_a_change_is_asked_about_replaced_after_a_restart_and_retired(team, platform):
    team.asks(team.ana, "save", "Staging is on db-a")
    asked = team.asks(team.bruno, "save", "Staging is on db-b")
    assert ("db-a" in asked.text, set(asked.buttons)) == (True, {"Replace", "Keep both"})
    team.server.stop()
    eventually(lambda: not platform.connected)
    team.server.start()

    done = team.answer(platform.press, team.bruno, asked, "Replace")
    assert "Memory 2 now replaces memory 1" in done.text
    assert "was replaced by memory 2" in team.asks(team.carla, "get", "1").text
    assert "Memory 1 (replaced)" in team.asks(team.carla, "history", "2").text

    answer = team.answer(platform.post, team.ana, team.general, f"{platform.mention} staging?")
    assert "Retire it" not in team.answer(platform.press, team.gus, answer, "Outdated").buttons
    choice = team.answer(platform.press, team.bruno, answer, "Outdated")
    platform.press(team.bruno, choice, "Retire it")
    eventually(lambda: "Retired memory 2" in choice.text, "the choice to give way to its outcome")
    assert (choice.to, "db-b" in answer.text, team.memories()) == (team.bruno, True, [])
    assert "stands again" in team.answer(platform.press, team.bruno, choice, "Undo").text
