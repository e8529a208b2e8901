"""Models that reason before they answer, and local servers' own contexts."""

import json

import pytest

from memory_core.config import Config
from memory_core.errors import SummaryError
from memory_core.llm import reasoning
from memory_core.llm.fallback import LanguageModels
from memory_core.model import Turn
from tests.support.local_models import LlamaCpp, Ollama
from tests.support.openai_server import SUMMARY, completion, refusal

TURNS = [Turn("ana", "Qual banco a gente usa?"), Turn("bia", "fechou, Postgres")]
LONG = [Turn("ana", f"message {n} " + "something " * 30) for n in range(60)]


class InlineLlamaCpp(LlamaCpp):
    inline = True


def models_for(server, **keys):
    return LanguageModels(Config(local_llm_url=server.base_url, **keys))


def unread(server):
    return [turn for turn in LONG if not any(turn.text in prompt for prompt in server.read)]


@pytest.mark.parametrize("kind", [Ollama, LlamaCpp, InlineLlamaCpp])
@pytest.mark.parametrize(("thinks", "requests"), [("never", 2), ("by default", 2), ("always", 3)])
def test_a_model_is_asked_not_to_think_and_gets_room_if_it_does(kind, thinks, requests):
    with kind(thinks=thinks) as server:
        server.prose, models = "On db-c [1]", models_for(server)

        assert models.write(TURNS).summary.content == SUMMARY["content"]
        assert models.answer("Answer.", "Where?", str, meter=lambda: None)[0] == "On db-c [1]"
        assert len(server.requests) == requests


def test_parts_shrink_until_the_context_has_room_for_the_reasoning():
    with LlamaCpp(thinks="always") as server:
        assert models_for(server).write(LONG).summary.content == SUMMARY["content"]
        assert unread(server) == []


def test_ollama_is_given_the_context_that_the_config_names():
    with Ollama(window=2048) as server:
        models_for(server, local_llm_context=16_384).write(LONG)

    assert (unread(server), len(server.requests)) == ([], 1)


def test_ollama_is_told_to_refuse_what_does_not_fit():
    with Ollama() as server:
        models = models_for(server, local_llm_context=1024)

        with pytest.raises(SummaryError, match="does not fit"):
            models.answer("Answer.", "word " * 1000, str, meter=lambda: None)


@pytest.mark.parametrize("window", [1000, 4096])
def test_what_a_server_silently_left_unread_is_sent_again_in_smaller_parts(window):
    turns = [Turn("ana", f"message {n} " + "a bb ccc " * 30) for n in range(60)]
    with Ollama(proxied=True, window=window) as server:
        models_for(server, local_llm_context=16_384).write(turns)

    assert all(any(turn.text in prompt for prompt in server.read) for turn in turns)


def test_a_thought_that_the_template_opened_gets_room_too(openai):
    def answer(body):
        if "max_tokens" in body:
            return completion({"content": "Okay, so the team"}, "length")
        return completion({"content": f"Okay, so {{it}}</think>{json.dumps(SUMMARY)}"})

    openai.answer = answer

    assert models_for(openai).write(TURNS).summary.title == SUMMARY["title"]


def test_a_template_that_objects_to_the_effort_is_asked_without(openai):
    def answer(body):
        if "reasoning_effort" in body:
            return refusal("Jinja Exception: Unexpected reasoning effort", status=500)
        return completion({"content": json.dumps(SUMMARY)})

    openai.answer = answer

    assert models_for(openai).write(TURNS).summary.title == SUMMARY["title"]


@pytest.mark.parametrize(
    "message",
    [
        {"content": "", "reasoning_content": json.dumps(SUMMARY)},
        {"content": [{"type": "thinking"}, {"type": "text", "text": json.dumps(SUMMARY)}]},
    ],
)
def test_a_summary_is_found_where_the_server_put_it(openai, message):
    openai.answer = lambda _: completion(message)

    assert models_for(openai).write(TURNS).summary.title == SUMMARY["title"]


@pytest.mark.parametrize(
    "message",
    [{"content": "<think>On db-z [1]"}, {"content": None, "reasoning": "On db-z [1]"}],
)
def test_reasoning_alone_is_no_answer(openai, message):
    openai.answer = lambda _: completion(message)

    with pytest.raises(SummaryError, match="no answer but its reasoning"):
        models_for(openai).answer("Answer.", "Where?", str, meter=lambda: None)


@pytest.mark.parametrize("prompt", ["Where?", "Why does <think> show up?"])
@pytest.mark.parametrize(
    "reply",
    [
        "<think>db-z [2]?</think>On db-c [1]",
        "db-z [2]?\n</think>\n\nOn db-c [1]",
        "\n<thinking>db-z</thinking>\nOn db-c [1]",
        "<seed:think>db-z</seed:think>On db-c [1]",
        "[THINK]db-z[/THINK]On db-c [1]",
        "<|channel>thought\ndb-z<channel|>On db-c [1]",
        "<|channel|>analysis<|message|>db-z<|end|><|channel|>final<|message|>On db-c [1]",
    ],
)
def test_reasoning_is_taken_out_of_a_reply(reply, prompt):
    assert reasoning.split(reply, prompt) == ("On db-c [1]", True)


def test_an_empty_thought_is_no_reasoning():
    assert reasoning.split("<think>\n\n</think>\n\nYes", "") == ("Yes", False)


@pytest.mark.parametrize("thought", ["", "<think>They quote </think> and {it}.\n</think>\n"])
def test_a_thread_about_those_tags_keeps_them(openai, thought):
    content = "We strip <think> and </think> from replies, also a lone <think>."
    openai.answer = lambda _: completion(
        {"content": thought + json.dumps(SUMMARY | {"content": content})}
    )

    assert models_for(openai).write([Turn("ana", content)]).summary.content == content


def test_a_model_that_ollama_runs_in_its_cloud_is_not_called_local(openai):
    models = models_for(openai, local_llm_model="gpt-oss:120b-cloud")

    assert models.names == ("Ollama Cloud (gpt-oss:120b-cloud)",)
