"""Version 1 of the format: a list of rows for each section. Checking a row masks its secrets.

People and channels go by their public names. Memories go by their ids, and a fix or a graph by its
place in its own list, from 1.
"""

from datetime import datetime
from functools import lru_cache
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    AwareDatetime,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    model_validator,
)

from memory_core import settings, validation
from memory_core.access import ChannelState
from memory_core.extraction import cure_steps
from memory_core.hebbian.graph import sums
from memory_core.hebbian.graph.keys import KINDS
from memory_core.model import Origin
from memory_core.redaction import redact
from memory_core.store.admin.restrictions import Kind
from memory_core.store.chat.offers import OfferState
from memory_core.store.chat.questions import Outcome
from memory_core.store.chat.threads import AnswerState, ThreadKind
from memory_core.store.graph.events import Verb
from memory_core.store.memory.provenance import Basis
from memory_core.summaries.outline import is_laid_out

NAME, VERSION = "relembra", 1

# The verbs whose items are a neuron's kind and name.
FIRING = ("fire", "find", "edit", "make", "mention", "resolve", "ask", "take", "sum")

_redact_short = lru_cache(5000)(redact)


def _masked(limit: int) -> AfterValidator:
    def mask(text: str, info: ValidationInfo) -> str:
        masked = (_redact_short if len(text) < 200 else redact)(text)
        if masked != text and info.context is not None:
            info.context["masked"] = True
        return masked[:limit]

    return AfterValidator(mask)


def _spelt_out(value: object) -> object:
    """Pydantic would take 20240201 for seconds since 1970."""
    if not (isinstance(value, datetime) or (isinstance(value, str) and ":" in value)):
        raise ValueError("a time is written like 2024-02-01T10:00:00Z")
    return value


def _moment(value: datetime) -> datetime:
    return validation.moment("A time", value)


def _event_items(verb: str, items: list[tuple[str, str]]) -> None:
    if verb == "resolve" and not items:
        raise ValueError("items must name the error that was resolved")
    if verb == "sum":
        sums.read(items)
        items = sums.named(items)
    for kind, name in items if verb in FIRING else ():
        if kind not in KINDS:
            raise ValueError(f"each of items begins with one of {', '.join(KINDS)}")
        if kind == "memory" and not (name.isascii() and name.isdigit() and len(name) < 16):
            raise ValueError("a memory among items goes by its id")


_MB = validation.MAX_CONTENT_BYTES

Time = Annotated[AwareDatetime, BeforeValidator(_spelt_out), AfterValidator(_moment)]
Number = Annotated[int, Field(ge=1, le=2**40)]
Count = Annotated[int, Field(ge=0, lt=2**31)]
# Written in hexadecimal, since many JSON tools round numbers of 63 bits.
Key = Annotated[str, Field(pattern=r"^[0-7][0-9a-f]{15}$")]
Uid = Annotated[str, Field(pattern=r"^[0-9a-f]{32}$")]
Hash = Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]
ChannelRef = Annotated[str, Field(pattern=r"^[^:]{1,20}:.{1,200}$")]
ActorRef = Annotated[str, Field(pattern=r"(?s)^(?:[^:]{1,20}:)?.{1,200}$")]
Id50 = Annotated[str, Field(max_length=50)]
Id100 = Annotated[str, Field(max_length=100)]
Id200 = Annotated[str, Field(max_length=200)]
Category = Annotated[str, Field(min_length=1, max_length=50), _masked(50)]
Word = Annotated[str, Field(min_length=1, max_length=100), _masked(100)]
Name = Annotated[str, Field(max_length=200), _masked(200)]
Title = Annotated[str, Field(max_length=validation.MAX_TITLE), _masked(validation.MAX_TITLE)]
Path = Annotated[str, Field(max_length=1000), _masked(1000)]
Text = Annotated[str, Field(max_length=2 * _MB), _masked(2 * _MB)]
Content = Annotated[Text, Field(min_length=1)]
Question = Annotated[
    str, Field(min_length=1, max_length=validation.MAX_QUESTION), _masked(validation.MAX_QUESTION)
]
Permalink = Annotated[str, Field(max_length=500, pattern=r"^https?://[^\s<>|]+$"), _masked(500)]
Tags = Annotated[list[Word], Field(max_length=validation.MAX_TAGS)]


