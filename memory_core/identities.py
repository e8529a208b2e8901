"""The names under which a token's holder acts."""

from hashlib import sha256

_TOKEN = "token:"


def of_token(holder: str) -> str:
    """`holder` is a token's name or, for a personal one, its owner, like `slack:U123`."""
    return f"{_TOKEN}{holder}"[:200]


def holder(identity: str) -> str:
    return identity.removeprefix(_TOKEN)


def task_channel(identity: str) -> str:
    """Where a token's public tasks are. Their authors' ids begin with it too."""
    return f"rest:~{sha256(identity.encode()).hexdigest()[:12]}"
