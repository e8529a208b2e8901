"""A question that was answered before gets that answer, unasked."""

import random
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from adapters.terminal.platform import TerminalPlatform
from bot.events import Author, Click, Message
from bot.worker import handlers, messages
from memory_core import Viewer, Workspace
from memory_core.privacy import erase, subjects
from memory_core.search.engine import Engine
from tests.support.chat import Chat
from tests.support.exports import destination, exported
from tests.support.traces import traces

ASKED, ANSWER = "How do I reach the staging database?", "Connect to the VPN, then use port 6543."
AGAIN = "how to reach the staging database"
REWORDED = "how can I connect to the staging db"


@pytest.fixture
def team(chat):
    chat.says(":in backend vpn", ":as ana", ASKED, ":as bruno", ANSWER)
    chat.says(":as ana", "Thanks, that worked!", ":in general", ":as carla")
    assert chat.contents() == [ANSWER]
    return chat


@pytest.fixture
def local(chat, local_model):
    chat.ws.configure("embedding_model", "local")


@pytest.fixture
def like_discord(monkeypatch):
    monkeypatch.setattr(TerminalPlatform, "posts_privately", False)


def counts(ws):
    found = ws.stats()
    return (
        found.questions_heard,
        found.questions_answered,
        found.answers_accepted,
        found.answers_refused,
    )


def posts(chat):
    return [reply for reply, target in chat.screen.sent if target.is_public]


def button(chat, label):
    return chat.screen.find_button(chat.session.speaker, label)[0].action


def presses(chat, name, action):
    who = {"place": chat.session.place, "author": Author(name, name), "responder": "screen"}
    return chat.happens(Click(id=f"{random.random()}", action=action, **who))


def message(chat, text, **changes):
    made = Message(
        place=chat.session.place,
        id=f"{random.random()}",
        author=Author("carla", "carla"),
        text=text,
        sent_at=datetime.now(UTC),
    )
    return replace(made, **changes)


@pytest.mark.parametrize(
    "text",
    [
        AGAIN,
        f"hey all, quick q: {AGAIN}? thanks in advance!",
        f"Morning folks!\nI got a new laptop and I'm setting everything up again.\n{ASKED}",
    ],
)
def test_the_asker_alone_sees_the_earlier_question_and_its_answer(team, text):
    said = team.says(text)

    assert all(part in said for part in ("→ carla", ASKED, ANSWER, "bruno · just now · #backend"))
    assert said.endswith("[That's it] [Not the same] [Post it]")
    assert posts(team) == []
    assert team.ws.answered(text).memory.content == ANSWER


def test_it_works_in_portuguese(chat):
    chat.ws.configure("language", "pt-BR")
    chat.ws.save("Entra na VPN.", question="Oi, gente! Como acessar o banco de staging?")

    said = chat.says(":as carla", "pessoal, alguém sabe como acessar o banco de staging")

    assert "Já perguntaram isso antes" in said and "Entra na VPN." in said
    assert "Valeu!" in chat.says(":press É isso")
    assert "Respondidas pela memória: 1 · Aceitas: 1" in chat.says("/memory-stats")


def test_a_members_note_is_offered_and_an_agents_is_not(chat, local):
    chat.says(":as kiro agent", "/memory-save Expense reports are approved by Marta.")
    assert chat.says(":as carla", "Who approves expense reports?") == ""

    chat.ws.confirm(1)

    assert "has a note" in chat.says("Who approves expense reports?")


@pytest.mark.parametrize(
    "lines",
    [
        [f"@bruno {AGAIN}"],
        [":as bruno", "Morning", ":as carla", f"Bruno, {AGAIN}"],
        [":as bruno", "Morning", ":as carla", f"{AGAIN}, bruno?"],
        [":as kiro agent", ASKED],
        [":in backend vpn", ASKED],
        ["Hi", ":as you", "/memory-admin block @carla", ":as carla", ASKED],
        [":as you", "/memory-config answer_hints off", ":as carla", ASKED],
        ["I can reach the staging database"],
    ],
)
def test_it_stays_silent(team, lines):
    team.ws.configure("proactive_settled", "off")
    team.says(*lines[:-1])

    assert team.says(lines[-1]) == ""
    assert (counts(team.ws)[1], team.ws.stats().retrying_jobs) == (0, 0)


def test_an_old_message_or_a_reply_to_someone_gets_none(team):
    team.says(":as bruno", "Morning")
    old = message(team, ASKED, sent_at=datetime.now(UTC) - timedelta(hours=1))

    assert team.happens(old) == ""
    assert team.happens(message(team, ASKED, reply_to=team.message("Morning").id)) == ""
    assert ANSWER in team.happens(message(team, ASKED))


