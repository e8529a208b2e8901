"""A cure as the next step to take, for people and for agents."""

from bot.locales import Translator
from memory_core.hebbian.results import Fix

_ENGLISH = Translator("en", "")


def next_step(fix: Fix, say: Translator = _ENGLISH) -> str:
    """Empty for a fix that has no steps."""
    steps = [
        say("cure.root" if step.name == "." else f"cure.step.{step.kind}", name=step.name)
        for step in fix.steps
    ]
    return say("cure.next", steps=say("cure.then").join(steps)) if steps else ""


def tally(fix: Fix, say: Translator = _ENGLISH) -> list[str]:
    """How it has fared, if hooks saw it tried."""
    if fix.failed:
        return [say("cure.mixed", worked=fix.worked, tries=fix.worked + fix.failed)]
    return [say("cure.worked", count=fix.worked)] if fix.worked else []
