"""The `timezone` setting governs every date that is read or shown."""

import json
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from memory_core import Draft
from memory_core.admin import quota
from memory_core.errors import SettingError
from memory_core.memories import browse
from memory_core.store.admin import health
from memory_core.timezones import Zone
from tests.support.console import Console
from tests.support.process import relembra

SAO_PAULO = "America/Sao_Paulo"
# In UTC it is the 30th.
EVENING = datetime(2025, 12, 29, 22, tzinfo=ZoneInfo(SAO_PAULO))
NOTE = "The queue was drained"


@pytest.fixture
def team(database_url):
    with Console(database_url) as opened:
        opened.says(f"/memory-config timezone {SAO_PAULO}")
        opened.ws.save(NOTE, created_at=EVENING)
        yield opened


def test_an_evening_belongs_to_its_own_day_in_the_chat_and_for_agents(team):
    assert NOTE not in team.says("/memory-search queue since:30/12/2025")
    assert NOTE in team.says("/memory-search queue since:29/12/2025")
    assert [hit.memory.content for hit in team.ws.search("29 de dezembro de 2025")] == [NOTE]
    assert team.ws.search("30 de dezembro de 2025") == []

    kiro = team.agent()
    assert "; 2025-12-29;" in json.dumps(kiro.get("context", q="queue drained"))
    assert datetime.fromisoformat(kiro.get("memories/1")["created_at"]) == EVENING


def test_an_evening_belongs_to_its_own_day_in_the_console(team):
    ana = team.visitor("ana")

    assert NOTE in ana.get("/", since="2025-12-29", until="2025-12-29").text
    assert NOTE not in ana.get("/", since="2025-12-30").text
    assert NOTE in ana.get("/", since="0001-01-01", until="9999-12-31").text
    assert "2025-12-29 22:00" in ana.get("/memories/1").text


@pytest.mark.parametrize("zone", [SAO_PAULO, "Asia/Kathmandu", "Pacific/Kiritimati"])
def test_figures_by_day_part_at_the_zones_midnight(ws, zone):
    ws.configure("timezone", zone)
    midnight, second = datetime(2025, 3, 10, tzinfo=ZoneInfo(zone)), timedelta(seconds=1)
    ws.save_many(Draft(f"Note {n}", created_at=midnight + n * second) for n in (-1, 0, 1, 4000))

    assert sorted(browse.by_day(ws._ctx)) == [
        (date(2025, 3, 9), True, 1),
        (date(2025, 3, 10), True, 3),
    ]


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "Pacific/Pago_Pago"])
def test_today_and_yesterday_are_the_zones(team, zone):
    """At any hour, one of these zones is on another day than UTC."""
    team.ws.configure("timezone", zone)
    midnight = datetime.combine(datetime.now(ZoneInfo(zone)), time(), ZoneInfo(zone))
    team.ws.save("The cache was emptied", created_at=midnight - timedelta(seconds=1))
    team.ws.save("The cache was filled", created_at=midnight)
    quota.spend(team.ctx)

    said = team.says("/memory-search cache since:today")
    assert "filled" in said and "emptied" not in said
    assert [hit.memory.id for hit in team.ws.search("o que aconteceu ontem?")] == [2]
    with team.ctx.read() as connection:
        assert health.take_census(connection, []).model_calls_today == 1


def test_an_admins_date_starts_at_the_zones_midnight(team):
    team.says(":as mal", "/memory-save The queue is gone", ":as you")

    assert "since 2025-12-30 00:00 -03?" in team.says("/memory-admin block @mal 2025-12-30")
    assert "since 2025-12-30 00:00 -03." in team.says(":press Revert")


def test_today_in_two_notes_is_the_same_day_in_the_zone(team):
    for hours, mark in ((-2, ""), (0, "."), (3, "!")):
        team.ws.save(f"The office is shut today{mark}", created_at=EVENING + timedelta(hours=hours))

    assert [{one.keep.id, one.drop.id} for one in team.ws.duplicates()] == [{2, 3}]


def test_it_is_set_through_every_door(team):
    team.agent(scope="admin").put("settings/timezone", value="europe/lisbon")
    assert team.ws.settings()["timezone"] == "Europe/Lisbon"

    admin = team.visitor("zed", "admin")
    admin.press(admin.get("/settings"), "Save the settings", timezone="América/São Paulo")
    assert team.ws.settings()["timezone"] == SAO_PAULO

    assert "like America/Sao_Paulo" in team.says("/memory-config timezone Brasil")
    team.says("/memory-config timezone none")
    assert team.ws.settings()["timezone"] is None


@pytest.mark.parametrize("typed", ["UTC-3", "BRT", "America", "../zoneinfo/UTC", "localtime", 3])
def test_what_is_no_zone_is_refused_with_an_example(ws, typed):
    with pytest.raises(SettingError, match="like America/Sao_Paulo"):
        ws.configure("timezone", typed)


@pytest.mark.slow
def test_the_command_line_shows_the_servers_zone_until_one_is_set(monkeypatch, sqlite_url):
    monkeypatch.setenv("TZ", "Asia/Tokyo")
    monkeypatch.setenv("RELEMBRA_DATABASE_URL", sqlite_url)
    with Console(sqlite_url) as team:
        team.ws.save(NOTE, created_at=EVENING)

    assert "2025-12-30 10:00" in relembra("get", 1).stdout
    assert relembra("settings", "timezone", SAO_PAULO).returncode == 0
    assert "2025-12-29 22:00" in relembra("get", 1).stdout


@pytest.mark.parametrize(
    ("zone", "day", "starts", "hours"),
    [
        ("America/New_York", date(2026, 3, 8), 5, 23),
        ("America/New_York", date(2026, 11, 1), 4, 25),
        # Its clocks went from 23:59 to 01:00, and back from 23:59 to 23:00.
        (SAO_PAULO, date(2018, 11, 4), 3, 23),
        (SAO_PAULO, date(2019, 2, 16), 2, 25),
        # Midnight comes twice.
        ("America/Havana", date(2025, 11, 2), 4, 25),
    ],
)
def test_a_day_on_which_clocks_change_has_its_true_length(zone, day, starts, hours):
    start, end = Zone(zone).start_of(day), Zone(zone).end_of(day)

    assert (start, end - start) == (
        datetime.combine(day, time(starts), UTC),
        timedelta(hours=hours),
    )
    assert Zone(zone).day(start) == day == Zone(zone).day(end - timedelta(microseconds=1))


def test_figures_by_day_follow_summer_time_and_half_hours(ws):
    ws.configure("timezone", "Australia/Adelaide")
    for month, hour, minute in ((1, 13, 29), (1, 13, 30), (7, 14, 29), (7, 14, 30), (7, 13, 45)):
        ws.save(f"{month} {minute}", created_at=datetime(2025, month, 1, hour, minute, tzinfo=UTC))

    days = [(day.month, day.day, count) for day, _, count in sorted(browse.by_day(ws._ctx))]

    assert days == [(1, 1, 1), (1, 2, 1), (7, 1, 2), (7, 2, 1)]
