"""Where Relembra keeps its files, and which project a file belongs to.

Standard library only, so that importing it costs nothing: editor hooks load it on every tool call.
"""

import os
import posixpath
import re
import sys
import unicodedata
from collections import namedtuple
from collections.abc import Callable
from pathlib import Path

_APP = "relembra"

MAX_KEY = 200
MAX_NAME = 60
_DIGEST_LENGTH = 32
_GIT_SECONDS = 10


# Importing typing would cost a hook a third of what starting Python does.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NamedTuple

    class Project(NamedTuple):
        """One checkout of a repository. Every clone and worktree of it has the same `key`."""

        key: str
        name: str
        root: Path
else:
    Project = namedtuple("Project", "key name root")

_RootCommit = Callable[[Path], str | None]


def config_file() -> Path:
    return _folder("XDG_CONFIG_HOME", ".config", "Application Support", "APPDATA") / "config.toml"


def data_dir() -> Path:
    return _folder("XDG_DATA_HOME", ".local/share", "Application Support", "LOCALAPPDATA")


def cache_dir() -> Path:
    return _folder("XDG_CACHE_HOME", ".cache", "Caches", "LOCALAPPDATA")


def _folder(xdg: str, unix: str, mac: str, windows: str) -> Path:
    if chosen := os.environ.get(xdg):
        return Path(chosen) / _APP
    if sys.platform == "win32":
        return Path(os.environ.get(windows) or Path.home()) / _APP
    if sys.platform == "darwin":
        return Path.home() / "Library" / mac / _APP
    return Path.home() / unix / _APP


def tidy_path(text: str) -> str:
    """The one spelling of a path, without looking at the disk; "" if it names no file."""
    tidy = unicodedata.normalize("NFC", text).replace("\\", "/")
    # Dropping `./` or a last slash can bare more blanks, and tidying twice must change nothing.
    while (shorter := posixpath.normpath(tidy.strip()).replace("//", "/")) != tidy:
        tidy = shorter
    return "" if tidy in (".", "/") or "\0" in tidy else tidy


def locate(path: str, base: Path) -> tuple[Project | None, str]:
    """The project that holds `path`, as seen from the folder `base`, and its path in there.

    Outside any repository, the path is relative to `base` if it is under it, and else absolute.
    """
    if "\0" in path:
        return None, ""
    # Path.expanduser raises on names such as `~$report.docx`.
    typed = os.path.expanduser(path.strip().replace("\\", "/"))  # noqa: PTH111
    folder = _real(base)
    target = _through_folders(folder / typed)
    project = project_at(target)
    top = project.root if project else folder
    return project, tidy_path(
        str(target.relative_to(top) if target.is_relative_to(top) else target)
    )


def project_at(path: Path, *, ask: _RootCommit | None = None) -> Project | None:
    """The repository that holds a file or folder, which need not exist any more.

    `ask` stands in for `root_commit`, which runs git.
    """
    target = _through_folders(path)
    for root in (target, *target.parents):
        if store := _store(root / ".git"):
            key, name = _identity(store, ask or root_commit)
            if len(key) > MAX_KEY:
                key = f"{key[: MAX_KEY - _DIGEST_LENGTH - 1]}~{_digest(key)}"
            return Project(key, name[:MAX_NAME], root)
    return None


def former_keys(project: Project) -> list[str]:
    """What a repository's key was before it had a remote, and before it had a commit."""
    store = _store(project.root / ".git")
    keys = [f"git:{root_commit(store)}", f"path:{_digest(str(store))}"] if store else []
    return [key for key in keys if key != project.key]


def git_environment() -> dict[str, str]:
    """The environment in which git looks only at the folder it is given, and fetches nothing."""
    # Inside a git hook, GIT_DIR and its kin point at the repository that fired the hook.
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or name.startswith(("GIT_CONFIG_", "GIT_EXEC_PATH"))
    }
    return kept | {"GIT_ALLOW_PROTOCOL": "", "GIT_OPTIONAL_LOCKS": "0"}


def _real(path: Path) -> Path:
    # Path.resolve raises on a loop of symbolic links.
    return Path(os.path.realpath(path))


def _through_folders(path: Path) -> Path:
    """Follow links to folders. A link to a file keeps its own name, as it does in git."""
    if path.name == ".." or os.path.isdir(path):  # noqa: PTH112 (Path.is_dir can raise)
        return _real(path)
    return _real(path.parent) / path.name


