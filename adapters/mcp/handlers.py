"""The handler of each tool, which words its answer. Stored text stays in the fence."""

import re
from collections.abc import Iterable
from dataclasses import replace
from datetime import UTC, datetime
from functools import singledispatch

from adapters.mcp import tools
from bot.outside import briefing
from bot.render import fence
from memory_core import validation
from memory_core.answering.passages import excerpt_of
from memory_core.brain import record_together
from memory_core.errors import InvalidInputError, NotAllowedError, RateLimitError, TokenScopeError
from memory_core.extraction.signatures import signature
from memory_core.hebbian import inputs
from memory_core.hebbian.recall import suggest
from memory_core.hebbian.results import Suggestion
from memory_core.memories import error_search, history, read, stale, supersede, write
from memory_core.memories.write import Written
from memory_core.model import Draft, Stored, is_masked
from memory_core.recaps import plain
from memory_core.token_access import PUBLIC, TokenCaller, visible_to
from memory_core.validation import Change

_PASSAGE = 360
_PAGE = 8000
_FIXES = 3
_LINES = 20
_NEAR_TOKENS = 500
_ABSOLUTE = re.compile(r"\s*(?:[A-Za-z]:|~)?[/\\]")
_NOTHING_CLOSE = "No memory is close to that. Try other words."
_PROPOSE = "Propose the change with memory_update, or tell the user."


def answer(call: tools.Call, caller: TokenCaller) -> str:
    """It blocks, so call it in a thread."""
    try:
        return _verb(call, caller)
    except NotAllowedError as error:
        if error.deed != "write_there":
            raise
        # The channel may have been filled in, unknown to the agent.
        raise TokenScopeError(
            f"This write is for {dict(call)['channel']}, which you can't read, so nothing was "
            "stored. In the chat, `/memory-connect #channel` gives a member a token for it."
        ) from None


@singledispatch
def _verb(call: tools.Call, caller: TokenCaller) -> str:
    raise TypeError(call.name)


@_verb.register
def _search(call: tools.Search, caller: TokenCaller) -> str:
    zone = caller.ctx.zone()
    if call.since and call.until and call.until < call.since:
        raise InvalidInputError("until", "range", "until is before since, so nothing could match.")
    hits = caller.workspace.search(
        call.query,
        limit=call.limit,
        category=call.category,
        tags=call.tags or (),
        since=zone.start_of(call.since) if call.since else None,
        before=zone.end_of(call.until) if call.until else None,
        session=caller.teaching(call.session),
    )
    found = read.load(caller.ctx, [hit.memory.id for hit in hits])
    stale.note_served(caller.ctx, [one.memory.id for one in found])
    entries = (
        fence.memory(caller.ctx, one, excerpt_of(one.memory, call.query, length=_PASSAGE))
        for one in found
    )
    return fence.fenced(entries) or _NOTHING_CLOSE


@_verb.register
def _save(call: tools.Save, caller: TokenCaller) -> str:
    # Ids start at 1, and some models send 0 for a number that they don't mean.
    old_id = call.replaces or None
    try:
        saved = caller.save(Draft(**call.model_dump(exclude={"replaces"})), replaces=old_id)
    except NotAllowedError as error:
        if error.deed != "replace":
            raise
        message = f"Nothing was saved, since only a member can replace memory {old_id}."
        raise TokenScopeError(f"{message} {_PROPOSE}") from None
    said = _written(caller, saved)
    if saved.replaced:
        return f"{said} It replaces memory {saved.replaced}, which stays in its history."
    return "\n".join([said, *_asking(caller, write.may_replace(caller.ctx, saved))])


@_verb.register
def _get(call: tools.Get, caller: TokenCaller) -> str:
    if not call.offset:
        caller.workspace.get(call.id, session=caller.teaching(call.session))
    stored = read.peek(caller.ctx, validation.whole("id", call.id))
    memory, end = stored.memory, call.offset + _PAGE
    if call.offset >= (size := len(memory.content)):
        raise InvalidInputError("offset", "range", f"The memory has only {size} characters.")
    facts = [f"version {memory.version}"]
    facts += [f"key {memory.key}"] if memory.key else []
    facts += [f"tags {', '.join(memory.tags)}"] if memory.tags else []
    page = fence.memory(caller.ctx, stored, memory.content[call.offset : end])
    rest = f"\n{size - end} characters follow: ask again with offset={end}." if size > end else ""
    fenced = fence.fenced([page, f"({'; '.join(facts)})"])
    return "\n".join(filter(None, [_out_of_force(caller, stored), fenced])) + rest


