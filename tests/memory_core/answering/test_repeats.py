"""`answered` offers one vouched memory, or nothing."""

import random

import pytest

from memory_core import InvalidInputError, Viewer
from memory_core.answering import repeats

ASKED, ANSWER = "How do I reach the staging database?", "Tunnel through the bastion, port 5433."
AGAIN = "how can I connect to the staging db"
OPEN, BOARD = "slack:COPEN", "slack:CBOARD"


@pytest.fixture
def local(ws, local_model):
    ws.configure("embedding_model", "local")
    return ws


@pytest.mark.parametrize(
    ("earlier", "again", "others"),
    [
        (
            ASKED,
            AGAIN,
            ["How do I reach the production database?", "Is the staging database down?"],
        ),
        (
            "When is the weekly planning meeting?",
            "what time is weekly planning?",
            ["Who runs the weekly planning meeting?", "When is the weekly retro meeting?"],
        ),
        (
            "Como limpo o cache do Redis?",
            "tem como zerar o cache do redis?",
            ["Como limpo o cache do CDN?", "Quem aprova as férias?"],
        ),
        (
            "How do I upgrade the build image to Node 20?",
            "Como atualizo a imagem de build para o Node 20?",
            ["How do I upgrade the build image to Node 22?", "how?"],
        ),
    ],
)
def test_a_rewording_is_answered_and_a_neighbour_is_not(local, earlier, again, others):
    saved = local.save(ANSWER, question=earlier)

    assert [local.answered(one).memory for one in (earlier, again)] == [saved, saved]
    assert [local.answered(one) for one in others] == [None, None]


@pytest.mark.parametrize(
    ("earlier", "answer", "again", "other"),
    [
        (
            "Como acesso o banco de staging?",
            "Conecta na VPN primeiro e usa a porta 6543.",
            "como conectar no banco de staging?",
            "como reseto o banco de staging?",
        ),
        (
            "How do I clear the Redis cache?",
            "redis-cli FLUSHDB on the cache host.",
            "how do I flush the redis cache?",
            "how do I inspect the Redis cache?",
        ),
    ],
)
def test_a_swapped_word_must_be_a_synonym_or_in_the_answer(local, earlier, answer, again, other):
    saved = local.save(answer, question=earlier)

    assert local.answered(again).memory == saved
    assert local.answered(other) is None


def test_without_the_model_only_the_same_words_are_answered(ws):
    saved = ws.save(ANSWER, question=ASKED)

    assert ws.answered("how to reach the staging database").memory == saved
    assert ws.answered(AGAIN) is None


def test_a_note_answers_only_a_question_whose_every_word_it_has(local):
    note = local.save("Expense reports are approved by Marta in finance.")
    local.save("Does anyone know the office wifi password?")

    assert local.answered("Who approves expense reports?").memory == note
    assert local.answered("When are expense reports due?") is None
    assert local.answered("What is the office wifi password?") is None


def test_a_summary_is_offered_once_a_member_has_said_how_it_ended(chat, local_model):
    chat.ws.configure("embedding_model", "local")
    asked = "Which cache do we take for the sessions?"
    chat.says(":in backend cache", ":as ana", asked, ":as bruno", "Maybe Redis?", "/memory-save")
    assert chat.ws.answered(asked) is None

    chat.answers.append("We took Valkey")
    chat.says(":press In my own")

    assert "Valkey" in chat.ws.answered(asked).memory.content


@pytest.mark.parametrize("role", ["agent", "guest"])
def test_an_agent_or_a_guest_vouches_for_nothing(hub, ws, role):
    theirs = hub.workspace(viewer=Viewer("slack:U1", role, [OPEN]))
    saved = theirs.save(ANSWER, question=ASKED, channel=OPEN)
    assert (theirs.answered(ASKED), ws.answered(ASKED)) == (None, None)

    ws.confirm(saved.id)

    assert theirs.answered(ASKED).memory.id == saved.id


def test_only_what_is_in_force_is_offered_and_the_newer_first(ws):
    for text in (ANSWER, "Use the VPN.", "Use Teleport."):
        ws.save(text, question=ASKED)

    for number, remove in ((3, ws.forget), (2, ws.outdate), (1, ws.forget)):
        assert ws.answered(ASKED).memory.id == number
        remove(number)
    assert ws.answered(ASKED) is None


def test_unvouched_talk_does_not_crowd_the_answer_out(hub, ws):
    saved, agent = ws.save(ANSWER, question=ASKED), hub.workspace(viewer=Viewer("a:k", "agent"))
    for number in range(30):
        agent.save(f"Reach the staging database, try {number}", question=ASKED, relevance_score=5)

    assert ws.answered(ASKED).memory == saved


def test_the_bar_can_be_raised_and_memories_left_out(chat, local_model):
    chat.ws.configure("embedding_model", "local")
    saved = chat.ws.save(ANSWER, question=ASKED)

    assert repeats.answered(chat.ctx, AGAIN).memory == saved
    assert repeats.answered(chat.ctx, AGAIN, strictness=0.98) is None
    assert repeats.answered(chat.ctx, ASKED, strictness=0.98).memory == saved
    assert repeats.answered(chat.ctx, ASKED, without=[saved.id]) is None


def test_a_cue_is_one_more_wording_and_asking_teaches_nothing(ws):
    saved, cue = ws.save(ANSWER, question=ASKED), "which bastion port is for the test replica?"
    assert [ws.answered(one) is None for one in (ASKED, cue, cue)] == [False, True, True]
    assert ws.stats().accesses == 0

    ws.search(cue, threshold=0, session="s")
    ws.get(saved.id, session="s")

    assert ws.answered(cue).memory.id == saved.id


def test_a_cue_from_a_private_channel_answers_only_its_readers(chat):
    cue = "which bastion port is for the test replica?"
    chat.ws.save(ANSWER, question=ASKED)
    chat.says(":private board ana", ":as ana", ":in board", f"/memory-get {cue}", "/memory-get 1")

    offered = [
        repeats.answered(chat.ctx.seen_by(Viewer("terminal:bia", channels=channels)), cue)
        for channels in (["terminal:board"], [])
    ]

    assert [hit and hit.memory.id for hit in offered] == [1, None]


@pytest.mark.parametrize("question", ["", None, "why " * 3000])
def test_a_bad_question_is_refused(ws, question):
    with pytest.raises(InvalidInputError, match="question"):
        ws.answered(question)


@pytest.mark.parametrize("seed", range(3))
def test_a_forbidden_answer_changes_no_offer_and_no_score(hub, local, seed):
    dice = random.Random(seed)
    questions = [
        f"How do I {verb} the {thing}?"
        for verb in ("reach", "restart", "back up", "monitor")
        for thing in ("staging database", "billing queue", "mail server")
    ]
    for question in dice.sample(questions, 5):
        local.save(f"Step {dice.random()}", question=question, channel=OPEN)
    outsider = hub.workspace(viewer=Viewer("slack:U1", dice.choice(["admin", "guest"]), [OPEN]))
    before = [outsider.answered(question) for question in questions]

    for question in questions:
        local.save("The hidden way", question=question, channel=BOARD)

    assert [outsider.answered(question) for question in questions] == before
    assert any(before) and None in before
    assert all(local.answered(question) for question in questions)
