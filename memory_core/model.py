"""Frozen values that cross threads and packages. None holds a row, a session or a connection."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from datetime import datetime
from typing import Literal, NamedTuple, get_args

from memory_core.errors import InvalidInputError, LimitError
from memory_core.redaction import MASK

Role = Literal["admin", "member", "guest", "agent"]
Origin = Literal["saved", "captured", "summary", "imported", "answer"]
ContributionKind = Literal["answer", "outcome", "fix", "note"]
TokenScope = Literal["read", "write", "admin"]
ListState = Literal["all", "unconfirmed", "forgotten"]
Language = Literal["pt-BR", "en"]
EmbeddingModel = Literal[
    "local", "native", "text-embedding-3-small", "text-embedding-3-large", "text-embedding-ada-002"
]

JOB_STATES = ("due", "later", "parked")
CATEGORIES = ("fact", "decision", "preference", "context", "code_pattern", "task_log")
# The category of what a chat's export brings.
MESSAGE = "message"


@dataclass(frozen=True, slots=True)
class Audience:
    """What everyone who can read a reply has in common."""

    members_only: bool
    channels: frozenset[str]


@dataclass(frozen=True, slots=True)
class Viewer:
    """Who is asking. People and channels are named like `slack:U123` and `discord:456`."""

    identity: str
    role: Role = "member"
    channels: Collection[str] = frozenset()
    _: KW_ONLY
    name: str = ""
    audience: Audience | None = None
    # An admin has stopped them from changing or teaching anything. They still read.
    blocked: bool = False

    def __post_init__(self) -> None:
        if not isinstance(self.identity, str) or not self.identity.strip():
            raise InvalidInputError("identity", "empty", "A viewer needs an identity.")
        if len(self.identity) > 200:
            raise LimitError("identity", size=len(self.identity), limit=200)
        if self.role not in get_args(Role):
            roles = ", ".join(get_args(Role))
            raise InvalidInputError("role", "range", f"A role is one of {roles}: {self.role!r}.")
        if isinstance(self.channels, str):
            raise InvalidInputError("channels", "malformed", "Give channels as a list of names.")
        object.__setattr__(self, "channels", frozenset(self.channels))


@dataclass(frozen=True, slots=True)
class Draft:
    """A memory to be saved. What is left out gets a default or, under a known key, stays."""

    content: str
    _: KW_ONLY
    title: str | None = None
    key: str | None = None
    category: str | None = None
    tags: Sequence[str] | None = None
    source_agent: str | None = None
    relevance_score: float | None = None
    channel: str | None = None
    thread: str | None = None
    permalink: str | None = None
    created_at: datetime | None = None
    question: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Memory:
    """`replaced_by` is its successor or, if it is outdated and has none, its own id.

    `source_agent` is the name that it is signed with. `saved_by` is the account that saved it, if
    that is another, and `edited_by` are the others who have changed it since.

    A summary is `inferred` until a member has picked, agreed to or corrected how its thread ended.
    Asking for it makes it `confirmed`, which says only that it is worth keeping.

    With a `question`, `content` is its answer: a vouched one if it is `confirmed`.

    `checked_at` is when a member last said that it still holds.
    """

    id: int
    key: str | None
    title: str
    content: str
    category: str
    tags: tuple[str, ...]
    source_agent: str
    relevance_score: float
    access_count: int
    created_at: datetime
    updated_at: datetime
    channel: str | None
    thread: str | None
    permalink: str | None
    confirmed: bool
    origin: Origin
    version: int
    replaced_by: int | None
    proposed: bool
    amends: int | None
    saved_by: str | None = None
    edited_by: tuple[str, ...] = ()
    inferred: bool = False
    question: str | None = None
    checked_at: datetime | None = None


class Writer(NamedTuple):
    """Whose a word is, the channel where it was written, and the message that it is from, if any.

    It has no actor if nobody can tell whose words it rests on, as in a model's summary.
    """

    actor_id: int | None
    channel_id: int
    message_id: str = ""


def is_masked(memory: Memory) -> bool:
    """Whether something in it was taken for a secret."""
    texts = (memory.content, memory.title, memory.key or "", memory.category, *memory.tags)
    return any(MASK in text for text in (*texts, memory.question or ""))


def byline(one: Memory) -> list[str]:
    """In English: the name that it is signed with, and whoever else saved or changed it."""
    saved = [f"saved by {one.saved_by}"] if one.saved_by else []
    edited = [f"changed by {', '.join(one.edited_by)}"] if one.edited_by else []
    return [one.source_agent, *saved, *edited]


def is_vouched_for(memory: Memory) -> bool:
    """Whether it may be called confirmed. Asking for a summary is not agreeing with it."""
    return memory.confirmed and not memory.inferred


def signatories(signature: str) -> list[str]:
    """A summary or a shared copy may be signed by several."""
    return signature.split(", ")


def is_imported_message(memory: Memory) -> bool:
    return memory.origin == "imported" and memory.category == MESSAGE


@dataclass(frozen=True, slots=True, kw_only=True)
class Version:
    """A memory as it once stood. All in a history are `replaced` but the one in force.

    One that belongs to a memory that was replaced has that `memory_id`, and `version` 0.
    """

    version: int
    title: str
    content: str
    category: str
    tags: tuple[str, ...]
    author: str
    created_at: datetime
    replaced: bool
    memory_id: int
    saved_by: str | None = None
    question: str | None = None


@dataclass(frozen=True, slots=True)
class Hit:
    """A search result. `score` is closeness from 0 to 1, whatever the other hits are."""

    memory: Memory
    score: float
    why: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Duplicate:
    """A proposal to merge `drop` into `keep`. `similarity` is the cosine between them."""

    keep: Memory
    drop: Memory
    similarity: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Contribution:
    """Something that a person wrote. A fix that was only reported is in no memory."""

    kind: ContributionKind
    title: str
    at: datetime
    memory_id: int | None = None
    permalink: str | None = None
    inferred: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Expert:
    """Someone who may know. `score` only orders the people of one answer."""

    identity: str
    name: str
    score: float
    evidence: tuple[Contribution, ...]


@dataclass(frozen=True, slots=True, kw_only=True)
class Filters:
    """Narrows a search or a listing. Names match whatever their letter case."""

    category: str | None = None
    agent: str | None = None
    tags: tuple[str, ...] = ()
    channel_ids: frozenset[int] | None = None
    since: datetime | None = None
    before: datetime | None = None
    # These two narrow only a search.
    vouched: bool = False
    without: frozenset[int] = frozenset()

    def admit(
        self, category: str, agent: str, tags: Sequence[str], channel_id: int, created_at: datetime
    ) -> bool:
        return (
            self.admit_topic(category, tags)
            and self.admit_agent(agent)
            and (self.channel_ids is None or channel_id in self.channel_ids)
            and (self.since is None or created_at >= self.since)
            and (self.before is None or created_at < self.before)
        )

    def admit_topic(self, category: str, tags: Sequence[str]) -> bool:
        tagged = {tag.casefold() for tag in self.tags} <= {tag.casefold() for tag in tags}
        return tagged and (self.category is None or self.category.casefold() == category.casefold())

    def admit_agent(self, agent: str) -> bool:
        signature = agent.casefold()
        return self.agent is None or self.agent.casefold() in (signature, *signatories(signature))


@dataclass(frozen=True, slots=True)
class Turn:
    """One message of a conversation that is to be summed up."""

    author: str
    text: str
    is_agent: bool = False
    # Emoji as characters, one for each kind.
    reactions: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Exchange:
    """A question and its answer, as positions in the messages, from 0.

    Either may span several messages, its parts. `vouched_at` is the asker's message that vouches,
    or the answer if it bears a check mark. `chance` is that of the pair, with its vouching if any.
    """

    question: int
    answer: int
    question_parts: tuple[int, ...]
    answer_parts: tuple[int, ...]
    vouched_at: int | None
    chance: float

    @property
    def vouched(self) -> bool:
        return self.vouched_at is not None


@dataclass(frozen=True, slots=True, kw_only=True)
class Summary:
    """`writer` is `extractive`, or the provider and model, like `OpenAI (gpt-6-luna)`.

    `outcome` and `candidates` are positions in the messages, from 0 and best first: those that are
    claimed to say how it ended, if any, and up to three that may.
    """

    title: str
    content: str
    category: str
    tags: tuple[str, ...]
    writer: str
    outcome: tuple[int, ...] = ()
    candidates: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Stats:
    """Figures over what the viewer may see. `failures` maps a failing part to its last error."""

    memories: int
    confirmed: int
    accesses: int
    categories: Mapping[str, int]
    agents: Mapping[str, int]
    proposals: int
    open_offers: int
    embedding_model: str
    awaiting_vectors: int
    retrying_jobs: int
    parked_jobs: int
    failures: Mapping[str, str]
    neurons: int = 0
    synapses: int = 0
    fixes: int = 0
    suggestions_made: int = 0
    suggestions_taken: int = 0
    model_calls_today: int = 0
    # Those that the bot overheard, those that it offered an answer to, and their askers' verdicts.
    questions_heard: int = 0
    questions_answered: int = 0
    answers_accepted: int = 0
    answers_refused: int = 0


@dataclass(frozen=True, slots=True)
class Stored:
    """A memory with the ids that only the core and the bot deal in. Channel 0 is no channel."""

    memory: Memory
    channel_id: int
    thread_id: int | None
    actor_id: int
    forgotten_at: datetime | None


class Token(NamedTuple):
    """With a `server`, it is held to its owner's access, which is asked there."""

    id: int
    workspace_id: int
    name: str
    scope: TokenScope
    grants: list[int]
    owner: str
    server: str | None
    created_at: datetime
    used_at: datetime | None = None
    # It writes in its own name, though it is held to its owner's access.
    sponsored: bool = False

    @property
    def is_personal(self) -> bool:
        return self.server is not None and not self.sponsored

    @property
    def holder(self) -> str:
        """In whose name it writes."""
        return self.owner if self.is_personal else self.name


class Holder(NamedTuple):
    """Whose a console link or session is: with no `identity`, the operator's.

    `server` is where a person's access is asked.
    """

    workspace_id: int
    identity: str | None
    server: str
