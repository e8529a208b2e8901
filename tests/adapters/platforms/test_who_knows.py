"""Who knows, and whether an old memory still holds, on each platform."""

from datetime import UTC, datetime, timedelta

from bot.worker import rechecks
from memory_core import Viewer, Workspace
from tests.adapters.platforms.test_in_private import Rig
from tests.support.aging import age


def test_an_author_is_named_unpinged_and_then_asked_in_private(platform, connect):
    caio = platform.add_user("caio", language="pt-BR")
    rig = Rig(platform, connect)
    ctx, today = rig.installation.ctx, datetime.now(UTC).replace(hour=10)
    ana = Viewer(rig.installation.ref(rig.ana), name="ana")
    rig.ws.configure("timezone", "UTC")
    rig.ws.configure("members", "*")
    age(ctx, Workspace(ctx.seen_by(ana)).save("The VPN gateway listens on port 1194").id)

    named = rig.answer(platform.dm, caio, "quem entende de VPN?")
    asked = rig.answer(rechecks.ask, rig.installation, today + timedelta(7 - today.weekday()))

    assert "ana" in named.text and "Escreveu" in named.text and f"<@{rig.ana}" not in named.text
    assert (asked.to, asked.channel) == (rig.ana, platform.direct_channel(rig.ana))
    assert "not checked in 8 months" in asked.text
    platform.press(rig.ana, asked, "Still holds")
    rig.until(lambda: any("marked as checked" in one.text for one in platform.said))
    assert rig.ws.get(1).checked_at and platform.faults == []
