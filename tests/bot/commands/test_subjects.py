"""Two subjects are not one changed fact, and a new value of one subject is."""

import pytest

from tests.support.chat import Chat

MARK, ASKS = "seems to change", "[Replace]"
THREADS = {
    "question": ("Which queue should we use for project {0}?", "Agreed, let's go with {1}"),
    "problem": ("We need a queue for project {0}. Any ideas?", "Decision: we use {1}"),
    "opening": ("{0} needs a queue, which one?", "Let's go with {1} for the queue"),
    "portuguese": ("Qual queue vamos usar no project {0}?", "Fechado, vamos usar {1}"),
}


@pytest.fixture(params=["native", "local"])
def team(request, sqlite_url):
    if request.param == "local":
        request.getfixturevalue("local_model")
    with Chat(sqlite_url, embedding_model=request.param) as opened:
        yield opened


def save_thread(chat, name, lines, *values):
    opening, decision = (line.format(*values) for line in lines)
    chat.says(f":in general {name}", ":as ana", opening, ":as bia", decision, "@relembra save")
    chat.says(":in general")


def first_source(chat):
    return chat.screen.sent[-1][0].cards[0].excerpt


def assert_each_gets_its_own(chat):
    for project, queue in (("payments", "Kafka"), ("search", "NATS")):
        assert MARK not in chat.says(f"@relembra which queue for project {project}?")
        assert queue in first_source(chat)


@pytest.mark.parametrize("lines", THREADS.values(), ids=THREADS)
def test_threads_on_two_projects_do_not_change_each_other(team, lines):
    save_thread(team, "one", lines, "payments", "Kafka")
    save_thread(team, "two", lines, "search", "NATS")

    assert_each_gets_its_own(team)
    assert team.ws.changed_by(2) == []


def test_a_later_thread_on_the_same_project_changes_the_earlier(chat):
    save_thread(chat, "one", THREADS["question"], "payments", "Kafka")
    save_thread(chat, "two", THREADS["question"], "search", "Redis")
    save_thread(chat, "three", THREADS["question"], "payments", "NATS")

    said = chat.says("@relembra which queue for project payments?")

    assert "NATS" in first_source(chat)
    assert said.count(MARK) == said.count("#3 is newer") == 1


@pytest.mark.parametrize(
    "note",
    [
        "project {0} takes {1} as its queue",
        "We use {1} as the queue for project {0}",
        "Project {0}. The queue is {1}.",
        "Project: {0}; Queue: {1}",
        "The queue is {1} in project {0}",
    ],
)
def test_notes_on_two_projects_do_not_change_each_other(team, note):
    for values in (("payments", "Kafka"), ("search", "NATS")):
        assert ASKS not in team.says(f"/memory-save {note.format(*values)}")

    assert_each_gets_its_own(team)


def test_a_title_may_be_all_that_names_the_subject(team):
    team.ws.save("The queue is Kafka", title="Project payments")
    other = team.ws.save("The queue is NATS", title="Project search")

    assert_each_gets_its_own(team)
    assert team.ws.changed_by(other.id) == []
    assert [
        m.id
        for m in team.ws.changed_by(team.ws.save("The queue is SQS", title="Project search").id)
    ] == [other.id]


def test_what_two_people_say_of_themselves_is_no_change(chat):
    chat.says(":as ana", "/memory-save My desk is on floor 2")

    assert ASKS not in chat.says(":as bia", "/memory-save My desk is on floor 3")
    assert MARK not in chat.says("@relembra which floor is the desk on?")
    assert chat.says("/memory-save My desk is on floor 4").count(ASKS) == 1


def test_another_channel_changes_a_fact_only_by_saying_so(chat):
    chat.says(":in payments", "/memory-save The queue is Kafka")
    chat.says(":in search", "/memory-save The queue is NATS")
    assert MARK not in chat.says("@relembra what is the queue?")

    chat.says(":in payments", "/memory-save Staging is on db-a")
    chat.says(":in search", "/memory-save Staging moved to db-b")
    assert MARK in chat.says("@relembra is staging on db-a?")


@pytest.mark.parametrize(
    "note", ["The billing cron runs on host {}", "O billing cron roda no host {}"]
)
def test_a_plain_word_after_its_class_is_a_value(chat, note):
    chat.says(f"/memory-save {note.format('amber')}")

    assert ASKS in chat.says(f"/memory-save {note.format('birch')}")
    assert MARK in chat.says("@relembra billing cron host?")
    assert "birch" in first_source(chat)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Tom knows Rust", "Tom knows Kotlin"),
        ("Tom is fluent in French", "Tom is fluent in German"),
        ("Tom uses Vim", "Tom uses Docker"),
        ("Tom is off on Monday", "Tom is off on Friday"),
        ("Tom is on vacation in March", "Tom is on vacation in July"),
        ("Tom maintains the SDK", "Ana maintains the SDK"),
        ("Tom's app runs on iOS", "Tom's app runs on Android"),
        ("Tom is a manager", "Tom is a Python developer"),
        ("O Tom trabalha com Java", "O Tom trabalha com Go"),
    ],
)
def test_an_answer_states_no_change_where_both_may_hold(chat, one, other):
    chat.says(f"/memory-save {one}", f"/memory-save {other}")

    assert MARK not in chat.says(f"@relembra {one}?")


def test_a_new_tag_does_not_make_an_old_fact_the_newer(chat):
    chat.says("/memory-save staging is on db-a", "/memory-save staging is on db-b")
    chat.ws.update(1, tags=["infra"])

    assert "#2 is newer" in chat.says("@relembra where is staging?")
    assert "db-b" in first_source(chat)

    chat.ws.update(1, "staging is on db-c")
    assert "#1 is newer" in chat.says("@relembra where is staging?")


def test_threads_on_other_projects_are_not_given_as_the_answer(team):
    save_thread(team, "one", THREADS["question"], "payments", "Kafka")

    assert not team.says("@relembra which queue for project billing?").startswith("This is what")