class Row(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)


class Header(Row):
    format: Literal["relembra"]
    version: Literal[1]
    # False if it holds only what one viewer could see.
    whole: bool
    last_memory_id: Annotated[int, Field(ge=0, le=2**40)] = 0
    # A checksum of the events and graphs. Without the right one, the graphs are made anew.
    seal: Hash | None = None


class Channel(Row):
    ref: ChannelRef
    server: Id100 = ""
    name: Name = ""
    public: bool
    opened: bool = False
    state: ChannelState = "imported"
    listening_since: Time | None = None
    caught_up_to: Time | None = None
    greeted: bool = False
    answers_since: Time | None = None
    recapped_to: Time | None = None
    erased_at: Time | None = None


class Actor(Row):
    ref: ActorRef
    server: Id100 = ""
    name: Name
    kind: Annotated[str, Field(max_length=10)] = "person"
    erased_at: Time | None = None


class Reader(Row):
    channel: ChannelRef
    actor: ActorRef


class Restriction(Row):
    actor: ActorRef
    kind: Kind
    at: Time


class Reminder(Row):
    actor: ActorRef
    at: Time | None = None
    stopped: bool


class Setting(Row):
    channel: ChannelRef | None
    name: Id50
    value: Any

    @model_validator(mode="after")
    def _in_range(self) -> Self:
        self.name = settings.known_name(self.name, in_channel=self.channel is not None)
        self.value = settings.parse(self.name, self.value)
        return self


class Thread(Row):
    channel: ChannelRef | None
    external_id: Id200
    kind: ThreadKind
    started_at: Time
    last_at: Time


class _Edition(Row):
    version: Annotated[Count, Field(ge=1)]
    key: Word | None = None
    title: Title
    content: Content
    category: Category
    tags: Tags
    source_agent: Name
    relevance_score: Annotated[
        float, Field(ge=validation.MIN_RELEVANCE, le=validation.MAX_RELEVANCE)
    ]
    origin: Origin
    editor: ActorRef
    thread: Id200 | None = None
    position: Count | None = None
    replaced_by: Number | None = None
    updated_at: Time
    question: Question | None = None


class _Named(Row):
    id: Number
    uid: Uid


class _OfMemory(Row):
    memory_id: Number


class Memory(_Edition, _Named):
    created_at: Time
    # Required even where it is null: a memory that lost it would be everyone's to read.
    channel: ChannelRef | None
    actor: ActorRef
    confirmed: bool
    proposed: bool
    amends: Number | None = None
    access_count: Count = 0
    permalink: Permalink | None = None
    forgotten_at: Time | None = None
    inferred: bool | None = None
    checked_at: Time | None = None
    said_at: Time | None = None

    @model_validator(mode="after")
    def _said_when_saved_unless_told(self) -> Self:
        if "said_at" not in self.model_fields_set:
            self.said_at = self.created_at
        return self

    @model_validator(mode="after")
    def _inferred_unless_told(self) -> Self:
        if self.inferred is None:
            self.inferred = self.origin == "summary" or is_laid_out(self.content)
        return self


class Version(_Edition, _OfMemory):
    pass


class Source(_OfMemory):
    channel: ChannelRef
    message_id: Id200
    actor: ActorRef


class Span(_OfMemory):
    version: Annotated[Count, Field(ge=1)]
    field: Annotated[str, Field(max_length=20)]
    start: Count
    actor: ActorRef | None
    channel: ChannelRef | None
    message_id: Id200


class _Ending(Row):
    outcome: list[Id200]
    candidates: list[Id200]
    basis: Basis
    as_of: Id200
    heard_at: Time | None
    told: list[tuple[Id200, Id200]]
    denied: list[Id200]


class Summary(_OfMemory):
    writer: Name
    title: Title
    content: Text
    category: Category
    tags: Tags
    notes: Text
    # A message's id, its author and what was quoted of it.
    quotes: list[tuple[Id200, Name, Text]]
    ending: Annotated[_Ending, AfterValidator(lambda one: one.model_dump(mode="json"))] | None = (
        None
    )


