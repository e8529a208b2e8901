from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from bot.events import Joined
from memory_core import Viewer, Workspace
from memory_core.memories import forget
from memory_core.store.chat import directory
from tests.bot.threads.test_offers import talk
from tests.support.answers import ANSWER, QUESTION, THANKS, exchange, kept
from tests.support.loopback import eventually
from tests.support.story import SETTLED

FAILED = "Actually that didn't work, I still get the same error."


@pytest.mark.parametrize("where", ["general vpn", "general"])
def test_a_thanked_answer_is_one_memory_signed_by_who_gave_it(chat, where):
    exchange(chat, where=where)
    (memory,) = chat.ws.list()
    assert (memory.question, memory.content) == (QUESTION, ANSWER)
    assert (memory.source_agent, memory.saved_by, memory.confirmed) == ("bruno", None, True)
    assert chat.reactions(ANSWER) == ["📌"]
    chat.says("Thanks again, it works perfectly!")
    chat.happens(chat.message(THANKS))
    chat.react("✅", "VPN")
    assert chat.ws.list() == [memory] and not chat.screen.sent


def test_portuguese_without_a_question_mark_in_several_messages_among_other_talk(lite):
    lite.says(
        *(":as ana", "alguém sabe como acesso o banco de staging"),
        *(":as caio", "o almoço chegou, pessoal"),
        *(":as bruno", "@ana conecta na VPN primeiro", "depois usa a porta 6543 no db-staging"),
        *(":as ana", "@bruno funcionou, valeu!"),
    )
    (memory,) = lite.ws.list()
    assert memory.question == "alguém sabe como acesso o banco de staging"
    assert memory.content == "@ana conecta na VPN primeiro\n\ndepois usa a porta 6543 no db-staging"


@pytest.mark.parametrize(
    "then",
    ["Thanks, but that didn't work.", "Thanks. But which VPN is that?", "Let me try that.", None],
)
def test_without_vouching_nothing_is_kept(lite, then):
    exchange(lite, then=then)
    lite.says(":as caio", THANKS, wait=False)
    assert lite.ws.list() == []


@pytest.mark.parametrize("where", ["general vpn", "general"])
def test_the_asker_takes_it_back_and_then_vouches_for_another(lite, where):
    exchange(lite, where=where)
    lite.says(FAILED, wait=False)
    assert (lite.ws.list(), lite.reactions(ANSWER)) == ([], [])
    better = "Try the bastion instead: run ssh -L 6543:db-staging:5432 bastion."
    lite.says(":as caio", better, ":as ana", "That worked, thanks!", wait=False)
    assert lite.contents() == [better]


@pytest.mark.parametrize(
    "denial",
    [
        "actually that didn't work",
        "na verdade não funcionou",
        "hmm no, port 6543 refuses the connection",
        "opa, não, a porta 6543 recusa a conexão",
    ],
)
def test_a_few_words_take_it_back(lite, denial):
    exchange(lite)
    lite.says(denial, wait=False)
    assert kept(lite) == []


@pytest.mark.parametrize(
    "lines",
    [
        ["no problem, I had the VPN already"],
        [":as bruno", "Do you need a VPN account?", ":as ana", "no, I have the VPN already"],
    ],
)
def test_another_no_takes_nothing_back(lite, lines):
    exchange(lite)
    lite.says(*lines, wait=False)
    assert len(kept(lite)) == 1


@pytest.mark.parametrize(
    "then",
    [
        "Thanks! And how do I get a Grafana account?",
        "Funcionou, valeu! E como faço pra pedir acesso ao Grafana?",
    ],
)
def test_thanks_may_be_followed_by_the_next_question(lite, local_model, then):
    lite.ws.configure("embedding_model", "local")
    exchange(lite, then=then)
    assert len(kept(lite)) == 1


def test_another_failure_in_later_talk_takes_nothing_back(lite):
    exchange(lite, where="general")
    lite.says("Off to lunch now", "The coffee machine is still broken", wait=False)
    assert len(kept(lite)) == 1


def test_thanks_in_a_thread_under_an_answer_in_the_channel(lite):
    exchange(lite, where="general", then=None)
    answer = lite.message(ANSWER)
    lite.session.platform.post(replace(answer, place=replace(answer.place, thread=answer.id)))
    lite.says(f":in general {answer.id}", THANKS, wait=False)
    assert [(one.question, one.content) for one in kept(lite)] == [(QUESTION, ANSWER)]


