"""Nobody's console shows what they could not see in the chat."""

import random
import re

import pytest

from adapters.terminal.platform import TerminalPlatform
from adapters.web.app import create_app
from memory_core import Viewer, Workspace
from memory_core.admin import tokens
from memory_core.hebbian.graph import keys
from memory_core.store.memory import memories
from tests.support.console import Console, Visitor

HR = "terminal:hr"
ERROR = "KeyError: 'salary' in payroll.py"
PARKING = "Where do visitors park?"
WORDS = ["deploy", "salary", "merger", "postgres", "friday", "budget"]
_VARYING = re.compile(
    r'name="(csrf|once|shown|asked)" value="[^"]+"|<time.*?</time>|(with|without) it|tokens/\d+'
    r"|result=\w+|>token \d+<"
)


def hide(team, dice):
    """Memories 1 to 4, and all that they taught."""
    insider = Workspace(team.ctx.seen_by(Viewer("terminal:hugo", "admin", [HR], name="hugo")))
    text = " ".join(dice.sample(WORDS, 4))
    insider.save(text, channel=HR, category="secret", thread="t", tags=["quince"])
    insider.save(f"{text}.", channel=HR, category="decision", thread="t")
    insider.forget(insider.save("Forgotten", channel=HR).id)
    Workspace(team.ctx.seen_by(Viewer("token:hr", "agent", [HR]))).update(1, f"Rather {text}")
    for memory_id in (1, 2):
        insider.get(memory_id, session="s")
    for project in ("shop", "payroll"):
        work = {"channel": HR, "project": project, "session": "s"}
        insider.brain.record(["cart.py", "quince.py", "tax.py"], context=text, **work)
        insider.brain.resolve(ERROR, files=["cart.py"], note="Quince", **work)
    insider.configure("language", "pt-BR", channel=HR)
    for question in (PARKING, "Who approves quince bonuses?"):
        team.says(":as hugo", ":in hr", f"@relembra {question}")
    team.says(":as you", ":in general")


def crawl(url, seed, role, *, hidden):
    dice = random.Random(seed)
    with Console(url, workspace="with it" if hidden else "without it") as team:
        team.says(":private lobby ana", *[":private hr hugo"] * hidden)
        if hidden:
            hide(team, random.Random(seed))
        else:
            with team.ctx.write() as connection:
                memories.next_ids(connection, team.ctx.workspace_id, 4)
        tokens.issue(team.ctx, "kiro", channels=[HR] * hidden)
        for number in range(5):
            channel = dice.choice([None, "terminal:general", "terminal:lobby"])
            text, kind = " ".join(dice.sample(WORDS, 3)), "fact" if number else "decision"
            thread = "t" if channel else None
            team.ws.save(f"{text} {number}", channel=channel, category=kind, thread=thread)
        team.ws.brain.record(["cart.py", "tax.py"], project="shop")
        team.says(":as bia", f"@relembra {PARKING}")
        ana = team.visitor("ana", role)
        spots = [("file", "cart.py"), ("file", "quince.py"), ("error", ERROR), ("memory", "1")]
        paths = [
            *("/", "/save", "/review", "/review/duplicates", "/statistics", "/statistics?span=all"),
            *(f"/?state={state}" for state in ("all", "unconfirmed", "forgotten")),
            *(f"/?q={typed}" for typed in ("tag:quince", "in:hr", "agent:HUGO", "salary in:hr")),
            *(f"/decisions{rest}" for rest in ("", "?kind=all", f"?channel={HR}", "?page=2")),
            *(f"/?{name}" for name in (f"channel={HR}", "category=secret", "agent=hugo")),
            *(f"/{page}?q={word}" for word in (*WORDS, "qui", "rath") for page in ("", "brain")),
            *(f"/memories/{n}{rest}" for n in range(1, 10) for rest in ("?q=salary", "/edit")),
            *("/gaps", "/brain", "/brain?project=payroll"),
            *(f"/brain?at={keys.neuron(*spot)}" for spot in spots),
            *(f"/settings{rest}" for rest in ("", f"?channel={HR}", "/tokens", "/audit", "/data")),
            "/settings/progress",
        ]
        pages = [(path, ana.get(path, None)) for path in paths]
        forged = {
            "answer": "agree",
            "seal": 1,
            "version": 1,
            "checksum": 1,
            "against": 1,
            "page": 1,
            "into": 5,
            "content": "Mine",
            "id": "1 2 3 4",
        }
        posts = [
            *(f"/memories/{n}/{deed}" for n in (1, 3) for deed in ("confirm", "forget", "restore")),
            *(
                "/memories/1/revert",
                "/checks/1",
                "/decisions/2",
                "/memories/1/edit",
                "/review/proposals/4",
                "/review/duplicates/1",
            ),
        ]
        pages += [(path, ana.post(path, None, verdict="confirm", **forged)) for path in posts]
        for deed in ("confirm", "forget", "restore"):
            pages.append((deed, ana.post("/", None, deed=deed, **forged)))
        pages.append(("save", ana.post("/save", None, content="Mine", channel=HR)))
        return {path: (page.status, _VARYING.sub("", page.html)) for path, page in pages}


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "role"), [(0, "admin"), (1, "member"), (2, "guest")])
def test_no_page_changes_for_a_channel_that_the_visitor_cannot_read(database_url, seed, role):
    without = crawl(database_url, seed, role, hidden=False)

    found = crawl(database_url, seed, role, hidden=True)

    for path, page in without.items():
        assert found[path] == page, path
    assert sum(status == 200 for status, _ in without.values()) > 35
    assert all(status < 500 for status, _ in without.values())