@pytest.mark.parametrize("kind", ["hint", "reply"])
@pytest.mark.parametrize("meanwhile", ["reply", "edit", "retire", "hide"])
def test_a_hint_that_is_overtaken_is_not_sent(team, monkeypatch, kind, meanwhile):
    def happen(installation):
        if meanwhile == "reply":
            messages.on_message(installation, message(team, "Hm", author=Author("bia", "bia")))
        elif meanwhile == "edit":
            edited = replace(team.message(AGAIN), text="Never mind", edited_at=datetime.now(UTC))
            team.session.platform.post(edited)
            messages.on_message(installation, edited)
        elif meanwhile == "retire":
            team.ws.outdate(1)
        else:
            team.session.platform.make_private("backend", ["ana"])

    def overtaken(installation, job):
        with installation.ctx.db.outside_unit():
            happen(installation)
        return handle(installation, job)

    handle = handlers.HANDLERS[kind]
    monkeypatch.setitem(handlers.HANDLERS, kind, overtaken)

    assert team.says(AGAIN) == ""
    assert counts(team.ws)[1] == 0
    assert team.ws.stats().parked_jobs == team.ws.stats().retrying_jobs == 0


def test_a_thread_gets_one_and_a_channel_so_many_an_hour(team):
    team.ws.configure("answer_hints_per_hour", 2)

    assert ANSWER in team.says(":in general one", AGAIN)
    assert team.says(":as dani", AGAIN) == ""
    assert ANSWER in team.says(":in general two", AGAIN)
    assert team.says(":in general three", AGAIN) == ""
    assert ANSWER in team.says(":in random", AGAIN)
    assert team.says(AGAIN) == ""


def test_a_known_error_gets_its_fix_and_no_second_hint(chat):
    asked = "Why does it fail with `OSError: [Errno 28] No space left on device`?"
    chat.ws.brain.resolve("OSError: [Errno 28] No space left on device", note="Rotate the logs")
    chat.ws.save("The disk is small.", question=asked)

    chat.says(":as carla", asked)

    assert len(chat.screen.sent) == len(posts(chat)) == 1


def test_a_mention_is_answered_once_and_leads_with_the_vouched_answer(team):
    team.ws.save(f"Reach the staging database: how to {AGAIN} is unclear", relevance_score=5)

    said = team.says(f"@relembra {AGAIN}")

    assert "[1] #1" in said and "That's it" not in said
    assert len(team.screen.sent) == 1


def test_talk_that_asks_nothing_costs_no_search_and_no_embedding(team, monkeypatch):
    calls = []

    def count(owner, name):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *a, **k: calls.append(name) or real(*a, **k))

    count(Engine, "search")
    count(type(team.ctx.engine.embedders), "embed")
    for name, text in (("ana", "Lunch is at noon"), ("bia", "The staging database is slow today")):
        team.says(f":as {name}", text, wait=False)
    assert calls == []

    team.says(AGAIN, wait=False)
    assert calls.count("search") == 1


def test_no_word_of_a_question_is_kept_until_a_button_is_pressed(local, team):
    assert ANSWER in team.says(REWORDED)
    assert [one for one in traces(team.ctx, REWORDED) if ".db" not in one] == ["transcripts"]

    said = team.says(":press That's it")

    assert ANSWER in said and said.endswith("[Post it]")
    assert "lessons" in traces(team.ctx, REWORDED)
    assert team.ws.answered(REWORDED).score > 0.99
    assert team.ws.list()[0].access_count == 1
    assert counts(team.ws) == (2, 1, 1, 0)


@pytest.mark.parametrize("press", ["That's it", "Not the same"])
@pytest.mark.parametrize("then", ["edit", "delete", "erase", "purge"])
def test_a_wording_follows_its_author(team, press, then):
    team.says(AGAIN, f":press {press}")
    team.edits(AGAIN, f"Hi all! {AGAIN}")
    assert "lessons" in traces(team.ctx, AGAIN)

    if then == "edit":
        team.edits(AGAIN, "how to reach the office")
    elif then == "delete":
        team.deletes(AGAIN)
    elif then == "erase":
        erase.erase(team.ctx, subjects.person(team.ctx, "terminal:carla"), anonymise=False)
        assert counts(team.ws) == (1, 0, 0, 0)
    else:
        team.ws.forget(1, purge=True)
        assert counts(team.ws) == (2, 0, 0, 0)

    assert "lessons" not in traces(team.ctx, AGAIN)


