"""The Discord invite link, and the checks of `init` and `doctor`."""

import asyncio
from collections.abc import Iterator
from http import HTTPStatus
from importlib.metadata import version
from typing import Any

import aiohttp

from adapters.discord import api
from bot.platform import Finding, PlatformError
from memory_core.config import Config
from memory_core.errors import ConfigError

_NEEDED = {
    "View Channels": 1 << 10,
    "Send Messages": 1 << 11,
    "Send Messages in Threads": 1 << 38,
    "Read Message History": 1 << 16,
    "Embed Links": 1 << 14,
    "Attach Files": 1 << 15,
    "Add Reactions": 1 << 6,
}
_ADMINISTRATOR = 1 << 3
PERMISSIONS = sum(_NEEDED.values())

_API = "https://discord.com/api/v10"
# The flag for verified applications, and the one for the rest.
_MESSAGE_CONTENT = 1 << 18 | 1 << 19
_RESET_TOKEN = "On the application's Bot page, press Reset Token and copy the new one."


def invite_link(application: int) -> str:
    query = f"client_id={application}&scope=bot+applications.commands&permissions={PERMISSIONS}"
    return f"https://discord.com/oauth2/authorize?{query}"


def application_id(config: Config) -> int:
    if config.discord_token is None:
        raise ConfigError("The invite link needs DISCORD_TOKEN, or --application-id.")
    return int(_get(config, "/oauth2/applications/@me")["id"])


def servers(config: Config) -> dict[str, str] | None:
    """The names of the servers that the bot is in, by id; None if Discord won't say."""
    joined = _guilds(config)
    return None if joined is None else {str(one["id"]): str(one["name"]) for one in joined}


def check(config: Config) -> Iterator[Finding]:
    try:
        application = _get(config, "/oauth2/applications/@me")
    except PlatformError as error:
        cure = _RESET_TOKEN if error.permanent else "Check this machine's network and proxy."
        yield Finding("failure", "Discord token", str(error), cure)
        return
    yield Finding("ok", "Discord token", f"it belongs to {application['name']}")
    if not application.get("flags", _MESSAGE_CONTENT) & _MESSAGE_CONTENT:
        cure = "Switch on Message Content Intent, on the application's Bot page."
        yield Finding("failure", "Discord intents", "the Message Content intent is off", cure)
    joined = _guilds(config)
    if joined == []:
        cure = f"Open {invite_link(application['id'])}"
        yield Finding("warning", "Discord servers", "the bot is in none", cure)
    for guild in joined or ():
        subject = f"Discord server {guild['name']}"
        if workspace := config.workspace_for("discord", str(guild["id"])):
            yield Finding("ok", subject, f"uses the workspace {workspace}")
        else:
            cure = "Run `relembra init` again to serve it."
            yield Finding("warning", subject, "it is not in [workspaces]", cure)
        granted = int(guild.get("permissions", PERMISSIONS))
        missing = [name for name, bit in _NEEDED.items() if not granted & (bit | _ADMINISTRATOR)]
        if missing:
            cure = "Give them to the bot's role, under Server Settings > Roles."
            yield Finding("warning", subject, f"missing permissions: {', '.join(missing)}", cure)


def _guilds(config: Config) -> list[dict[str, Any]] | None:
    try:
        return list(_get(config, "/users/@me/guilds"))
    except PlatformError:
        return None


def _get(config: Config, path: str) -> Any:
    token = config.discord_token.get_secret_value() if config.discord_token else ""
    url = (config.discord_api_url or _API).rstrip("/") + path
    # Discord's firewall may refuse a client that does not name itself in this form.
    agent = f"DiscordBot (relembra, {version('relembra')})"
    headers = {"Authorization": f"Bot {token}", "User-Agent": agent}

    async def ask() -> Any:
        """As `serve` does: through the same proxy, and trusting the same certificates."""
        async with (
            asyncio.timeout(10),
            aiohttp.ClientSession(connector=api.Connector()) as session,
            session.get(url, headers=headers) as answer,
        ):
            if answer.status == HTTPStatus.UNAUTHORIZED:
                raise PlatformError("Discord refused the token (401).", permanent=True)
            answer.raise_for_status()
            return await answer.json()

    try:
        with api.translating():
            return asyncio.run(ask())
    except ValueError as error:
        raise PlatformError(f"Discord could not be reached ({type(error).__name__}).") from None
