"""The real web app over a real database, called in this process."""

from fastapi.testclient import TestClient

from adapters.terminal.platform import TerminalPlatform
from adapters.web.app import create_app
from memory_core.admin import tokens
from tests.support.chat import Chat


class Agent:
    """One token's requests under /api/v1. Each expects a status, and returns the JSON."""

    def __init__(self, http, secret):
        self.http, self.secret = http, secret

    def send(self, method, path, **options):
        headers = {"Authorization": f"Bearer {self.secret}", **options.pop("headers", {})}
        return self.http.request(method, f"/api/v1/{path}", headers=headers, **options)

    def get(self, path, /, status=200, **query):
        return _answer(self.send("GET", path, params=query), status)

    def delete(self, path, status=204, **query):
        return _answer(self.send("DELETE", path, params=query), status)

    def post(self, path, status=200, **body):
        return _answer(self.send("POST", path, json=body), status)

    def patch(self, path, status=200, **body):
        return _answer(self.send("PATCH", path, json=body), status)

    def put(self, path, status=200, **body):
        return _answer(self.send("PUT", path, json=body), status)

    def save(self, content, status=201, **fields):
        return self.post("memories", status, content=content, **fields)

    def finds(self, query, **options):
        return [hit["id"] for hit in self.get("search", q=query, **options)]


class Api(Chat):
    """The terminal chat shares its database, for what people do meanwhile."""

    def __enter__(self):
        super().__enter__()
        self.app = create_app(self.runtime, {}, platforms=self._platform)
        self.http = TestClient(self.app).__enter__()
        return self

    def __exit__(self, *_):
        self.http.__exit__(None, None, None)
        super().__exit__()

    def agent(self, name="kiro", workspace="default", **options):
        return Agent(self.http, tokens.issue(self.runtime.context(workspace), name, **options))

    def operations(self):
        """Every (method, path under /api/v1) that the description lists."""
        return [
            (method.upper(), path.removeprefix("/api/v1/"))
            for path, methods in self.app.openapi()["paths"].items()
            for method in methods
            if path.startswith("/api/v1/")
        ]

    def _platform(self, name, _ctx):
        return self.session.platform if name == TerminalPlatform.name else None


def _answer(response, status):
    assert response.status_code == status, response.text
    return response.json() if response.content else None
