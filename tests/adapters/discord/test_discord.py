from types import SimpleNamespace

import pytest

from adapters.discord.client import Client
from bot.events import AccessChanged
from bot.queue.inbox import Inbox
from memory_core.config import Config
from memory_core.priority import Priority
from tests.support.answers import ANSWER, QUESTION, THANKS
from tests.support.discord_server import (
    CONNECT,
    FORUM,
    GUILD,
    HISTORY,
    ME,
    MEDIA,
    STAGE,
    VIEW,
    VOICE,
)
from tests.support.loopback import eventually
from tests.support.team import Team


@pytest.fixture
def platform(discord):
    return discord


def test_a_private_thread_is_a_channel_of_its_own(team, discord):
    thread = discord.start_thread(team.general, members=[team.bruno], name="incident")
    discord.post(team.bruno, team.general, "Decided: we rotate the leaked signing keys", thread)

    assert "Only people in #incident" in team.asks(team.bruno, "save", channel=thread).text
    assert "signing keys" in team.asks(team.bruno, "search", "signing").text
    assert "I found nothing" in team.asks(team.carla, "search", "signing").text


def test_one_denied_member_makes_a_channel_not_public(team, discord):
    denied = {"id": team.carla, "type": 1, "allow": "0", "deny": str(VIEW)}
    discord.overwrite(team.backend, [denied])
    team.asks(team.bruno, "save", "The surprise party is on Friday", team.backend)

    assert "party" in team.asks(team.gus, "get", "1").text
    assert "can't find" in team.asks(team.carla, "get", "1").text


def test_a_channel_that_the_bot_loses_is_withheld_not_deleted(team, discord):
    team.asks(team.bruno, "save", "The cache lives in Redis", team.backend)

    discord.overwrite(team.backend, [{"id": "100", "type": 0, "allow": "0", "deny": str(VIEW)}])
    assert "can't find" in team.asks(team.bruno, "get", "1").text
    discord.overwrite(team.backend, [])
    assert "Redis" in team.asks(team.bruno, "get", "1").text


@pytest.mark.parametrize("kind", [FORUM, MEDIA])
def test_a_forum_post_is_kept_at_once(team, discord, kind):
    forum = discord.add_channel("tasks", [], kind=kind)
    post = discord.start_thread(forum, name="Migrate the ledger")

    discord.post(team.ana, forum, "Move every invoice to the new ledger by May", post, id=post)

    (task,) = team.memories(1)
    assert (task.title, task.key) == ("Migrate the ledger", f"task_{post}")


def test_a_forum_is_told_in_the_post_whose_answer_is_kept_first(team, discord):
    team.ws.configure("auto_capture_answers", "on")
    forum = discord.add_channel("help", [], kind=FORUM)
    post = discord.start_thread(forum, name="Staging")
    discord.post(team.ana, forum, QUESTION, post, id=post)
    answer = discord.post(team.bruno, forum, ANSWER, post)

    discord.post(team.ana, forum, THANKS, post)

    eventually(lambda: discord.reactions(forum, answer), "the reaction")
    (notice,) = discord.said
    assert "I keep the question and the answer" in notice.text


def test_completions_hold_only_what_the_asker_may_see(team, discord):
    team.asks(team.ana, "save", "Raises land in March", team.board)
    team.asks(team.ana, "save", "Raises are reviewed yearly", team.general)

    discord.command(team.carla, team.general, "get", "raises", kind=4)

    assert discord.choices == [{"name": "#2 · Raises are reviewed yearly", "value": "2"}]


def test_the_members_setting_makes_members_of_everyone(team):
    team.ws.configure("members", "*")

    assert "Saved as memory 1" in team.asks(team.gus, "save", "No review is needed here").text


