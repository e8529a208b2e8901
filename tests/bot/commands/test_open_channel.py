import pytest

from bot.events import Author, Click, Place
from memory_core import Viewer, Workspace
from memory_core.admin import open_channels
from memory_core.errors import InvalidInputError, NotAllowedError
from memory_core.store.chat import directory
from tests.support.audit import audit_log
from tests.support.story import THREAD

OPEN = ("/memory-admin open #board", ":press Open to the team")


@pytest.fixture
def board(chat):
    chat.says(":private board you ana gus", ":private rh you ana", ":in board")
    chat.says("/memory-save The Recife office closes in May", ":in general")
    return chat.bot.installation("local").known_channel("board")


def presses(chat, name, action):
    place, author = Place("local", "general"), Author(name, name)
    return chat.happens(Click(id=action, place=place, author=author, responder="x", action=action))


def test_opening_asks_first_tells_the_channel_and_can_be_undone(chat, board):
    asked = chat.says(OPEN[0])
    assert "will see its 1 memory" in asked
    assert "from now on" in asked
    assert "Recife" not in chat.says(":as bia", "/memory-search office", ":as you")

    chat.says(OPEN[1])

    notices = [(r.text, t.place.channel) for r, t in chat.screen.sent if not t.responder]
    assert [(text[:10], place) for text, place in notices] == [("you opened", "board")]
    assert "Recife" in chat.says(":as bia", "/memory-search office")
    assert "Recife" not in chat.says(":as hal guest", "/memory-search office", "/memory-get 1")
    assert "Recife" not in chat.says(":as you", "@relembra get 1")
    said = chat.says(":in board", "/memory-save The lease ends in June", "/memory-stats here")
    assert "Everyone on the team can see it" in said
    assert "an admin opened it" in said
    assert "already open" in chat.says(OPEN[0])

    assert "you closed this channel's memories" in chat.says("/memory-admin close")

    assert "Only people in #board" in chat.says("/memory-save The movers come in July")
    said = chat.says(":as bia", ":in general", "/memory-search office lease", "/memory-stats")
    assert "found nothing" in said
    assert "0 memories" in said
    with chat.ctx.read() as connection:
        logged = audit_log(connection, chat.ctx.workspace_id)
    assert [(e.action, e.channel_id) for e in logged if not e.memory_id] == [
        ("open", board.id),
        ("close", board.id),
    ]


def test_the_button_checks_whoever_presses_it(chat, board):
    chat.says(OPEN[0], ":private board ana", ":as ana")

    assert "Only an admin can" in presses(chat, "ana", f"open-channel:{board.id}")
    assert "admin who can read" in chat.says(":as you", OPEN[1])
    assert "admin who can read" in presses(chat, "you", "open-channel:999")
    assert "Recife" not in chat.says("/memory-search office")


def test_a_direct_message_is_never_opened(chat, board):
    with chat.ctx.write() as connection:
        direct = directory.ensure_channel(connection, chat.ctx.workspace_id, "slack:D1")
        directory.update_channel(connection, direct.id, state="fixed", name="ana")
        you = directory.ensure_actor(connection, chat.ctx.workspace_id, "terminal:you")
        directory.list_reader(connection, you, add=[direct.id])

    assert "can't open a direct message" in presses(chat, "you", f"open-channel:{direct.id}")
    with pytest.raises(InvalidInputError, match="direct message"):
        open_channels.set_opened(chat.ctx, direct, opened=True)


def test_an_outsider_reaches_neither_its_talk_nor_its_settings_and_cannot_write_there(chat, board):
    chat.says(":in board orders")
    for name, text in THREAD:
        chat.says(":as kiro agent" if name == "kiro" else ":as ana", text)
    chat.says(":as gus guest", ":in board", "/memory-save Severance is eight salaries")
    chat.says(":as you", ":in general", *OPEN)
    before = chat.contents()

    said = chat.says(":as zed admin", "/memory-stats", "/memory-review")
    assert "offer" not in said
    assert "No proposal is waiting" in said
    assert "no longer open" in presses(chat, "zed", "offer:1:1")
    for verb in ("backfill", "close", "open"):
        assert "admin who can read" in chat.says(f"/memory-admin {verb} #board")
    chat.says("/memory-config auto_summarize on #board")
    assert not chat.ctx.settings(board.id).auto_summarize
    for line in ("/memory-save A note", ":in board orders\n/memory-save"):
        said = chat.says(":in board", *line.split("\n"))
        assert "only save to a channel that you can read" in said
    assert "reads what the whole team can, and ends" in chat.says("/memory-connect #board")
    assert chat.contents() == before

    chat.says(":as ana", "/memory-save", ":in general")
    summary = chat.ws.list()[0]
    assert "Only people in its channel" in chat.says(":as zed", f"/memory-update {summary.id}")
    assert "and also #board" in chat.says(":as ana", "/memory-connect #board")


def test_an_answer_in_an_opened_channel_draws_on_no_other_private_one(chat, board):
    chat.says(":in rh", "/memory-save The severance is eight salaries", ":in board", *OPEN)

    assert "eight" not in chat.says("@relembra what is the severance?", "@relembra get 2")
    assert "eight" in chat.says("/memory-get 2")
    assert "eight" not in chat.says(":as bia", ":in general", "/memory-get 1", "/memory-get 2")


def test_agents_and_the_graph_follow_opening_and_closing(chat, board):
    def seen_by(role, *channels):
        return Workspace(chat.ctx.seen_by(Viewer(f"token:{role}", role, channels)))

    def knows(ws):
        found = ws.brain.recall("severance", min_confidence=0)
        return bool(ws.search("Recife office")), "hr/severance.py" in [one.name for one in found]

    insider = seen_by("agent", board.ref)
    insider.brain.record(["hr/severance.py"], context="severance", session="s", channel=board.ref)
    agent, guest = seen_by("agent"), seen_by("guest")
    assert knows(agent) == (False, False)

    chat.says(*OPEN)

    assert (knows(agent), knows(guest)) == ((True, True), (False, False))
    with pytest.raises(NotAllowedError):
        agent.save("A note", channel=board.ref)
    with pytest.raises(NotAllowedError):
        agent.brain.record(["a.py"], channel=board.ref)

    chat.says("/memory-admin close #board")

    assert (knows(agent), knows(insider)) == ((False, False), (True, True))
