"""Slack, a closed Discord server, an MCP client and two laptops, each a process of its own."""

import re
import shlex

from tests.support.agent import over_http
from tests.support.discord_server import GUILD
from tests.support.editor import Editor
from tests.support.loopback import eventually
from tests.support.process import relembra
from tests.support.repositories import Repository
from tests.support.team import Team

DECISION = "Checkout totals are rounded half to even"
SECRET = "Checkout totals hide the quokka layoffs"


def trace(root):
    return (
        f'Traceback (most recent call last):\n  File "{root}/cart.py", line 3, in total\n'
        "    return item[key]\nKeyError: 'price'"
    )


def laptop(home, repository, install, monkeypatch):
    machine = {"HOME": str(home)}
    machine |= {f"XDG_{kind}_HOME": str(home / kind) for kind in ("CONFIG", "DATA", "CACHE")}
    monkeypatch.chdir(repository.root)
    done = relembra(*install, **machine)
    assert done.returncode == 0, done.stderr
    return Editor(repository.root, **machine)


async def test_what_one_learns_reaches_the_others_and_nothing_private_does(
    slack, discord, tmp_path, database_url, monkeypatch
):
    config = tmp_path / "config.toml"
    config.write_text(f'[workspaces]\n"discord:{GUILD}" = "default"\n')
    dora = discord.add_user("dora", "guest")
    support = discord.add_channel("support", [dora])
    shop = Repository.create(tmp_path / "shop", remote="git@example.com:acme/shop.git")
    shop.commit("Start", "cart.py", "tax.py")
    clone = shop.clone(tmp_path / "far" / "loja")
    clone.git("remote", "set-url", "origin", "https://example.com/acme/shop")
    both = discord.environment | {"RELEMBRA_CONFIG": str(config)}

    with Team(slack, tmp_path, database_url, **both) as team:
        url = team.server.url.removesuffix("/healthz")
        team.ws.configure("members", "*")
        team.asks(team.bruno, "save", DECISION, team.backend)
        team.asks(team.ana, "save", SECRET, team.board)
        team.ws.brain.resolve(trace("/hr"), note=SECRET, channel=f"slack:{team.board}")

        # Ana can read the private channel, but did not grant it to her agent.
        installs = [
            shlex.split(re.search(r"install .*rlb_\w+", team.asks(person, "connect").text)[0])
            for person in (team.ana, team.carla)
        ]
        for install in installs:
            assert install[-2] == "--token"
            assert team.server.url.startswith(install[install.index("--url") + 1] + "/")

        async with over_http(url, installs[0][-1]) as agent:
            found = await agent.calls("memory_search", query="how are checkout totals rounded?")
            assert DECISION in found
            await agent.is_refused("memory_get", id=2)

        first = laptop(tmp_path / "first", shop, installs[0], monkeypatch)
        assert first.fails("pytest", trace(shop.root)) == ""
        first.edits("tax.py")
        first.runs("pytest", "1 passed")
        first.stops()

        thread = discord.start_thread(support, discord.post(dora, support, "The cart is down"))
        discord.post(dora, support, f"I get this:\n```\n{trace('/srv/app')}\n```", thread)
        (hint,) = eventually(lambda: [s for s in discord.said if "fixed before" in s.text])
        assert (hint.thread, "tax.py" in hint.text, "ana-agent" in hint.text) == (
            thread,
            True,
            True,
        )

        second = laptop(tmp_path / "second", clone, installs[1], monkeypatch)
        injected = second.fails("make test", trace(clone.root))
        briefed = second.prompts("How are the checkout totals rounded?")
        second.stops()
        assert ("Files: tax.py" in injected, DECISION in briefed) == (True, True)

        searched = len(discord.said)
        discord.command(dora, support, "search", "checkout totals")
        assert DECISION in eventually(lambda: discord.said[searched:])[0].text
        for text in (found, injected, briefed, *(said.text for said in discord.said)):
            assert "quokka" not in text and "board" not in text
        assert discord.faults == []