@pytest.mark.parametrize("press", ["That's it", "Not the same"])
@pytest.mark.parametrize("who", ["/memory-privacy opt-out", ":as carla guest"])
def test_a_guest_or_someone_who_opted_out_teaches_nothing(chat, who, press):
    chat.ws.save(ANSWER, question=ASKED, channel="terminal:general")

    chat.says(":as carla", AGAIN, who, f":press {press}")

    assert sum(counts(chat.ws)[2:]) == 1
    assert "lessons" not in traces(chat.ctx, AGAIN)
    assert chat.ws.answered(AGAIN)


def test_not_the_same_parts_that_wording_and_its_like_from_the_answer(local, team):
    assert "won't offer" in team.says(REWORDED, ":press Not the same")

    for text in (REWORDED, "Hi! How do I connect to the staging db?"):
        assert team.says(":as dani", text) == ""
        assert team.ws.answered(text) is None
    for text in (ASKED, AGAIN):
        assert team.ws.answered(text).memory.id == 1
    assert team.ws.search(REWORDED)[0].memory.id == 1


def test_an_export_carries_an_answer_with_its_cues_and_refusals(team, tmp_path):
    team.says(":in general a", cue := "how can I reach our staging database", ":press That's it")
    team.says(":in general b", refused := "how to reach the staging database")
    team.says(":press Not the same")

    with destination(f"sqlite:///{tmp_path}/there.db", tmp_path) as there:
        there.file("all.json", exported(team.ctx))
        assert there.ws.answered(cue).score > 0.99 and there.ws.answered(refused) is None
        assert counts(there.ws) == counts(team.ws) == (3, 2, 1, 1)


@pytest.mark.parametrize(("press", "place"), [("Not the same", 1), ("That's it", 0)])
def test_a_verdict_moves_the_answer_in_a_search_for_that_question(team, press, place):
    (answer,) = team.ws.list()
    team.says(AGAIN, f":press {press}")
    team.ws.save("To reach the staging database from CI, use the replica")

    found = [hit.memory.id for hit in team.ws.search(AGAIN)]

    assert (len(found), found.index(answer.id)) == (2, place)
    assert team.ws.search("VPN port")[0].memory.id == answer.id


def test_a_channel_that_keeps_refusing_gets_a_stricter_bar(local, team):
    team.ws.configure("answer_hints_per_hour", 100)
    for number in range(5):
        team.ws.save("Ask Marta.", question=f"Who owns service {number}?")
        team.says(f"Who owns service {number}?", ":press Not the same")

    loosely = "how do I get into staging's postgres"
    assert team.says(loosely) == ""
    assert ANSWER in team.says(ASKED)
    assert ANSWER in team.says(":in random", loosely)


@pytest.mark.parametrize("opened", [False, True])
@pytest.mark.parametrize("press", ["That's it", "Not the same"])
def test_a_verdict_in_a_private_channel_is_not_felt_outside(local, team, press, opened):
    team.says(":private board carla you", ":in board")
    if opened:
        assert "board" in team.says(
            ":as you", "/memory-admin open #board", ":press Open to", ":as carla"
        )
    outsider = Workspace(team.ctx.seen_by(Viewer("terminal:dani")))

    def felt():
        scores = [hit.score for hit in outsider.search(REWORDED)]
        return outsider.answered(REWORDED).score, scores, counts(outsider)

    before = felt()
    team.says(REWORDED, f":press {press}")

    assert "lessons" in traces(team.ctx, REWORDED)
    assert felt() == before


def test_posting_shows_it_to_all_once_and_a_refusal_takes_it_back(team):
    team.says(AGAIN)
    action = button(team, "Post it")

    assert "Only the person who asked" in presses(team, "dani", action)
    for _ in range(2):
        presses(team, "carla", action)

    (post,) = posts(team)
    assert (post.cards[0].body, post.note, post.buttons) == (
        ANSWER,
        "Posted by carla, who asked.",
        (),
    )
    team.says(":press Not the same")
    assert len(team.screen.removed) == 1


def test_what_not_everyone_may_see_is_never_posted(team):
    team.says(AGAIN, ":private backend ana carla")

    assert "not everyone here may see it" in team.says(":press Post it")
    assert "[Post it]" not in (said := team.says(":in random", AGAIN)) and ANSWER in said
    team.ws.configure("answer_hints", "public")
    assert team.says(":in social", AGAIN) == ""
    assert posts(team) == []


def test_an_answer_that_changed_is_shown_again_before_it_is_posted(team):
    team.says(AGAIN)
    team.ws.update(1, "Use Teleport.")

    assert "Use Teleport." in team.says(":press Post it")
    assert posts(team) == []
    team.says(":press Post it")
    assert posts(team)[0].cards[0].body == "Use Teleport."


