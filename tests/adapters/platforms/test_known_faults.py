"""Faults that other chat bots shipped."""

from copy import copy

from tests.support.loopback import eventually
from tests.support.story import THREAD


def test_an_agents_words_are_found_outside_its_empty_text(team, platform):
    platform.post_laid_out(
        team.kiro, team.backend, "We decided to shard by tenant", "Invoices move to the ledger"
    )
    team.memories(2)

    assert "shard by tenant" in team.asks(team.carla, "search", "shard").text
    assert "move to the ledger" in team.asks(team.carla, "search", "ledger").text


def test_a_placeholder_edited_six_times_is_one_memory_of_its_last_text(team, platform):
    message = platform.post(team.kiro, team.backend, "…")
    words = "The leak comes from an unclosed cursor in the export job".split()
    for count in range(len(words) - 5, len(words) + 1):
        platform.edit(team.backend, message, " ".join(words[:count]))

    eventually(lambda: [m.content for m in team.memories()] == [" ".join(words)], "the last text")


def test_an_unfurl_does_not_double_a_save(team, platform):
    text = f"{platform.mention} save The runbook is at <https://example.com/runbook>"
    message = platform.post(team.ana, team.general, text)
    platform.unfurl(team.general, message)
    team.hears("Saved as memory 1")
    # Mentions in one place are answered in order, so a second answer would come before this one.
    platform.post(team.ana, team.general, f"{platform.mention} help")
    team.hears("/memory-search")

    assert len(platform.said) == 2
    assert ["A preview" in memory.content for memory in team.memories()] == [False]


def test_a_reversal_on_the_last_page_of_a_long_thread_is_in_the_summary(team, platform):
    team.ws.configure("proactive_enabled", "off")
    talk = [
        ("bruno", f"Looked at shard {n} and the graphs seem ordinary there") for n in range(228)
    ]
    opening = [
        ("ana", "Which cache do we take for sessions?"),
        ("bruno", "Decided: we use Memcached"),
    ]
    thread = team.talks([*opening, *talk, ("ana", "Scratch that, we'll use Redis")])

    said = team.answer(platform.post, team.ana, team.backend, f"{platform.mention} save", thread)

    assert "we'll use Redis" in said.text
    assert "Memcached" not in (summary := team.ws.get(1)).title
    assert "**Decision**\n- bruno" not in summary.content


def test_a_deleted_root_takes_its_memory_and_leaves_no_tombstone(team, platform):
    root = team.talks([("kiro", "The outage came from an expired certificate"), ("ana", "thanks")])
    team.memories(1)

    platform.delete(team.backend, root)

    assert team.memories(0) == []


def test_a_long_memory_full_of_markup_arrives_whole_or_with_a_marked_cut(team, platform):
    lines = [f"if (a{n} && b < c) {{ d &= e; }} // <&> &amp;" for n in range(210)]
    team.ws.save("Run this:\n```\n" + "\n".join(lines) + "\n```\nThe end.", title="Long")
    team.ws.save("& " * 200_000, title="Longer")

    team.asks(team.ana, "get", "1")
    team.hears("The end.")
    assert all(line in "".join(said.text for said in platform.said) for line in lines)

    team.asks(team.ana, "get", "2")
    assert team.hears("Cut here").to == team.ana


def test_an_offers_button_works_after_a_restart_and_saves_once(team, platform):
    team.talks(THREAD)
    offer = team.hears("1=yes 2=no")
    team.server.kill()
    team.server.start()

    as_first_shown = copy(offer)
    platform.press(team.bruno, offer, "Yes, save it")
    platform.press(team.ana, as_first_shown, "Yes, save it")
    team.hears("Saved the summary")
    team.hears("already answered")

    assert [memory.origin for memory in team.memories(4)].count("summary") == 1
    assert sum("Saved the summary" in said.text for said in platform.said) == 1


def test_showing_a_memory_notifies_nobody(team, platform):
    shouts = "@everyone @here <!channel> &lt;!here&gt; <@&301> <!subteam^S1> [x](!channel) <@UANA>"
    channel = f"{platform.name}:{team.general}"
    team.ws.save(
        f"Alert {shouts}",
        title=shouts,
        tags=["<!here>"],
        source_agent="<!everyone>",
        channel=channel,
    )

    for text in ("get 1", "search alert", "history 1", "get alert"):
        said = team.answer(platform.post, team.ana, team.general, f"{platform.mention} {text}")
        assert "<!channel>" in said.text

    assert platform.faults == []
