"""Defaults for what an agent should not have to say: project, channel, session and tidy paths."""

import os
import secrets
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from adapters.mcp import tools
from adapters.mcp.tools import Call
from memory_core.errors import InvalidInputError, RelembraError
from memory_core.extraction.error_output import as_error
from memory_core.locations import Project

_PUBLIC = "public"
_REPORTS = (tools.Record, tools.Related, tools.Error, tools.Resolve)
_UNLEARNED = "Only this repository's own files count: no folder, dependency, lock file or log."


class NotEnabledError(RelembraError):
    def __init__(self, project: Project) -> None:
        super().__init__(
            "This repository is not enabled for reporting, so the call was not sent. To share its "
            f"files and errors, the user runs `relembra projects enable` in {project.root}."
            if project.key
            else "Only an enabled repository reports to the team's server, and this call names "
            "none. Give the repository's folder as `project`."
        )


class UnplacedError(RelembraError):
    def __init__(self, private: set[str]) -> None:
        super().__init__(
            "This call points to no repository, and some on this machine are private, so it was "
            "not carried out. Give `channel`: `public` for the whole team, or the repository's "
            f"own ({', '.join(sorted(private))}). If you can't tell which, ask the user."
        )


@dataclass(frozen=True, slots=True)
class Placed:
    """`channels` and `workspace` are the user's choice for the repository. `remark` comes last."""

    call: Call
    channels: set[str]
    workspace: str
    remark: str
    # Nothing says who may see what it writes, unless it names a channel.
    in_doubt: bool


@dataclass(frozen=True, slots=True)
class Placer:
    """`folder` is where the client started us. The functions are those that the hooks go by."""

    folder: Path
    project_at: Callable[[Path], Project]
    paths_in: Callable[[Project, Iterable[Path]], list[str]]
    route_for: Callable[[Project], tuple[str | None, str]]
    private_channels: Callable[[], set[str]] = set
    session: str = field(default_factory=lambda: f"mcp-{secrets.token_hex(8)}")

    def reworded(self) -> dict[str, str | None]:
        inside = self.project_at(self.folder).key
        return {"session": None, "project": None if inside else "The repository's folder."}

    def placed(self, call: Call) -> Placed:
        given = dict(call)
        typed = [given["path"]] if "path" in given else given.get("files") or []
        named = given.get("project")
        project = self._project([*filter(None, [named]), *typed])
        channel, workspace = self.route_for(project)
        reports = channel is not None
        if not reports and isinstance(call, _REPORTS):
            raise NotEnabledError(project)
        # The agent may be at work in any repository, so nothing is public unless it says so.
        private = set() if project.key else self.private_channels()
        if private:
            if "channel" in given and not (given["channel"] or isinstance(call, tools.Error)):
                raise UnplacedError(private)
            channel = given["channel"] if given.get("channel") in private else None
        # A search names no channel, so what it teaches would be public.
        teaches = channel == _PUBLIC or (channel and not isinstance(call, tools.Search | tools.Get))
        filled: dict[str, object] = {
            "project": (project.key or named) if reports else None,
            "channel": given.get("channel") or channel,
            "session": self.session if teaches else None,
        }
        if "error" in given:
            filled["error"] = as_error(given["error"])
        remark = ""
        if project.key and typed:
            found = {name: self.paths_in(project, [self._whole(project, name)]) for name in typed}
            kept = list(dict.fromkeys(path for paths in found.values() for path in paths))
            if left_out := sum(not paths for paths in found.values()):
                remark = f"Paths left out: {left_out}. {_UNLEARNED}"
            if not (kept or given.get("tool") or given.get("note")):
                raise InvalidInputError("files", "range", f"No path was taken. {_UNLEARNED}")
            filled |= {"files": kept, "path": next(iter(kept), "")}
        placed = call.model_copy(update={k: v for k, v in filled.items() if k in given})
        return Placed(
            placed,
            {channel or _PUBLIC} - {_PUBLIC},
            workspace if reports else "",
            remark,
            bool(private),
        )

    def _project(self, clues: list[str]) -> Project:
        """Some clients start their servers outside any repository. Then the call must point to one.

        Otherwise it may not, or what is learned in a private one could be filed under another.
        """
        here = self.project_at(self.folder)
        pointed = (self.project_at(path) for path in map(_path, clues) if path.is_absolute())
        return here if here.key else next((one for one in pointed if one.key), here)

    def _whole(self, project: Project, name: str) -> Path:
        """Our answers count from the root, but an agent in a subfolder may count from there."""
        from_root, from_here = project.root / _path(name), self.folder / _path(name)
        return (
            from_here
            if os.path.lexists(from_here) and not os.path.lexists(from_root)
            else from_root
        )


def _path(name: str) -> Path:
    if "\0" in name:
        raise InvalidInputError("path", "malformed", "A path can't hold a NUL character.")
    # Path.expanduser raises on names such as `~$report.docx`.
    return Path(os.path.expanduser(name.strip().replace("\\", "/")))  # noqa: PTH111
