"""Checksum that tells whether an export's graphs are still those written with its events."""

import hashlib
import json
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from memory_core.transfer.exports.sections import SEALED

_canonical = json.JSONEncoder(sort_keys=True, default=datetime.isoformat).encode


class Seal:
    """Neither the order of sections or fields nor the file's layout counts."""

    def __init__(self) -> None:
        self._sections = {section: hashlib.sha256() for section in SEALED}

    def add(self, section: str, row: Mapping[str, Any]) -> None:
        if section in self._sections:
            self._sections[section].update(_canonical(row).encode())

    def value(self) -> str:
        return hashlib.sha256(b"".join(one.digest() for one in self._sections.values())).hexdigest()
