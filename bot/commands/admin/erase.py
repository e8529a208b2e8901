"""`/memory-admin erase`, for a person or a channel."""

from bot.calls import Call
from bot.commands import arguments, erasures
from bot.commands.admin import target_channel
from bot.commands.spec import Buttons, Verb
from bot.errors import UsageError
from bot.replies import Reply
from memory_core.admin import people
from memory_core.privacy import subjects


def _ask(call: Call, text: str) -> Reply:
    erasures.require_private(call, "admin erase")
    if not (text := text.strip().rstrip(".")):
        raise UsageError("erase.which")
    return (_ask_channel if text.startswith(("#", "<#")) else _ask_person)(call, text)


def _ask_channel(call: Call, text: str) -> Reply:
    say, channel = call.say, target_channel.by_name(call, text)
    return erasures.ask(
        call,
        subjects.channel(call.ctx, channel.id),
        say("erase.sure_channel", channel=channel.name),
        f"erase-channel:{channel.id}",
        note=say("erase.channel_note"),
    )


def _ask_person(call: Call, text: str) -> Reply:
    say, person = call.say, arguments.person(call, text)
    subject = subjects.person(call.ctx, person.identity)
    actor_id = people.id_of(call.ctx, person.identity)
    question, note = say("erase.sure_person", name=person.name), say("privacy.everywhere")
    return erasures.ask(call, subject, question, f"erase-person:{actor_id}", note=note)


def _erase_channel(call: Call, channel_id: int, anonymise: int) -> Reply:
    subject = subjects.channel(call.ctx, channel_id)
    return erasures.carry_out(call, subject, anonymise=bool(anonymise))


def _erase_person(call: Call, actor_id: int, anonymise: int) -> Reply:
    if not call.is_admin:
        raise UsageError("admin.only")
    if (identity := people.identity_of(call.ctx, actor_id)) is None:
        raise UsageError("error.unknown_button")
    subject = subjects.person(call.ctx, identity)
    return erasures.carry_out(call, subject, anonymise=bool(anonymise))


VERBS = (Verb("erase", _ask, aliases=("apagar", "apaga", "anonymise", "anonymize", "anonimizar")),)
READS: Buttons = {}
WRITES: Buttons = {"erase-channel": _erase_channel, "erase-person": _erase_person}
