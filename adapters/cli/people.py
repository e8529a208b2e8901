"""Reads an argument that names a person, a bot or a token."""

from typing import TYPE_CHECKING

from memory_core.errors import InvalidInputError

if TYPE_CHECKING:
    from memory_core.context import Context


def identity(ctx: "Context", typed: str) -> str:
    from memory_core import identities
    from memory_core.admin import people
    from memory_core.text.terms import fold

    typed = typed.strip()
    known = people.known(ctx)
    if given := identities.from_typed(typed):
        # The id of someone unknown stands: what they said may yet be imported or backfilled.
        alike = [one.identity for one in known if one.identity.lower() == given.lower()]
        return alike[0] if len(alike) == 1 else given
    name = fold(typed.removeprefix("@"))
    found = {
        one.identity
        for one in known
        if name in (fold(one.name), fold(identities.id_of(one.identity)))
        if not one.identity.startswith("relembra:")
    }
    # A personal token goes by its owner's name, and is theirs.
    found -= set(map(identities.of_token, found))
    if len(found) == 1:
        return found.pop()
    cause = (
        f"Several have that name. Give one of {', '.join(sorted(found))}."
        if found
        else f"There is nobody called {typed[:100]!r}. Give their id, like slack:U123."
    )
    raise InvalidInputError("person", "range", cause)
