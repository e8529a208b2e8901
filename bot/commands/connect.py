"""`/memory-connect`. It is answered on the spot, so that no queued reply ever holds a token."""

import re
from shlex import quote
from urllib.parse import urlsplit

from bot.calls import Call
from bot.commands import arguments
from bot.commands.spec import Param, Spec
from bot.errors import UsageError
from bot.replies import Card, Reply
from memory_core import access
from memory_core.admin import open_channels, tokens
from memory_core.locations import is_loopback
from memory_core.text.terms import fold

_KEPT = 5
_REVOKE = ("revoke", "revogar", "revoga")


def run(call: Call, text: str) -> Reply:
    ctx, say, owner = call.ctx, call.say, call.installation.ref(call.author.id)
    # The answer to a direct message is queued, and then stays in the chat.
    if not call.target.responder:
        raise UsageError("connect.private_only")
    if fold(text.strip()) in _REVOKE:
        own = tokens.personal(ctx, owner)
        tokens.revoke(ctx, own)
        return Reply(say("connect.revoked", count=len(own)) if own else say("connect.none"))
    access.require_unblocked(ctx.viewer)
    if not call.is_member:
        raise UsageError("connect.members_only")
    if re.sub(arguments.CHANNEL, "", text).strip(" ,"):
        raise UsageError("connect.what")
    named = {
        channel.ref: channel.name
        for typed in re.findall(arguments.CHANNEL, text)
        for channel in arguments.channels_named(call, typed.rstrip(","))
        if channel.is_private and channel.name and channel.ref.startswith(call.installation.ref(""))
        if open_channels.is_inside(ctx, channel.id)
    }
    name, server = f"{call.author.name[:90]}-agent", call.installation.server
    secret, ended = tokens.issue_personal(ctx, name, named, owner=owner, server=server, keep=_KEPT)
    line = f"relembra install claude-code --url {quote(ctx.config.address)} --token {secret}"
    line += f" --channel {quote(next(iter(named)))}" if named else ""
    reach = ", ".join(f"#{name}" for name in named.values())
    notes = [
        say("connect.reads_private", list=reach) if named else say("connect.reads_public"),
        say("connect.clients"),
        say("connect.oldest_ended", kept=_KEPT) if ended else "",
        say("connect.loopback") if is_loopback(urlsplit(ctx.config.address).hostname) else "",
    ]
    card = Card(body=f"```\n{line}\n```")
    return Reply(say("connect.here"), cards=(card,), note=" ".join(filter(None, notes)))


SPEC = Spec(
    "connect",
    run,
    group="code",
    params=(Param("channels"),),
    aliases=("conectar", "conecta"),
    parses=lambda text: not text,
)
