"""Errors that carry their facts, so that each front end can word them in its reader's language.

RelembraError
├── InvalidInputError
│   ├── LimitError
│   ├── SettingError
│   ├── PairError
│   └── ReplacedError
├── MemoryNotFoundError
├── VersionNotFoundError
├── NotAllowedError
├── BadTokenError
├── TokenScopeError
├── RateLimitError
├── StaleEditError
├── KeyTakenError
├── ConfigError
├── DatabaseError
│   └── NewerFormatError
├── EmbeddingError
└── SummaryError
"""

from typing import Literal

from memory_core.phrases import phrase

Problem = Literal["empty", "malformed", "range", "limit", "setting"]
Deed = Literal[
    "forget",
    "purge",
    "write_there",
    "configure",
    "review",
    "gaps",
    "teach",
    "move",
    "replace",
    "share",
    "tick",
    "erase",
    "anonymise",
    "block",
    "block_self",
    "blocked",
]
# Why a model fails, a platform is down, or a job fails: each has a cure of its own.
Cause = (
    Literal["unreachable", "key", "unknown_model", "quota", "filtered", "other"]
    | Literal["disconnected", "locked_out"]
    | Literal["platform", "forbidden", "database", "no_backup", "bug"]
)


class RelembraError(Exception):
    """Anything that Relembra refuses or fails to do. Its text names the cause and the cure."""


class InvalidInputError(RelembraError, ValueError):
    """A value that cannot be used; `field` names it."""

    def __init__(self, field: str, problem: Problem, message: str) -> None:
        self.field, self.problem = field, problem
        super().__init__(message)


class LimitError(InvalidInputError):
    """A value past one of the stated limits."""

    def __init__(self, field: str, *, size: int, limit: int, unit: str = "characters") -> None:
        self.size, self.limit, self.unit = size, limit, unit
        told = "Too long: the limit for {field} is {limit:,} {unit}, not {size:,}."
        message = phrase(told, field=field, limit=limit, unit=phrase(unit), size=size)
        super().__init__(field, "limit", message)


class SettingError(InvalidInputError):
    """An unknown setting, a value that it does not take, or a channel that can't override it."""

    def __init__(
        self,
        name: str,
        reason: Literal["unknown", "value", "workspace_only"],
        message: str,
        *,
        suggestion: str | None = None,
    ) -> None:
        self.reason, self.suggestion = reason, suggestion
        super().__init__(name, "setting", message)


class PairError(InvalidInputError):
    """One memory can't take the other's place."""

    def __init__(
        self,
        reason: Literal["itself", "channel", "proposal", "differ"],
        memory_id: int,
        other_id: int | None = None,
    ) -> None:
        self.reason, self.memory_id, self.other_id = reason, memory_id, other_id
        both = f"Memories {memory_id} and {other_id}"
        message = {
            "itself": f"Memory {memory_id} can't take its own place. Name two memories.",
            "channel": f"{both} are in different channels, so neither can take the other's place.",
            "proposal": f"Memory {memory_id} is only a proposal. Confirm or reject it first.",
            "differ": f"{both} differ in a number, name, negation or key, so they were not "
            "merged. If one of them no longer holds, replace it with the other.",
        }[reason]
        super().__init__("id", "range", message)


class ReplacedError(InvalidInputError):
    """The memory is out of force: it gave way to `successor` or, with None, is outdated."""

    def __init__(self, memory_id: int, successor: int | None) -> None:
        self.memory_id, self.successor = memory_id, successor
        message = (
            f"Memory {memory_id} is marked as outdated. Restore it first."
            if successor is None
            else f"Memory {memory_id} was replaced by memory {successor}. "
            f"Use that one, or restore memory {memory_id} first."
        )
        super().__init__("id", "range", message)


class MemoryNotFoundError(RelembraError, LookupError):
    """No such memory, or none that the viewer may see: the two are never told apart."""

    def __init__(self, memory_id: int) -> None:
        self.memory_id = memory_id
        super().__init__(f"There is no memory {memory_id}. Search or list to find its id.")


