"""A model on loopback that makes the tool calls of a script, in three makers' protocols."""

import json
import os
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

# A tool's name, and its arguments: an object, or the text of a free-form tool.
Call = tuple[str, Any]
Json = dict[str, Any]


class Model(ThreadingHTTPServer):
    """`heard` has the conversation of each request, without the system prompt or the tools."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script: list[Call] = []
        self.heard: list[list[Json]] = []

    def next_call(self, request: Json, conversation: str) -> Call | None:
        """A request without tools is one of the client's own, such as for a title."""
        if not request.get("tools"):
            return None
        self.heard.append(request[conversation])
        return self.script.pop(0) if self.script else None


class _Handler(BaseHTTPRequestHandler):
    server: Model

    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = self.path.partition("?")[0]
        if path.endswith("/messages"):
            events = _anthropic(self.server.next_call(request, "messages"))
        elif path.endswith("/responses"):
            events = _openai(self.server.next_call(request, "input"))
        elif path.endswith(":streamGenerateContent"):
            events = _google(self.server.next_call(request, "contents"))
        else:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in events:
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_: Any) -> None:
        pass


def _anthropic(call: Call | None) -> Iterator[Json]:
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": _id("msg"), "type": "message", "role": "assistant", "model": "scripted"}
    block: Json = {"type": "text", "text": ""}
    delta = {"type": "text_delta", "text": "Done."}
    if call:
        block = {"type": "tool_use", "id": _id("toolu"), "name": call[0], "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(call[1])}
    yield {"type": "message_start", "message": message | {"content": [], "usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    end = {"stop_reason": "tool_use" if call else "end_turn"}
    yield {"type": "message_delta", "delta": end, "usage": usage}
    yield {"type": "message_stop"}


def _openai(call: Call | None) -> Iterator[Json]:
    text = {"type": "output_text", "text": "Done."}
    item: Json = {"type": "message", "role": "assistant", "content": [text]}
    if call:
        namespace, _, name = call[0].rpartition(".")
        item = {"call_id": _id("call"), "name": name, "namespace": namespace or None}
        if isinstance(call[1], str):
            item |= {"type": "custom_tool_call", "input": call[1]}
        else:
            item |= {"type": "function_call", "arguments": json.dumps(call[1])}
    response = {"id": _id("resp")}
    yield {"type": "response.created", "response": response}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": response}


def _google(call: Call | None) -> Iterator[Json]:
    part = {"functionCall": {"name": call[0], "args": call[1]}} if call else {"text": "Done."}
    yield {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}


def _id(kind: str) -> str:
    return f"{kind}_{os.urandom(8).hex()}"
