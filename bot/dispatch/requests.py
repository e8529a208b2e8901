"""Takes a command, click, form or mention to its handler, and the answer back to the asker."""

import time
from contextlib import suppress
from dataclasses import replace

from bot import calls, errors
from bot.calls import Call
from bot.commands import actions, catalogue, home, save
from bot.dispatch import routes
from bot.events import Author, Click, Command, FormSubmitted, Message, Place, Request, SaveRequested
from bot.installation import Installation
from bot.locales import Translator
from bot.queue import Job, codec, outbox
from bot.replies import Reply, Target
from memory_core.errors import RelembraError
from memory_core.model import Language


def writes(request: Request) -> bool:
    """Reads are answered on the spot; only writes need the queue's promise."""
    if isinstance(request, Command):
        return catalogue.writes(request.name)
    return actions.writes(request.action) if isinstance(request, Click) else True


def must_wait(installation: Installation, author: Author) -> int:
    """Count a request. Past the rate limit, return the seconds until the next one is taken."""
    limit, holder = (
        installation.ctx.settings().rate_limit,
        (installation.ctx.workspace_id, author.id),
    )
    wait = installation.rate_limiter.spend(holder, limit) if limit else 0
    # An admin must be able to clear up after a flood, or to raise the limit.
    if (
        wait
        and author.kind == "person"
        and calls.standing(installation, author.id, ())[0] == "admin"
    ):
        return 0 if installation.restriction(author) != "blocked" else wait
    return wait


def say_slow_down(installation: Installation, author: Author, place: Place, wait: int) -> None:
    """For all to read, so at most once in five minutes, or the bot would join in the flood."""
    say = installation.place_translator(place)
    reply = Reply(f"{author.name}: {say('limit.wait', count=wait)}")
    outbox.post(
        installation, f"slow:{author.id}:{time.time() // 300}", reply, Target(place), unasked=True
    )


def respond(call: Call, request: Request) -> Reply | None:
    match request:
        case Command():
            return catalogue.run(call, request.name, request.text)
        case Click():
            return actions.press(call, request.action)
        case FormSubmitted():
            return actions.submit(call, request.action, request.values)
    assert isinstance(request, SaveRequested)
    return save.save_marked(call, request.place, request.message_id)


def target_for(call: Call, reply: Reply) -> Target:
    return replace(call.target, replace=reply.in_place and not call.is_public)


def answer_now(installation: Installation, request: Request) -> tuple[Reply | None, Target]:
    call = calls.for_request(installation, request)
    reply = respond(call, request)
    return reply, target_for(call, reply) if reply else call.target


def on_request(installation: Installation, job: Job) -> None:
    request = codec.load_event(job.payload)
    assert isinstance(request, Request)
    if isinstance(request, SaveRequested) and request.responder is None:
        # A reaction is answered in the message's thread, which the event does not name.
        message = installation.platform.message(request.place, request.message_id)
        if message is None:
            return
        request = replace(request, place=message.place)
    call = calls.for_request(installation, request)
    if reply := respond(call, request):
        outbox.post(installation, call.cause, reply, target_for(call, reply))


def on_mention(installation: Installation, job: Job) -> None:
    message = codec.load(Message, job.payload["event"])
    if job.attempts == 1 and (wait := must_wait(installation, message.author)):
        say_slow_down(installation, message.author, message.place, wait)
        return
    call = calls.for_message(installation, message)
    if home.is_asked_for(message):
        outbox.post(installation, call.cause, home.show(call), call.target)
        return
    routes.answer(call, message)


def on_failure(installation: Installation, job: Job, error: Exception) -> None:
    event = codec.load_event(job.payload)
    assert isinstance(event, Request | Message)
    if isinstance(event, Message):
        reply, target = (
            errors.explain(error, _translator(installation, event, None)),
            calls.target_of(event),
        )
    else:
        reply = errors.explain(error, translator_for(installation, event), typed=typed(event))
        target = Target(event.place, event.responder, event.author.id)
    outbox.post(installation, f"failed:{job.id}", reply, target)


def typed(request: Request) -> str:
    """The text that a request wanted stored."""
    if isinstance(request, FormSubmitted):
        return "\n\n".join(filter(None, request.values.values()))
    if isinstance(request, Command) and request.name in ("save", "update"):
        return "" if request.text.strip(" #").isdigit() else request.text.strip()
    return ""


def translator_for(installation: Installation, request: Request) -> Translator:
    """The asker's language, as far as can be told while something is failing."""
    language = request.language if request.responder else None
    if request.responder and not language:
        with suppress(RelembraError):
            among: frozenset[str] = frozenset()
            language = installation.platform.access(
                request.author.id, request.place, among=among
            ).language
    return _translator(installation, request, language)


def _translator(
    installation: Installation, event: Request | Message, language: Language | None
) -> Translator:
    with suppress(RelembraError):
        if isinstance(event, Message):
            language = calls.language_for(installation, event)
        if language is None:
            return installation.place_translator(event.place)
    return installation.translator(language or installation.ctx.config.language)