class VersionNotFoundError(RelembraError, LookupError):
    def __init__(self, memory_id: int, version: int) -> None:
        self.memory_id, self.version = memory_id, version
        super().__init__(
            f"Memory {memory_id} has no version {version}. Its history lists the versions."
        )


class NotAllowedError(RelembraError):
    """The viewer's role does not permit this."""

    def __init__(self, deed: Deed) -> None:
        self.deed = deed
        super().__init__(
            {
                "tick": "Only a member of its channel can tick an item off, or reopen it.",
                "block": "Only an admin can block, unblock or resume someone.",
                "block_self": "An admin can't block themselves, so that one is always left.",
                "blocked": "An admin has blocked you from changing or teaching the memory. "
                "You can still read it.",
                "forget": "Only a memory's author or an admin can forget or restore it.",
                "purge": "A member confirmed that memory, so an agent can't erase it for good.",
                "write_there": "You can only save to a channel that you can read.",
                "configure": "Only an admin can read or change the settings.",
                "review": "Only a member can confirm or reject a memory.",
                "gaps": "Only a member of the team can see the unanswered questions.",
                "move": "That memory is in another channel than the one that you named.",
                "replace": "That takes a member of the team. An agent may replace, merge or "
                "restore only what no person wrote, confirmed or marked as outdated.",
                "erase": "Only an admin can erase another person's words, or a channel that they "
                "can read. Only the operator can erase a workspace.",
                "anonymise": "While you are blocked you can erase your words, not anonymise them.",
                "share": "Only a member of the team can share a memory.",
                "teach": "A guest can't teach the team's memory which files and fixes to suggest.",
            }[deed]
        )


class BadTokenError(RelembraError):
    """No token, an unknown one, or one whose owner has left."""


class TokenScopeError(RelembraError):
    """A valid token, which may not make this write."""


class RateLimitError(RelembraError):
    def __init__(self, what: str, *, wait: int) -> None:
        self.wait = wait
        super().__init__(f"This token has made too many {what}. Try again in {wait} s.")


class StaleEditError(RelembraError):
    def __init__(self, memory_id: int, *, seen: int, current: int) -> None:
        self.memory_id, self.seen, self.current = memory_id, seen, current
        super().__init__(
            f"Memory {memory_id} went from version {seen} to {current} while you were editing, "
            "so your edit was not saved. Read it again, then repeat the edit."
        )


class OvertakenError(StaleEditError):
    """A proposal can't be confirmed, since memory `memory_id` has changed in the same place."""

    def __init__(self, memory_id: int, proposal_id: int) -> None:
        self.memory_id = memory_id
        RelembraError.__init__(
            self,
            f"Memory {memory_id} was changed in the same place after proposal {proposal_id} was "
            "made, so nothing was confirmed. Edit the memory itself, and reject the proposal.",
        )


class KeyTakenError(RelembraError):
    def __init__(self, key: str, holder: int) -> None:
        self.key, self.holder = key, holder
        super().__init__(
            f"Memory {holder} already has the key {key!r}. Give it another key, or forget it."
        )


class ConfigError(RelembraError):
    """The config file or the environment cannot be used."""


class DatabaseError(RelembraError):
    """The database is out of reach, or refused the work. Nothing of that work was stored."""


class NewerFormatError(DatabaseError):
    """A later release has upgraded the database since it was opened. Its text names no address."""


class EmbeddingError(RelembraError):
    """An embedding model is out of reach. With no `cause`, it is only not ready yet.

    `said` is the provider's own reason, masked. It may quote the texts, so the message omits it.
    """

    def __init__(self, message: str = "", cause: Cause | None = "other", *, said: str = "") -> None:
        self.cause, self.said = cause, said
        super().__init__(message)


class SummaryError(RelembraError):
    """No configured language model wrote a usable summary."""

    def __init__(self, message: str = "", cause: Cause = "other") -> None:
        self.cause = cause
        super().__init__(message)


class FilteredError(SummaryError):
    """Every language model's content filter refused the text, as it would again."""
