"""OpenAI, Azure and gateways: what they refuse, keep, filter and retire."""

import json
from contextlib import closing
from typing import get_args

import pytest
from aiohttp import web
from openai import BadRequestError
from openai.types import ChatModel

from memory_core.config import Config
from memory_core.embeddings.remote import RemoteEmbedder
from memory_core.errors import FilteredError, SummaryError
from memory_core.llm import retired_models
from memory_core.llm.fallback import LanguageModels
from memory_core.llm.parameters import Parameters
from memory_core.llm.protocols import Hosted, Request
from memory_core.model import Turn
from memory_core.openai_client import Endpoint
from tests.support.openai_server import SUMMARY, AzureServer, OpenAIServer, completion, refusal

TURNS = [Turn("ana", "Qual banco a gente usa?"), Turn("bia", "fechou, Postgres")]
SMALL = "text-embedding-3-small"
RESOURCE = "https://team.openai.azure.com"


def config_for(server, **keys):
    return Config(**{"openai_api_key": "k", "openai_base_url": server.base_url} | keys)


def options(body):
    return {name: body[name] for name in body.keys() - {"model", "messages", "response_format"}}


def test_the_installed_package_knows_the_default_model_and_gives_it_no_shutdown_date():
    assert Config().openai_model in get_args(ChatModel)
    assert Config().openai_model not in retired_models.listed()
    assert retired_models.listed()["gpt-4o-mini"] == "2027-01-14"


@pytest.mark.parametrize(
    ("model", "unknown", "sent"),
    [
        ("gpt-6.1-sol", (), {"reasoning_effort": "low", "max_completion_tokens": 9000}),
        ("gpt-4o-mini", (), {"temperature": 0.2, "max_completion_tokens": 1000}),
        (
            "other",
            ("max_completion_tokens", "reasoning_effort", "temperature", "response_format"),
            {"max_tokens": 1000},
        ),
    ],
)
def test_what_a_model_refuses_is_not_sent_again(openai, model, unknown, sent):
    openai.unknown, openai.prose = unknown, "Postgres [1]"
    models = LanguageModels(config_for(openai, openai_model=model))
    assert models.write(TURNS).summary.content == SUMMARY["content"]
    openai.requests.clear()

    models.write(TURNS)
    assert models.answer("Answer.", "Which?", str, meter=lambda: None)[0] == "Postgres [1]"

    assert [*map(options, openai.bodies())] == [sent | {"store": False}] * 2
    assert openai.stored == []


def test_the_default_model_refuses_nothing_and_keeps_nothing(openai, monkeypatch):
    monkeypatch.setenv("OPENAI_ADMIN_KEY", "stray")

    LanguageModels(config_for(openai)).write(TURNS)

    assert ([key for *_, key in openai.requests], openai.stored) == (["Bearer k"], [])


@pytest.mark.parametrize(
    ("status", "said"),
    [
        (400, {"error": {"message": "response_format value as json_schema is enabled only for…"}}),
        (400, {"error": "This model does not support structured outputs"}),
        (422, {"detail": [{"loc": ["body", "response_format", "type"], "msg": "not permitted"}]}),
    ],
)
def test_a_refused_schema_gives_way_to_plain_json(openai, status, said):
    def answer(body):
        if body["response_format"]["type"] == "json_schema":
            return web.json_response(said, status=status)
        return completion({"content": json.dumps(SUMMARY)})

    openai.answer = answer

    assert LanguageModels(config_for(openai)).write(TURNS).summary.title == SUMMARY["title"]


@pytest.mark.parametrize("status", [400, 500])
def test_a_failure_that_only_mentions_a_parameter_teaches_nothing(openai, status):
    models = LanguageModels(config_for(openai))
    openai.answer = lambda _: refusal("The data store is at a high temperature", status=status)
    with pytest.raises(SummaryError, match=rf"^[^:]*: it refused the request \(HTTP {status}\)$"):
        models.write(TURNS)

    openai.answer = None
    models.write(TURNS)

    assert openai.bodies()[-1] == openai.bodies()[0]


