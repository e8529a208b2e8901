"""The chat platforms' config keys, which also tell the core what platforms there are."""

import re
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, Field, SecretStr


def checked_token(token: SecretStr) -> SecretStr:
    text = token.get_secret_value().strip()
    if not re.fullmatch(r"[!-~]+", text):
        raise ValueError("a token is one word, of plain letters, digits and punctuation")
    return SecretStr(text)


def _checked_url(url: str) -> str:
    if not urlsplit(url).hostname:
        raise ValueError("it names no host")
    return url


Url = Annotated[str, Field(pattern=r"^(https?|wss?)://[^\s/]+\S*$"), AfterValidator(_checked_url)]
# It travels in a header, where a stray character would fail far from its cause.
Token = Annotated[SecretStr, AfterValidator(checked_token)]


class PlatformKeys(BaseModel):
    """Each key starts with its platform's name and an underscore. A secret's ends in `_token`."""

    slack_bot_token: Token | None = None
    slack_app_token: Token | None = None
    slack_api_url: Url = "https://slack.com/api/"

    discord_token: Token | None = None
    discord_api_url: Url | None = None
    discord_gateway_url: Url | None = None


NAMES = tuple(dict.fromkeys(key.partition("_")[0] for key in PlatformKeys.model_fields))
TOKENS = tuple(key for key in PlatformKeys.model_fields if key.endswith("_token"))

# Only a platform on which no stranger can add the bot to a server of their own belongs here.
SHARE_DEFAULT_WORKSPACE = frozenset({"slack", "terminal", "rest"})
