import pytest

from bot.events import ChannelDeleted, ChannelMoved, Place
from bot.queue import admin_posts
from bot.replies import Button, Reply
from memory_core import Viewer, Workspace
from memory_core.errors import SettingError


def chosen(chat):
    return chat.ws.settings()["admin_channel"]


def ask(chat, cause="one"):
    return admin_posts.tell_admins(
        chat.ctx, cause, lambda say: Reply(say("stats.healthy"), buttons=(Button("No", "cancel"),))
    )


def test_an_admin_names_the_channel_as_people_type_it(chat):
    chat.says(":in Alertas", ":in general")
    for typed in (" #alertas", " alertas", " = #Alertas", "=#alertas", " <#Alertas|alertas>"):
        said = chat.says(f"/memory-config admin_channel{typed}")
        assert said.startswith("`admin_channel` is now `#Alertas`.")
        assert chosen(chat) == "terminal:Alertas"
        assert "no alerts" in chat.says("/memory-config admin_channel none")

    assert "Invite me there" in chat.says("/memory-config admin_channel #nowhere")
    assert "that I'm in" in chat.says("/memory-config admin_channel slack:C404")
    assert chosen(chat) is None


def test_a_channel_that_the_admin_cannot_read_is_like_a_missing_one(chat):
    before = chat.says("/memory-config admin_channel #board")
    chat.says(":private board ana")
    outsider = Workspace(chat.ctx.seen_by(Viewer("terminal:you", "admin")))

    assert chat.says("/memory-config admin_channel #board") == before
    for typed in ("#board", "terminal:board"):
        with pytest.raises(SettingError, match="no channel"):
            outsider.configure("admin_channel", typed)


def test_the_operator_names_it_by_name_or_by_an_id_that_is_not_known_yet(chat):
    chat.says(":in ops")

    assert chat.ws.configure("admin_channel", "#Ops") == "terminal:ops"
    assert chat.ws.configure("admin_channel", "slack:C123") == "slack:C123"
    for typed in ("#nowhere", "#", "rest:x", True, ["terminal:ops"]):
        with pytest.raises(SettingError, match="admin_channel takes a #channel"):
            chat.ws.configure("admin_channel", typed)
    assert chat.ws.configure("admin_channel", None) is None


def test_a_post_goes_there_once_in_the_language_of_that_channel(chat):
    assert not ask(chat)
    chat.says(":in ops", ":in general", "/memory-config admin_channel #ops")
    chat.says("/memory-config language pt-BR #ops")

    assert ask(chat)
    assert ask(chat)
    said = chat.pause()

    assert said.count(chat.bot.installation("local").translator("pt-BR")("stats.healthy")) == 1
    assert "[No]" in said
    assert chat.screen.sent[-1][1].place == Place("local", "ops")


def test_the_setting_follows_a_new_id_and_a_deleted_channel_is_none(chat):
    chat.says(":in ops", ":in general", "/memory-config admin_channel #ops")

    chat.happens(ChannelMoved(place=Place("local", "ops"), new_id="ops2"))
    assert chosen(chat) == "terminal:ops2"
    chat.happens(ChannelDeleted(place=Place("local", "ops2")))
    assert not ask(chat)
