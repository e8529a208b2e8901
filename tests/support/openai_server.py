"""A stand-in for OpenAI's API. `mode` is ok, 429, 401, hang, malformed, wrong or cut.

Asked for prose, it replies with `prose`, having first called `meanwhile`.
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


class OpenAIServer(Loopback):
    def __init__(self):
        self.mode, self.requests, self.context_characters = "ok", [], None
        self.prose, self.meanwhile = "", lambda: None

    def routes(self):
        return [web.route("*", "/v1/{path:.*}", self._answer)]

    @property
    def base_url(self):
        return f"{self.url}/v1"

    def bodies(self, path):
        return [body for asked, body, _ in self.requests if asked == path]

    async def _answer(self, request):
        path = request.match_info["path"]
        body = await request.json() if request.can_read_body else {}
        self.requests.append((path, body, request.headers.get("Authorization")))
        if self.mode == "hang":
            await asyncio.sleep(120)
        if self.mode == "malformed":
            return web.Response(text='{"data": [{"embe', content_type="application/json")
        if self.mode.isdigit():
            return web.json_response({"error": {"message": "No."}}, status=int(self.mode))
        if path == "models":
            return web.json_response({"object": "list", "data": []})
        if path == "chat/completions" and "response_format" not in body:
            await asyncio.to_thread(self.meanwhile)
        return self._embed(body) if path == "embeddings" else self._complete(body)

    def _embed(self, body):
        size = 96 if body["model"].endswith("large") else 64
        data = []
        for index, text in enumerate(body["input"][: 0 if self.mode == "wrong" else None]):
            vector = [0.0] * size
            for word in text.lower().split():
                vector[zlib.crc32(f"{body['model']}{word}".encode()) % size] += 1
            data.append({"object": "embedding", "index": index, "embedding": vector})
        return web.json_response({"object": "list", "model": body["model"], "data": data})

    def _complete(self, body):
        if (
            self.context_characters
            and len(body["messages"][1]["content"]) > self.context_characters
        ):
            return web.json_response({"error": {"type": "exceed_context_size_error"}}, status=400)
        text = '{"title": 7}' if self.mode == "wrong" else json.dumps(SUMMARY)
        text = text if "response_format" in body else self.prose
        choice = {
            "index": 0,
            "finish_reason": "length" if self.mode == "cut" else "stop",
            "message": {"role": "assistant", "content": text},
        }
        return web.json_response({"id": "c", "object": "chat.completion", "choices": [choice]})
