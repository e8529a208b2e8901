from datetime import UTC, datetime, timedelta

import pytest

from tests.support.discord_server import FORUM
from tests.support.loopback import eventually
from tests.support.story import THREAD
from tests.support.team import Team

MARCH = datetime(2024, 3, 4, 9, tzinfo=UTC)
FINDING = "The invoice job drops rows when the warehouse export is late, see billing/export.py."
LIMITED = {
    "slack": {"conversations.history", "conversations.replies"},
    "discord": {"GET /channels/{channel_id}/messages"},
}


@pytest.fixture
def waiting_team(platform, tmp_path, sqlite_url):
    """Its server has yet to start, so what is posted now is the past."""
    return Team(platform, tmp_path, sqlite_url)


def backfill(team, text=""):
    before = len(team.platform.said)
    team.platform.command(team.ana, team.backend, "admin", f"backfill {text}".strip())
    return eventually(
        lambda: [s for s in team.platform.said[before:] if "Newly kept" in s.text], "the counts"
    )[0]


def test_a_backfill_reads_short_pages_through_rate_limits_and_posts_nothing(waiting_team):
    team, platform = waiting_team, waiting_team.platform
    talk = 110 if platform.name == "discord" else 35
    with platform.back_at(MARCH - timedelta(days=30)):
        platform.post(team.kiro, team.backend, FINDING)
        platform.post(team.bruno, team.backend, f"{platform.mention} save an old request")
        for number in range(talk):
            platform.post(team.bruno, team.backend, f"ok {number}")
    with platform.back_at(MARCH):
        opening, *rest = THREAD
        team.talks([opening, *[("bruno", "ok")] * talk, *rest])

    with team:
        team.asks(team.ana, "stats", "here", team.backend)
        eventually(lambda: LIMITED[platform.name] & set(platform.calls), "the catch-up")
        platform.limited |= LIMITED[platform.name]
        done = backfill(team)
        again = backfill(team)
        here = team.asks(team.bruno, "stats", "here", team.backend)
        finding, task, first, second, summary = team.memories()

    read = 2 + 2 * talk + len(THREAD)
    assert f"is done. Messages read: {read} · Newly kept: 4 · Threads summed up: 1" in done.text
    assert "Newly kept: 0 · Threads summed up: 0" in again.text
    assert "backfill of #backend is done" in here.text
    assert not platform.limited
    assert all(said.to for said in platform.said)
    assert (finding.content, finding.source_agent) == (FINDING, "kiro")
    assert [task.content, first.content, second.content] == [THREAD[n][1] for n in (0, 1, 3)]
    assert {m.created_at.date() for m in (task, first, second, summary)} == {MARCH.date()}
    assert "Postgres" in summary.content
    assert not summary.confirmed


def test_a_backfill_keeps_to_its_date_and_reports_after_the_responder_has_expired(waiting_team):
    team, platform = waiting_team, waiting_team.platform
    for days, text in ((40, "An older note, on the retired billing queue."), (0, FINDING)):
        with platform.back_at(MARCH - timedelta(days)):
            platform.post(team.kiro, team.backend, text)

    with team:
        platform.response_urls_expired = platform.tokens_expired = True
        done = backfill(team, f"<#{team.backend}> 2024-03-01")

        assert done.to == team.ana
        assert [memory.content for memory in team.memories()] == [FINDING]


def test_a_backfill_that_slack_refuses_says_why(slack, tmp_path, sqlite_url):
    with Team(slack, tmp_path, sqlite_url) as team:
        elsewhere = slack.add_channel("elsewhere", [team.ana], with_bot=False)
        assert (
            "I don't hear that channel" in team.asks(team.ana, "admin", "backfill", elsewhere).text
        )

        slack.scopes.remove("channels:history")

        assert "failed: I'm not allowed to read its history" in backfill(team).text


def test_a_forum_is_read_through_its_open_and_archived_posts(discord, tmp_path, sqlite_url):
    team = Team(discord, tmp_path, sqlite_url)
    forum = discord.add_channel("help", [], kind=FORUM)
    subjects = ["vpn", "payroll", "kafka", "printer", "backups"]
    with discord.back_at(MARCH):
        for number, subject in enumerate(subjects):
            post = discord.start_thread(forum, name=subject)
            discord.post(team.bruno, forum, f"Who looks after the {subject} now?", post, id=post)
            if number:
                discord.archive(post)

    with team:
        done = backfill(team, f"<#{forum}>")

        assert "Messages read: 5 · Newly kept: 5" in done.text
        assert sorted(memory.title for memory in team.memories()) == sorted(subjects)


def test_an_opened_channel_shows_its_memories_and_keeps_its_talk(team):
    platform = team.platform
    team.asks(team.ana, "save", "The Recife office closes in May", team.board)
    secret = platform.post(team.ana, team.board, "Between us, the severance is eight salaries.")
    asked = team.asks(team.ana, "admin", f"open <#{team.board}>")

    platform.press(team.ana, asked, "Open to the team")
    notice = team.hears("opened this channel's memories")

    assert (notice.channel, notice.to) == (team.board, None)
    assert "Recife" in team.asks(team.bruno, "search", "office").text
    assert "Recife" not in team.asks(team.gus, "search", "office").text
    linked = team.asks(team.bruno, "save", platform.link(team.board, secret))
    assert "I can't read that message" in linked.text
    assert len(team.memories()) == 1
