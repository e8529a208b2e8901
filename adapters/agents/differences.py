"""Whether a command does what a failed one tried to do, and which differences bear on the error."""

from adapters.agents import preparations
from adapters.agents.failures import Failure
from adapters.agents.invocations import Invocation, Trait, digest, family

_STAND_INS = [
    set(group.split())
    for group in (
        "rg grep ag ack ugrep egrep",
        "fd fdfind find tree",
        "pytest unittest tox nox tests",
        "npm yarn pnpm bun",
        "docker podman",
        "docker-compose compose",
        "curl wget",
        "uv pip poetry",
    )
]
_PYTHON_TOOLS = frozenset("python pytest unittest pip".split())
_PYTHON_RUNNERS = frozenset("uv poetry pipenv pdm hatch conda mamba micromamba".split())
_LAUNCHES = ("use", "outside", "activate")
_TEST_TOOLS = ("pytest", "unittest", "tox", "nox")
_FIND_MODULES = (
    *("PATH", "_VERSION", "VIRTUAL_ENV", "SETTINGS", "PYTEST_", "-p "),
    *("-o ", "--ignore", "-c", "--rootdir", "--import-mode"),
    *("--noconftest", "--settings"),
)
_CONFIGURE = ("-o ", "-c", "-p ", "-W")
_REPLACE_OPTIONS = ("-o ", "-c", "-p ", "PYTEST_", " PATH")
# These change how a run is shown, or what it leaves behind.
_COSMETIC = (
    *("PYTHONDONTWRITE", "PYTHONUNBUF", "NO_COLOR", "FORCE_COLOR", "COLUMNS"),
    *("PIP_DISABLE", "--tb", "--no-header", "--verb", "--quiet"),
    *("--maxfail", "--color", "--durations", "--exitfirst", "--lf"),
    *("--capture", "--disable-warn", "--deselect", "-p no:cache", "--co"),
    *("--no-cache", "DEBUG", "VERBOSE", "LOG_LEVEL"),
)


def retries(failure: Failure, now: Invocation) -> bool:
    """Whether `now` would meet the same error, if nothing had changed."""
    before, lacks, name = failure.step, failure.lacks, failure.name
    if now.is_probe and not before.is_probe:
        return False
    if _lacks_wrapper(failure):
        return now.tool == before.tool
    if _is_other_suite(failure, now):
        return True
    if lacks == "program" and failure.stops:
        return _stands_in(family(name), before, now)
    if lacks == "module" and failure.stops:
        is_imported = now.is_inline and digest(name) in now.subjects
        return now.tool == name or is_imported or _are_alike(name, now.tool)
    if now.is_install != before.is_install or now.tool == "venv" or not now.is_check:
        return False
    variables = (trait for trait in now.traits if trait[0] == "set" and trait not in before.traits)
    if is_same(failure, now) or any(_is_named(trait[:2], failure) for trait in variables):
        return True
    if lacks == "file":
        return digest(name) in now.subjects
    if lacks == "module":
        # It was a test's name, mistyped.
        if digest(name) in before.subjects and not before.is_inline:
            return digest(name) in now.subjects
        module = digest(name.partition(".")[0])
        # A script that merely does without the module has not got past its absence.
        if before.is_inline and module in before.subjects and not failure.is_local:
            return module in now.subjects or (not now.is_inline and bool(_installs(failure)))
        is_python = now.tool in _PYTHON_TOOLS or now.tool == before.tool
        return is_python and (bool(now.subjects) or not now.is_inline)
    if _is_other_python(failure, now):
        return True
    if failure.is_assertion or now.tool != before.tool:
        return lacks == "variable" and now.tool in _PYTHON_TOOLS
    if now.is_install:
        return "externally" in failure.error or bool(_respelled(before, now))
    overlaps = not set(now.subjects).isdisjoint(before.subjects)
    return overlaps or bool(lacks) or (failure.of_machine and now.tool != "python")


def is_same(failure: Failure, now: Invocation) -> bool:
    return now.target == failure.step.target


