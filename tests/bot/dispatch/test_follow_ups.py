"""A mention goes on from the last answer, or asks about the thread that it is in."""

from datetime import timedelta

import pytest

from bot.queue import last_answers
from memory_core.store.tables import metadata
from tests.support.chat import Chat
from tests.support.traces import traces

QUEUE = (
    *(":in backend queue", ":as ana", "Export jobs need a real queue. What should we use?"),
    *(":as bruno", "Let's use Kafka.", ":as dora", "No, nobody here can operate it."),
    *(":as ana", "Decided: we go with a jobs table in Postgres.", ":as bruno", "Sounds good"),
)
ERROR = "psycopg2.OperationalError: FATAL: remaining connection slots are reserved"
NOTHING_BEFORE = "I have no earlier answer here"


@pytest.fixture
def team(chat):
    for text in (
        "Staging runs on db-c",
        "Production runs on db-p1",
        "We deploy on Tuesdays because support is fully staffed then",
        "On Thursdays a deploy needs a manager's approval",
    ):
        chat.says(f"/memory-save {text}")
    return chat


def test_why_who_and_when_go_on_from_a_summary(chat):
    chat.says(*QUEUE, "@relembra save", ":in general", "@relembra which queue do export jobs use?")

    assert "dora: No, nobody here can operate it." in chat.says("@relembra why?")
    assert "settled by ana" in chat.says("@relembra who decided that?")
    assert f"said on {chat.ctx.zone().today()}" in chat.says("@relembra when was that?")


@pytest.mark.parametrize("place", [":in general", ":in general topic", ":dm"])
def test_a_reason_is_quoted_or_said_to_be_missing(team, place):
    team.says(place, "@relembra why do we deploy on Tuesdays?")
    assert "because support is fully staffed" in team.says("@relembra why?")

    team.says("@relembra where does staging run?")
    assert team.says("@relembra why?").startswith("I found no reason in memory 1")
    assert team.says("@relembra who said that?").startswith("you wrote memory 1")


@pytest.mark.parametrize("place", [":in general", ":in general topic", ":dm"])
def test_a_question_is_narrowed_or_shifted(team, place):
    team.says(place, "@relembra when do we deploy?", "@relembra who said that?")
    narrowed = team.says("@relembra and on Thursdays?")
    team.says("@relembra where does staging run?")
    shifted = team.says("@relembra and production?")

    assert "manager's approval" in narrowed and "Tuesdays" not in narrowed
    assert "db-p1" in shifted and "db-c" not in shifted
    assert "may not answer" not in narrowed + shifted


def test_a_narrowing_that_nothing_answers_is_not_passed_off_as_answered(team):
    team.says("@relembra where does staging run?")

    assert not team.says("@relembra and for contractors?").startswith("This is what")


def test_outside_a_thread_only_ones_own_recent_answer_is_followed(team, monkeypatch):
    team.says(":as ana", "@relembra where does staging run?")
    assert NOTHING_BEFORE in team.says(":as bia", "@relembra why?")
    assert NOTHING_BEFORE in team.says(":as ana", ":in other", "@relembra why?")

    monkeypatch.setattr(last_answers, "_IN_CHANNEL", timedelta())
    assert NOTHING_BEFORE in team.says(":in general", "@relembra why?")


def test_a_thread_that_hangs_from_a_question_goes_on_from_its_answer(team):
    team.says(":as ana", "@relembra where does staging run?")
    question = team.message("staging")

    assert "memory 1" in team.says(":as bia", f":in general {question.id}", "@relembra why?")


def test_access_is_asked_again_at_each_turn(chat):
    chat.says(":in board", "/memory-save The merger closes in May because of the audit")
    assert "in May" in chat.says(":in general", "@relembra when does the merger close?")
    chat.says(":private board you")

    for line in ("why?", "who said that?", "when was that?", "tell me more", "no, it's June"):
        said = chat.says(f"@relembra {line}")
        assert "May" not in said and "audit" not in said and "#1" not in said


def test_only_ids_are_kept_and_a_deleted_question_is_not_used(team):
    team.says("@relembra does the zanzibar cluster run staging?")
    assert metadata.tables.keys() & traces(team.ctx, "zanzibar") == {"gaps"}

    team.deletes("zanzibar")
    assert "zanzibar" not in team.says("@relembra and for contractors?")


@pytest.mark.parametrize(
    ("said", "content"),
    [
        ("that's wrong, it is db-d", "Staging runs on db-d"),
        ("no, staging runs on the new cluster", "Staging runs on the new cluster"),
        ("nope, it's the blue one", "Staging runs on db-c\n\nCorrection: it's the blue one"),
    ],
)
def test_a_correction_waits_for_its_button(team, said, content):
    team.says("@relembra where does staging run?")

    assert team.says(f"@relembra {said}").startswith("Shall I correct memory 1 like this?")
    assert team.contents()[0] == "Staging runs on db-c"
    assert "Updated memory 1" in team.says(":press Correct #1")
    assert team.ws.get(1).content == content


def test_a_correction_is_its_authors_and_follows_the_rules_of_any(team):
    team.says(":as gil guest", "@relembra where does staging run?", "@relembra wrong, it's db-d")

    assert "only they can press" in team.says(":as ana", ":press Correct #1")
    team.says(":as gil guest", ":press Correct #1")
    assert team.ws.get(1).content == "Staging runs on db-c"
    assert "db-d" in team.says(":as ana", "/memory-review")


