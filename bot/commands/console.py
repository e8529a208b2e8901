"""`/memory-console`. It is answered on the spot, so that no queued reply ever holds a link."""

from urllib.parse import urlsplit

from bot.calls import Call
from bot.commands.spec import Param, Spec
from bot.errors import UsageError
from bot.replies import Card, Link, Reply
from memory_core.admin import sign_in
from memory_core.locations import is_loopback
from memory_core.text.terms import fold

_SIGN_OUT = ("sign-out", "sign out", "signout", "logout", "sair")


def run(call: Call, text: str) -> Reply:
    ctx, say = call.ctx, call.say
    # The answer to a direct message is queued, and then stays in the chat.
    if not call.target.responder:
        raise UsageError("console.private_only")
    if call.author.kind != "person":
        raise UsageError("console.people_only")
    if fold(text.strip()) in _SIGN_OUT:
        sign_in.end_all(ctx, call.installation.ref(call.author.id))
        return Reply(say("console.ended"))
    if text.strip():
        raise UsageError("console.what")
    link = sign_in.link(ctx, call.installation.server)
    note = say("connect.loopback") if is_loopback(urlsplit(link).hostname) else ""
    card = Card(links=(Link(say("console.open"), link),))
    return Reply(say("console.here"), cards=(card,), note=note)


SPEC = Spec(
    "console",
    run,
    group="general",
    params=(Param("sign_out", suggest=lambda call, _: [(call.say("console.sign_out"),) * 2]),),
    aliases=("painel",),
    parses=lambda text: not text,
)