def between(failure: Failure, now: Invocation, carried: list[Trait]) -> list[list[str]]:
    """The steps of a cure, in order. What failed tries had too is only a last resort."""
    before = failure.step
    if _lacks_wrapper(failure) and ["wrap", failure.name, ""] not in now.traits:
        return [["drop", failure.name]]
    dropped = [["drop", name, ""] for kind, name, _ in before.traits if kind == "add"]
    dropped = [one for one in dropped if ["add", *one[1:]] not in now.traits]
    for tried in (failure.tried, before.traits):
        new = [trait for trait in now.traits + carried if trait not in tried]
        new = [trait for number, trait in enumerate(new) if trait not in new[:number]]
        if steps := _bearing(failure, now, new + dropped):
            return steps
    return []


def _bearing(failure: Failure, now: Invocation, new: list[Trait]) -> list[list[str]]:
    before, lacks = failure.step, failure.lacks
    launches = _launches(failure, now, [trait for trait in new if trait[0] in _LAUNCHES])
    settings = [trait[:2] for trait in new if trait[0] in ("set", "unset", "add", "drop")]
    moves = [trait[:2] for trait in new if trait[0] == "cd"]
    if lacks == "file" or (moves and not lacks and "director" in failure.error):
        return moves or [["test", now.suite]] * (now.suite not in ("", before.suite))
    if _is_other_suite(failure, now):
        paths = [one for one in settings if one[1] == "PYTHONPATH"]
        places = [one for one in launches if one[0] != "use" or "/" in one[1] or " run" in one[1]]
        return [*paths, *places, ["test", now.suite]]
    if lacks == "program":
        paths = [one for one in settings if one[1].endswith(("PATH", "_VERSION"))]
        paths = [one for one in paths if one[1] != "PYTHONPATH"]
        if any(kind == "use" and "/" not in name for kind, name in launches):
            return [*(_installs(failure) or _installs(failure, now.program)), *paths, *launches]
        return [*_prepared(failure, now, launches), *paths, *launches]
    if named := [one for one in settings if _is_named(one, failure)]:
        return named
    settings = [one for one in settings if one[0] != "drop" and not one[1].startswith(_COSMETIC)]
    settings = [one for one in settings if len(one[1]) > 2 or one[1] in ("-c", "-W", "TZ", "CI")]
    if lacks in ("module", "option"):
        cues = _FIND_MODULES if lacks == "module" else _REPLACE_OPTIONS
        settings = [one for one in settings if any(cue in f" {one[1]}" for cue in cues)]
    elif not lacks and not is_same(failure, now):
        settings = [one for one in settings if _outweighs_the_target(failure, one)]
    variables = [one for one in settings if one[0] != "add"]
    if lacks and _installs(failure):
        # With the very package installed, only where it went can matter too.
        variables = []
        launches = [one for one in launches if "/" in one[1] or " run" in one[1]]
    prepared = _prepared(failure, now, launches + variables)
    if now.is_install and not is_same(failure, now) and (other := _respelled(before, now)):
        prepared += preparations.steps([*now.preparation[:2], *other])
    if steps := [*prepared, *variables, *launches]:
        is_needed = lacks == "option" or now.is_install
        return steps + [one for one in settings if one[0] == "add" and is_needed]
    options = [one for one in settings if not failure.is_assertion]
    is_same_work = is_same(failure, now) or (now.subjects == before.subjects and not now.is_inline)
    return moves if moves and failure.of_machine and (lacks or is_same_work) else options[:2]


def _outweighs_the_target(failure: Failure, setting: list[str]) -> bool:
    """When the command's subject or script changed too, that is the likelier cure."""
    kind, name = setting
    if kind == "add":
        return failure.step.is_install or name.startswith(_CONFIGURE)
    return not failure.step.is_inline or (name == "PYTHONPATH" and "-packages" in failure.mark)


def _lacks_wrapper(failure: Failure) -> bool:
    return failure.lacks == "program" and ["wrap", failure.name, ""] in failure.step.traits


def _is_other_suite(failure: Failure, now: Invocation) -> bool:
    """The project has a test runner of its own, where a general one is missing or can't start."""
    if not now.suite or failure.step.tool not in _TEST_TOOLS:
        return False
    return failure.name == failure.step.tool or failure.lacks == "variable"


def _is_other_python(failure: Failure, now: Invocation) -> bool:
    """An import fails whichever script reaches it, until the interpreter or a package changes."""
    before = failure.step
    if not (failure.of_import and now.subjects and {now.tool, before.tool} <= _PYTHON_TOOLS):
        return False
    if now.is_inline and before.is_inline and set(now.subjects).isdisjoint(before.subjects):
        return False
    old = [trait[:2] for trait in before.traits]
    is_new = any(trait[0] in _LAUNCHES and trait[:2] not in old for trait in now.traits)
    return is_new or bool(_installs(failure))


