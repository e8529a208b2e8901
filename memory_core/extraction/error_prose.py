"""Where an error quoted in a sentence ends and the writer's own words resume."""

import re
from itertools import takewhile

from memory_core import lazy_re

# An error's wording is told from this many of its first words.
OPENING_WORDS = 3
# Talk resumes within a sentence's length of the error's start, or not at all.
MAX_SENTENCE = 2000

_CHAT = lazy_re.compile(
    r"""(?<![\w'./-])(?:
        any(?:one|body|\ ideas?|\ clues?)|(?:has|have|did|does|can)\ (?:any|some)(?:one|body)
      | (?:can|could|did|do|have)\ you\b(?!\ (?:mean|forget))|(?-i:I)(?:'m|'ve)?(?=\ )|we(?=[ '])
      | (?<!try\ )again|since\ (?:this|last|yesterday|the\ (?:last|deploy)|\d\w*)
      | today|yesterday|this\ (?:morning|afternoon|week)|last\ night
      | every\ time|all\ day|(?:right\ )?now\W*$|(?:on|in)\ (?:staging|prod|production|ci|my)
      | lol|wtf|btw|pls|thanks|help\W*$|what(?:'s|\ does|\ is)|how\ (?:do|can)
      | algu[eé]m|alguma\ ideia|de\ novo|desde|hoje|ontem|toda\ (?:vez|hora)|aqui|agora|kk+|pessoal
      | (?:em|no|na)\ (?:staging|prod|produção|homologação|ci|meu|minha)|o\ que|t[aáô]|pra|eu
    )(?![\w'/-])""",
    re.VERBOSE | re.IGNORECASE,
)
_BREAK = lazy_re.compile(r" (?:[—–]|--) | :[a-z_+]+:| <?@\w| [\U0001f300-\U0001faff]|\.\.\. ")
_KEY_ERROR = lazy_re.compile(r"KeyError: '[^']{0,300}'(?!\w)")
_WORDS = lazy_re.compile(r"""(?<!\w)(?:'[^']{0,300}'|"[^"]{0,300}"|`[^`]{0,300}`)\S*|\S+""")
_PORTUGUESE = frozenset(
    """ao aos com da das de depois deu dando em esse essa isso mas na nas nos não o os para por
    quando que recebi sempre tomando um uma é""".split()
)
# Portuguese too, but only where English would not have them.
_SHARED = frozenset(["no", "do", "e"])
_BEFORE_ENGLISH_NO = frozenset("has have had is are was with but and or found got".split())
_LINKS = frozenset("after and at but during for from in on so when whenever which while".split())
_CLAUSES = frozenset("when whenever but so after while which".split())
_AFTER_CLAUSE = frozenset("the running trying deploying upgrading it i we my our you".split())
_VALUE_ENDS = ("'", ")", "Exception")
_DETERMINERS = frozenset("the my our".split())


def is_talk(text: str) -> bool:
    """Tell whether a line reads as a person's words rather than a program's."""
    return text.endswith("?") or bool(_CHAT.search(text[:MAX_SENTENCE]))


def without_talk(error: str, lead: str) -> str:
    """Return `error` without what the writer added after it. `lead` is what came before it."""
    if key := _KEY_ERROR.match(error):
        return key[0]
    words = list(_WORDS.finditer(error[:MAX_SENTENCE]))
    texts = [word[0] for word in words]
    body = next((at + 1 for at, word in enumerate(texts) if word.endswith(":")), 0)
    is_english = not _opens_in_portuguese(texts[body:])
    in_portuguese = is_english and _is_portuguese(f"{lead} {error[:MAX_SENTENCE]}".split())
    in_sentence = bool(lead.strip()) or is_talk(error)
    for at in range(body + 1, len(words)):
        start = words[at].start()
        if (
            _CHAT.match(error, start)
            or _BREAK.match(error, start - 1)
            or (in_sentence and in_portuguese and _turns_portuguese(texts, at))
            or (in_sentence and _starts_remark(texts, at))
        ):
            return _without_link(texts[:at])
    return error.strip()


def _is_portuguese(words: list[str]) -> bool:
    return any(word.lower() in _PORTUGUESE or re.search("[áãçéêíóôõú]", word) for word in words)


def _opens_in_portuguese(words: list[str]) -> bool:
    opening = list(takewhile(lambda word: not _is_value(word), words[:OPENING_WORDS]))
    return _is_portuguese(opening)


def _is_value(word: str) -> bool:
    return word[0] in "'\"`" or word[0].isdigit() or word.rstrip(",.").endswith(_VALUE_ENDS)


def _turns_portuguese(words: list[str], at: int) -> bool:
    if words[at] not in _SHARED:
        return words[at] in _PORTUGUESE
    if words[at - 2 : at] == ["not", "found"]:
        return True
    return words[at - 1] not in _BEFORE_ENGLISH_NO and not words[at - 1].endswith((":", ","))


def _starts_remark(words: list[str], at: int) -> bool:
    word, following = words[at], words[at + 1 : at + 2]
    if word == "since" or (words[at - 1].endswith(".") and word[0].isalpha()):
        return True
    if word not in _LINKS or not following:
        return False
    if word in _CLAUSES and following[0].lower() in _AFTER_CLAUSE:
        return True
    rest = words[at + 1 :]
    if any(map(_is_value, rest[:OPENING_WORDS])) or not following[0].islower():
        return False
    return _is_value(words[at - 1]) or (word in ("in", "on") and following[0] in _DETERMINERS)


def _without_link(words: list[str]) -> str:
    while len(words) > 1 and words[-1] in _LINKS | {"-", "quando", "e", "mas"}:
        words.pop()
    return " ".join(words).rstrip(",;")
