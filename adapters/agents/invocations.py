"""What each step of a command ran, and how, in terms that two commands can be compared by."""

import os
import re
import sys
from _blake2 import blake2b
from functools import cache
from pathlib import Path

from adapters.agents import preparations, private_files
from adapters.agents.shell import WRAPPERS, Run, Step
from adapters.agents.tool_calls import absolute
from memory_core.extraction.cure_steps import SUITES

# A kind of step, its name, and a digest of its value.
Trait = list[str]

_RUNNERS = {
    **dict.fromkeys("uv poetry pipenv pdm hatch pipx conda mamba micromamba".split(), "run"),
    **dict.fromkeys(("bundle", "pnpm"), "exec"),
    **dict.fromkeys(("uvx", "npx", "xvfb-run"), ""),
}
_RUNNER_VALUES = "--with --extra --group --python -n -p --project --directory --from".split()
_PROBES = frozenset("--version -V --help -h".split())
_PIP_PROBES = frozenset("list show freeze config index check".split())
_SHARED_FOLDERS = ("/usr/", "/opt/", "/tmp/", "/venv/", "/.venv/")
_MAX_SUBJECTS = 20


class Invocation:
    """`program` is what the shell started, and `tool` what did the work: in `python3 -m pytest`,
    they are python3 and pytest. `subjects` and `target` are digests of what it worked on.
    `suite` is how it started the project's own test runner, if it did.
    """

    def __init__(self, after: str = "", folder: str = "", *, is_check: bool = False) -> None:
        self.after, self.folder, self.is_check = after, folder, is_check
        self.program = self.tool = self.target = self.suite = ""
        self.is_module = self.is_inline = self.is_probe = self.may_write = False
        self.subjects: list[str] = []
        self.traits: list[Trait] = []
        self.preparation: list[str] = []

    @property
    def is_install(self) -> bool:
        return self.preparation[:1] == ["install"]


def of_run(run: Run, root: str) -> list[Invocation]:
    found: list[Invocation] = []
    ambient: list[Trait] = []
    aliases: dict[str, list[str]] = {}
    for step, following in zip(run.steps, [*run.steps[1:], Step("")], strict=True):
        one = Invocation(step.after, step.folder, is_check=step.is_check)
        words, own = _unwrapped(step.words)
        if words and words[0][:1] == "$":
            words = (aliases.get(words[0].strip("${}")) or words[:1]) + words[1:]
        if words[:1] == ["export"] or not words:
            one.program, one.traits = "export", own + _unwrapped(words[1:])[1]
            ambient += one.traits
            pairs = (word.partition("=") for word in step.words)
            aliases |= {name: value.split() for name, _, value in pairs}
        elif words[0] == "unset":
            ambient += [["unset", name, ""] for name in words[1:]]
        elif words[0] in ("source", ".") or words[1:2] == ["activate"]:
            one.program = one.tool = "activate"
            one.traits = _activation(words, step, root, is_checked=following.after == "&&")
            ambient += one.traits
        elif step.program != "which":
            script = "\n".join(run.documents) if "<<" in step.redirects else ""
            _read(one, words, script, step.folder, root)
            one.traits += [*ambient, *own, ["cd", _within(step.folder, root) or "/", ""]]
        found += [one] if one.program else []
    return found


def family(program: str) -> str:
    """One name for every version of a program."""
    name = program.rpartition("/")[2].lower().removesuffix(".exe").removesuffix(".ps1")
    name = name.rstrip("0123456789.") if name.startswith(("py", "pip")) else name
    return {"py": "python", "pypy": "python", "py.test": "pytest"}.get(name, name)


def digest(text: str) -> str:
    """Keyed by a secret of this machine, so that no password in it can be found by guessing."""
    return blake2b(
        text.encode(errors="replace"), digest_size=8, key=_secret(private_files.home())
    ).hexdigest()


