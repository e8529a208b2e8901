"""Commands that get a machine or a checkout ready: installs, builds, migrations and services."""

from memory_core.extraction.cure_steps import (
    INSTALL_FLAGS,
    INSTALLERS,
    MAX_PACKAGES,
    PREPARERS,
    VERBS,
)

_INSTALL_VERBS = ("install", "add", "sync", "ci", "i", "get")
_GROUPS = ("--extra", "--group", "--with")
_TAKE_A_VALUE = "-i --index-url --extra-index-url -f --find-links -t --target --python -p -c -n "
_TAKE_A_VALUE += "--prefix --trusted-host --timeout --proxy --registry --only-binary --no-binary"
# Packages whose names don't hold that of what they provide.
_PROVIDERS = {
    "cv2": "opencv",
    "sklearn": "scikitlearn",
    "skimage": "scikitimage",
    "bs4": "beautifulsoup",
    "pkgresources": "setuptools",
    "distutils": "setuptools",
    "mysqldb": "mysqlclient",
    "rg": "ripgrep",
    "n": "xdist",
}


def read(launcher: str, tool: str, arguments: list[str]) -> list[str]:
    """Its kind, its opening words and its packages; empty for any other command."""
    program = launcher.rpartition("/")[2]
    is_python = program.startswith(("python", "pypy")) or program == "py"
    opening = f"{launcher} -m {tool}" if is_python and tool != "python" else launcher
    verb = next((word for word in arguments if word[:1] != "-"), "")
    if tool in INSTALLERS.split() and verb in _INSTALL_VERBS:
        flags, packages = _installed(arguments[arguments.index(verb) + 1 :])
        opening = opening if tool == "pip" else tool
        return ["install", " ".join([opening, verb, *flags[:3]]), *packages]
    if tool in ("venv", "virtualenv") or (tool, verb) == ("uv", "venv"):
        folder = [word for word in arguments[tool == "uv" :] if word in ("venv", ".venv")]
        start = "uv venv" if tool == "uv" else f"{program} -m venv" if tool == "venv" else tool
        return ["run", " ".join([start, *folder[:1]])]
    known = [word for word in arguments if word in VERBS.split()][:4]
    if tool == "chmod" and verb.endswith(("+x", "755")):
        return ["run", "chmod +x"]
    if tool == "ensurepip":
        return ["run", opening]
    if tool == "python" and verb in ("setup.py", "manage.py") and len(known) > 1:
        return ["run", " ".join([launcher, *known])]
    is_verb = known and verb in known and verb != "run" and (tool != "git" or verb == "submodule")
    if tool == "compose" and is_verb:
        return ["run", " ".join([launcher, *known])]
    if tool in PREPARERS.split() and (is_verb or (tool, arguments) == ("make", [])):
        return ["run", " ".join([tool, *known])]
    return []


def steps(preparation: list[str], wanted: str = "") -> list[list[str]]:
    """As a step of a cure. Given what is `wanted`, only an install of that counts."""
    kind, opening, *packages = preparation
    if wanted and not (packages := [one for one in packages if provides(one, wanted)]):
        return []
    return [[kind, " ".join([opening, *packages[:MAX_PACKAGES]])]]


def provides(package: str, wanted: str) -> bool:
    """Whether a package's name resembles that of a module, a program or an option."""
    name = wanted.rpartition("/")[2].lstrip("-").partition(".")[0].lower()
    name = name.partition("-")[0] if wanted.startswith("-") else name
    name, ours = ("".join(filter(str.isalnum, one.lower())) for one in (name, package))
    if name.rstrip("3") == "python":
        return ours in ("python", "python3", "pythonispython3")
    name = _PROVIDERS.get(name, name)
    return not is_source(package) and len(name) > 1 and (name in ours or ours in name)


def bare(package: str) -> str:
    name = package.strip("'").lower()
    return name[: next((n for n, mark in enumerate(name) if mark in "[<>=~"), len(name))]


def is_source(package: str) -> bool:
    """The project itself, or a list of its requirements."""
    return package.startswith(("-", ".", "'."))


def _installed(arguments: list[str]) -> tuple[list[str], list[str]]:
    flags, packages = [], []
    for before, word in zip(["", *arguments], arguments, strict=False):
        quoted = f"'{word}'" if any(mark in word for mark in "[<>~") else word
        if before in _GROUPS and word.isidentifier():
            flags.append(f"{before} {word}")
        elif word in INSTALL_FLAGS.split():
            flags.append(word)
        elif word[:1] == "-" or before in _TAKE_A_VALUE.split() or ":" in word:
            continue
        elif before in ("-r", "--requirement"):
            packages.append(f"-r {word.removeprefix('./')}")
        elif before in ("-e", "--editable"):
            # An absolute path is nearly always the checkout's own.
            extras = word.partition("[")[2]
            here = f"'.[{extras}'" if extras else "."
            packages.append(f"-e {quoted if word[:1] == '.' else here}")
        elif "/" not in word or word[:1] in "@.":
            # Of `numpy>=1.20,<2`, only the name fits a step.
            is_range = "," in word and "[" not in word
            packages.append(bare(word) if is_range else quoted)
    return flags, packages
