"""Tables, polls, shared messages, files and links, as Slack and Discord deliver and show them."""

import pytest

from tests.support import discord_markdown, slack_limits
from tests.support.discord_server import GUILD
from tests.support.loopback import eventually
from tests.support.slack_blocks import plain, rich, table
from tests.support.slack_server import TEAM

DECISION = "Decided: the ledger moves to Postgres on Monday"
SECRET = "Decided: the raises land in March"
REFUSED = "I didn't read a shared message"
URL = "https://wiki.example/run_books/_failover_(eu)?a=1&b=__c__"


def only(name):
    return pytest.mark.parametrize("platform", [name], indirect=True)


def forward(platform, channel, message, author, text, **more):
    """The fields of a message that forwards this one."""
    if platform.name == "discord":
        copy = {"type": 0, "content": text, "embeds": [], "attachments": []}
        copy |= {"timestamp": "2026-01-01T00:00:00+00:00", "edited_timestamp": None}
        to = {"type": 1, "guild_id": GUILD, "channel_id": channel, "message_id": message} | more
        return {"message_reference": to, "message_snapshots": [{"message": copy}]}
    attachment = {
        "is_share": True,
        "is_msg_unfurl": True,
        "from_url": platform.link(channel, message).strip("<>"),
        "ts": message,
        "channel_id": channel,
        "channel_team": TEAM,
        "author_id": author,
        "author_name": "An old name",
        "text": text[:12],
        "message_blocks": [{"message": {"blocks": [rich(text)]}}],
    }
    return {"attachments": [attachment | more]}


def files(platform, *described):
    if platform.name == "slack":
        return {"files": [{"name": n, "mimetype": kind, "size": 10**6} for n, kind in described]}
    file = {"size": 10**6, "url": platform.url, "proxy_url": platform.url}
    listed = enumerate(described, 1)
    return {
        "attachments": [file | {"id": i, "filename": n, "content_type": k} for i, (n, k) in listed]
    }


def clickable(platform, said):
    """The addresses that are links and are shown as themselves."""
    if platform.name == "slack":
        nodes = slack_limits.nodes(said.body["blocks"])
        return {node["url"] for node in nodes if node.get("type") == "link" and "text" not in node}
    texts = [
        said.body.get("content"),
        *(e.get("description") for e in said.body.get("embeds") or ()),
    ]
    read = (found for text in filter(None, texts) for found in discord_markdown.read(text))
    return {words for kind, words in read if kind == "address"}


def test_a_share_is_read_from_a_public_channel_alone(team, platform):
    def saves(user, text, *share, **more):
        sharing = platform.post(user, team.backend, text, **forward(platform, *share, **more))
        return team.answer(platform.shortcut, team.ana, team.backend, sharing).text

    team.ws.configure("auto_capture_comments", "off")
    public = (team.general, platform.post(team.carla, team.general, DECISION), team.carla, DECISION)
    private = (team.board, platform.post(team.ana, team.board, SECRET), team.ana, SECRET)

    assert REFUSED not in saves(team.bruno, "", *public)
    assert REFUSED in saves(team.ana, "Worth knowing", *private)
    assert REFUSED in saves(team.ana, "", *public, channel_team="T2", guild_id="999")
    # An app can attach whatever it likes.
    saves(team.kiro, "As she said", *public[:2], team.ana, SECRET)
    asking = f"{platform.mention} save The reports depend on this"
    team.answer(platform.post, team.ana, team.backend, asking, **forward(platform, *public))
    assert [(one.source_agent, one.content) for one in team.memories()] == [
        ("carla", DECISION),
        ("ana", "Worth knowing"),
        ("kiro", f"As she said\n\n- carla: {DECISION}"),
        ("carla", f"{DECISION}\n\nThe reports depend on this"),
    ]

    platform.delete(team.general, public[1])
    left = ["Worth knowing", "As she said", "The reports depend on this"]
    eventually(lambda: [one.content for one in team.memories()] == left, "her words to go")


@only("slack")
def test_slack_shares_from_where_the_bot_is_absent_but_not_to_guests_or_from_a_dm(team, platform):
    def saves(channel, source):
        share = forward(platform, source, "1700000000.000100", team.carla, DECISION)
        sharing = platform.post(team.bruno, channel, "", **share)
        return team.answer(platform.shortcut, team.ana, channel, sharing).text

    elsewhere = platform.add_channel("elsewhere", [team.carla], with_bot=False)

    assert REFUSED in saves(team.general, elsewhere)
    assert REFUSED in saves(team.backend, "D123")
    assert REFUSED in saves(team.backend, "CUNKNOWN")
    assert team.memories() == []
    assert "Saved as memory 1" in saves(team.backend, elsewhere)


