"""The list of chat platforms, which `init`, `manifest`, `doctor`, `serve` and `import` go through.

Each method imports what it needs, so that `--help` is quick and an unused SDK is never loaded.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, ClassVar, NamedTuple

if TYPE_CHECKING:
    from bot.platform import Finding, LivePlatform
    from memory_core.config import Config
    from memory_core.transfer.formats import Format


class Step(NamedTuple):
    """One line of `doctor`'s checklist. In both texts, `/memory-` stands for the prefix."""

    do: str
    expect: str


class Entry(ABC):
    # As its config keys begin, and as in `slack:U123`.
    name: ClassVar[str]
    title: ClassVar[str]
    # The config keys that it can't connect without, and how `init` asks for each.
    tokens: ClassVar[Mapping[str, str]]
    # Where the checklist is followed, and its steps before those that every platform shares.
    checklist_place: ClassVar[str] = "a new private channel"
    checklist: ClassVar[tuple[Step, ...]] = ()

    def is_configured(self, config: Config) -> bool:
        """One token is enough, so that a missing one is reported and not passed over."""
        return any(getattr(config, key) for key in self.tokens)

    @abstractmethod
    def connect(self, config: Config) -> LivePlatform:
        """Make the adapter that `serve` runs."""

    @abstractmethod
    def check(self, config: Config) -> Iterable[Finding]:
        """Try the tokens and permissions, for `init` and `doctor`."""

    @abstractmethod
    def manifest(self, config: Config, application_id: int | None = None) -> object:
        """What adds the bot to a team: an invite link as a string, or an app manifest as JSON."""

    def servers(self, config: Config) -> Mapping[str, str] | None:
        """The names, by id, of the servers that `init` should ask about; None to ask nothing."""
        return None

    def export_formats(self) -> Iterable[Format]:
        return ()


class Slack(Entry):
    name, title = "slack", "Slack"
    tokens: ClassVar = {
        "slack_bot_token": "Slack bot token (xoxb-…)",
        "slack_app_token": "Slack app token (xapp-…)",
    }
    checklist = (Step("Type `/invite @relembra`.", "The bot says what it keeps."),)

    def connect(self, config: Config) -> LivePlatform:
        from adapters.slack.platform import SlackPlatform

        return SlackPlatform(config)

    def check(self, config: Config) -> Iterable[Finding]:
        from adapters.slack import setup

        return setup.check(config)

    def manifest(self, config: Config, application_id: int | None = None) -> object:
        from adapters.slack import setup

        return setup.manifest(config)

    def export_formats(self) -> Iterable[Format]:
        from adapters.slack import export

        return [export.FORMAT]


class Discord(Entry):
    name, title = "discord", "Discord"
    tokens: ClassVar = {"discord_token": "Discord bot token"}
    checklist_place = "a new private channel that the bot can view"
    checklist = (Step("Type `/memory-` and wait.", "Discord offers the bot's commands."),)

    def connect(self, config: Config) -> LivePlatform:
        from adapters.discord.platform import DiscordPlatform

        return DiscordPlatform(config)

    def check(self, config: Config) -> Iterable[Finding]:
        from adapters.discord import setup

        return setup.check(config)

    def manifest(self, config: Config, application_id: int | None = None) -> object:
        from adapters.discord import setup

        return setup.invite_link(application_id or setup.application_id(config))

    def servers(self, config: Config) -> Mapping[str, str] | None:
        from adapters.discord import setup

        return setup.servers(config)

    def export_formats(self) -> Iterable[Format]:
        from adapters.discord import export

        return [export.FORMAT]


PLATFORMS: tuple[Entry, ...] = (Slack(), Discord())

# "Slack or Discord", for messages and help.
ANY_TITLE = " or ".join(platform.title for platform in PLATFORMS)


def configured(config: Config) -> list[Entry]:
    return [platform for platform in PLATFORMS if platform.is_configured(config)]
