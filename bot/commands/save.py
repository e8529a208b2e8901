"""`/memory-save`, the message shortcut and the reaction."""

import re
from dataclasses import replace

from bot.answers import marks
from bot.calls import Call
from bot.capture import on_request, shares
from bot.commands import arguments
from bot.commands.spec import Param, Spec
from bot.errors import UsageError
from bot.events import Message, Place, Unread
from bot.queue import codec
from bot.render import cards, unread_parts
from bot.replies import Button, Card, Field, Form, Reply
from bot.threads import offers, proposals, summary
from memory_core.access import Channel
from memory_core.admin import open_channels
from memory_core.errors import NotAllowedError
from memory_core.memories import edit_conflicts, thread_summary, vectors, write
from memory_core.memories.write import Written
from memory_core.model import Draft, Stored
from memory_core.text.excerpts import excerpt

_LINK = re.compile(r"<?(https?://[^\s>]+)>?(?:\s+(.*))?", re.DOTALL)


def run(call: Call, text: str) -> Reply:
    text = arguments.as_prose(text)
    _require_access(call)
    link = _LINK.fullmatch(text)
    if link and (linked := call.installation.platform.parse_link(call.place.server, link[1])):
        place, message_id = linked
        return save_message(call, place, message_id, notes=(link[2] or "").strip())
    if call.place.thread:
        return _save_thread(call, call.channel, call.place.thread, notes=text)
    if text:
        return save_alone(call, text)
    if call.message and call.message.shares and (asking := _mention(call)):
        return _save_lone(call, call.channel, replace(asking, text=""), "")
    if call.message and call.message.reply_to:
        return save_message(call, call.place, call.message.reply_to)
    buttons = (
        Button(call.say("button.latest"), "latest", "primary"),
        Button(call.say("button.note"), "form:note"),
    )
    return Reply(call.say("save.what"), buttons=buttons)


def save_alone(call: Call, text: str) -> Reply:
    """Keep a note by itself, in a thread too."""
    _require_access(call)
    permalink = call.message.permalink if call.message else None
    draft = Draft(arguments.as_prose(text), channel=call.channel.ref, permalink=permalink)
    if not (asking := _mention(call)):
        return _save_text(call, draft)
    if asking.shares and not call.place.thread:
        return _save_lone(call, call.channel, replace(asking, text=""), draft.content)
    missed = (*asking.unread, *(Unread("share") for _ in asking.shares))
    return unread_parts.told(_save_text(call, draft), missed, call.say)


def save_message(call: Call, place: Place, message_id: str | None, *, notes: str = "") -> Reply:
    """Sum up the thread that a message is in; or keep the message itself, if it stands alone."""
    channel = _readable(call, place.channel)
    if place.thread:
        return _save_thread(call, channel, place.thread, notes=notes)
    message = call.installation.platform.message(place, message_id) if message_id else None
    if message and message.place.thread:
        return _save_thread(call, channel, message.place.thread, notes=notes)
    if message is None or not (message.text.strip() or message.shares or message.unread):
        raise UsageError("save.no_message")
    if message.author.id != call.author.id and call.installation.withholds(message):
        raise UsageError("privacy.withheld")
    return _save_lone(call, channel, message, notes)


def save_marked(call: Call, place: Place, message_id: str) -> Reply:
    """As `save_message`, but a reply to a question is kept with that question."""
    _readable(call, place.channel)
    if (marked := marks.keep(call, message_id)) is None:
        return save_message(call, place, message_id)
    memory, say = marked.stored.memory, call.say
    told = say("kept.marked", id=memory.id)
    if marked.is_partial:
        summed = save_message(call, place, message_id)
        return replace(summed, text=f"{summed.text} {told}")
    reply = Reply(
        f"{told} {cards.who_sees(call.channel, say)}",
        buttons=(cards.open_button(marked.stored, say),),
        cites=(memory.id,),
        note=cards.masking(memory, say),
    )
    return unread_parts.told(reply, marked.unread, say)


def save_latest(call: Call) -> Reply:
    """Sum up the talk since the channel was last quiet."""
    _require_access(call)
    if (run := on_request.latest_run(call)) is None:
        return Reply(call.say("summary.nothing"))
    return replace(_sum_up(call, run, notes=""), in_place=True)


def note_form(call: Call) -> Form:
    say, limit = call.say, call.installation.platform.form_limit
    fields = (
        Field("title", say("form.title"), required=False),
        Field("content", say("form.content"), multiline=True, max_length=limit),
        Field("tags", say("form.tags"), required=False),
    )
    return Form(say("form.note"), "note", fields, say("form.submit"), say("form.cancel"))