def test_openai_itself_is_never_asked_without_store(openai):
    openai.unknown, dialect = ("store",), Hosted(is_openai=True)
    request = Request(
        model="m", instructions="", prompt="", schema=None, answer_tokens=9, thinks=False
    )
    client = Endpoint(openai.base_url).connect("k", timeout=30)

    with client, pytest.raises(BadRequestError):
        Parameters("m").send(dialect.choices(request), lambda f: dialect.send(client, request, f))

    assert [body["store"] for body in openai.bodies()] == [False]
    urls = (Config().openai_base_url, "https://EU.api.openai.com:443/v1/", RESOURCE)
    assert [Endpoint.parse(url).is_openai for url in urls] == [True, True, False]


@pytest.mark.parametrize(
    "answer",
    [
        lambda _: refusal("The response was filtered", param="prompt", code="content_filter"),
        lambda _: completion({"content": json.dumps(SUMMARY)}, "content_filter"),
        lambda _: web.json_response({"choices": [{"finish_reason": "content_filter"}]}),
        lambda _: completion({"content": None, "refusal": "I can't help with that."}),
    ],
)
def test_a_filtered_answer_is_named_and_not_used(openai, answer):
    openai.answer = answer

    with pytest.raises(FilteredError, match="content filter"):
        LanguageModels(config_for(openai)).write(TURNS)


@pytest.mark.parametrize(
    ("path", "model"),
    [
        ("/openai/v1/", "team-chat"),
        ("/openai/v1/chat/completions?api-version=preview", "team-chat"),
        ("/openai/responses?api-version=2025-04-01-preview", "team-chat"),
        ("/openai/deployments/team-chat/chat/completions?api-version=2024-10-21", "gpt-6-luna"),
        ("/openai/deployments/team-chat", "gpt-6-luna"),
        ("/openai/deployments/team-vectors/embeddings?api-version=2024-10-21", "team-chat"),
    ],
)
def test_each_of_azures_addresses_serves_summaries_and_search(path, model, monkeypatch):
    monkeypatch.setenv("AZURE_OPENAI_AD_TOKEN", "stray")
    with AzureServer() as azure:
        url = azure.url + path
        config = Config(openai_api_key=azure.KEY, openai_base_url=url, openai_model=model)

        assert LanguageModels(config).write(TURNS).summary.writer == "OpenAI (team-chat)"
        with closing(RemoteEmbedder(config, SMALL)) as embedder:
            assert embedder.embed(["one", "two"]).shape == (2, 64)


@pytest.mark.parametrize(
    ("url", "base"),
    [
        (f"{RESOURCE}/", f"{RESOURCE}/openai/v1"),
        (f"{RESOURCE}/openai", f"{RESOURCE}/openai/v1"),
        (
            "https://team.services.ai.azure.com/api/projects/one",
            "https://team.services.ai.azure.com/openai/v1",
        ),
        ("https://gateway.example/v1beta/openai/", "https://gateway.example/v1beta/openai"),
        ("https://gateway.example/v1/chat/completions", "https://gateway.example/v1"),
    ],
)
def test_only_an_azure_resource_gets_azures_path(url, base):
    assert Endpoint.parse(url) == Endpoint(base)


def test_no_text_has_its_batch_of_embeddings_refused(openai):
    texts = ["", "🚀" * 4000, *["数" * 4000] * 70]

    with closing(RemoteEmbedder(config_for(openai), SMALL)) as embedder:
        assert len(embedder.embed(texts)) == len(texts)


def test_a_server_on_this_machine_is_not_reached_through_the_proxy(openai, monkeypatch):
    with OpenAIServer() as proxy:
        monkeypatch.setenv("HTTP_PROXY", proxy.url)

        LanguageModels(Config(local_llm_url=openai.base_url)).write(TURNS)

    assert (len(openai.requests), proxy.requests) == (1, [])
