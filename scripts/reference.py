"""Regenerates the docs' command and settings references from their declarations.

Run it with .venv's Python. It rewrites what lies between `<!-- generated: NAME -->` and
`<!-- end generated -->` in the pages under docs/.
"""

import argparse
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import typer

from adapters.cli.main import app
from bot.commands.admin import VERBS
from bot.commands.catalogue import COMMANDS
from bot.locales import texts
from memory_core.config import Config, variable_for
from memory_core.settings import RULES, Settings, spell

DOCS = Path(__file__).parents[1] / "docs"
BLOCK = re.compile(r"(<!-- generated: ([\w-]+) -->\n).*?(<!-- end generated -->)", re.DOTALL)
# A parameter that this many commands declare alike is explained once.
COMMON_FROM = 4


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    def line(cells: Sequence[str]) -> str:
        return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"

    return "\n".join([line(headings), "|---" * len(headings) + "|", *map(line, rows)])


def code(*words: str) -> str:
    return f"`{' '.join(words).strip()}`"


def english(key: str) -> str:
    return texts("en")[key].replace("{p}", "/memory-")


def chat_commands() -> str:
    rows = [
        (
            code(f"/memory-{spec.name}", english(f"command.{spec.name}.usage")),
            english(f"command.{spec.name}.summary"),
            ", ".join(spec.aliases),
        )
        for spec in COMMANDS
    ]
    return table(("Command", "What it does", "Other names in a mention"), rows)


def admin_commands() -> str:
    rows = [
        (
            code("/memory-admin", verb.name, english(f"admin.{verb.name}.usage")),
            english(f"admin.{verb.name}.summary"),
        )
        for verb in VERBS
    ]
    return table(("Command", "What it does"), rows)


def settings() -> str:
    def listing(*, per_channel: bool) -> str:
        rows = [
            (
                code(name),
                spell(getattr(Settings(), name)),
                english(f"setting.{name}"),
                "people" if rule.kind == "ids" else rule.takes,
            )
            for name, rule in RULES.items()
            if rule.per_channel == per_channel
        ]
        return table(("Setting", "Default", "What the bot does with it", "Takes"), rows)

    return (
        f"A channel can override these:\n\n{listing(per_channel=True)}\n\n"
        f"These apply to the whole workspace:\n\n{listing(per_channel=False)}"
    )


def config() -> str:
    rows = [
        (
            code(name),
            "" if name == "workspaces" else code(variable_for(name)),
            "" if field.default_factory or field.default is None else code(str(field.default)),
        )
        for name, field in Config.model_fields.items()
    ]
    return table(("Key", "Environment variable", "Default"), rows)


def runnable(command: Any, name: str) -> Iterator[tuple[str, Any]]:
    """Yield `command` and those under it, apart from hidden ones and mere groups."""
    if command.hidden:
        return
    children = getattr(command, "commands", {})
    if not children or command.invoke_without_command:
        yield name, command
    for child_name, child in children.items():
        yield from runnable(child, f"{name} {child_name}")


def is_argument(param: Any) -> bool:
    return param.param_type_name == "argument"


def placeholder(param: Any) -> str:
    return (param.metavar or param.opts[0].lstrip("-").upper()).strip("[]")


def explain(param: Any, command: Any) -> str:
    """Return a parameter's line, or nothing for an argument whose name says it all."""
    kind = param.display_type(typer.Context(command)).strip("<>")
    notes = [param.help] if param.help else []
    if "|" in kind:
        notes.append(f"One of {', '.join(map(code, kind.split('|')))}.")
    if is_argument(param):
        label = code(placeholder(param))
    else:
        value = "" if param.is_flag else placeholder(param)
        label = " or ".join(code(option, value) for option in param.opts)
    if param.default is not None and param.default is not False:
        notes.append(f"Default: {code(str(param.default))}.")
    return f"- {label}: {' '.join(notes)}" if notes else ""


def command_line() -> str:
    commands = dict(runnable(typer.main.get_command(app), "relembra"))
    counts = Counter(
        explain(param, command) for command in commands.values() for param in command.params
    )
    common = [line for line, count in counts.most_common() if count >= COMMON_FROM]
    parts = [
        "These are common to many commands, and are explained again only where they differ:",
        "\n".join(common),
    ]
    for name, command in commands.items():
        usage = [name]
        for param in command.params:
            if is_argument(param):
                usage.append(placeholder(param) if param.required else f"[{placeholder(param)}]")
        usage += [f"[{param.opts[0]}]" for param in command.params if not is_argument(param)]
        lines = [explain(param, command) for param in command.params]
        own = "\n".join(line for line in lines if line and line not in common)
        parts += [f"### {name}", code(*usage), " ".join(command.help.split()), own]
    return "\n\n".join(filter(None, parts))


SECTIONS: dict[str, Callable[[], str]] = {
    "chat-commands": chat_commands,
    "admin-commands": admin_commands,
    "settings": settings,
    "config": config,
    "command-line": command_line,
}


def regenerated(page: str) -> str:
    return BLOCK.sub(lambda block: f"{block[1]}\n{SECTIONS[block[2]]()}\n\n{block[3]}", page)


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    for path in sorted(DOCS.glob("*.md")):
        page = path.read_text(encoding="utf-8")
        if (fresh := regenerated(page)) != page:
            path.write_text(fresh, encoding="utf-8")
            print(f"Updated docs/{path.name}")


if __name__ == "__main__":
    main()
