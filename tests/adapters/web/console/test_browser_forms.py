"""In Chromium: each click acts once and tells the truth, and nothing that was typed is lost."""

import re
from contextlib import ExitStack
from threading import Event

from playwright.sync_api import expect

from memory_core import Draft, Viewer, Workspace
from memory_core.admin import tokens
from tests.support.browser import DESK, Site, findings
from tests.support.console import Console
from tests.support.loopback import eventually
from tests.support.process import Server

# The first request gets through and its answer is dropped, as the browser does at a second click.
TWICE = """async button => {
  const body = new URLSearchParams(new FormData(button.form, button));
  await fetch(button.form.getAttribute("action"), { method: "POST", body, redirect: "manual" });
  button.click();
}"""


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def says(page, text):
    expect(page.locator("main")).to_contain_text(text)


def test_a_second_click_back_and_reload_do_nothing_twice(site):
    team = site.team
    kiro = Workspace(team.ctx.seen_by(Viewer("token:kiro", "agent", name="kiro")))
    kiro.save_many(Draft(f"Heartbeat {n}") for n in range(40))
    page = site.signed_in()
    page.get_by_label("Sign out").evaluate(TWICE)
    says(page, "You are signed out")
    page.goto(team.link())
    button(page, "Sign in").evaluate(TWICE)
    page.wait_for_url(f"{site.address}/")

    page.goto("/?state=unconfirmed")
    page.get_by_label("Select all 40").check()
    button(page, "Forget").evaluate(TWICE)
    says(page, "Forgot 40 memories")
    button(page, "Undo").click()
    says(page, "Restored 40 memories")
    page.go_back()
    page.reload()
    expect(page.locator("main")).not_to_contain_text("Forgot 40")
    assert len(team.ws.list(limit=50)) == 40

    page.goto("/memories/1")
    for label, told in (("Confirm", "Confirmed."), ("Forget", "Forgotten.")):
        button(page, label).evaluate(TWICE)
        says(page, told)
        page.wait_for_load_state()
    button(page, "Restore").click()
    says(page, "Restored.")
    page.go_back()
    expect(button(page, "Forget")).to_be_visible()
    expect(page.locator("main")).not_to_contain_text("Forgotten.")

    page.goto("/settings/tokens")
    page.get_by_label("The agent's name").fill("deploy-bot")
    button(page, "Create the token").evaluate(TWICE)
    secret = page.get_by_label("Copy this token").input_value()
    assert tokens.presented(team.runtime, secret).name == "deploy-bot"
    page.get_by_role("link", name="Revoke deploy-bot").click()
    says(page, "This can't be undone")
    assert (len(tokens.listed(team.ctx)), findings(page)) == (1, [])
    button(page, "Revoke the token").evaluate(TWICE)
    says(page, "no longer works")

    page.goto("/settings/audit")
    rows = page.locator("tbody tr")
    expect(rows.first).to_contain_text(
        re.compile(r"revoked the token\s+deploy-bot\s+read and write")
    )
    expect(rows.filter(has_text="created the token")).to_have_count(1)
    page.get_by_label("What").select_option(label="forgot")
    button(page, "Filter").click()
    expect(rows).to_have_count(41)
    page.get_by_label("Who").select_option(label="kiro")
    button(page, "Filter").click()
    says(page, "Nothing matches")
    page.goto("/settings/audit?who=token:kiro")
    expect(rows).to_have_count(40)
    page.get_by_label("To", exact=True).fill("2020-01-01")
    button(page, "Filter").click()
    says(page, "Nothing matches")


def test_a_switch_keeps_what_was_typed_and_a_reset_saves_nothing_else(site):
    ws = site.team.ws
    ws.save("Staging runs on db-c")
    ws.configure("rate_limit", 200)
    page = site.signed_in()
    page.get_by_role("searchbox").fill("staging")
    button(page, "Português").click()
    expect(page.locator("html")).to_have_attribute("lang", "pt-BR")
    expect(page.get_by_role("searchbox")).to_have_value("staging")

    page.goto("/memories/1/edit")
    page.fill("#content", "Staging runs on **db-d**")
    ws.update(1, "Staging runs on db-z")
    page.locator("[name=theme][value=dark]").click()
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    button(page, "English").click()
    expect(page.locator("html")).to_have_attribute("lang", "en")
    expect(page.locator("#preview strong")).to_have_text("db-d")
    button(page, "Save").click()
    says(page, "Someone else edited this memory")
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")

    page.goto("/settings")
    page.get_by_label("Days to keep a capture").fill("7")
    page.locator("[name=reset][value=rate_limit]").click()
    says(page, "are not saved")
    expect(page.get_by_label("Days to keep a capture")).to_have_value("7")
    assert ws.settings()["rate_limit"] != 200
    button(page, "Save the settings").click()
    says(page, "erased for good once they are 7 days old")
    assert (ws.settings()["capture_retention_days"], findings(page)) == (None, [])
    button(page, "Save it anyway").click()
    says(page, "The settings are saved")
    page.goto("/settings/audit")
    says(page, re.compile(r"changed\s+capture_retention_days\s+none → 7"))
    says(page, re.compile(r"reset\s+rate_limit\s+200 → "))
    site.expect_refusals()


