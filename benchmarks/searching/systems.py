"""What the benchmark asks of a search system."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import NamedTuple, Protocol

from .beir import Document


class Found(NamedTuple):
    """`position` counts the documents that the store was given, so no system sees an id."""

    position: int
    score: float


class Store(Protocol):
    def search(self, text: str) -> list[Found]:
        """The first ten results, however weak."""

    def search_by_default(self, text: str) -> list[Found]:
        """The first ten results that a user with no settings gets."""


class System(Protocol):
    label: str
    # How it was set up, and what it had to do without.
    description: str

    def holding(self, documents: Sequence[Document]) -> AbstractContextManager[Store]:
        """A scratch store of one group's documents."""


def flat_text(document: Document) -> str:
    """All that Relembra indexes of a document, for a system that takes one string."""
    author = f"{document.author}: " if document.author else ""
    title = f"{document.title}\n" if document.title not in ("", document.text) else ""
    return author + title + document.text