def _read(one: Invocation, words: list[str], script: str, folder: str, root: str) -> None:
    one.program = words[0].rpartition("/")[2].removesuffix(".exe")
    runner, words = _runner(words)
    kind, launcher = ("use", runner) if runner else _launcher(words[0], folder, root)
    one.tool, arguments = family(words[0]), words[1:]
    one.suite = _suite(words, folder, root)
    if one.tool == "python":
        flags = next((n for n, word in enumerate(arguments) if word[:1] != "-"), len(arguments))
        mode, rest = arguments[flags - 1] if flags else "", arguments[flags:]
        if mode == "-m" and rest:
            one.tool, one.is_module, arguments = family(rest[0]), True, rest[1:]
        elif mode in ("-c", "-") or not rest:
            one.is_inline, script, arguments = True, script or "".join(rest[:1]), arguments[:flags]
    elif f"{one.tool} {''.join(arguments[:1])}" in ("uv pip", "git grep", "docker compose"):
        launcher, one.tool, arguments = f"{one.tool} {arguments[0]}", arguments[0], arguments[1:]
    elif one.tool in ("bash", "sh") and "".join(arguments[:1]).endswith(".sh"):
        one.tool, arguments = family(arguments[0]), arguments[1:]
    elif one.tool in ("make", "just", "task") and arguments in (["test"], ["tests"]):
        launcher, one.tool = f"{one.tool} {arguments[0]}", "tests"
    plain = [word for word in arguments if word[:1] != "-"]
    one.is_probe = not _PROBES.isdisjoint(arguments[:1]) or (
        one.tool == "pip" and not _PIP_PROBES.isdisjoint(plain[:1])
    )
    one.traits = [[kind, launcher, one.tool * one.is_module], *_options(arguments, one.tool)]
    one.preparation = preparations.read(
        launcher if kind == "use" and not runner else family(words[0]), one.tool, arguments
    )
    subjects = [word.partition("::")[0].rstrip("/").rpartition("/")[2] for word in plain]
    if one.is_inline:
        subjects, traits = _read_script(script)
        one.traits, one.may_write = one.traits + traits, ".write" in script
    elif one.tool == "git":
        one.may_write = plain[:1] in (["stash"], ["checkout"], ["apply"], ["restore"], ["pull"])
    one.subjects = [digest(subject) for subject in subjects[:_MAX_SUBJECTS]]
    one.target = digest(repr((one.tool, plain, script)))


def _suite(words: list[str], folder: str, root: str) -> str:
    """Such as `python3 tests/runtests.py`, as it would be typed at the repository's root."""
    start, rest = "./", words
    if family(words[0]) in ("python", "bash", "sh"):
        start, rest = f"{words[0].rpartition('/')[2]} ", words[1:]
    elif "/" not in words[0]:
        return ""
    if rest[:3] == ["-m", "django", "test"]:
        return f"{start}-m django test"
    name = "".join(rest[:1]).rpartition("/")[2]
    verb = " test" if [name, *rest[1:2]] == ["manage.py", "test"] else ""
    script = _within(absolute(rest[0], folder), root) if verb or name in SUITES.split() else ""
    return script and f"{start}{script}{verb}"


def _unwrapped(words: list[str]) -> tuple[list[str], list[Trait]]:
    """The command less `timeout 60` and the like, and the variables that are set for it."""
    traits: list[Trait] = []
    for number, word in enumerate(words):
        name, is_set, value = word.partition("=")
        if number and words[number - 1] == "-u":
            traits += [["unset", word, ""]] if "env" in words[:number] else []
        elif is_set and name.isidentifier():
            traits.append(["set", name, digest(value)] if value else ["unset", name, ""])
        elif word in WRAPPERS:
            traits.append(["wrap", word, ""])
        elif not (number and (word[:1] == "-" or word[:1].isdigit())):
            return words[number:], traits
    return [], traits


def _runner(words: list[str]) -> tuple[str, list[str]]:
    """Such as `uv run --with pytest`, and the command that it runs."""
    name = family(words[0])
    if name not in _RUNNERS or _RUNNERS[name] not in ("", *words[1:2]):
        return "", words
    runner = [name, *filter(None, [_RUNNERS[name]])]
    rest = words[len(runner) :]
    while rest and rest[0][:1] == "-":
        size = 2 if rest[0] in _RUNNER_VALUES else 1
        is_told = rest[0] in (*_RUNNER_VALUES[:5], "--all-extras") and "run" in runner
        if is_told and len(runner) < 7 and "".join(rest[1:size]).replace("-", "")[:1] != ".":
            runner += rest[:size]
        rest = rest[size:]
    return (" ".join(runner), rest) if rest else ("", words)


