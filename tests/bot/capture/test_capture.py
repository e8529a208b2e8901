from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from bot.capture import noise
from bot.events import Author, Joined, Message, ThreadDeleted
from memory_core import Draft
from memory_core.memories import forget
from tests.support.traces import traces

TASK = "Please find out why the nightly export fails"
FINDING = "The quokka export leaks a cursor in export.py"


def test_an_agents_post_and_its_threads_opening_are_kept_but_not_other_talk(chat):
    chat.ws.configure("proactive_settled", "off")
    chat.says(":in general bug", ":as ana", TASK, "It started on Monday, I believe")
    assert chat.contents() == []

    assert chat.says(":as kiro agent", FINDING) == ""

    task, finding = chat.ws.list()[::-1]
    assert (task.content, task.key, task.source_agent) == (TASK, "task_bug", "ana")
    assert (finding.content, finding.category, finding.confirmed) == (FINDING, "task_log", False)
    assert "raw capture · no person has replied" in chat.says(":as ana", "/memory-search cursor")
    assert "a person replied after it" in chat.says("No, that's wrong", "/memory-search cursor")


def test_unthreaded_captures_are_not_held_to_two_hits(chat):
    chat.says(
        ":as kiro agent",
        *(f"The export of {what} leaks" for what in ("orders", "invoices", "refunds")),
    )

    assert chat.says("/memory-search export").startswith("3 results")


def test_edits_follow_and_an_older_event_changes_nothing(chat):
    chat.says(":as kiro agent", FINDING)
    original = chat.message("quokka")

    chat.edits("quokka", "The export leaks a file handle instead")
    chat.happens(replace(original, text="A stale copy of the message, delivered late"))

    assert chat.contents() == ["The export leaks a file handle instead"]


def test_a_message_still_being_written_is_not_kept(chat):
    chat.says(":as kiro agent", "…")

    chat.edits("…", "The export leaks a", streaming=True)
    assert chat.contents() == []
    chat.edits("leaks", FINDING, streaming=False)
    assert chat.contents() == [FINDING]


@pytest.mark.parametrize("settled", [True, False])
def test_deleting_a_message_purges_its_capture_for_good(chat, settled):
    chat.says(":as kiro agent", FINDING, wait=settled)
    message = chat.message("quokka")

    chat.deletes("quokka")
    chat.happens(replace(message, edited_at=datetime.now(UTC)))

    assert chat.contents() == []
    assert traces(chat.ctx, "quokka") == []


def test_a_deleted_thread_takes_its_captures_and_summary(chat):
    chat.says(
        ":in general bug", ":as ana", TASK, ":as kiro agent", FINDING, ":as ana", "/memory-save"
    )

    chat.happens(ThreadDeleted(place=chat.session.place))

    assert chat.contents() == [TASK]


def test_echoes_and_routine_lines_add_nothing(chat):
    chat.says("/memory-save deploys go out on Tuesdays", ":as kiro agent")
    before = chat.ws.search("deploys")

    for hour in range(10):
        chat.says(
            "deploys go out on Tuesdays",
            f"As noted (reply {hour}), deploys go out on Tuesdays.",
            "Remember that deploys go out on Tuesdays, so I'll wait.",
            f"All checks passed at {hour}:00 ✅",
        )

    assert chat.ws.search("deploys") == before
    assert len(chat.contents()) == 1
    assert "skipped, status line: 5" in chat.says("/memory-stats here")


@pytest.mark.parametrize(
    "news",
    [
        "Deploys go out on Tuesdays and Thursdays",
        "Deploys no longer go out on Tuesdays",
        "Deploys go out on Tuesdays, except in December",
        "Deploys go out on Wednesdays",
        "Deploys go out on Tuesdays. One broke login by an expired gateway signing key.",
    ],
)
def test_news_about_a_memory_is_no_echo(news):
    assert not noise.is_echo(news, ["deploys go out on Tuesdays"])


def test_only_what_its_author_may_read_and_still_stands_makes_a_post_an_echo(lite):
    hidden, gone, known = (
        "raises land in the March payroll",
        "backups run at midnight on Sundays",
        "deploys go out on Tuesdays after lunch",
    )
    lite.ws.save(hidden, channel="terminal:hr")
    lite.ws.save_many(Draft(f"deploys of service {n} need a review") for n in range(20))
    lite.ws.save(known)
    forgotten = lite.ws.save(gone)
    lite.ws.search("backups")
    lite.ws.forget(forgotten.id)

    lite.says(":as kiro agent", *(f"Remember, {text}." for text in (hidden, gone, known)))

    assert lite.contents()[22:] == [f"Remember, {hidden}.", f"Remember, {gone}."]


def test_a_summary_made_while_a_message_settles_does_not_make_it_an_echo(chat):
    chat.says(":in general bug", ":as ana", TASK, ":as kiro agent", FINDING, wait=False)

    chat.says(":as ana", "/memory-save", wait=False)
    chat.pause()

    assert FINDING in chat.contents()


