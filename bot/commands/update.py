"""`/memory-update`, and the Edit form."""

import re
from dataclasses import replace

from bot.calls import Call
from bot.commands import arguments, filters, outdated, save
from bot.commands.spec import Param, Spec
from bot.errors import UsageError, verbatim
from bot.render import cards, unread_parts
from bot.replies import Button, Card, Field, Form, Reply
from bot.threads import ending_question, summary
from memory_core.admin import open_channels, quota
from memory_core.memories import forms, read, thread_summary, write
from memory_core.memories.edit_conflicts import Fields, Seen
from memory_core.memories.forms import ClashError
from memory_core.memories.history import is_outdated
from memory_core.memories.write import Written
from memory_core.model import Memory
from memory_core.validation import MAX_QUESTION, Change

_THIS = re.compile(r"^(?:isso|o resumo|a[ií]|this|it|the summary)?[.!?\s]*$", re.IGNORECASE)
# In "corrige 1 coisa: …" the number is no id.
_COUNTED = re.compile(r"(?:coisa|detalhe|ponto|erro|thing|detail|point)s?\s*[:,]", re.IGNORECASE)


def run(call: Call, text: str) -> Reply:
    found = arguments.split_id(text)
    if found is None:
        return refresh(call, _summary_here(call, text))
    memory_id, correction = found
    if not correction:
        return refresh(call, memory_id)
    return correct(call, read.peek(call.ctx, memory_id).memory, arguments.as_prose(correction))


def correct(call: Call, before: Memory, content: str) -> Reply:
    return _report(call, before, write.update(call.ctx, before.id, Change(content=content)))


def refresh(call: Call, memory_id: int) -> Reply:
    """Sum the thread up again, and show what that changed."""
    say, before = call.say, read.peek(call.ctx, memory_id)
    if before.memory.replaced_by is not None:
        return outdated.what_stands(call, before)
    if before.memory.origin != "summary" or before.thread_id is None:
        edit = cards.edit_button(memory_id, say)
        return Reply(say("update.no_summary", id=memory_id), buttons=(edit,))
    thread, _ = thread_summary.with_thread(call.ctx, before.thread_id)
    channel = call.installation.channel_of(thread)
    if (
        not channel.ref.startswith(call.installation.ref(""))
        or channel.server != call.installation.server
    ):
        raise UsageError("update.elsewhere", id=memory_id)
    if not open_channels.is_inside(call.ctx, channel.id):
        raise UsageError("opening.talk_is_private", id=memory_id)
    talk = summary.fetch(call.installation, thread)
    after = summary.store(call.ctx, call.installation, talk) or before
    rewritten = after.memory.version != before.memory.version
    if not after.memory.proposed:
        thread_summary.vouch(call.ctx, after, rewritten=rewritten)
        summary.improve_soon(call.installation, after)
    if rewritten:
        text = f"{say('save.updated', id=memory_id)} {cards.who_sees(channel, say)}"
        shown = cards.changes(before.memory.content, after.memory.content, say)
    else:
        text = say("update.current", id=memory_id)
        shown = (Card(title=after.memory.title, body=after.memory.content),)
    reply = Reply(
        text,
        cards=shown,
        buttons=(cards.open_button(after, say),),
        note=summary.writer_note(call.ctx, after, say, bettering=quota.may_ask(call.ctx)),
        cites=(memory_id,),
    )
    reply = ending_question.added(
        call.installation, reply, after, say, call.target, call.cause, shows_summary=not rewritten
    )
    return unread_parts.told(reply, talk.unread, say)


def edit_form(call: Call, memory_id: int) -> Form:
    """A text too long for the platform's form is left out of it, never cut."""
    say, memory = call.say, read.peek(call.ctx, memory_id).memory
    limit = call.installation.platform.form_limit
    asked = Field(
        "question",
        say("form.question"),
        memory.question or "",
        multiline=True,
        required=False,
        max_length=min(limit, MAX_QUESTION),
    )
    fields = (
        *([asked] if memory.question else []),
        Field("title", say("form.title"), memory.title),
        Field("content", say("form.content"), memory.content, multiline=True, max_length=limit),
        Field("category", say("form.category"), memory.category, max_length=50),
        Field("tags", say("form.tags"), ", ".join(memory.tags), required=False, max_length=1000),
    )
    fitting = tuple(field for field in fields if len(field.value) <= field.max_length)
    title = say("form.edit", id=memory_id)
    seen = Seen.of(memory)
    action = f"edit:{memory_id}:{seen.version}:{seen.checksum}"
    return Form(title, action, fitting, say("form.submit"), say("form.cancel"))