@pytest.mark.parametrize("label", ["That's it", "Not the same", "Post it"])
@pytest.mark.parametrize("fate", ["forget", "purge", "outdate", "hide"])
def test_a_button_of_an_answer_that_has_gone_does_nothing(team, label, fate):
    team.says(AGAIN)
    if fate == "hide":
        team.says(":private backend ana")
    elif fate == "outdate":
        team.ws.outdate(1)
    else:
        team.ws.forget(1, purge=fate == "purge")

    assert "no longer stands" in team.says(f":press {label}")
    assert (posts(team), counts(team.ws)[2:]) == ([], (0, 0))


def test_a_verdict_outlives_a_restart_and_counts_once(team, database_url):
    team.says(AGAIN)
    same, other = button(team, "That's it"), button(team, "Not the same")

    with Chat(database_url) as later:
        assert "Thanks" in presses(later, "carla", same)
        assert all("already" in presses(later, "carla", one) for one in (same, other))
        assert "Only the person" in presses(later, "carla", f"hint-same:{'9' * 18}:0")
    assert (counts(team.ws), team.ws.list()[0].access_count) == ((2, 1, 1, 0), 1)


def test_a_public_hint_is_closed_or_removed_by_its_asker(team):
    team.ws.configure("answer_hints", "público")

    assert team.says(AGAIN).endswith("[That's it] [Not the same]")
    assert "Only the person who asked" in team.says(":as dani", ":press Not the same")
    assert "carla says that this answered it" in team.says(":as carla", ":press That's it")
    assert (posts(team)[-1].buttons, team.screen.removed) == ((), [])

    team.says(":in random", ASKED, ":press Not the same")
    assert len(team.screen.removed) == 1


@pytest.mark.parametrize(("label", "is_shown"), [("Show me", True), ("No thanks", False)])
def test_without_private_posts_one_line_leads_to_it(team, like_discord, label, is_shown):
    assert team.says(AGAIN) == "I may have an answer to this.\n[Show me] [No thanks]"
    assert ANSWER not in team.says(":as dani", f":press {label}")
    assert team.screen.removed == []

    assert (ANSWER in team.says(":as carla", f":press {label}")) == is_shown
    assert len(team.screen.removed) == len(posts(team)) == 1


def test_that_line_tells_of_nothing_that_the_channel_may_not_see(team, like_discord):
    assert team.says(":private backend ana carla", AGAIN) == ""


@pytest.mark.parametrize(("channel", "label"), [("backend", "Replace"), ("general", "Retire it")])
def test_another_vouched_answer_asks_whether_the_old_one_gives_way(team, channel, label):
    team.says(f":in {channel} again", f"{AGAIN}?", ":press Not the same")
    team.says(":as bruno", "We moved it. Run `tsh db connect staging` now.")

    assert "Does it replace memory 1" in team.says(":as carla", "Thanks, that worked!")
    team.says(f":press {label}")

    assert team.ws.answered(ASKED).memory.id == 2
    assert team.ws.get(1).replaced_by is not None


@pytest.mark.parametrize("seed", range(4))
def test_hidden_answers_and_talk_change_no_hint_and_no_count(tmp_path, monkeypatch, seed):
    """Two workspaces differ only in a private channel, and in what its reader was offered."""
    questions = [f"How do I {verb} the mail server?" for verb in ("reach", "restart", "monitor")]
    monkeypatch.setattr(TerminalPlatform, "posts_privately", seed != 3)

    def outsiders_view(has_secrets):
        dice, seen = random.Random(seed), []
        with Chat(f"sqlite:///{tmp_path}/{has_secrets}.db") as chat:
            chat.ws.configure("answer_hints", "public" if seed == 2 else "private")
            chat.ws.configure("answer_hints_per_hour", 3)
            chat.says(":private board ana")
            chat.ws.save("The open way", question=questions[0], channel="terminal:general")
            for question in questions * has_secrets:
                chat.ws.save("The hidden way", question=question, channel="terminal:board")
            for turn in range(6):
                verdict, asked = dice.choice(["That's it", "Not the same"]), dice.choice(questions)
                if has_secrets:
                    chat.says(":as ana", f":in board b{turn}", asked, f":press {verdict}")
                chat.says(":as ana", f":in general t{turn}", questions[1], f":press {verdict}")
                role = dice.choice(["member", "admin"])
                seen.append(chat.says(f":as dani {role}", dice.choice([asked, questions[0]])))
                seen.append(counts(Workspace(chat.ctx.seen_by(Viewer("terminal:dani", role)))))
        return seen

    assert outsiders_view(True) == (plain := outsiders_view(False))
    assert plain[-1][1] > 0
