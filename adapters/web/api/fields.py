"""The kinds of value that several routes take. The core checks them again, and names the limit."""

from datetime import datetime
from typing import Annotated

from fastapi import Path
from pydantic import AfterValidator, AwareDatetime, BaseModel, BeforeValidator, ConfigDict, Field

from memory_core import validation
from memory_core.token_access import PUBLIC

_REF = r"[a-z][a-z0-9_-]{0,19}:\S+"


def _iso(value: object) -> datetime:
    """Pydantic alone would take `2026` for so many seconds after 1970."""
    try:
        return datetime.fromisoformat(value if isinstance(value, str) else "")
    except ValueError:
        raise ValueError("Write a time like 2026-03-31T12:00:00Z.") from None


def _place(value: str) -> str:
    return PUBLIC if value.strip().lower() == PUBLIC else validation.channel(value)


def _described(pattern: str) -> object:
    """For the schema only, since the core's refusal is clearer than one that quotes a pattern."""
    return Field(json_schema_extra={"minLength": 1, "pattern": pattern})


Id = Annotated[int, Path(ge=0, le=2**53)]
MemoryId = Annotated[int, Field(strict=True, ge=0, le=2**53)]
Text = Annotated[str, _described(r"\S")]
Moment = Annotated[AwareDatetime, BeforeValidator(_iso)]
Limit = Annotated[int, Field(ge=1, le=200)]
Share = Annotated[float, Field(ge=0, le=1)]
Budget = Annotated[int, Field(ge=1, le=100_000, description="In tokens of four characters.")]
Session = Annotated[
    str | None, Field(description="An id of the work session. A read without one teaches nothing.")
]
Ref = Annotated[str, AfterValidator(validation.channel), _described(f"^{_REF}$")]
Place = Annotated[str, AfterValidator(_place), _described(f"^({PUBLIC}|{_REF})$")]
Channel = Annotated[
    Place | None,
    Field(description="Like `slack:C123`, or `public`. A token with private channels must say."),
]
Project = Annotated[Text | None, Field(description="Like `github.com/acme/shop`, or any name.")]


class Body(BaseModel):
    """A misspelt field is refused, since ignoring it would lose what it held."""

    model_config = ConfigDict(extra="forbid")
