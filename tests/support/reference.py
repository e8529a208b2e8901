"""The platforms' own reference files, which are not ours to ship."""

import json
import os
from functools import cache
from pathlib import Path

from jsonschema import Draft202012Validator

# A folder with slack-payloads.json, slack-methods.json and discord-openapi.json.
FOLDER = os.environ.get("PLATFORM_REFERENCE_DIR")


@cache
def load(name):
    return json.loads(Path(FOLDER, name).read_text(encoding="utf-8")) if FOLDER else None


def discord_errors(verb, template, body):
    """What Discord's OpenAPI file holds against a request; nothing, if the file is not here."""
    spec = load("discord-openapi.json")
    operation = spec and spec["paths"].get(template, {}).get(verb.lower())
    if not operation or "requestBody" not in operation:
        return []
    schema = operation["requestBody"]["content"]["application/json"]["schema"]
    # discord.py sends these ids as numbers, which Discord takes as it does strings.
    if asked := body.get("message_reference") if isinstance(body, dict) else None:
        ids = {name: str(value) for name, value in asked.items() if name.endswith("_id")}
        body = body | {"message_reference": asked | ids}
    if "recipient_id" in body:
        body = body | {"recipient_id": str(body["recipient_id"])}
    validator = Draft202012Validator(schema | {"components": spec["components"]})
    return [error.message[:300] for error in validator.iter_errors(body)]
