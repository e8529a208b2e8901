"""Reads and builds the names of people, channels and servers: `platform:id`, like `slack:U123`."""

import re
from hashlib import sha256

from memory_core import platform_config

# The platform of what other systems post over REST.
TASKS = "rest"

_CHATS = (*platform_config.NAMES, "terminal")
_TOKEN = "token:"
_ANY = re.compile(r"[a-z][a-z0-9_-]{0,19}:\S+")
_CHAT_ID = re.compile(r"[^\s,]{1,100}")
_SERVER_ID = re.compile(r"[\w.-]+")
_TYPED_ID = re.compile(r"\S.{0,149}")


def split(ref: str) -> tuple[str, str]:
    """The platform, and its own id, which may hold more colons."""
    platform, _, external_id = ref.partition(":")
    return platform, external_id


def platform_of(ref: str) -> str:
    return split(ref)[0]


def id_of(ref: str) -> str:
    return split(ref)[1]


def is_well_formed(ref: str) -> bool:
    """On any platform: the library's users and imported files may name their own."""
    return bool(_ANY.fullmatch(ref))


def is_in_chat(ref: str) -> bool:
    """Whether it names a person or a channel in a chat that the bot can be in."""
    platform, external_id = split(ref)
    return platform in _CHATS and bool(_CHAT_ID.fullmatch(external_id)) and ref.isprintable()


def is_server(ref: str) -> bool:
    platform, external_id = split(ref)
    return platform in platform_config.NAMES and bool(_SERVER_ID.fullmatch(external_id))


def from_typed(typed: str) -> str | None:
    """The person, bot or token that `typed` gives by id; None if it is a name."""
    platform, external_id = split(typed)
    if platform.lower() in (*_CHATS, "token", TASKS) and _TYPED_ID.fullmatch(external_id):
        return f"{platform.lower()}:{external_id}"
    return None


def of_token(holder: str) -> str:
    """`holder` is a token's name or, for a personal one, its owner, like `slack:U123`."""
    return f"{_TOKEN}{holder}"[:200]


def holder(identity: str) -> str:
    return identity.removeprefix(_TOKEN)


def owner(identity: str) -> str:
    """The person whose personal token this is. Any other identity stands for itself."""
    return holder(identity) if is_in_chat(holder(identity)) else identity


def task_channel(identity: str) -> str:
    """Where a token's public tasks are. Their authors' ids begin with it too."""
    return f"{TASKS}:~{sha256(identity.encode()).hexdigest()[:12]}"
