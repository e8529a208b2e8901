"""The commands that save, find and change memories."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from textwrap import indent
from typing import TYPE_CHECKING, Annotated

import typer

from adapters.cli import options as o
from adapters.cli import output
from memory_core.errors import DatabaseError
from memory_core.model import Draft, Memory, is_masked

if TYPE_CHECKING:
    from memory_core.context import Context
    from memory_core.memories.write import Written
    from memory_core.workspace import Workspace

app = typer.Typer()

_TEXT_HELP = "The text, in Markdown; - reads it from standard input."
_SAVED = {
    "created": "Saved as memory {}.",
    "updated": "Updated memory {}.",
    "matched": "That is already saved, as memory {}.",
}


@app.command(rich_help_panel="Memories")
def save(
    text: Annotated[str, typer.Argument(help=_TEXT_HELP)],
    title: o.Title = None,
    question: o.Question = None,
    key: o.Key = None,
    category: o.Category = None,
    tag: o.Tags = None,
    agent: o.Agent = None,
    relevance: o.Relevance = None,
    channel: o.ChannelRef = None,
    replaces: Annotated[
        int | None, typer.Option(metavar="ID", help="The older memory whose place it takes.")
    ] = None,
    workspace: o.WorkspaceName = "default",
    json: o.AsJson = False,
    config: o.ConfigFile = None,
) -> None:
    """Save a memory, and name the older ones that it seems to change."""
    from memory_core.memories import write

    draft = Draft(
        _read(text),
        title=title,
        question=question,
        key=key,
        category=category,
        tags=tag or None,
        source_agent=agent,
        relevance_score=relevance,
        channel=channel,
    )
    with _handing_back(draft.content), o.opened(workspace) as ctx:
        saved = write.save(ctx, draft, replaces)
        memory, older = saved.memory, [one.memory for one in write.may_replace(ctx, saved)]
        if json:
            asked = {"outcome": saved.outcome, "may_replace": [one.id for one in older]}
            output.as_json(asdict(memory) | asked | {"masked": is_masked(memory)})
        else:
            _say_written(_SAVED[saved.outcome].format(memory.id), saved)
            for one in older:
                output.say(f"It looks like a change to {output.heading(one)}")
                cure = o.command(f"replace {one.id} {memory.id}", workspace)
                output.say(f"    Both stand. If that one no longer holds, run {cure}.")
        _warn_of_vectors(ctx)


@app.command(rich_help_panel="Memories")
def search(
    query: str,
    limit: o.Limit = 10,
    threshold: Annotated[
        float | None, typer.Option(min=0, max=1, help="The least score; 0 keeps every match.")
    ] = None,
    category: o.Category = None,
    tag: o.Tags = None,
    agent: o.Agent = None,
    channel: o.ChannelRef = None,
    workspace: o.WorkspaceName = "default",
    json: o.AsJson = False,
    config: o.ConfigFile = None,
) -> None:
    """Find memories, in English or Portuguese."""
    from memory_core import Workspace
    from memory_core.answering.passages import excerpt_of

    with o.opened(workspace) as ctx:
        hits = Workspace(ctx).search(
            query,
            limit=limit,
            threshold=threshold,
            category=category,
            source_agent=agent,
            tags=tag or (),
            channel=channel,
        )
        _warn_of_vectors(ctx)
    found = [(hit, excerpt_of(hit.memory, query)) for hit in hits]
    if json:
        output.as_json(
            [
                asdict(hit.memory) | {"score": hit.score, "why": hit.why, "excerpt": passage}
                for hit, passage in found
            ]
        )
        return
    for hit, passage in found:
        output.say(f"{output.heading(hit.memory)}  (score {hit.score:.2f})")
        if passage != hit.memory.title or hit.memory.question:
            output.say(indent(passage, "    "))
        output.say(f"    {output.facts(hit.memory)}")
    if not hits:
        output.say("Nothing is close to that. Try fewer words.")


@app.command(rich_help_panel="Memories")
def get(
    memory_id: o.MemoryId,
    workspace: o.WorkspaceName = "default",
    json: o.AsJson = False,
    config: o.ConfigFile = None,
) -> None:
    """Show a memory whole."""
    with _workspace(workspace) as ws:
        memory = ws.get(memory_id)
    lines = (
        output.heading(memory),
        output.facts(memory),
        memory.permalink,
        _out_of_force(memory, workspace),
        memory.question and f"\nQuestion: {memory.question}",
        f"\n{memory.content}",
    )
    _report(memory, "\n".join(filter(None, lines)), json=json)


@app.command("list", rich_help_panel="Memories")
def list_memories(
    limit: o.Limit = 50,
    offset: Annotated[int, typer.Option(min=0, help="How many to skip.")] = 0,
    category: o.Category = None,
    tag: o.Tags = None,
    agent: o.Agent = None,
    channel: o.ChannelRef = None,
    workspace: o.WorkspaceName = "default",
    json: o.AsJson = False,
    config: o.ConfigFile = None,
) -> None:
    """List memories, the last saved first."""
    with _workspace(workspace) as ws:
        found = ws.list(
            limit=limit + 1,
            offset=offset,
            category=category,
            source_agent=agent,
            tags=tag or (),
            channel=channel,
        )
    if json:
        output.as_json(found[:limit])
    else:
        lines = (f"{output.heading(one)}\n    {output.facts(one)}" for one in found[:limit])
        output.say("\n".join(lines) or "There are no such memories.")
    if len(found) > limit:
        output.warn(f"There are more: add --offset {offset + limit}, or raise --limit.")


@app.command(rich_help_panel="Memories")
def update(
    memory_id: o.MemoryId,
    text: Annotated[str | None, typer.Argument(help=_TEXT_HELP)] = None,
    title: o.Title = None,
    question: o.Question = None,
    key: o.Key = None,
    category: o.Category = None,
    tag: o.Tags = None,
    agent: o.Agent = None,
    relevance: o.Relevance = None,
    workspace: o.WorkspaceName = "default",
    json: o.AsJson = False,
    config: o.ConfigFile = None,
) -> None:
    """Correct a memory. Its earlier version stays in its history."""
    from memory_core.memories import write
    from memory_core.validation import Change

    given = (text, title, question, key, category, agent, relevance)
    if not tag and all(value is None for value in given):
        raise typer.BadParameter("Give the new text, or an option such as --title.")
    change = Change(
        content=text and _read(text),
        title=title,
        question=question,
        key=key,
        category=category,
        tags=tag or None,
        source_agent=agent,
        relevance_score=relevance,
    )
    with _handing_back(change.content), o.opened(workspace) as ctx:
        saved = write.update(ctx, memory_id, change)
    memory = saved.memory
    if json:
        output.as_json(asdict(memory) | {"outcome": saved.outcome, "masked": is_masked(memory)})
    elif saved.outcome == "matched":
        output.say(f"Memory {memory.id} already says that.")
    else:
        _say_written(f"Memory {memory.id} is now at version {memory.version}.", saved)


@app.command(rich_help_panel="Memories")
def forget(
    memory_id: o.MemoryId,
    purge: Annotated[bool, typer.Option("--purge", help="Erase it for good.")] = False,
    workspace: o.WorkspaceName = "default",
    config: o.ConfigFile = None,
) -> None:
    """Forget a memory, which `restore` undoes for 30 days."""
    from memory_core import Workspace
    from memory_core.memories import history as memory_history
    from memory_core.memories import read

    with o.opened(workspace) as ctx:
        replaced = memory_history.replaced(ctx, memory_id)
        Workspace(ctx).forget(memory_id, purge=purge)
        back = read.load(ctx, replaced)
    restoring = o.command(f"restore {memory_id}", workspace)
    undo = f"Forgot memory {memory_id}. For 30 days, {restoring} brings it back."
    output.say(f"Erased memory {memory_id} for good." if purge else undo)
    for stored in back:
        output.say(f"Memory {stored.memory.id}, which it had replaced, stands again.")


@app.command(rich_help_panel="Memories")
def restore(
    memory_id: o.MemoryId,
    workspace: o.WorkspaceName = "default",
    json: o.AsJson = False,
    config: o.ConfigFile = None,
) -> None:
    """Bring back a forgotten, replaced, merged or outdated memory."""
    from memory_core import Workspace
    from memory_core.memories import history as memory_history

    with o.opened(workspace) as ctx:
        memory = Workspace(ctx).restore(memory_id)
        replaced = memory_history.replaced(ctx, memory_id)
    lines = [f"Memory {memory_id} is back. {_out_of_force(memory, workspace)}".strip()]
    lines += [f"It replaces memory {one}, which stays in its history." for one in replaced]
    _report(memory, "\n".join(lines), json=json)


@app.command(rich_help_panel="Memories")
def history(
    memory_id: o.MemoryId,
    workspace: o.WorkspaceName = "default",
    json: o.AsJson = False,
    config: o.ConfigFile = None,
) -> None:
    """Show a memory's versions after those of the memories that it replaced, oldest first."""
    from memory_core.memories import history as memory_history
    from memory_core.memories import read

    with o.opened(workspace) as ctx:
        memory, versions = read.peek(ctx, memory_id).memory, memory_history.history(ctx, memory_id)
    if json:
        output.as_json(versions)
        return
    for one in versions:
        state = "replaced" if one.replaced else "current"
        if one.version == memory.version and memory.replaced_by:
            state = output.fate(memory)
        name = f"Version {one.version}" if one.version else f"Memory {one.memory_id}"
        saver = f" · saved by {one.saved_by}" if one.saved_by else ""
        output.say(f"{name} ({state}) · {one.author}{saver} · {output.when(one.created_at)}")
        output.say("".join(f"    {line}\n" for line in one.content.splitlines()))


