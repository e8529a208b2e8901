"""Which server an install connects to, and what the present repository will tell it."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from adapters.agents import destination, transport
from adapters.agents.destination import PUBLIC, Team
from adapters.agents.installers.document import InstallError
from memory_core import locations

STRANDED = "was not enabled for this token's workspace, so it reports nothing and gets no memories"
STRANDED_CURE = (
    "Go back to its token, or move it to this workspace with `relembra projects enable`."
)
WITHOUT_STEPS = "was enabled before cures were learned from commands, so it teaches only edits"
WITHOUT_STEPS_CURE = "Run `relembra projects enable` there, which says what more is sent."

_STEPS = (
    "When a command gets past an error, what differed is sent too: the names of programs, "
    "packages, variables, options and folders. A whole command or a variable's value never is."
)
_CHECK_SECONDS = 10
_ADDRESS = re.compile(r"https?://(?:[\w.-]+|\[[\da-fA-F:.]+\])(?::\d{1,5})?(?:/[\w./~%-]*)?", re.A)


@dataclass(slots=True)
class Connection:
    """`channel` is None if the repository is to be left as it is."""

    team: Team | None
    project: locations.Project | None
    channel: str | None = None
    workspace: str = ""
    steps: bool = True
    facts: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def enable(self) -> None:
        if self.project and self.channel:
            destination.enable(self.project, self.channel, self.workspace, steps=self.steps)

    def store(self) -> None:
        self.enable()
        if self.team:
            destination.remember(self.team)


def check(
    url: str | None,
    token: str | None,
    channel: str | None,
    project: locations.Project | None = None,
) -> Connection:
    """Asks the server about the token, and writes nothing.

    A `project` is one that the user asks to enable. Otherwise the present one is only offered.
    """
    if channel is not None:
        destination.check_channel(channel)
    inherited = [os.environ.get(name, "").strip() for name in ("RELEMBRA_URL", "RELEMBRA_TOKEN")]
    team = _team(url, token)
    found = Connection(team, project or locations.project_at(Path.cwd()))
    workspace, grants = _greet(found, team) if team else ("", [])
    if team and any(
        theirs.rstrip("/") not in ("", ours) for theirs, ours in zip(inherited, team, strict=True)
    ):
        found.warnings.append(
            "This shell sets RELEMBRA_URL or RELEMBRA_TOKEN otherwise. Unset them, or a client "
            "that is started from it will use those."
        )
    if not team:
        found.facts.append("Memory: this machine's own database. For a team's, give --url.")
        found.warnings += [
            f"Set {name} where the client starts too, or it may use another database."
            for name in ("RELEMBRA_CONFIG", "RELEMBRA_DATABASE_URL", "RELEMBRA_DATA_DIR")
            if os.environ.get(name)
        ]
    earlier = destination.choice(team, found.project.key) if found.project else None
    found.workspace = workspace or (earlier.workspace if earlier else "")
    # Installing again, or for another client, widens neither the audience nor what is sent.
    found.steps = bool(not (team and earlier) or channel or project or (earlier and earlier.steps))
    if not earlier or channel or project or (earlier.enabled and earlier.fits(team, workspace)):
        _choose_channel(found, channel, earlier.channel if earlier else None, grants)
    elif not earlier.enabled:
        found.facts.append("This repository stays disabled. `relembra projects enable` ends that.")
    moved = earlier.root if earlier and found.channel else None
    found.warnings += [
        f"{root} {STRANDED}. {STRANDED_CURE}"
        for root in (destination.stranded(team, workspace) if team else ())
        if root != moved
    ]
    return found


def _team(url: str | None, token: str | None) -> Team | None:
    """The options go into this process's environment, which is what `destination` obeys."""
    if url is not None:
        url = url.strip().rstrip("/")
        if os.environ.get("RELEMBRA_URL", "").strip().rstrip("/") not in ("", url):
            # That token was meant for another server.
            os.environ.pop("RELEMBRA_TOKEN", None)
        os.environ["RELEMBRA_URL"] = url
    if token is not None:
        os.environ["RELEMBRA_TOKEN"] = token
    team = destination.team()
    if not team and (url is not None or os.environ.get("RELEMBRA_TOKEN", "").strip()):
        raise InstallError("A token needs its server's address. Give --url too.")
    if team and not _ADDRESS.fullmatch(team.url):
        raise InstallError("The server's address should be like https://memory.example.com.")
    if team and not team.token:
        raise InstallError(f"{team.url} needs a token. Give --token; /memory-connect issues one.")
    return team


def _greet(found: Connection, team: Team) -> tuple[str, list[str] | None]:
    """The token's workspace and private channels; None for those if the server is out of reach."""
    address = urlsplit(team.url)
    if address.scheme == "http" and not re.fullmatch(
        r"localhost|127[\d.]+|::1", address.hostname or ""
    ):
        found.warnings.append(f"{team.url} is not HTTPS, so the token travels in the clear.")
    try:
        me = transport.call(team, "me", None, _CHECK_SECONDS)
    except transport.RequestError as error:
        if error.status in (401, 403):
            problem = f"{team.url} refused the token: {error}. /memory-connect issues a new one."
            raise InstallError(problem) from None
        if 0 < error.status < 500 and error.status not in (408, 429):
            raise InstallError(f"No Relembra server is at {team.url}: {error}.") from None
        found.warnings.append(f"The token is unchecked. As for {team.url}, {error}.")
        found.facts.append(f"Memory: {team.url}.")
        return "", None
    match me:
        case {"name": name, "workspace": workspace, "scope": scope, "channels": list(grants)}:
            found.facts.append(f"Memory: {team.url}, workspace {workspace}, as {name}.")
            if scope == "read":
                found.warnings.append("This token only reads, so nothing will be learned.")
            return workspace, grants
    raise InstallError(f"What answers at {team.url} is not a Relembra server.")


def _choose_channel(
    found: Connection, asked: str | None, earlier: str | None, grants: list[str] | None
) -> None:
    later = "`relembra projects enable --channel CHANNEL` in it, where CHANNEL may be public"
    if not found.project:
        if found.team or asked:
            found.warnings.append(f"This is no git repository. To learn from one, run {later}.")
        return
    channel, workspace = asked or earlier, found.workspace
    if not channel and grants:
        raise InstallError(
            f"This token reads private channels, so say who may see what {found.project.name} "
            f"teaches: --channel {', or --channel '.join([*grants, PUBLIC])}."
        )
    if not channel and grants is None:
        found.warnings.append(
            f"{found.project.name} is not enabled, since the token may be for a private channel. "
            f"Run {later}."
        )
        return
    found.channel = channel = channel or PUBLIC
    if channel != PUBLIC:
        audience = f"whoever can read {channel}"
        if found.team and grants is not None and channel not in grants:
            found.warnings.append(
                f"The token has no grant for {channel}. Unless that is a public channel, the "
                "server will refuse what this repository reports."
            )
    elif found.team:
        audience = (
            f"every member and agent of {f'workspace {workspace}' if workspace else 'the team'}"
        )
    else:
        audience = "whoever uses this database"
    found.facts.append(
        f"Repository: {found.project.root}. The paths, errors and fixes that are learned there "
        f"can be seen by {audience}. {_STEPS * found.steps}".rstrip()
    )
    if not found.steps:
        found.warnings.append(f"{found.project.name} {WITHOUT_STEPS}. {WITHOUT_STEPS_CURE}")
