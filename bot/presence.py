"""Whether someone is still in the team. What a platform says is kept for those that can't ask."""

from contextlib import suppress
from functools import partial

from bot.events import Place
from bot.installation import Installation
from bot.platform import Platform, PlatformError
from memory_core import identities
from memory_core.context import Context
from memory_core.store.chat import people
from memory_core.store.chat.people import Person


def is_present(ctx: Context, platform: Platform | None, server: str, person: Person) -> bool:
    """Call it before writing. Where the platform can't tell, its last word stands."""
    name, user = identities.split(person.identity)
    if (
        platform
        and platform.name == name
        and platform.ready
        and (server := person.server or server)
    ):
        with suppress(PlatformError):
            has_left = platform.access(user, Place(server, ""), among=frozenset()).left
            if has_left != person.has_left:
                ctx.db.after_commit(partial(note, ctx, person.id, has_left=has_left))
            return not has_left
    return not person.has_left


def is_here(installation: Installation, person: Person) -> bool:
    return is_present(installation.ctx, installation.platform, installation.server, person)


def note(ctx: Context, actor_id: int, *, has_left: bool) -> None:
    with ctx.write() as connection:
        people.set_left(connection, actor_id, has_left=has_left)
