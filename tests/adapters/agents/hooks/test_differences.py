"""What the hook takes for a cure, and for none. A story is a list of commands and edits."""

import json

import pytest

from adapters.agents import handlers, spool

NO_PYTHON = "/bin/bash: line 1: python: command not found"
NO_PYTEST = "/usr/bin/python3: No module named pytest"
PASSED, FAILED = "....\n4 passed in 0.31s", "E   assert 1 == 2\n1 failed, 3 passed in 0.31s"
MANAGED = """error: externally-managed-environment

× This environment is externally managed
╰─> To install Python packages system-wide, try apt install
    python3-xyz, where xyz is the package you are trying to
    install.

hint: See PEP 668 for the detailed specification."""
PTH = """Error processing line 1 of /usr/lib/python3/dist-packages/old.pth:

  Traceback (most recent call last):
    File "<frozen site>", line 192, in addpackage
  ModuleNotFoundError: No module named '_distutils_hack'

Remainder of file ignored"""
NO_COV = """ERROR: usage: pytest [options] [file_or_dir] [file_or_dir] [...]
pytest: error: unrecognized arguments: --cov=shop
  inifile: /shop/pyproject.toml
  rootdir: /shop"""
NO_SETTINGS = (
    "django.core.exceptions.ImproperlyConfigured: Requested setting USE_TZ, but settings are not "
    "configured. You must either define the environment variable DJANGO_SETTINGS_MODULE or call "
    "settings.configure() before accessing settings."
)


def raised(error, file="cart.py"):
    return (
        f'Traceback (most recent call last):\n  File "{file}", line 3, in total\n    f()\n{error}'
    )


def lacks(module):
    return raised(f"ModuleNotFoundError: No module named '{module}'")


OLD_PYTHON = raised("ImportError: cannot import name 'Mapping' from 'collections'", "lib/base.py")


def fails(command, output):
    return command, None, f"Exit code 1\n{output}"


def runs(command, output=PASSED):
    return command, output, None


@pytest.fixture
def tell(editor, shop, monkeypatch, closed_port, connect):
    """Play a story, and return its events."""
    folder = connect(f"http://127.0.0.1:{closed_port}")
    monkeypatch.setattr("adapters.agents.launching.start_quickly", lambda _: None)

    def tell(*story, tool="Bash"):
        for step in story:
            fields = {"tool_name": "Edit", "tool_input": {"file_path": step}}
            if not isinstance(step, str):
                command, output, error = step
                given = {"command": command.replace("ROOT", str(shop.root))}
                fields = {"tool_name": tool, "tool_input": given, "error": error}
                fields["tool_response"] = {"stdout": output, "stderr": ""}
            name = "PostToolUseFailure" if fields.get("error") else "PostToolUse"
            handlers.answer(json.dumps(editor.event(name, **fields)).encode())
        return [event for part in spool.parts(folder) for event in spool.read(part)]

    return tell


def cures(events, worked=True):
    trials = (trial for event in events for trial in event.get("trials", []))
    return [
        "; ".join([*map(" ".join, trial["steps"]), *trial["files"]])
        for trial in trials
        if trial["worked"] == worked
    ]


