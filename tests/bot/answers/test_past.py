from datetime import UTC, datetime, timedelta

import pytest

from adapters.discord import export as discord
from adapters.slack import export as slack
from adapters.terminal.platform import TerminalPlatform
from bot.capture import transcript
from bot.events import Author, Message, Place
from bot.platform import Page
from memory_core.transfer import import_file
from memory_core.transfer.formats import Options
from tests.support import chat_exports as x
from tests.support.answers import ANSWER, QUESTION, THANKS, kept
from tests.support.chat_exports import entry, slack_export, ts
from tests.support.story import SETTLED, THREAD

MARKED = {"reactions": [{"name": "white_check_mark", "users": ["UANA"], "count": 1}]}
UNSETTLED = [SETTLED[0], ("bruno", "Good question. How many orders a day do we expect?")]


def said(*then, answerer="UBRUNO", **more):
    asked = [entry(0, QUESTION, **more), entry(1, ANSWER, answerer, **more)]
    return [*asked, *(entry(2 + at, text, **more) for at, text in enumerate(then))]


def long_ago(chat, script, thread=None):
    then = datetime.now(UTC) - timedelta(days=20)
    for at, (name, text) in enumerate(script):
        message = Message(
            place=Place("local", "general", thread),
            id=f"m{at}",
            author=Author(name, name),
            text=text,
            sent_at=then + timedelta(minutes=at),
        )
        chat.session.platform.post(message)


def made(chat, root):
    with import_file.import_path(chat.ctx, root, [slack.FORMAT], options=Options()) as report:
        return report.made


@pytest.mark.parametrize("more", [{}, {"thread_ts": ts(0)}])
def test_an_import_keeps_a_vouched_answer_once(chat, tmp_path, more):
    root = slack_export(tmp_path / "s", {"general": said(THANKS, **more)})
    assert [made(chat, root)["answers"] for _ in range(2)] == [1, 0]
    (memory,) = kept(chat)
    assert (memory.question, memory.content, memory.source_agent) == (QUESTION, ANSWER, "bruno")
    assert memory.created_at == x.at(1) and f"p{ts(1).replace('.', '')}" in memory.permalink
    assert chat.ws.answered(QUESTION).memory == memory
    assert chat.says(f"@relembra {QUESTION}").count("port 6543") == 1


def test_an_import_goes_by_the_live_rules(lite, tmp_path):
    guest = {"id": "UGIL", "team_id": x.TEAM, "name": "gil", "is_restricted": True}
    folders = {
        "marked": [entry(0, QUESTION), entry(1, ANSWER, "UBRUNO", **MARKED)],
        "failed": said(THANKS, "Actually that didn't work, I still get the same error."),
        "silent": said(),
        "guest": said(THANKS, answerer="UGIL"),
    }
    channels = [{"id": f"C{name.upper()}", "name": name} for name in folders]
    root = slack_export(tmp_path / "s", folders, channels=channels, users=[*x.PEOPLE, guest])
    assert made(lite, root)["answers"] == 2
    assert [(one.channel, one.confirmed) for one in kept(lite)] == [("slack:CMARKED", True)]
    assert lite.ws.stats().proposals == 1


def test_an_import_honours_the_setting(lite, tmp_path):
    lite.ws.configure("auto_capture_answers", "off")
    assert made(lite, slack_export(tmp_path / "s", {"general": said(THANKS)}))["answers"] == 0


@pytest.mark.parametrize("members", ["none", "*"])
def test_a_discord_export_names_no_members_so_the_setting_does(lite, tmp_path, members):
    lite.ws.configure("members", members)
    posts = [x.post(1, 0, QUESTION), x.post(2, 1, ANSWER, x.BRUNO), x.post(3, 2, THANKS)]
    x.imported(lite.ctx, x.discord_file(tmp_path / "d.json", posts), public=True)
    assert [memory.confirmed for memory in kept(lite)] == [members == "*"]


