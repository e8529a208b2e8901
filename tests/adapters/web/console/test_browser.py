"""Real Chromium, against the real `relembra serve`."""

import re

import pytest
from playwright.sync_api import expect

from memory_core import Draft, Viewer, Workspace
from memory_core.admin import tokens
from memory_core.hebbian.graph import keys
from memory_core.store.chat import directory
from memory_core.store.memory import memories
from tests.support.browser import DESK, PHONE, findings
from tests.support.console import LINK
from tests.support.process import relembra

ERROR = "KeyError: 'currency' in export"
RUNBOOK = "# Steps\n\n1. Run `migrate` on db-a\n\n| Env | Host |\n|---|---|\n| prod | db-p |"
PAGES = [
    *("/", "/?q=staging", "/?state=forgotten", "/save", "/review", "/review/duplicates"),
    *("/statistics", "/brain", "/brain?q=currency", "/settings", "/settings/tokens"),
    *("/settings/data", "/settings/audit", "/gaps", "/decisions", "/sign-in"),
]
# The links whose label has under 4 pixels on either side.
CRAMPED = """links => links.filter(link => link.offsetWidth
    && link.offsetWidth - link.querySelector("span").offsetWidth < 8).map(link => link.text)"""
OF_A_MEMORY = ["/memories/1?q=migrate", "/memories/1/edit"]


def fill(team):
    ws, kiro = team.ws, Workspace(team.ctx.seen_by(Viewer("token:kiro", "agent", name="kiro")))
    ws.save(RUNBOOK, title="Release", tags=["infra"], permalink="https://team.slack.com/p1")
    ws.update(1, RUNBOOK.replace("db-a", "db-c"))
    kiro.update(1, RUNBOOK.replace("db-p", "db-q"))
    for number, category in enumerate(("decision", "preference", "code_pattern", "task_log")):
        kiro.save(f"Staging note {number} " + "long" * 40, category=category)
    ws.save_many([Draft("Deploys go out on Tuesdays."), Draft("Deploys go out on Tuesdays")])
    ws.forget(ws.save("The old printer is on floor two").id)
    team.says(":private board you", ":in board", "/memory-save Staging moves in May", ":in general")
    ws.get(1, session="s")
    ws.brain.record(["src/cart.py", "src/tax.py"], project="shop")
    ws.brain.resolve(ERROR, files=["src/cart.py"], note="Default it to BRL", project="shop")
    team.agent(channels=["terminal:board"])
    team.says("@relembra Where do visitors park?", "@relembra where do the visitors park")
    ws.configure("rate_limit", 200)
    team.ctx.report("summaries", "OpenAI: no quota")


@pytest.mark.parametrize(
    ("device", "filled"),
    [(DESK, False), (DESK, True), (PHONE, True)],
    ids=["empty", "desk-light-english", "phone-dark-portuguese"],
)
def test_every_page_is_sound_accessible_and_fits_the_screen(site, device, filled):
    if filled:
        fill(site.team)
    page = site.signed_in(**device)
    found = site.offer_findings

    for path in PAGES + OF_A_MEMORY * filled:
        assert page.goto(path).status == 200, path
        for folded in page.locator("details:not([open]) > summary:visible").element_handles():
            folded.click()
        found += findings(page)
        width = page.evaluate("document.documentElement.scrollWidth")
        assert width <= device["viewport"]["width"], path
        assert page.locator(".rail nav a").evaluate_all(CRAMPED) == [], path
        assert page.get_attribute("html", "lang") == device["locale"].removesuffix("-US")

    assert found == []


def test_a_member_answers_one_gap_and_dismisses_another(site):
    site.team.says("@relembra How do I replace a badge?", "@relembra Where do visitors park?")
    page = site.signed_in(site.team.link("bia"))
    page.get_by_role("link", name="Gaps").click()
    parking = page.get_by_role("region", name="Where do visitors park?")

    parking.get_by_text("Answer it").click()
    parking.get_by_label("Your answer").fill("In the garage on Elm Street.")
    parking.get_by_role("button", name="Save the answer").click()

    expect(page.locator("article")).to_contain_text("Where do visitors park?")
    page.get_by_role("link", name="Gaps").click()
    page.get_by_role("button", name="Dismiss").dblclick()
    page.get_by_role("button", name="Yes, dismiss it").dispatch_event("click", {"detail": 2})
    expect(page.get_by_role("alertdialog")).to_contain_text("deleted for everyone")
    page.get_by_role("button", name="Yes, dismiss it").click()
    expect(page.get_by_text("No unanswered questions")).to_be_visible()
    assert "Elm Street" in site.team.says("@relembra Where do visitors park?")


