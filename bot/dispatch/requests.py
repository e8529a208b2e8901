"""Takes a command, click, form or mention to its handler, and the answer back to the asker."""

import time
from contextlib import suppress
from dataclasses import replace
from functools import partial

from bot import calls, errors
from bot.calls import Call
from bot.commands import actions, catalogue, save
from bot.dispatch import mentions, questions
from bot.events import Author, Click, Command, FormSubmitted, Message, Place, Request, SaveRequested
from bot.installation import Desk
from bot.locales import Voice
from bot.queue import codec, outbox
from bot.replies import Reply, Target
from memory_core.errors import RelembraError
from memory_core.model import Language
from memory_core.store.queue.jobs import Job


def writes(request: Request) -> bool:
    """Reads are answered on the spot; only writes need the queue's promise."""
    if isinstance(request, Command):
        return catalogue.writes(request.name)
    return actions.writes(request.action) if isinstance(request, Click) else True


def must_wait(desk: Desk, author: Author) -> int:
    """Count a request. Past the rate limit, return the seconds until the next one is taken."""
    limit, holder = desk.ctx.settings().rate_limit, (desk.ctx.workspace_id, author.id)
    wait = desk.allowances.spend(holder, limit) if limit else 0
    # An admin must be able to clear up after a flood, or to raise the limit.
    if wait and author.kind == "person" and calls.standing(desk, author.id, ())[0] == "admin":
        return 0 if desk.restriction(author) != "blocked" else wait
    return wait


def say_slow_down(desk: Desk, author: Author, place: Place, wait: int) -> None:
    """For all to read, so at most once in five minutes, or the bot would join in the flood."""
    channel = desk.known_channel(place.channel)
    say = desk.channel_voice(channel.id if channel else 0)
    reply = Reply(f"{author.name}: {say('limit.wait', count=wait)}")
    outbox.post(desk, f"slow:{author.id}:{time.time() // 300}", reply, Target(place), unasked=True)


def respond(call: Call, request: Request) -> Reply | None:
    match request:
        case Command():
            return catalogue.run(call, request.name, request.text)
        case Click():
            return actions.press(call, request.action)
        case FormSubmitted():
            return actions.submit(call, request.action, request.values)
    assert isinstance(request, SaveRequested)
    return save.save_message(call, request.place, request.message_id)


def target_for(call: Call, reply: Reply) -> Target:
    return replace(call.target, replace=reply.in_place and not call.is_public)


def answer_now(desk: Desk, request: Request) -> tuple[Reply | None, Target]:
    call = calls.for_request(desk, request)
    reply = respond(call, request)
    return reply, target_for(call, reply) if reply else call.target


def on_request(desk: Desk, job: Job) -> None:
    request = codec.load_event(job.payload)
    assert isinstance(request, Request)
    if isinstance(request, SaveRequested) and request.responder is None:
        # A reaction is answered in the message's thread, which the event does not name.
        message = desk.platform.message(request.place, request.message_id)
        if message is None:
            return
        request = replace(request, place=message.place)
    call = calls.for_request(desk, request)
    if reply := respond(call, request):
        outbox.post(desk, call.cause, reply, target_for(call, reply))


def on_mention(desk: Desk, job: Job) -> None:
    message = codec.load(Message, job.payload["event"])
    if job.attempts == 1 and (wait := must_wait(desk, message.author)):
        say_slow_down(desk, message.author, message.place, wait)
        return
    call = calls.for_message(desk, message)
    prefix, in_thread = desk.ctx.config.command_prefix, message.place.thread is not None
    is_chat_link = partial(desk.platform.parse_link, message.place.server)
    name, text = mentions.parse(
        message.to_bot or "",
        prefix,
        in_thread=in_thread,
        is_chat_link=is_chat_link,
        from_agent=message.author.kind != "person",
    )
    if name == mentions.QUESTION:
        questions.ask(call, text)
    elif name == mentions.NOTE:
        outbox.post(desk, call.cause, save.save_alone(call, text), call.target)
    elif reply := catalogue.run(call, name, text):
        outbox.post(desk, call.cause, reply, call.target)


def on_failure(desk: Desk, job: Job, error: Exception) -> None:
    event = codec.load_event(job.payload)
    assert isinstance(event, Request | Message)
    if isinstance(event, Message):
        reply, target = errors.explain(error, _voice(desk, event, None)), Target(event.place)
    else:
        reply = errors.explain(error, voice_for(desk, event), typed=typed(event))
        target = Target(event.place, event.responder, event.author.id)
    outbox.post(desk, f"failed:{job.id}", reply, target)


def typed(request: Request) -> str:
    """The text that a request wanted stored."""
    if isinstance(request, FormSubmitted):
        return "\n\n".join(filter(None, request.values.values()))
    if isinstance(request, Command) and request.name in ("save", "update"):
        return "" if request.text.strip(" #").isdigit() else request.text.strip()
    return ""


def voice_for(desk: Desk, request: Request) -> Voice:
    """The asker's language, as far as can be told while something is failing."""
    language = request.language if request.responder else None
    if request.responder and not language:
        with suppress(RelembraError):
            among: frozenset[str] = frozenset()
            language = desk.platform.access(request.author.id, request.place, among=among).language
    return _voice(desk, request, language)


def _voice(desk: Desk, event: Request | Message, language: Language | None) -> Voice:
    with suppress(RelembraError):
        channel = desk.known_channel(event.place.channel)
        return desk.voice(language or desk.ctx.settings(channel.id if channel else 0).language)
    return desk.voice(language or desk.ctx.config.language)
