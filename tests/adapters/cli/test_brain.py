import json

import pytest

from tests.support.process import relembra
from tests.support.repositories import Repository, write


def data(*arguments, **options):
    done = relembra(*arguments, "--json", **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def names(*arguments):
    return [one["name"] for one in data(*arguments)]


@pytest.mark.slow
def test_in_a_repository_from_its_history_to_a_rename(tmp_path, monkeypatch):
    shop = Repository.create(tmp_path / "shop", remote="https://example.com/acme/shop")
    shop.commit("Add the login form", "src/auth.py", "web/form.js")
    shop.commit("Round invoice totals", "billing/invoice.py")
    assert "New commits: 2" in relembra("bootstrap", "--repo", shop.root, "--imports").stdout
    monkeypatch.chdir(shop.root / "src")

    relembra("record", "auth.py", "../web/form.js", "--context", "expire the login")
    assert names("related", "auth.py") == ["web/form.js"]
    shop.move("web/form.js", "web/signin.js")
    shop.commit("Rename")
    assert set(names("recall", "login", "--session", "s")) == {"src/auth.py", "web/signin.js"}

    assert "━ " not in (drawn := relembra("graph", "auth.py").stdout) and "web/signin.js" in drawn
    assert '"src/auth.py" -- "web/signin.js"' in relembra("graph", "--dot").stdout
    assert [one["intent"] for one in data("sessions")][:2] == ["login", "expire the login"]
    assert [(one["key"], one["name"]) for one in data("projects")] == [
        ("example.com/acme/shop", "shop")
    ]
    assert [one["streak"] for one in data("streaks")] == [1, 1]
    assert data("stats")["suggestions_made"] == 2


@pytest.mark.slow
def test_outside_a_repository_every_command_works(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "No fix is known" in relembra("error", "KeyError: 'token'").stdout
    relembra("resolve", "-", "src/auth.py", "--note", "use the header", typed="KeyError: 'token'\n")
    relembra("record", "--kind", "tool", "Grep", "Read", "Grep", "Read")

    (fix,) = data("error", "E   KeyError: 'token'")
    assert (fix["files"], fix["note"]) == (["src/auth.py"], "use the header")
    assert names("predict", "Grep")[0] == "Read"
    assert set(names("hubs")) == {"src/auth.py", "KeyError: 'token'"}
    assert (data("stale"), data("highways"), data("decay")) == (
        [],
        [],
        {"neurons": 0, "synapses": 0},
    )
    refused = relembra("bootstrap")
    assert (refused.returncode, "repository" in refused.stderr) == (1, True)
    assert (relembra("record", "").returncode, relembra("resolve", "x").returncode) == (1, 2)


@pytest.mark.slow
def test_a_project_goes_by_its_name_and_a_note_by_any_path(tmp_path, monkeypatch):
    shop = Repository.create(tmp_path / "shop")
    shop.commit("Add the login form", "src/auth.py", "web/form.js")
    vault = write(tmp_path / "vault", {"Deploy.md": "[[Rollback]]", "Rollback.md": ""})
    relembra("bootstrap", "--repo", shop.root, "--notes", vault)
    monkeypatch.chdir(tmp_path)

    assert names("related", "src/auth.py", "--project", "shop") == ["web/form.js"]
    assert "Rollback.md  [vault]" in relembra("related", vault / "Deploy.md").stdout
    assert "is a folder" in relembra("record", "shop/src").stderr
    assert "not in a git repository" in relembra("hubs", "--project", "~nobody-here").stderr
    assert data("sessions", "--limit", 10**30)
