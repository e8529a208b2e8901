import inspect
import random
import re

import pytest

from bot.commands import actions, admin, catalogue
from bot.events import Author, Click
from bot.outside import briefing
from memory_core import Viewer, Workspace
from memory_core.store.chat import directory
from tests.support.chat import Chat

CHANNELS = ["geral", "backend", "diretoria", "rh"]
PEOPLE = {"ana": "admin", "bia": "member", "caio": "member", "gus": "guest", "hal": "guest"}
WORDS = ["deploy", "salary", "merger", "postgres", "friday", "budget", "atlas", "vpn"]
ERROR = "KeyError: 'atlas' in atlas.py"


def test_a_private_decision_does_not_cross_channels(chat):
    chat.says(":private diretoria ana", ":as ana", ":in diretoria")
    assert "Only people in #diretoria" in chat.says(
        "/memory-save Decision: close the Recife office"
    )
    chat.says(":in backend", "/memory-save Decision: the office API uses Postgres", ":in geral")

    outsider = chat.says(
        ":as bia", "/memory-search office decision", "/memory-get office", "/memory-stats"
    )
    aloud = chat.says(":as ana", "@relembra what is the office decision?", "@relembra get 1")

    for said in (outsider, aloud):
        assert "Postgres" in said
        assert not re.search("Recife|diretoria|2 (results|memories)", said)
    assert "Recife" in chat.says("/memory-search office decision")


def test_a_guest_among_the_readers_narrows_a_public_answer(chat):
    chat.says(":in backend", "/memory-save The staging host is db-c", ":in geral")
    assert "db-c" in chat.says("@relembra staging host?")

    assert "db-c" not in chat.says(
        ":as gus guest", "/memory-search staging", ":as ana", "@relembra staging host?"
    )


def test_leaving_a_private_channel_ends_access_at_once(chat):
    chat.says(
        ":private rh ana bia", ":as bia", ":in rh", "/memory-save Raises land in March", ":in geral"
    )

    said = chat.says(
        ":private rh ana", "/memory-get 1", ":in rh", "/memory-search raises", "/memory-save x"
    )

    assert "March" not in said
    assert "only save to a channel that you can read" in said


def test_listing_a_guest_as_an_agent_opens_nothing_to_them(chat):
    chat.says(":in backend", "/memory-save The staging host is db-c", "/memory-config agents *")

    assert "db-c" not in chat.says(":in geral", ":as gus guest", "/memory-search staging")


def sentence(dice):
    return " ".join(dice.sample(WORDS, 3))


FOLLOW_UPS = (
    *("why?", "who decided that?", "when was that?", "and on Thursdays?", "tell me more"),
    *("that's wrong, it is db-d", "tl;dr"),
)


def commands(dice, hidden_text, hidden_channel):
    """Memory 1 and proposal 2 may be hidden; 3 to 8 are the same in both worlds."""
    ids = [1, 2, *dice.sample(range(3, 9), 2)]
    verbs = ("get", "history", "update", "forget", "share", "review")
    asked = [f"/memory-{verb} {n}" for verb in verbs for n in ids]
    asked += [f"/memory-update {n} {sentence(dice)}" for n in ids]
    asked += [f"/memory-{verb} {hidden_text}" for verb in ("search", "get", "save")]
    asked += [
        f"/memory-search {dice.choice(WORDS)} {extra}"
        for extra in ("", "page:2", f"in:{hidden_channel}")
    ]
    asked += [
        f"/memory-{rest}"
        for rest in ("stats", "stats here", "help", "save", "search category:fact")
    ]
    asked += [f"/memory-config language en #{hidden_channel}", "/memory-config"]
    asked += [
        f"@relembra {rest}" for rest in (f"{hidden_text}?", "get 1", "stats", f"save {hidden_text}")
    ]
    asked += [":press Open", ":press Undo", ":press Next", ":press Confirm", ":press Review"]
    asked += [f"/memory-fix {ERROR}", "/memory-files atlas", "/memory-connect revoke"]
    asked += [f"/memory-connect #{hidden_channel}", "/memory-review", "@relembra share 1"]
    asked += [f"/memory-privacy {what}" for what in ("", "list", "erase", "opt-out", "opt-in")]
    asked += [
        f"/memory-admin {verb} #{hidden_channel}" for verb in ("backfill", "open", "close", "erase")
    ]
    asked += [
        f"/memory-admin {rest.format(f'terminal:{name}')}"
        for rest in ("erase {}", "block {} 2020-01-01", "unblock {}")
        for name in PEOPLE
    ]
    asked += [
        f"/memory-digest {rest}"
        for rest in ("", "open", "decisions page:2", f"#{hidden_channel}", f"about {hidden_text}")
    ]
    asked += ["@relembra what did we decide this week?", "@relembra what's still open?"]
    asked += [
        f"@relembra {rest}"
        for rest in ("why?", "who said that?", "that's wrong", f"who knows about {hidden_text}?")
    ]
    asked += [f"/memory-admin digest #{hidden_channel}", ":press Tick items off", ":press Done"]
    asked += ["/memory-console sign-out", "@relembra console"]
    asked += ["/memory-admin block", ":press Share", ":press Reject"]
    dice.shuffle(asked)
    return asked


