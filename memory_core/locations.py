"""Where Relembra keeps its files. Standard library only, so that importing it costs nothing."""

import os
import sys
from pathlib import Path

_APP = "relembra"


def config_file() -> Path:
    return _folder("XDG_CONFIG_HOME", ".config", "Application Support", "APPDATA") / "config.toml"


def data_dir() -> Path:
    return _folder("XDG_DATA_HOME", ".local/share", "Application Support", "LOCALAPPDATA")


def cache_dir() -> Path:
    return _folder("XDG_CACHE_HOME", ".cache", "Caches", "LOCALAPPDATA")


def _folder(xdg: str, unix: str, mac: str, windows: str) -> Path:
    if chosen := os.environ.get(xdg):
        return Path(chosen) / _APP
    if sys.platform == "win32":
        return Path(os.environ.get(windows) or Path.home()) / _APP
    if sys.platform == "darwin":
        return Path.home() / "Library" / mac / _APP
    return Path.home() / unix / _APP