@_verb.register
def _update(call: tools.Update, caller: TokenCaller) -> str:
    change = Change(**call.model_dump(exclude={"id", "channel", "if_version"}))
    number = validation.whole("id", call.id)
    try:
        saved = caller.update(number, change, channel=call.channel, if_version=call.if_version)
    except NotAllowedError as error:
        if error.deed != "move":
            raise
        home = visible_to(write.private_to(caller.ctx, read.peek(caller.ctx, number)))
        raise InvalidInputError(
            "channel",
            "range",
            f"This write is for {call.channel}, which memory {number} is not in. "
            f"{_readers(home)} If they may read the change too, give channel={home}.",
        ) from None
    return _written(caller, saved)


@_verb.register
def _digest(call: tools.Digest, caller: TokenCaller) -> str:
    ws, zone = caller.workspace, caller.ctx.zone()
    if call.kind == "open":
        start = (call.page - 1) * _LINES
        items = ws.open_items(call.period, about=call.about, limit=_LINES + 1, offset=start)
        lines = [plain.item_line(one, zone) for one in items[:_LINES]]
        lines += ["More on the next page."] if items[_LINES:] else []
    else:
        found = ws.recap(
            call.period, about=call.about, kind=call.kind, limit=_LINES, page=call.page
        )
        lines = [*plain.recap_lines(found, zone)]
    return fence.fenced(lines) or "There is nothing to tell of that period."


@_verb.register
def _forget(call: tools.Forget, caller: TokenCaller) -> str:
    caller.writing().forget(call.id)
    return (
        f"Forgot memory {call.id}. For 30 days, `relembra restore {call.id}` brings it back, if it "
        "is run on the machine that holds the memory: the team's server, when there is one."
    )


@_verb.register
def _brief(call: tools.Brief, caller: TokenCaller) -> str:
    return briefing.context(caller.ctx, call.query, call.token_budget).text or _NOTHING_CLOSE


@_verb.register
def _who_knows(call: tools.WhoKnows, caller: TokenCaller) -> str:
    found = (fence.expert(caller.ctx, one) for one in caller.who_knows(call.query))
    return fence.fenced(found) or "Nobody else has written on that in the team's memory."


@_verb.register
def _record(call: tools.Record, caller: TokenCaller) -> str:
    caller.writing()
    ctx, channel = caller.ctx, caller.destination(call.channel)
    used = {"tool": [call.tool] if call.tool else [], "file": _relative(call.files)}
    if not any(used.values()):
        raise InvalidInputError("files", "empty", "Give the files or the tool that you used.")
    record_together(
        ctx, used, context=call.context, session=call.session, project=call.project, channel=channel
    )
    counts = (f"{len(one)} {kind}{'s' * (len(one) > 1)}" for kind, one in used.items() if one)
    return f"Recorded {' and '.join(counts)}."


@_verb.register
def _recall(call: tools.Recall, caller: TokenCaller) -> str:
    found = caller.workspace.brain.recall(call.query, limit=call.limit, project=call.project)
    return _suggested(found, call.project) or "No file is likely enough for that."


@_verb.register
def _related(call: tools.Related, caller: TokenCaller) -> str:
    (path,) = _relative([call.path])
    found = caller.workspace.brain.related(path, limit=call.limit, project=call.project)
    return _suggested(found, call.project) or "No file is known to go with it."


@_verb.register
def _error(call: tools.Error, caller: TokenCaller) -> str:
    if fixes := caller.workspace.brain.fixes(call.error, limit=_FIXES, project=call.project):
        lines = [fence.fenced(fence.fix(caller.ctx, one) for one in fixes)]
    else:
        headline = signature(inputs.error(call.error)).headline
        near = suggest.with_error(caller.ctx, call.project or "", headline, datetime.now(UTC))
        held = error_search.holding(caller.ctx, inputs.error(call.error))
        lines = [
            "No fix is known for that. Once it is fixed, call `resolve`.",
            "These memories mention it:" * bool(held),
            fence.fenced(
                fence.memory(caller.ctx, one, excerpt_of(one.memory, headline, length=300))
                for one in held
            ),
            *([] if held else _on_its_subject(caller, headline)),
            _suggested([one.suggestion for one in near], call.project),
        ]
    try:
        caller.writing().brain.record(
            [call.error],
            kind="error",
            session=call.session,
            project=call.project,
            channel=caller.destination(call.channel),
        )
    except (TokenScopeError, NotAllowedError, RateLimitError) as error:
        lines.append(f"The error was not recorded. {error}")
    return "\n".join(filter(None, lines))


