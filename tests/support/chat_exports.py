"""Small exports in Slack's and DiscordChatExporter's layouts, and a way to import them."""

import json
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from adapters.discord import export as discord
from adapters.slack import export as slack
from memory_core.transfer import import_file
from memory_core.transfer.formats import Options
from tests.support.slack_server import ME, TEAM

START = datetime(2024, 3, 1, 12, tzinfo=UTC)
PEOPLE = [
    {"id": "UANA", "team_id": TEAM, "name": "ana", "profile": {"display_name": "Ana Lima"}},
    {"id": "UBRUNO", "team_id": TEAM, "name": "bruno", "profile": {}},
    {"id": "UKIRO", "team_id": TEAM, "name": "kiro", "is_bot": True},
    {"id": ME, "team_id": TEAM, "name": "relembra", "is_bot": True},
]
GENERAL = {"id": "CGENERAL", "name": "general", "members": ["UANA", "UBRUNO"]}
SERVER = "900"


@dataclass
class Done:
    counts: dict
    skipped: dict
    warnings: str


def imported(ctx, path, *, dry_run=False, **options):
    """Every real import is held to what its dry run said."""

    def run(dry):
        formats, chosen = [slack.FORMAT, discord.FORMAT], Options(**options)
        with import_file.import_path(ctx, path, formats, options=chosen, dry_run=dry) as report:
            counts = {name: count for name, count in report.counts.items() if count}
            # A dry run does not look for answers.
            warnings = (one for one in report.warnings if "answers are unconfirmed" not in one)
            return Done(counts, dict(report.skipped()), "\n".join(warnings))

    foretold = run(True)
    assert dry_run or run(False) == foretold
    return foretold


def write(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(data, indent=1, ensure_ascii=False), encoding="utf-8")
    return path


def at(minute):
    return START + timedelta(minutes=minute)


def ts(minute):
    return f"{at(minute).timestamp():.6f}"


def entry(minute, text, user="UANA", **more):
    return {"type": "message", "user": user, "text": text, "ts": ts(minute), **more}


def slack_export(root, folders, **lists):
    """`folders` maps a channel's folder to its entries, and `lists` names files like `groups`."""
    for name, listed in ({"users": PEOPLE, "channels": [GENERAL]} | lists).items():
        write(root / f"{name}.json", listed)
    for folder, entries in folders.items():
        days = {}
        for one in entries:
            days.setdefault(datetime.fromtimestamp(float(one["ts"]), UTC).date(), []).append(one)
        for day, some in days.items():
            write(root / folder / f"{day}.json", some)
    return root


def user(number, name, **more):
    return {"id": str(number), "name": name, "discriminator": "0000", "isBot": False} | more


ANA, BRUNO = user(1, "ana", nickname="Ana Lima"), user(2, "bruno")


def post(number, minute, content, author=ANA, **more):
    return {
        "id": str(number),
        "type": "Default",
        "timestamp": at(minute).isoformat(),
        "timestampEdited": None,
        "content": content,
        "author": author,
        "attachments": [],
        "embeds": [],
        "mentions": [],
    } | more


def discord_file(path, messages, *, server=SERVER, **channel):
    usual = {"id": "10", "type": "GuildTextChat", "categoryId": "5", "category": "Text"}
    room = usual | {"name": "general"} | channel
    head = {"guild": {"id": server, "name": "Acme"}, "channel": room}
    return write(path, head | {"messages": messages, "messageCount": len(messages)})
