"""Where this machine reports, and which repositories may."""

import json
import os
from binascii import crc32
from pathlib import Path

from adapters.agents import private_files
from memory_core import locations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any, NamedTuple

    class _Team(NamedTuple):
        url: str
        token: str
else:
    from collections import namedtuple

    _Team = namedtuple("_Team", "url token")

PUBLIC = "public"

_LOCAL = "local"
# Each choice of database has a local server, and so a spool, of its own.
_DATABASE_VARIABLES = ("RELEMBRA_CONFIG", "RELEMBRA_DATABASE_URL")


class Team(_Team):
    """A server's address, without a last slash. The token is "" if we have none for it."""

    __slots__ = ()

    def __repr__(self) -> str:
        return f"Team({self.url!r})"


class Choice:
    """What the user said of one repository. One that is disabled keeps its `channel`."""

    def __init__(self, fields: "dict[str, Any]") -> None:
        self.enabled, self.channel = fields.get("enabled") is True, str(fields.get("channel", ""))
        # The workspace that it reports to or, if the server could not say, a sum of the token.
        self.workspace, self.token = str(fields.get("workspace", "")), fields.get("token")
        # Whether the user was told that the steps of cures are sent. Earlier releases sent none.
        self.steps = fields.get("steps") is True
        # The checkout where it was said, and what tells that from a later one at the same path.
        self.root, self.birth = str(fields.get("root", "")), fields.get("birth")

    def fits(self, server: Team | None, workspace: str = "") -> bool:
        """Whether it was made for this token's workspace, as far as can be told."""
        if self.workspace:
            return workspace in ("", self.workspace)
        return self.token in (None, _sum(server))


def file() -> Path:
    return locations.config_file().with_name("agent.json")


def team() -> Team | None:
    """The team's server; None means the local database."""
    stored = _stored()
    url = _tidy(os.environ.get("RELEMBRA_URL", "")) or stored.get("url")
    if not url:
        return None
    token = stored.get("token", "") if url == stored.get("url") else ""
    return Team(url, os.environ.get("RELEMBRA_TOKEN", "").strip() or token)


def remember(team: Team) -> None:
    _change({"url": _tidy(team.url), "token": team.token.strip()})


def check_channel(channel: str) -> None:
    from memory_core import identities
    from memory_core.errors import InvalidInputError

    if channel != PUBLIC and not identities.is_in_chat(channel):
        message = f"{channel!r} is not a channel. Give `public`, or one like slack:C123."
        raise InvalidInputError("channel", "malformed", message)


def enable(
    project: locations.Project, channel: str, workspace: str | None = None, *, steps: bool = True
) -> None:
    """A `workspace` of "" is one that the server could not name. None binds it to none."""
    check_channel(channel)
    token = _sum(team()) if workspace == "" else None
    said = {"enabled": True, "channel": channel, "workspace": workspace or "", "token": token}
    _change(said | {"steps": steps}, project)


def disable(project: locations.Project) -> bool:
    """False if it was not reporting anyway."""
    server = team()
    was_enabled, earlier = channel_for(project) is not None, choice(server, project.key)
    _change(vars(earlier or Choice({})) | {"enabled": False}, project)
    return was_enabled


def channel_for(project: locations.Project) -> str | None:
    return route_for(project)[0]


def route_for(project: locations.Project) -> tuple[str | None, str]:
    return route_at(team(), project.key)


def route_at(server: Team | None, key: str) -> tuple[str | None, str]:
    """The channel that a repository's writes name, None if it may not report; and the workspace."""
    if found := choice(server, key):
        return found.channel if found.enabled and found.fits(server) else None, found.workspace
    return None if server else PUBLIC, ""


def sends_steps(server: Team | None, project: locations.Project) -> bool:
    return not server or bool((found := choice(server, project.key)) and found.steps)


def without_steps(server: Team | None) -> list[str]:
    """The checkouts that were enabled for a team's server before cures had steps."""
    enabled = (one for one in choices(server).values() if server and one.enabled)
    return sorted({one.root for one in enabled if not one.steps})


