"""Titles, excerpts and quotes keep the marks that were typed, and the address of a link."""

import pytest

from tests.support.typed import DISGUISED

LITERAL = (
    "prettier src/**/*.ts lib/**/*.js",
    "* * * * * /usr/bin/sync",
    "find . -name *test* -o -name _old_",
    "call(*args, **kwargs) takes 2**10 or ~x~",
)


@pytest.mark.parametrize("text", LITERAL)
def test_a_title_an_excerpt_and_a_quote_keep_every_mark(chat, text):
    assert chat.ws.save(text).title == text
    chat.ws.save(f"The zebra routine:\n{text}")

    assert f"routine: {text}" in chat.says("/memory-search zebra routine")
    assert f"routine: {text}" in chat.says("@relembra what is the zebra routine?")


def test_a_result_shows_where_a_link_leads(chat):
    for number, text in enumerate(DISGUISED):
        memory = chat.ws.save(f"Zebra {number} {text}")
        assert "evil.example" in chat.says("/memory-search zebra")
        chat.ws.forget(memory.id)
    assert chat.ws.save(DISGUISED[0]).title == "https://bank.example (https://evil.example)"


def test_a_mention_keeps_the_dot_that_its_note_begins_with(chat):
    chat.says("@relembra save ./deploy.sh is the only way to release")

    assert chat.contents() == ["./deploy.sh is the only way to release"]