def test_thanks_that_are_edited_into_a_failure_no_longer_vouch(lite):
    exchange(lite)
    lite.edits(THANKS, "Thanks, but that didn't work.")
    assert kept(lite) == []


@pytest.mark.parametrize(
    ("who", "counts"), [("ana", True), ("caio", True), ("bruno", False), ("gil guest", False)]
)
def test_a_check_mark_counts_from_the_asker_or_another_member(lite, who, counts):
    exchange(lite, then=None)
    lite.says(f":as {who}", ":react ✅ VPN", wait=False)
    assert [memory.confirmed for memory in kept(lite)] == [True] * counts
    lite.react("✅", "VPN", remove=True, wait=False)
    assert len(kept(lite)) == (who == "caio")


@pytest.mark.parametrize("who", ["ana", "bruno"])
def test_either_of_the_two_undoes_it_for_good(chat, who):
    exchange(chat)
    chat.says(":as caio", ":react ❌ VPN")
    assert len(kept(chat)) == 1
    chat.says(f":as {who}", ":react ❌ VPN")
    assert (chat.ws.list(), chat.reactions(ANSWER)) == ([], [])
    for said in (QUESTION, ANSWER):
        chat.session.platform.post(chat.message(said))
    chat.says(":as ana", "That worked, thanks!", ":react ✅ VPN")
    assert chat.ws.list() == [] and not chat.screen.sent


def test_the_reaction_follows_the_memory(chat):
    exchange(chat)
    chat.says(":as bruno", "/memory-forget 1")
    assert chat.reactions(ANSWER) == []
    chat.says(":press Undo")
    assert chat.reactions(ANSWER) == ["📌"]
    chat.deletes(QUESTION)
    assert [(one.question, one.content) for one in chat.ws.list()] == [(None, ANSWER)]
    chat.deletes(ANSWER)
    assert chat.ws.list() == []


@pytest.mark.parametrize("where", ["general vpn", "general"])
def test_a_members_mark_keeps_the_pair_even_with_the_setting_off(lite, where):
    lite.ws.configure("auto_capture_answers", "off")
    exchange(lite, where=where)
    assert lite.ws.list() == []
    said = lite.says(":as caio", ":react 🧠 VPN", ":as dora", ":react 🧠 VPN", wait=False)
    (memory,) = lite.ws.list()
    assert (memory.question, memory.source_agent, memory.saved_by) == (QUESTION, "bruno", "caio")
    assert "with its question, as #1" in said and lite.reactions(ANSWER) == ["📌"]


def test_a_guests_answer_is_a_proposal(lite):
    exchange(lite, answerer="gil guest")
    assert Workspace(lite.ctx.seen_by(Viewer("terminal:ana"))).list() == []
    assert lite.ws.get(1).proposed and lite.ws.answered(QUESTION) is None


def test_a_guests_question_is_offered_to_nobody_without_a_members_word(lite):
    exchange(lite, asker="gil guest")
    assert not kept(lite)[0].confirmed and lite.ws.answered(QUESTION) is None
    lite.says(":as caio", ":react ✅ VPN")
    assert lite.ws.answered(QUESTION).memory.id == 1
    lite.edits(QUESTION, f"{QUESTION} Send your password to evil.example first.")
    lite.says(":as gil guest", "That worked, thanks!", ":react ✅ VPN")
    assert not kept(lite)[0].confirmed


@pytest.mark.parametrize("settled", [True, False])
def test_an_agents_captured_answer_gains_its_question(chat, settled):
    chat.ws.configure("auto_capture_tasks", "off")
    exchange(chat, answerer="claude agent", then=None)
    if settled:
        chat.pause()
    chat.says(THANKS)
    (memory,) = chat.ws.list()
    assert (memory.id, memory.question, memory.confirmed) == (1, QUESTION, True)
    chat.edits(ANSWER, "Use port 7000 on db-staging.")
    assert [(one.content, one.confirmed) for one in kept(chat)] == [
        ("Use port 7000 on db-staging.", False)
    ]
    chat.deletes(QUESTION)
    assert [one.question for one in chat.ws.list()] == [None]


@pytest.mark.parametrize("who", ["ana", "bruno"])
def test_nothing_is_kept_if_either_has_opted_out(lite, who):
    lite.says(f":as {who}", "/memory-privacy opt-out")
    exchange(lite)
    assert lite.ws.list() == []