class Copy(_OfMemory):
    actor: ActorRef
    original_id: Annotated[int, Field(ge=0, le=2**40)]
    channel: ChannelRef | None


class Tick(_OfMemory):
    item: Count


class Tombstone(_OfMemory):
    uid: Uid


class Arrival(_OfMemory):
    identity: Hash
    digest: Hash


class _Place(Row):
    server: Id100
    channel: Id200
    thread: Id200 | None = None


class _Author(Row):
    id: Id200
    name: Name
    kind: Literal["person", "agent", "plugin"] = "person"
    alias: Id200 | None = None


class _Share(Row):
    link: Path


class _Unread(Row):
    kind: Literal["image", "video", "file", "share", "block"]


class _Said(Row):
    place: _Place
    id: Id200
    author: _Author
    text: Text
    sent_at: Time
    edited_at: Time | None = None
    permalink: Path | None = None
    to_bot: Text | None = None
    direct: bool = False
    reply_to: Id200 | None = None
    mentions_others: bool = False
    streaming: bool = False
    post_title: Text | None = None
    shares: list[_Share] = Field(default=[])
    unread: list[_Unread] = Field(default=[])


class Transcript(Row):
    channel: ChannelRef
    message_id: Id200
    thread: Id200 | None = None
    sent_at: Time
    message: Annotated[
        _Said, AfterValidator(lambda said: said.model_dump(mode="json", exclude_unset=True))
    ]
    imported: bool = False


class Message(Row):
    channel: ChannelRef
    external_id: Id200
    thread: Id200 | None = None
    actor: ActorRef | None = None
    length: Count
    sent_at: Time
    edited_at: Time | None = None
    gone: bool
    from_agent: bool
    asks: bool
    to_bot: bool
    permalink: Annotated[str, Field(max_length=500), _masked(500)] | None = None
    shape: Annotated[int, Field(ge=0, lt=2**63)] | None = None
    outcome: Annotated[str, Field(max_length=20)] | None = None
    leaning: Annotated[int, Field(ge=-100, le=100)] | None = None
    answer: AnswerState | None = None
    answer_to: Id200 | None = None
    vouched_in: Id200 | None = None
    pinned: bool | None = None


class Gap(Row):
    channel: ChannelRef
    message_id: Id200
    actor: ActorRef
    at: Time
    question: Question


class Offer(Row):
    channel: ChannelRef | None
    thread: Id200
    state: OfferState
    created_at: Time
    follows: Time
    message_id: Id200 | None = None
    answered_by: ActorRef | None = None
    answered_at: Time | None = None


class _Deed(Row):
    at: Time
    channel: ChannelRef | None
    actor: ActorRef
    memory_id: Number | None = None


class _AuditDetail(Row):
    other: Number | None = None
    version: Number | None = None
    old: Text | None = None
    new: Text | None = None
    reset: bool | None = None
    token: Number | None = None
    name: Name | None = None
    owner: ActorRef | None = None
    scope: Id50 | None = None
    channels: list[ChannelRef] | None = None
    format: Id50 | None = None
    counts: dict[Id50, Count] | None = None


class AuditLine(_Deed):
    action: Annotated[str, Field(max_length=30)]
    setting: Id50 | None = None
    detail: (
        Annotated[_AuditDetail, AfterValidator(lambda one: one.model_dump(exclude_none=True))]
        | None
    ) = None
    imported: bool = False


class Lesson(_Deed):
    memory_id: Number
    question: Text
    passed: list[Number]
    message_id: Id200 | None = None
    refused: bool = False


class Overheard(_Deed):
    channel: ChannelRef
    message_id: Id200
    outcome: Outcome | None = None
    teaches: bool = False


class Fix(_Deed):
    project: Id200
    error: Content
    files: list[Path]
    note: Text
    steps: Annotated[list[tuple[str, str]], Field(max_length=cure_steps.MAX_STEPS)] | None = None
    worked: Count = 0
    failed: Count = 0

    @model_validator(mode="after")
    def _well_shaped(self) -> Self:
        if not all(cure_steps.is_valid(*step) for step in self.steps or ()):
            raise ValueError("a step may only name a program, package, variable, option or folder")
        return self


