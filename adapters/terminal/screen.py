"""Shows replies in a terminal, and remembers their buttons."""

from collections import deque
from collections.abc import Iterator
from textwrap import shorten

from rich.console import Console
from rich.text import Text

from adapters.printing import printable
from bot.events import Message
from bot.replies import DISMISS, Button, Reply, Target
from memory_core.text.terms import fold


class Screen:
    def __init__(self, *, decorated: bool) -> None:
        """Undecorated, it prints the replies' words and nothing else."""
        self._decorated = decorated
        self._console = Console(highlight=False, soft_wrap=True)
        self._shown: deque[tuple[list[Button], Target]] = deque(maxlen=50)

    def show(self, reply: Reply, target: Target) -> None:
        if reply == DISMISS:
            return
        buttons = [*(button for card in reply.cards for button in card.buttons), *reply.buttons]
        self._shown.append((buttons, target))
        # Nothing that was typed says whom an unasked one is for.
        if self._decorated or target.private or (target.direct and not target.place.channel):
            self.print("relembra" + ("" if target.is_public else f" → {target.user}"), "bold green")
        for text, style in _lines(reply):
            indent = "  " if self._decorated else ""
            self.print("\n".join(indent + line for line in text.split("\n")), style)
        self.print("")

    def show_reaction(self, emoji: str, message: Message | None, *, removed: bool) -> None:
        on = (
            f" ({message.author.name}: {shorten(message.text, 50, placeholder='…')})"
            if message
            else ""
        )
        self.print(f"relembra {'-' if removed else '+'}{emoji}{on}\n", "green")

    def remove(self, message_id: str) -> None:
        """What is printed stays, but its buttons go."""
        for buttons, target in self._shown:
            if target.message_id == message_id:
                buttons.clear()

    def print(self, text: str, style: str = "") -> None:
        self._console.print(Text(printable(text), style))

    def find_button(self, user: str, label: str) -> tuple[Button, Target] | None:
        """The latest button so labelled that `user` was shown; `Open 2` is the second `Open`."""
        wanted = fold(label).strip("[] ")
        name, _, number = wanted.rpartition(" ")
        for buttons, target in reversed(self._shown):
            if not target.is_public and target.user != user:
                continue
            found = [button for button in buttons if fold(button.label).startswith(wanted)]
            if not found and number.isdecimal() and len(number) < 3 and int(number):
                found = [one for one in buttons if fold(one.label) == name][int(number) - 1 :]
            if found:
                return found[0], target
        return None


def _lines(reply: Reply) -> Iterator[tuple[str, str]]:
    parts = [(reply.text, "")]
    for card in reply.cards:
        links = "  ".join(f"{link.label}: {link.url}" for link in card.links)
        parts += [
            (card.title, "bold underline" if card.is_heading else "bold"),
            (card.excerpt, ""),
            (card.body, ""),
            *((str(line), "") for line in card.lines),
        ]
        parts += [(card.footer, "dim"), (links, "dim"), (_labels(card.buttons), "cyan")]
    parts += [(reply.note, "dim"), (_labels(reply.buttons), "cyan")]
    return (part for part in parts if part[0])


def _labels(buttons: tuple[Button, ...]) -> str:
    return " ".join(f"[{button.label}]" for button in buttons)