def test_a_server_that_the_config_leaves_out_is_not_served(discord, tmp_path, sqlite_url):
    (tmp_path / "config.toml").write_text('[workspaces]\n"discord:999" = "default"\n')

    with Team(discord, tmp_path, sqlite_url, RELEMBRA_CONFIG=str(tmp_path / "config.toml")) as team:
        assert "not set up for this server" in team.asks(team.ana, "save", "Anything").text
        eventually(lambda: team.server.health().json()["status"] == "ok")


async def test_an_event_under_way_as_the_client_closes_is_still_handed_over():
    heard = []
    client = Client(
        Config(), SimpleNamespace(hear=Inbox(heard.extend, Priority()).put), lambda _state: None
    )

    await client.close()
    await client.on_guild_channel_update(None, SimpleNamespace(guild=SimpleNamespace(id=7)))

    assert heard == [AccessChanged(server="7")]


def test_a_text_file_too_large_to_read_leaves_its_name_even_after_pictures(team, discord):
    file = {"id": "1", "size": 300_000, "url": discord.url, "proxy_url": discord.url}
    picture = file | {"filename": "graph.png", "content_type": "image/png"}
    report = file | {"filename": "report.txt", "content_type": "text/plain"}
    text = "The whole analysis of the outage is attached"

    discord.post(team.kiro, team.backend, text, attachments=[picture] * 3 + [report])

    assert team.memories(1)[0].content == f"{text}\n\nreport.txt\n[…]"


def denial(who, permission):
    return {"id": who, "type": int(who != GUILD), "allow": "0", "deny": str(permission)}


@pytest.mark.parametrize("kind", [VOICE, STAGE])
def test_a_voice_channels_chat_is_only_for_those_who_may_connect(team, discord, kind):
    room = discord.add_channel("leads", [], kind=kind)
    assert "Everyone" in team.asks(team.ana, "save", "Raises land in March", room).text
    assert "March" in team.asks(team.carla, "get", "1").text
    asking = (discord.post, team.carla, team.general, f"{discord.mention} when do raises land?")
    assert "March" in team.answer(*asking).text

    let_in = [denial(who, 0) | {"allow": str(CONNECT)} for who in (team.bruno, ME)]
    discord.overwrite(room, [denial(GUILD, CONNECT), *let_in])

    assert "can't find" in team.asks(team.carla, "get", "1").text
    assert "March" in team.asks(team.bruno, "get", "1").text
    assert "March" not in team.answer(*asking).text


def test_the_bot_knows_that_it_cannot_read_a_voice_channel_without_connect(team, discord):
    room = discord.add_channel("standup", [], kind=VOICE)
    heard = team.asks(team.ana, "stats", "here", room).text

    discord.overwrite(room, [denial(ME, CONNECT)])

    assert "I hear" in heard
    assert "I hear" not in team.asks(team.ana, "stats", "here", room).text


def test_hidden_channels_of_every_kind_leave_the_bot_connected(discord, tmp_path, sqlite_url):
    kinds, hidden = (VOICE, STAGE, FORUM, MEDIA), [denial(GUILD, VIEW)]
    for kind in kinds:
        discord.overwrite(discord.add_channel("board", [], kind=kind), hidden)

    with Team(discord, tmp_path, sqlite_url) as team:
        rooms = [discord.add_channel("leads", [], kind=kind) for kind in kinds]
        team.asks(team.ana, "save", "Raises land in March", rooms[0])
        for room in rooms:
            discord.overwrite(room, hidden)
        assert "can't find" in team.asks(team.ana, "get", "1").text

        discord.overwrite(rooms[0], [])
        assert "#leads" in team.asks(team.ana, "get", "1").text
    assert discord.sessions == 1


def test_a_mention_is_answered_where_the_bot_may_not_read_the_history(team, discord):
    team.asks(team.ana, "save", "Staging runs on db-c")
    discord.overwrite(team.backend, [denial(ME, HISTORY)])

    discord.post(team.ana, team.backend, f"{discord.mention} where does staging run?")

    assert team.hears("Quoted from memory").channel == team.backend
