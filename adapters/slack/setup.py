"""The Slack app's manifest, and the checks of `init` and `doctor`."""

from collections.abc import Iterator

from adapters.slack.api import ORG_WIDE, Api, Json, SlackError
from adapters.slack.directory import Directory
from adapters.slack.events import SUBSCRIBED
from bot.commands.catalogue import COMMANDS
from bot.locales import Translator
from bot.platform import Finding
from memory_core.config import Config

SCOPES = (
    *("commands", "chat:write", "channels:history", "groups:history", "channels:read"),
    *("groups:read", "users:read", "reactions:read"),
)
# Without it, an agent's text file is known by its preview only.
_FILES = "files:read"
# An app that was installed without these works, less what each is for.
_LATER_SCOPES = {
    "reactions:write": "it can't react to messages",
    "im:history": "it can't hear direct messages",
    "im:write": "it can't start a direct message",
}
_REINSTALL = "Paste the output of `relembra manifest` into App Manifest, and reinstall the app."

_BOT_TOKEN = "Copy the Bot User OAuth Token (xoxb-…) from the app's OAuth & Permissions page."
_APP_TOKEN = "Under Basic Information, make an App-Level Token (xapp-…) with connections:write."
_NETWORK = "Check this machine's network, and slack_api_url."


def manifest(config: Config) -> Json:
    say = Translator(config.language, config.command_prefix)
    commands = [
        {
            "command": say.command(spec.name),
            "description": say(f"command.{spec.name}.summary"),
            "usage_hint": say(f"command.{spec.name}.usage"),
            "should_escape": True,
        }
        for spec in COMMANDS
    ]
    shortcut = {
        "name": say("app.shortcut"),
        "type": "message",
        "callback_id": "save",
        "description": say("app.shortcut_description"),
    }
    return {
        "display_information": {"name": "Relembra", "description": say("app.description")},
        "features": {
            "app_home": {
                "home_tab_enabled": True,
                "messages_tab_enabled": True,
                "messages_tab_read_only_enabled": False,
            },
            "bot_user": {"display_name": "relembra", "always_online": True},
            "shortcuts": [shortcut],
            "slash_commands": commands,
        },
        "oauth_config": {"scopes": {"bot": [*SCOPES, _FILES, *_LATER_SCOPES]}},
        "settings": {
            "event_subscriptions": {"bot_events": list(SUBSCRIBED)},
            "interactivity": {"is_enabled": True},
            "socket_mode_enabled": True,
            "org_deploy_enabled": False,
            "token_rotation_enabled": False,
        },
    }


def check(config: Config) -> Iterator[Finding]:
    api = Api(config)
    if config.slack_bot_token is None:
        yield Finding("failure", "Slack bot token", "SLACK_BOT_TOKEN is not set", _BOT_TOKEN)
    else:
        try:
            yield from _check_bot(api)
        except SlackError as error:
            yield Finding(
                "failure",
                "Slack bot token",
                str(error),
                _BOT_TOKEN if error.permanent else _NETWORK,
            )
    if config.slack_app_token is None:
        yield Finding("failure", "Slack app token", "SLACK_APP_TOKEN is not set", _APP_TOKEN)
        return
    try:
        api.call("apps.connections.open", token=config.slack_app_token.get_secret_value())
    except SlackError as error:
        yield Finding(
            "failure", "Slack app token", str(error), _APP_TOKEN if error.permanent else _NETWORK
        )
    else:
        yield Finding("ok", "Slack app token", "it opens a socket")


def _check_bot(api: Api) -> Iterator[Finding]:
    me = api.me
    if not me.bot:
        yield Finding(
            "failure", "Slack bot token", "it is a person's token, not a bot's", _BOT_TOKEN
        )
        return
    if me.org_wide:
        yield Finding("failure", "Slack bot token", "it is for no one workspace", ORG_WIDE)
        return
    yield Finding("ok", "Slack bot token", f"installed in {me.team_name}")
    granted = me.scopes if me.scopes is not None else {*SCOPES, *_LATER_SCOPES}
    if lacks := [
        f"{why} ({scope})" for scope, why in _LATER_SCOPES.items() if scope not in granted
    ]:
        yield Finding("warning", "Slack features", "; ".join(lacks), _REINSTALL)
    if missing := [scope for scope in SCOPES if scope not in granted]:
        yield Finding("failure", "Slack scopes", f"missing {', '.join(missing)}", _REINSTALL)
    elif channels := Directory(api).channels():
        yield Finding("ok", "Slack channels", f"it is in {len(channels)}")
    else:
        yield Finding(
            "warning", "Slack channels", "it is in none", "Type /invite @relembra in one."
        )
