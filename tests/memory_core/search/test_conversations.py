from datetime import date

import pytest

from memory_core import Draft, Hub, Viewer
from memory_core.search.query import parse

QUESTION = "Which port does the billing gateway listen on?"
ASKED = "billing gateway port"
CHANNEL = "slack:C1"


def say(text, thread="t1", author="Bruno"):
    return Draft(text, thread=thread, source_agent=author, channel=CHANNEL)


def ids(ws, query, **options):
    return [hit.memory.id for hit in ws.search(query, **options)]


def test_a_reply_is_found_by_its_question(either):
    question, _, reply = either.save_many(
        [say(QUESTION), say("It is 9000, I think", "t2"), say("It is 8443, since Monday")]
    )

    hits = either.search(ASKED)

    assert [hit.memory.id for hit in hits] == [question.id, reply.id]
    assert "replies to a close question" in hits[1].why


@pytest.mark.parametrize(
    "change",
    [
        lambda ws, n: ws.update(n, "Who wants coffee?"),
        lambda ws, n: ws.forget(n),
        lambda ws, n: ws.forget(n, purge=True),
        lambda ws, n: ws.outdate(n),
    ],
)
def test_a_message_that_changes_or_goes_lends_its_old_words_no_more(ws, database_url, change):
    question, reply = ws.save_many([say(QUESTION), say("It is 8443, since Monday")])
    assert reply.id in ids(ws, ASKED)

    with Hub.open(database_url) as other:
        change(other.workspace(), question.id)

    assert ids(ws, ASKED) == []


def test_a_neighbour_that_the_viewer_may_not_read_is_as_if_missing(hub):
    def seen(name, *, with_proposal):
        ws = hub.workspace(name)
        guest = hub.workspace(name, viewer=Viewer("slack:G", "guest", [CHANNEL]))
        ws.save_many([say("Is it up?")])
        if with_proposal:
            guest.save_many([say(QUESTION, author="Gil")])
        reply = ws.save_many([say("It is, on 8443")])[0]
        assert (reply.id in ids(guest, ASKED)) == with_proposal
        member = hub.workspace(name, viewer=Viewer("slack:M", "member", [CHANNEL]))
        return [
            [(hit.memory.content, hit.score, hit.why) for hit in member.search(query, threshold=0)]
            for query in (ASKED, "what did Gil say about the gateway?", "biling gateway")
        ]

    assert seen("one", with_proposal=True) == seen("other", with_proposal=False)


def test_of_two_like_messages_the_one_in_the_matching_thread_comes_first(either):
    wanted = either.save_many(
        [
            say("The export job keeps failing"),
            say("Raising the timeout fixed it"),
            say("The login page is slow", "t2"),
            say("Raising the timeout fixed that", "t2"),
        ]
    )[1]

    found = ids(either, "timeout fix for the export job", threshold=0)

    assert found.index(wanted.id) < found.index(4)


@pytest.mark.parametrize(
    "query",
    [
        "What does {} think about the cache?",
        "o que {} disse do cache?",
        "cache @{}",
        "{} cache",
    ],
)
@pytest.mark.parametrize("spell", [str, str.lower])
def test_the_named_authors_message_comes_first(either, query, spell):
    either.save_many(
        [
            say("The cache should stay", "t1", "Marina Souza"),
            say("The cache should go", "t2", "Otávio"),
            say("The cache should grow", "t3", "kiro"),
        ]
    )

    for number, name in enumerate(["Marina", "Otavio", "Kiro"], 1):
        assert ids(either, query.format(spell(name)))[0] == number


@pytest.mark.parametrize(
    ("author", "query", "wanted", "theirs"),
    [
        ("Grant", "Grant access to the wiki", "Okta grants access to the wiki", "No wiki access"),
        ("Grant Lee", "How To Grant Access", "Admins grant access in Okta", "Access is slow"),
        ("Mark", "Mark a test as flaky", "Use rerun to mark a test as flaky", "A test is flaky"),
        ("Bill", "bill customers in euros", "We bill customers in euros", "Customers like euros"),
        ("Marco", "Marco de entrega", "O marco de entrega é dia 10", "A entrega atrasou"),
    ],
)
def test_a_word_is_not_taken_for_the_author_of_that_name(either, author, query, wanted, theirs):
    either.save_many([say(wanted, "t1", "Ana"), say(theirs, "t2", author), say("Hi", "t3", author)])

    found = either.search(query)
    assert found[0].memory.content == wanted
    assert not any("author" in hit.why or hit.memory.content == "Hi" for hit in found)


@pytest.mark.parametrize(
    "query", ["Grant said cache", "Grant's cache", "the cache of Grant", "Grant Lee cache", "Grant"]
)
def test_such_a_name_is_the_authors_where_the_query_marks_it(either, query):
    either.save_many([say("The cache stays", "t1", "Grant Lee"), say("The cache", "t2", "Ana")])

    assert ids(either, query)[0] == 1


def test_a_mistyped_author_is_still_known(either):
    either.save_many([say("The cache should stay", "t1", "Gabriela"), say("The cache", "t2")])

    assert ids(either, "what did Gabrieal say about the cache?", threshold=0)[0] == 1


def test_what_is_said_of_a_person_beats_their_own_talk_of_other_things(either):
    wanted = either.save("Marina is on vacation until the 20th", source_agent="Bruno")
    either.save_many(say(f"I merged pull request {n}", f"t{n}", "Marina") for n in range(20))
    either.save("The vacation policy is in the wiki", source_agent="Bruno")

    assert ids(either, "when is Marina on vacation?")[0] == wanted.id


def test_the_longest_word_is_read_once_for_a_speaker():
    """Tried from each of its letters, this word would take hours."""
    assert parse("x" * 1_000_000 + " and ana said", date.min).speakers == {"ana"}


def test_a_bots_subject_is_not_taken_for_its_name(either):
    wanted = either.save("Deploy to staging is done with make ship", source_agent="Ana")
    either.save("Staging is healthy", source_agent="Deploy Bot")

    assert ids(either, "how does deploy to staging work?")[0] == wanted.id
    assert not any("author" in hit.why for hit in either.search("Deploy to staging"))
