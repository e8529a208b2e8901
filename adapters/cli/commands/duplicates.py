"""The commands for memories that no longer hold, and for those that repeat each other."""

import re
import sys
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Annotated

import typer

from adapters.cli import options as o
from adapters.cli import output
from memory_core.model import Duplicate, Memory

if TYPE_CHECKING:
    from memory_core.workspace import Workspace

app = typer.Typer()

_PAIR = re.compile(r"([0-9]{1,18}):([0-9]{1,18})")
_SHOWN = 600


@app.command(rich_help_panel="Memories")
def replace(
    old: Annotated[int, typer.Argument(help="The id of the memory that no longer holds.")],
    new: Annotated[int, typer.Argument(help="The id of the one that takes its place.")],
    workspace: o.WorkspaceName = "default",
    json: o.AsJson = False,
    config: o.ConfigFile = None,
) -> None:
    """Take a memory out of search, and keep it in the history of a newer one."""
    from memory_core import Workspace

    with o.opened(workspace) as ctx:
        successor = Workspace(ctx).replace(old, new)
    if json:
        output.as_json(successor)
    else:
        output.say(f"Memory {old} is replaced by #{new}. {_undo(old, workspace)}")


@app.command(rich_help_panel="Memories")
def outdate(
    memory_id: o.MemoryId,
    workspace: o.WorkspaceName = "default",
    json: o.AsJson = False,
    config: o.ConfigFile = None,
) -> None:
    """Take a memory that no longer holds out of search. It still opens by id."""
    from memory_core import Workspace

    with o.opened(workspace) as ctx:
        memory = Workspace(ctx).outdate(memory_id)
    if json:
        output.as_json(memory)
    else:
        output.say(f"Memory {memory_id} is {output.fate(memory)}. {_undo(memory_id, workspace)}")


@app.command(rich_help_panel="Memories")
def dedupe(
    merge: Annotated[
        list[str] | None,
        typer.Option(metavar="DROP:KEEP", help="Merge one id into another. May be repeated."),
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Apply every proposal.")] = False,
    limit: Annotated[int, typer.Option(min=1, help="The most proposals.")] = 100,
    channel: o.ChannelRef = None,
    workspace: o.WorkspaceName = "default",
    json: o.AsJson = False,
    config: o.ConfigFile = None,
) -> None:
    """Propose merges of memories that say the same. On a terminal, ask about each."""
    from memory_core import Workspace
    from memory_core.memories.duplicates import merge_all

    if merge and everything:
        raise typer.BadParameter("Give --merge or --all, not both.")
    chosen = [_pair(one) for one in merge or ()]
    with o.opened(workspace) as ctx:
        ws = Workspace(ctx)
        if chosen:
            _report(chosen, merge_all(ctx, chosen), workspace, json=json)
            return
        found = ws.duplicates(limit=limit + 1, channel=channel)
        proposals = found[:limit]
        if not (proposals or json):
            output.say("No memories repeat each other.")
        elif everything:
            pairs = [(one.drop.id, one.keep.id) for one in proposals]
            _report(pairs, (ws.merge(*pair) for pair in pairs), workspace, json=json)
        elif json:
            output.as_json(proposals)
        elif sys.stdin.isatty() and sys.stdout.isatty():
            _ask(ws, proposals, workspace)
        else:
            _list(proposals, workspace)
    if len(found) > limit:
        output.warn("There are more: raise --limit, or run it again once these are merged.")


def _pair(text: str) -> tuple[int, int]:
    if not (match := _PAIR.fullmatch(text)):
        message = f"Give two ids, like 7:3 to merge memory 7 into memory 3, not {text!r:.40}."
        raise typer.BadParameter(message, param_hint="--merge")
    return int(match[1]), int(match[2])


def _list(proposals: Sequence[Duplicate], workspace: str) -> None:
    for number in range(len(proposals)):
        _show(proposals, number)
    first = o.command(f"dedupe --merge {proposals[0].drop.id}:{proposals[0].keep.id}", workspace)
    output.say(f"Nothing was changed. {first} applies the first, and --all every one.")


def _ask(ws: "Workspace", proposals: Sequence[Duplicate], workspace: str) -> None:
    for number, one in enumerate(proposals):
        _show(proposals, number)
        pair = (one.drop.id, one.keep.id)
        if typer.confirm(f"Merge #{one.drop.id} into #{one.keep.id}?", default=False):
            _report([pair], [ws.merge(*pair)], workspace, json=False)
        output.say("")


def _show(proposals: Sequence[Duplicate], number: int) -> None:
    from memory_core.text.excerpts import shorten

    one = proposals[number]
    output.say(f"Proposal {number + 1} of {len(proposals)} (similarity {one.similarity:.2f})")
    for role, memory in (("keep", one.keep), ("drop", one.drop)):
        text = " ".join(memory.content.split())
        titled = not text.startswith(memory.title.removesuffix("…"))
        output.say(f"  {role} #{memory.id}  {f'{memory.title}: ' * titled}{shorten(text, _SHOWN)}")
        output.say(f"       {output.facts(memory)}")
    output.say("")


def _report(
    pairs: Sequence[tuple[int, int]], kept: Iterable[Memory], workspace: str, *, json: bool
) -> None:
    if json:
        output.as_json(list(kept))
        return
    for (dropped, _), memory in zip(pairs, kept, strict=True):
        output.say(f"Merged memory {dropped} into memory {memory.id}. {_undo(dropped, workspace)}")


def _undo(memory_id: int, workspace: str) -> str:
    return f"{o.command(f'restore {memory_id}', workspace)} brings it back."
