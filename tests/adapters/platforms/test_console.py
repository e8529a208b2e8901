import httpx

from memory_core.admin import sign_in
from memory_core.model import Viewer
from tests.support.console import LINK, Page
from tests.support.discord_server import GUILD
from tests.support.slack_server import TEAM
from tests.support.traces import traces


def signed_in(link):
    address, _, secret = link.partition("/sign-in?link=")
    browser = httpx.Client(base_url=address, follow_redirects=True, timeout=60)
    assert browser.post("/sign-in", data={"link": secret}).url.path == "/"
    return browser


def test_a_link_is_private_and_carries_its_persons_access(team):
    team.asks(team.ana, "save", "Raises land in May", team.board)
    team.asks(team.ana, "save", "Staging runs on db-c", team.backend)

    links = [LINK.search(team.asks(who, "console").text)[0] for who in (team.ana, team.bruno)]

    assert [Page(signed_in(link).get("/")).cards for link in links] == [[2, 1], [2]]
    for link in links:
        assert link[-20:] not in team.server.log and traces(team.ws._ctx, link[-20:]) == []


def test_a_session_loses_a_channel_with_its_person_and_ends_when_they_leave(team):
    platform, name = team.platform, team.platform.name
    team.ws.save("Raises land in May", channel=f"{name}:{team.board}")
    # Made apart, since Discord's roles of whoever has just asked are remembered for some seconds.
    hers = team.ws._ctx.seen_by(Viewer(f"{name}:{team.ana}", name="ana"))
    secret = sign_in.link(hers, GUILD if name == "discord" else TEAM).partition("=")[2]
    ana = signed_in(team.server.url.replace("/healthz", f"/sign-in?link={secret}"))
    assert Page(ana.get("/")).cards == [1]

    if name == "slack":
        platform.leave(team.ana, team.board)
        assert Page(ana.get("/")).cards == []
        platform.change_user(team.ana, deleted=True)
    else:
        del platform.roles[team.ana]

    assert ana.get("/").url.path == "/sign-in"
    assert "passes" not in traces(hers, "session")
