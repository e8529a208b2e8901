"""Alerts, with the real libraries losing their connection."""

from contextlib import closing, contextmanager

from aiohttp import web

from memory_core.config import Config
from memory_core.runtime import Runtime
from tests.support.loopback import eventually
from tests.support.spells import let_pass
from tests.support.team import Team


@contextmanager
def down(server):
    """Its port refuses connections, and those that are open are dropped."""

    async def hang_up():
        (site,) = server._runner.sites
        await site.stop()
        for connection in server._runner.server.connections:
            connection.force_close()

    server.run(hang_up())
    yield
    server.run(web.TCPSite(server._runner, "127.0.0.1", server.port).start())


def test_slack_hears_of_discords_outage_and_discord_once_it_is_back(
    slack, discord, tmp_path, sqlite_url
):
    dora = discord.add_user("dora", "admin")
    ops = discord.add_channel("ops", [dora])
    config = Config(database_url=sqlite_url, embedding_model="native")
    with (
        Team(slack, tmp_path, sqlite_url, **discord.environment) as team,
        closing(Runtime(config)) as runtime,
    ):
        typed = f"admin_channel <#{team.board}|board>"
        assert "is now `#board`" in team.asks(team.ana, "config", typed).text
        discord.command(dora, ops, "config", f"admin_channel <#{ops}>")
        assert "is now `#ops`" in eventually(lambda: discord.said)[0].text
        workspaces = runtime.workspaces().values()

        def once_all(are, minutes):
            for ctx in workspaces:
                eventually(lambda ctx=ctx: any(map(are, ctx.health.spells().values())))
                let_pass(ctx, minutes)

        with down(discord):
            once_all(lambda spell: spell.part == "platform:discord", 3)
            alert = team.hears("I can't connect to Discord")
            once_all(lambda spell: spell.told, 0)
        once_all(lambda spell: spell.worked_at, 5)

        relief = team.hears("I had lost Discord")
        (back,) = eventually(lambda: discord.said[1:])
        assert slack.said[1:] == [alert, relief]
        assert (alert.channel, alert.to, back.channel, back.to) == (team.board, None, ops, None)
        assert "Fiquei sem conexão com o Discord" in back.text