def test_the_links_of_the_program_and_of_the_chat_sign_in_and_reach_no_log(site, sqlite_url):
    site.team.says(":private board you", ":in board", "/memory-save We sell in May")
    database = {"RELEMBRA_DATABASE_URL": sqlite_url}
    printed = relembra("console", **database).stdout
    said = relembra("chat", typed=":as bia\n/memory-console\n", **database).stdout
    links = [LINK.fullmatch(printed.removesuffix("\n"))[0], LINK.search(said)[0]]

    operator, bia = map(site.signed_in, links)

    expect(operator.locator(".card")).to_have_count(1)
    expect(bia.get_by_text("No memories yet")).to_be_visible()
    assert not any(link[-20:] in site.server.log for link in links)
    bia.get_by_label("Use the dark theme").click()
    bia.get_by_role("button", name="Português").click()
    expect(bia.locator("body")).to_have_css("background-color", "rgb(11, 17, 32)")
    bia.get_by_label("Sair").click()
    expect(bia.get_by_text("Você saiu")).to_be_visible()
    relembra("console", "--sign-out", **database)
    assert operator.goto("/").url.endswith("/sign-in")


def test_by_keyboard_junk_is_found_selected_forgotten_and_brought_back(site):
    site.team.ws.save_many(
        [Draft("Staging runs on db-c"), *(Draft(f"Heartbeat {n}") for n in range(35))]
    )
    page = site.signed_in()
    page.keyboard.press("Tab")
    expect(page.get_by_text("Skip to the content")).to_be_focused()

    page.keyboard.press("/")
    page.keyboard.type("stagi")
    expect(page.locator(".card")).to_have_count(1)
    expect(page).to_have_url(re.compile("q=stagi"))
    expect(page.get_by_role("searchbox")).to_be_focused()
    page.get_by_role("searchbox").fill("")
    expect(page.locator(".card")).to_have_count(30)

    page.get_by_label("Select memory 36").press("Space")
    page.get_by_label("Select memory 33").click(modifiers=["Shift"])
    expect(page.locator("output")).to_have_text("Selected: 4")
    page.get_by_label("Select all 36").press("Space")
    expect(page.locator("output")).to_have_text("Selected: 36")
    assert findings(page) == []
    page.get_by_label("Select memory 36").press("Space")
    page.get_by_role("button", name="Forget").press("Enter")
    expect(page.get_by_text("Forgot 29 memories")).to_be_visible()
    page.get_by_role("button", name="Undo").press("Enter")
    expect(page.get_by_text("36 memories")).to_be_visible()


def test_a_save_has_a_preview_and_keeps_its_text_through_every_failure(site):
    page = site.signed_in(site.team.link("ana"))
    page.goto("/save")
    text, save = page.get_by_label("Text", exact=True), page.get_by_role("button", name="Save")
    text.fill("An **hour's** work")
    expect(page.locator("#preview strong")).to_have_text("hour's")

    page.get_by_label("Tags").fill("x" * 101)
    save.click()
    expect(page.get_by_role("alert").first).to_contain_text("the limit for a tag is 100")
    expect(page.get_by_role("alert").first).to_be_focused()
    assert findings(page) == []
    page.get_by_label("Tags").fill("infra")

    page.context.set_offline(True)
    save.click()
    expect(page.locator("#toast")).to_contain_text("did not answer")
    page.context.set_offline(False)
    site.team.says("/memory-console sign-out")
    save.click()
    expect(page.locator("#toast")).to_contain_text("session has ended")
    site.sign_in(page.context.new_page(), site.team.link("ana"))
    save.click()
    expect(page.locator("#toast")).to_contain_text("Try it again")

    text.press("Control+Enter")
    expect(page.get_by_text("Saved. Everyone on the team")).to_be_visible()
    assert [(one.content, one.tags) for one in site.team.ws.list()] == [
        ("An **hour's** work", ("infra",))
    ]
    site.expect_refusals()


def test_two_people_edit_one_memory(site):
    site.team.ws.save("Freeze main\nDeploy\nWatch the errors")
    ana, bia = (site.signed_in(site.team.link(name)) for name in ("ana", "bia"))
    for page, text in (
        (ana, "Freeze trunk\nDeploy\nWatch the errors"),
        (bia, "Freeze main\nDeploy\nWatch the alerts"),
    ):
        page.goto("/memories/1/edit")
        page.get_by_label("Text", exact=True).fill(text)

    ana.get_by_role("button", name="Save").click()
    expect(ana.get_by_text("Updated.")).to_be_visible()
    bia.get_by_role("button", name="Save").click()
    expect(bia.get_by_text("holds both edits")).to_be_visible()
    bia.get_by_role("button", name="Save").click()

    expect(bia.get_by_text("Version 3 (current)")).to_be_visible()
    assert site.team.contents() == ["Freeze trunk\nDeploy\nWatch the alerts"]
    site.expect_refusals()


