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
_SOURCES = ("-r", "--requirement", "-e", "--editable")
# The word after any other option may be its value, and so a password.
_SWITCHES = f"{INSTALL_FLAGS} --quiet --silent --yes --pre --verbose --global --ignore-installed "
_SWITCHES += "--prefer-binary --legacy-peer-deps --disable-pip-version-check"
# Stands for a package given by its address or path, and fits no step.
_UNTOLD = "?"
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
        words = arguments[tool == "uv" :]
        folder = [
            one for one in words if one in ("venv", ".venv") or one.rpartition("/")[0] == "/tmp"
        ]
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
    is_plugin = "_" in name.strip("_")
    name, ours = ("".join(filter(str.isalnum, one.lower())) for one in (name, package))
    if name.rstrip("3") == "python":
        return ours in ("python", "python3", "pythonispython3")
    name = _PROVIDERS.get(name, name)
    # `django_filters` comes with django-filter, but not with django.
    is_part = bool(ours) and ours in name and not (is_plugin and len(name) - len(ours) > 2)
    return not is_source(package) and len(name) > 1 and (name in ours or is_part)


def bare(package: str) -> str:
    name = package.strip("'").lower()
    return name[: next((n for n, mark in enumerate(name) if mark in "[<>=~"), len(name))]


def is_source(package: str) -> bool:
    """The project itself, or a list of its requirements."""
    return package.startswith(("-", ".", "'."))


def _installed(arguments: list[str]) -> tuple[list[str], list[str]]:
    flags, packages, is_partial = [], [], False
    for before, word in zip(["", *arguments], arguments, strict=False):
        quoted = f"'{word}'" if any(mark in word for mark in "[<>~*!") else word
        if before in _GROUPS and word.isidentifier():
            flags.append(f"{before} {word}")
        elif word in INSTALL_FLAGS.split():
            flags.append(word)
        elif word[:1] == "-":
            continue
        elif ":" in word or _takes_a_value(before):
            is_partial = True
        elif before in _SOURCES[:2]:
            packages.append(f"-r {word.removeprefix('./')}")
        elif before in _SOURCES[2:]:
            # An absolute path is nearly always the checkout's own.
            extras = word.partition("[")[2]
            here = f"'.[{extras}'" if extras else "."
            packages.append(f"-e {quoted if word[:1] == '.' else here}")
        elif "/" not in word or word[:1] in "@.":
            packages.append(quoted.replace(" ", ""))
        else:
            is_partial = True
    return flags, packages or [_UNTOLD] * is_partial


def _takes_a_value(option: str) -> bool:
    if option[:1] != "-" or "=" in option or option in (*_SOURCES, *_SWITCHES.split()):
        return False
    is_switch = option.startswith(("--no-", "--save")) and option != "--no-binary"
    return not (is_switch or set(option[1:]) <= set("qyUvs"))
