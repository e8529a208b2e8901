"""Sends replies and reactions: in public, through an interaction, or by direct message."""

import asyncio
import secrets
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any

import discord
from aiohttp import ClientHandlerType, ClientRequest, ClientResponse
from discord.http import Route, handle_message_parameters

from adapters.discord import direct, directory, render
from adapters.discord.client import Onlooker
from adapters.discord.interactions import Responder
from bot.events import Place
from bot.platform import (
    PlatformError,
)
from bot.replies import DISMISS, Reply, Target

_PRIVATE_MESSAGES, _PUBLIC_MESSAGES = 4, 2
# The library holds a request back, before its first try, if it knows that the limit is used up.
_HELD_BACK_SECONDS = 0.5
# Discord knows a nonce for a few minutes. After that, a reply that got through is looked for.
_NONCE_LIFE, _RESENT_AMONG, _CLOCK_SKEW = timedelta(minutes=1), 200, timedelta(seconds=10)
_MESSAGES = "/channels/{channel_id}/messages"
_HOOK = "/webhooks/{webhook_id}/{webhook_token}"
# Unknown Webhook, and Invalid Webhook Token.
_EXPIRED = (10015, 50027)
_EPHEMERAL = discord.MessageFlags(ephemeral=True)
_NO_PINGS = discord.AllowedMentions.none()


async def send(client: Onlooker, reply: Reply, target: Target) -> str | None:
    place = target.place
    if reply == DISMISS:
        await _dismiss(client, target)
        return None
    if target.direct or await client.directory.direct(place.channel):
        reply = direct.tagged(reply, place.server)
    if target.responder:
        await _confide(client, reply, target)
        return None
    if target.direct and not place.channel:
        target = replace(target, place=Place(place.server, await _open_direct(client, target)))
    return await _post(client, reply, target)


async def posted(client: Onlooker, reply: Reply, target: Target) -> dict[int, str]:
    """The pages that got through, by number. The history has no nonces, so by their words."""
    pages = render.pages(reply, most=_PUBLIC_MESSAGES)
    room = client.get_partial_messageable(int(target.place.thread or target.place.channel))
    since = target.queued_at and target.queued_at - _CLOCK_SKEW
    found: dict[int, str] = {}
    with suppress(discord.NotFound, discord.Forbidden):
        async for raw in room.history(limit=_RESENT_AMONG, after=since):
            for number, page in enumerate(pages if raw.author == client.user else ()):
                if _wording(raw.content, raw.embeds) == _wording(page.content, page.embeds):
                    found.setdefault(number, str(raw.id))
    return found


async def react(
    client: Onlooker, place: Place, message_id: str, emoji: str, *, remove: bool
) -> None:
    room = await client.directory.room_at(place)
    # A thread made from a message leaves that message in the parent channel.
    if isinstance(room, discord.Thread) and place.thread == message_id:
        room = room.parent if isinstance(room.parent, discord.TextChannel) else room
    # Not left for Discord to refuse: too many refusals get this address blocked.
    allowed = room if room and (remove or directory.can_react(room)) else None
    if (where := allowed or await client.directory.direct(place.channel)) is None:
        raise PlatformError("The bot may not react there.", permanent=True)
    http = client.http
    await (http.remove_own_reaction if remove else http.add_reaction)(where.id, message_id, emoji)


def takes_original(target: Target) -> bool:
    """Whether a private reply goes into the interaction's own message, which can be edited."""
    original = Responder.unpack(target.responder or "").original
    return original == "placeholder" or (original == "private" and target.replace)


async def _open_direct(client: Onlooker, target: Target) -> str:
    return str((await client.create_dm(discord.Object(int(target.user or 0)))).id)


