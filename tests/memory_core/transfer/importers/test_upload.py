import json

import pytest

from adapters.cli.import_formats import FORMATS
from memory_core import Workspace
from memory_core.transfer.formats import Format
from tests.support.api import Api

NOTE = "---\ntitle: Staging\nauthor: ana\nconfirmed: true\naccess_count: 9\n---\nOn db-c"


@pytest.fixture
def api(sqlite_url):
    with Api(sqlite_url) as opened:
        opened.app.state.formats = FORMATS
        opened.ws = Workspace(opened.runtime.context("default"))
        yield opened


def upload(agent, body, status=200, **query):
    response = agent.send("POST", "import", content=body, params=query)
    assert response.status_code == status, response.text
    return response.json()


def test_a_zip_is_imported_and_reported(api, into):
    packed = into.pack("v.zip", {"a.md": NOTE, "empty.md": " "}).read_bytes()
    admin = api.agent("boss", scope="admin")

    foretold = upload(admin, packed, dry_run=True)
    assert api.ws.list() == []
    assert upload(admin, packed) == foretold | {"dry_run": False}
    assert (foretold["added"], foretold["format"]) == (1, "markdown")
    assert foretold["skipped_rows"] == [{"place": "empty.md", "reason": "it is empty"}]
    assert [(one.source_agent, one.confirmed) for one in api.ws.list()] == [("ana", True)]
    assert admin.finds("staging") == [1]


def test_an_agent_forges_no_author_confirmation_or_use(api):
    upload(api.agent(), NOTE)
    (memory,) = api.ws.list()
    assert (memory.source_agent, memory.confirmed, memory.access_count) == ("kiro", False, 0)


def test_an_agents_change_to_a_confirmed_memory_is_a_proposal(api):
    kiro = api.agent()
    upload(kiro, json.dumps([{"memory_key": "staging", "content": "On db-c"}]))
    api.ws.confirm(1)
    done = upload(kiro, json.dumps([{"memory_key": "staging", "content": "On db-x"}]))
    assert "proposals" in done["warnings"][0]
    assert (api.ws.get(1).content, api.ws.get(2).amends) == ("On db-c", 1)


def test_a_token_imports_only_where_it_may_write(api):
    api.ws.save("Raises in March", channel="slack:C9")
    kiro, granted = api.agent(), api.agent("hr", channels=["slack:C9"])

    upload(api.agent("reader", scope="read"), NOTE, 403, dry_run=True)
    upload(kiro, NOTE, 403, channel="slack:C9")
    upload(kiro, NOTE, 403, channel="slack:C1", public=True)
    assert "must name its channel" in upload(granted, NOTE, 403)["detail"]
    known, unknown = (
        upload(kiro, f"---\nchannel: {ref}\nprivate: false\n---\nRaises in March", name="a.md")
        for ref in ("slack:C9", "slack:C1")
    )
    assert (known["skipped"], known) == (1, unknown)

    upload(granted, NOTE, channel="slack:C9")
    assert [one.channel for one in api.ws.list()] == ["slack:C9", "slack:C9"]


def test_a_format_takes_an_admin_unless_it_says_otherwise(api):
    loaded = []
    api.app.state.formats = [Format("history", lambda _path: True, loaded.append)]
    assert "admin's token" in upload(api.agent(), "x", 403)["detail"]
    assert loaded == []
    assert {one.name for one in FORMATS if not one.for_agents} == {"slack", "discord"}


def test_the_body_has_a_limit_of_its_own(api, sqlite_url, monkeypatch):
    rows = json.dumps([{"content": "Big", "embedding_json": "0" * 5_000_000}])
    assert upload(api.agent(), rows)["added"] == 1

    monkeypatch.setattr(
        api.runtime, "config", api.runtime.config.model_copy(update={"import_max_bytes": 100})
    )
    kiro = api.agent("other")
    claimed = kiro.send("POST", "import", content=b"x", headers={"Content-Length": "101"})
    assert (claimed.status_code, "100 bytes" in claimed.text) == (413, True)
    upload(kiro, iter([b"# Note\n", b"x" * 100]), 413)


def test_a_form_may_carry_the_file_but_not_the_options(api):
    kiro, files = api.agent(), {"file": ("../../Deploy day.md", "On Tuesdays")}
    assert kiro.send("POST", "import", files=files, data={"dry_run": "true"}).status_code == 400
    upload(kiro, NOTE, 422, dryrun=True)
    assert kiro.send("POST", "import", files=files).json()["added"] == 1
    assert [one.title for one in api.ws.list()] == ["Deploy day"]


def test_nameless_notes_do_not_overwrite_each_other(api):
    kiro = api.agent()
    assert [upload(kiro, f"# {text}")["added"] for text in ("One", "Two", "One")] == [1, 1, 0]
    assert "empty" in upload(kiro, b"", 422)["detail"]