@_verb.register
def _resolve(call: tools.Resolve, caller: TokenCaller) -> str:
    brain, channel = caller.writing().brain, caller.destination(call.channel)
    brain.resolve(
        call.error,
        files=_relative(call.files),
        note=call.note,
        session=call.session,
        project=call.project,
        channel=channel,
    )
    return f"Learned the fix. {_readers(_audience(caller, channel))}"


@_verb.register
def _predict(call: tools.Predict, caller: TokenCaller) -> str:
    found = caller.workspace.brain.predict(call.tool, session=call.session, project=call.project)
    return _suggested(found, call.project) or "Too little has been recorded to tell."


@_verb.register
def _stats(_call: tools.Stats, caller: TokenCaller) -> str:
    stats = caller.workspace.stats()
    lines = [
        f"Memories: {stats.memories}, of which confirmed: {stats.confirmed}.",
        f"Files, errors and tools: {stats.neurons}. Links: {stats.synapses}. Fixes: {stats.fixes}.",
        f"Files suggested: {stats.suggestions_made}, of which opened: {stats.suggestions_taken}.",
    ]
    # Why a part fails may name an address, which is the operator's business.
    lines += [f"Failing: {', '.join(sorted(stats.failures))}."] if stats.failures else []
    return "\n".join(lines)


@_verb.register
def _decay(_call: tools.Decay, caller: TokenCaller) -> str:
    pruned = caller.writing().brain.decay()
    return f"Removed as faded. Files, errors and tools: {pruned.neurons}. Links: {pruned.synapses}."


def _on_its_subject(caller: TokenCaller, headline: str) -> list[str]:
    """An error that nobody pasted may have been talked about in other words."""
    found = briefing.context(caller.ctx, headline, _NEAR_TOKENS).text
    return ["No memory quotes it. A search for it finds:", found] if found else []


def _written(caller: TokenCaller, saved: Written) -> str:
    memory = saved.memory
    readers = _readers(visible_to(saved.private_to))
    said = {
        "created": f"Created memory {memory.id}. {readers}",
        "matched": f"Matched memory {memory.id}, which already says that. {readers}",
        "updated": f"Updated memory {memory.id} to version {memory.version}. {readers}",
        "proposed": f"Memory {memory.amends} is unchanged: your change is proposal {memory.id}. "
        "Only you and its reviewers can see that until a member confirms it.",
    }[saved.outcome]
    masked = "Secrets in it are masked." * is_masked(memory)
    return " ".join(filter(None, [said, masked, _out_of_force(caller, saved.stored)]))


def _asking(caller: TokenCaller, older: list[Stored]) -> list[str]:
    """Show the older memories that a new one seems to change, and how to settle each."""
    if not older:
        return []
    ctx = caller.ctx
    entries = (fence.memory(ctx, one, excerpt_of(one.memory, length=_PASSAGE)) for one in older)
    lines = ["It looks like a change to what follows, which still stands.", fence.fenced(entries)]
    for one in older:
        cure = f"only a member can replace it. {_PROPOSE}"
        if supersede.is_replaceable(ctx, one):
            cure = f"call memory_save again, with the same text and replaces={one.memory.id}."
        lines.append(f"If #{one.memory.id} no longer holds, {cure}")
    return lines


def _out_of_force(caller: TokenCaller, stored: Stored) -> str:
    memory = stored.memory
    if memory.replaced_by is None:
        return ""
    newest = history.last_successor(caller.ctx, stored).memory
    if history.is_outdated(newest):
        return f"Memory {memory.id} no longer holds: it is outdated, and search leaves it out."
    return f"Memory {memory.id} no longer holds: it was replaced by #{newest.id}."


def _audience(caller: TokenCaller, channel: str | None) -> str:
    if channel is None:
        return PUBLIC
    known = caller.ctx.channel_by_ref(validation.channel(channel))
    return known.ref if known and known.audience else PUBLIC


def _readers(audience: str) -> str:
    if audience == PUBLIC:
        return "Everyone on the team can see it."
    return f"Only those who can read {audience} can see it."


def _relative(paths: list[str] | None) -> list[str]:
    if any(map(_ABSOLUTE.match, paths or ())):
        message = "An absolute path means nothing on another machine. Give paths from the"
        raise InvalidInputError("files", "malformed", f"{message} repository's root.")
    return paths or []


def _suggested(found: Iterable[Suggestion], project: str | None) -> str:
    """A file of another project says which, lest it be looked for in this one."""
    return fence.fenced(
        fence.suggestion(
            one
            if one.project in (None, project)
            else replace(one, name=f"{one.name} in {one.project}")
        )
        for one in found
    )
