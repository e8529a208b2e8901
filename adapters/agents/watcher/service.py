"""Keeps the watcher running, through the user's own service manager."""

import os
import shlex
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from adapters.agents import destination, launching, private_files
from adapters.agents.watcher import presence, units
from memory_core.errors import RelembraError

# A service starts without the shell's variables. These choose files and programs; none is secret.
_PLACES = ("RELEMBRA_CONFIG", "RELEMBRA_DATA_DIR", "SSL_CERT_FILE", "SSL_CERT_DIR")
_VARIABLES = (
    *("PATH", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME", "GIT_CONFIG_GLOBAL"),
    *("RELEMBRA_EMBEDDING_MODEL", "RELEMBRA_LANGUAGE"),
)
_SECONDS = 60
_ENDING_SECONDS = 15

_Commands = tuple[tuple[str, ...], ...]


class ServiceError(RelembraError):
    """The service could not be set up or taken down."""


@dataclass(frozen=True, slots=True)
class Service:
    file: Path
    log: Path | None  # Systemd keeps the log itself.
    clear: _Commands  # Run before `start`, and may fail.
    start: _Commands
    stop: _Commands

    def text(self, command: Sequence[str]) -> str:
        environment = _environment()
        for word in (*command, *environment.values()):
            if any(c < " " or c == "\x7f" or "\ud800" <= c <= "\udfff" for c in word):
                raise ServiceError(f"A service's file can't hold {word!r}: it is not plain text.")
        if self.log:
            return units.launch_agent(command, environment, str(self.log))
        return units.systemd_unit(command, environment)

    def install(self, command: Sequence[str]) -> None:
        text = self.text(command)
        try:
            private_files.replace(self.file, text.encode())
            if self.log:
                os.close(private_files.opened(self.log))
        except OSError as error:
            raise ServiceError(f"Can't write {error.filename}: {error.strerror}.") from None
        if self.clear and not _first_failure(self.clear):
            # Launchd answers before the old watcher has ended, and takes no new one until it has.
            with private_files.Lock(presence.lock(), _ENDING_SECONDS):
                pass
        if failure := _first_failure(self.start):
            raise ServiceError(
                f"Wrote {self.file}, but the watcher did not start: {failure}. Try again from a "
                f"login session, or keep this running some other way: {shlex.join(command)}"
            )

    def uninstall(self) -> str | None:
        """Remove the file even if the manager fails, and return that failure."""
        failure = _first_failure(self.stop)
        try:
            self.file.unlink()
            # Left behind if systemctl failed.
            (self.file.parent / "default.target.wants" / self.file.name).unlink(missing_ok=True)
        except OSError as error:
            raise ServiceError(f"Can't remove {error.filename}: {error.strerror}.") from None
        return failure


def of(platform: str) -> Service | None:
    if platform == "linux":
        config = Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")
        ask, unit = ("systemctl", "--user"), units.UNIT
        return Service(
            file=config / "systemd" / "user" / unit,
            log=None,
            clear=(),
            start=((*ask, "daemon-reload"), (*ask, "enable", unit), (*ask, "restart", unit)),
            stop=((*ask, "disable", "--now", unit),),
        )
    if platform == "darwin":
        library, domain = Path.home() / "Library", f"gui/{os.getuid()}"
        file = library / "LaunchAgents" / f"{units.LABEL}.plist"
        unload = (("launchctl", "bootout", f"{domain}/{units.LABEL}"),)
        return Service(
            file=file,
            log=library / "Logs" / "relembra-watcher.log",
            clear=unload,
            start=(("launchctl", "bootstrap", domain, str(file)),),
            stop=unload,
        )
    return None


def here() -> Service:
    if service := of(sys.platform):
        return service
    raise ServiceError(
        f"The watcher is a service only on Linux and macOS, and this is {sys.platform}. Have your "
        "system start `relembra daemon run DIR...` when you log in."
    )


def command_for(folders: Sequence[Path]) -> list[str]:
    try:
        return [launching.program("relembra"), "daemon", "run", *map(str, folders)]
    except FileNotFoundError as error:
        raise ServiceError(f"There is no program for the service to run: {error}.") from None


def team_to_store() -> destination.Team | None:
    """The server that this shell's variables name, which the service would not otherwise know."""
    if not any(os.environ.get(name, "").strip() for name in ("RELEMBRA_URL", "RELEMBRA_TOKEN")):
        return None
    team = destination.team()
    if team and not team.token:
        raise ServiceError(f"There is no token for {team.url}. Set RELEMBRA_TOKEN, and try again.")
    return team


def _environment() -> dict[str, str]:
    kept = {name: value for name in _VARIABLES if (value := os.environ.get(name))}
    kept |= launching.places(*_PLACES)
    if (database := os.environ.get("RELEMBRA_DATABASE_URL")) and not destination.team():
        if not database.startswith("sqlite:////"):
            raise ServiceError(
                "A service can't take RELEMBRA_DATABASE_URL, which may hold a password or a "
                "relative path. Set database_url in the config file, and unset the variable."
            )
        kept["RELEMBRA_DATABASE_URL"] = database
    return kept


def _first_failure(commands: _Commands) -> str | None:
    for command in commands:
        try:
            done = subprocess.run(
                command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_SECONDS
            )
        except FileNotFoundError:
            return f"{command[0]} is not installed"
        except (OSError, subprocess.TimeoutExpired) as error:
            return f"`{shlex.join(command)}` failed ({error})"
        if done.returncode:
            said = done.stderr.decode(errors="replace").strip() or f"exit {done.returncode}"
            return f"`{shlex.join(command)}` failed ({said})"
    return None
