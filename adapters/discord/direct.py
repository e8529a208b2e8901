"""Finds the server that a direct message is about, since Discord gives it none."""

import asyncio
from dataclasses import replace

import discord

from adapters.cache import Cache
from adapters.discord.directory import Directory
from bot.locales import Translator
from bot.replies import Button, Reply
from memory_core.config import Config

CHOOSE = "server"
# What a person sends to choose again.
CHOOSING_WORDS = ("server", "servidor")

_MOST_BUTTONS = 25
_CHOICE_SECONDS, _QUESTION_SECONDS = 30 * 86_400, 900


class Servers:
    """A choice is only a convenience, so it is not stored: after a restart they are asked again."""

    def __init__(self, config: Config, client: discord.Client, directory: Directory) -> None:
        self._config, self._client, self._directory = config, client, directory
        self._chosen: Cache[int] = Cache(_CHOICE_SECONDS)
        # By person, the message that awaits their choice.
        self.waiting: Cache[discord.Message | None] = Cache(_QUESTION_SECONDS)

    async def find(self, user: int, say: Translator, named: str = "") -> discord.Guild | Reply:
        """The server `named` by a button, the one chosen, or their only one; else what to say."""
        wanted = named or str(self._chosen.peek(user) or "")
        if wanted and (shared := await self._shared(user, wanted)):
            return shared[0]
        if named:
            return Reply(say("servers.gone"))
        shared = await self._shared(user)
        return shared[0] if len(shared) == 1 else _question(shared, say)

    async def ask(self, user: int, say: Translator) -> Reply:
        return _question(await self._shared(user), say)

    def choose(self, user: int, guild: discord.Guild) -> discord.Message | None:
        """Return the message that was waiting for this."""
        self._chosen.put(user, guild.id)
        message = self.waiting.peek(user)
        self.waiting.put(user, None)
        return message

    async def _shared(self, user: int, only: str = "") -> list[discord.Guild]:
        served = [
            guild
            for guild in self._client.guilds
            if only in ("", str(guild.id)) and not guild.unavailable
            if self._config.workspace_for("discord", str(guild.id))
        ]
        members = await asyncio.gather(*(self._directory.member(one, user) for one in served))
        return [member.guild for member in members if member]


def tag(action: str, server: str) -> str:
    """A button keeps to the server that its memory is in, whichever is chosen later."""
    return f"{action}@{server}"


def untag(action: str) -> tuple[str, str]:
    bare, _, server = action.partition("@")
    return bare, server


def tagged(reply: Reply, server: str) -> Reply:
    def each(buttons: tuple[Button, ...]) -> tuple[Button, ...]:
        return tuple(replace(one, action=tag(one.action, server)) for one in buttons)

    cards = tuple(replace(card, buttons=each(card.buttons)) for card in reply.cards)
    return replace(reply, cards=cards, buttons=each(reply.buttons))


def _question(shared: list[discord.Guild], say: Translator) -> Reply:
    buttons = (Button(one.name, tag(CHOOSE, str(one.id))) for one in shared[:_MOST_BUTTONS])
    return Reply(say("servers.which" if shared else "servers.none"), buttons=tuple(buttons))
