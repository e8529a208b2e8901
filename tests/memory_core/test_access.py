import random
from datetime import UTC, datetime

import pytest

from memory_core import MemoryNotFoundError, NotAllowedError, SettingError, Viewer
from memory_core.answering import experts

BOARD = "slack:CBOARD"
ERROR = "KeyError: 'salary' in payroll.py"


@pytest.fixture
def views(hub):
    return lambda name, role="member", channels=(): hub.workspace(
        viewer=Viewer(f"slack:{name}", role, channels)
    )


def test_a_forbidden_memory_is_a_missing_one_even_to_an_admin(ws, views):
    secret = ws.save("Raises land in March", channel=BOARD)
    outsider = views("ana", "admin")

    verbs = (outsider.get, outsider.history, outsider.forget, outsider.restore, outsider.confirm)
    for verb in (*verbs, lambda n: outsider.update(n, "x"), lambda n: outsider.revert(n, 1)):
        with pytest.raises(MemoryNotFoundError):
            verb(secret.id)
    assert (outsider.search("raises", threshold=0), outsider.list()) == ([], [])
    assert outsider.stats().memories == 0
    with pytest.raises(NotAllowedError):
        outsider.save("Raises land in March", channel=BOARD)
    assert views("bia", channels=[BOARD]).get(secret.id).content == "Raises land in March"


def test_hidden_memories_do_not_move_a_score_or_a_rank(ws, views):
    for text in ("the deploy uses helm", "rollback a deploy by tag", "helm charts live in ops"):
        ws.save(text)
    member = views("ana")
    before = member.search("helm deploy rollback", threshold=0)

    for number in range(30):
        ws.save(f"rollback rollback plan {number}", channel=BOARD)

    assert member.search("helm deploy rollback", threshold=0) == before


@pytest.mark.parametrize("seed", range(3))
def test_hidden_work_changes_nothing_about_who_knows(views, seed):
    dice, words = random.Random(seed), ["helm", "deploy", "rollback", "VPN", "salary", "backup"]
    now, people = datetime.now(UTC), [views(name, channels=[BOARD]) for name in "abcde"]

    def work(channel, writers):
        for number in range(8):
            text = f"{' '.join(dice.sample(words, 2))} {number}"
            writer = dice.choice(writers)
            saved = writer.save(text, question=dice.choice([None, f"{text}?"]), channel=channel)
            if channel:
                writer.get(dice.randint(9, saved.id), session="s")
                writer.get(saved.id, session="s")
                writer.brain.resolve(ERROR, note=text, channel=channel)

    def known(view):
        return [experts.who_knows(view._ctx, subject, at=now) for subject in (*words, ERROR)]

    work(None, people[:3])
    before = known(views("root", "admin"))

    work(BOARD, people)

    assert any(before) and known(views("gus", "guest")) == [[]] * 7
    assert known(views("root", "admin")) == before
    assert known(views("hugo", channels=[BOARD])) != before


def test_a_guest_sees_only_channels_that_they_can_read(ws, views):
    ws.save("No channel")
    ws.save("Their channel", channel="slack:C1")
    guest = views("gus", "guest", ["slack:C1"])

    assert [memory.content for memory in guest.list()] == ["Their channel"]
    assert guest.get(2).access_count == 0
    with pytest.raises(NotAllowedError):
        guest.save("Into no channel")


def test_what_a_guest_saves_waits_for_a_member(views):
    guest, member = views("gus", "guest", ["slack:C1"]), views("ana", channels=["slack:C1"])
    proposal = guest.save("The wifi is Acme-5G", channel="slack:C1")

    assert proposal.proposed
    assert [hit.memory.id for hit in guest.search("wifi")] == [proposal.id]
    assert (member.search("wifi"), member.stats().proposals) == ([], 1)
    with pytest.raises(NotAllowedError):
        guest.confirm(proposal.id)
    assert member.confirm(proposal.id).confirmed
    assert len(member.search("wifi")) == 1


def test_an_agent_changes_its_own_memory_but_only_proposes_for_a_persons(views):
    agent, member = views("kiro", "agent"), views("ana")
    own, theirs = (
        agent.save("The cache is cold"),
        member.save("Deploys go out on Tuesdays", key="day"),
    )

    assert agent.update(own.id, "The cache is warm").version == 2
    proposal = agent.save("Deploys go out on Fridays", key="day")
    assert (proposal.proposed, proposal.amends) == (True, theirs.id)
    assert member.get(theirs.id).content == "Deploys go out on Tuesdays"
    standing = member.confirm(proposal.id)
    assert (standing.id, standing.content, standing.version) == (theirs.id, proposal.content, 2)
    assert len(agent.list()) == 2


def test_members_correct_but_only_the_author_or_an_admin_forgets(views):
    author, other = views("ana"), views("bia")
    first, second = author.save("one"), author.save("two")

    assert other.update(first.id, "uno").version == 2
    assert [version.author for version in other.history(first.id)] == ["ana", "bia"]
    with pytest.raises(NotAllowedError, match="author or an admin"):
        other.forget(first.id)
    author.forget(first.id)
    views("root", "admin").forget(second.id, purge=True)
    assert other.list() == []


def test_settings_take_an_admin_keep_their_ranges_and_layer_by_channel(ws, views):
    with pytest.raises(NotAllowedError):
        views("ana").configure("language", "en")
    refused = {
        ("proactive_min_chars", "199", None): "from 200",
        ("similarity_threshold", "nan", None): "from 0.1 to 0.9",
        ("langauge", "en", None): "Did you mean language",
        ("admins", "ana", None): "ids like",
        ("embedding_model", "native", "slack:C1"): "whole workspace",
    }
    for (name, value, channel), cause in refused.items():
        with pytest.raises(SettingError, match=cause):
            ws.configure(name, value, channel=channel)

    assert ws.configure("similarity_threshold", "0,55") == 0.55
    ws.configure("capture_retention_days", 30)
    ws.configure("capture_retention_days", "none", channel="slack:C1")
    assert ws.settings(channel="slack:C1")["capture_retention_days"] is None
    assert ws.reset("capture_retention_days", channel="slack:C1") == 30
