import shutil
import unicodedata

import pytest

from adapters.cli import output
from bot.history import imports
from bot.history.imports import write as import_write
from bot.render import fence
from memory_core import Viewer, Workspace
from memory_core.errors import MemoryNotFoundError, TokenScopeError
from memory_core.memories import read
from memory_core.store.admin import restrictions
from memory_core.store.chat import directory
from memory_core.transfer.formats import BrokenFileError
from tests.support.chat_exports import GENERAL, ME, at, entry, imported, slack_export, ts, write

STAGING = "Staging runs on db-c since the migration"
RAISES = "Raises land in March for everyone"
PAYROLL = {"id": "GPAY", "name": "payroll", "members": ["UANA"]}
KIRO = {"user": "UKIRO", "bot_id": "BKIRO"}
DAY = 24 * 60


def memories(chat):
    return sorted(chat.ws.list(limit=1000), key=lambda memory: (memory.created_at, memory.id))


def seen_by(chat, user, role="member"):
    viewer = Viewer(f"slack:{user}", role)
    return {memory.content for memory in Workspace(chat.ctx.seen_by(viewer)).list()}


def actor(chat, connection, user):
    return directory.ensure_actor(connection, chat.ctx.workspace_id, f"slack:{user}")


def test_a_message_keeps_its_author_date_and_link_and_is_labelled_everywhere(chat, root):
    imported(chat.ctx, slack_export(root, {"general": [entry(0, STAGING)]}))

    (memory,) = memories(chat)
    assert (memory.source_agent, memory.created_at, memory.updated_at) == ("Ana Lima", at(0), at(0))
    assert (memory.origin, memory.confirmed, memory.channel) == (
        "imported",
        False,
        "slack:CGENERAL",
    )
    assert memory.permalink == "https://slack.com/archives/CGENERAL/p1709294400000000"
    assert "#general · unconfirmed imported message" in chat.says("/memory-search staging db-c")
    assert "(unconfirmed imported message)" in chat.says("/memory-get staging db-c")
    assert "unconfirmed imported message" in fence.memory(chat.ctx, read.peek(chat.ctx, 1), "")
    assert output.facts(memory).startswith("imported message · Ana Lima")
    assert output.facts(memory).endswith("unconfirmed")


def test_words_are_found_wherever_they_are_and_markup_is_decoded(lite, root):
    file = {"title": "notes.txt", "permalink": "https://a.slack.com/f/1", "mimetype": "text/plain"}
    picture = {"title": "Screenshot of the whole thing", "mimetype": "image/png"}
    old_share = "<@UANA|ana> uploaded a file: <https://a.slack.com/f/1|notes.txt> and commented: "
    block = {"type": "section", "text": {"type": "mrkdwn", "text": "The cause is a *stale* lock"}}
    fields = [{"fields": [{"title": "Release", "value": "4.2 went to Frankfurt"}]}]
    comment = {"user": "UBRUNO", "comment": "Clear enough"}
    said = [
        entry(0, "<@UBRUNO> see <#CGENERAL> &amp; <#GPAY>, <https://a.example|the plan>"),
        entry(1, "", **KIRO, blocks=[block]),
        entry(2, "", None, subtype="bot_message", bot_id="B1", username="CI", attachments=fields),
        entry(3, old_share + "for Monday", subtype="file_share", file=file | {"preview": "a = 1"}),
        entry(4, "x", None, subtype="file_comment", file=file, comment=comment),
        entry(5, "", files=[picture]),
        entry(6, "I am from the agency, hello", "WOUT", user_profile={"real_name": "Olga"}),
        entry(7, "the token is xoxb-123456789012-123456789012-abcdefghijklmnopqrstuvwx"),
    ]  # fmt: skip
    imported(lite.ctx, slack_export(root, {"general": said}, groups=[PAYROLL]))

    assert [(memory.source_agent, memory.content) for memory in memories(lite)] == [
        ("Ana Lima", "@bruno see #general & #GPAY, [the plan](https://a.example)"),
        ("kiro", "The cause is a *stale* lock"),
        ("CI", "Release: 4.2 went to Frankfurt"),
        ("Ana Lima", "for Monday\n\n[notes.txt](https://a.slack.com/f/1)\n\n```\na = 1\n```"),
        ("bruno", "Clear enough\n\n[notes.txt](https://a.slack.com/f/1)"),
        ("Olga", "I am from the agency, hello"),
        ("Ana Lima", "the token is [redacted]"),
    ]


