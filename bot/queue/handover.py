"""Passes jobs on between short-lived bots, each with a route of its own, as in the terminal."""

from datetime import timedelta
from uuid import uuid4

from bot.installation import Routes
from memory_core.context import Context
from memory_core.store.queue import jobs

_LEFT_OVER = "left-over"
_ABANDONED = timedelta(minutes=2)


def new_route(platform: str) -> str:
    return f"{platform}/{uuid4().hex}"


def take_over(ctx: Context, platform: str, routes: Routes) -> None:
    """Take what earlier bots left or abandoned, and what awaits the platform at large."""
    with ctx.db.write(None) as connection:
        jobs.adopt(connection, f"{platform}/{_LEFT_OVER}", routes.main)
        jobs.adopt(connection, f"{platform}/", routes.main, overdue=_ABANDONED)
        jobs.reroute(connection, platform, routes.main)
        jobs.revive(connection, [routes.main])


def leave(ctx: Context, platform: str, routes: Routes) -> None:
    """Leave what is undone for the next one."""
    with ctx.db.write(None) as connection:
        jobs.adopt(connection, routes.main, f"{platform}/{_LEFT_OVER}")