def _text(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig", errors="replace").strip()
    except (OSError, ValueError):
        return ""


def git_folder(git: Path) -> Path:
    """A worktree's own, given its `.git` folder or file."""
    if (pointer := _text(git)).startswith("gitdir:"):
        return git.parent / pointer.removeprefix("gitdir:").strip()
    return git


def _store(git: Path) -> Path | None:
    """The folder that all the worktrees share, given a `.git` folder or file."""
    git = git_folder(git)
    return _real(git / _text(git / "commondir")) if _text(git / "HEAD") else None


def _identity(store: Path, ask: _RootCommit) -> tuple[str, str]:
    """A repository's key and name, taken from the far end of its chain of remotes."""
    chain = [store]
    while url := _remote(chain[-1]):
        if key := _network_key(url):
            return key, key.rpartition("/")[2]
        source = _local_store(url, chain[-1])
        if source is None:
            break
        if source in chain:
            # Repositories that name each other must all settle on the same one.
            chain.append(min(chain[chain.index(source) :]))
            break
        chain.append(source)
    name = os.fsencode(_home(chain[-1]).name).decode(errors="replace").removesuffix(".git")
    commit = next(filter(None, map(ask, reversed(chain))), None)
    return f"git:{commit}" if commit else f"path:{_digest(str(chain[-1]))}", name or "project"


def _home(store: Path) -> Path:
    return store.parent if store.name in (".git", ".bare") else store


def _remote(store: Path) -> str:
    """The address of `origin`, else of the first remote, else ""."""
    urls: dict[str, str] = {}
    remote = None
    for line in map(str.strip, _text(store / "config").splitlines()):
        if line.startswith("["):
            section = re.match(r'\[remote\s+"(.*)"\]', line, re.IGNORECASE)
            remote = section[1] if section else None
        elif remote and (url := re.match(r'url\s*=\s*(?:"(.*)"|([^#;]*))', line, re.IGNORECASE)):
            urls.setdefault(remote, re.sub(r"\\(.)", r"\1", url[1] or url[2] or "").strip())
    return urls.get("origin") or next(iter(urls.values()), "")


def _network_key(url: str) -> str | None:
    """`host/path` without credentials, or None for an address that is not on a network."""
    scheme, slashes, rest = url.partition("://")
    if not slashes:
        # As in git, `host:path` has its colon before any slash. One letter is a Windows drive.
        if not re.match(r"[^/\\:]{2,}:(?!:)", url):
            return None
        rest = url
    elif scheme.lower() == "file" or " " in scheme:
        return None
    if re.match(r"[^/]*[:@]", rest):
        rest = rest.rpartition("@")[2]
    port = r"(?::\d*)?" if slashes else ":?"
    parts = re.match(rf"(\[[^\]]*\]|[^:/?#]+){port}([^?#]*)", rest)
    if parts is None:
        return None
    path = tidy_path(f"/{parts[2]}").removesuffix(".git").rstrip("/")
    return parts[1].lower() + path


def _local_store(url: str, clone: Path) -> Path | None:
    if url.startswith("file://"):
        from urllib.parse import unquote

        url = unquote(url.removeprefix("file://"))
    source = _home(clone) / os.path.expanduser(url)  # noqa: PTH111
    return _store(source / ".git") or _store(source) or _store(Path(f"{source}.git"))


def root_commit(store: Path) -> str | None:
    """The oldest first commit of any branch, so that the branch in use makes no difference."""
    import subprocess

    roots = "rev-list --max-parents=0 --first-parent --timestamp --ignore-missing --branches HEAD"
    try:
        listed = subprocess.run(
            ["git", f"--git-dir={store}", *roots.split(), "--"],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            env=git_environment(),
            timeout=_GIT_SECONDS,
        ).stdout.decode()
    except (OSError, subprocess.TimeoutExpired):
        return None
    dated = [(int(at), commit) for at, commit in map(str.split, listed.splitlines())]
    return min(dated)[1] if dated else None


def _digest(text: str) -> str:
    import hashlib

    return hashlib.sha256(os.fsencode(text)).hexdigest()[:_DIGEST_LENGTH]


def is_loopback(host: str | None) -> bool:
    name = host or ""
    numeric = name.startswith("127.") and name.replace(".", "").isdigit()
    return numeric or name in ("localhost", "::1") or name.endswith(".localhost")
