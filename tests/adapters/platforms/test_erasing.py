from tests.support.loopback import eventually
from tests.support.process import relembra
from tests.support.story import THREAD
from tests.support.traces import traces


def test_words_that_the_platform_still_has_stay_erased(team, sqlite_url):
    platform = team.platform
    thread = team.talks(THREAD)
    team.hears("1=yes")
    platform.post(team.ana, team.backend, "1", thread)
    team.hears("Saved the summary")
    (summary,) = [one for one in team.memories(4) if one.origin == "summary"]
    assert "Postgres" in summary.content

    asked = team.asks(team.ana, "privacy", "erase", team.backend)
    platform.press(team.ana, asked, "Erase 2")
    eventually(lambda: "Erased." in asked.text, "the answer, in the question's place")
    platform.post(team.bruno, team.backend, "Decided: the schema is frozen until May.", thread)
    eventually(lambda: "frozen until May" in team.ws.get(summary.id).content, "the refresh")
    platform.reconnect()
    team.answer(platform.post, team.ana, team.general, f"{platform.mention} help")
    platform.command(team.ana, team.backend, "admin", "backfill")
    team.hears("Newly kept")

    assert traces(team.ws._ctx, "Postgres") + traces(team.ws._ctx, "campaign") == []

    name = team.ws._ctx.workspace_name()
    erased = relembra(
        "erase", "--person", "kiro", "--workspace", name, "--yes", RELEMBRA_DATABASE_URL=sqlite_url
    )
    assert "Memories: 2" in erased.stdout
    assert "repository.py" not in team.asks(team.bruno, "search", "slow query stock").text
    assert traces(team.ws._ctx, "repository.py") == []
