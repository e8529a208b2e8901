import io
import json
import re
import zipfile

import pytest

from adapters.cli.import_formats import FORMATS
from memory_core import Workspace
from memory_core.settings import RULES
from tests.support.api import Agent
from tests.support.console import Console

BOARD = "terminal:board"
SAVE = "Save the settings"
ROWS = {"file": ("rows.csv", "title,content\nVPN,The VPN needs a badge\nEmpty,\n")}


def revoke(visitor, page):
    question = visitor.get(re.search(r"/settings/tokens/\d+/revoke", page.html)[0])
    visitor.press(question, "Revoke the token")


def test_every_setting_is_there_with_its_range_and_an_untouched_form_changes_none(team):
    admin = team.visitor("zed", "admin")
    page, before = admin.get("/settings"), team.ws.settings()

    assert all(f'id="{name}"' in page.html for name in RULES)
    assert "from 0.1 to 0.9" in page.text and "from 1 to 36500, or nothing" in page.text
    assert "Back to the default" not in admin.press(page, SAVE).text
    assert team.ws.settings() == before


def test_only_what_was_changed_is_written_and_it_can_be_reset(stored):
    admin = stored.visitor("zed", "admin")
    page = admin.get("/settings")
    stored.ws.configure("proactive_min_chars", 900)

    done = admin.press(
        page, SAVE, error_hints=None, rate_limit="", admin_channel="terminal:general"
    )

    now = stored.ws.settings()
    assert (now["error_hints"], now["rate_limit"], now["proactive_min_chars"]) == (False, None, 900)
    assert now["admin_channel"] == "terminal:general"
    admin.press(done, SAVE, reset="rate_limit")
    assert stored.ws.settings() == now | {"rate_limit": 300}


def test_one_bad_value_saves_none_and_keeps_all(stored):
    admin, typed = stored.visitor(), {"similarity_threshold": "7", "default_agent": "bot"}

    back = admin.press(admin.get("/settings"), SAVE, 422, **typed)

    assert "Nothing was saved. Correct: Least match" in back.text
    assert stored.ws.settings()["default_agent"] == "agent"
    admin.press(back, SAVE, similarity_threshold="0,5")
    assert stored.ws.settings()["default_agent"] == "bot"


def test_a_channel_has_its_own_unless_the_admin_cannot_read_it(team):
    team.says(":private board ana")
    admin = team.visitor("zed", "admin")
    page = admin.get("/settings", channel="terminal:general")
    assert 'id="admins"' not in page.html

    admin.press(page, "Save for #general", language="pt-BR")
    forged = {"language": "pt-BR", "was:language": "en"}
    admin.post("/settings?channel=terminal:board", 422, **forged)

    places = (None, "terminal:general", "terminal:board")
    assert [team.ws.settings(channel=one)["language"] for one in places] == ["en", "pt-BR", "en"]


def test_what_was_changed_goes_to_the_channel_that_is_picked_though_it_is_not_shown(stored):
    stored.says(":private board zed")
    stored.ws.configure("language", "pt-BR", channel=BOARD)
    stored.ws.configure("auto_capture_min_len", 50, channel=BOARD)
    admin, before = stored.visitor("zed", "admin"), stored.ws.settings()

    done = admin.press(admin.get("/settings"), SAVE, channel=BOARD, auto_capture_min_len="30")

    board = before | {"language": "pt-BR", "auto_capture_min_len": 30}
    assert (stored.ws.settings(), stored.ws.settings(channel=BOARD)) == (before, board)
    admin.press(done, "Save for #board", channel="", error_hints=None)
    assert stored.ws.settings() == before | {"error_hints": False}


def test_a_change_that_a_channel_cannot_have_is_refused_and_show_saves_nothing(team):
    team.says(":private board zed")
    admin, before = team.visitor("zed", "admin"), team.ws.settings()
    typed = {"channel": BOARD, "rate_limit": "7", "auto_capture_min_len": "30"}

    back = admin.press(admin.get("/settings"), SAVE, 422, **typed)
    shown = admin.press(admin.get("/settings"), "Show", **typed)

    for page in (back, shown):
        assert "only for the whole workspace" in page.text
        assert typed.items() <= page.form("Save for #board")[1].items()
    assert team.ws.settings() == team.ws.settings(channel=BOARD) == before


