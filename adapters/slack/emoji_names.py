"""Slack sends each emoji as its name, like `:tada:`. A team's own have no character."""

import re

import emoji

from bot.events import plain_emoji
from memory_core.text.plain import outside_code

# Within a word, a path or an address, as in `cache:key:{id}` or `fe80::a:b:1`, a name is no emoji.
_RUN = re.compile(
    r"<[^<>]*+>|(?<![^\s*_~(\[\"“;.,!?])"
    r"(?P<names>(?::[a-z0-9_+-]{1,80}+:)++)(?![^\W_]|[:/{$])"
)
_NAME = re.compile(r":([^:]+):")
_FIRST_TONE, _FIRST_LETTER = ord("\N{EMOJI MODIFIER FITZPATRICK TYPE-1-2}"), ord("🇦")
# Where Slack's names part from Unicode's and GitHub's, which the library has.
_PREFIXES = (("", ""), ("large_", ""), ("male_", "man_"), ("female_", "woman_"))


def shown(mrkdwn: str) -> str:
    return outside_code(mrkdwn, lambda prose: _RUN.sub(_run, prose))


def _run(match: re.Match[str]) -> str:
    if not match["names"]:
        return match[0]
    pieces: list[str] = []
    for name in _NAME.findall(match["names"]):
        tone = re.fullmatch(r"skin-tone-([2-6])", name)
        if tone and pieces and not pieces[-1].endswith(":"):
            base, rest = pieces[-1][0], pieces[-1][1:].removeprefix("\N{VARIATION SELECTOR-16}")
            pieces[-1] = base + chr(_FIRST_TONE + int(tone[1]) - 2) + rest
        else:
            pieces.append(character(name) or f":{name}:")
    return "".join(pieces)


def character(name: str) -> str | None:
    if country := re.fullmatch(r"flag-([a-z]{2})", name):
        flag = "".join(chr(_FIRST_LETTER + ord(letter) - ord("a")) for letter in country[1])
        return flag if emoji.is_emoji(flag) else None
    joined = name.replace("-", "_")
    others = (new + joined.removeprefix(old) for old, new in _PREFIXES if joined.startswith(old))
    found = (emoji.emojize(f":{one}:", language="alias") for one in (name, *others))
    return next(filter(emoji.is_emoji, found), None)


def of_reaction(name: str) -> str:
    """A reaction's name may end in a skin tone, like `+1::skin-tone-3`. Empty for a team's own."""
    return plain_emoji(character(name.partition("::")[0]) or "")


def name_of(symbol: str) -> str:
    return emoji.demojize(symbol, language="alias").strip(":")
