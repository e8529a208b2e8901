"""Real Chromium, against the real `relembra serve`."""

import re

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

DESK = {"viewport": {"width": 1280, "height": 800}, "locale": "en-US", "color_scheme": "light"}
PHONE = {"viewport": {"width": 360, "height": 740}, "locale": "pt-BR", "color_scheme": "dark"}
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]

expect.set_options(timeout=30_000)


class Site:
    """`faults` holds what any page logged as an error, threw, or asked of another host."""

    def __init__(self, chromium, team, server, stack):
        self.team, self.server, self.faults = team, server, []
        self.address = server.url.removesuffix("/healthz")
        self._chromium, self._stack = chromium, stack

    def signed_in(self, link=None, **device):
        context = self._chromium.new_context(base_url=self.address, **DESK | device)
        page = self._stack.enter_context(context).new_page()
        page.on("console", lambda said: said.type == "error" and self.faults.append(said.text))
        page.on("pageerror", lambda error: self.faults.append(str(error)))
        page.on("dialog", lambda dialog: (self.faults.append("a dialog"), dialog.dismiss()))
        context.route(lambda url: not url.startswith(self.address), self._refuse)
        self.sign_in(page, link or self.team.link(), checked=device in ({}, DESK))
        return page

    def sign_in(self, page, link, *, checked=False):
        page.goto(link)
        self.offer_findings = findings(page) if checked else []
        page.locator("main button").press("Enter")
        page.wait_for_url(f"{self.address}/")

    def expect_refusals(self):
        """Chromium itself logs each answer of 400 or over, and htmx each request that failed."""
        noise = "Failed to load resource|Response Status Error|htmx:(afterRequest|sendError)"
        assert self.faults
        self.faults = [fault for fault in self.faults if not re.match(noise, fault)]

    def _refuse(self, route):
        self.faults.append(route.request.url)
        route.abort()


def findings(page):
    found = Axe().run(page).response["violations"]
    grave = [one for one in found if one["impact"] in ("serious", "critical")]
    return [(page.url, one["id"], one["nodes"][0]["html"]) for one in grave]
