"""The question before an erasure and the word after it, whoever's words they are."""

from dataclasses import asdict

from bot.calls import Call
from bot.errors import UsageError
from bot.locales import Translator
from bot.replies import Button, Reply
from bot.threads import summary
from memory_core.privacy import inventory
from memory_core.privacy.inventory import Counts
from memory_core.privacy.subjects import Subject


def require_private(call: Call, command: str) -> None:
    if call.is_public:
        raise UsageError("privacy.private_only", command=command)


def ask(call: Call, subject: Subject, question: str, action: str, *, note: str) -> Reply:
    """The buttons are `action` followed by 0, to erase, or by 1, to anonymise."""
    say, counts = call.say, inventory.count(call.ctx, subject)
    label = say("privacy.button.erase_any")
    if counts.total:
        label = say("privacy.button.erase", count=counts.total)
    return Reply(
        "\n".join([question, *(_lines(counts, say) or [say("privacy.none_found")])]),
        note=f"{note} {say('privacy.or_anonymise')}",
        buttons=(
            Button(label, f"{action}:0", "danger"),
            Button(say("privacy.button.anonymise"), f"{action}:1"),
            Button(say("form.cancel"), "privacy-cancel"),
        ),
    )


def carry_out(call: Call, subject: Subject, *, anonymise: bool) -> Reply:
    counts = summary.erase_and_refresh(
        call.ctx, subject, anonymise=anonymise, installation=call.installation
    )
    told = call.say("privacy.anonymised" if anonymise else "privacy.erased")
    told += f" {call.say('privacy.touched')}" if counts.total else ""
    return Reply(
        "\n".join([told, *_lines(counts, call.say)]),
        note=call.say("privacy.afterwards"),
        in_place=True,
    )


def _lines(counts: Counts, say: Translator) -> list[str]:
    return [
        f"• {say(f'privacy.count.{kind}', count=count)}"
        for kind, count in asdict(counts).items()
        if count
    ]
