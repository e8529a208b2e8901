"""Relembra, through its public API alone."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from memory_core import Draft, Hit, Workspace

from .beir import Document
from .metrics import DEPTH
from .saving_cost import SavingCost, timed_save
from .scratch import scratch_workspace
from .systems import Found

_MAX_TITLE = 300


@dataclass(frozen=True, slots=True)
class RelembraStore:
    workspace: Workspace
    positions: dict[int, int]
    saving: SavingCost | None

    def search(self, text: str) -> list[Found]:
        return self._found(self.workspace.search(text, limit=DEPTH, threshold=0))

    def search_by_default(self, text: str) -> list[Found]:
        return self._found(self.workspace.search(text, limit=DEPTH))

    def _found(self, hits: Sequence[Hit]) -> list[Found]:
        return [Found(self.positions[hit.memory.id], hit.score) for hit in hits]


class Relembra:
    def __init__(self, model: str, *, time_saving: bool = False) -> None:
        self._model, self._time_saving = model, time_saving
        self.label = "Relembra" if model == "local" else "Relembra, no model"
        with scratch_workspace(model) as workspace:
            threshold = workspace.settings()["similarity_threshold"]
        self.description = (
            f"`embedding_model` {model}, on SQLite, with each document's author, time and thread; "
            f"the default `similarity_threshold` is {threshold}."
        )

    @contextmanager
    def holding(self, documents: Sequence[Document]) -> Iterator[RelembraStore]:
        drafts = [_draft(position, document) for position, document in enumerate(documents)]
        with scratch_workspace(self._model) as workspace:
            if self._time_saving:
                saved, cost = timed_save(workspace, drafts)
            else:
                saved, cost = workspace.save_many(drafts), None
            # A save outlives its model's failure; this raises it, so that words alone can't pass
            # for the model.
            workspace.embed()
            yield RelembraStore(workspace, {m.id: at for at, m in enumerate(saved)}, cost)


def _draft(position: int, document: Document) -> Draft:
    """A key of its own keeps a repeated text from merging with the first."""
    return Draft(
        document.text,
        title=document.title[:_MAX_TITLE],
        key=str(position),
        source_agent=document.author,
        thread=document.thread,
        created_at=document.time,
    )