def test_enter_overwrites_no_memory_that_has_the_key(site):
    site.team.ws.save("The VPN is vpn-a", key="vpn")
    page = site.signed_in(site.team.link("ana"))
    page.goto("/save")
    page.get_by_label("Text", exact=True).fill("Use vpn-z")
    page.get_by_text("More options").click()
    page.get_by_label("Key").fill("vpn")

    for field, key in (("Key", "Enter"), ("Title", "Enter"), ("Text", "Control+Enter")):
        with page.expect_response("**/save") as answer:
            page.get_by_label(field, exact=True).press(key)
        assert answer.value.status == 409
        expect(page.get_by_role("alert").first).to_be_focused()

    assert (site.team.contents(), findings(page)) == (["The VPN is vpn-a"], [])
    page.get_by_role("button", name="Overwrite memory 1").click()
    expect(page.get_by_text("Updated.")).to_be_visible()
    assert site.team.contents() == ["Use vpn-z"]
    site.expect_refusals()


@pytest.mark.parametrize("scripts", [True, False])
def test_a_setting_goes_to_the_channel_in_the_picker(site, scripts):
    ws, board = site.team.ws, "terminal:board"
    site.team.says(":private board you")
    ws.configure("language", "pt-BR", channel=board)
    before = ws.settings(), ws.settings(channel=board)
    page = site.signed_in(java_script_enabled=scripts)
    page.goto("/settings")

    page.get_by_label("Hints on errors").uncheck()
    page.get_by_label("Settings for").select_option(label="#board")
    page.get_by_label("Shortest message").fill("30")
    page.get_by_role("button", name="Save for #board" if scripts else "chosen above").click()

    expect(page.get_by_text("The settings are saved")).to_be_visible()
    changed = before[1] | {"error_hints": False, "auto_capture_min_len": 30}
    assert (ws.settings(), ws.settings(channel=board)) == (before[0], changed)


@pytest.mark.parametrize("scripts", [True, False])
def test_enter_does_nothing_to_a_selection_and_no_button_acts_behind_the_filters(site, scripts):
    kiro = Workspace(site.team.ctx.seen_by(Viewer("token:kiro", "agent", name="kiro")))
    kiro.save_many(Draft(f"Heartbeat {n}") for n in range(35))
    site.team.ws.save("Staging runs on db-c")
    page, posted = site.signed_in(java_script_enabled=scripts), []
    page.on("request", lambda request: request.method == "POST" and posted.append(request.url))
    forget = page.get_by_role("button", name="Forget")

    for box in ("Select memory 36", "Select all 36"):
        page.get_by_label(box).check()
        page.get_by_label(box).press("Enter")
    expect(forget).to_be_visible()
    page.get_by_label("Agent or person").select_option("kiro")
    expect(forget).to_be_hidden()
    if not scripts:
        page.get_by_role("button", name="Search").click()
    page.get_by_label("Select all 35").check()
    forget.click()

    expect(page.get_by_text("Forgot 35 memories")).to_be_visible()
    assert (len(posted), site.team.contents()) == (1, ["Staging runs on db-c"])


def test_the_brain_is_searched_in_the_project_that_is_picked(site):
    for project in ("shop", "payroll"):
        site.team.ws.brain.record([f"{project}/main.py", f"{project}/tax.py"], project=project)
    page = site.signed_in()

    for project in ("shop", "payroll"):
        page.goto("/brain")
        page.get_by_label("Project").select_option(label=project)
        page.get_by_role("searchbox").fill("tax.py")
        expect(page.locator("#matches")).to_contain_text(f"{project}/tax.py")
        page.keyboard.press("Enter")
        expect(page.locator(".centre")).to_have_text(f"{project}/tax.py")


def test_the_brain_is_walked_searched_and_zoomed(site):
    fill(site.team)
    page = site.signed_in()
    page.goto("/brain")
    picture = page.locator(".wide svg")
    before = picture.bounding_box()["width"]
    page.locator(".wide").get_by_label("Zoom in").click()
    assert picture.bounding_box()["width"] > 1.2 * before

    picture.locator("a", has_text="src/tax.py").focus()
    expect(picture.locator("a.dimmed")).to_contain_text(["KeyError"])
    page.keyboard.press("Enter")
    expect(page.locator(".centre")).to_have_text("src/tax.py")

    page.wait_for_load_state()
    page.get_by_role("searchbox").fill("currency")
    page.locator("#matches a").first.click()
    expect(page.get_by_text("Default it to BRL")).to_be_visible()


