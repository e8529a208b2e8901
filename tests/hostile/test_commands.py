"""Whatever is typed, the bot answers or refuses: it never breaks down."""

import logging

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.commands import admin, arguments
from bot.commands.catalogue import COMMANDS
from bot.dispatch import mentions, routes
from memory_core.settings import RULES
from tests.hostile.strategies import texts

NAMES = [spec.name for spec in COMMANDS]
VERBS = [alias for spec in COMMANDS for alias in (spec.name, *spec.aliases)]
FILTERS = "category: agent: tag: in: since: page: página: ſince: İn: ın: desde: autor:".split()
VALUES = (
    *"1 2 #1 0 -1 v1 999999999999999999 7d 999y 999a 0001-01-01 9999-12-31 31/02/2024".split(),
    *'#general <#general|general> <@ana|ana> @ana terminal:ana slack: "a b" “ = nan inf'.split(),
    *("please", "since", "KeyError: 'a'", "staging", "?", "off", "today", "1e999"),
)
word = st.sampled_from(VALUES) | texts(*VALUES, most=3)
filtered = st.tuples(st.sampled_from(FILTERS), word).map("".join)
typed = st.lists(word | filtered, max_size=4).map(" ".join)
openings = st.sampled_from(
    [
        *(f"/memory-{name}" for name in NAMES),
        *(f"/memory-admin {verb.name}" for verb in admin.VERBS),
        *(f"@relembra {name}" for name in ("", *NAMES)),
    ]
) | st.sampled_from([f"/memory-config {name}" for name in RULES if "model" not in name])


@given(st.sampled_from(VERBS) | word, typed, st.booleans())
def test_any_mention_is_a_command_or_a_question(verb, rest, in_thread):
    meant = mentions.parse(f"{verb} {rest}", "memory", in_thread=in_thread)
    if isinstance(meant, mentions.Order):
        assert meant.name in (mentions.NOTE, *NAMES)
    else:
        assert meant.intent in routes.HANDLERS
        assert 0 <= meant.chance <= 1.001


@given(typed)
def test_an_id_is_one_that_the_database_can_hold(text):
    found = arguments.split_id(text)
    assert found is None or 0 <= found[0] < 2**63
    assert arguments.without_courtesy(text) in text


@settings(max_examples=150)
@given(openings, typed)
def test_no_command_breaks_down(chat, caplog, opening, rest):
    caplog.clear()
    chat.ws.configure("rate_limit", "none")
    chat.ws.save("Staging runs on db-c", key="staging")

    chat.says(f"{opening} {rest}")

    assert [one.getMessage() for one in caplog.records if one.levelno >= logging.WARNING] == []
    assert chat.ws.stats().retrying_jobs == 0


@given(st.lists(filtered, min_size=1, max_size=3).map(" ".join))
def test_any_filter_is_read_or_refused(chat, caplog, text):
    caplog.clear()
    assert chat.says(f"/memory-search {text}")
    assert not caplog.records


def test_a_filter_that_is_repeated_counts_once(chat):
    chat.ws.save("Staging runs on db-c", tags=["infra"], channel="terminal:general")
    assert "db-c" in chat.says("/memory-search staging " + "tag:infra in:general " * 5000)


def test_more_tags_than_a_memory_can_have_find_nothing(chat):
    chat.ws.save("Staging runs on db-c", tags=["a1"])
    many = " ".join(f"tag:a{number}" for number in range(4000))
    for words in ("staging", ""):
        assert "db-c" not in chat.says(f"/memory-search {words} {many}")
        assert "ref." not in chat.says(f"/memory-search {words} {many}")


@pytest.mark.parametrize("name", ["ſince", "sınce", "SİNCE"])
def test_a_filter_is_known_by_any_letters_that_match_it_without_case(chat, name):
    chat.ws.save("Staging runs on db-c")
    assert "db-c" in chat.says(f"/memory-search staging {name}:7d")
