"""The real console in this process, driven by its forms as a browser with no scripts would."""

import re
from html.parser import HTMLParser
from urllib.parse import urlsplit

from fastapi.testclient import TestClient

from adapters.cli.import_formats import FORMATS
from adapters.web.app import create_app
from memory_core.admin import sign_in
from tests.support.api import Api

LINK = re.compile(r"https?://[^\s|>)]+/sign-in\?link=\w+")


class Page(HTMLParser):
    """`text` is what its main part says. A form is its action, its fields and its buttons."""

    def __init__(self, response):
        super().__init__()
        self.status, self.html, self.headers = response.status_code, response.text, response.headers
        self.path = response.url.raw_path.decode()
        self.forms, self.tags, self._words, self._into = [], [], [], None
        self.feed(self.html.partition("<main")[2].partition(">")[2] or self.html)
        self.text = " ".join("".join(self._words).split())
        self.cards = [
            int(n) for n in re.findall(r'type="checkbox" name="id" value="(\d+)', self.html)
        ]

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        self.tags.append((tag, given))
        self._words.append(" " * (tag not in ("code", "ins", "del", "a")))
        if tag == "form":
            self.forms.append((given["action"], {}, {}))
        if not self.forms:
            return
        _, fields, buttons = self.forms[-1]
        name, is_box = given.get("name"), given.get("type") in ("checkbox", "radio")
        if tag == "input" and name and (not is_box or "checked" in given):
            fields[name] = given.get("value", "")
        elif tag == "select":
            self._select = name
        elif tag == "option" and hasattr(self, "_select"):
            if "selected" in given or self._select not in fields:
                fields[self._select] = given.get("value")
                self._into = None if "value" in given else (fields, self._select)
        elif tag == "textarea" and name:
            self._into = (fields, name)
        elif tag == "button" and given.get("type") != "button":
            self._into = (buttons, {name: given["value"]} if name else {})

    def handle_endtag(self, tag):
        if tag == "select":
            del self._select
        if tag in ("button", "textarea", "option"):
            self._into = None

    def handle_data(self, data):
        self._words.append(data)
        match self._into:
            case (fields, str(name)):
                fields[name] = data.removeprefix("\n")
            case (buttons, sends):
                buttons[data.strip()] = sends

    def form(self, label):
        action, fields, buttons = next(form for form in self.forms if label in form[2])
        return action, fields | buttons[label]


class Visitor:
    def __init__(self, app, link=None, base_url="http://127.0.0.1:8420"):
        self.http = TestClient(app, base_url, headers={"Accept-Language": "en"})
        if link:
            assert self.press(self.get(link), "Sign in").path == "/"

    def get(self, path, status=200, **query):
        return self._page(self.http.get(path, params=query or None), status)

    def post(self, path, status=200, **fields):
        """With the session's token, whether or not any page has such a form."""
        return self._page(self.http.post(path, data={"csrf": self.token} | fields), status)

    def press(self, page, label, status=200, files=None, **typed):
        action, fields = page.form(label)
        sent = {name: value for name, value in (fields | typed).items() if value is not None}
        return self._page(self.http.post(action, data=sent, files=files), status)

    @property
    def token(self):
        return re.search(r'name="csrf" value="(\w+)', self.http.get("/settings/data").text)[1]

    def _page(self, response, status):
        page = Page(response)
        assert status in (None, page.status), (page.status, page.text)
        return page


class Console(Api):
    def __enter__(self):
        super().__enter__()
        self.app = create_app(self.runtime, {}, platforms=self._platform, formats=FORMATS)
        return self

    def link(self, name=None, role=""):
        """From `/memory-console` or, with no name, the operator's."""
        if name is None:
            return sign_in.link(self.ctx)
        return LINK.search(self.says(f":as {name} {role}", "/memory-console"))[0]

    def visitor(self, name=None, role=""):
        return Visitor(self.app, self.link(name, role))

    def stranger(self):
        address = urlsplit(self.ctx.config.address)
        return Visitor(self.app, base_url=f"{address.scheme}://{address.netloc}")