def test_review_says_what_stays_and_what_became_of_a_proposal_and_the_brain_is_plain(site):
    team = site.team
    team.ws.save_many([Draft("Deploys go out on Tuesdays."), Draft("Deploys go out on Tuesdays")])
    team.says(
        ":private lobby gil ana bia",
        ":as gil guest",
        ":in lobby",
        "/memory-save The printer is on floor two",
    )
    Workspace(team.ctx.seen_by(Viewer("token:kiro", "agent", name="kiro"))).update(1, "On Fridays")
    for _ in range(3):
        team.ws.brain.record(["tests/test_tokens.py", "src/cart.py"], project="shop")
    team.ws.brain.record(["src/tokens.py", "src/cart.py"], project="shop")
    ana = site.signed_in(team.link("ana", "member"))

    ana.goto("/review/duplicates")
    expect(ana.locator(".side").first.locator("del")).to_have_count(0)
    expect(ana.locator(".side").first.locator("ins")).to_have_text(".")
    for label, told in (
        ("Not a duplicate", "both stay"),
        ("Undo", "alike"),
        ("Not a duplicate", "both stay"),
    ):
        button(ana, label).click()
        says(ana, told)
    says(ana, "No duplicates")
    assert team.ws.duplicates() == []

    ana.goto("/review")
    bia = team.visitor("bia", "member")
    bia.post("/review/proposals/3", verdict="reject", version=1, page=1)
    bia.post("/review/proposals/4", verdict="confirm", version=1, against=1, page=1)
    ana.locator("[action$='/3']").get_by_text("Confirm").click()
    says(ana, "bia rejected proposal 3")
    ana.goto("/memories/4")
    says(ana, "bia confirmed proposal 4")
    assert findings(ana) == []
    gil = team.visitor("gil", "guest")
    assert "bia rejected proposal 3" in gil.get("/memories/3").text
    assert "bia" not in gil.get("/memories/4", 404).text

    ana.goto("/brain?q=tokens.py")
    expect(ana.locator(".centre")).to_have_text("src/tokens.py")
    says(ana, "used together; the thicker, the more often")
    expect(ana.locator("main")).not_to_contain_text(re.compile("myelin|synapse"))
    site.expect_refusals()


def test_openais_embeddings_are_asked_about_and_an_import_outlives_a_reload(
    chromium, sqlite_url, tmp_path, openai
):
    keys = {"RELEMBRA_OPENAI_API_KEY": "k", "RELEMBRA_OPENAI_BASE_URL": openai.base_url}
    with ExitStack() as stack:
        team = stack.enter_context(Console(sqlite_url))
        server = stack.enter_context(Server(tmp_path, RELEMBRA_DATABASE_URL=sqlite_url, **keys))
        site = Site(chromium, team, server, stack)
        team.ws.save("Staging runs on db-c")
        page = site.signed_in(**DESK | {"locale": "en-GB"})

        def choose(model):
            page.goto("/settings")
            page.get_by_label("Search model").select_option(model)
            button(page, "Save the settings").click()
            if model != "native":
                says(page, "will be sent to OpenAI")
                button(page, "Save it anyway").click()
            says(page, "The settings are saved")

        openai.mode = "401"
        choose("text-embedding-3-small")
        eventually(team.ctx.failures)
        page.reload()
        says(page, "The search model is failing")
        choose("native")
        expect(page.locator("main")).not_to_contain_text("is failing")
        openai.mode = "ok"
        choose("text-embedding-3-large")
        says(page, "Indexed with text-embedding-3-large: 1 of 1")

        # The import can't end while its model does not answer.
        released = Event()
        openai.trouble = lambda _path: released.wait(60) and None
        stack.callback(released.set)
        page.goto("/settings/data")
        rows = b"title,content,colour\nVPN,The VPN needs a badge,red\nEmpty,,\n"
        page.set_input_files(
            "[type=file]", {"name": "a.csv", "mimeType": "text/csv", "buffer": rows}
        )
        button(page, "Import").click()
        button(page, "Yes, import it").click()
        says(page, "It goes on if you leave")
        page.reload()
        says(page, re.compile(r"Importing a.csv\s+2 of 2"))
        released.set()
        says(page, "Imported as nexus")
        button(page, "Português").click()
        says(page, "Estas colunas não foram guardadas: colour.")
        says(page, "a.csv, linha 3 não tem content")
        page.set_input_files(
            "[type=file]", {"name": "b.json", "mimeType": "text/json", "buffer": b"[{"}
        )
        button(page, "Importar").click()
        button(page, "Sim, importar").click()
        says(page, "b.json: não dá para ler como JSON")

        page.goto("/settings/audit")
        expect(page.locator("tbody tr").first).to_contain_text(re.compile(r"importou\s+nexus"))
        expect(page.locator("tbody tr").filter(has_text="salvou")).to_have_count(1)
        site.expect_refusals()
        assert site.faults == []
