"""The checklist that `doctor` prints, followed on the stand-ins with its own words."""

import re

from adapters.cli.diagnose import checklist
from tests.support.loopback import eventually


def typed(start):
    """What a step says to type, less the command's name."""
    quoted = (one for step in checklist.STEPS for one in re.findall("`([^`]+)`", step.do))
    return re.sub(r"^[/@]\S+ ", "", next(one for one in quoted if one.startswith(start)))


def test_each_step_ends_as_the_checklist_says(team, platform):
    ana, here = team.ana, platform.add_channel("trial", [team.ana, team.kiro], private=True)

    def finds(word, user=ana, channel=here):
        return team.asks(user, "search", typed(f"/memory-search {word}"), channel)

    assert "memory 1" in team.asks(ana, "save", note := typed("/memory-save"), here).text

    platform.press(ana, team.answer(platform.press, ana, finds("quince"), "Open"), "Edit")
    form = eventually(lambda: platform.forms)[0]
    assert "Updated" in team.answer(platform.submit, ana, form, content=f"{note} @here").text

    answer = team.answer(platform.post, ana, here, f"{platform.mention} {typed('@relembra')}")
    assert (answer.to, "floor two" in answer.text) == (None, True)

    thread = team.talks([("ana", typed("Which"))], here)
    reply = platform.post(ana, here, typed("Let's"), thread)
    # On Discord, a thread is a channel of its own.
    place = thread if platform.name == "discord" else here
    summary = team.answer(platform.react, ana, place, reply)
    assert (summary.thread, "Redis" in summary.text) == (thread, True)

    again = team.answer(platform.shortcut, ana, place, reply)
    assert (again.to, "already summed this up" in again.text) == (ana, True)

    post = platform.post(team.kiro, here, typed("The medlar"))
    team.memories(3)
    assert "at noon" in finds("medlar").text
    platform.delete(here, post)
    team.memories(2)
    assert "I found nothing" in finds("medlar").text

    assert "I found nothing" in finds("quince", team.carla, team.general).text

    team.server.stop()
    eventually(lambda: not platform.connected)
    team.server.start()
    assert "floor two" in team.answer(platform.press, ana, answer, "Open").text

    asked = team.asks(ana, "admin", f"erase <#{here}>", here)
    platform.press(ana, asked, next(label for label in asked.buttons if "Erase" in label))
    assert team.memories(0) == []
