"""English text that remembers how it was made, so that a front end can say it in another language.

As with gettext, the English is the key of its translation. So a fixed text needs no marking, unless
it goes into another. A field named `detail` quotes a library's English, which translations omit.
"""

from collections.abc import Mapping
from typing import Self


class Phrase(str):
    """It is the English text. A value that is itself a phrase is translated with it."""

    template: str
    values: Mapping[str, object]

    def __str__(self) -> Self:
        """So that `str` of an error gives the phrase that it was raised with."""
        return self


def phrase(template: str, /, **values: object) -> Phrase:
    """`template` has the fields of `str.format`. With no values, it is taken as it is."""
    if isinstance(template, Phrase):
        return template
    made = Phrase(template.format(**values) if values else template)
    made.template, made.values = template, values
    return made


def listed(names: list[str], most: int) -> str:
    shown, more = ", ".join(names[:most]), len(names) - most
    return phrase("{shown} and {more} more", shown=shown, more=more) if more > 0 else shown
