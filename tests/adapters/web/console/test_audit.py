"""The audit log's details keep to what their reader may know, and follow erasure and export."""

from memory_core import Workspace
from memory_core.admin import audit_log, tokens
from memory_core.memories import duplicates
from tests.support.exports import destination, exported
from tests.support.traces import traces

KEY = "sk-proj-" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7" * 2


def test_an_admin_learns_no_count_or_grant_beyond_their_channels_and_no_secret(stored):
    stored.says(":private board you", ":in board", "/memory-save We sell in May", ":in general")
    tokens.issue(stored.ctx, "kiro", scope="read", channels=["terminal:board"])
    stored.ws.configure("default_agent", KEY)
    operator = stored.visitor()
    operator.http.get("/settings/data/export")

    own, admins = (
        one.get("/settings/audit").text for one in (operator, stored.visitor("zed", "admin"))
    )

    assert "exported json Memories: 1" in own and "token kiro read private#board" in own
    assert "exported json" in admins and "Memories: 1" not in admins and "board" not in admins
    assert "[redacted]" in own and KEY[-20:] not in own


def test_an_erased_name_leaves_the_details(stored):
    stored.says(":as quince", "/memory-save Staging runs on db-c")
    stored.ws.configure("default_agent", "Quince")
    stored.ws.configure("default_agent", "kiro")

    stored.says("/memory-privacy erase", ":press Erase")

    assert traces(stored.ctx, "Quince") == []
    assert "anonymous → kiro" in stored.visitor().get("/settings/audit").text


def test_details_come_with_an_export_under_the_new_ids(team, tmp_path):
    team.ws.save("Deploys go out on Tuesdays.")
    team.ws.save("Deploys go out on Tuesdays")
    duplicates.tell_apart(team.ctx, 1, 2)
    (file := tmp_path / "team.json").write_bytes(exported(team.ctx))

    with destination(f"sqlite:///{tmp_path}/there.db", tmp_path) as there:
        Workspace(there.ctx).save("Lunch is at noon")
        there.once(file)
        lines = audit_log.lines(there.ctx, audit_log.Filter(), limit=3, offset=0)

        assert [(line.action, line.memory_id, line.detail) for line in lines] == [
            ("import", None, {"format": "relembra", "counts": {"added": 2}}),
            ("save", 1, {}),
            ("tell_apart", 2, {"other": 3}),
        ]
        assert Workspace(there.ctx).duplicates() == []


def test_a_waiting_proposals_address_leads_a_reviewer_to_it_and_nobody_else(team):
    team.says(":private lobby gil gus zed", ":as gil guest", ":in lobby")
    team.says("/memory-save The wifi password changes monthly")

    reviewing = team.visitor("zed", "admin").get("/memories/1")

    assert reviewing.path == "/review" and "changes monthly" in reviewing.text
    assert "changes monthly" in team.visitor("gil", "guest").get("/memories/1").text
    assert "changes monthly" not in team.visitor("gus", "guest").get("/memories/1", 404).text
