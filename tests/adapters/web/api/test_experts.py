import re
from dataclasses import replace

from tests.support.api import Agent, Api


def test_it_names_those_who_are_still_here_but_not_the_tokens_owner(sqlite_url, monkeypatch):
    with Api(sqlite_url) as team:
        for name in ("ana", "bia", "caio"):
            team.says(f":as {name}", f"/memory-save The VPN profile of {name} is in the portal")
        agent = Agent(team.http, re.search(r"rlb_\w+", team.says("/memory-connect"))[0])
        access = team.session.platform.access

        def without_bia(user, place, among):
            return replace(access(user, place, among=among), left=user == "bia")

        monkeypatch.setattr(team.session.platform, "access", without_bia)

        (found,) = agent.get("experts", q="VPN")

        assert (found["identity"], found["name"]) == ("terminal:ana", "ana")
        assert [(one["kind"], one["memory_id"]) for one in found["evidence"]] == [("note", 1)]
        assert agent.get("experts", q="payroll") == []
        agent.get("experts", 422, q=" ")