def test_emoji_are_shown(lite, root):
    imported(lite.ctx, slack_export(root, {"general": [entry(0, f"{STAGING} :smiley_cat:")]}))
    assert memories(lite)[0].content == f"{STAGING} 😺"


def test_a_bare_link_is_known_by_its_page_but_not_by_a_shared_message(lite, root):
    page = {"from_url": "https://a.example/4711", "title": "Tuning Postgres", "text": "Its words"}
    said = [
        entry(0, "<https://a.example/4711>", attachments=[page]),
        entry(1, "<https://a.slack.com/archives/G1/p1>", attachments=[page | {"is_msg_unfurl": 1}]),
    ]
    imported(lite.ctx, slack_export(root, {"general": said}))

    assert [(memory.title, memory.content) for memory in memories(lite)] == [
        ("Tuning Postgres", "https://a.example/4711"),
        ("https://a.slack.com/archives/G1/p1",) * 2,
    ]


def test_each_skipped_entry_has_its_place_and_reason(lite, root):
    lite.ws.configure("ignored_agents", "slack:BSPAM")
    said = [
        entry(0, "<@UANA> has joined the channel", subtype="channel_join"),
        entry(1, "thanks!"),
        entry(2, "All checks passed successfully", **KIRO),
        entry(3, "Saved as memory 4. The whole team sees it.", ME, bot_id="BME"),
        entry(4, f"<@{ME}> search where staging runs"),
        entry(5, "Buy the new plan, which is cheaper", None, bot_id="BSPAM"),
        *(entry(6 + n, f"Backup {n} copied {n}0 tables to Frankfurt", **KIRO) for n in range(3)),
        entry(9, "x" * 1_000_001),
        entry(10, STAGING, attachments=[7]),
        entry(11, STAGING, thread_ts="yesterday"),
        entry(12, STAGING, None),
        entry(13, "All checks passed successfully"),
        entry(14, "Backup 3 copied 30 tables to Frankfurt", **KIRO),
    ]
    done = imported(lite.ctx, slack_export(root, {"general": said}))

    prefix = "general/2024-03-01.json, entry "
    assert {int(place.removeprefix(prefix)): why[:28] for place, why in done.skipped.items()} == {
        1: "a system entry (channel_join",
        2: "shorter than auto_capture_mi",
        3: "an agent's status line",
        4: "Relembra's own post",
        5: "addressed to Relembra",
        6: "its author is in ignored_age",
        9: "an agent's routine post, whi",
        10: "longer than 1,000,000 bytes",
        11: "its blocks, attachments or f",
        12: "its thread_ts is not as the ",
        13: "it has no author",
    }
    assert done.counts == {"added": 3, "updated": 1, "skipped": 11}
    assert imported(lite.ctx, root).counts == {"unchanged": 4, "skipped": 11}


def test_a_channels_own_settings_apply_and_loosening_them_brings_the_rest(chat, root):
    imported(chat.ctx, slack_export(root, {"general": [entry(0, STAGING)]}))
    chat.ws.configure("auto_capture_comments", "off", channel="slack:CGENERAL")
    slack_export(
        root, {"general": [entry(1, "The lock is held by cron", **KIRO), entry(2, "Use db-c")]}
    )

    assert imported(chat.ctx, root).counts == {"skipped": 2}
    chat.ws.configure("auto_capture_min_len", 5, channel="slack:CGENERAL")
    assert imported(chat.ctx, root).counts == {"added": 1, "skipped": 1}


def test_threads_join_across_days_and_the_rest_is_cut_into_runs(chat, root):
    said = [
        entry(0, f"{STAGING} 0", thread_ts=ts(0)),
        entry(1, f"{STAGING} 1"),
        entry(31, f"{STAGING} 2"),
        entry(62, f"{STAGING} 3"),
        entry(3 * DAY, f"{STAGING} 4", thread_ts=ts(0)),
        *(entry(4 * DAY + n, f"{STAGING} {n}") for n in range(101)),
    ]
    imported(chat.ctx, slack_export(root, {"general": said[::-1]}))

    first, second, long, last = (f"run:{ts(n)}" for n in (1, 62, 4 * DAY, 4 * DAY + 100))
    threads = [memory.thread for memory in memories(chat)]
    assert threads == [ts(0), first, first, second, ts(0), *[long] * 100, last]


def test_a_later_export_moves_an_opening_message_into_its_thread(chat, tmp_path):
    imported(chat.ctx, slack_export(tmp_path / "march", {"general": [entry(0, STAGING)]}))
    reply = entry(40 * DAY, "It moved to db-d last night", thread_ts=ts(0))
    imported(chat.ctx, slack_export(tmp_path / "april", {"general": [reply]}))

    assert [memory.thread for memory in memories(chat)] == [ts(0), ts(0)]


