"""The installed hook, against the real server."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import UTC, datetime, timedelta

from adapters.agents import checkouts, destination, spool
from memory_core import Brain, Workspace
from memory_core.admin import tokens
from memory_core.config import Config
from memory_core.hebbian.recall import reports
from memory_core.runtime import Runtime
from tests.support.editor import Editor
from tests.support.process import relembra
from tests.support.repositories import Repository
from tests.support.traces import traces

SHOP = "example.com/team/shop"


def trace(root, error="KeyError: 'price'"):
    return (
        f'Traceback (most recent call last):\n  File "{root}/cart.py", line 3, in total\n'
        f"    return item[key]\n{error}"
    )


def recalled(team, query):
    return [one.name for one in Brain(team).recall(query, project=SHOP)]


def test_fail_edit_pass_teaches_a_fix_that_a_clone_elsewhere_is_told(team, editor, shop, tmp_path):
    assert editor.fails("pytest", trace(shop.root)) == ""
    editor.reads("cart.py")
    editor.edits("tax.py")
    editor.runs("pytest 2>&1 | tail -5", "1 passed")
    editor.stops()

    clone, server = shop.clone(tmp_path / "far" / "loja").root, destination.team()
    machine = {f"XDG_{kind}_HOME": str(tmp_path / "far" / kind) for kind in ("CONFIG", "DATA")}
    machine |= {"RELEMBRA_URL": server.url, "RELEMBRA_TOKEN": server.token}
    second = Editor(clone, "s2", **machine)
    assert second.fails("make test", trace(clone)) == ""
    assert "every member and agent" in relembra("projects", "enable", clone, **machine).stdout

    told = second.fails("make test", trace(clone))
    assert "[fix] KeyError: 'price' was fixed before (laptop;" in told
    assert "> Files: tax.py\n</team-memory>" in told
    second.session = "s3"
    assert "Files: tax.py" in second.prompts(f"Why do I get this?\n{trace(clone)}")
    assert second.fails("make test", trace(clone, "KeyError: 'customer'")) == ""


def test_an_error_in_a_successful_calls_response_is_learned(team, editor, shop):
    editor.runs("pytest | tail", trace(shop.root, "KeyError: 'x'"))
    editor.edits("cart.py")
    editor.runs("pytest | tail", "1 passed")
    editor.stops()
    assert [list(fix.files) for fix in Brain(team).fixes("KeyError: 'x'")] == [["cart.py"]]


def test_a_pass_with_no_edit_or_in_another_session_teaches_no_fix(team, editor, shop):
    editor.fails("pytest", trace(shop.root))
    other = Editor(shop.root, "s2")
    other.edits("tax.py")
    other.runs("pytest")
    editor.runs("pytest")
    editor.stops()
    assert not Brain(team).fixes("KeyError: 'price'")


def test_a_read_is_findable_by_its_path_and_by_the_prompt_before_it(team, editor):
    editor.prompts("Corrige a autenticação do login")
    editor.reads("src/auth.ts")
    editor.stops()
    assert recalled(team, "auth") == recalled(team, "autenticacao?") == ["src/auth.ts"]


def test_a_prompt_gets_memories_and_only_this_projects_files(team, editor):
    Workspace(team).save("The checkout total is rounded half to even")
    Workspace(team).save("The checkout total hides the layoffs", channel="slack:C9")
    Brain(team).record(["cart.py"], project=SHOP, context="checkout total")
    Brain(team).record(["checkout/total.go"], project="elsewhere", context="checkout total")

    told = editor.prompts("How is the checkout total rounded?")
    assert "half to even" in told
    assert "[file] cart.py" in told
    assert "total.go" not in told
    assert "layoffs" not in told
    assert editor.prompts("Write a haiku on autumn") == ""


def test_a_session_hears_once_of_a_fading_superhighway(team, editor):
    start = datetime.now(UTC) - timedelta(days=11)
    for number in range(60):
        at = start + timedelta(hours=number)
        Brain(team).record(["tax.py"], project=SHOP, session=f"old-{number}", at=at)
    assert "[fading] tax.py" in editor.prompts("Write a haiku on autumn")
    assert editor.prompts("Write another haiku") == ""


def test_a_suggestion_that_is_opened_is_not_punished(team, shop):
    Brain(team).record(["cart.py"], project=SHOP, context="checkout total")
    for session in "abc":
        editor = Editor(shop.root, session)
        assert "cart.py" in editor.prompts("Fix the checkout total")
        editor.reads("cart.py")
        editor.stops()
    assert reports.streaks(team, SHOP, datetime.now(UTC)) == []


def test_sessions_and_projects_do_not_wire_to_each_other(team, editor, shop, tmp_path):
    other = Repository.create(tmp_path / "other", remote="git@example.com:team/other.git").root
    destination.enable(checkouts.project_at(other), "public")
    editor.reads("cart.py")
    Editor(shop.root, "s2").reads("src/auth.ts")
    Editor(other).reads("main.go")
    editor.reads("tax.py")
    editor.stops()
    related = Brain(team).related("cart.py", project=SHOP, min_confidence=0)
    assert [one.name for one in related if "used with" in one.why] == ["tax.py"]


def test_simultaneous_hooks_lose_nothing_and_a_resent_event_counts_once(team, editor):
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(editor.reads, [f"m{number}.py" for number in range(8)]))
    [part] = spool.parts(destination.folder(destination.team()))
    waiting = part.read_bytes()
    editor.stops()
    before = reports.sessions(team, SHOP, 10)
    assert [project.files for project in reports.projects(team)] == [8]

    part.write_bytes(waiting)
    editor.stops()
    assert reports.sessions(team, SHOP, 10) == before


def test_a_password_is_masked_before_it_is_written_or_sent(stand_in, editor, on_disk):
    command = "PGPASSWORD=exemplo123 psql -h db"
    stand_in.hangs = True
    editor.runs(command)
    editor.uses("Grep", pattern="PGPASSWORD=exemplo123")
    editor.fails(command, f"+ {command}\npsql: error: connection refused")
    assert b"PGPASSWORD=[redacted]" in on_disk()
    assert b"exemplo123" not in on_disk()

    stand_in.hangs = False
    editor.stops()
    editor.prompts(f"Why does {command} fail?")
    assert "Why does PGPASSWORD=[redacted] psql" in json.dumps(stand_in.requests)
    assert "exemplo123" not in json.dumps(stand_in.requests)


def test_a_password_reaches_neither_the_database_nor_the_next_agent(team, editor):
    error = "ConnectionError: no route to postgres://app:exemplo123@db/shop"
    editor.fails("PGPASSWORD=exemplo123 psql", error)
    editor.edits("cart.py")
    editor.runs("PGPASSWORD=exemplo123 psql")
    editor.stops()
    told = editor.fails("psql", error)
    assert "Files: cart.py" in told
    assert "exemplo123" not in told
    assert traces(team, "exemplo123") == []


def test_events_for_a_channel_that_the_token_lacks_are_refused_and_reported(team, editor, shop):
    assert "no grant" in relembra("projects", "enable", shop.root, "--channel", "slack:C9").stderr
    editor.reads("cart.py")
    editor.stops()
    assert reports.projects(team) == []
    assert "Hooks: events dropped: 1" in relembra("doctor").stdout


def test_a_briefing_draws_on_no_private_channel_but_the_repositorys(team, editor, shop):
    granted, error = ["slack:C8", "slack:C9"], "KeyError: 'price'"
    token = tokens.issue(team, "insider", channels=granted)
    destination.remember(destination.Team(destination.team().url, token))
    for word, channel in zip(("lunch", "raises", "layoffs"), (None, *granted), strict=True):
        Workspace(team).save(f"The checkout total hides the {word}", channel=channel)
        where = {"project": SHOP, "channel": channel}
        shop.commit(word, f"{word}.py")
        Brain(team).record([f"{word}.py"], context="checkout total", **where)
        if channel:
            Brain(team).resolve(error, note=f"Mind the {word}", **where)

    told = editor.prompts("What does the checkout total hide?")
    assert "the lunch" in told and "lunch.py" in told
    assert "raises" not in told and "layoffs" not in told
    assert editor.fails("make", error) == ""

    destination.enable(checkouts.project_at(shop.root), "slack:C8")
    editor.session = "s2"
    told = editor.prompts("What does the checkout total hide?") + editor.fails("make", error)
    assert all(one in told for one in ("the lunch", "hides the raises", "raises.py", "Mind the"))
    assert "layoffs" not in told


def test_a_token_of_another_workspace_takes_nothing_from_a_repository(
    team, editor, shop, sqlite_url, monkeypatch
):
    relembra("projects", "enable", shop.root)
    with closing(Runtime(Config(database_url=sqlite_url, embedding_model="native"))) as runtime:
        other = runtime.context("community")
        Workspace(other).save("The checkout total is rounded half to even")
        editor.reads("cart.py")
        monkeypatch.setenv("RELEMBRA_TOKEN", tokens.issue(other, "laptop"))
        assert editor.prompts("How is the checkout total rounded?") == ""
        editor.reads("tax.py")
        editor.stops()
        assert reports.projects(other) == reports.projects(team) == []

    said = " ".join(relembra("doctor").stdout.split())
    assert f"{shop.root} was not enabled for this token's workspace" in said
    assert "events dropped: 2" in said and "The token is for workspace community" in said


def test_what_was_told_is_told_again_only_once_the_context_is_lost(team, editor):
    Workspace(team).save("Checkout deploys go out on Tuesdays")
    prompt = "When do checkout deploys go out?"

    assert "Tuesdays" in editor.prompts(prompt)
    editor.send("SessionStart", source="resume")
    assert editor.prompts(prompt) == ""
    editor.send("SessionStart", source="compact")
    assert "Tuesdays" in editor.prompts(prompt)
    assert editor.prompts(prompt) == ""
