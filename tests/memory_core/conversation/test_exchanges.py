from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory_core import Hub, InvalidInputError
from memory_core.conversation import exchanges, linker
from memory_core.model import Turn

ASKED = {
    "en": ("how do I reach the staging database", "open a tunnel with `make db-tunnel` first"),
    "pt": ("como eu acesso o banco de homologação", "sobe o túnel com `make tunel` antes"),
}
QUESTION, ANSWER = ASKED["en"]
INTERLEAVED = [
    ("ana", "how do I reach the staging database?", 0),
    ("bo", "does anyone know where the brand fonts are kept?", 30),
    ("cy", "ana: open a tunnel to staging with `make db-tunnel`", 70),
    ("di", "@bo the fonts are in Figma, under Typography", 100),
    ("bo", "di: thanks, but that page is empty", 160),
    ("ana", "cy: that worked, thanks!", 200),
]


@pytest.fixture(params=["native", "local"])
def workspace(request, sqlite_url):
    if request.param == "local":
        request.getfixturevalue("local_model")
    with Hub.open(sqlite_url) as hub:
        opened = hub.workspace()
        opened.configure("embedding_model", request.param)
        yield opened


def thread(*said):
    return [(author, text, at * 60, *rest) for at, (author, text, *rest) in enumerate(said)]


def pairs(found):
    return [(one.question, one.answer, one.vouched) for one in found]


@pytest.mark.parametrize("mark", ["?", ""])
def test_only_an_asker_who_is_helped_vouches(workspace, mark):
    responses = {
        "en": {
            "thanks!": True,
            "that worked": True,
            "✅": True,
            "Thanks, but that didn't work": False,
            "thanks, I'll try it tomorrow": False,
            "never mind, I fixed it another way": False,
        },
        "pt": {
            "funcionou": True,
            "valeu!": True,
            "valeu, mas não funcionou": False,
            "obrigada, vou testar depois": False,
        },
    }
    for language, (question, answer) in ASKED.items():
        for response, vouched in responses[language].items():
            said = thread(("ana", question + mark), ("bo", answer), ("ana", response))
            assert pairs(workspace.exchanges(said)) == [(0, 1, vouched)], response


def test_interleaved_exchanges_are_told_apart_and_nothing_is_stored(workspace):
    found = workspace.exchanges(INTERLEAVED)

    assert pairs(found) == [(0, 2, True), (1, 3, False)]
    assert [one.vouched_at for one in found] == [5, None]
    assert workspace.stats().memories == 0


def test_an_answer_may_span_several_messages(workspace):
    (found,) = workspace.exchanges(
        thread(
            ("ana", "how do I get R working in Jupyter on a Mac?"),
            ("bo", "you need to install IRkernel"),
            ("bo", "https://irkernel.example.org/installation"),
            ("ana", "perfect, thank you"),
        )
    )

    assert (found.answer_parts, found.vouched_at) == ((1, 2), 3)


def test_the_answer_is_the_one_that_worked(workspace):
    said = thread(
        ("ana", "the worker dies on big uploads, any idea why?"),
        ("bo", "try restarting it"),
        ("ana", "no, still dies"),
        ("cy", "stream the file instead of reading it whole"),
        ("ana", "that fixed it, thanks"),
    )

    assert pairs(workspace.exchanges(said)) == [(0, 3, True)]


@pytest.mark.parametrize(("emoji", "at"), [("✅", 1), ("✔️", 1), ("👀", None)])
def test_a_check_mark_on_the_answer_vouches(workspace, emoji, at):
    (found,) = workspace.exchanges(thread(("ana", QUESTION), ("bo", ANSWER, [emoji])))

    assert (found.answer, found.vouched_at) == (1, at)


@pytest.mark.parametrize(
    "rest",
    [
        [("bo", ANSWER), ("cy", "thanks, that worked for me")],
        [("bo", ANSWER), ("ana", "works!"), ("ana", "spoke too soon, it fails again")],
        [("bo", ANSWER, ["✅"]), ("ana", "that didn't work")],
        [("bo", "no idea, sorry"), ("ana", "ok, thanks")],
        [("bo", "let me check and get back to you"), ("ana", "thank you!")],
        [("ana", "use the tunnel", ["✅"]), ("ana", "that worked")],
    ],
    ids=["a bystander", "taken back", "marked and denied", "no answer", "a promise", "alone"],
)
def test_other_thanks_do_not_vouch(workspace, rest):
    assert not any(one.vouched for one in workspace.exchanges(thread(("ana", QUESTION), *rest)))


def test_talk_that_asks_nothing_is_not_encoded():
    said = [Turn("ana", "good morning all"), Turn("bo", "morning!"), Turn("ana", "thanks, Bo")]
    encoded = []

    assert exchanges.find(said, encode=encoded.extend) == []
    assert encoded == []