async def _post(client: Onlooker, reply: Reply, target: Target) -> str | None:
    room_id = int(target.place.thread or target.place.channel)
    if target.replace and target.message_id:
        where: Any = {"channel_id": room_id, "message_id": target.message_id}
        route = Route("PATCH", f"{_MESSAGES}/{{message_id}}", **where)
        await _say(client, target, route, render.pages(reply, most=1)[0])
        return target.message_id
    is_late = target.queued_at and datetime.now(UTC) - target.queued_at > _NONCE_LIFE
    earlier = await posted(client, reply, target) if target.again and is_late else {}
    answers: dict[str, Any] = {}
    # Discord refuses a reply to a message from whoever may not read the history.
    room = await client.directory.room_at(target.place) if target.beneath else None
    if room and directory.can_read_history(room):
        asked = {"message_id": target.beneath, "fail_if_not_exists": False}
        answers["message_reference"] = asked
    sent = [
        earlier.get(number)
        or await _say(
            client,
            target,
            Route("POST", _MESSAGES, channel_id=room_id),
            page,
            **answers,
            flags=discord.MessageFlags(
                suppress_embeds=not page.embeds, suppress_notifications=target.silent
            ),
            # For some minutes, Discord answers a known nonce with the message that had it.
            nonce=f"{target.key}-{number}" if target.key else secrets.token_hex(10),
        )
        for number, page in enumerate(render.pages(reply, most=_PUBLIC_MESSAGES))
    ]
    return sent[0]


async def _confide(client: Onlooker, reply: Reply, target: Target) -> None:
    """Once the token has expired, a bare notice goes by direct message; nothing else does."""
    try:
        await _whisper(client, reply, target)
    except discord.HTTPException as error:
        bare = not (reply.cards or reply.buttons or reply.cites)
        if error.code not in _EXPIRED or not bare or target.user is None:
            raise
        route = Route("POST", _MESSAGES, channel_id=await _open_direct(client, target))
        await _say(client, target, route, render.pages(reply, most=1)[0])


async def _hook(client: Onlooker, target: Target) -> dict[str, Any]:
    """By token alone: after a restart there is no `Interaction` to answer through."""
    responder = Responder.unpack(target.responder or "")
    await client.acknowledged(responder.token)
    return {"webhook_id": client.application_id, "webhook_token": responder.token}


async def _dismiss(client: Onlooker, target: Target) -> None:
    if target.responder and takes_original(target):
        route = Route("DELETE", f"{_HOOK}/messages/@original", **await _hook(client, target))
        with suppress(discord.NotFound):
            await client.http.request(route)


async def _whisper(client: Onlooker, reply: Reply, target: Target) -> None:
    hook = await _hook(client, target)
    for number, page in enumerate(render.pages(reply, most=_PRIVATE_MESSAGES)):
        if number == 0 and takes_original(target):
            await _say(client, target, Route("PATCH", f"{_HOOK}/messages/@original", **hook), page)
        else:
            await _say(client, target, Route("POST", _HOOK, **hook), page, flags=_EPHEMERAL)


async def _say(
    client: Onlooker, target: Target, route: Route, page: render.Page, **more: Any
) -> str:
    """The library waits and tries again by itself, and only a middleware sees each try."""
    held_back_after = time.monotonic() + _HELD_BACK_SECONDS

    async def after_wait(request: ClientRequest, send: ClientHandlerType) -> ClientResponse:
        nonlocal held_back_after
        if time.monotonic() > held_back_after:
            await asyncio.to_thread(target.after_wait)
        held_back_after = 0
        return await send(request)

    with handle_message_parameters(
        page.content, embeds=page.embeds, view=page.view, allowed_mentions=_NO_PINGS, **more
    ) as message:
        said = await client.http.request(route, json=message.payload, middlewares=[after_wait])
    return str(said["id"]) if said else ""


def _wording(content: str, embeds: Sequence[discord.Embed]) -> list[str]:
    """Discord trims each text, and may add previews of its own."""
    ours = (embed for embed in embeds if embed.type == "rich")
    texts = [content, *(text for embed in ours for text in (embed.title, embed.description))]
    return [(text or "").strip() for text in texts]