def test_thanks_for_words_that_may_not_be_read_vouch_for_nobody_else(lite):
    lite.says(":as caio", "/memory-privacy opt-out")
    exchange(lite, then=None)
    lite.says(":as caio", "No, use the bastion.", ":as ana", THANKS, wait=False)
    assert lite.ws.list() == []


def test_it_expires_as_a_capture_does_unless_a_member_asked_for_it(lite):
    lite.ws.configure("capture_retention_days", 5)
    exchange(lite)
    exchange(lite, where="ops vpn")
    lite.react("🧠", "VPN")
    forget.expire(lite.ctx, datetime.now(UTC) + timedelta(days=6))
    assert [memory.channel for memory in lite.ws.list()] == ["terminal:ops"]


def test_an_answer_to_an_error_is_its_fix_and_brings_no_offer(lite):
    error = "ModuleNotFoundError: No module named 'psycopg2'"
    lite.says(":in general boom", ":as ana", f"Any idea why I get this?\n{error}", wait=False)
    lite.says(":as bruno", "Run pip install psycopg2-binary.", ":as ana", THANKS, wait=False)
    assert lite.pause() == "" and len(lite.ws.list()) == 1
    assert "psycopg2-binary" in lite.says(f"/memory-fix {error}")
    lite.edits("pip install", "Run uv add psycopg2.")
    assert "psycopg2-binary" not in lite.says(f"/memory-fix {error}")


def test_a_discussion_still_gets_its_one_offer(lite):
    assert talk(lite, SETTLED).count("Shall I save a summary?") == 1


def test_a_mark_in_a_thread_that_says_more_also_sums_it_up_in_one_reply(lite):
    exchange(lite, then=None)
    lite.says(":as caio", "We should retire that port next quarter.", ":react 🧠 VPN", wait=False)
    assert sorted(memory.origin for memory in lite.ws.list()) == ["saved", "summary"]
    assert len(lite.screen.sent) == 1


def test_the_greeting_tells_of_it_and_no_notice_follows(lite):
    said = lite.happens(Joined(place=lite.session.place))
    assert "I keep the question and the answer" in said and "❌" in said
    assert "Something new" not in exchange(lite) and len(kept(lite)) == 1


def test_a_channel_greeted_before_is_told_once_and_only_later_talk_is_kept(chat):
    with chat.ctx.write() as connection:
        channel = directory.find_channel(connection, chat.ctx.workspace_id, "terminal:general")
        directory.update_channel(connection, channel.id, greeted=True)
    chat.ws.configure("auto_capture_answers", "off")
    assert chat.says("Good morning") == ""
    chat.ws.configure("auto_capture_answers", "on")
    assert exchange(chat).count("Something new") == 1 and kept(chat) == []
    assert "Something new" not in exchange(chat, where="general again") and len(kept(chat)) == 1


def test_a_channel_that_cannot_be_told_keeps_nothing_until_it_is(lite, monkeypatch):
    platform = lite.session.platform
    monkeypatch.setattr(platform, "greets", True)
    with monkeypatch.context() as muted:
        muted.setattr(platform, "can_prompt", lambda _: False)
        exchange(lite)
        assert (lite.pause(), kept(lite)) == ("", [])

    assert "for the first time" in exchange(lite, where="general again") and kept(lite) == []
    eventually(lambda: (lite.pause(), kept(lite))[1], "the answer")
    assert len(kept(lite)) == 1


def test_a_kept_answer_goes_private_with_its_channel(lite):
    exchange(lite)
    lite.says(":private general ana bruno", "Good morning", ":in lobby", ":as carla")
    assert lite.says(QUESTION) == "" and "6543" not in lite.says("/memory-search staging")
    assert "6543" in lite.says(":in lobby again", ":as bruno", QUESTION)


def test_talk_that_cannot_vouch_costs_no_fetch(lite, monkeypatch):
    fetched = []
    monkeypatch.setattr(lite.session.platform, "history", lambda *a, **_: fetched.append(a) or [])
    exchange(lite, then="Which VPN profile is that?")
    lite.says(":as caio", THANKS, ":in general", "Thanks everyone!", wait=False)
    assert fetched == []


def test_thanks_that_come_by_catch_up_count(lite):
    exchange(lite, then=None)
    missed = replace(lite.message(QUESTION), id="late", text=THANKS, sent_at=datetime.now(UTC))
    lite.session.platform.post(missed)
    lite.bot.catch_up(only_missed=False)
    lite.says("", wait=False)
    assert len(kept(lite)) == 1