def test_a_save_says_what_it_did_not_read(team, platform):
    team.ws.configure("auto_capture_comments", "off")
    bia = platform.add_user("bia", language="pt-BR")
    attached = files(platform, ("load.png", "image/png"), ("q3_plan.pdf", "application/pdf"))
    lone = platform.post(team.ana, team.general, "The figures for the quarter", **attached)
    thread = team.talks([("ana", "Which database do we take?"), ("bruno", DECISION)])
    platform.post(team.kiro, team.backend, "", thread, **files(platform, ("log.txt", "text/plain")))
    private = (team.board, platform.post(team.ana, team.board, SECRET), team.ana, SECRET)
    platform.post(team.ana, team.backend, "", thread, **forward(platform, *private))

    said = team.answer(platform.shortcut, bia, team.general, lone)
    assert "Não li uma imagem. Não li o arquivo `q3_plan.pdf`." in said.text
    said = team.answer(platform.post, team.ana, team.backend, f"{platform.mention} save", thread)
    assert f"I didn't read the file `log.txt`. {REFUSED}" in said.text
    assert "March" not in said.text
    asking = f"{platform.mention} save Lunch is at noon"
    said = team.answer(platform.post, team.ana, team.general, asking, **attached)
    assert "I didn't read an image. I didn't read the file `q3_plan.pdf`." in said.text


@only("slack")
def test_an_agents_report_and_a_persons_table_are_kept(team, platform):
    card = {"type": "card", "title": plain("Outage"), "body": plain("The certificate had expired")}
    platform.post(team.kiro, team.backend, "Report", blocks=[card])
    team.memories(1)
    rows = table(["Host", "Password"], ["db-01", "Xk29pLq77zR4"])
    pasted = platform.post(team.ana, team.general, "Staging", blocks=[rich("Staging"), rows])
    team.answer(platform.react, team.bruno, team.general, pasted)

    assert [memory.content for memory in team.memories()] == [
        "Outage\nThe certificate had expired",
        "Staging\n\n| Host | Password |\n| --- | --- |\n| db-01 | [redacted] |",
    ]


@only("discord")
def test_a_poll_and_all_of_an_embed_are_kept(team, platform):
    embed = {"type": "rich", "title": "The ledger is locked", "url": "https://ci.example/7"}
    embed |= {"author": {"name": "CI"}, "footer": {"text": "on main"}}
    platform.post(team.kiro, team.backend, "", embeds=[embed])
    team.memories(1)
    answers = [{"answer_id": n, "poll_media": {"text": t}} for n, t in enumerate(("Kafka", "NATS"))]
    results = {"is_finalized": True, "answer_counts": [{"id": 1, "count": 3, "me_voted": False}]}
    poll = {"question": {"text": "Which queue?"}, "answers": answers, "results": results}
    poll["expiry"] = "2099-01-01T00:00:00+00:00"
    asked = platform.post(team.ana, team.general, "", poll=poll)
    team.answer(platform.shortcut, team.bruno, team.general, asked)

    assert [memory.content for memory in team.memories()] == [
        "[The ledger is locked](https://ci.example/7)\nCI\non main",
        "Which queue?\n- Kafka (0)\n- NATS (3)",
    ]


def test_a_saved_link_can_be_clicked_wherever_its_memory_is_shown(team, platform):
    def mentions(text):
        return team.answer(platform.post, team.ana, team.backend, f"{platform.mention} {text}")

    long = f"https://docs.example/{'very_long_' * 12}"
    here = f"{platform.name}:{team.backend}"
    team.ws.configure("similarity_threshold", 0.1)
    team.ws.save(f"Failover: {URL}", channel=here)
    team.ws.save(f"The oncall rota is [on the wiki]({URL}), @everyone", channel=here)
    team.ws.save(f"Pricing {long}", channel=here)

    for said in (
        *(team.asks(team.ana, name, "1") for name in ("get", "history")),
        *(team.asks(team.ana, "search", words) for words in ("failover", "oncall rota")),
        *map(mentions, ("get 2", "where is the failover?", "where is the oncall rota?")),
    ):
        assert URL in clickable(platform, said), said.text
    assert long in clickable(platform, team.asks(team.ana, "search", "pricing"))
    assert long in clickable(platform, mentions("where is the pricing?"))


def test_a_link_in_a_summary_and_in_its_hint_can_be_clicked(team, platform):
    error = "ImportError: libpq.so.5: cannot open shared object file"
    url = "https://wiki.example/_libpq_/set_up"
    cure = f"Fixed it by installing libpq5, as in [the guide]({url})"
    thread = team.talks([("ana", f"Getting `{error}`"), ("bruno", cure), ("ana", "That worked!")])

    summary = team.answer(platform.post, team.ana, team.backend, f"{platform.mention} save", thread)
    hint = team.answer(platform.post, team.bruno, team.backend, error)

    assert clickable(platform, summary) == clickable(platform, hint) == {url}