def test_settings_a_token_an_import_and_an_export(site):
    page = site.signed_in()
    page.goto("/settings")
    page.get_by_label("Hints on errors").uncheck()
    page.get_by_label("Shortest message").fill("30")
    page.keyboard.press("Enter")
    expect(page.get_by_text("The settings are saved")).to_be_visible()
    now = site.team.ws.settings()
    assert (now["error_hints"], now["auto_capture_min_len"]) == (False, 30)

    page.get_by_role("link", name="Tokens").click()
    page.get_by_label("The agent's name").fill("kiro")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Copy this token")).to_have_value(re.compile(r"rlb_\w{48}"))

    page.get_by_role("link", name="Data").click()
    page.wait_for_url("**/data")
    rows = {
        "name": "rows.csv",
        "mimeType": "text/csv",
        "buffer": b"title,content\nVPN,The VPN needs a badge\n",
    }
    page.get_by_label("File", exact=True).set_input_files(rows)
    page.get_by_role("button", name="Check only").click()
    expect(page.get_by_text("Nothing was changed")).to_be_visible()
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("button", name="Cancel")).to_be_focused()
    assert site.team.contents() == [] == findings(page)
    page.keyboard.press("Enter")
    expect(page.get_by_role("alertdialog")).to_be_hidden()
    page.get_by_role("button", name="Import").click()
    page.get_by_role("button", name="Yes, import it").click()
    expect(page.get_by_role("alertdialog")).to_be_hidden()
    expect(page.get_by_text("Imported as nexus")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="JSON").click()
    assert "needs a badge" in download.value.path().read_text()


def test_hostile_text_in_any_field_stays_text(site):
    team, elsewhere = site.team, "http://localhost:9/x.png"
    short = "\"'><img src=//localhost:9 onerror=alert(1)>"
    text = (
        f"{short}</textarea></title><script>alert(1)</script> `<script>alert(1)</script>`\n\n"
        f"![a]({elsewhere}) [b](javascript:alert(1)) [c](JaVa&#115;cript:alert(1)) [d](/sign-out) "
        f"[e](data:text/html,x) <a hx-post='/sign-out' hx-trigger='load'>f</a> {{{{ 7 * 7 }}}}"
    )
    author = Workspace(team.ctx.seen_by(Viewer(f"terminal:{short}", "admin", name=short)))
    fields = dict.fromkeys(("title", "category", "source_agent"), short) | {"tags": [short]}
    author.save(f"Before {text}", channel="terminal:general", key=short, **fields)
    author.update(1, text)
    author.save_many([Draft(f"{text} twin"), Draft(f"{text} twin.")])
    Workspace(team.ctx.seen_by(Viewer("token:a", "agent", name=short))).update(1, f"Rather {text}")
    author.get(1, session="s")
    author.brain.record([short.replace("//", ""), "a.py"], project=short)
    author.brain.resolve(f"KeyError: {short} currency", files=["a.py"], note=text, project=short)
    author.configure("default_agent", short)
    tokens.issue(team.ctx, short, owner=short, server="local")
    with team.ctx.write() as connection:
        memories.change(connection, team.ctx.workspace_id, 1, permalink="javascript:alert(1)")
        general = directory.find_channel(connection, team.ctx.workspace_id, "terminal:general")
        directory.update_channel(connection, general.id, name=short)
    team.ctx.report("summaries", short)
    page = site.signed_in()

    asked = [f"{path}{short}" for path in ("/?q=", "/?agent=", "/brain?q=", "/memories/1?q=")]
    for path in (*PAGES, *OF_A_MEMORY, *asked, f"/brain?at={keys.neuron('memory', '1')}"):
        page.goto(path)
        assert page.locator("body :is(script, img, [onerror], a[hx-post])").count() == 0, path
        targets = page.eval_on_selector_all("a", "all => all.map(a => a.getAttribute('href'))")
        strange = [one for one in targets if not re.match(r"#|/(?!sign-out|/)", one)]
        assert set(strange) <= {elsewhere}, path

    page.goto("/memories/1")
    expect(page.locator(".prose")).to_contain_text("<script>alert(1)</script>")
    expect(page.locator(".prose")).to_contain_text("{{ 7 * 7 }}")
    expect(page.locator("h1")).to_have_text(short)


@pytest.mark.parametrize("device", [DESK, PHONE], ids=["desk-english", "phone-portuguese"])
def test_a_save_asks_whether_it_replaces_an_older_memory(site, device):
    site.team.ws.save_many([Draft("Staging is on db-a"), Draft("Staging is on db-b", title="Host")])
    page = site.signed_in(**device)
    page.goto("/save")
    page.fill("#content", "Staging is on db-c")
    page.locator("main form button.primary").click()

    question = page.locator("[aria-labelledby=may-replace]")
    expect(question.locator("del")).to_have_count(2)
    assert findings(page) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= device["viewport"]["width"]
    question.get_by_role("button", name="#1").click()

    expect(question.locator("del")).to_have_text("db-b")
    assert site.team.ws.get(1).replaced_by == 3
