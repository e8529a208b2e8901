"""The operator's configuration: `config.toml`, overridden by the environment."""

import os
import tomllib
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
)

from memory_core import identities, locations, platform_config
from memory_core.errors import ConfigError
from memory_core.model import EmbeddingModel, Language
from memory_core.platform_config import PlatformKeys, Token, Url
from memory_core.settings import canonical_choice

DEFAULT_WORKSPACE = "default"
DEFAULT_PORT = 8420
DEFAULT_OPENAI_MODEL = "gpt-6-luna"


def _checked_server(ref: str) -> str:
    if not identities.is_server(ref):
        forms = " or ".join(f"{name}:ID" for name in platform_config.NAMES)
        raise ValueError(f"a server is named like {forms}")
    return ref


_Seconds = Annotated[float, Field(gt=0, le=3600)]
_Address = Annotated[
    str,
    Field(pattern=r"^https?://[\w.:\[\]-]+(/[\w./-]*)?$"),
    AfterValidator(lambda url: url.rstrip("/")),
]
_Server = Annotated[str, AfterValidator(_checked_server)]
_Name = Annotated[str, Field(min_length=1, max_length=100)]


class Config(PlatformKeys):
    """`config.example.toml` explains each field."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", str_strip_whitespace=True, hide_input_in_errors=True
    )

    database_url: str | None = Field(default=None, repr=False)
    data_dir: Annotated[Path, AfterValidator(Path.expanduser)] = Field(
        default_factory=locations.data_dir
    )
    embedding_model: Annotated[EmbeddingModel, BeforeValidator(canonical_choice)] = "local"
    language: Annotated[Language, BeforeValidator(canonical_choice)] = "pt-BR"
    command_prefix: str = Field(default="memory", pattern=r"^[a-z][a-z0-9_-]{0,19}$")

    log_format: Literal["text", "json"] = "text"

    backups_kept: int = Field(default=7, ge=0)
    backup_dir: Annotated[Path, AfterValidator(Path.expanduser)] | None = None

    public_url: _Address | None = None
    write_burst: int = Field(default=500, ge=1)
    import_max_bytes: int = Field(default=1_000_000_000, ge=1)

    openai_api_key: Token | None = None
    openai_base_url: Url = "https://api.openai.com/v1"
    openai_model: str = DEFAULT_OPENAI_MODEL
    openai_timeout: _Seconds = 30

    opencode_model: str | None = None
    opencode_command: str = "opencode"
    opencode_timeout: _Seconds = 120

    local_llm_url: Url | None = None
    local_llm_model: str = "llama3.2"
    local_llm_context: int = Field(default=4096, ge=1024)
    local_llm_timeout: _Seconds = 120

    workspaces: dict[_Server, _Name] = Field(default_factory=dict)

    @classmethod
    def load(cls, *, must_exist: bool = True) -> Self:
        """Read the file that `RELEMBRA_CONFIG` names, else the user's own if there is one."""
        file = config_path()
        named = must_exist and bool(os.environ.get("RELEMBRA_CONFIG"))
        written = _read(file) if named or file.exists() else {}
        exported = {
            name: value
            for name in cls.model_fields
            if name != "workspaces" and (value := os.environ.get(variable_for(name), "").strip())
        }
        try:
            return cls.model_validate(written | exported)
        except ValidationError as error:
            problem = error.errors()[0]
            name = str(problem["loc"][0])
            if problem["type"] == "extra_forbidden":
                near = get_close_matches(name.lower(), cls.model_fields, n=1)
                known = ", ".join(sorted(cls.model_fields))
                cure = f"Did you mean {near[0]}?" if near else f"The keys are {known}."
                raise ConfigError(f"{file} has an unknown key, {name}. {cure}") from None
            place = ".".join(str(part) for part in problem["loc"] if part != "[key]")
            source = variable_for(name) if name in exported else f"{place} in {file}"
            raise ConfigError(f"{source} is not valid: {problem['msg']}.") from None

    @property
    def backup_folder(self) -> Path:
        return self.backup_dir or self.data_dir / "backups"

    @property
    def database(self) -> str:
        """The database's URL: the configured one, or a SQLite file in the data folder."""
        default = f"sqlite:///{self.data_dir / 'relembra.db'}"
        return default if self.database_url is None else self.database_url

    @property
    def address(self) -> str:
        """Where agents reach the server."""
        return self.public_url or f"http://127.0.0.1:{DEFAULT_PORT}"

    def workspace_for(self, platform: str, server: str) -> str | None:
        """Name the workspace that serves a chat's team or server; None if none does.

        A server has a workspace of its own, unless its platform shares the default one. Once the
        config names one such server, the platform's others are not served.
        """
        ref = f"{platform}:{server}"
        if ref in self.workspaces:
            return self.workspaces[ref]
        if platform in platform_config.SHARE_DEFAULT_WORKSPACE:
            return DEFAULT_WORKSPACE
        return None if platform in map(identities.platform_of, self.workspaces) else ref


def config_path() -> Path:
    return Path(os.environ.get("RELEMBRA_CONFIG") or locations.config_file()).expanduser()


def variable_for(name: str) -> str:
    """A platform's token keeps the name that the platform's own guides use."""
    return name.upper() if name in platform_config.TOKENS else f"RELEMBRA_{name.upper()}"


def _read(file: Path) -> dict[str, Any]:
    try:
        written = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise ConfigError(f"Can't read the config file {file}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise ConfigError(f"{file} is not UTF-8 text. Save it again as UTF-8.") from None
    except tomllib.TOMLDecodeError as error:
        raise ConfigError(f"{file} is not valid TOML: {error}.") from None
    return {name: value for name, value in written.items() if value != ""}