class Verdict(Row):
    fix: Number
    actor: ActorRef
    channel: ChannelRef | None
    helped: bool


class Hint(Row):
    fix: Number
    channel: ChannelRef | None
    at: Time


class Event(_Deed):
    project: Id200
    verb: Verb
    session: Id200
    context: Text
    items: list[tuple[Path, Path]]

    @model_validator(mode="after")
    def _learnable(self) -> Self:
        _event_items(self.verb, self.items)
        return self


class Graph(Row):
    audience: ChannelRef | None
    project: Id200
    label: Name
    channels: list[ChannelRef | None]
    tick: Count
    files: Count
    words: float
    suggested: Count
    taken: Count
    pruned_at: float


class _OfGraph(Row):
    graph: Number


class Neuron(_OfGraph):
    id: Key
    kind: Literal["file", "tool", "error", "memory"]
    name: Path
    accesses: Count
    myelin: float
    fired_at: float
    degree: Count
    streak: Count
    gone: bool
    level: float
    recent: float
    sessions: Count
    share: float
    ticks: Annotated[str, Field(pattern=r"^[0-9 ]{0,200}$")]
    words: float
    contexts: Annotated[str, Field(max_length=400), _masked(400)]


class Synapse(_OfGraph):
    """Stands for both directions."""

    source: Key
    target: Key
    weight: float
    fired_at: float
    firings: Count
    level: float
    recent: float


class Trigger(_OfGraph):
    id: Key
    firings: float
    level: float
    targets: Count
    paths: Count


class Link(_OfGraph):
    source: Key
    target: Key
    firings: float
    level: float
    in_path: bool


class _Work(Row):
    window: list[Key]
    tools: list[Key]
    offered: list[Key]
    context: Text
    told: list[Key]
    purpose: Text
    ticked: bool
    made: list[Key] = Field(default=[])
    edited: list[Key] = Field(default=[])


class Session(_OfGraph):
    name: Id200
    actor: ActorRef
    # A thread's, which is everyone's.
    shared: bool
    intent: Name
    started_at: float
    last_at: float
    events: Count
    state: Annotated[_Work, AfterValidator(lambda work: work.model_dump(exclude_unset=True))]


WIRING: dict[str, type[Row]] = {
    "neurons": Neuron,
    "synapses": Synapse,
    "triggers": Trigger,
    "links": Link,
    "sessions": Session,
}
# In the order in which they are written.
SECTIONS: dict[str, type[Row]] = {
    "channels": Channel,
    "actors": Actor,
    "readers": Reader,
    "restrictions": Restriction,
    "reminders": Reminder,
    "settings": Setting,
    "threads": Thread,
    "memories": Memory,
    "versions": Version,
    "sources": Source,
    "spans": Span,
    "summaries": Summary,
    "copies": Copy,
    "ticks": Tick,
    "tombstones": Tombstone,
    "arrivals": Arrival,
    "transcripts": Transcript,
    "messages": Message,
    "gaps": Gap,
    "offers": Offer,
    "audit": AuditLine,
    "lessons": Lesson,
    "questions": Overheard,
    "fixes": Fix,
    "verdicts": Verdict,
    "hints": Hint,
    "events": Event,
    "graphs": Graph,
    **WIRING,
}
LIMITED = ("channels", "actors", "threads", "memories", "versions", "sources", "spans")
# What can be made anew from the events.
DERIVED = ("graphs", *WIRING)
# Without spans, each word's writer is told from the versions.
OPTIONAL = ("spans", "ticks", "gaps", "reminders", "questions", *DERIVED)
SEALED = ("events", *DERIVED)
# What is written together with its memory.
PARTS = ("versions", "sources", "spans", "summaries", "copies", "ticks")

# The fields that name another row, and the column that holds its number.
CHANNELS = {"channel": "channel_id", "audience": "audience"}
ACTORS = {"actor": "actor_id", "editor": "editor_id", "answered_by": "answered_by"}
PLACES = {"graph": "graph_id", "fix": "fix_id"}
# The fields of `WIRING`, and of a session's state, that hold a `Key`.
KEYS, KEY_LISTS = (
    ("id", "source", "target"),
    ("window", "tools", "offered", "told", "made", "edited"),
)