def test_an_insider_sees_it_all_until_the_moment_that_they_leave_or_are_demoted(team):
    team.says(":private hr hugo")
    hide(team, random.Random(0))
    hugo = team.visitor("hugo", "admin")

    def sees():
        return [
            hugo.get("/", state="all").cards == [2, 1] and "#hr" in hugo.get("/decisions").text,
            "secret" in hugo.get("/statistics").text,
            "quince.py" in hugo.get("/brain", project="shop").text,
            "Rather" in hugo.get("/review", None).text,
            "#hr" in hugo.get("/settings/audit", None).text,
        ]

    assert sees() == [True] * 5
    team.says(":as hugo")
    assert sees() == [True] * 4 + [False]
    team.says(":private hr ana")
    assert sees() == [False] * 5


def test_a_role_in_the_terminal_holds_in_another_process(team):
    team.ws.save("Staging runs on db-c")
    app = create_app(team.runtime, {}, platforms=lambda _, ctx: TerminalPlatform(ctx))

    gus, you = (Visitor(app, team.link(*who)) for who in (("gus", "guest"), ("you", "admin")))

    assert (gus.get("/").cards, you.get("/").cards) == ([], [1])
    you.get("/settings/audit")


def test_an_opened_channel_shows_its_memories_and_takes_none(team):
    team.says(":private hr you", ":in hr", "/memory-save Reviews are in June")
    team.says("/memory-admin open #hr", ":press Open", ":in general")
    zed = team.visitor("zed", "admin")

    assert zed.get("/").cards == [1]
    assert not any(
        "#hr" in zed.get(f"/{path}").text for path in ("save", "settings", "settings/audit")
    )
    zed.post("/save", 403, content="Mine", channel=HR)


def test_a_block_and_the_rate_limit_hold_here_too(team):
    team.says(":as ana", "/memory-save Staging runs on db-c")
    ana, bia = team.visitor("ana"), team.visitor("bia")
    team.says(":as you", "/memory-admin block terminal:ana", "/memory-config rate_limit 2")

    assert "An admin has blocked you" in ana.get("/").text
    ana.post("/save", 403, content="Spam")
    ana.post("/", 403, deed="forget", id=1)
    statuses = [bia.post("/save", None, content=f"Note {n}").status for n in range(3)]

    assert statuses == [200, 200, 429] and len(team.contents()) == 3
