"""The same saves and corrections, through every front end, leave the same memories."""

import re
from uuid import uuid4

import pytest
from typer.testing import CliRunner

from adapters.cli.main import app
from adapters.mcp import handlers, tools
from bot.events import Author, FormSubmitted
from memory_core import Viewer, Workspace
from memory_core.errors import InvalidInputError, RelembraError
from memory_core.token_access import TokenCaller
from tests.support.console import Console

GENERAL, BOARD = "terminal:general", "terminal:board"
A, B, C = (f"Staging is on db-{name}" for name in "abc")
SECRET = "The admin password is hunter2hunter2"


class RefusedError(Exception):
    pass


class Python:
    """Each front end writes as ana, and returns what it told her."""

    def __init__(self, team, role):
        viewer = Viewer("terminal:ana", role, [GENERAL, BOARD], name="ana")
        self.ws = Workspace(team.ctx.seen_by(viewer))

    def save(self, content, channel=GENERAL, **fields):
        return self.ws.save(content, channel=channel, **fields)

    def update(self, memory_id, content, **fields):
        return self.ws.update(memory_id, content, **fields)


class Rest:
    def __init__(self, team, role):
        self.agent = team.agent("ana", scope=scope_of(role), channels=[BOARD])

    def save(self, content, channel=GENERAL, **fields):
        return self._send("POST", "memories", content=content, channel=channel, **fields)

    def update(self, memory_id, content, **fields):
        path = f"memories/{memory_id}"
        return self._send("PATCH", path, content=content, channel=GENERAL, **fields)

    def _send(self, method, path, **body):
        response = self.agent.send(method, path, json=body)
        if response.is_client_error:
            raise RefusedError(response.text)
        return response.raise_for_status().text


class Mcp:
    def __init__(self, team, role):
        self.caller = TokenCaller.of(team.ctx, "1", "ana", scope=scope_of(role), channels=[BOARD])

    def save(self, content, channel=GENERAL, **fields):
        return handlers.answer(tools.Save(content=content, channel=channel, **fields), self.caller)

    def update(self, memory_id, content):
        call = tools.Update(id=memory_id, content=content, channel=GENERAL)
        return handlers.answer(call, self.caller)


class Chat:
    def __init__(self, team, role):
        self.team = team
        team.says(f":as ana {role}")

    def save(self, content, channel=GENERAL, title="", tags=(), replaces=None):
        self.team.says(f":in {channel.partition(':')[2]}")
        note = FormSubmitted(
            id=uuid4().hex,
            place=self.team.session.place,
            author=Author("ana", "ana"),
            responder="screen",
            action="note",
            values={"content": content, "title": title, "tags": ",".join(tags)},
        )
        said = self._unless_refused(self.team.happens(note))
        return self.team.says(":press Replace") if replaces else said

    def update(self, memory_id, content):
        return self._unless_refused(self.team.says(f"/memory-update {memory_id} {content}"))

    def _unless_refused(self, said):
        if not re.search(r"Saved as|Updated|already|propos", said):
            raise RefusedError(said)
        return said


class Browser:
    def __init__(self, team, role):
        self.ana = team.visitor("ana", role)

    def save(self, content, channel=GENERAL, tags=(), replaces=None, **fields):
        typed = {"content": content, "channel": channel, "tags": ",".join(tags), **fields}
        page = self._submit(self.ana.get("/save"), **typed)
        return (self.ana.press(page, f"Replace #{replaces}") if replaces else page).text

    def update(self, memory_id, content):
        return self._submit(self.ana.get(f"/memories/{memory_id}/edit", None), content=content).text

    def _submit(self, page, **typed):
        if page.status == 200:
            page = self.ana.press(page, "Save", None, **typed)
        if 400 <= page.status < 500:
            raise RefusedError(page.text)
        return page


class CommandLine:
    def __init__(self, team, role):
        assert role == "member"
        team.ws.configure("default_agent", "ana")
        self.runner = CliRunner(env={"RELEMBRA_DATABASE_URL": team.ctx.config.database_url})

    def save(self, content, channel=GENERAL, **fields):
        return self._run("save", content, channel=channel, **fields)

    def update(self, memory_id, content, **fields):
        return self._run("update", str(memory_id), *filter(None, [content]), **fields)

    def _run(self, *words, tags=(), source_agent=None, **fields):
        options = [*fields.items(), ("agent", source_agent), *(("tag", tag) for tag in tags)]
        given = [f"--{name}={value}" for name, value in options if value is not None]
        return self.runner.invoke(app, [*words, *given], catch_exceptions=False).stdout


EVERY = [Python, Rest, Mcp, Chat, Browser, CommandLine]


def scope_of(role):
    return {"member": "admin", "agent": "write"}[role]


@pytest.fixture
def team(sqlite_url):
    with Console(sqlite_url) as opened:
        opened.says(":as ana", ":as you", ":private board you ana")
        yield opened


