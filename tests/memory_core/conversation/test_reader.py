"""The trained reader, on threads that are not among those it was trained on."""

import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory_core import Hub
from memory_core.conversation import model
from memory_core.conversation.labels import Label
from memory_core.conversation.reader import Reading, read
from memory_core.model import Turn
from tests.hostile.strategies import texts
from tests.support.paths import ROOT
from tests.support.story import THREAD

RELAPSE = [
    ("sam", "worker crashes with `MemoryError: cannot allocate 1.1 GiB for array`"),
    ("sam", "bumped the limit to 2Gi, that fixed it"),
    ("sam", "aaand it's dying again"),
    ("priya", "swapped Pillow for pyvips, flat at 180Mi now"),
]
IRONY = [
    ("alex", "we should rewrite billing in Rust"),
    ("tom", "Yes, absolutely, let's do it. Nobody here knows Rust, what could go wrong /s"),
    ("tom", "Seriously though, billing stays in Python."),
]
OPEN = [
    ("tom", "we could go with a YAML file for flags"),
    ("sam", "product wants to flip them without a deploy so no"),
    ("priya", "Nothing decided yet."),
]
THANKS = [
    ("alex", "getting `ImportError: libpq.so.5: cannot open shared object file`"),
    ("priya", "sudo apt install libpq5"),
    ("alex", "thanks!"),
]
VETO = [
    ("bia", "como eu consigo dados pra testar o relatório local?"),
    ("lucas", "faz um pg_dump da réplica de prod"),
    ("marina", "não. isso tem CPF de cliente. usa make db-snapshot"),
    ("bia", "ah boa, valeu"),
    ("lucas", "alguém vai almoçar agora?"),
]


@pytest.fixture(params=["native", "local"])
def workspace(request, sqlite_url):
    if request.param == "local":
        request.getfixturevalue("local_model")
    with Hub.open(sqlite_url) as hub:
        hub.workspace().configure("embedding_model", request.param)
        yield hub.workspace()


def turns(pairs):
    return [Turn(*pair) for pair in pairs]


def test_a_summary_claims_what_stood_and_never_what_fell(workspace):
    for thread, stood in ((RELAPSE, 3), (IRONY, 2), (THANKS, 1), (VETO, 2), (THREAD, 8)):
        summary = workspace.summarize(thread)

        assert summary.outcome == (stood,), thread[stood]
        assert summary.candidates[0] == stood


def test_an_open_thread_has_candidates_and_no_outcome(workspace):
    summary = workspace.summarize(OPEN)

    assert (summary.outcome, summary.category) == ((), "context")
    assert 0 < len(summary.candidates) <= 3
    assert "without a deploy so no" in summary.content
    assert summary.title == "We could go with a YAML file for flags → no clear outcome"


def test_each_message_gets_the_chances_of_what_it_does():
    reading = read(turns(RELAPSE))

    assert reading.likely(Label.ASKS) == [0]
    assert 1 in reading.likely(Label.SUCCEEDS)
    assert reading.likely(Label.FAILS) == [2]
    assert reading.objections() == {1: 2}


def test_a_report_of_success_is_claimed_with_the_message_that_says_what_was_done():
    chances = np.zeros((3, len(Label)), dtype=np.float32)
    chances[1:, Label.OUTCOME], chances[2, Label.SUCCEEDS] = (0.3, 0.65), 0.9
    chances[1, Label.PROPOSES] = 0.5
    assert Reading.of(chances, sure=0.6).outcome == (1, 2)

    chances[1, Label.REJECTED] = 0.4
    assert Reading.of(chances, sure=0.6).outcome == (2,)


def test_approving_reactions_speak_for_a_proposal():
    asked, proposal = Turn("ana", "when do we ship?"), "Thursday morning?"
    bare, liked, disliked = (
        read([asked, Turn("bia", proposal, reactions=given)]).chance(1, Label.OUTCOME)
        for given in ((), ("👍",), ("👎",))
    )

    assert liked > max(bare, disliked)


def test_an_encoder_that_is_out_of_reach_leaves_the_wording():
    assert np.array_equal(read(turns(THANKS), lambda _: None).chances, read(turns(THANKS)).chances)


@given(st.lists(st.tuples(texts(), texts()), max_size=6))
def test_any_messages_get_chances(pairs):
    reading = read(turns(pairs))

    assert reading.chances.shape == (len(pairs), len(Label))
    assert ((reading.chances >= 0) & (reading.chances <= 1)).all()
    assert set(reading.outcome) <= set(reading.candidates) <= set(range(len(pairs)))


def test_every_training_thread_can_be_read_and_none_is_a_test_above(monkeypatch):
    monkeypatch.setattr(sys, "path", [str(ROOT / "training"), *sys.path])
    import labelled_threads

    threads = labelled_threads.read()
    said = {turn.text for thread in threads for turn in thread.turns}

    assert len(threads) > 1000
    assert {thread.language for thread in threads} == {"en", "pt"}
    assert not any(one.marked(Label.OUTCOME) & one.marked(Label.REJECTED) for one in threads)
    assert not said & {thread[1][1] for thread in (RELAPSE, IRONY, OPEN, THANKS, VETO)}
    assert all(model.load(name).networks for name in (model.ENCODER, model.WORDS))


def test_of_a_long_thread_only_the_telling_messages_are_read_together():
    talk = [("bia", f"Checked host {n} and its dashboards seem ordinary") for n in range(300)]
    encoded = []

    reading = read(turns([*RELAPSE[:2], *talk, *RELAPSE[2:]]), encoded.extend)

    assert len(encoded) <= 30
    assert reading.candidates[0] == 303
    assert 1 not in reading.outcome