def _launcher(word: str, folder: str, root: str) -> tuple[str, str]:
    """A path is told whole only within the repository, or in a folder that no person owns."""
    if "/" not in word:
        return "use", word.removesuffix(".exe")
    path = absolute(word.replace("$HOME", "~").replace("$PWD", "."), folder)
    if inside := _within(path, root):
        return "use", inside
    path, home = path.replace(os.sep, "/"), os.path.expanduser("~")  # noqa: PTH111
    parts = path.split("/")
    is_personal = path.startswith((f"{home}/", "/root/")) or not {"home", "Users"}.isdisjoint(parts)
    if path.startswith(_SHARED_FOLDERS) and len(parts) <= 7 and not is_personal:
        return "use", path
    is_telling = len(parts) > 3 and parts[-2] in ("bin", "Scripts")
    is_usual = is_telling and parts[-3] in (".venv", "venv", "env", ".local", ".cargo")
    is_usual = is_usual or (is_telling and parts[-4] in ("versions", "envs"))
    return "outside", "/".join(parts[-3 if is_usual or (is_telling and not is_personal) else -1 :])


def _activation(words: list[str], step: Step, root: str, *, is_checked: bool) -> list[Trait]:
    if len(words) > 2 and family(words[1]) == "activate":
        return [["activate", f"conda activate {words[2]}", ""]]
    if words[-1].removeprefix("./").startswith(".env") and family(words[-1]) != "activate":
        return [["activate", f"source ./{words[-1].removeprefix('./')}", ""]]
    if family(words[-1]) != "activate":
        return []
    # Its error is hidden, so only the disk can say whether it worked.
    is_hidden = "2>" in step.redirects and not is_checked
    if is_hidden and not os.path.exists(absolute(words[-1], step.folder)):  # noqa: PTH110
        return []
    kind, path = _launcher(words[-1], step.folder, root)
    if kind == "outside":
        return [[kind, path, ""]]
    return [["activate", path if path.endswith(".ps1") else f"source {path}", ""]]


def _options(arguments: list[str], tool: str) -> list[Trait]:
    """A short option may have its value joined to it, as a password is, so few of them count."""
    traits = []
    for word, value in zip(arguments, [*arguments[1:], ""], strict=False):
        if word.startswith("--override-ini"):
            word, value = "-o", word.partition("=")[2] or value
        word = word[:2] if word[2:].isdigit() else word
        if word.startswith("--") or (len(word) == 2 and word[0] == "-"):
            name = word.partition("=")[0]
            if tool == "pytest" and word == "-p" and value.startswith("no:"):
                name = f"-p {value}"
            elif tool == "pytest" and word == "-o":
                name = f"-o {value.partition('=')[0]}="
            traits.append(["add", name, ""])
    return traits


def _read_script(script: str) -> tuple[list[str], list[Trait]]:
    """The modules that it imports, less Python's own, and the variables that it sets."""
    listed = re.findall(r"(?m)(?:^|[;:])\s*(?:from +(\w+)|import +([\w., ]+))", script)
    names = (part.strip() for pair in listed for part in "".join(pair).split(","))
    modules = {name.replace(" ", ".").partition(".")[0] for name in names if name}
    variables = ["PYTHONPATH"] if "sys.path." in script else []
    if "environ" in script:
        variables += re.findall(r"""environ(?:\.setdefault\(|\[(?=\S+ ?= ))["'](\w+)""", script)
    return sorted(modules - sys.stdlib_module_names), [["set", name, ""] for name in variables]


def _within(path: str, root: str) -> str:
    """Empty for a path outside the repository. A link to an interpreter is not followed."""
    folder, name = os.path.split(path)
    for whole in (path, os.path.join(os.path.realpath(folder), name)):  # noqa: PTH118
        if (whole + os.sep).startswith(root + os.sep):
            return whole[len(root) + 1 :].replace(os.sep, "/") or "."
    return ""


@cache
def _secret(home: Path) -> bytes:
    file = home / "fingerprint.key"
    if not file.exists():
        with private_files.Lock(file.with_suffix(".lock"), 1):
            if not file.exists():
                private_files.replace(file, os.urandom(32))
    return file.read_bytes()[:32]
