"""Anyone but the operator gets what they can see, and can't restore a workspace."""

import io
import json
import zipfile

import pytest

from memory_core import Viewer, Workspace
from memory_core.store.chat import directory
from memory_core.transfer.exports import sections
from tests.support.exports import exported, parsed

HR = "terminal:quince-hr"


def download(agent, **query):
    response = agent.send("GET", "export", params=query)
    assert response.status_code == 200, response.text
    return response


def upload(agent, body, status=200, **query):
    response = agent.send("POST", "import", content=body, params=query)
    assert response.status_code == status, response.text
    return response.json()


@pytest.mark.parametrize("scope", ["read", "write", "admin"])
def test_a_token_gets_the_memories_that_it_can_open_and_no_trace_of_the_rest(team, scope):
    agent = team.agent(scope=scope)
    opens = [n for n in range(1, 20) if agent.send("GET", f"memories/{n}").status_code == 200]

    response = download(agent)

    file = response.json()
    assert [*file] == ["format", "version", "whole", *sections.LIMITED]
    assert (file["whole"], [one["id"] for one in file["memories"]]) == (False, opens)
    assert file["versions"][0]["content"] == "Staging runs on db-a"
    for hidden in ("quince", "gil", "lobby", "printer", "USPAM", "USHY"):
        assert hidden not in response.text
    assert response.headers["Content-Disposition"] == 'attachment; filename="relembra.json"'
    assert "quince percent" in download(team.agent("hr", channels=[HR])).text


def test_nothing_that_happens_out_of_sight_changes_an_export(team):
    viewers = [Viewer("terminal:bia"), Viewer("terminal:you", "admin"), Viewer("slack:U9", "guest")]
    before = [exported(team.ctx.seen_by(viewer)) for viewer in viewers]

    team.says(":in quince-hr pay", ":as quincey", "Who gets a raise?", ":as ana", "Nobody does")
    team.says("/memory-save", "/memory-update 12 No raises", "/memory-forget 13")
    team.says(":private board ana", ":in board", "/memory-save We are selling")
    team.says(":in general", ":as gil guest", "/memory-update 8 A guest knows better")
    team.ws.forget(12, purge=True)

    assert [exported(team.ctx.seen_by(viewer)) for viewer in viewers] == before
    assert json.loads(before[2])["memories"] == json.loads(before[2])["channels"] == []


def test_an_opened_channel_shows_its_memories_and_not_who_is_in_it(team, there):
    with team.ctx.write() as connection:
        channel = directory.find_channel(connection, team.ctx.workspace_id, HR)
        directory.update_channel(connection, channel.id, opened=True)

    file = exported(team.ctx.seen_by(Viewer("terminal:bia")))

    assert b"quince percent" in file and b"terminal:quincey" not in file
    assert "skipped" not in there.file("seen.json", file).counts


def test_the_operator_imports_a_limited_export_with_its_privacy(team, there):
    file = download(team.agent(channels=[HR])).content

    assert there.file("seen.json", file).counts == {"added": 14}
    assert there.run("seen.json").counts == {"unchanged": 14}
    assert [one.version for one in there.ws.history(12)] == [1, 2]
    member = Workspace(there.ctx.seen_by(Viewer("terminal:bia")))
    assert member.search("raises") == [] and member.search("warehouse")
    assert there.file("whole.json", exported(team.ctx)).counts == {"added": 2, "unchanged": 14}


def test_notes_come_as_a_zip(team):
    response = download(team.agent(), format="markdown")
    with zipfile.ZipFile(io.BytesIO(response.content)) as archive:
        notes = {name: archive.read(name).decode() for name in archive.namelist()}
    assert notes["relembra/no-channel/000001-staging-runs-on-db-c.md"].endswith("on db-c\n")
    assert "quince" not in str(notes)
    team.agent("other").get("export", 422, format="xml")


def test_no_token_restores_a_whole_workspace(team):
    admin = team.agent(workspace="other", scope="admin")
    assert "only the operator" in upload(admin, exported(team.ctx), 403)["detail"]
    assert admin.get("memories") == []


def test_a_token_imports_a_limited_export_as_its_own_words(team):
    file = download(team.agent(channels=[HR])).content
    agent = team.agent("cursor", workspace="other")

    done = upload(agent, file)

    there = parsed(team.runtime.context("other"))
    assert done["added"] == len(there["memories"]) == 5
    assert {(one["source_agent"], one["confirmed"]) for one in there["memories"]} == {
        ("cursor", False)
    }
    assert there["channels"] == there["versions"] == []
    assert upload(agent, file) == done | {"added": 0, "unchanged": 5}


def test_a_file_tells_a_token_nothing_of_a_memory_that_it_cannot_see(team):
    agent, file = team.agent("cursor"), download(team.agent(channels=[HR])).json()
    unknown = json.loads(json.dumps(file))
    for row in unknown["memories"]:
        if row["channel"] == HR:
            row["uid"] = f"{row['id']:032x}"
    team.ws.forget(13, purge=True)

    told = [upload(agent, json.dumps(one), name="a.json") for one in (file, unknown)]

    assert told[0] == told[1]
