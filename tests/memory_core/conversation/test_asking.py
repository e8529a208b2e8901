"""Which messages ask, and what is left of one without its pleasantries."""

import pytest

from memory_core.conversation import asking


@pytest.mark.parametrize(
    "text",
    [
        "How do I reach the staging database?",
        "how do i reach the staging database",
        "hey all, quick q: where is the deploy runbook",
        "anyone know the wifi password",
        "is there a way to reset my 2fa",
        "who approves expenses",
        "New laptop today.\nEverything else works.\nwhat's the url of grafana\nThanks in advance!",
        "staging db access?",
        "What is Kafka?",
        "pessoal, alguém sabe como acessar o banco de staging",
        "qual a senha do wifi",
        "bom dia! tem como zerar o cache do redis",
        "quem aprova reembolso",
    ],
)
def test_a_question_needs_no_question_mark(text):
    assert asking.asks(text)


@pytest.mark.parametrize(
    "text",
    [
        "I reached the staging database",
        "that's how I reach the staging database",
        "here is how to reach the staging database",
        "The staging database is on port 5433",
        "when the deploy finishes I'll tell you",
        "See https://example.com/docs?page=2 and `a ? b : c`",
        "> how do I reach the staging database?\nThrough the bastion.",
        "which version are you on?",
        "did you try restarting it?",
        "good morning everyone, how are you?",
        "como sempre, o deploy atrasou",
        "quando terminar eu aviso",
        "o banco de staging fica na porta 5433",
        "???",
        "",
    ],
)
def test_other_talk_asks_nothing(text):
    assert not asking.asks(text)


@pytest.mark.parametrize(
    ("text", "wordings"),
    [
        ("hey all, quick q: how do I get VPN access? thanks!", ["how do I get VPN access?"]),
        ("hi team does anyone know where the runbook is", ["where the runbook is"]),
        ("Bom dia, pessoal! Alguém sabe como acesso a VPN?", ["como acesso a VPN?"]),
        ("How do I reach staging, please?", ["How do I reach staging?"]),
        ("What time is it best to deploy?", ["What time is it best to deploy?"]),
        ("The VPN drops.\nHow do I fix it?", ["The VPN drops. How do I fix it?"]),
        (
            "I joined on Monday.\nWho approves expenses?",
            ["I joined on Monday. Who approves expenses?", "Who approves expenses?"],
        ),
    ],
)
def test_pleasantries_are_no_part_of_what_is_asked(text, wordings):
    assert asking.wordings(text) == wordings
