"""CPF and card numbers, and the short codes that go with a card or a sign-in."""

import re
from collections.abc import Iterator

from memory_core.redaction.patterns import Span, lazy

_DIGITS = lazy(r"\d{3}")
# Each is quick to compile and to run, and matches wherever the full patterns below would.
_LONG_NUMBER = lazy(r"\d(?:[ .-]?\d){10}")
_NEAR_A_CODE = lazy(r"(?:cv[vc]|pin(?![a-z])|otp|(?:y|fa|ss)\ code|código).{0,100}\d{3}")
_CPF = lazy(r"(?<![\w./-])(?:\d{3}\.\d{3}\.\d{3}-\d\d|\d{9}-?\d\d)(?![\w/-]|\.\d)")
_CPF_WORD = lazy(r"cpf", re.IGNORECASE)
_CARD = lazy(
    r"""(?<![\w./-])(?<!\d{4}\ )(?=[3-6]|2[2-7])
    (?: \d{4}([ .-])(?:\d{4}\1\d{4}\1\d{4}|\d{6}\1\d{4,5}) | \d{13,16} )
    (?![\w/-]|\.\d|\ \d{4}\b)"""
)
_CARD_WORD = lazy(r"cart[aã]o|card|cr[eé]dit|d[eé]bit|visa|master|amex|\b(?:elo|cc)\b", re.I)
_NAMING_REACH = 40
_CODE = lazy(
    r"""(?: (?<![a-z])(?:cvv2?|cvc2?|código\ de\ segurança|security\ code)
            ["'*]{0,2}(?:\ é|\ is)?[ :="'*`]{1,6} (\d{3,6})
          | (?: (?<![a-z])(?:pin|otp)(?:[ _]code)? | (?:2fa|mfa|access)\ code
              | código\ d[aeo]\ (?:acesso|2fa) )
            (?: (?:\ (?:for|of|to|d[aeo])(?:\ [\w-]{1,20}){1,3}?)? ["'*]{0,2}(?:\ é|\ is|\ ?[:=])
              | (?-i:(?<=PIN)) )
            [ "'*`]{0,4} (\d{4,8}) )
        (?![\w-]|[.,]\d|\ (?:digit|dígit|char|second|segundo))""",
    re.IGNORECASE,
)


def spans(text: str, folded: str) -> Iterator[Span]:
    if not _DIGITS.search(text):
        return
    if _LONG_NUMBER.search(text):
        yield from _cpfs_and_cards(text)
    if _NEAR_A_CODE.search(folded):
        yield from (match.span(match.lastindex or 0) for match in _CODE.finditer(text))


def _cpfs_and_cards(text: str) -> Iterator[Span]:
    """Each takes two signs of three: check digits, punctuation, a naming word."""
    for pattern, naming, checks in ((_CPF, _CPF_WORD, _is_cpf), (_CARD, _CARD_WORD, _passes_luhn)):
        for match in pattern.finditer(text):
            digits = [int(char) for char in match.group() if char.isdigit()]
            punctuated = len(match.group()) - len(digits) > 1
            named = naming.search(text, max(0, match.start() - _NAMING_REACH), match.start())
            if checks(digits) + punctuated + bool(named) >= 2 and len(set(digits)) > 1:
                yield match.span()


def _is_cpf(digits: list[int]) -> bool:
    return all(
        sum(digit * (size + 1 - place) for place, digit in enumerate(digits[:size])) * 10 % 11 % 10
        == digits[size]
        for size in (9, 10)
    )


def _passes_luhn(digits: list[int]) -> bool:
    doubled = (sum(divmod(2 * digit, 10)) for digit in digits[-2::-2])
    return (sum(digits[::-2]) + sum(doubled)) % 10 == 0
