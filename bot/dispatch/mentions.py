"""Reads a mention as a command if it plainly is one, and otherwise by what it seems to ask."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from bot.commands import arguments
from bot.commands.catalogue import COMMANDS
from bot.commands.save import RECALLING_VERBS
from bot.commands.spec import Spec
from memory_core.conversation import intents, reader
from memory_core.conversation.intents import SAVES, Guess, Intent
from memory_core.text import stopwords
from memory_core.text.terms import fold

# Words to be saved by themselves, wherever they are said.
NOTE = "note"

_OPENING = re.compile(
    r"""[\s,:;!-]*(?:(?:por\ favor|pf|pfv|please|pls|hey|hi|oi|ok|just
      |(?P<request>(?:você\ |voce\ |vc\ )?pode(?:ria)?|(?:can|could|would)\ you))\b[\s,]*)*
      /?(?P<verb>[^\s,:.!?]*)(?P<rest>.*)""",
    re.IGNORECASE | re.VERBOSE | re.DOTALL,
)
# What points at the talk itself, or only softens the verb.
_POINTER = re.compile(
    r"""(?:[\s,]*(?:(?P<talk>(?:(?:this|that|the|our|es[st][ae]|[ao]|noss[ao])\ )?(?:whole\ )?
      (?:thread|conversation|discussion|chat|message|decision|summary
        |conversa|discuss[aã]o|papo|mensagem|decis[aã]o|resumo)(?:\ toda)?
      |this|that|it|everything|all(?:\ of)?|the\ above|is[st]o|es[st][ae]|tudo)
      |a[ií]|aqui|here|pra\ (?:mim|gente|n[oó]s|depois)|for\ (?:me|us|later)|pf|por\ favor|please
      |(?:to|in)\ memory|na\ mem[oó]ria)(?![\w-])){0,6}""",
    re.IGNORECASE | re.VERBOSE,
)
_LEAD_IN = re.compile(
    r"(?:[\s,]+(?:a[ií]|aqui|pra mim|por favor|please)\b)*+"
    r"(?:(?P<that>\s+(?:that|(?:de )?que|q)\s+)|(?:[,.!-]*+\s)*+)",
    re.IGNORECASE,
)
_QUESTION_MARK = re.compile(r"\?[!)]*(?:\s|$)|, ?(?:right|n[eé]|certo)\W*$", re.IGNORECASE)
_CODE = re.compile(r"^[`\"“]|[/_=]\w|^\.\w")
_LINK = re.compile(r"<?(https?://[^\s>]+)")
# A number that may count what follows it, or be a year.
_COUNT = re.compile(r"[0-9]+\s+(?:[a-zà-ú]+s|people|person|pessoa)|(?:19|20)\d\d\s+[a-zà-ú]+")
_SUMMING_VERBS = ("summarize", "resume", "resumir", "resuma")
_VERBS = {alias: spec for spec in COMMANDS for alias in (spec.name, *spec.aliases)}
# These may open with a command's verb and mean something else: "show the open items", "show, vlw".
_BEYOND_A_VERB = (
    Intent.RECAP,
    Intent.OPEN,
    Intent.EXPERT,
    Intent.SEEN,
    Intent.SUM_UP,
    Intent.THANKS,
)
# After a verb of saving, the chances from which it is obeyed, and from which a save is offered.
_ENOUGH, _WORTH_OFFERING = 0.7, 0.25


@dataclass(frozen=True, slots=True)
class Order:
    """A command's name and its arguments, or `NOTE` and its text."""

    name: str
    text: str


def parse(
    text: str,
    prefix: str,
    *,
    in_thread: bool,
    after_answer: bool = False,
    encode: reader.Encoder | None = None,
    from_agent: bool = False,
    is_chat_link: Callable[[str], bool] = lambda _: False,
) -> Order | Guess:
    """Only an `Order` writes. A guess at a save or a correction is for offering it."""

    def guessed(said: str = text) -> Guess:
        return intents.read(said, encode, in_thread=in_thread, after_answer=after_answer)

    verb, rest, is_request = _split(text, prefix)
    if verb in _SUMMING_VERBS and not is_request:
        found = _summing(rest, is_chat_link, in_thread=in_thread, from_agent=from_agent)
        if found:
            return found
    if (spec := _VERBS.get(verb)) is None:
        guess = guessed()
        is_sure = guess.intent == Intent.SAVE and guess.is_sure and in_thread
        return Order("save", "") if is_sure else guess
    # An agent that names a command means it.
    is_meant = from_agent and verb == spec.name and rest[:1] == " " and not rest.endswith("?")
    if spec.name == "save":
        rest = " " + arguments.without_courtesy(rest.rstrip("? ") if is_request else rest)
        found = _spelled_out(verb, rest, in_thread=in_thread)
        if found is None and (is_meant or _is_set_off(verb, rest)):
            return _dictated(verb, rest, in_thread=in_thread)
        return found or _saving(verb, rest, guessed(verb + rest), in_thread=in_thread)
    if is_meant and spec.name == "update" and arguments.split_id(rest):
        return Order(spec.name, rest.strip())
    if spec.writes and not is_request and _QUESTION_MARK.search(arguments.without_courtesy(rest)):
        return guessed()
    given = spec.tidy(rest.lstrip(",:.!?").strip())
    if not spec.parses(given) or not _is_plain(spec, text, given, encode):
        return guessed()
    if verb != spec.name and given and not (spec.writes or arguments.is_id(given)):
        guess = guessed()
        if guess.intent in _BEYOND_A_VERB and guess.is_sure:
            return guess
    return Order(spec.name, given)