def choice(server: Team | None, key: str) -> Choice | None:
    chosen = choices(server)
    if key in chosen and not key.startswith("path:"):
        return chosen[key]
    for known in [key] if key in chosen else _former_keys(chosen, key):
        # Another repository at the same path may inherit a restriction, but never a permission.
        found = chosen[known]
        if not (server and found.enabled) or found.birth == _birth(found.root):
            return found
    return None


def choices(server: Team | None) -> dict[str, Choice]:
    chosen = _stored().get("projects", {}).get(_name(server), {})
    return {key: Choice(fields) for key, fields in chosen.items()}


def private_channels(server: Team | None) -> set[str]:
    return {one.channel for one in choices(server).values() if one.enabled} - {PUBLIC}


def stranded(server: Team, workspace: str) -> list[str]:
    """The checkouts that were enabled on this server, but not for this token's workspace."""
    enabled = (one for one in choices(server).values() if one.enabled)
    return sorted({one.root for one in enabled if not one.fits(server, workspace)})


def folder(server: Team | None) -> Path:
    """Where one destination's spool and state are kept."""
    if server:
        address = server.url.partition("://")[2].rpartition("@")[2]
        name, whole = "".join(c if c.isalnum() else "-" for c in address[:80]), server.url
    else:
        name, whole = _LOCAL, "".join(os.environ.get(each, "") for each in _DATABASE_VARIABLES)
    return private_files.home() / (f"{name}-{crc32(os.fsencode(whole)):08x}" if whole else name)


def _former_keys(chosen: dict[str, Choice], key: str) -> "Iterator[str]":
    """A key changes with the first commit and the first remote, so each checkout is asked."""
    from adapters.agents.checkouts import project_at

    for known, one in chosen.items():
        if key and known.startswith(("git:", "path:")):
            now = project_at(Path(one.root))
            if (now.key, str(now.root)) == (key, one.root):
                yield known


def _birth(root: str) -> int | None:
    """Git writes `description`, or a worktree's `.git` file, only as it makes the checkout."""
    git = Path(root, ".git")
    try:
        written = next(filter(Path.is_file, (git, git / "description")), None)
        return written.stat().st_mtime_ns if written else git.stat().st_ino
    except OSError:
        return None


def _name(server: Team | None) -> str:
    return server.url if server else _LOCAL


def _sum(server: Team | None) -> int | None:
    return crc32(os.fsencode(server.token)) if server else None


def _tidy(url: str) -> str:
    return url.strip().rstrip("/")


def _stored() -> "dict[str, Any]":
    # Reading a damaged file as empty would turn the team's work to the local database.
    try:
        stored: dict[str, Any] = json.loads(file().read_bytes())
        texts = [stored.get("url", ""), stored.get("token", "")]
        for chosen in stored.get("projects", {}).values():
            texts += [fields.get("channel") for fields in chosen.values()]
        if all(isinstance(text, str) for text in texts):
            return stored
        problem = "it is damaged"
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except OSError as error:
        problem = str(error.strerror)
    except (ValueError, AttributeError):
        problem = "it is damaged"
    from memory_core.errors import ConfigError

    raise ConfigError(f"Can't read {file()}: {problem}. Mend it, or delete it and install again.")


def _change(fields: "dict[str, Any]", project: locations.Project | None = None) -> None:
    """Set fields of the file or, given a project, of its choice under each key that it has had."""
    try:
        with private_files.Lock(file().with_suffix(".lock"), 5):
            stored, server = _stored(), team()
            if project:
                chosen, root = choices(server), str(project.root)
                roots = {
                    known: chosen[known].root
                    for known in _former_keys(chosen, project.key)
                    if chosen[known].birth == _birth(chosen[known].root)
                }
                ours = stored.setdefault("projects", {}).setdefault(_name(server), {})
                for key, path in (roots | {project.key: root}).items():
                    ours[key] = fields | {"root": path, "birth": _birth(path)}
            else:
                stored.update(fields)
            private_files.write(file(), stored)
    except OSError as error:
        from memory_core.errors import ConfigError

        raise ConfigError(f"Can't write {file()}: {error.strerror}.") from None
