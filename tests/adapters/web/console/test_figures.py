"""The statistics and the brain."""

import re
from datetime import UTC, date, datetime, timedelta
from itertools import combinations

import pytest

from adapters.web.console import graph_layout, statistics
from memory_core import Draft
from memory_core.hebbian.graph import keys
from memory_core.hebbian.learn import fixes
from memory_core.hebbian.recall import overview

ERROR = "KeyError: 'currency' in export"
TODAY = date(2026, 3, 15)


def test_the_figures_count_what_is_in_force_and_the_ten_most_read_are_in_order(stored):
    stored.ws.save_many(Draft(f"Note {n}", source_agent=f"agent{n % 3}") for n in range(1, 14))
    stored.ws.save("Old", category="decision", created_at=datetime(2024, 5, 1, tzinfo=UTC))
    for memory_id in (*range(1, 13), 7, 7, 5):
        stored.ws.get(memory_id)
    stored.ws.forget(1)
    ana = stored.visitor("ana")

    page = ana.get("/statistics", span="all")

    assert "Memories 13 Accesses 14 Active categories 2 Agents and people 4" in page.text
    assert re.findall(r">Note (\d+)<", page.html) == "7 5 2 3 4 6 8 9 10 11".split()
    assert re.search(r"(May )?2024: 1 memory", page.text)
    assert "2024" not in ana.get("/statistics", span="month").text


@pytest.mark.parametrize(
    ("span", "oldest", "unit", "bars", "total"),
    [
        ("month", date(2026, 2, 13), "day", 30, 3),
        ("year", date(2025, 4, 1), "month", 12, 5),
        ("all", date(2024, 12, 31), "month", 16, 5),
        ("all", date(2015, 6, 1), "year", 12, 5),
    ],
)
def test_activity_has_a_bar_for_each_period(span, oldest, unit, bars, total):
    found = statistics.activity_bars([(TODAY, True, 3), (oldest, False, 2)], span, TODAY)
    assert (found[0], len(found[1]), sum(bar.total for bar in found[1])) == (unit, bars, total)
    assert (found[1][-1].confirmed, found[1][-1].unconfirmed) == (3, 0)


def drawn(page):
    wide = page.html.partition("canvas narrow")[0]
    return re.findall(r"<title>(.+?) · (?:file|error|memory|tool) ·", wide)


def test_the_graph_is_drawn_around_a_file_an_error_or_a_memory(stored):
    brain = stored.ws.brain
    brain.record(["cart.py", "tax.py"], session="a", project="shop")
    brain.record(["tax.py", "rates.py"], session="b", project="shop")
    brain.resolve(ERROR, files=["cart.py"], note="Default it to BRL", project="shop")
    for text in ("Staging runs on db-c", "Deploys are on Tuesdays", "Lunch is at noon"):
        stored.ws.get(stored.ws.save(text).id, session="c")
    stored.ws.forget(3)
    ana = stored.visitor("ana")

    file, error = ana.get("/brain", q="CART"), ana.get("/brain", q="currency")
    memory = ana.get("/brain", at=keys.neuron("memory", "1"))

    assert drawn(file)[0] == "cart.py" and {"tax.py", "rates.py"} < set(drawn(file))
    assert "KeyError" in drawn(error)[0] and "What fixed it Default it to BRL" in error.text
    assert drawn(memory) == ["Staging runs on db-c", "Deploys are on Tuesdays"]
    assert "not in the graph" in ana.get("/brain", at=keys.neuron("memory", "3")).text
    assert "not in the graph" in ana.get("/brain", q="%").text


def test_hubs_superhighways_and_fading_paths_stand_out_in_a_picture_of_bounded_size(team):
    brain, long_ago = team.ws.brain, datetime.now(UTC) - timedelta(days=60)
    for number in range(30):
        brain.record(["legacy.py", "app.py"], session=f"old{number}", at=long_ago)
    brain.resolve(ERROR, files=["app.py"])
    for number in range(130):
        files = [f"src/some/long/folder/part_{number}_{n}.py" for n in range(3)]
        brain.record(["app.py", *files, *["app.py"] * 2], session=str(number))
        for _ in range(3):
            brain.record(["app.py"], session=f"{number}-{_}")

    page = team.visitor().get("/brain")

    names = drawn(page)
    assert names[0] == "app.py" and 20 < len(names) == len(set(names)) < 40
    assert any("KeyError" in name for name in names)
    assert all(mark in page.html for mark in ('class="ring"', 'class="glow"', "synapse fading"))
    assert re.search(r"recalled first\. file app\.py \d+ uses", page.text)
    assert "five weeks. file legacy.py 2 months ago" in page.text
    with overview.opened(team.ctx, "") as known:
        centre = known.hubs(1)[0]
        paths = known.around(centre)
    for picture in (graph_layout.wide(centre, paths), graph_layout.narrow(centre, paths)):
        for one, other in combinations(picture.dots, 2):
            assert abs(one.x - other.x) > 100 or abs(one.label_y - other.label_y) > 20
        assert all(abs(dot.y) + dot.radius < picture.height / 2 for dot in picture.dots)


def test_a_cure_shows_its_next_step_and_how_it_has_fared(team):
    error, ctx = "bash: python: command not found", team.ctx
    team.ws.brain.record([error], kind="error", project="shop")
    with ctx.write() as connection:
        by = {"channel_id": 0, "actor_id": ctx.actor(connection), "at": datetime.now(UTC)}
        cure = fixes.recorded(error, [], "", project="shop", **by)
        fixes.learn(ctx, connection, cure._replace(steps=[["use", "python3"]], worked=3, failed=1))

    told = team.visitor("ana").get("/brain", q="python").text

    assert "What fixed it Next step: use python3." in told and "worked 3 of 4 times" in told
