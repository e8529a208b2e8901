import json

import pytest

from memory_core import Hub, Viewer
from tests.support.process import relembra


@pytest.mark.slow
def test_the_operator_opens_and_closes_a_channel_whose_platform_is_gone(sqlite_url):
    def run(*arguments):
        return relembra("channels", *arguments, RELEMBRA_DATABASE_URL=sqlite_url)

    with Hub.open(sqlite_url) as hub:
        hub.workspace().save("The outage came from an expired certificate", channel="slack:C9")
        member = hub.workspace(viewer=Viewer("slack:U1"))

        assert run().stdout == "slack:C9\n    private · 1 memory\n"
        unasked = run("open", "slack:C9")
        assert (unasked.returncode, member.list()) == (1, [])
        assert "would see 1 memory" in unasked.stderr
        assert "There is no channel '#ops'" in run("open", "#ops", "--yes").stderr

        assert json.loads(run("open", "slack:C9", "--yes", "--json").stdout)["privacy"] == "opened"
        assert len(member.search("expired certificate")) == 1

        assert run("close", "slack:C9").stdout.startswith("Closed slack:C9.")
        assert member.search("expired certificate") == []