@pytest.mark.parametrize("sent", [{"admins": "slack:U1 slack:U3"}, {"reset": "admins"}])
def test_an_old_page_does_not_replace_a_value_that_it_never_showed(stored, sent):
    stored.ws.configure("admins", "slack:U1")
    admin = stored.visitor()
    page = admin.get("/settings")
    theirs = stored.ws.configure("admins", "slack:U1 slack:U2")

    back = admin.press(page, SAVE, 409, default_agent="bot", **sent)

    assert re.search("It is now: slack:U1.* slack:U2", back.text)
    assert stored.ws.settings()["admins"] == theirs
    again = admin.press(back, SAVE, reset=sent.get("reset"))
    if "reset" in sent:
        assert stored.ws.settings()["default_agent"] == "agent"
        admin.press(again, SAVE)
    now = stored.ws.settings()
    assert (now["admins"], now["default_agent"]) == (tuple(sent.get("admins", "").split()), "bot")


def test_a_member_gets_only_their_tokens_and_the_export(team):
    team.agent("kiro")
    team.says(":as bia", "/memory-connect", ":as ana", "/memory-connect")
    ana = team.visitor("ana")

    page = ana.get("/settings")

    assert "ana-agent" in page.text and not re.search("kiro|bia", page.text)
    for path in ("/settings/audit", "/settings/progress"):
        ana.get(path, 403)
    for path in ("/settings", "/settings/tokens", "/settings/data"):
        ana.post(path, 403, name="x")
    ana.post("/settings/tokens/1/revoke")
    revoke(ana, page)
    listed = team.visitor().get("/settings/tokens").text
    assert "kiro" in listed and "bia-agent" in listed and "ana-agent" not in listed


def test_an_admin_makes_a_token_for_channels_that_they_read_and_sees_it_once(team):
    team.says(":private board zed", ":private hr ana")
    admin = team.visitor("zed", "admin")
    form = admin.get("/settings/tokens")
    assert (
        "only grant"
        in admin.press(form, "Create the token", 422, name="a", channel="terminal:hr").text
    )

    made = admin.press(form, "Create the token", name="kiro", channel="terminal:board")

    agent = Agent(team.http, re.search(r"rlb_\w+", made.html)[0])
    assert agent.get("me")["channels"] == ["terminal:board"]
    assert "with that name" in admin.press(made, "Create the token", 422, name="kiro").text
    again = admin.get("/settings/tokens")
    assert agent.secret not in again.html
    revoke(admin, again)
    agent.get("me", 401)


def test_a_new_model_shows_its_progress_and_a_failing_one_a_banner(sqlite_url, openai):
    with Console(sqlite_url, openai_api_key="k", openai_base_url=openai.base_url) as team:
        team.ws.save("Staging runs on db-c")
        admin, ana = team.visitor(), team.visitor("ana")

        asked = admin.press(
            admin.get("/settings"), SAVE, 409, embedding_model="text-embedding-3-small"
        )
        waiting = admin.press(asked, "Save it anyway")
        team.ws.embed()
        done = admin.get("/settings/progress")
        team.ctx.report("summaries", "OpenAI: no quota at api.internal")

        assert "Indexing with text-embedding-3-small: 0 of 1" in waiting.text
        assert "No language model" not in waiting.text
        assert "1 of 1" in done.text and "hx-get" not in done.html
        assert "is failing. OpenAI: no quota" in admin.get("/").text
        assert "is failing" in ana.get("/statistics").text
        assert "api.internal" not in ana.get("/statistics").html


def test_a_banner_says_that_there_is_no_language_model(team):
    assert "No language model is configured" in team.visitor().get("/settings").text