def writing_command(text: str, prefix: str) -> str | None:
    """The command that would write, if the mention opens with one of its verbs."""
    spec = _VERBS.get(_split(text, prefix)[0])
    return spec.name if spec and spec.writes else None


def _split(text: str, prefix: str) -> tuple[str, str, bool]:
    """Its verb, what follows, and whether it is a request that only looks like a question."""
    found = _OPENING.fullmatch(text)
    assert found is not None
    verb = fold(found["verb"]).removeprefix(f"{prefix}-")
    is_bare = not text.strip(" ,:;!-") or (not verb and not found["rest"] and found["request"])
    return "help" if is_bare else verb, found["rest"], bool(found["request"])


def _spelled_out(verb: str, rest: str, *, in_thread: bool) -> Order | None:
    """The forms that need no guess: the verb alone or with "this", a colon, or a link."""
    pointer = _POINTER.match(rest)
    assert pointer is not None
    talk, after = pointer["talk"] or "", rest[pointer.end() :].strip()
    # These also recall, or greet, so they need more than themselves to be an order.
    is_ambiguous = verb in RECALLING_VERBS or verb == "salve"
    if not after.strip(".!? "):
        is_asked = "?" in after and (is_ambiguous or not talk)
        return None if is_asked or (is_ambiguous and not talk) else Order("save", "")
    if after.startswith(":") and not (is_ambiguous and after.endswith("?")):
        return Order("save", after[1:].strip()) if " " in talk else _note(after[1:].strip())
    if _QUESTION_MARK.search(after):
        return None
    if _LINK.match(after):
        return Order("save", after)
    is_guided = in_thread and " " in talk and rest[pointer.end()] in ",.;"
    return Order("save", after.lstrip(",.; ")) if is_guided else None


def _summing(
    rest: str, is_chat_link: Callable[[str], bool], *, in_thread: bool, from_agent: bool
) -> Order | None:
    """As a command, the verb saves. In a person's sentence it asks for the gist: "resume aí"."""
    given = arguments.without_courtesy(rest).strip()
    if _QUESTION_MARK.search(given):
        return None
    if link := _LINK.match(given):
        return Order("save", given) if is_chat_link(link[1].partition("|")[0]) else None
    if not given.strip(".!"):
        return Order("save", "")
    if in_thread and (from_agent or given.startswith(":")):
        pointer = _POINTER.match(given)
        assert pointer is not None
        return Order("save", given[pointer.end() :].strip(" ,.;:!"))
    return None


def _is_set_off(verb: str, rest: str) -> bool:
    """A capital or code opens what is dictated: "save The office closes at six"."""
    is_plain = verb not in (*RECALLING_VERBS, "salve") and not _QUESTION_MARK.search(rest)
    first = [*rest.split(maxsplit=1), ""][0]
    return is_plain and (first.istitle() or bool(_CODE.search(first)))


def _saving(verb: str, rest: str, guess: Guess, *, in_thread: bool) -> Order | Guess:
    if _QUESTION_MARK.search(rest) or not rest.strip():
        return replace(guess, intent=Intent.QUESTION) if guess.intent in SAVES else guess
    if guess.intent == Intent.SAVE and guess.is_sure:
        pointer = _POINTER.match(rest)
        assert pointer is not None
        return Order("save", rest[pointer.end() :].strip(" ,.;")) if in_thread else guess
    if guess.intent == Intent.NOTE and guess.chance >= _ENOUGH:
        return _dictated(verb, rest, in_thread=in_thread)
    if guess.intent not in SAVES and guess.saving >= _WORTH_OFFERING:
        return replace(guess, intent=Intent.NOTE, chance=guess.saving)
    return guess


def _dictated(verb: str, rest: str, *, in_thread: bool) -> Order:
    lead_in = _LEAD_IN.match(rest)
    assert lead_in is not None
    text = rest[lead_in.end() :]
    # As the slash command does, which Slack does not allow in a thread.
    with_thread = in_thread and verb.startswith("sa") and not lead_in["that"]
    return Order("save", text) if with_thread else _note(text)


def _note(text: str) -> Order:
    return Order(NOTE if text and not _LINK.match(text) else "save", text)


def _is_plain(spec: Spec, text: str, given: str, encode: reader.Encoder | None) -> bool:
    """A number or a setting's name may open an ordinary sentence: "update 3 people on it"."""
    if spec.name == "update" and (bare := re.match(r"([0-9]+)\s+(\S+)", given)):
        if not _COUNT.fullmatch(bare[0]) or bare[2] in stopwords.ALL:
            return fold(bare[2]) not in stopwords.ASKING or bare[2].istitle()
        guess = intents.read(text, encode, in_thread=False, after_answer=True)
        return guess.intent == Intent.CORRECTION
    if spec.name == "config" and not re.search(r"[=\"“]", given):
        value = [fold(word) for word in given.split()[1:] if not word.startswith(("#", "<"))]
        is_prose = len(value) > 1 and not stopwords.ALL.isdisjoint(value)
        return not (is_prose or stopwords.ASKING.intersection(value[:1]))
    return True