@pytest.mark.parametrize("front_end", EVERY)
def test_a_members_saves_and_corrections_leave_the_same_memories(team, front_end):
    ana = front_end(team, "member")

    ana.save(A)
    ana.save(A)
    ana.save(SECRET, BOARD, title="  The   vault ", tags=["Ops", " ops", "", "db"])
    ana.update(1, B)
    ana.update(1, B)
    ana.save(C, replaces=1)

    memories = [team.ws.get(number) for number in (1, 2, 3)]
    assert [
        (m.content, m.title, m.tags, m.channel, m.version, m.replaced_by) for m in memories
    ] == [
        (B, B, (), GENERAL, 2, 3),
        ("The admin password is [redacted]", "The vault", ("Ops", "db"), BOARD, 1, None),
        (C, C, (), GENERAL, 1, None),
    ]
    assert {(m.source_agent, m.category, m.origin, m.confirmed) for m in memories} == {
        ("ana", "fact", "saved", True)
    }
    assert [memory.id for memory in team.ws.list()] == [3, 2]


@pytest.mark.parametrize("front_end", EVERY)
def test_the_same_writes_are_refused(team, front_end):
    ana = front_end(team, "member")
    ana.save(A)
    ana.save(B, replaces=1)

    for write in (
        lambda: ana.save(" "),
        lambda: ana.save(C, title="t" * 301),
        lambda: ana.save(C, tags=[f"t{number}" for number in range(51)]),
        lambda: ana.update(1, C),
        lambda: ana.update(9, C),
    ):
        with pytest.raises((RefusedError, RelembraError)):
            write()

    assert [(m.id, m.content, m.version) for m in team.ws.list()] == [(2, B, 1)]
    assert team.ws.get(1).content == A


@pytest.mark.parametrize(
    ("front_end", "public", "private", "older"),
    [
        (Rest, '"visible_to":"public"', f'"visible_to":"{BOARD}"', '"may_replace":[1]'),
        (Mcp, "Everyone on the team", f"Only those who can read {BOARD}", "replaces=1"),
        (Chat, "Everyone on the team", "Only people in #board", "a change to memory 1"),
        (Browser, "Everyone on the team", "Only people in #board", "Replace #1"),
        (CommandLine, "Everyone on the team", f"Those who can read {BOARD}", "replace 1 2"),
    ],
)
def test_each_says_who_can_see_it_and_what_it_may_replace(team, front_end, public, private, older):
    ana = front_end(team, "member")

    first, second, corrected, hidden = (
        ana.save(A),
        ana.save(B),
        ana.update(2, C),
        ana.save(A, BOARD),
    )

    assert [public in said for said in (first, second, corrected, hidden)] == [1, 1, 1, 0]
    assert private in hidden
    assert [older in said for said in (first, second, corrected, hidden)] == [0, 1, 0, 0]


@pytest.mark.parametrize(
    ("front_end", "role"),
    [
        *((front_end, "agent") for front_end in (Python, Rest, Mcp, Chat)),
        *((front_end, "guest") for front_end in (Python, Chat, Browser)),
    ],
)
def test_only_a_member_corrects_a_confirmed_memory_outright(team, front_end, role):
    team.ws.save(A, channel=BOARD if front_end is Browser else GENERAL)
    ana = front_end(team, role)
    team.says(":in board" if front_end is Browser else ":in general")

    ana.update(1, B)

    proposal = team.ws.get(2)
    assert (proposal.content, proposal.amends, proposal.source_agent) == (B, 1, "ana")
    assert team.ws.get(1).content == A


@pytest.mark.parametrize(
    ("front_end", "role", "signed"),
    [
        *((front_end, "member", "boss") for front_end in (Python, Rest, Browser, CommandLine)),
        *((front_end, "agent", "ana") for front_end in (Python, Rest)),
        *((front_end, "guest", "ana") for front_end in (Python, Browser)),
    ],
)
def test_only_a_member_signs_with_anothers_name(team, front_end, role, signed):
    front_end(team, role).save(A, BOARD, source_agent="boss")

    assert team.ws.get(1).source_agent == signed


@pytest.mark.parametrize(
    ("front_end", "role", "change"),
    [
        *((front_end, "member", {"title": " "}) for front_end in (Python, Rest, CommandLine)),
        *((front_end, "agent", {"source_agent": "boss"}) for front_end in (Python, Rest)),
    ],
)
def test_an_update_that_sets_nothing_is_refused_and_confirms_nothing(team, front_end, role, change):
    Python(team, "agent").save(A)

    with pytest.raises((RefusedError, InvalidInputError), match="Give the new text"):
        front_end(team, role).update(1, None, **change)

    assert not team.ws.get(1).confirmed


@pytest.mark.parametrize("front_end", [Python, CommandLine])
def test_an_id_too_large_for_the_database_names_no_memory(team, front_end):
    with pytest.raises(RelembraError, match="no memory"):
        front_end(team, "member").save(A, replaces=10**30)

    assert team.ws.list() == []
