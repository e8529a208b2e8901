import random
import re
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from urllib.parse import quote

import pytest

from bot.threads import summary
from memory_core.admin import sign_in
from memory_core.privacy import subjects
from tests.support.console import Console, Visitor
from tests.support.traces import traces


def test_a_link_survives_previews_and_is_spent_by_its_form(stored):
    link, ana = stored.link("ana"), stored.stranger()
    for _ in range(2):
        assert "signs you in as ana" in stored.stranger().get(link).text
    assert ana.get("/statistics").path == "/sign-in"
    offer, anothers = ana.get(link), stored.stranger().get(link)

    assert "No memories yet" in ana.press(offer, "Sign in").text

    assert "no longer works" in stored.stranger().press(anothers, "Sign in", 401).text
    assert "no longer works" in stored.stranger().get(link).text
    for secret in (link.partition("=")[2], ana.http.cookies["relembra_session"]):
        assert traces(stored.ctx, secret[4:]) == []


def test_of_several_who_race_for_a_link_one_gets_in(stored):
    secret = stored.link().partition("=")[2]
    with ThreadPoolExecutor(6) as pool:
        sessions = list(pool.map(lambda _: sign_in.spend(stored.runtime, secret), range(6)))
    assert len(list(filter(None, sessions))) == 1


def test_links_and_sessions_run_out(team, monkeypatch):
    assert timedelta(minutes=5) == sign_in.LINK_LIFE
    monkeypatch.setattr(sign_in, "SESSION_LIFE", timedelta())
    late = team.stranger()
    assert late.press(late.get(team.link()), "Sign in").path == "/sign-in"

    monkeypatch.setattr(sign_in, "LINK_LIFE", timedelta())
    secret = team.link().partition("=")[2]
    assert late.http.post("/sign-in", data={"link": secret}).status_code == 401


def test_a_link_a_session_and_a_token_do_not_stand_in_for_each_other(team):
    session = team.visitor().http.cookies["relembra_session"]
    link, token = team.link().partition("=")[2], team.agent(scope="admin").secret

    for secret in (link, token):
        other = team.stranger()
        other.http.cookies["relembra_session"] = secret
        assert other.get("/").path == "/sign-in"
    for secret in (session, token):
        assert team.http.post("/sign-in", data={"link": secret}).status_code == 401
    for secret in (session, link):
        sent = {"Authorization": f"Bearer {secret}", "Cookie": f"relembra_session={secret}"}
        assert team.http.get("/api/v1/me", headers=sent).status_code == 401


def test_a_link_is_for_a_person_in_private_and_is_masked_if_pasted(team):
    assert "only you can see" in team.says("@relembra console")
    assert "is for people" in team.says(":as kiro agent", "/memory-console")

    link = team.link("ana")
    team.says(f"/memory-save Sign in at {link}")
    assert team.contents() == [f"Sign in at {link.partition('=')[0]}=[redacted]"]


def test_signing_out_ends_one_session_and_the_command_or_an_erasure_ends_all(stored):
    installation, phone, bia = stored.visitor("ana"), stored.visitor("ana"), stored.visitor("bia")
    kept = dict(installation.http.cookies)

    assert "You are signed out" in installation.post("/sign-out").text
    installation.http.cookies.update(kept)
    assert (installation.get("/").path, phone.get("/").path) == ("/sign-in", "/")

    stored.says(":as ana", "/memory-console sign-out")
    assert (phone.get("/").path, bia.get("/").path) == ("/sign-in", "/")

    summary.erase_and_refresh(
        stored.ctx, subjects.person(stored.ctx, "terminal:bia"), anonymise=False
    )
    assert bia.get("/").path == "/sign-in"


def routes(team, method):
    console = next(m.kwargs["console"] for m in team.app.user_middleware if "console" in m.kwargs)
    paths = (path for path, methods in console.openapi()["paths"].items() if method in methods)
    filled = (re.sub(r"\{\w+_id\}", "1", path).replace("{deed}", "forget") for path in paths)
    return [path for path in filled if path not in ("/sign-in", "/preferences")]


ODD = ["", "\0", "-1", "9" * 5000, "1e999", "²", "𝟙", "%", "\\", "a:b", "{0}", "é" * 300, "1 x"]
FIELDS = (
    "q category agent channel since page project at span kind link content title tags key "
    "source_agent version against into verdict deed id every name scope reset relevance"
).split()