def forged(dice, rows):
    """Every button there is, aimed at what is hidden, whether or not it was ever shown."""
    found = []
    for name, press in (actions._READS | actions._WRITES).items():
        _, *parameters = inspect.signature(press).parameters
        for number in (1, 2):
            values = [str(rows.get(parameter, number)) for parameter in parameters]
            found.append((f"{name} {number}", ":".join([name, *values])))
    # These name a period and sections, which small numbers would leave empty.
    for name in ("digest", "open-items", "ticked-items"):
        found += [(f"{name} all", f"{name}:31:{where}:0:0:1") for where in (0, rows["channel_id"])]
    dice.shuffle(found)
    return found


def hide(chat, dice, text, channel, *, for_good):
    """An answer with a correction, a proposal and a fix. Its author may since have left."""
    names = dice.sample(sorted(PEOPLE), 2)
    author, guest = (
        Workspace(chat.ctx.seen_by(Viewer(f"terminal:{name}", role, [channel], name=name)))
        for name, role in zip(names, ("member", "guest"), strict=True)
    )
    author.save(
        "A first draft", question=f"{text}?", channel=channel, key="shared", category="decision"
    )
    author.update(1, f"**Decision**\n- ana: {text}\n\n**Open**\n- bia: Migrate {text}")
    guest.save(f"Rather {text}", channel=channel)
    if for_good:
        for memory_id in (1, 2):
            chat.ws.forget(memory_id, purge=True)
    else:
        author.brain.resolve(ERROR, files=["atlas.py"], note=text, channel=channel)
    return names[0]


def test_the_property_below_covers_every_command():
    asked = commands(random.Random(0), "text", "channel")

    for name in (*(s.name for s in catalogue.COMMANDS), *(f"admin {v.name}" for v in admin.VERBS)):
        assert any(line.startswith(f"/memory-{name}") for line in asked), name


def play(url, seed, *, with_hidden):
    dice = random.Random(seed)
    private = {name: dice.sample(sorted(PEOPLE), 2) for name in dice.sample(CHANNELS, 2)}
    outsiders = [name for name in PEOPLE if any(name not in who for who in private.values())]
    # Half the commands are an admin's.
    asker = "ana" if seed % 2 and "ana" in outsiders else dice.choice(outsiders)
    readable = [name for name in CHANNELS if asker in private.get(name, [asker])]
    here = dice.choice(readable)
    barred = [name for name in CHANNELS if name not in readable]
    barred += [
        name for name in CHANNELS if PEOPLE[asker] == "guest" and name not in (*private, here)
    ]
    hidden_channel, hidden_text = dice.choice(barred), sentence(dice)

    with Chat(url, workspace=f"{seed} {with_hidden}") as chat:
        chat.says(
            *(f":in {name}" for name in CHANNELS),
            *(f":as {p} {role}" for p, role in PEOPLE.items()),
        )
        chat.says(*(f":private {name} {' '.join(who)}" for name, who in private.items()))
        for name in PEOPLE:
            chat.says(f":as {name} {PEOPLE[name]}", ":in lobby", "hello")
        author = hide(
            chat, dice, hidden_text, f"terminal:{hidden_channel}", for_good=not with_hidden
        )
        for number in range(6):
            channel = dice.choice([None, *(f"terminal:{name}" for name in CHANNELS)])
            chat.ws.save(f"{sentence(dice)} {number}", channel=channel, key=f"k{number}")
        chat.says(f":as {asker} {PEOPLE[asker]}", f":in {here}")
        said = [(line, chat.says(line)) for line in commands(dice, hidden_text, hidden_channel)]
        with chat.ctx.read() as connection:
            where = (connection, chat.ctx.workspace_id)
            rows = {
                "channel_id": directory.find_channel(*where, f"terminal:{hidden_channel}").id,
                "actor_id": directory.find_actor(*where, f"terminal:{author}"),
            }
        asking = {"place": chat.session.place, "author": Author(asker, asker)}
        for label, action in forged(dice, rows):
            click = Click(**asking, id=label, responder="screen", action=action)
            said.append((label, chat.happens(click)))
        viewer = Viewer(f"terminal:{asker}", PEOPLE[asker], [f"terminal:{here}"])
        for query in (hidden_text, f"{sentence(dice)} now. Then {hidden_text} {sentence(dice)}."):
            said.append((query, briefing.context(chat.ctx.seen_by(viewer), query).text))
        for place in (f":in {here} asked", f":in {here}", ":dm"):
            said.append((place, chat.says(place, f"{hidden_text}?", ":press That's it")))
            chat.says(f"{hidden_text}\n{ERROR}")
            for line in ("seen this before?", f"{hidden_text}?", *FOLLOW_UPS, "get 1", *FOLLOW_UPS):
                said.append((line, chat.says(f"@relembra {line}")))
        in_private = [
            "home",
            "digest",
            "what's still open?",
            f"{hidden_text}?",
            f"search {hidden_text}",
            "get 1",
            "review",
            "stats",
        ]
        said += [(line, chat.says(line)) for line in in_private]
        return said


@pytest.mark.parametrize(
    "seed", [0, 1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 8))]
)
def test_no_command_changes_its_output_for_a_memory_that_the_asker_may_not_read(database_url, seed):
    without = play(database_url, seed, with_hidden=False)

    assert play(database_url, seed, with_hidden=True) == without
    assert sum(bool(said) for _, said in without) > 30