def test_a_second_import_confirms_what_was_kept_before_the_members_were_named(lite, tmp_path):
    posts = [x.post(1, 0, QUESTION), x.post(2, 1, ANSWER, x.BRUNO), x.post(3, 2, THANKS)]
    file = x.discord_file(tmp_path / "d.json", posts)

    def is_warned():
        options = Options(public=True)
        with import_file.import_path(lite.ctx, file, [discord.FORMAT], options=options) as report:
            return any("`members`" in one for one in report.warnings)

    assert is_warned() and lite.ws.answered(QUESTION) is None
    lite.ws.configure("members", "*")
    assert not is_warned() and lite.ws.answered(QUESTION).memory.content == ANSWER


@pytest.mark.parametrize(
    ("script", "setting", "count"), [(SETTLED, "on", 1), (SETTLED, "off", 0), (UNSETTLED, "on", 0)]
)
@pytest.mark.parametrize("way", ["import", "backfill"])
def test_a_short_thread_is_summed_up_if_it_was_settled(
    lite, tmp_path, monkeypatch, way, script, setting, count
):
    lite.ws.configure("proactive_settled", setting)
    lite.ws.configure("auto_capture_answers", "off")
    if way == "import":
        talk = [
            entry(at, text, f"U{name.upper()}", thread_ts=ts(0))
            for at, (name, text) in enumerate(script)
        ]
        made(lite, slack_export(tmp_path / "s", {"general": talk}))
    else:
        long_ago(lite, script, thread="m0")
        # The terminal lists only the threads that the bot has heard.
        monkeypatch.setattr(transcript, "threads_opened", lambda *_: ["m0"])
        lite.says("/memory-admin backfill")
    summaries = [one for one in lite.ws.list(limit=100) if one.origin == "summary"]
    assert ["Postgres" in one.title and one.inferred for one in summaries] == [True] * count


def test_an_import_sums_up_a_long_thread_once(chat, tmp_path):
    users = {"ana": "UANA", "kiro": "UKIRO"}
    talk = [
        entry(at, text, users.get(name, "UBRUNO"), thread_ts=ts(0))
        for at, (name, text) in enumerate(THREAD)
    ]
    root = slack_export(tmp_path / "s", {"general": talk})
    assert [made(chat, root)["summaries"] for _ in range(2)] == [1, 0]
    (summary,) = (one for one in chat.ws.list(limit=100) if one.origin == "summary")
    assert (summary.confirmed, summary.created_at) == (False, x.at(len(THREAD) - 1))


def test_a_question_to_the_bot_gets_all_of_a_reply_that_came_in_several_messages(lite, tmp_path):
    talk = [
        entry(0, "has anyone got the label printer working on a mac?"),
        entry(1, "it is supposed to be possible", "UBRUNO"),
        entry(2, "https://example.com/drivers/ql-800", "UBRUNO"),
        entry(20, "unrelated, but lunch is at noon today", "UBRUNO"),
    ]
    made(lite, slack_export(tmp_path / "s", {"general": talk}))
    answer = lite.says("@relembra how do I get the label printer working on a Mac?")
    assert "example.com/drivers" in answer and "lunch" not in answer


@pytest.mark.parametrize("page", [2, 100])
def test_a_backfill_keeps_it_once_and_silently_even_across_pages(lite, monkeypatch, page):
    long_ago(lite, [("ana", QUESTION), ("bruno", ANSWER), ("ana", THANKS)])
    whole = TerminalPlatform.past

    def paged(self, place, *, cursor, **bounds):
        every, start = whole(self, place, cursor=None, **bounds).messages, int(cursor or 0)
        more = str(start + page) if start + page < len(every) else None
        return Page(messages=every[start : start + page], cursor=more)

    monkeypatch.setattr(TerminalPlatform, "past", paged)
    assert "Newly kept: 1" in lite.says("/memory-admin backfill")
    assert "Newly kept: 0" in lite.says("/memory-admin backfill")
    assert (lite.contents(), lite.reactions(ANSWER)) == ([ANSWER], [])