@app.command(rich_help_panel="Memories")
def revert(
    memory_id: o.MemoryId,
    version: int,
    workspace: o.WorkspaceName = "default",
    json: o.AsJson = False,
    config: o.ConfigFile = None,
) -> None:
    """Make an earlier version the current one."""
    with _workspace(workspace) as ws:
        memory = ws.revert(memory_id, version)
    _report(memory, f"Memory {memory_id} reads as version {version} again.", json=json)


@contextmanager
def _workspace(name: str) -> Iterator["Workspace"]:
    from memory_core import Workspace

    with o.opened(name) as ctx:
        yield Workspace(ctx)


@contextmanager
def _handing_back(text: str | None) -> Iterator[None]:
    """Piped text may exist nowhere else."""
    from memory_core.redaction import redact

    try:
        yield
    except DatabaseError:
        if text:
            output.warn(f"This text was not saved:\n{redact(text)}\n")
        raise


def _read(text: str) -> str:
    from memory_core.validation import MAX_CONTENT_BYTES

    # One character more than can fit is enough to have it refused.
    return sys.stdin.read(MAX_CONTENT_BYTES + 1) if text == "-" else text


def _report(memory: Memory, text: str, *, json: bool) -> None:
    if json:
        output.as_json(memory)
    else:
        output.say(text)