def submit_edit(
    call: Call, values: dict[str, str], memory_id: int, version: int, checksum: int
) -> Reply:
    seen = Seen(version, checksum)
    before, typed = read.peek(call.ctx, memory_id).memory, dict(values)
    if typed.get("category", before.category) != before.category:
        typed["category"] = filters.category(typed["category"])
    try:
        saved = forms.save(call.ctx, memory_id, typed, seen=seen, combine=True)
    except ClashError as error:
        return _clashed(call, error, typed)
    reply = _report(call, before, saved)
    if saved.outcome == "updated" and version != before.version:
        return replace(reply, text=f"{reply.text} {call.say('editing.combined')}")
    return reply


def _clashed(call: Call, error: ClashError, typed: dict[str, str]) -> Reply:
    """Each field that they changed is handed back whole, after theirs if the two clash."""
    say, memory_id, clashes = call.say, error.current.id, error.merged.clashes
    base, shown = error.base.as_form() if error.base else {}, []
    for name, now in Fields.of(error.current).as_form().items():
        field = say(f"console.field.{name}")
        if theirs := [clash.theirs for clash in clashes if clash.field == name]:
            shown.append(verbatim("\n…\n".join(theirs), say("editing.theirs", field=field)))
        if name in typed and (theirs or typed[name] not in (base.get(name), now)):
            shown.append(verbatim(typed[name], say("editing.mine", field=field)))
    return Reply(
        say("editing.clash", id=memory_id),
        cards=tuple(shown),
        buttons=(cards.edit_button(memory_id, say),),
        cites=(memory_id,),
    )


def _report(call: Call, before: Memory, saved: Written) -> Reply:
    memory_id = before.id
    if saved.outcome == "matched":
        return Reply(call.say("update.same", id=memory_id))
    reply = save.report(call, saved)
    if saved.outcome != "updated":
        return reply
    history = Button(call.say("button.history"), f"history:{memory_id}")
    if is_outdated(before):
        # No Undo, which would put the outdated text back in force.
        key = "outdated.is_outdated" if saved.memory.replaced_by else "outdated.reinstated"
        text = f"{reply.text} {call.say(key, id=memory_id)}"
        return replace(reply, text=text, buttons=(history,))
    undo = Button(call.say("button.undo"), f"undo-edit:{memory_id}:{saved.memory.version}")
    return replace(reply, buttons=(undo, history))


def _summary_here(call: Call, text: str) -> int:
    """With no id, the summary of this thread, or of the one linked."""
    place = call.place
    if linked := call.installation.platform.parse_link(place.server, text.strip("<> ")):
        place = replace(linked[0], thread=linked[0].thread or linked[1])
    elif text.strip():
        raise UsageError("error.which_memory", command="update")
    channel = call.installation.known_channel(place.channel)
    if channel and open_channels.is_inside(call.ctx, channel.id) and place.thread:
        found = thread_summary.of_named_thread(call.ctx, channel.id, place.thread)
        if found:
            return found.memory.id
    raise UsageError("error.which_memory", command="update")


def _parses(text: str) -> bool:
    found = arguments.split_id(text)
    return not text or bool(found and not text.endswith("?") and not _COUNTED.match(found[1]))


SPEC = Spec(
    "update",
    run,
    group="main",
    params=(Param("id", required=True, suggest=arguments.suggest_memories), Param("text")),
    aliases=("atualiza", "atualizar", "atualize", "corrige", "corrigir", "corrija"),
    writes=True,
    tidy=lambda text: _THIS.sub("", arguments.without_courtesy(text)),
    parses=_parses,
)
