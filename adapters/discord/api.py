"""Points discord.py at Discord, and words its failures as `PlatformError`."""

from collections.abc import Iterator
from contextlib import contextmanager

import aiohttp
import discord
from yarl import URL

from bot.platform import PlatformError
from memory_core.config import Config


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
    except discord.LoginFailure:
        raise PlatformError(
            "Discord refused DISCORD_TOKEN. Reset the token on the application's Bot page.",
            permanent=True,
        ) from None
    except discord.PrivilegedIntentsRequired:
        raise PlatformError(
            "Discord refused the Message Content intent. Switch it on, on the application's Bot "
            "page, and start again.",
            permanent=True,
        ) from None
    except discord.HTTPException as error:
        raise PlatformError(
            f"Discord answered {error.status} (code {error.code}).",
            permanent=400 <= error.status < 500 and error.status != 429,
        ) from None
    except (discord.DiscordException, aiohttp.ClientError, OSError) as error:
        raise PlatformError(f"Discord could not be reached ({type(error).__name__}).") from None
