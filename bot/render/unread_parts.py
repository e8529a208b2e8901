"""Tells whoever saves a message or a thread which parts of it were not read."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from bot.events import Unread
from bot.locales import Translator
from bot.queue import codec
from bot.render import cards
from bot.replies import Reply

_NAMED = 3


def told(reply: Reply, parts: Iterable[Unread], say: Translator) -> Reply:
    """A sentence for each kind. It never says why a share was refused, or whose it was."""
    missed = list(parts)
    names = [f"`{cards.code(codec.clean(part.name))}`" for part in missed if part.name.strip()]
    listed = ", ".join(names[:_NAMED] + ["…"] * (len(names) > _NAMED))
    sentences = (
        say(f"unread.{'named' if kind == 'file' and names else kind}", count=count, names=listed)
        for kind, count in Counter(part.kind for part in missed).items()
    )
    return replace(reply, text=f"{reply.text}\n{' '.join(sentences)}") if missed else reply
