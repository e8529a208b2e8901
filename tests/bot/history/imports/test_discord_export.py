import pytest

from memory_core import Viewer, Workspace
from memory_core.transfer.formats import BrokenFileError
from tests.support.chat import Chat
from tests.support.chat_exports import ANA, BRUNO, at, discord_file, imported, post, user, write

STAGING = "Staging runs on db-c since the migration"
KIRO = user(3, "kiro", isBot=True, discriminator="4821")
OURS = user(4, "Relembra", nickname="Memo", isBot=True, discriminator="1177")
THREAD = {"type": "GuildPublicThread", "categoryId": "10", "category": "general"}


def memories(chat):
    return sorted(chat.ws.list(limit=1000), key=lambda memory: (memory.created_at, memory.id))


def seen_by(chat, number):
    viewer = Viewer(f"discord:{number}")
    return {memory.channel for memory in Workspace(chat.ctx.seen_by(viewer)).list()}


def test_words_are_found_in_embeds_and_raw_markup_but_a_forward_is_nobodys(lite, root):
    embed = {"title": "Incident 7", "fields": [{"name": "Cause", "value": "a stale lock"}]}
    page = {"title": "Tuning Postgres", "url": "https://a.example/4711", "description": "Its words"}
    said = [
        post(1, 0, "<@2> the plan is ready <:party:77>", mentions=[BRUNO]),
        post(2, 1, "", KIRO, type="20", embeds=[embed]),
        post(3, 2, page["url"], embeds=[page]),
        post(4, 3, "", forwardedMessage={"content": STAGING, "embeds": []}),
        post(
            5, 4, "", attachments=[{"fileName": "postmortem-of-march.pdf"}, {"fileName": "a.png"}]
        ),
        post(6, 5, STAGING, timestamp="2024-03-01T09:05:00.123-03:00"),
    ]
    imported(lite.ctx, discord_file(root / "general.json", said))

    found = memories(lite)
    assert [(memory.source_agent, memory.content) for memory in found] == [
        ("Ana Lima", "@bruno the plan is ready :party:"),
        ("kiro", "Incident 7\nCause: a stale lock"),
        ("Ana Lima", "https://a.example/4711"),
        ("Ana Lima", "postmortem-of-march.pdf"),
        ("Ana Lima", STAGING),
    ]
    assert found[2].title == "Tuning Postgres"
    assert found[4].created_at == at(5).replace(microsecond=123_000)
    assert found[4].permalink == "https://discord.com/channels/900/10/6"


def test_each_skipped_message_has_its_place_and_reason(lite, root):
    lite.ws.configure("auto_capture_plugins", "off")
    said = [
        post(1, 0, "Pinned a message to this channel.", type="ChannelPinnedMessage"),
        post(2, 1, "Saved as memory 4. The whole team sees it.", OURS),
        post(3, 2, "@Memo search where staging runs", mentions=[OURS]),
        post(4, 3, STAGING, user(9, "GitHub", isBot=True)),
        post(5, 4, STAGING, timestamp="2024-03-01T12:04:00"),
        post(6, 5, STAGING, None),
        post(7, 6, "That is out of date since Monday", type="Reply", mentions=[OURS]),
    ]
    done = imported(lite.ctx, discord_file(root / "a.json", said))

    assert done.skipped == {
        "a.json, message 1": "a system entry (ChannelPinnedMessage)",
        "a.json, message 2": "Relembra's own post",
        "a.json, message 3": "addressed to Relembra",
        "a.json, message 4": "auto_capture_comments or auto_capture_plugins is off for it",
        "a.json, message 5": "timestamp: Input should have timezone info",
        "a.json, message 6": "it has no author",
    }


def test_parts_threads_and_forum_posts_come_together(chat, root):
    edited = post(2, 1, f"{STAGING} 2, edited", timestampEdited=at(9).isoformat())
    discord_file(root / "general.json", [post(1, 0, f"{STAGING} 1"), post(2, 1, f"{STAGING} 2")])
    discord_file(root / "general [part 2].json", [edited, post(3, 2, f"{STAGING} 3")])
    discord_file(root / "threads/a.json", [post(4, 500, f"{STAGING} 4")], id="1", **THREAD)
    forum = THREAD | {"categoryId": "20", "category": "help", "name": "Where is staging?"}
    discord_file(root / "post.json", [post(30, 600, f"{STAGING} 5")], id="30", **forum)
    (root / "post.json_Files").mkdir()
    (root / "post.json_Files/attached.json").write_text("{ not even JSON")
    write(root / "package.json", {"name": "something else"})

    done = imported(chat.ctx, root)

    assert done.skipped == {
        "general.json, message 2": "the export holds this message twice",
        "package.json": "not a file of DiscordChatExporter's",
    }
    assert [(memory.channel, memory.thread, memory.title) for memory in memories(chat)] == [
        ("discord:10", "1", f"{STAGING} 1"),
        ("discord:10", "run:2", f"{STAGING} 2, edited"),
        ("discord:10", "run:2", f"{STAGING} 3"),
        ("discord:10", "1", f"{STAGING} 4"),
        ("discord:20", "30", "Where is staging?"),
    ]
    assert memories(chat)[3].permalink == "https://discord.com/channels/900/1/4"


