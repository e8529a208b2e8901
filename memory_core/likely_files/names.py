"""An index of a project's paths. It is a few long strings, which load at once however many."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from memory_core.likely_files.subject import joined, parts, stem

_CODE = frozenset(
    "c cc clj cpp cs cxx dart erl ex exs go h hpp hs java jl js jsx kt lua m mjs ml mm php pl "
    "pxi py pyx r rb rs scala sh sql svelte swift tf ts tsx vue zig".split()
)
_TESTS = frozenset("test tests testing testdata spec specs conftest".split())
_ASIDE = frozenset(
    "doc docs example examples benchmarks bench build dist extern externals vendored".split()
)
# Such a file goes by its folder's name.
_ENTRIES = ("__init__", "index", "mod")
# A word that more files have proposes none of them.
_MAX_LISTED = 40
_MAX_PATH = 1000


class File:
    """A path, taken apart. `kind` is "source", "test" or "other"."""

    __slots__ = ("is_entry", "kind", "module", "name", "own", "path")

    def __init__(self, path: str) -> None:
        *folders, self.name = path.split("/")
        base, _, ending = self.name.rpartition(".")
        self.path, self.is_entry = path, base in _ENTRIES and bool(folders)
        # As it would be imported.
        self.module = folders if self.is_entry else [*folders, base or self.name]
        self.own = parts(self.module[-1])
        if not _TESTS.isdisjoint([*(folder.strip("_").lower() for folder in folders), *self.own]):
            self.kind = "test"
        else:
            is_source = ending.lower() in _CODE and _ASIDE.isdisjoint(folders[:2])
            self.kind = "source" if is_source else "other"

    def folder_words(self) -> list[str]:
        return [word for folder in self.module[-3:-1] for word in _stems(folder)]

    def keys(self) -> Iterator[str]:
        """Only a source file is found by a single word of its path."""
        yield self.name
        yield "/".join(self.module[-2:]) + ":"
        if self.kind == "source":
            yield from (f"{stem(word)}+" for word in self.own)
            yield from (f"{word}/" for word in self.folder_words())
        if self.own and (self.kind == "source" or (len(self.own) > 1 and self.is_code)):
            yield f"{joined(self.own)}="

    @property
    def is_code(self) -> bool:
        return is_code(self.name)


class Names:
    """Made by `index`. `state` can be stored with `marshal`."""

    def __init__(self, state: tuple[str, dict[str, str], int]) -> None:
        self.state = state
        self._paths, self._shelves, self.sources = state

    def __contains__(self, path: str) -> bool:
        return f"\n{path}\n" in self._paths

    def count(self, key: str) -> int:
        """How many files have one of `File.keys`."""
        return int(self._entry(key).partition(" ")[0] or 0)

    def places(self, key: str) -> list[str]:
        """What `path` takes, for each file with that key; none if they are very many."""
        return self._entry(key).split()[1:]

    def path(self, place: str) -> str:
        return self._paths[int(place) : self._paths.index("\n", int(place))]

    def _entry(self, key: str) -> str:
        shelf = self._shelves.get(_shelf(key), "")
        if (start := shelf.find(f"\n{key}\t")) < 0:
            return ""
        return shelf[start + len(key) + 2 : shelf.index("\n", start + 1)]


def index(paths: Iterable[str]) -> Names:
    files = [File(path) for path in sorted(set(paths)) if is_inert(path)]
    places: dict[str, list[str]] = {}
    place = 1
    for file in files:
        for key in set(file.keys()):
            places.setdefault(key, []).append(str(place))
        place += len(file.path) + 1
    shelves: dict[str, list[str]] = {}
    for key, found in places.items():
        listed = " ".join(found) if len(found) <= _MAX_LISTED else ""
        shelves.setdefault(_shelf(key), [""]).append(f"{key}\t{len(found)} {listed}")
    return Names(
        (
            "\n".join(["", *(file.path for file in files), ""]),
            {name: "\n".join([*lines, ""]) for name, lines in shelves.items()},
            sum(file.kind == "source" for file in files),
        )
    )


def is_code(path: str) -> bool:
    return path.rpartition(".")[2].lower() in _CODE


def is_inert(path: str) -> bool:
    """Whether it can stand in a briefing without passing for a tag, a citation or a new line."""
    return 0 < len(path) <= _MAX_PATH and path.isprintable() and not ("<" in path or "[#" in path)


@lru_cache(maxsize=1000)
def _stems(folder: str) -> tuple[str, ...]:
    return tuple(map(stem, parts(folder)))


def _shelf(key: str) -> str:
    return key[:1] + key[-1:] + str(len(key) % 8)