def _launches(failure: Failure, now: Invocation, new: list[Trait]) -> list[list[str]]:
    """Once an environment is active, which of its names for a program is used matters little."""
    steps = []
    for kind, name, module in new:
        if kind == "use" and module and not name.count(" "):
            # `python3` stands in for `python`, but only `python3 -m pytest` for `pytest`.
            is_whole = family(failure.step.program) != "python"
            is_whole = is_whole or (failure.lacks == "module" and _is_other_tool(failure, now))
            name = f"{name} -m {module}" if is_whole else name
        is_tried = any([kind, name] == trait[:2] for trait in failure.step.traits)
        # That `pytest` passes is no way to run a script.
        is_other_work = name == now.tool not in ("python", failure.step.tool) and not failure.stops
        steps += [] if is_tried or is_other_work else [[kind, name]]
    active = [step for step in steps if "activate" in step[1].lower()]
    return active if active and not _is_other_tool(failure, now) else steps


def _is_other_tool(failure: Failure, now: Invocation) -> bool:
    return bool(now.tool != failure.step.tool and _are_alike(now.tool, failure.step.tool))


def _prepared(failure: Failure, now: Invocation, others: list[list[str]]) -> list[list[str]]:
    """Of what was installed or run since the failure, what may have cured it."""
    done = failure.preparations
    made = [one for one in done if "venv" in one[1].split() or one[1].startswith("virtualenv")]
    is_entered = failure.name.count("/") or any(kind in _LAUNCHES for kind, _ in others)
    steps = [made[-1][:2]] if made and is_entered else []
    if named := _installs(failure):
        return steps + named
    rest = [one for one in done if one not in made]
    sources = [
        [*one[:2], *filter(preparations.is_source, one[2:])]
        for one in rest
        if one[0] == "install" and (len(one) == 2 or any(map(preparations.is_source, one[2:])))
    ]
    if sources and (failure.lacks or not others):
        return steps + preparations.steps(sources[-1])
    # With no other sign that it bears on the error, only the very same command can show it.
    is_shown = is_same(failure, now) or failure.stops or (rest and rest[-1][0] == "run")
    return steps + (preparations.steps(rest[-1]) if rest and is_shown and not others else [])


def _installs(failure: Failure, wanted: str = "") -> list[list[str]]:
    """The last install of what is missing, or of a package that the error names."""
    wanted = wanted or failure.name
    for one in reversed([one for one in failure.preparations if one[0] == "install"]):
        if wanted and (steps := preparations.steps(one, wanted)):
            return steps
        names = (name for name in one[2:] if not preparations.is_source(name))
        named = [name for name in names if preparations.bare(name) in failure.error.lower()]
        if named and not wanted:
            return preparations.steps([*one[:2], *named])
    return []


def _respelled(before: Invocation, now: Invocation) -> list[str]:
    """The packages of an install that resemble those of a failed one: pyyaml for yaml."""
    failed = before.preparation[2:]
    new = (package for package in now.preparation[2:] if package not in failed)
    return [
        one
        for one in new
        if any(preparations.provides(one, preparations.bare(old)) for old in failed)
    ]


def _is_named(setting: list[str], failure: Failure) -> bool:
    kind, name = setting
    if failure.lacks:
        wanted = {"option": "drop", "variable": "set"}.get(failure.lacks)
        return kind == wanted and name == failure.name
    word = name.removeprefix("-p no:").removeprefix("-o ").rstrip("=").removesuffix("provider")
    return len(word) > 3 and word in failure.error


def _stands_in(missing: str, before: Invocation, now: Invocation) -> bool:
    program = family(now.program)
    if missing == "python":
        is_run = program in _PYTHON_RUNNERS and not now.preparation and now.tool != program
        return program == "python" or is_run or now.tool == before.tool
    if missing in _PYTHON_RUNNERS and before.tool != missing:
        return now.tool == before.tool
    return missing in (program, now.tool) or _are_alike(missing, now.tool)


def _are_alike(one: str, other: str) -> bool:
    return any({one, other} <= group for group in _STAND_INS)
