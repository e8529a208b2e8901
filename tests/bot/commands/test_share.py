import pytest

from bot.events import Author, Click, Place
from memory_core import Viewer
from memory_core.errors import NotAllowedError
from memory_core.memories import share
from tests.support.audit import audit_log

POST_MORTEM = "The outage came from an expired certificate on the gateway"


@pytest.fixture
def incident(chat):
    """Memory 1 is a private post-mortem with a past, and ana is in its channel."""
    chat.says(":private incident-42 ana bruno gus kiro", ":as ana", ":in incident-42")
    chat.ws.save(
        "It was Carla's fault",
        title="Post-mortem",
        key="incident-42",
        tags=["tls"],
        source_agent="bruno",
        channel="terminal:incident-42",
        thread="war-room",
        permalink="https://chat.example/incident-42/p1",
    )
    chat.ws.update(1, content=POST_MORTEM)
    return chat


def button(chat):
    return chat.screen.sent[-1][0].buttons[0].action


def presses(chat, name, action, number=1):
    place, author = Place("local", "general"), Author(name, name)
    click = Click(id=f"{name}{number}", place=place, author=author, responder="r", action=action)
    return chat.happens(click)


def test_a_post_mortem_reaches_the_next_hire_without_its_past(incident):
    preview = incident.says("/memory-share 1")
    assert all(part in preview for part in (POST_MORTEM, "Post-mortem", "bruno", "tls", "Guests"))
    assert incident.screen.sent[-1][1].responder
    assert incident.contents() == [POST_MORTEM]

    assert incident.says(":press Share").startswith("Shared memory 1 as memory 2.")

    incident.says(":as newcomer", ":in general")
    seen = incident.says("/memory-search expired certificate", "/memory-get 2", "/memory-history 2")
    assert POST_MORTEM in seen
    assert [word for word in ("Carla", "incident-42", "war-room", "#1 ") if word in seen] == []
    copy = incident.ws.get(2)
    assert (copy.channel, copy.thread, copy.permalink, copy.key) == (None,) * 4
    assert (copy.version, copy.confirmed, copy.source_agent) == (1, True, "bruno")
    assert "can't find memory 1" in incident.says("/memory-get 1")
    assert "can't find memory 2" in incident.says(":as gus guest", "/memory-get 2")


def test_the_log_says_who_shared_which_memory(incident):
    incident.says("/memory-share 1", ":press Share")

    with incident.ctx.read() as connection:
        ana = incident.ctx.seen_by(Viewer("terminal:ana")).known_actor(connection)
        lines = audit_log(connection, incident.ctx.workspace_id)[-2:]
    assert [(e.action, e.memory_id, e.actor_id) for e in lines] == [
        ("save", 2, ana),
        ("share", 1, ana),
    ]


def test_cancelling_publishes_nothing(incident):
    assert incident.says("/memory-share 1", ":press Cancel").endswith("Nothing was shared.")
    assert len(incident.contents()) == 1


@pytest.mark.parametrize("change", [{"content": "Salaries leaked"}, {"tags": ["Salaries"]}])
def test_an_edit_after_the_preview_is_shown_and_not_published(incident, change):
    incident.says("/memory-share 1")
    incident.ws.update(1, **change)

    said = incident.says(":press Share")

    assert ("published nothing" in said, "Salaries" in said) == (True, True)
    assert len(incident.contents()) == 1
    assert "as memory 2" in incident.says(":press Share")


def test_a_double_click_or_a_second_share_makes_no_second_copy(incident):
    incident.says("/memory-share 1")
    action = button(incident)
    presses(incident, "ana", action)

    assert "already shared as memory 2" in presses(incident, "ana", action, 2)
    assert "already shared as memory 2" in incident.says(":as bruno", "/memory-share 1")
    assert len(incident.contents()) == 2


def test_sharing_again_updates_the_copy_with_nothing_of_what_came_between(incident):
    incident.says("/memory-share 1", ":press Share")
    incident.ws.update(1, content="A private aside")
    incident.ws.update(1, content="Certificates now renew by themselves", tags=[])
    assert incident.ws.get(2).content == POST_MORTEM

    assert "Update the copy?" in incident.says("/memory-share 1")
    assert incident.says(":press Share").startswith("Updated memory 2")

    assert [(v.content, v.tags) for v in incident.ws.history(2)] == [
        (POST_MORTEM, ("tls",)),
        ("Certificates now renew by themselves", ()),
    ]


def test_a_correction_to_the_copy_after_the_preview_is_not_overwritten(incident):
    incident.says("/memory-share 1", ":press Share")
    incident.ws.update(1, content="Certificates now renew by themselves")
    incident.says("/memory-share 1")
    incident.ws.update(2, content="It was the load balancer's certificate")

    assert "published nothing" in incident.says(":press Share")
    assert "load balancer" in incident.ws.get(2).content


def test_access_is_checked_again_at_the_click(incident):
    incident.says("/memory-share 1")
    action = button(incident)
    incident.says(":private incident-42 bruno gus", ":as gus guest")

    assert "can't find memory 1" in presses(incident, "ana", action)
    assert "Only a member" in presses(incident, "gus", action)
    assert len(incident.contents()) == 1


def test_a_forbidden_memory_is_like_a_missing_one(incident):
    for who in (":as root admin", ":as carla", ":as visitor guest"):
        incident.says(who, ":in general")
        forbidden, missing = (incident.says(f"/memory-share {n}") for n in (1, 7))
        assert forbidden == missing.replace("7", "1")


@pytest.mark.parametrize("role", ["guest", "agent"])
def test_only_a_member_may_share(incident, role):
    reader = incident.ctx.seen_by(Viewer("terminal:gus", role, ["terminal:incident-42"]))

    with pytest.raises(NotAllowedError):
        share.publish(reader, 1, share.preview(incident.ctx, 1).seal)


def test_a_mention_shows_the_channel_nothing(incident):
    incident.says(":in general")
    known, missing = (incident.says(f"@relembra compartilha {n}") for n in (1, 7))

    assert known == missing.replace("7", "1")
    assert "Send `/memory-share 1`" in known


def test_what_needs_no_copy_or_no_longer_holds_says_so(incident):
    incident.says(":in general", "/memory-save Lunch is at noon")
    incident.says(":in incident-42", "/memory-save The gateway was replaced")
    incident.ws.replace(1, 3)

    assert "can see memory 2 already" in incident.says("/memory-share 2")
    assert "replaced by memory 3" in incident.says("/memory-share 1")
    assert "Which memory?" in incident.says("/memory-share")


def test_the_copy_outlives_a_forgotten_original_and_not_a_purged_one(incident):
    incident.says("/memory-share 1", ":press Share", ":as bruno admin")

    assert "copy, memory 2, stays" in incident.says("/memory-forget 1")
    assert incident.contents() == [POST_MORTEM]
    assert "shared copy too, memory 2" in incident.says(":press Erase", ":press Erase")
    assert incident.contents() == []


def test_a_copy_that_was_taken_back_can_be_shared_anew(incident):
    incident.says("/memory-share 1", ":press Share", "/memory-forget 2")

    assert "as memory 3" in incident.says("/memory-share 1", ":press Share")
