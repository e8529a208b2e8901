"""The shapes that a step of a cure may have. Nothing else leaves an agent's machine or is stored.

A step is shown to other people's agents, so it holds only names: no sentence, no address, no value
of a variable, and nothing that a shell would expand. Standard library only: the hook loads it.
"""

import re

MAX_STEPS = 4
MAX_LENGTH = 200
MAX_PACKAGES = 4

# What installs packages, and what prepares a checkout. Any other program is never told to be run.
INSTALLERS = "pip uv poetry pdm pipenv pipx conda mamba micromamba apt apt-get apk dnf yum brew "
INSTALLERS += "npm pnpm yarn bun bundle gem cargo go composer"
PREPARERS = "make just task tox nox docker docker-compose podman service systemctl alembic prisma "
PREPARERS += f"flask django-admin cmake meson ninja maturin playwright git virtualenv {INSTALLERS}"
VERBS = "build build_ext compile configure dev develop deps generate init install lfs migrate pull "
VERBS += "setup start submodule up update upgrade venv compose run head compilemessages "
VERBS += "collectstatic ensurepip setup.py manage.py postgresql mysql redis redis-server -m -d "
VERBS += "--inplace --init --recursive"
INSTALL_FLAGS = "--user --break-system-packages --no-build-isolation --no-deps --upgrade -U "
INSTALL_FLAGS += "--force-reinstall --all-extras --all-groups --dev --system -D -g"
# The usual names of a project's own test runner. No other script is told to be run.
SUITES = "runtests.py run_tests.py runtests.sh run_tests.sh run-tests.sh test.sh test"

_NAME = r"[A-Za-z0-9_][\w.+-]{0,31}"
_PART = rf"\.?{_NAME}"
_PATH = rf"{_PART}(?:/{_PART}){{0,3}}"
_BIN = rf"(?:(?:/(?:usr|opt|tmp|\.?venv)/)?(?:{_PART}/){{0,3}}(?:\.?bin|Scripts)/)"
_PYTHON = rf"{_BIN}?(?:python|py|pypy)[\d.]{{0,5}}(?:\.exe)?"
_EXTRAS = rf"\[{_NAME}(?:,{_NAME}){{0,3}}\]"
_PLAIN = rf"(?:@{_NAME}/)?{_NAME}(?:(?:==|@)\d[\w.]{{0,11}})?"
_BOUND = r"(?:[<>]=?|[=~!]=)\d[\w.*]{0,11}"
_PACKAGE = rf"(?:{_PLAIN}|'{_NAME}(?:{_EXTRAS})?(?:{_BOUND}(?:,{_BOUND})?)?')"
_SOURCE = rf"(?:(?:-e )?(?:\.|\./{_PATH}|'\.{_EXTRAS}')|-r {_PATH})"
_GROUP = rf"--(?:with|extra|group|python) {_NAME}"
_RUNNER = (
    rf"(?:(?:uv|poetry|pipenv|pdm|hatch|pipx) run(?: {_GROUP}| --all-extras){{0,3}}"
    rf"|(?:conda|mamba|micromamba) run -n {_NAME}|(?:bundle|pnpm) exec|uvx|npx|xvfb-run)"
)
_HARMFUL = r"(?:\S*/)?(?:rm|rmdir|dd|shred|mkfs\S*|sudo|su|eval|kill\w*|pkill|reboot|shutdown)$"
# These switch a safeguard off, or make a program load code that its user did not choose.
_UNSAFE_OPTION = r"--(?:force|hard|insecure|no-verify|no-check|privileged|trusted|danger|allow)"
_UNSAFE_VARIABLE = r"(?:LD_PRELOAD|DYLD_INSERT|BASH_ENV|\w*NO_VERIFY|\w*REJECT_UNAUTHORIZED)"
_OPTION = r"--?[A-Za-z][\w-]{0,31}"
_VARIABLE = r"[A-Za-z_]\w{0,47}"


def _any_of(words: str) -> str:
    return f"(?:{'|'.join(map(re.escape, words.split()))})"


_SHAPES = {
    "use": rf"(?!{_HARMFUL})(?:{_RUNNER}|{_PYTHON} -m {_NAME}|{_BIN}?{_NAME}"
    r"|uv pip|git grep|docker compose|(?:make|just|task) tests?)",
    "test": rf"(?:(?:{_PYTHON}|bash|sh) |\./)"
    rf"(?:-m django test|(?:{_PART}/){{0,3}}(?:{_any_of(SUITES)}|manage\.py test))",
    # The end of a path that may not be told whole.
    "outside": rf"(?!{_HARMFUL})(?:{_PART}/(?:bin|Scripts)/)?{_NAME}",
    "activate": rf"source (?:{_BIN}activate|\./\.env(?:\.{_NAME})?)|{_BIN}[Aa]ctivate\.ps1"
    rf"|conda activate {_NAME}",
    "install": rf"(?:{_PYTHON} -m pip|uv pip|uv tool|{_BIN}?pip[\d.]{{0,5}}|{_any_of(INSTALLERS)})"
    rf" (?:install|add|sync|ci|i|get)(?: {_any_of(INSTALL_FLAGS)}| {_GROUP}){{0,3}}"
    rf"(?: {_SOURCE}| {_PACKAGE}){{0,{MAX_PACKAGES}}}",
    "run": rf"(?:{_PYTHON}|{_any_of(PREPARERS)})(?: {_any_of(VERBS)}){{0,4}}(?: \.?venv)?"
    rf"|(?:{_PYTHON} -m venv|uv venv|virtualenv) /tmp/{_PART}|chmod \+x",
    "set": rf"(?!{_UNSAFE_VARIABLE}){_VARIABLE}",
    "unset": _VARIABLE,
    "add": rf"(?!{_UNSAFE_OPTION})(?:{_OPTION}|-p no:{_NAME}|-o {_NAME}=)",
    "drop": rf"{_OPTION}|sudo|time|timeout",
    "cd": rf"\.|{_PATH}",
}


def is_valid(kind: str, name: str) -> bool:
    from memory_core.redaction import redact

    if kind not in _SHAPES or len(name) > MAX_LENGTH:
        return False
    return bool(re.fullmatch(_SHAPES[kind], name, re.ASCII)) and redact(name) == name


def is_portable(kind: str, name: str) -> bool:
    """Whether it could mean the same in another project."""
    if kind == "install":
        words = name.split()
        is_named = words[-2] != words[0] and words[-1][0] not in "-."
        return is_named and not any(mark in name for mark in ("/", " -e", " -r", "sync", "'."))
    return kind in ("use", "add", "drop") and "/" not in name and " run" not in name
