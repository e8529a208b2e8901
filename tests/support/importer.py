"""Imports files that a test writes, into a real database."""

import json
import zipfile
from types import SimpleNamespace

from adapters.cli.import_formats import FORMATS
from memory_core import Workspace
from memory_core.transfer import import_file
from memory_core.transfer.formats import Options


class Importer:
    def __init__(self, ctx, folder):
        self.ctx, self.folder, self.ws = ctx, folder, Workspace(ctx)

    def write(self, name, held):
        """Text and bytes as they are, anything else as JSON."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        text = held if isinstance(held, str | bytes) else json.dumps(held, ensure_ascii=False)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    def pack(self, name, files, method=zipfile.ZIP_DEFLATED):
        with zipfile.ZipFile(self.folder / name, "w", method) as archive:
            for entry, held in files.items():
                archive.writestr(entry, held)
        return self.folder / name

    def once(self, path, *, dry_run=False, format_name=None, progress=lambda *_: None, **options):
        asked = {"dry_run": dry_run, "format_name": format_name, "progress": progress}
        with import_file.import_path(
            self.ctx, self.folder / path, FORMATS, options=Options(**options), **asked
        ) as report:
            return SimpleNamespace(
                format=report.format,
                counts={name: count for name, count in report.counts.items() if count},
                warnings=" ".join(report.warnings),
                skipped=dict(report.skipped()),
            )

    def run(self, path, **options):
        """Every import is held to its dry run, which must change nothing and report the same."""
        before = self.memories()
        foretold = self.once(path, dry_run=True, **options)
        assert self.memories() == before
        done = self.once(path, **options)
        assert done == foretold
        return done

    def file(self, name, held, **options):
        return self.run(self.write(name, held), **options)

    def memories(self):
        return self.ws.list(limit=10_000)[::-1]

    def texts(self):
        return [memory.content for memory in self.memories()]
