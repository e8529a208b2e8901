"""A period and channels in plain words."""

from datetime import date

import pytest

from bot import calls
from bot.commands import filters
from bot.errors import UsageError
from bot.events import Author, Command
from memory_core.conversation.intents import Intent
from memory_core.timezones import Zone


@pytest.fixture
def call(chat, monkeypatch):
    monkeypatch.setattr(Zone, "today", lambda _: date(2026, 12, 17))
    chat.says(":in infra", ":in arquitetura", ":private board you", ":as ana", ":in general")
    place = chat.session.place
    asked = Command(id="1", place=place, author=Author("ana", "ana"), responder="screen", name="")
    return calls.for_request(chat.bot.installation(place.server), asked)


@pytest.mark.parametrize(
    ("text", "subject", "channels", "since", "before"),
    [
        ("what did we decide last week in #arquitetura?", "", "arquitetura", "12-07", "12-14"),
        ("o que rolou semana passada no canal de infra", "", "infra", "12-07", "12-14"),
        ("recap of kafka since Monday", "kafka", "", "12-14", None),
        ("resumo sobre deploy em novembro", "deploy", "", "11-01", "12-01"),
        ("what happened in this channel yesterday", "", "general", "12-16", "12-17"),
        ("resumo do canal hoje", "", "general", "12-17", None),
        ("catch me up on the infra channel and #arquitetura", "", "arquitetura infra", None, None),
        ("recap of PR #4312", "PR #4312", "", None, None),
    ],
)
def test_a_period_and_channels_leave_the_subject(call, text, subject, channels, since, before):
    found = filters.in_words(call, text, Intent.RECAP)

    named = sorted(call.visible_channels()[one].name for one in found.filters.channel_ids or ())
    ends = (found.filters.since, found.filters.before)
    assert (found.words, " ".join(named)) == (subject, channels)
    assert [one and f"{call.ctx.zone().day(one):%m-%d}" for one in ends] == [since, before]


@pytest.mark.parametrize("name", ["board", "nowhere"])
@pytest.mark.parametrize("form", ["recap #{}", "resumo do canal de {}"])
def test_a_channel_out_of_sight_is_a_missing_one(call, name, form):
    with pytest.raises(UsageError, match=r"error\.no_channel"):
        filters.in_words(call, form.format(name))
