"""Each tool, declared once: its name, its hints and its arguments.

Every word here goes into each agent's context, so the descriptions are short.
"""

import json
from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from typing import Annotated, Any, ClassVar, Literal

from mcp.types import Tool, ToolAnnotations
from pydantic import (
    AliasChoices,
    AliasGenerator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from memory_core.errors import InvalidInputError
from memory_core.model import CATEGORIES

# What models tend to call an argument. The schema shows only its own name.
_GUESSES = {
    "query": ("q",),
    "id": ("memory_id",),
    "since": ("after", "start_date"),
    "until": ("end_date",),
    "content": ("text",),
    "error": ("text", "message"),
    "path": ("file",),
    "files": ("paths", "path", "file", "fix_files"),
    "tool": ("current_tool",),
}


def _as_list(value: object) -> object:
    """Models send one name bare, and some clients send a list as JSON in a string."""
    if not isinstance(value, str):
        return value
    with suppress(ValueError, RecursionError):
        if isinstance(listed := json.loads(value), list):
            return listed
    return [value]


def _as_number(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("an id is a number")
    return value.removeprefix("#") if isinstance(value, str) else value


_Id = Annotated[int, BeforeValidator(_as_number)]
_Names = Annotated[list[str], BeforeValidator(_as_list)]
_Limit = Annotated[int, Field(ge=1, le=20)]
_Category = Annotated[str | None, Field(description=f"{', '.join(CATEGORIES)}, or another.")]
_Channel = Annotated[
    str | None, Field(description="Leave out unless asked for. `public`, or like slack:C123.")
]
_Project = Annotated[str | None, Field(description="The repository, like github.com/acme/shop.")]
_Session = Annotated[str | None, Field(description="Any id, the same throughout a task.")]
_Day = Annotated[date | None, Field(description="YYYY-MM-DD, inclusive.")]
_Files = Annotated[_Names | None, Field(description="Paths from the repository's root.")]


class Call(BaseModel):
    """A misspelt argument is refused, since ignoring it would lose what it held."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        alias_generator=AliasGenerator(
            validation_alias=lambda name: AliasChoices(name, *_GUESSES.get(name, ()))
        ),
    )

    name: ClassVar[str]
    effect: ClassVar[Literal["reads", "adds", "destroys"]] = "reads"

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: dict[str, object]) -> dict[str, object]:
        """Some models fill in every argument, with null or "" for those that they don't mean."""
        return {name: value for name, value in given.items() if value not in (None, "")}


class Search(Call):
    """Search what the team has decided and learned, in chat and through other agents."""

    name = "memory_search"
    query: str
    limit: _Limit = 5
    category: str | None = None
    tags: _Names | None = None
    since: _Day = None
    until: _Day = None
    session: _Session = None


class Save(Call):
    """Save one lasting fact or decision for the team, in words that stand on their own."""

    name, effect = "memory_save", "adds"
    content: str
    question: str | None = Field(default=None, description="If it answers one.")
    title: str | None = None
    key: str | None = Field(default=None, description="Saving under it again updates the memory.")
    category: _Category = None
    tags: _Names | None = None
    replaces: _Id | None = Field(default=None, description="Id of a memory that it makes untrue.")
    channel: _Channel = None


class Get(Call):
    """Read one memory in full."""

    name = "memory_get"
    id: _Id
    offset: int = Field(default=0, ge=0, description="Where to go on in a long one.")
    session: _Session = None


class Update(Call):
    """Correct a memory. Each field given replaces the old one, which stays in the history."""

    name, effect = "memory_update", "destroys"
    id: _Id
    content: str | None = None
    question: str | None = Field(default=None, description="Empty removes it.")
    title: str | None = None
    key: str | None = None
    category: str | None = None
    tags: _Names | None = None
    if_version: int | None = Field(default=None, description="Refuse if the version differs.")
    channel: _Channel = None


class Forget(Call):
    """Hide a memory that you saved. It can be restored for 30 days."""

    name, effect = "memory_forget", "destroys"
    id: _Id


class Brief(Call):
    """Get the memories that bear on a task, as one cited block within a token budget."""

    name = "memory_context"
    query: str
    token_budget: int = Field(default=1500, ge=100, le=8000)


class Digest(Call):
    """List what the team decided, fixed, answered and left open in a period."""

    name = "memory_digest"
    period: str | None = Field(default=None, description="Like 14d or last week. Default: 7d.")
    about: str | None = None
    kind: Literal["decision", "fix", "answer", "note", "open"] | None = None
    page: int = Field(default=1, ge=1, le=1000)


class WhoKnows(Call):
    """Name up to three people who have written on a subject, for the user to ask."""

    name = "who_knows"
    query: str


class Record(Call):
    """Note the files and the tool that you used, so that `recall` and `related` learn them."""

    name, effect = "record", "adds"
    files: _Files = None
    tool: str | None = None
    context: str | None = Field(default=None, description="What they were used for.")
    project: _Project = None
    channel: _Channel = None
    session: _Session = None


class Recall(Call):
    """List the files that a task is likely to need. Try it before searching the code."""

    name = "recall"
    query: str
    limit: _Limit = 5
    project: _Project = None


class Related(Call):
    """List the files that tend to be used with one."""

    name = "related"
    path: str
    limit: _Limit = 5
    project: _Project = None


class Error(Call):
    """Report an error message or trace, and get what fixed it before."""

    name, effect = "error", "adds"
    error: str
    project: _Project = None
    channel: _Channel = None
    session: _Session = None


class Resolve(Call):
    """Teach the team what fixed an error: the files changed, a note, or both."""

    name, effect = "resolve", "adds"
    error: str
    files: _Files = None
    note: str | None = None
    project: _Project = None
    channel: _Channel = None
    session: _Session = None


class Predict(Call):
    """List the tools and files likely to come after `tool`, or after what you last recorded."""

    name = "predict_next"
    tool: str | None = None
    project: _Project = None
    session: _Session = None


class Stats(Call):
    """Count the memories, links and fixes that you can see."""

    name = "stats"


class Decay(Call):
    """Remove the links between files that have faded from disuse. Memories are not touched."""

    name, effect = "decay", "destroys"


CALLS = {kind.name: kind for kind in Call.__subclasses__()}


def parsed(kind: type[Call], arguments: Mapping[str, Any]) -> Call:
    """A refusal names the arguments, and repeats none of their values."""
    try:
        return kind.model_validate(arguments)
    except ValidationError as error:
        problems = [f"{'.'.join(map(str, e['loc']))[:50]}: {e['msg']}." for e in error.errors()[:5]]
        takes = f"{kind.name} takes {', '.join(kind.model_fields) or 'no arguments'}."
        raise InvalidInputError("arguments", "malformed", " ".join([*problems, takes])) from None


def described(kind: type[Call], reworded: Mapping[str, str | None]) -> Tool:
    """`reworded` gives arguments another description or, with None, leaves them out."""
    schema = kind.model_json_schema()
    properties = {
        name: _plain(one) | ({"description": reworded[name]} if name in reworded else {})
        for name, one in schema["properties"].items()
        if reworded.get(name, name)
    }
    required = {"required": schema["required"]} if "required" in schema else {}
    return Tool(
        name=kind.name,
        description=schema["description"],
        input_schema={"type": "object", "properties": properties, **required},
        annotations=ToolAnnotations(
            read_only_hint=kind.effect == "reads",
            destructive_hint=kind.effect == "destroys",
            open_world_hint=False,
        ),
    )


def _plain(field: dict[str, Any]) -> dict[str, Any]:
    """Without a title and a choice of null, which would double a schema and say nothing."""
    merged = field.get("anyOf", [{}])[0] | field
    return {k: v for k, v in merged.items() if k not in ("anyOf", "title") and v is not None}