def test_a_status_line_is_told_from_a_short_finding():
    for line in (
        "Working on it, one moment",
        "Analisando os logs do serviço...",
        "Build #812 passed :tada:",
    ):
        assert noise.is_status(line)
    for line in ("Build failed because of OOM", "Running migrations requires the VPN"):
        assert not noise.is_status(line)


def test_the_settings_choose_whom_to_capture(chat):
    chat.says("/memory-config agents @ana", "/memory-config ignored_agents @noisy")
    chat.says(":as noisy agent", "An ignored agent says something long", "@relembra help")
    chat.says(":as ana", "A listed person counts as an agent", "Too short")
    chat.says(":as you", "/memory-config auto_capture_plugins off")
    hook = replace(
        chat.message("listed"), id="h", author=Author("hook", "CI", "plugin"), text=FINDING
    )
    chat.happens(hook)

    assert chat.contents() == ["A listed person counts as an agent"]
    here = chat.says("/memory-stats here")
    assert all(
        why in here for why in ("kept: 1", "too short: 1", "ignored agent: 1", "capture is off: 1")
    )


def test_retention_erases_raw_captures_and_spares_confirmed_ones(chat):
    chat.says("/memory-config capture_retention_days 7", ":as kiro agent", FINDING, TASK)
    chat.says(":as ana", "/memory-get 2", ":press Confirm")

    forget.expire(chat.ctx, datetime.now(UTC) + timedelta(days=8))

    assert chat.contents() == [TASK]


def test_a_pasted_password_is_stored_nowhere(chat):
    command = "PGPASSWORD=exemplo123 psql -h db"
    chat.says(":in general bug", ":as ana", f"Why does `{command}` fail with FATAL: role missing?")
    chat.says(":as kiro agent", f"I ran {command} and the role is missing", wait=False)
    assert traces(chat.ctx, "exemplo123") == []

    chat.says(":as ana", f"@relembra save {command}", f"/memory-update 1 Use {command}")

    assert "PGPASSWORD=[redacted] psql" in chat.contents()[1]
    assert traces(chat.ctx, "exemplo123") == []


def test_it_greets_a_channel_once(chat):
    joined = Joined(place=chat.session.place)

    assert "No outside model sees any of it" in chat.happens(joined)
    assert chat.happens(joined) == ""


def test_an_agents_edit_only_proposes_once_a_member_has_corrected_the_capture(chat):
    chat.says(":as kiro agent", FINDING, ":as ana", "/memory-update 1 The leak is in the cache")

    for ending in ("!", "!!"):
        chat.edits("quokka", FINDING + ending)

    assert (chat.contents(), chat.ws.stats().proposals) == (["The leak is in the cache"], 1)


@pytest.mark.parametrize(
    ("known", "news"),
    [
        ("The deploy failed with a timeout.", "The deploy failed with a timeout. Root cause: DNS."),
        ("O staging roda no db-c, porta 5433", "O staging roda no db-c, porta 6543"),
    ],
)
def test_a_new_cause_or_number_beside_an_echo_is_kept(known, news):
    assert not noise.is_echo(news, [known])


def test_a_conclusion_that_starts_like_a_status_line_is_kept():
    assert not noise.is_status("Let me be clear: the certificate expired.")
    assert not noise.is_status("O erro é: connection refused on db-c...")


def test_the_same_wording_in_different_threads_is_no_routine(chat):
    for number in range(3):
        chat.says(f":in general t{number}", ":as ana", "Why?", ":as kiro agent")
        chat.says(f"The fix is in commit a{number}b2c3d of payments.")

    assert len(chat.contents()) == 3


def test_an_expired_capture_is_not_kept_again_but_can_still_be_summed_up(chat):
    chat.says(
        "/memory-config capture_retention_days 1",
        ":in general bug",
        TASK,
        ":as kiro agent",
        FINDING,
    )
    forget.expire(chat.ctx, datetime.now(UTC) + timedelta(days=2))

    chat.edits("quokka", f"{FINDING} again")

    assert chat.contents() == []
    assert "quokka" in chat.says(":as ana", "/memory-save")


def test_a_files_address_does_not_make_a_threads_opening_long_enough(chat):
    opening = "lol [cat.png](https://files.example.com/T1/F1/cat.png)"

    chat.says(":in general bug", ":as ana", opening, ":as kiro agent", FINDING)

    assert chat.contents() == [FINDING]


def test_an_agents_status_line_that_was_never_heard_is_not_kept_as_an_opening(chat):
    chat.says(":in general bug", ":as ci agent", ":as kiro agent")
    status = Message(
        place=chat.session.place,
        id="bug",
        author=Author("ci", "ci", "agent"),
        text="Nightly build started, please wait",
        sent_at=datetime.now(UTC),
    )
    chat.session.platform.post(status)

    chat.says(FINDING)

    assert chat.contents() == [FINDING]