def test_the_work_grows_with_the_messages_and_no_faster(monkeypatch):
    judged, chances = [], linker.chances

    def counted(arrays, trees, rows):
        judged[-1] += len(rows)
        return chances(arrays, trees, rows)

    monkeypatch.setattr(linker, "chances", counted)
    for copies in (20, 60):
        judged.append(0)
        exchanges.find([Turn(f"{a}{n}", text) for n in range(copies) for a, text, _ in INTERLEAVED])

    assert judged[1] < 4 * judged[0]


def test_times_may_be_seconds_datetimes_or_missing(workspace):
    start = datetime(2026, 3, 2, 9, tzinfo=UTC)
    dated = [(author, text, start + timedelta(seconds=time)) for author, text, time in INTERLEAVED]
    undated = [(author, text, None) for author, text, _ in INTERLEAVED]

    assert workspace.exchanges(dated) == workspace.exchanges(INTERLEAVED)
    assert pairs(workspace.exchanges(undated)) == pairs(workspace.exchanges(dated))


@pytest.mark.parametrize(
    "message",
    [
        "hey",
        ("ana", "hi"),
        ("ana", None, 0),
        ("ana", "hi", "noon"),
        ("ana", "hi", np.nan),
        ("ana", "hi", 0, [1]),
    ],
)
def test_a_malformed_message_is_refused(sqlite_url, message):
    with Hub.open(sqlite_url) as hub, pytest.raises(InvalidInputError):
        hub.workspace().exchanges([message])


_TEXTS = st.text(max_size=20) | st.sampled_from([text for _, text, _ in INTERLEAVED])
_TURNS = st.builds(
    Turn, st.sampled_from(["ana", "cy", "", "@"]), _TEXTS, reactions=st.sampled_from([(), ("✅",)])
)


@given(st.lists(st.tuples(_TURNS, st.none() | st.integers(0, 10**6)), max_size=8))
def test_an_answer_is_someone_elses_later_message(said):
    turns = [turn for turn, _ in said]
    for one in exchanges.find(turns, [time for _, time in said]):
        (asker,) = {turns[at].author for at in one.question_parts}
        (answerer,) = {turns[at].author for at in one.answer_parts}
        assert asker != answerer
        assert one.question in one.question_parts
        assert one.question < one.answer
        assert one.answer in one.answer_parts
        assert one.vouched_at in (None, one.answer) or turns[one.vouched_at].author == asker
        assert 0 < one.chance <= 1


def test_thanks_by_name_are_for_that_person_alone(workspace):
    (found,) = workspace.exchanges(
        thread(
            ("ana", QUESTION + "?"),
            ("bo", ANSWER),
            ("cy", "you can also connect through the bastion host"),
            ("ana", "thanks bo, that worked"),
        )
    )

    assert (found.answer, found.vouched) == (1, True)


def test_a_question_may_follow_a_greeting_and_be_indirect(workspace):
    said = thread(
        ("ana", "good morning all"),
        ("ana", "not sure how to reach the staging database"),
        ("bo", ANSWER),
        ("ana", "that worked, thanks"),
    )

    assert pairs(workspace.exchanges(said)) == [(1, 2, True)]


def test_an_exchange_may_be_longer_than_the_reader_takes_at_once(workspace):
    tries = [
        said
        for port in range(5430, 5447)
        for said in (("bo", f"ana: try port {port}"), ("ana", f"bo: {port} is refused too"))
    ]
    said = thread(("ana", QUESTION + "?"), *tries, ("bo", ANSWER), ("ana", "that worked, thanks!"))

    assert 0 in {one.question for one in workspace.exchanges(said)}


def test_meaning_tells_which_question_an_unaddressed_reply_is_for(local_model, sqlite_url):
    said = thread(
        ("ana", "who do I talk to about my vacation days?"),
        ("bo", "what should I use to resize images?"),
        ("cy", "HR handles time off, write to Marta"),
        ("di", "ImageMagick scales pictures well"),
    )
    with Hub.open(sqlite_url) as hub:
        hub.workspace().configure("embedding_model", "local")
        assert pairs(hub.workspace().exchanges(said)) == [(0, 2, False), (1, 3, False)]


@pytest.mark.parametrize(
    ("opening", "reply"),
    [
        ("could somebody sign off my timesheet today?", "signed it a moment ago"),
        ("any volunteers to pick up sandwiches for tonight?", "I'll fetch them, it's close by"),
        ("alguém pode olhar meu MR rapidinho?", "olhei, pode mergear"),
    ],
)
def test_thanks_for_an_errand_vouch_for_no_answer(workspace, opening, reply):
    found = workspace.exchanges(
        thread(("ana", opening), ("bo", reply), ("ana", "perfect, thanks!"))
    )

    assert not any(one.vouched for one in found)
