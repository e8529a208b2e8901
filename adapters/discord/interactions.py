"""Acknowledges Discord's interactions within its three seconds, and hands them to the bot."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeVar

import discord
from discord import InteractionType
from discord.app_commands import Choice

from adapters.discord import commands, direct, messages, render
from adapters.discord.directory import Directory, Room, place_of
from bot import errors, events
from bot.dispatch import requests
from bot.locales import Translator, language_of_locale
from bot.platform import ACK_SECONDS, Listener
from bot.queue.codec import Packed
from bot.replies import Form, Reply, opens_form
from memory_core.config import Config

T = TypeVar("T")
Json = dict[str, Any]

# A modal or a list of choices can't be deferred.
_DEADLINE_SECONDS = 2.3


@dataclass(frozen=True, slots=True)
class Responder(Packed):
    """`original` is the interaction's own message: our private placeholder, or the one pressed."""

    token: str
    original: Literal["placeholder", "private", "public"]


class Interactions:
    def __init__(
        self, config: Config, directory: Directory, servers: direct.Servers, listener: Listener
    ) -> None:
        self._config, self._directory, self._listener = config, directory, listener
        self._servers = servers
        # Apart, so that searches waiting on a model can't make a form miss its deadline.
        self._work, self._urgent = ThreadPoolExecutor(64), ThreadPoolExecutor(8)
        self._deferring: dict[str, asyncio.Event] = {}

    async def take(self, interaction: discord.Interaction) -> None:
        data: Json = dict(interaction.data or {})
        data["custom_id"], server = direct.untag(data.get("custom_id", ""))
        room, is_direct = interaction.channel, isinstance(interaction.channel, discord.DMChannel)
        guild = await self._server(interaction, server)
        if isinstance(guild, Reply):
            await self._answer(interaction, guild)
            return
        if is_direct and data["custom_id"] == direct.CHOOSE:
            await self._choose(interaction, guild)
            return
        place = (
            place_of(room)
            if isinstance(room, Room)
            else events.Place(str(guild.id), str(interaction.channel_id))
        )
        self._directory.saw(interaction.user)
        pressed = interaction.message if interaction.type == InteractionType.component else None
        original: Literal["placeholder", "private", "public"] = "placeholder"
        if pressed:
            original = "private" if pressed.flags.ephemeral or is_direct else "public"
        asked: Json = {
            "id": str(interaction.id),
            "place": place,
            "author": events.Author(str(interaction.user.id), interaction.user.display_name),
            "responder": Responder(interaction.token, original).pack(),
            "language": language_of_locale(interaction.locale.value),
        }
        request = self._request(interaction.type, data, asked, guild)
        if interaction.type == InteractionType.autocomplete:
            assert isinstance(request, events.Command)
            choices = await self._in_time(lambda: self._listener.suggest(request)) or []
            await interaction.response.autocomplete(
                [Choice(name=render.verbatim(name, 100), value=value) for name, value in choices]
            )
        elif isinstance(request, events.Click) and opens_form(request.action):
            form = await self._in_time(lambda: self._listener.form(request))
            if isinstance(form, Form):
                action = direct.tag(form.action, place.server) if is_direct else form.action
                await interaction.response.send_modal(render.modal(replace(form, action=action)))
            else:
                await self._answer(
                    interaction, form or Reply(self._translator(interaction)("error.slow"))
                )
        else:
            await self._hand_over(interaction, request, thinking=pressed is None)

    async def acknowledged(self, token: str) -> None:
        """A reply can be ready before the first response, and Discord would not know its token."""
        if deferred := self._deferring.get(token):
            await deferred.wait()

    async def _server(self, interaction: discord.Interaction, named: str) -> discord.Guild | Reply:
        room, say = interaction.channel, self._translator(interaction)
        if isinstance(room, discord.DMChannel):
            return await self._servers.find(interaction.user.id, say, named)
        return room.guild if isinstance(room, Room) else Reply(say("error.not_served"))

    async def _choose(self, interaction: discord.Interaction, guild: discord.Guild) -> None:
        waiting = self._servers.choose(interaction.user.id, guild)
        told = Reply(self._translator(interaction)("servers.chosen", name=guild.name))
        await interaction.response.edit_message(
            content=render.pages(told, most=1)[0].content, view=None
        )
        if waiting and (asked := messages.read_direct(waiting, guild)):
            await asyncio.wrap_future(self._listener.hear(asked))

    async def _hand_over(
        self, interaction: discord.Interaction, request: events.AnyRequest, *, thinking: bool
    ) -> None:
        loop, taken = asyncio.get_running_loop(), asyncio.Event()
        self._deferring[interaction.token] = asyncio.Event()
        handled = loop.run_in_executor(
            self._work, self._listener.handle, request, lambda: loop.call_soon_threadsafe(taken.set)
        )
        try:
            with suppress(TimeoutError):
                await asyncio.wait_for(taken.wait(), ACK_SECONDS)
            if taken.is_set():
                await interaction.response.defer(ephemeral=True, thinking=thinking)
            else:
                notice = errors.not_yet(self._translator(interaction), requests.typed(request))
                await self._answer(interaction, notice)
        finally:
            self._deferring.pop(interaction.token).set()
        await handled

    def _request(
        self, kind: InteractionType, data: Json, asked: Json, guild: discord.Guild
    ) -> events.AnyRequest:
        if kind == InteractionType.component:
            return events.Click(**asked, action=data["custom_id"])
        if kind == InteractionType.modal_submit:
            values = dict(_inputs(data["components"]))
            return events.FormSubmitted(**asked, action=data["custom_id"], values=values)
        if data.get("type") == commands.MESSAGE:
            return events.SaveRequested(**asked, message_id=str(data["target_id"]))
        name = data["name"].removeprefix(f"{self._config.command_prefix}-")
        options = data.get("options") or []
        if kind == InteractionType.autocomplete:
            options = [option for option in options if option.get("focused")]
        text = messages.decode(commands.arguments(name, options), guild, keep_ids=True)
        return events.Command(**asked, name=name, text=text)

    async def _in_time(self, work: Callable[[], T]) -> T | None:
        pending = asyncio.get_running_loop().run_in_executor(self._urgent, work)
        try:
            return await asyncio.wait_for(pending, _DEADLINE_SECONDS)
        except TimeoutError:
            return None

    def _translator(self, interaction: discord.Interaction) -> Translator:
        language = language_of_locale(interaction.locale.value) or self._config.language
        return Translator(language, self._config.command_prefix)

    @staticmethod
    async def _answer(interaction: discord.Interaction, reply: Reply) -> None:
        if interaction.type == InteractionType.autocomplete:
            await interaction.response.autocomplete([])
            return
        (page,) = render.pages(reply, most=1)
        view = page.view or discord.utils.MISSING
        await interaction.response.send_message(
            page.content, embeds=page.embeds, view=view, ephemeral=True
        )


def _inputs(components: list[Json]) -> Iterator[tuple[str, str]]:
    for component in components:
        if "custom_id" in component:
            yield component["custom_id"], component.get("value") or ""
        inner = (
            [component["component"]] if "component" in component else component.get("components")
        )
        yield from _inputs(inner or [])