def test_two_people_who_say_the_same_have_a_memory_each(chat, root):
    said = [entry(0, STAGING), entry(1, STAGING, "UBRUNO")]
    imported(chat.ctx, slack_export(root, {"general": said}))

    Workspace(chat.ctx.seen_by(Viewer("slack:UBRUNO"))).forget(2)
    assert [memory.source_agent for memory in memories(chat)] == ["Ana Lima"]


def test_a_newer_exports_edit_follows_and_an_older_one_does_not_undo_it(chat, tmp_path):
    def export(name, text, **more):
        return slack_export(tmp_path / name, {"general": [entry(0, text, **more)]})

    old, new = export("old", STAGING), export("new", f"{STAGING}, db-d", edited={"ts": ts(9)})
    imported(chat.ctx, old)

    assert imported(chat.ctx, new).counts == {"updated": 1}
    assert imported(chat.ctx, old).counts == imported(chat.ctx, new).counts == {"unchanged": 1}
    (memory,) = memories(chat)
    assert (memory.content, memory.updated_at) == (f"{STAGING}, db-d", at(9))
    assert (memory.source_agent, memory.confirmed) == ("Ana Lima", False)

    chat.ws.update(1, content="Staging runs on db-e, says a member")
    imported(chat.ctx, export("newest", f"{STAGING}, db-f", edited={"ts": ts(20)}))
    assert chat.ws.get(1).content == "Staging runs on db-e, says a member"


def test_what_was_forgotten_purged_or_erased_never_returns(chat, root):
    said = [entry(n, f"{STAGING} {n}") for n in range(2)]
    imported(chat.ctx, slack_export(root, {"general": said}))
    chat.ws.forget(1)
    chat.ws.forget(2, purge=True)
    with chat.ctx.write() as connection:
        restrictions.mark_people(connection, [actor(chat, connection, "UBRUNO")], at(10))
        restrictions.impose(connection, actor(chat, connection, "UKIRO"), "opted_out")
    slack_export(root, {"general": [*said, entry(3, RAISES, "UBRUNO"), entry(4, RAISES, **KIRO)]})

    assert list(imported(chat.ctx, root).skipped.values()) == [
        "its memory was forgotten",
        "deleted or purged since the export",
        "its author or channel was erased",
        "its author has opted out",
    ]
    assert memories(chat) == []


def test_an_agent_can_only_propose_a_change_to_a_persons_message(chat, root):
    imported(chat.ctx, slack_export(root, {"general": [entry(0, STAGING)]}))

    agent = Workspace(chat.ctx.seen_by(Viewer("token:kiro", "agent")))
    assert agent.update(1, content="Staging runs on the moon").proposed
    assert chat.ws.get(1).content == STAGING


def test_an_interrupted_import_resumes_to_the_same_result(chat, root, monkeypatch):
    said = [entry(n, f"{STAGING} {n}") for n in range(7)]
    slack_export(root, {"general": said})
    monkeypatch.setattr(imports, "_BATCH", 3)
    keep = import_write.Keeper.keep

    def interrupted(self, batch, placed):
        keep(self, batch, placed)
        if ts(4) in placed:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(import_write.Keeper, "keep", interrupted)
        imported(chat.ctx, root)

    assert imported(chat.ctx, root).counts == {"unchanged": 3, "added": 4}
    assert [memory.thread for memory in memories(chat)] == [f"run:{ts(0)}"] * 7


def test_whatever_is_outside_the_public_list_is_for_its_listed_members(chat, root):
    names = ("general", "payroll", "D0123ABCD", "mpdm-ana--bruno-1", "stray folder")
    folders = {name: [entry(0, f"Something said in {name}")] for name in names}
    lists = {
        "groups": [PAYROLL],
        "dms": [{"id": "D0123ABCD", "members": ["UBRUNO", "UKIRO"]}],
        "mpims": [{"id": "GMP", "name": names[3], "members": ["UANA", "UBRUNO"]}],
    }
    imported(chat.ctx, slack_export(root, folders, **lists), public=True)

    def found(user, role="member"):
        return {text.removeprefix("Something said in ") for text in seen_by(chat, user, role)}

    assert found("UANA") == {"general", "payroll", names[3]}
    assert found("UBRUNO") == {"general", "D0123ABCD", names[3]}
    assert found("UBOSS", "admin") == {"general"}
    assert found("UANA", "guest") == {"payroll", names[3]}
    assert len(memories(chat)) == 5