CURES = [
    (["use python3"], fails("python a.py", NO_PYTHON), runs("timeout 60 python3 b.py", "2")),
    (["use python3"], runs("python -m pytest 2>&1 | tail", NO_PYTHON), fails("python3 x", FAILED)),
    (["use python3"], runs("cat a.py; python a.py; echo $?", NO_PYTHON), runs("python3 a.py", "")),
    (["use python3"], runs("python a.py || python3 a.py", f"{NO_PYTHON}\n2")),
    (["use uv run"], fails("python a.py", "zsh: command not found: python"), runs("uv run a.py")),
    (["use grep"], runs("rg x | head", "bash: rg: command not found"), runs("grep -r x .", "a")),
    (
        ["use python3 -m pytest"],
        fails("pytest", "bash: pytest: command not found"),
        runs("which python3; ls -a; python3 --version", "Python 3.12.1"),
        runs("python3 -m pytest -q tests/test_cart.py"),
    ),
    (
        ["use python3", "use .venv/bin/python", "use .venv/bin/python"],
        fails("python -m pytest", NO_PYTHON),
        fails("python3 -m pytest", NO_PYTEST),
        runs("ROOT/.venv/bin/python -m pytest -p no:cacheprovider -x | tail -20", FAILED),
    ),
    (
        ["activate source .venv/bin/activate"],
        fails("python3 -m pytest", NO_PYTEST),
        runs("cd ROOT && source .venv/bin/activate && python -m pytest"),
    ),
    (
        ["install pip install pyyaml"],
        fails("python3 a.py", f"{PTH}\n{lacks('yaml')}"),
        runs("pip install -q rich pyyaml -i https://ana:hunter2@example.com/simple", PTH),
        runs("python3 a.py", f"{PTH}\n2"),
    ),
    (
        ["install pip install pyyaml", "install pip install -e '.[test]'"],
        fails("pytest", lacks("yaml")),
        fails("pip install pyyaml && pytest", lacks("shop")),
        runs("pip install -e '.[test]' 2>&1 | tail -1 && pytest tests/test_cart.py"),
    ),
    (
        ["add --break-system-packages", "install pip install --break-system-packages pytest"],
        fails("python3 -m pytest", NO_PYTEST),
        runs("pip install pytest 2>&1 | tail; python3 -m pytest | tail", f"{MANAGED}\n{NO_PYTEST}"),
        runs("pip install --break-system-packages pytest", "Successfully installed pytest-9.0"),
        runs("python3 -m pytest"),
    ),
    (
        ["run python3 -m venv .venv; use .venv/bin/pip"],
        fails("pip install rich && python3 a.py", MANAGED),
        runs("python3 -m venv .venv && .venv/bin/pip install -q rich", ""),
    ),
    (
        ["run uv venv /tmp/env; use /tmp/env/bin/pip"],
        fails("pip install rich", MANAGED),
        runs("uv venv /tmp/env && /tmp/env/bin/pip install -q rich", ""),
    ),
    (
        ["set PYTHONPATH"],
        fails("python3 -c 'import shop.cart'", lacks("shop")),
        runs("export PYTHONPATH=$(pwd)/src DEBUG=1; python3 - <<EOF\nfrom shop import a\nEOF", "2"),
    ),
    (
        ["cd src"],
        runs(
            "python3 manage.py | head",
            "python3: can't open file '/a/manage.py': [Errno 2] No such file",
        ),
        fails("cd src && python3 manage.py test --timing", lacks("django")),
    ),
    (
        ["use .venv/bin/python", "set API_KEY"],
        fails("python3 a.py", lacks("django")),
        fails(".venv/bin/python a.py", raised("KeyError: 'API_KEY'")),
        runs("export API_KEY=hunter2", ""),
        runs(".venv/bin/python a.py", "2"),
    ),
    (
        ["use /usr/local/go/bin/go", "set CGO_ENABLED"],
        fails("go vet", "bash: go: command not found"),
        runs("command -v go; ls /usr/local", "go"),
        runs("/usr/local/go/bin/go vet 2>&1 | head", 'cgo: C compiler "gcc" not found'),
        runs("apt-get install gcc | tail -1", "E: Unable to acquire the dpkg frontend lock"),
        fails("CGO_ENABLED=0 /usr/local/go/bin/go vet", "a.go:7:2: time imported and not used"),
    ),
    (
        ["activate source ./.env.test"],
        fails("pytest", raised("KeyError: 'API_KEY'")),
        "tax.py",
        runs("set -a; . ./.env.test; pytest"),
    ),
    (
        ["use uv run"],
        runs("pytest 2>&1 | tail; git diff", f"{lacks('yaml')}\n" + "+ a\n" * 9),
        runs("uv run pytest"),
    ),
    (["use bash"], fails("./ci.sh", "bash: ./ci.sh: Permission denied"), runs("bash ci.sh")),
    (
        ["run chmod +x"],
        fails("./ci.sh", "bash: ./ci.sh: Permission denied"),
        runs("chmod +x ci.sh && ./ci.sh"),
    ),
    (
        ["install pip install pytest; use python3 -m pytest"],
        fails("pytest", "bash: pytest: command not found"),
        runs("pip install python-dateutil pytest && python3 -m pytest"),
    ),
    (
        ["install pip install pillow"],
        fails("python3 -m pytest", lacks("PIL")),
        runs("pip install pillow && PYTHONPATH=src pytest"),
    ),
    (["cd src"], fails("pytest", lacks("shop")), runs("cd src && pytest")),
    (
        ["set DJANGO_SETTINGS_MODULE"],
        fails("python3 -c 'import shop'", raised(NO_SETTINGS)),
        "cart.py",
        runs("DJANGO_SETTINGS_MODULE=shop.test TZ=UTC pytest"),
    ),
    (
        ["set DATABASE_URL"],
        fails("pytest tests/test_cart.py", raised("KeyError: 'DATABASE_URL'")),
        fails("DATABASE_URL=postgres://ana:hunter2@db/shop pytest tests/test_tax.py", FAILED),
    ),
    (["add -o addopts="], runs("pytest | tail", NO_COV), runs("pytest -q -o addopts='' a.py")),
    (["drop --cov"], fails("pytest --cov=shop", NO_COV), runs("pytest --tb=short")),
    (
        ["run docker compose up -d"],
        fails("pytest", raised("ConnectionRefusedError: [Errno 111] Connection refused")),
        runs("docker compose up -d db", ""),
        runs("pytest"),
    ),
    (["use /opt/py/bin/python"], fails("python a", NO_PYTHON), runs("/opt/py/bin/python a")),
    (["outside python3.9"], fails("python a", NO_PYTHON), runs("~/secret/bin/python3.9 a")),
    (
        ["tax.py"],
        fails("pytest", f"{PTH}\n" + raised("KeyError: 'price'")),
        "tax.py",
        runs("pytest -q 2>&1 | tail -20", f"{PTH}\n{PASSED}"),
    ),
    (
        ["test python3 tests/runtests.py"],
        fails("python3 -m pytest tests/test_cart.py", NO_PYTEST),
        runs("cd tests && python3 runtests.py cart hunter2", "Ran 3 tests in 0.1s\n\nOK"),
    ),
    (
        ["set PYTHONPATH; test python3 -m django test"],
        fails("pytest", raised(NO_SETTINGS)),
        runs("PYTHONPATH=. python3 -m django test", "Ran 3 tests in 0.1s\n\nOK"),
    ),
    (
        ["drop sudo"],
        fails("sudo apt-get install -y jq", "bash: sudo: command not found"),
        runs("apt-get install -y jq", "Setting up jq"),
    ),
    (
        ["drop timeout"],
        runs("timeout 60 pytest 2>&1 | tail", "(eval):1: command not found: timeout"),
        fails("pytest", FAILED),
    ),
    (
        ["use python3.9"],
        "repro.py",
        fails("python3 repro.py", OLD_PYTHON),
        "tax.py",
        runs("python3.9 -m pytest tests/test_tax.py"),
    ),
    (
        ["install pip install 'werkzeug>=2.2,<3'"],
        fails("python3 -c 'import shop'", raised("ImportError: cannot import 'a' from 'werkzeug'")),
        runs('pip install "werkzeug>=2.2,<3"', ""),
        runs("pytest tests/test_tax.py"),
    ),
    (
        ["install pip install -r dev.txt"],
        fails("pytest", lacks("pytest_asyncio")),
        runs("pip install -r dev.txt && pip install -U pytest && pytest"),
    ),
    (
        ["install npm install pad"],
        fails("node a.js", "Error: Cannot find module 'left'"),
        runs("npm install --otp hunter2 --no-fund pad && node a.js", "2"),
    ),
    (
        ["activate conda activate shop"],
        fails("python3 -m pytest", NO_PYTEST),
        runs("source /opt/conda/bin/activate shop && python3 -m pytest"),
    ),
    (["use /opt/bin/python"], fails("python a", NO_PYTHON), runs("P=/opt/bin/python; $P a", "2")),
    (
        ["outside 3.9.18/bin/python"],
        fails("python a", NO_PYTHON),
        runs("~/.pyenv/versions/3.9.18/bin/python a"),
    ),
    (["tax.py"], fails("make", raised("KeyError: 1")), runs("sed -i s/a/b/ tax.py && make", "")),
]


