"""Reads a mention as a command if it plainly is one, and otherwise as a question."""

import re
from collections.abc import Callable

from bot.commands import arguments
from bot.commands.catalogue import COMMANDS
from bot.commands.save import RECALLING_VERBS, SUMMING_VERBS
from bot.commands.spec import Spec
from bot.dispatch import dictation
from memory_core.text import stopwords
from memory_core.text.terms import fold

QUESTION = "?"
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
_THAT = re.compile(
    r"(?:[\s,]+(?:a[ií]|aqui|pra mim|por favor|please))*\s+(?:that|(?:de )?que|q)\s+", re.IGNORECASE
)
_GUIDANCE = re.compile(
    r"(?:and |e )?(?:focus|foc[aoq]|mention|mencion|inclu|with\b|com\b|what we |o que )",
    re.IGNORECASE,
)
_QUESTION_MARK = re.compile(r"\?[!)]*(?:\s|$)|, ?(?:right|n[eé]|certo)\W*$", re.IGNORECASE)
_LINK = re.compile(r"<?(https?://[^\s>]+)")
_VERBS = {alias: spec for spec in COMMANDS for alias in (spec.name, *spec.aliases)}


def parse(
    text: str,
    prefix: str,
    *,
    in_thread: bool,
    is_chat_link: Callable[[str], object] = bool,
    from_agent: bool = False,
) -> tuple[str, str]:
    """Return a command's name and its arguments, `NOTE` and its text, or `QUESTION` and it."""
    verb, rest, is_request = _split(text, prefix)
    spec, question = _VERBS.get(verb), (QUESTION, text.strip(" ,:;"))
    if spec is None:
        return question
    # An agent that names a command means it.
    if from_agent and verb == spec.name and rest[:1] == " " and not rest.endswith("?"):
        given = rest.strip()
        if spec.name == "update" and arguments.split_id(given):
            return spec.name, given
        if spec.name == "save":
            return _saving(verb, rest, in_thread=in_thread) or (spec.name, given)
    if spec.name == "save":
        rest = " " + arguments.without_courtesy(rest.rstrip("? ") if is_request else rest)
        if (link := _LINK.search(rest)) and verb in SUMMING_VERBS and not is_chat_link(link[1]):
            return question
        return _saving(verb, rest, in_thread=in_thread) or question
    if spec.writes and not is_request and _QUESTION_MARK.search(arguments.without_courtesy(rest)):
        return question
    given = spec.tidy(rest.lstrip(",:.!?").strip())
    return (spec.name, given) if spec.parses(given) and _is_plain(spec, given) else question


def writing_command(text: str, prefix: str) -> str | None:
    """The command that would write, if the mention opens with one of its verbs."""
    spec = _VERBS.get(_split(text, prefix)[0])
    return spec.name if spec and spec.writes else None


def _split(text: str, prefix: str) -> tuple[str, str, bool]:
    """Its verb, what follows, and whether it is a request that only looks like a question."""
    found = _OPENING.fullmatch(text)
    assert found is not None
    verb = fold(found["verb"]).removeprefix(f"{prefix}-")
    return verb or ("" if found["rest"] else "help"), found["rest"], bool(found["request"])


def _saving(verb: str, rest: str, *, in_thread: bool) -> tuple[str, str] | None:
    pointer = _POINTER.match(rest)
    assert pointer is not None
    talk, after = pointer["talk"] or "", rest[pointer.end() :].strip()
    # These also recall, or greet, so they need more than themselves to be an order.
    is_ambiguous = verb in RECALLING_VERBS or verb == "salve"
    if not after.strip(".!? "):
        is_asked = "?" in after and (is_ambiguous or not talk)
        return None if is_asked or (is_ambiguous and not talk) else ("save", "")
    if after.startswith(":") and not (is_ambiguous and after.endswith("?")):
        if verb in SUMMING_VERBS or " " in talk:
            return ("save", after[1:].strip()) if in_thread else None
        return _note(after[1:].strip())
    if _QUESTION_MARK.search(after) or dictation.ends_asking(after):
        return None
    if _LINK.match(after):
        return "save", after
    guides = _GUIDANCE.match(after := after.lstrip(",.;-–— "))
    if in_thread and (guides or (" " in talk and rest[pointer.end()] in ",.;")):
        is_order = talk or not (is_ambiguous or verb in SUMMING_VERBS)
        return ("save", after) if is_order else None
    return None if verb in SUMMING_VERBS else _dictated(verb, rest, in_thread=in_thread)


def _dictated(verb: str, rest: str, *, in_thread: bool) -> tuple[str, str] | None:
    if that := _THAT.match(rest):
        text = rest[that.end() :]
        is_sure = verb.startswith("anot") or dictation.follows_conjunction(text)
        return (NOTE, text) if is_sure else None
    text = re.sub(r"^(?:[,.!-]*+\s)*+(?:(?:a[ií]|aqui)\b[\s,]*)?", "", rest)
    if verb.startswith("anot"):
        return None if dictation.asks(text) else _note(text)
    if verb == "remember":
        return _note(text) if dictation.is_present_fact(text) else None
    # "Salvar rascunho não funciona" is about saving.
    if verb in ("salvar", "guardar") and text[:1].islower() and dictation.is_negated(text):
        return None
    if verb in RECALLING_VERBS or verb == "salve" or not dictation.is_dictated(text):
        return None
    # As the slash command does, which Slack does not allow in a thread.
    return ("save", text) if in_thread and verb.startswith("sa") else _note(text)


def _note(text: str) -> tuple[str, str]:
    return (NOTE if text and not _LINK.match(text) else "save"), text


def _is_plain(spec: Spec, given: str) -> bool:
    """A number or a setting's name may open an ordinary sentence: "update 3 people on it"."""
    if spec.name == "update" and (found := arguments.split_id(given)) and found[1]:
        if not (bare := re.match(r"([0-9]+)\s", given)) or dictation.is_dictated(found[1]):
            return True
        return not (dictation.asks(found[1]) or dictation.is_counted(bare[1], found[1]))
    if spec.name == "config" and not re.search(r"[=\"“]", given):
        value = [fold(word) for word in given.split()[1:] if not word.startswith(("#", "<"))]
        is_prose = len(value) > 1 and not stopwords.ALL.isdisjoint(value)
        return not (is_prose or dictation.asks(" ".join(value)))
    return True