def _out_of_force(memory: Memory, workspace: str) -> str:
    if memory.replaced_by is None:
        return ""
    restoring = o.command(f"restore {memory.id}", workspace)
    return f"It is {output.fate(memory)}, so search leaves it out. {restoring} undoes that."


def _say_written(outcome: str, saved: "Written") -> None:
    output.say(f"{outcome} {o.readers(saved.private_to.ref if saved.private_to else None)}")
    if is_masked(saved.memory):
        output.say("What looked like a secret in it is stored as [redacted].")
    if saved.replaced:
        output.say(f"It replaces memory {saved.replaced}, which stays in its history.")


def _warn_of_vectors(ctx: "Context") -> None:
    from memory_core.memories import vectors

    if problem := ctx.engine.embedders.problem(ctx.settings().embedding_model):
        output.warn(f"{problem} Meanwhile, search goes by keywords.")
    elif waiting := vectors.backlog(ctx):
        output.warn(
            f"Memories still found by keywords only: {waiting}. `relembra embed` mends that."
        )


@app.command(rich_help_panel="Memories")
def context(
    query: str,
    budget: Annotated[int, typer.Option(min=1, help="The most tokens that it takes.")] = 1500,
    workspace: o.WorkspaceName = "default",
    json: o.AsJson = False,
    config: o.ConfigFile = None,
) -> None:
    """Print the relevant memories as a fenced, cited block for a prompt."""
    from bot.outside import briefing

    with o.opened(workspace) as ctx:
        block = briefing.context(ctx, query, budget)
    if json:
        output.as_json(block)
    elif block.text:
        output.say(block.text)
    else:
        output.warn("No memory is close to that, or none fits in the budget.")
