"""Reactions: people's, as they happen and on a fetched message, and the bot's own."""

from bot.events import Place
from bot.queue import outbox
from bot.worker import reactions
from bot.worker.pool import Worker
from memory_core.conversation import reader
from tests.support import discord_server, slack_server
from tests.support.answers import ANSWER, QUESTION
from tests.support.loopback import eventually

ME = {"slack": slack_server.ME, "discord": discord_server.ME}
SERVER = {"slack": slack_server.TEAM, "discord": discord_server.GUILD}
NAMES = {
    "slack": ("+1::skin-tone-4", "+1", "white_check_mark", "acme-parrot", "eyes", "-1", "brain"),
    "discord": ("👍🏽", "👍", "✅", "parrot", "👀", "👎", "🧠"),
}


def test_the_reader_gets_each_kind_once_less_ours_and_the_save_reaction(
    platform, connect, monkeypatch
):
    toned, plain, check, custom, eyes, down, save = NAMES[platform.name]
    ana, bruno, me = platform.add_user("ana"), platform.add_user("bruno"), ME[platform.name]
    channel = platform.add_channel("backend", [ana, bruno])
    readings, read = [], reader.read
    monkeypatch.setattr(reader, "read", lambda *given: (readings.append(given[0]), read(*given))[1])
    drain = Worker(connect()).drain
    thread = platform.start_thread(channel, platform.post(ana, channel, "Which database?"))
    reply = platform.post(bruno, channel, "Let's use Postgres.", thread)

    for user, name in [(ana, toned), (bruno, plain), (ana, custom), (me, eyes), (me, check)]:
        platform.react(user, channel, reply, name)
    platform.react(ana, channel, reply, check)
    platform.react(bruno, channel, thread, down)
    platform.react(ana, channel, thread, save)

    eventually(lambda: drain() or readings, "the summary")
    assert [turn.reactions for turn in readings[0]] == [("👎",), ("👍", "✅")]


def test_people_are_heard_to_put_and_take_only_what_the_bot_acts_on(platform, connect, monkeypatch):
    _, _, check, custom, eyes, *_ = NAMES[platform.name]
    # Discord may leave out the mark that asks for a coloured glyph.
    ballot = "ballot_box_with_check" if platform.name == "slack" else "\N{BALLOT BOX WITH CHECK}"
    ana, kiro = platform.add_user("ana"), platform.add_user("kiro", "agent")
    channel, heard = platform.add_channel("backend", [ana, kiro]), []
    monkeypatch.setattr(reactions, "on_reaction", lambda _, event: heard.append(event))
    bot = connect()
    message = platform.post(ana, channel, f"<@{kiro}> which database?")

    for user, name in [(ana, custom), (ana, eyes), (kiro, check), (ME[platform.name], check)]:
        platform.react(user, channel, message, name)
    platform.react(ana, channel, message, check)
    platform.react(ana, channel, message, ballot)
    platform.react(ana, channel, message, ballot, remove=True)

    drain = Worker(bot).drain
    eventually(lambda: drain() or len(heard) == 3, "the reactions")
    assert {(e.place.channel, e.message_id, e.author.id) for e in heard} == {
        (channel, message, ana)
    }
    assert [(e.emoji, e.removed) for e in heard] == [("✅", False), ("☑️", False), ("☑️", True)]
    fetched = bot.platform.message(heard[0].place, message)
    assert fetched.mentions_others
    assert (("✅", ana) in fetched.reacted_by) == (platform.name == "slack")


def test_the_bot_reacts_where_it_may_and_lets_a_refusal_pass(platform, connect):
    ana, pin = platform.add_user("ana"), "pushpin" if platform.name == "slack" else "📌"
    channel = platform.add_channel("backend", [ana])
    bot = connect()
    installation, drain = bot.installation(SERVER[platform.name]), Worker(bot).drain
    opening = platform.post(ana, channel, "Which database?")
    thread = platform.start_thread(channel, opening)
    reply, gone = (platform.post(ana, channel, text, thread) for text in ("Postgres", "Oops"))
    platform.delete(channel, gone)
    place = Place(installation.server, channel, thread)
    eventually(lambda: bot.platform.message(place, reply), "the thread")

    for number, message in enumerate([opening, reply, reply, gone]):
        outbox.react(installation, f"put {number}", place, message, "📌")
    drain()
    assert [platform.reactions(channel, one) for one in (opening, reply)] == [[pin], [pin]]

    for number in range(2):
        outbox.react(installation, f"take {number}", place, reply, "📌", remove=True)
    drain()
    if platform.name == "slack":
        platform.scopes.remove("reactions:write")
    else:
        denied = {
            "id": installation.server,
            "type": 0,
            "allow": "0",
            "deny": str(discord_server.REACT),
        }
        platform.overwrite(channel, [denied])
    outbox.react(installation, "refused", place, reply, "📌")
    drain()
    assert platform.reactions(channel, reply) == []
    assert not installation.ctx.health.spells() and platform.faults == []


def test_a_check_mark_keeps_an_answer_and_a_cross_undoes_it(platform, connect):
    is_slack = platform.name == "slack"
    check, pin, cross = ("white_check_mark", "pushpin", "x") if is_slack else ("✅", "📌", "❌")
    ana, bruno = platform.add_user("ana"), platform.add_user("bruno")
    channel = platform.add_channel("backend", [ana, bruno])
    drain = Worker(connect()).drain
    thread = platform.start_thread(channel, platform.post(ana, channel, QUESTION))
    answer = platform.post(bruno, channel, ANSWER, thread)

    def is_pinned():
        drain()
        return pin in platform.reactions(channel, answer)

    platform.react(ana, channel, answer, check)
    eventually(is_pinned, "the bot's reaction")
    platform.react(bruno, channel, answer, cross)
    eventually(lambda: not is_pinned(), "its removal")