def save_note(call: Call, values: dict[str, str]) -> Reply:
    tags = edit_conflicts.tags(values.get("tags", ""))
    draft = Draft(values.get("content", ""), title=values.get("title"), tags=tags)
    return _save_text(call, replace(draft, channel=call.channel.ref))


def report(call: Call, saved: Written) -> Reply:
    """Say what became of a save or a correction, and who can see it."""
    if saved.outcome == "proposed":
        return proposals.announce(call.installation, saved.stored, call.say, call.target)
    say, channel = call.say, saved.private_to
    degraded = say("save.degraded") if vectors.is_degraded(call.ctx) else ""
    return Reply(
        f"{say(f'save.{saved.outcome}', id=saved.memory.id)} {cards.who_sees(channel, say)}",
        # A mention is free speech, so its asker is shown what was taken from it.
        cards=(Card(excerpt=excerpt(saved.memory.content)),) if call.message else (),
        cites=(saved.memory.id,),
        note=f"{cards.masking(saved.memory, say)} {degraded}".strip(),
        announces=call.announcing(saved.memory.id) if saved.outcome == "created" else None,
    )


def _require_access(call: Call) -> None:
    if not open_channels.is_inside(call.ctx, call.channel.id):
        raise NotAllowedError("write_there")


def _readable(call: Call, channel_id: str) -> Channel:
    """A link proves nothing: the asker, and whoever reads the answer, must have access there."""
    for channel in call.visible_channels().values():
        if channel.ref == call.installation.ref(channel_id) and open_channels.is_inside(
            call.ctx, channel.id
        ):
            return channel
    raise UsageError("save.no_message")


def _save_text(call: Call, draft: Draft) -> Reply:
    return report(call, write.save(call.ctx, draft))


def _mention(call: Call) -> Message | None:
    """The mention that asked, if it has more than words. The queue does not keep the rest."""
    if not (call.message and (call.message.shares or call.message.unread)):
        return None
    return call.installation.platform.message(call.message.place, call.message.id)


def _save_lone(call: Call, channel: Channel, message: Message, notes: str) -> Reply:
    whole = shares.expand(call.installation, [codec.redacted(message)])
    if said := [one for one in whole if one.text.strip()]:
        reply = report(call, on_request.keep(call.ctx, call.installation, channel, said, notes))
    elif notes:
        reply = _save_text(call, Draft(notes, channel=channel.ref, permalink=message.permalink))
    else:
        reply = Reply(call.say("unread.nothing_saved"))
    return unread_parts.told(reply, [part for one in whole for part in one.unread], call.say)


def _save_thread(call: Call, channel: Channel, name: str, *, notes: str) -> Reply:
    return _sum_up(call, on_request.thread_named(call.ctx, channel.id, name), notes=notes)


def _sum_up(call: Call, thread_id: int, *, notes: str) -> Reply:
    thread, earlier = thread_summary.with_thread(call.ctx, thread_id)
    if earlier and not earlier.memory.proposed:
        return _offer_update(call, earlier, notes)
    talk = summary.fetch(call.installation, thread, notes=notes)
    if notes and not talk.messages:
        draft = Draft(notes, channel=talk.channel.ref, thread=thread.external_id)
        return unread_parts.told(_save_text(call, draft), talk.unread, call.say)
    if talk.messages:
        offers.close_for(call, thread)
    return summary.sum_up(
        call.ctx, call.installation, talk, call.say, call.target, call.cause, notes=notes
    )


def _offer_update(call: Call, summary: Stored, notes: str) -> Reply:
    """Notes can't travel in a button, so they become a memory of their own."""
    say, memory = call.say, summary.memory
    thread_summary.vouch(call.ctx, summary)
    noted = Reply()
    if notes:
        noted = _save_text(call, Draft(notes, channel=memory.channel, thread=memory.thread))
    buttons = (
        Button(say("button.update"), f"refresh:{memory.id}", "primary"),
        cards.open_button(summary, say),
    )
    text = f"{noted.text}\n{say('summary.exists', id=memory.id)}".strip()
    return replace(noted, text=text, buttons=(*noted.buttons, *buttons))


RECALLING_VERBS = ("remember", "lembra", "lembrar", "lembre", "lembre-se")
SPEC = Spec(
    "save",
    run,
    group="main",
    params=(Param("notes"),),
    aliases=(
        *("salvar", "salva", "salve", "guarda", "guardar", "guarde"),
        *("anota", "anotar", "anote", *RECALLING_VERBS),
    ),
    writes=True,
)
