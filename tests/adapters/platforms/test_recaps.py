"""Recaps within each platform's limits."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from bot.worker import digests
from memory_core import Draft
from tests.adapters.platforms.test_in_private import Rig
from tests.support.discord_server import SILENT

LOUD = "@everyone <!channel> <@U1> [here](https://evil.example) *a* `b " + "x_y " * 80


@pytest.fixture
def rig(platform, connect):
    """More than a page of every kind, each with a long line and a link."""
    rig = Rig(platform, connect)
    rig.ws.configure("language", "en")
    rig.answer(platform.command, rig.ana, rig.general, "stats")
    here = {
        "channel": rig.installation.ref(rig.general),
        "permalink": "https://x.slack.com/" + "p" * 80,
    }
    for n in range(10):
        summary = f"**Decision**\n- ana: {n} {LOUD}\n\n**Open**\n- bia: Fix {n} {LOUD}"
        rig.ws.save_many([Draft(summary, **here), Draft(f"{n} {LOUD}", question=LOUD, **here)])
    yield rig
    assert platform.faults == []


def test_a_full_recap_fits_pings_nobody_and_leads_to_a_tick(rig, platform):
    rig.answer(platform.command, rig.ana, rig.general, "digest", "14d")
    said = rig.until(lambda: [one for one in platform.said if "Tick items off" in one.buttons])[0]
    shown = json.dumps([one.body for one in platform.said[1:]])

    assert said.to == rig.ana
    assert shown.count("p" * 80) == 15
    if platform.name == "slack":
        assert '"type": "broadcast"' not in shown
        assert '"type": "user"' not in shown
    else:
        assert "@everyone" not in shown

    rig.answer(platform.press, rig.ana, said, "Tick items off")

    listed = rig.until(lambda: [one for one in platform.said if "Done" in one.buttons])[0]
    platform.press(rig.ana, listed, "Done")
    rig.until(lambda: [one for one in platform.said if "I ticked off" in one.text])
    assert len(rig.ws.open_items(done=True)) == 1


def test_a_scheduled_one_is_posted_for_all_and_stays_when_a_page_is_turned(rig, platform):
    at = datetime.now(UTC) + timedelta(1)
    rig.ws.configure("timezone", "UTC")
    rig.ws.configure("digest", f"{at:%A %H:%M}", channel=rig.installation.ref(rig.general))

    digests.queue_due(rig.bot, rig.installation.ctx, at)
    post = rig.until(lambda: [one for one in platform.said if "Next" in one.buttons])[0]
    before = post.text
    turned = rig.answer(platform.press, rig.ana, post, "Next")

    assert (post.to, post.channel, turned.to, post.text) == (None, rig.general, rig.ana, before)
    assert platform.name == "slack" or post.body["flags"] & SILENT