def test_the_audit_log_names_who_did_what_but_not_who_opted_out_or_erased_themselves(stored):
    stored.says(
        ":as ana", "/memory-save Staging runs on db-c", ":as you", "/memory-config language en"
    )
    stored.says(":as bia", "/memory-privacy opt-out", "/memory-privacy erase", ":press Erase")

    log = stored.visitor("zed", "admin").get("/settings/audit").text

    assert "you changed language" in log and "ana saved #1 #general" in log
    assert "bia" not in log and "Staging" not in log
    assert "opted out" in stored.visitor().get("/settings/audit").text


def test_an_import_is_checked_then_made_and_a_broken_file_is_named(team):
    admin = team.visitor("zed", "admin")
    form = admin.get("/settings/data")

    checked = admin.press(form, "Check only", files=ROWS)
    assert "Nothing was changed" in checked.text and team.contents() == []
    done = admin.press(form, "Yes, import it", files=ROWS)
    broken = admin.press(form, "Yes, import it", files={"file": ("a.json", '[{"content": ')})

    assert "Added 1 Updated 0 Unchanged 0 Skipped 1" in done.text
    assert "Why rows were skipped it has no content 1" in done.text
    assert "rows.csv, line 3 it has no content" in done.text
    assert "a.json: not readable as JSON" in broken.text
    assert team.contents() == ["The VPN needs a badge"]


def test_the_operator_moves_a_workspace_and_others_export_what_they_see(team, tmp_path):
    team.says("/memory-save Lunch is at noon", ":private hr you", ":in hr", "/memory-save Raises")
    whole = team.visitor().http.get("/settings/data/export").content
    team.says(":in general")
    ana = team.visitor("ana").http

    assert [m["content"] for m in ana.get("/settings/data/export").json()["memories"]] == [
        "Lunch is at noon"
    ]
    notes = zipfile.ZipFile(io.BytesIO(ana.get("/settings/data/export?kind=markdown").content))
    assert sum(name.endswith(".md") for name in notes.namelist()) == 1
    assert json.loads(whole)["whole"]
    with Console(f"sqlite:///{tmp_path / 'there.db'}") as there:
        for visitor, told in (
            (there.visitor("zed", "admin"), "Nothing was imported"),
            (there.visitor(), "Imported as relembra"),
        ):
            form, files = visitor.get("/settings/data"), {"file": ("a.json", whole)}
            assert told in visitor.press(form, "Yes, import it", files=files).text
        assert Workspace(there.ctx).list() == team.ws.list()


def test_the_language_is_auto_until_one_is_chosen_even_the_default(database_url):
    with Console(database_url) as team:
        team.ctx.config.model_fields_set.discard("language")
        admin, default = team.visitor(), team.ctx.config.language

        page = admin.press(admin.get("/settings"), SAVE, rate_limit="7")
        assert page.form(SAVE)[1]["language"] == "auto" and team.ctx.fixed_language() is None
        page = admin.press(page, SAVE, language=default)
        assert page.form(SAVE)[1]["language"] == default == team.ctx.fixed_language()
        page = admin.press(page, SAVE, reset="language")

        assert page.form(SAVE)[1]["language"] == "auto"
        log = admin.get("/settings/audit").text
        assert f"auto → {default}" in log and f"{default} → auto" in log


def test_why_a_file_is_refused_is_all_in_the_readers_language(team):
    admin = team.visitor()
    admin.http.headers["accept-language"] = "pt-BR"
    unknown = f"formato que possa ser importado ({', '.join(one.name for one in FORMATS)})"
    for name, content, told in (
        ("a.json", b'[{"content": B}]', "ler como JSON (há um erro de sintaxe)"),
        ("a.zip", b"PK\x03\x04 cut", "está corrompido ou incompleto. Baixe ou gere de novo"),
        ("a.csv", b'title,content\nA,"B"C\n', "aspas fora do lugar ou sem fechar nesta linha"),
        ("a.zip", b"<html>Sign in</html>", unknown),
        ("a.pdf", b"%PDF-1.7\xff\xfe", unknown),
    ):
        page = admin.press(
            admin.get("/settings/data"), "Só conferir", files={"file": (name, content)}
        )
        cause = page.text.partition("Nada foi importado.")[2].partition("Exportar")[0]
        assert cause.strip().endswith(told)
