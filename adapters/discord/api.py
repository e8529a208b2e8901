"""Points discord.py at Discord, and words its failures as `PlatformError`."""

from collections.abc import Iterator
from contextlib import contextmanager

import aiohttp
import discord
from yarl import URL

from bot.platform import PlatformError
from memory_core.config import Config

_FAILURES = (discord.DiscordException, aiohttp.ClientError, OSError)


def point_at(config: Config) -> None:
    """The library keeps both addresses process-wide."""
    if config.discord_api_url:
        discord.http.Route.BASE = config.discord_api_url.rstrip("/")
    if config.discord_gateway_url:
        discord.gateway.DiscordWebSocket.DEFAULT_GATEWAY = URL(config.discord_gateway_url)


@contextmanager
def translating() -> Iterator[None]:
    try:
        yield
    except _FAILURES as error:
        raise translated(error) from None


def translated(error: BaseException) -> BaseException:
    """Any other than the library's or the network's is returned as it is."""
    if isinstance(error, discord.LoginFailure):
        return PlatformError(
            "Discord refused DISCORD_TOKEN. Reset the token on the application's Bot page.",
            permanent=True,
        )
    if isinstance(error, discord.PrivilegedIntentsRequired):
        return PlatformError(
            "Discord refused the Message Content intent. Switch it on, on the application's Bot "
            "page, and start again.",
            permanent=True,
        )
    if isinstance(error, discord.HTTPException):
        return PlatformError(
            f"Discord answered {error.status} (code {error.code}).",
            permanent=400 <= error.status < 500 and error.status != 429,
        )
    if isinstance(error, _FAILURES):
        return PlatformError(f"Discord could not be reached ({type(error).__name__}).")
    return error
