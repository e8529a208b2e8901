"""The knowledge graph of MCP's reference memory server: a memory for each entity and relation."""

from functools import partial
from pathlib import Path
from typing import Any

from memory_core.model import Draft
from memory_core.transfer.formats import Format, Run
from memory_core.transfer.importers import front_matter, json_rows, values, write
from memory_core.transfer.importers.json_rows import Record
from memory_core.transfer.importers.rows import Row

_TEXT = ("text", "content", "contents", "observation", "value", "fact")


def recognises(path: Path) -> bool:
    return any("entity_type" in row or "relation_type" in row for row in json_rows.glance(path))


def load(run: Run) -> None:
    with write.opened(run, "mcp") as taking:
        for record in json_rows.read(run.path):
            taking.take(record.place, partial(_row, record))


def _row(record: Record) -> Row:
    """Told by its fields, since what `read_graph` returns has no `type`."""
    if "relation_type" in record.fields:
        return _relation(record.fields)
    if "entity_type" in record.fields or "observations" in record.fields:
        return _entity(record.fields)
    raise values.RowError(record.fault or "it is neither an entity nor a relation")


def _entity(fields: dict[str, Any]) -> Row:
    name = values.required("name", fields.get("name"))
    kind = values.text("entityType", fields.get("entity_type"))
    listed = fields.get("observations")
    observed = list(
        filter(None, map(_observation, listed if isinstance(listed, list) else [listed]))
    )
    points = "\n".join("- " + one.replace("\n", "\n  ") for one in observed)
    content = f"{name} ({kind})\n\n{points}" if kind else f"{name}\n\n{points}"
    draft = Draft(content.strip(), title=name, tags=[kind] if kind else [])
    return Row(draft, name=(name,))


def _observation(value: object) -> str | None:
    """Forks of the server write an object, with a time, a source or a confidence by its text."""
    if not isinstance(value, dict):
        return values.text("observation", value)
    name = next((name for name in _TEXT if value.get(name)), "")
    said = values.clean("; ".join(values.flattened(value.get(name)))).strip()
    others = {field: one for field, one in value.items() if field != "id"}
    if said:
        del others[name]
    details = values.clean(front_matter.as_lines(others)).replace("\n", "; ")
    return f"{said} ({details})" if said and details else said or details


def _relation(fields: dict[str, Any]) -> Row:
    source, target = (values.required(end, fields.get(end)) for end in ("from", "to"))
    verb = values.required("relationType", fields["relation_type"]).replace("_", " ")
    return Row(Draft(f"{source} {verb} {target}", tags=["relation"]))


FORMAT = Format("mcp", recognises, load, for_agents=True)