@pytest.mark.parametrize("case", CURES, ids=lambda case: case[0][-1])
def test_what_got_a_command_past_its_error_is_its_cure(tell, on_disk, case):
    events = tell(*case[1:])
    assert cures(events) == case[0]
    assert b"hunter2" not in on_disk()
    assert "secret" not in json.dumps(events)


COINCIDENCES = {
    "a failed cd": (
        fails("cd app && pytest", "bash: line 1: cd: app: No such file or directory"),
        "tax.py",
        runs("cd app && pytest"),
    ),
    "the task's assertion": (fails("pytest", FAILED), "tax.py", runs("TZ=UTC pytest")),
    "a narrower run": (fails("pytest", FAILED), runs("pytest --deselect a.py")),
    "a scratch script": (
        "repro.py",
        fails("python3 repro.py", raised("NameError: name 'x' is not defined", "repro.py")),
        "repro.py",
        runs("python3 repro.py", "2"),
    ),
    "the task's own bug": (
        "repro.py",
        fails("python3 repro.py", raised("TypeError: bad price")),
        "tax.py",
        runs("python3 repro.py", "2"),
    ),
    "other tests": (
        fails("pytest a.py", lacks("yaml")),
        runs("pip install rich", ""),
        runs("PYTHONDONTWRITEBYTECODE=1 pytest b.py --tb=short"),
    ),
    "doing without": (
        fails("python3 -c 'import yaml'", lacks("yaml")),
        runs(".venv/bin/python -c 'import json'", ""),
    ),
    "a hidden error": (
        fails("pytest", lacks("yaml")),
        runs(".venv/bin/pytest | tail -2", "ERROR tests/test_cart.py\n1 error in 0.1s"),
    ),
    "an earlier error": (
        fails("python3 -m pytest", lacks("yaml")),
        fails("python3.9 -m pytest", "/usr/bin/python3.9: No module named pytest"),
    ),
    "an error in a log": (runs("make; cat ci.log", lacks("yaml")), runs("PYTHONPATH=a make")),
    "other work": (fails("python3 a.py", lacks("yaml")), runs("python3 -m pytest"), runs("pytest")),
    "another program": (fails("python a.py", NO_PYTHON), runs("cat a.py; ruff check a.py", "ok")),
    "a flaky test": (fails("pytest", raised("TimeoutError: slow")), runs("pytest -q --tb=short")),
    "a mistyped test": (
        fails("python3 runtests.py cart.nope", lacks("cart.nope")),
        runs("python3 runtests.py cart.tests --settings=quick"),
    ),
    "a test that isn't there": (
        fails("pytest a.py::nope", "ERROR: not found: a.py::nope"),
        runs("pytest a.py --runslow"),
    ),
    "a mended script": (
        fails("python3 -c 'from shop import a'", raised("ImportError: no name 'a'", "<string>")),
        runs("cd src && PYTHONPATH=.. python3 -c 'from shop import b'", ""),
    ),
    "an earlier import": (fails("python3 a.py", OLD_PYTHON), fails("python3.12 a.py", lacks("a"))),
    "a package at an address": (
        fails("pytest", lacks("acme")),
        runs("pip install git+https://example.com/acme && pytest"),
    ),
    "a safeguard": (fails("git push", "error: failed to push refs"), runs("git push --force", "")),
}