def test_a_correction_is_not_made_once_either_text_has_changed(team):
    team.says("@relembra where does staging run?", "@relembra that's wrong, it is db-d")
    team.ws.update(1, "Staging runs on db-e")
    assert "has changed since" in team.says(":press Correct #1")

    team.says("@relembra that's wrong, it is db-f")
    team.edits("db-f", "@relembra that's wrong, it is db-g", to_bot="that's wrong, it is db-g")
    assert "no longer open" in team.says(":press Correct #1")
    assert team.ws.get(1).content == "Staging runs on db-e"


def test_saying_only_that_it_is_wrong_offers_to_edit_or_retire(team):
    assert "Which memory is wrong?" in team.says("@relembra that's wrong")
    assert "[Retire it]" in team.says("@relembra get 1", "@relembra that's wrong")


def test_a_note_with_no_verb_of_saving_is_offered(chat):
    assert "Shall I save this note?" in chat.says("@relembra for the record, the VPN needs a token")
    assert chat.contents() == []

    chat.says(":press Save the note")
    assert chat.contents() == ["the VPN needs a token"]


def test_thanks_get_a_reaction_and_small_talk_one_line(chat):
    chat.says("/memory-save Thanks to Ana, the good morning digest is sent at nine")

    assert chat.says("@relembra thanks!") == ""
    assert chat.reactions("thanks!") == ["👍"]
    assert chat.says("@relembra good morning!").startswith("I'm here.")
    assert chat.screen.sent[-1][0].cites == ()


@pytest.mark.parametrize("place", [QUEUE[0], ":in backend"])
def test_a_tldr_saves_nothing_until_its_button_is_pressed(chat, place):
    said = chat.says(place, *QUEUE[1:], "@relembra tl;dr", wait=False)

    assert "I haven't saved it" in said and "jobs table in Postgres" in said
    assert chat.contents() == []
    chat.says(":press Save a summary")
    assert "jobs table in Postgres" in chat.contents()[0]


def test_a_tldr_leaves_out_whoever_opted_out(chat):
    chat.says(*QUEUE, ":as dora", "/memory-privacy opt-out", ":as ana", wait=False)

    assert "operate" not in chat.says("@relembra tl;dr", wait=False)


def test_seen_before_asks_about_the_threads_problem_and_not_its_own_memories(chat):
    chat.says(":in ops first", "The export jobs keep getting dropped overnight", "@relembra save")
    assert "nothing like this" in chat.says("@relembra have we seen this before?")

    chat.says(":in ops second", "Export jobs are getting dropped overnight")
    assert "[1] #1" in chat.says("@relembra have we seen this before?")


def test_seen_before_goes_by_the_threads_error(chat):
    chat.ws.configure("error_hints", False)
    chat.ws.brain.resolve(ERROR, note="Restart pgbouncer")
    chat.says(":in ops down", "Checkout is down", f"```\n{ERROR}\n```")

    assert "Restart pgbouncer" in chat.says("@relembra já vimos isso antes?")
    assert "no problem here" in chat.says(":in empty", "@relembra have we seen this before?")


def test_a_language_model_words_the_reason_and_the_tldr(database_url, openai):
    with Chat(database_url, openai_api_key="k", openai_base_url=openai.base_url) as chat:
        openai.prose = "Support is fully staffed then [1]."
        chat.says("/memory-save We deploy on Tuesdays because support is fully staffed then")
        assert chat.says("@relembra get 1") and chat.says("@relembra why?").startswith(openai.prose)

        chat.ws.configure("proactive_enabled", False)
        assert "OpenAI" in chat.says(*QUEUE, "@relembra tl;dr")
        assert len(chat.contents()) == 1


def test_a_channel_in_plain_words_narrows_a_question_unless_it_is_out_of_sight(chat):
    for channel, host in (("infra", "redis"), ("web", "varnish"), ("board", "quokka")):
        chat.says(f":in {channel}", f"/memory-save The cache is {host}")
    chat.says(":private board you", ":as ana", ":in general")

    said = chat.says("@relembra what is the cache in #web?")
    assert "varnish" in said and "redis" not in said
    hidden, missing = (
        chat.says(f"@relembra what is the cache in #{n}?") for n in ("board", "nope")
    )
    assert hidden.replace("board", "nope") == missing


def test_a_stray_is_not_quoted_beside_a_better_source(chat):
    for text in ("The VPN token expires yearly", "The VPN is slow", "Lunch is at noon"):
        chat.says(f"/memory-save {text}")

    said = chat.says("@relembra how do I renew the VPN token?")
    assert "expires yearly" in said and "slow" not in said and "Lunch" not in said


def test_a_follow_up_may_name_something_of_the_last_answer(chat):
    chat.says("/memory-save Backups are kept for 45 days", *QUEUE, "@relembra save")
    chat.says("/memory-save Holidays are 25 days a year, and must be booked two weeks ahead")
    chat.says(":in general a", "@relembra which queue do export jobs use?")
    assert "nobody here can operate it" in chat.says("@relembra why not Kafka?")

    chat.says(":in general b", "@relembra how many days of holidays do we get?")
    assert "two weeks ahead" in chat.says("@relembra how far ahead should I ask?")


def test_why_gives_the_trouble_that_a_decision_ended_and_a_reason_with_no_outcome(chat):
    decided = "**Problem**\n- ana: Exports time out at night.\n"
    decided += "**Decision**\n- bia: We batch exports, because it is cheap."
    unsettled = "**Problem**\n- ana: Which chart library?\n"
    unsettled += "**Discussion**\n- leo: Vega. It draws on the server.\n- ana: Vega it is"
    chat.ws.save(decided)
    chat.ws.save(unsettled)

    chat.says(":in general a", "@relembra do we batch exports?")
    assert "Exports time out at night" in chat.says("@relembra why?")
    chat.says(":in general b", "@relembra which chart library do we use?")
    said = chat.says("@relembra why?")
    assert said.startswith("This is what is recorded about why") and "draws on the server" in said