def test_an_export_can_close_a_channel_but_never_open_one(chat, tmp_path):
    said = {"payroll": [entry(0, RAISES)]}
    as_public = slack_export(tmp_path / "public", said, channels=[PAYROLL])
    imported(chat.ctx, as_public)

    closing = imported(chat.ctx, slack_export(tmp_path / "private", said, groups=[PAYROLL]))
    opening = imported(chat.ctx, as_public, public=True)

    assert "the export says private" in closing.warnings
    assert "knows #payroll as private" in opening.warnings
    assert (seen_by(chat, "UANA"), seen_by(chat, "UBRUNO")) == ({RAISES}, set())


def test_an_older_export_lets_nobody_back_in(chat, tmp_path):
    def export(name, said, members):
        group = PAYROLL | {"members": members}
        return slack_export(tmp_path / name, {"payroll": said}, groups=[group])

    old = export("old", [entry(0, RAISES)], ["UANA", "UBRUNO"])
    for path in (old, export("new", [entry(0, RAISES), entry(DAY, STAGING)], ["UANA"]), old):
        imported(chat.ctx, path)

    assert (seen_by(chat, "UANA"), seen_by(chat, "UBRUNO")) == ({RAISES, STAGING}, set())


def test_a_token_writes_only_where_it_can_read_and_changes_no_channel(chat, tmp_path):
    secret = {"id": "GNEW", "name": "new", "members": ["UEVE"]}
    imported(
        chat.ctx, slack_export(tmp_path / "a", {"payroll": [entry(0, RAISES)]}, groups=[PAYROLL])
    )
    folders = {name: [entry(1, STAGING)] for name in ("general", "payroll", "new")}
    forged = slack_export(tmp_path / "b", folders, channels=[GENERAL, PAYROLL], groups=[secret])

    with pytest.raises(TokenScopeError):
        imported(chat.ctx.seen_by(Viewer("token:kiro", "agent")), forged)
    done = imported(chat.ctx.seen_by(Viewer("token:boss", "admin")), forged)
    assert done.counts == {"added": 1, "skipped": 2}

    granted = chat.ctx.seen_by(Viewer("token:boss", "admin", ["slack:GPAY"]))
    slack_export(forged, {}, groups=[PAYROLL | {"members": ["UEVE"]}, secret])
    assert imported(granted, forged).counts == {"added": 1, "unchanged": 1, "skipped": 1}
    assert not any(memory.confirmed for memory in memories(chat))
    with pytest.raises(MemoryNotFoundError):
        Workspace(chat.ctx.seen_by(Viewer("slack:UEVE"))).get(1)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("general/2024-03-09.json", '[{"ts": "1", ', "2024-03-09.json: not readable as JSON"),
        (
            "general/2024-03-09.json",
            '{"messages": []}',
            "2024-03-09.json: Slack writes a JSON list",
        ),
        ("groups.json", '[{"name": "payroll"}]', "groups.json, entry 1: it has no id"),
    ],
)
def test_a_broken_file_changes_nothing_and_names_the_cause(lite, root, name, content, cause):
    slack_export(root, {"general": [entry(0, STAGING)]})
    (root / name).write_text(content)

    with pytest.raises(BrokenFileError, match=cause):
        imported(lite.ctx, root)
    assert memories(lite) == []


def test_a_part_of_an_export_is_refused_with_what_to_give(lite, root):
    slack_export(root, {"general": [entry(0, STAGING)]})

    for part in (root / "general", root / "general" / "2024-03-01.json"):
        with pytest.raises(BrokenFileError, match=r"the folder with channels\.json"):
            imported(lite.ctx, part)


def test_a_zipped_grid_export_from_a_mac_reads_like_any_other(lite, root, tmp_path):
    team, name = root / "teams" / "acme", "operações"
    folders = {unicodedata.normalize("NFD", name.title()): [entry(0, STAGING) | {"ts": 1709294400}]}
    slack_export(team, folders, channels=[GENERAL | {"name": name}])
    (team / "users.json").rename(root / "org_users.json")
    write(root / "integration_logs.json", [])

    done = imported(lite.ctx, tmp_path / shutil.make_archive(tmp_path / "grid", "zip", root))

    assert (done.counts, done.warnings) == ({"added": 1}, "")
    assert "Ana Lima" in lite.says("/memory-search staging")
    assert memories(lite)[0].permalink.endswith("/CGENERAL/p1709294400000000")