def test_a_thread_imported_before_its_channel_gets_its_opening_message(chat, root):
    imported(chat.ctx, discord_file(root / "a.json", [post(4, 500, STAGING)], id="1", **THREAD))
    imported(chat.ctx, discord_file(root / "b.json", [post(1, 0, STAGING)]))

    assert [memory.thread for memory in memories(chat)] == ["1", "1"]


def test_a_reply_stays_with_what_it_answers_however_late(chat, root):
    reply = {"type": "Reply", "reference": {"messageId": "1"}}
    imported(chat.ctx, discord_file(root / "a.json", [post(1, 0, STAGING)]))
    later = [post(2, 600, STAGING), post(3, 601, STAGING, **reply), post(4, 602, STAGING)]
    imported(chat.ctx, discord_file(root / "b.json", later))

    assert [memory.thread for memory in memories(chat)] == ["run:1", "run:2", "run:1", "run:2"]


def test_channels_are_private_until_the_operator_says_otherwise_and_some_stay_so(chat, root):
    both = [post(1, 0, STAGING, ANA), post(2, 1, STAGING, BRUNO)]
    discord_file(root / "general.json", both)
    discord_file(root / "mods.json", both, id="11", **THREAD | {"type": "GuildPrivateThread"})
    discord_file(root / "pair.json", both, server="0", id="12", type="DirectTextChat")
    discord_file(root / "group.json", both, server="0", id="13", type="DirectGroupTextChat")

    assert "who may read #general" in imported(chat.ctx, root).warnings
    assert (seen_by(chat, 1), seen_by(chat, 7)) == ({"discord:12"}, set())

    assert "--public" not in imported(chat.ctx, root, public=True).warnings
    assert (seen_by(chat, 1), seen_by(chat, 7)) == ({"discord:10", "discord:12"}, {"discord:10"})
    assert "Every member can read #general" in imported(chat.ctx, root).warnings


def test_the_operators_word_does_not_open_a_channel_that_is_known_as_private(chat, root):
    chat.ws.save("Raises land in March", channel="discord:10")

    done = imported(chat.ctx, discord_file(root / "a.json", [post(1, 0, STAGING)]), public=True)

    assert "knows #general as private" in done.warnings
    assert seen_by(chat, 1) == set()


@pytest.mark.parametrize(
    ("workspaces", "warning"),
    [
        ({}, "import with --workspace discord:900"),
        ({"discord:1": "default"}, "does not serve discord:900"),
        ({"discord:900": "default"}, ""),
    ],
)
def test_it_says_when_the_bot_would_look_in_another_workspace(
    sqlite_url, root, workspaces, warning
):
    with Chat(sqlite_url, workspaces=workspaces) as chat:
        done = imported(chat.ctx, discord_file(root / "a.json", [post(1, 0, STAGING)]), public=True)

    assert warning in done.warnings
    assert bool(warning) == bool(done.warnings)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: text[:-60], "b.json: not readable as JSON"),
        (
            lambda text: text.replace('"messages"', '"posts"'),
            'b.json: it has no list of "messages"',
        ),
        (lambda text: text.replace('"id": "11"', '"id": "x"'), 'b.json, "channel": its id'),
        (lambda text: "", "b.json: not readable as JSON"),
    ],
)
def test_a_broken_file_changes_nothing_and_names_the_cause(lite, root, spoil, cause):
    discord_file(root / "a.json", [post(1, 0, STAGING)])
    broken = discord_file(root / "b.json", [post(2, 0, STAGING)], id="11")
    broken.write_text(spoil(broken.read_text()))

    with pytest.raises(BrokenFileError, match=cause):
        imported(lite.ctx, root)
    assert memories(lite) == []
