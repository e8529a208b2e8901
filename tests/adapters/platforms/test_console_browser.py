"""The console in Chromium, as someone whose access Slack or Discord tells."""

from contextlib import ExitStack

from playwright.sync_api import expect

from tests.support.browser import Site
from tests.support.console import LINK
from tests.support.loopback import eventually


def test_a_member_signs_in_loses_a_channel_and_sees_nothing_during_an_outage(chromium, team):
    platform = team.platform
    hr = platform.add_channel("hr", [team.ana, team.bruno], private=True)
    team.asks(team.bruno, "save", "Raises land in May", hr)
    team.asks(team.bruno, "save", "Staging runs on db-c", team.backend)
    with ExitStack() as stack:
        site = Site(chromium, team, team.server, stack)
        page = site.signed_in(LINK.search(team.asks(team.bruno, "console").text)[0])
        main = page.locator("main")

        def status_of(memory_id):
            address = team.server.url.removesuffix("/healthz")
            return page.goto(f"{address}/memories/{memory_id}").status

        expect(page.locator(".who")).to_contain_text("bruno")
        page.goto("/?state=all")
        expect(main).to_contain_text("Raises land in May")
        if platform.name == "slack":
            platform.leave(team.bruno, hr)
        else:
            platform.make_private(hr, [team.ana])
        eventually(lambda: status_of(1) == 404, "the channel's loss")
        page.goto("/?state=all")
        expect(main).to_contain_text("Staging runs on db-c")
        expect(main).not_to_contain_text("Raises")

        # A server that is already running would trust what it was told for some minutes.
        team.server.stop()
        platform.trouble = lambda _path: 503
        team.server.start("connecting")
        page.context.unroute_all()
        assert status_of(2) == 503
        expect(main).to_contain_text("The chat service didn't answer")
        expect(main).not_to_contain_text("Staging")

        platform.trouble = lambda _path: None
        eventually(lambda: team.server.health().json()["platforms"][platform.name] == "connected")
        assert status_of(2) == 200
        site.expect_refusals()
        assert site.faults == []