@pytest.mark.slow
def test_an_odd_value_in_any_field_or_id_is_taken_or_refused_by_name(stored):
    stored.ws.save("Staging runs on db-c")
    admin, dice = stored.visitor("zed", "admin"), random.Random(0)
    sound = {"csrf": admin.token, "content": "Note", "version": 1, "page": 1, "deed": "confirm"}

    for method in ("get", "post"):
        for path in routes(stored, method):
            for value in [] if path == "/sign-out" else ODD:
                odd = dict.fromkeys(dice.sample(FIELDS, 6), value)
                sent = {"params": odd} if method == "get" else {"data": sound | odd}
                where = path.replace("/1", f"/{quote(value)}") if dice.random() < 0.2 else path
                assert admin.http.request(method, where, **sent).status_code < 500, (path, odd)


def test_no_page_opens_and_no_form_works_without_a_session(team):
    team.ws.save("Staging runs on db-c")
    assert len(routes(team, "get")) > 12 and len(routes(team, "post")) > 10

    for path in routes(team, "get"):
        assert team.stranger().get(path).path == "/sign-in", path
    for path in routes(team, "post"):
        assert team.stranger().http.post(path, data={"csrf": ""}).status_code == 401, path


@pytest.mark.parametrize(
    ("token", "headers"),
    [
        ("", {}),
        ("another's", {}),
        ("own", {"Origin": "http://127.0.0.1:9"}),
        ("own", {"Origin": "null"}),
        ("own", {"Sec-Fetch-Site": "same-site"}),
    ],
)
def test_no_form_works_without_its_token_or_from_another_site(team, token, headers):
    team.ws.save("Staging runs on db-c")
    admin = team.visitor()
    csrf = {"own": admin.token, "another's": team.visitor().token}.get(token, "")

    for path in routes(team, "post"):
        sent = {"csrf": csrf, "content": "Forged", "deed": "forget", "id": 1, "version": 1}
        assert admin.http.post(path, data=sent, headers=headers).status_code == 403, path
    assert team.contents() == ["Staging runs on db-c"]


def test_another_site_cannot_sign_someone_in(team):
    sent = {"data": {"link": team.link().partition("=")[2]}}
    assert (
        team.http.post("/sign-in", **sent, headers={"Origin": "http://a.test"}).status_code == 403
    )


def test_every_answer_is_locked_down_and_never_cached(team):
    for page in (team.visitor().get("/"), team.stranger().get("/memories", 404)):
        policy = page.headers["Content-Security-Policy"]
        assert "default-src 'none'" in policy and "unsafe" not in policy and "*" not in policy
        assert page.headers["Cache-Control"] == "no-store"
        assert page.headers["Referrer-Policy"] == "strict-origin"


def test_behind_a_proxy_every_address_has_its_path_and_the_cookie_is_secure(sqlite_url):
    with Console(sqlite_url, public_url="https://team.test/memory") as team:
        link = team.link()
        assert link.startswith("https://team.test/memory/sign-in?")
        http = Visitor(team.app, base_url="https://team.test").http

        done = http.post("/sign-in", data={"link": link.partition("=")[2]}, follow_redirects=False)
        cookie = done.headers["Set-Cookie"]
        page = http.get("/", headers={"Cookie": cookie.partition(";")[0]}).text

    assert done.headers["Location"] == "/memory/"
    assert all(part in cookie for part in ("Secure", "HttpOnly", "SameSite=lax", "Path=/memory/"))
    addresses = re.findall(r'(?:href|src|action|hx-get)="([^"#]+)', page)
    assert addresses and all(one.startswith("/memory/") for one in addresses)


def test_the_language_is_the_chosen_one_else_the_browsers_else_the_workspaces(team):
    ana = team.visitor("ana")
    team.ws.configure("language", "pt-BR")
    assert "No memories yet" in ana.get("/").text

    ana.http.headers["Accept-Language"] = "de-DE,de;q=0.9"
    assert "Ainda não há memórias" in ana.get("/").text

    chosen = ana.post("/preferences", language="en", theme="dark", back="//a.test/")
    assert (chosen.path, "No memories yet" in chosen.text) == ("/", True)
    assert '<html lang="en" data-theme="dark">' in chosen.html


def test_a_mistyped_address_gets_a_page_in_a_browser_and_the_api_stays_shut(team):
    http, browser = team.visitor("ana").http, {"Accept": "text/html,*/*"}

    lost = http.get("/setings", headers=browser)

    assert lost.status_code == 404 and "There is no such page." in lost.text
    assert http.get("/setings").status_code == 401
    assert http.get("/api/v1/memories", headers=browser).status_code == 401
    assert http.get("/healthz", headers=browser).json()["status"] == "ok"