@pytest.mark.parametrize("name", COINCIDENCES)
def test_a_coincidence_is_no_cure(tell, name):
    assert cures(tell(*COINCIDENCES[name])) == []


@pytest.mark.parametrize(
    "unseen", ["pytest || true", "pytest | grep -c ok", "pytest &", "pytest '"]
)
def test_a_status_that_says_nothing_is_no_pass(tell, unseen):
    assert cures(tell(fails("pytest", raised("KeyError: 1")), "tax.py", runs(unseen, ""))) == []


@pytest.mark.parametrize(
    ("command", "is_same"),
    [
        ("cd ROOT; pytest \\\n -q", True),
        ("# It's time to test\n(cd src && ls) && cd ROOT && pytest -q && echo done", True),
        ("pytest -k tax", False),
        ("cd src && pytest", False),
    ],
)
def test_an_edit_is_a_cure_only_if_the_same_check_passes(tell, command, is_same):
    events = tell(fails("pytest -q", raised("KeyError: 1")), "tax.py", runs(command))
    assert cures(events) == ["tax.py"] * is_same


def test_a_change_that_did_not_help_is_told_once_and_left_out_of_the_cure(tell):
    again = fails("PYTHONPATH=src python3 -m pytest", NO_PYTEST)
    last = runs("PYTHONPATH=src .venv/bin/python -m pytest")
    events = tell(fails("python3 -m pytest", NO_PYTEST), again, again, last)
    assert cures(events, worked=False) == ["set PYTHONPATH"]
    assert cures(events) == ["use .venv/bin/python"]


def test_what_passing_runs_print_is_no_error_and_hides_none(tell):
    noise, error = lacks("telemetry").replace("cart", "site"), raised("KeyError: 'price'")
    events = tell(
        fails("make", f"{error}\n{noise}"),
        "tax.py",
        runs("make", f"{noise}\nbuilt"),
        runs("make | tail", f"built\n{noise}"),
        fails("make", f"{noise}\n{error}"),
    )
    assert [(one["error"], one["files"]) for one in events[2]["trials"]] == [(error, ["tax.py"])]
    assert [event.get("error") for event in events[2:]] == [None, None, error]


def test_powershell_teaches_the_same(tell):
    absent = "python : The term 'python' is not recognized as the name of a cmdlet, function"
    events = tell(
        fails("python -m pytest tests\\test_cart.py", absent),
        fails("& .\\.venv\\Scripts\\python.exe -m pytest", lacks("shop")),
        runs('$env:PYTHONPATH = "src"; .venv\\Scripts\\python.exe -m pytest 2>&1 | Select -Last 5'),
        tool="PowerShell",
    )
    assert cures(events) == ["use .venv/Scripts/python.exe", "set PYTHONPATH"]
