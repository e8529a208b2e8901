"""What one tool call puts in the spool."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adapters.agents import checkouts, destination, handlers, spool
from tests.support.repositories import Repository

TRACE = "Traceback (most recent call last):\n  File \"cart.py\", line 3, in total\nKeyError: 'x'"


@pytest.fixture
def spooled(editor, monkeypatch, closed_port, connect):
    folder = connect(f"http://127.0.0.1:{closed_port}")
    monkeypatch.setattr("adapters.agents.launching.start_quickly", lambda _: None)

    def spooled(tool, given, response=None, error=None, **more):
        name = "PostToolUse" if error is None else "PostToolUseFailure"
        fields = {"tool_name": tool, "tool_input": given, "tool_response": response, "error": error}
        handlers.answer(json.dumps(editor.event(name, **fields) | more).encode())
        events = [event for part in spool.parts(folder) for event in spool.read(part)]
        for part in spool.parts(folder):
            part.unlink()
        return events

    return spooled


@pytest.fixture
def ran(spooled):
    def ran(command, output="", error=None):
        return spooled("Bash", {"command": command}, {"stdout": output, "stderr": ""}, error)[-1]

    return ran


def test_every_spelling_of_a_file_is_one_name(spooled, shop, tmp_path):
    (tmp_path / "link").symlink_to(shop.root)
    second = shop.worktree(shop.root / ".claude" / "worktrees" / "second").root
    roots = (shop.root, tmp_path / "link", second)
    for path in ["cart.py", "./cart.py", "src/../cart.py", *(f"{r}/cart.py" for r in roots)]:
        [event] = spooled("Read", {"file_path": path})
        assert (event["project"], event["files"]) == ("example.com/team/shop", ["cart.py"])


@pytest.mark.parametrize(
    "path", ["", ".", "../shop-old/a.py", "node_modules/a/b.js", "uv.lock", ".git/config", "a\0b"]
)
def test_what_is_not_the_projects_own_file_is_left_out(spooled, path):
    assert [event.get("files") for event in spooled("Read", {"file_path": path})] == [None]


def test_a_call_belongs_to_the_repository_that_it_works_in(spooled, shop, tmp_path):
    other = Repository.create(tmp_path / "other", remote="git@example.com:team/other.git").root
    assert spooled("Read", {"file_path": f"{other}/plan.md"}) == []
    assert spooled("Grep", {"pattern": "plan", "path": str(other)}) == []
    assert spooled("Bash", {"command": "cd ../other && make"}, error=TRACE) == []
    assert spooled("Read", {"file_path": f"{shop.root}/cart.py"}, cwd=str(other)) == []
    [event] = spooled("Read", {"file_path": "shop/cart.py"}, cwd=str(tmp_path))
    assert event["files"] == ["cart.py"]
    destination.enable(checkouts.project_at(other), "slack:C1")
    [event] = spooled("Read", {"file_path": f"{other}/plan.md"})
    assert (event["project_name"], event["channel"]) == ("other", "slack:C1")


@pytest.mark.parametrize(
    ("tool", "arguments", "response"),
    [
        ("Grep", {"pattern": "total"}, {"filenames": ["cart.py", "tax.py"]}),
        ("Grep", {"pattern": "total"}, {"filenames": [], "content": "cart.py:1:a\ntax.py:2:b"}),
        ("Glob", {"pattern": "*.py"}, {"filenames": ["cart.py", "tax.py"]}),
        ("Bash", {"command": "rg -n total"}, {"stdout": "cart.py:1:total\ntax.py:9:total"}),
        ("Bash", {"command": "cd src && cat ../cart.py '../tax.py' no.py"}, {"stdout": ""}),
    ],
)
def test_hits_and_arguments_are_learned(spooled, tool, arguments, response):
    assert spooled(tool, arguments, response)[0]["files"] == ["cart.py", "tax.py"]


def test_a_search_that_finds_everything_names_nothing(spooled, shop):
    shop.write(names := {f"m{number}.py": "" for number in range(11)})
    assert "files" not in spooled("Glob", {"pattern": "*"}, {"filenames": list(names)})[0]


@pytest.mark.parametrize(
    ("tool", "arguments", "response", "error"),
    [
        ("Read", {"file_path": "cart.py"}, {"file": {"content": "CONTENT"}}, None),
        ("Write", {"file_path": "cart.py", "content": "CONTENT"}, {"content": "CONTENT"}, None),
        ("Edit", {"file_path": "cart.py"}, None, "Error: not found.\nString: CONTENT"),
        ("Grep", {"pattern": "x"}, {"content": "cart.py:1:CONTENT"}, None),
        ("mcp__db__query", {"sql": "CONTENT"}, None, "Error: no table\nCONTENT"),
        ("Bash", {"command": "cat cart.py"}, {"stdout": "KeyError: CONTENT"}, None),
        ("Bash", {"command": "sudo -E cat cart.py no.py"}, None, "Exit code 1\nCONTENT"),
        ("Bash", {"command": "git diff --exit-code"}, None, "Exit code 1\n+CONTENT"),
        ("Bash", {"command": "cat cart.py; make"}, None, f"Exit code 1\nCONTENT\n{TRACE}"),
        ("Bash", {"command": "for f in *; do cat $f; done; make"}, None, "CONTENT"),
        ("Bash", {"command": "./deploy.sh"}, None, f"Exit code 1\nDB_HOST=CONTENT\n{TRACE}"),
        ("mcp__shell__run", {}, None, f"DB_HOST=CONTENT\n{TRACE}"),
        ("Bash", {"command": "env; make"}, None, "CONTENT"),
        ("Bash", {"command": "cat > a.py <<EOF\nCONTENT\nEOF\nmake CONTENT"}, {}, None),
    ],
)
def test_no_files_content_is_reported(spooled, tool, arguments, response, error):
    events = spooled(tool, arguments, response, error)
    assert events[-1]["tool"] == tool
    assert "CONTENT" not in json.dumps(events)


@pytest.mark.parametrize(
    "viewer",
    [
        *(f"git -C src {verb}" for verb in ("diff", "show", "log", "grep x")),
        "git -c color.ui --git-dir .git --work-tree . --no-pager show HEAD:cart.py",
        "git -C . log -p | cat",
        "git stash show -p",
        "git cat-file -p HEAD:cart.py",
        "echo HEAD:cart.py | git cat-file --batch",
        "gh -R team/shop pr diff",
        "bash -c 'cat cart.py && pytest'",
        "sudo -u ana /bin/sh -ec 'head cart.py'",
        "bash <<EOF\nhead cart.py\nEOF\ntrue",
        "docker exec shop cat cart.py",
        'echo "$(cat cart.py)"',
        "echo `head cart.py`",
        "./deploy.sh",
        "make show-config",
        "python -c 'print(open(0).read())'",
    ],
)
def test_a_file_is_not_reported_however_it_was_shown(ran, viewer):
    output = f"CONTENT\n{TRACE}"
    assert ran(f"{viewer} && pytest", error=output)["error"] == TRACE
    assert "CONTENT" not in json.dumps([ran(viewer, output), ran(f"{viewer}; pytest", output)])


def test_a_diff_is_not_reported_whatever_printed_it(ran):
    output = f"diff --git a/a b/a\n CONTENT has 2 errors\n+ error: CONTENT\n{TRACE}"
    assert ran("git my-alias && pytest", error=output)["error"] == TRACE
    assert "CONTENT" not in json.dumps(ran("./review | tail", output))


@pytest.mark.parametrize("command", ["git -C src push", "make -C src", "bash ci.sh", "gcc -c a.c"])
def test_a_failure_that_shows_no_file_is_reported_whole(ran, command):
    assert ran(command, error=TRACE)["error"] == TRACE


def test_an_unfinished_or_unseen_run_is_no_pass(spooled):
    spooled("Bash", {"command": "make"}, error=TRACE)
    spooled("Edit", {"file_path": "tax.py"})
    assert "trials" not in spooled("Bash", {"command": "make", "run_in_background": True})[0]
    assert "trials" not in spooled("Bash", {"command": "make"}, {"interrupted": True})[0]
    assert "trials" not in spooled("Bash", {"command": "make | tail"}, {})[0]
    assert "trials" in spooled("Bash", {"command": "make"}, {"stdout": ""})[0]
    assert spooled("Bash", {"command": "make"}, error="Stopped", is_interrupt=True) == []


@pytest.mark.parametrize(
    "output",
    [
        TRACE,
        "FAILED tests/test_cart.py::test_total - assert 1 == 2\n=== 1 failed in 0.1s ===",
        "src/auth.ts(3,1): error TS2304: Cannot find name 'user'.",
        "error[E0425]: cannot find value `total` in this scope",
        "--- FAIL: TestTotal (0.00s)",
    ],
)
def test_a_failure_behind_a_pipe_is_read_from_the_output(ran, output):
    assert ran("make 2>&1 | tail -30", output)["error"] == output


def test_a_pass_that_logs_an_error_on_its_way_is_a_pass(ran):
    assert ran("python cart.py", TRACE)["error"] == TRACE
    assert "error" not in ran("pytest", f"{TRACE}\n3 passed")


def test_the_end_of_a_long_failure_is_kept(ran):
    error = ran("make", error="compiling\n" * 50_000 + TRACE)["error"]
    assert error.endswith(TRACE)
    assert len(error) <= spool.MAX_ERROR


def test_edits_and_renames_in_the_shell_count(spooled, ran, shop):
    [edit] = spooled("Bash", {"command": "sed -i s/a/b/ tax.py && pytest"})
    assert (edit["files"], edit["edited"]) == (["tax.py"], True)
    assert ran("cat >> cart.py <<EOF\nimport tax\nEOF")["edited"]
    shop.move("tax.py", "vat.py")
    assert ran("git mv tax.py vat.py")["renamed"] == [["tax.py", "vat.py"]]


def test_our_own_tools_teach_nothing(spooled):
    assert spooled("mcp__relembra__memory_search", {"query": "deploys"}) == []


_PIECES = [
    *"cd cat git mv sed -i make tax.py << EOF 2 > | & ; ( ) ' \" \\ \n \0 ~ # \udc80".split(" ")
]


@given(pieces=st.lists(st.sampled_from(_PIECES), max_size=10), glue=st.sampled_from(["", " "]))
def test_any_command_is_read(ran, pieces, glue):
    assert ran(glue.join(pieces))["tool"] == ran(glue.join(pieces), error=TRACE)["tool"] == "Bash"
