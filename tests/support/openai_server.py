"""Stand-ins for OpenAI's API and Azure's. `mode` is ok, a status, hang, malformed, wrong or cut.

Asked for prose, they reply with `prose`, having first called `meanwhile`.
"""

import asyncio
import json
import zlib

from aiohttp import web

from tests.support.loopback import Loopback

SUMMARY = {
    "title": "Escolha do banco",
    "category": "decision",
    "tags": ["banco"],
    "content": "O time escolheu Postgres para os pedidos.",
}
# The efforts that each model takes. Those with any reason unless they are told "none".
EFFORTS = {
    "gpt-6-luna": ("none", "low", "medium", "high", "xhigh"),
    "gpt-6.1-sol": ("low", "medium", "high", "xhigh"),
    "gpt-4o-mini": (),
}
THINKING_TOKENS = 2500


def refusal(message, *, status=400, **fields):
    error = {"message": message, "type": "invalid_request_error", "param": None, "code": None}
    return web.json_response({"error": error | fields}, status=status)


def completion(message, finish="stop", **fields):
    choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", **message}}
    return web.json_response({"id": "c", "object": "chat.completion", "choices": [choice]} | fields)


class OpenAIServer(Loopback):
    """A model that is not in `EFFORTS` takes all but the `unknown` parameters.

    `stored` has the requests that a project with logging on would keep. `answer`, if it is set,
    makes the response to every completion.
    """

    def __init__(self):
        self.mode, self.requests, self.context_characters = "ok", [], None
        self.prose, self.meanwhile = "", lambda: None
        self.unknown, self.stored, self.shutdown_dates, self.answer = (), [], {}, None

    def routes(self):
        return [web.route("*", "/v1/{path:.*}", self._answer)]

    @property
    def base_url(self):
        return f"{self.url}/v1"

    def bodies(self, path="chat/completions"):
        return [body for asked, body, _ in self.requests if asked == path]

    async def _answer(self, request):
        path = request.match_info["path"]
        body = await request.json() if request.body_exists else {}
        key = request.headers.get("Authorization")
        self.requests.append((path, body, key))
        if self.mode == "hang":
            await asyncio.sleep(120)
        if self.mode == "malformed":
            return web.Response(text='{"data": [{"embe', content_type="application/json")
        if self.mode == "401":
            said = f"Incorrect API key provided: {key[7:15]}{'*' * 20}{key[-4:]}."
            return refusal(said, status=401, code="invalid_api_key")
        if self.mode.isdigit():
            return refusal("No.", status=int(self.mode))
        if path.startswith("models/"):
            name = path.removeprefix("models/")
            return web.json_response({"id": name, "shutdown_date": self.shutdown_dates.get(name)})
        if path == "embeddings":
            return self._embed(body)
        if path != "chat/completions":
            raise web.HTTPNotFound
        if self._wants_prose(body):
            await asyncio.to_thread(self.meanwhile)
        if (refused := self._refusal(body)) is not None:
            return refused
        if body.get("store") is not False:
            self.stored.append(body)
        return self.answer(body) if self.answer else self._complete(body)

    def _embed(self, body):
        # At worst, each byte is a token.
        tokens = [len(text.encode()) for text in body["input"]]
        if not all(tokens) or max(tokens) > 8192 or sum(tokens) > 300_000:
            return refusal("'$.input' is invalid.")
        size = 96 if body["model"].endswith("large") else 64
        data = []
        for index, text in enumerate(body["input"][: 0 if self.mode == "wrong" else None]):
            vector = [0.0] * size
            for word in text.lower().split():
                vector[zlib.crc32(f"{body['model']}{word}".encode()) % size] += 1
            data.append({"object": "embedding", "index": index, "embedding": vector})
        return web.json_response({"object": "list", "model": body["model"], "data": data})

    def _refusal(self, body):
        efforts, effort = EFFORTS.get(body["model"]), body.get("reasoning_effort")
        unknown = [*self.unknown]
        if efforts is not None:
            unknown += ["chat_template_kwargs", *([] if efforts else ["reasoning_effort"])]
        for name in unknown:
            if name in body:
                return refusal(f"Unrecognized request argument supplied: {name}")
        if efforts and "max_tokens" in body:
            said = "'max_tokens' is not supported with this model. Use 'max_completion_tokens'."
            return refusal(said, param="max_tokens", code="unsupported_parameter")
        if efforts and effort not in (None, *efforts):
            said = f"Invalid value: '{effort}'. Supported values are: {efforts}."
            return refusal(said, param="reasoning_effort", code="unsupported_value")
        if self._reasons(body) and body.get("temperature", 1) != 1:
            said = "'temperature' does not support 0.2 with this model. Only the default (1) is."
            return refusal(said, param="temperature", code="unsupported_value")
        if len(body["messages"][1]["content"]) > (self.context_characters or 10**9):
            return refusal("Too long.", param="messages", code="context_length_exceeded")
        return None

    def _reasons(self, body):
        return bool(EFFORTS.get(body["model"])) and body.get("reasoning_effort") != "none"

    def _wants_prose(self, body):
        return "JSON object" not in body["messages"][0]["content"]

    def _text(self, body):
        summary = '{"title": 7}' if self.mode == "wrong" else json.dumps(SUMMARY)
        return self.prose if self._wants_prose(body) else summary

    def _complete(self, body):
        cap = body.get("max_completion_tokens", 10**9)
        thought = min(cap, THINKING_TOKENS * self._reasons(body))
        usage = {"completion_tokens_details": {"reasoning_tokens": thought}}
        if thought == cap:
            return completion({"content": ""}, "length", usage=usage | {"completion_tokens": cap})
        finish = "length" if self.mode == "cut" else "stop"
        return completion({"content": self._text(body)}, finish, usage=usage)


class AzureServer(OpenAIServer):
    """It knows only its deployments. The dated routes take no key as a bearer token."""

    KEY = "azure-test-key"
    DEPLOYMENTS = ("team-chat", "team-vectors", "text-embedding-3-small")

    def routes(self):
        return [
            web.post("/openai/v1/{path:.*}", self._deployed),
            web.post("/openai/deployments/{name}/{path:.*}", self._deployed),
        ]

    async def _deployed(self, request):
        dated = "name" in request.match_info
        caller = not dated and request.headers.get("Authorization") == f"Bearer {self.KEY}"
        if not caller and request.headers.get("api-key") != self.KEY:
            return refusal("Access denied due to invalid subscription key.", status=401)
        if dated != ("api-version" in request.query):
            return refusal("Resource not found", status=404, code="404")
        body = await request.json()
        if request.match_info.get("name", body["model"]) not in self.DEPLOYMENTS:
            said = "The API deployment for this resource does not exist."
            return refusal(said, status=404, code="DeploymentNotFound")
        return await self._answer(request)
