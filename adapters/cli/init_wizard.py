"""The questions of `relembra init`."""

import sys
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from tempfile import NamedTemporaryFile

import tomlkit
import typer
from pydantic import SecretStr

from adapters.cli import output, platforms
from adapters.cli.diagnose import doctor
from adapters.cli.platforms import Entry
from adapters.printing import printable
from memory_core.admin import settings
from memory_core.config import DEFAULT_WORKSPACE, Config, config_path
from memory_core.errors import ConfigError
from memory_core.platform_config import SHARE_DEFAULT_WORKSPACE, checked_token
from memory_core.runtime import Runtime
from memory_core.settings import canonical_choice


def interview() -> None:
    """What the file already holds, comments too, is kept unless a new answer replaces it."""
    file = config_path()
    config = Config.load(must_exist=False)
    document = tomlkit.parse(file.read_text(encoding="utf-8-sig") if file.exists() else "")
    output.say("Press Enter to skip a token, or to keep the one you have.")

    for platform in platforms.PLATFORMS:
        tokens = _ask_tokens(config, platform)
        config = _with(config, tokens)
        document.update(tokens)
    workspaces, closed = _ask_servers(config)
    if workspaces:
        document.setdefault("workspaces", tomlkit.table()).update(workspaces)
    if language := _ask_language(config):
        document["language"] = language
    else:
        document.pop("language", None)

    _write_privately(file, tomlkit.dumps(document))
    if closed:
        with closing(Runtime(Config.load())) as runtime:
            for name, everyone in closed.items():
                ctx = runtime.context(name)
                named = [member for member in ctx.settings().members if member != "*"]
                settings.change(ctx, "members", [*named, *["*"] * everyone])
    output.say(f"Wrote {file}. Start the bot with `relembra serve`.")


def _ask_tokens(config: Config, platform: Entry) -> dict[str, str]:
    """Ask until the platform takes the tokens, or they are skipped."""
    while True:
        tokens: dict[str, str] = {}
        for name, question in platform.tokens.items():
            hidden = sys.stdin.isatty()
            if typed := typer.prompt(question, "", hide_input=hidden, show_default=False).strip():
                tokens[name] = typed
            elif not tokens and getattr(config, name) is None:
                break
        if not tokens:
            return {}
        try:
            candidate = _with(config, tokens)
        except ValueError as error:
            output.say(f"That can't be right: {error}.")
            continue
        findings = list(platform.check(candidate))
        output.say("\n".join(map(doctor.describe, findings)))
        if all(finding.level != "failure" for finding in findings):
            return tokens
        if typer.confirm("Keep what you typed anyway?", default=False):
            return tokens


def _ask_servers(config: Config) -> tuple[dict[str, str], dict[str, bool]]:
    """Return each server's workspace, and for each workspace whether everyone is a member."""
    workspaces: dict[str, str] = {}
    closed: dict[str, bool] = {}
    sharing = [one.title for one in platforms.PLATFORMS if one.name in SHARE_DEFAULT_WORKSPACE]
    share = f"  Share memories with {', '.join([*sharing, 'the terminal'])} and the command line?"
    for platform in platforms.configured(config):
        for server_id, name in _servers(config, platform).items():
            ref, title = f"{platform.name}:{server_id}", printable(name)
            if not typer.confirm(f"Serve the {platform.title} server “{title}”?", default=True):
                continue
            team = typer.confirm("  Is it a closed team, where everyone counts as a member?")
            shared = typer.confirm(share, default=config.workspaces.get(ref) == DEFAULT_WORKSPACE)
            workspace = workspaces[ref] = DEFAULT_WORKSPACE if shared else ref
            # One open server among those that share a workspace would make members of strangers.
            closed[workspace] = closed.get(workspace, True) and team
    return workspaces, closed


def _servers(config: Config, platform: Entry) -> Mapping[str, str]:
    while (servers := platform.servers(config)) == {}:
        link = platform.manifest(config)
        if not typer.confirm(f"Add the bot to your server: {link}\nLook for it again?"):
            break
    return servers or {}


def _ask_language(config: Config) -> str | None:
    """None has the bot answer each message in its own language."""
    current = config.language if "language" in config.model_fields_set else "auto"
    while True:
        typed = canonical_choice(typer.prompt("The bot's language (auto, pt-BR or en)", current))
        if typed in ("auto", "pt-BR", "en"):
            return None if typed == "auto" else str(typed)


def _with(config: Config, tokens: dict[str, str]) -> Config:
    return config.model_copy(
        update={name: checked_token(SecretStr(token)) for name, token in tokens.items()}
    )


def _write_privately(file: Path, text: str) -> None:
    """A temporary file is its owner's alone from the start, and takes the old one's place whole."""
    try:
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with NamedTemporaryFile("w", encoding="utf-8", dir=file.parent, delete=False) as draft:
            draft.write(text)
        Path(draft.name).replace(file)
    except OSError as error:
        raise ConfigError(f"Can't write the config file {file}: {error.strerror}.") from None
