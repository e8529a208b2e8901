"""Whether a message asks something, and what, once its pleasantries are left out.

It is run on every message, so it reads wording alone: nothing here is embedded.
"""

import re
from collections.abc import Iterator

from memory_core.conversation import linker, model
from memory_core.conversation.labels import Label
from memory_core.memo import memoised
from memory_core.model import Turn
from memory_core.text import sentences, stopwords, terms

_READ, _LONGEST, _MOST_SENTENCES = 4000, 1000, 12
_ASKS, _OPENS = Label.ASKS, len(Label)
# Logits: below the first, even a question's grammar is overruled; above the second, none is needed.
_UNLIKELY, _LIKELY = -2.0, 0.5
# "Did you restart it?" asks, but only within someone else's exchange. With a subject of one word,
# as in "which version?", that is likelier.
_FOLLOWS_UP, _FOLLOWS_UP_IF_SHORT = -5.0, -3.0
# A sentence needs so many words of substance to be understood without those around it.
_SELF_CONTAINED = 2

# Patterns are matched on folded text.
_AUXILIARY = r"(?:do|does|did|is|are|was|were|can|could|should|would|will|has|have|am)(?:n'?t)?"
_INTERROGATIVE = re.compile(
    rf"""(?:(?:so|and|but|also|e|mas|entao)\ )?(?:
        (?:how|what|where|when|why|which)(?:'?s|\ to|(?:\ \w+){{0,2}}?\ {_AUXILIARY})
      | who(?:'s|m|se)? | any(?:one|body|\ (?:idea|tip|way|chance|pointer|advice|clue)s?)
      | (?:is|are|does|can|could|should)(?:n'?t)?\ (?:there|i|we|it|the|our|any\w*|some\w+)
      | (?:do|did|has|have)\ (?:i|we|any\w+|some\w+)
      | (?:i'?m\ |i\ am\ |i\ )?(?:wonder(?:ing)?|looking\ for|need\ help|not\ sure\ (?:how|wh\w+))
      | como(?!\ (?:sempre|assim|combinado|disse|falei))|onde|cade|qual|quais|quem|quant[oa]s?
      | (?:quando|o\ que|oq)\ (?:e|eh|vai|sera)|por\ que|que\ horas|sera\ que|alguem|sabem
      | tem\ (?:como|algum\w*)|da\ (?:pra|para)|preciso\ de\ ajuda|nao\ sei\ (?:como|onde|qual|quem)
    )\b""",
    re.VERBOSE,
)
# What goes before a question and leaves it the same without: "does anyone know", "alguém sabe".
_LEAD_IN = re.compile(
    r"""(?:(?:(?:does|do|can|could|would)\ )?(?:any|some)(?:one|body)\ (?:here\ |please\ )?
          (?:know|remember|happen\ to\ know|(?:tell|remind|show)\ me|explain)
        | any\ ideas? | (?:i'?m\ |i\ was\ |just\ )?wondering
        | (?:algu[eé]m|voc[eê]s|vcs)\ (?:a[ií]\ |aqui\ )?
          (?:sabem?(?:\ (?:me\ )?dizer)?|lembram?|(?:pode\ )?me\ (?:diz|explica|fala)(?:e?r)?)
    )\ (?=(?:how|what|where|when|why|which|who|como|onde|qual|quais|quem|quando|quant\w+)\b)""",
    re.VERBOSE | re.IGNORECASE,
)
_GREETING = re.compile(
    r"(?:hey|hi|hello|oi|ol[aá]|opa|pessoal|galera|gente)(?: (?:all|team|folks|guys|everyone))? ",
    re.IGNORECASE,
)
_PLEASANTRIES = (
    stopwords.COURTESY - {"time", "right", "best", "see", "dia", "tarde", "noite"}
) | frozenset(
    """all team there here channel people yo good afternoon evening quick dumb silly stupid noob
    newbie random q question sorry btw please pls plz advance tia ideas idea help anyone appreciated
    gente bom boa tudo bem duvida duvidinha pergunta perguntinha rapida rapidinho boba besta
    desculpa favor pf pfv agradeco alguem sabe ajuda""".split()
)
_TIMES_OF_DAY = re.compile(r"\b(?:bom dia|boa tarde|boa noite|(?:oi|ola|fala) time)\b")
_CLAUSE_END = re.compile(r"(?<=[,:;!.…—])\s+|\s+[-–]\s+")
_POINTS_BACK = frozenset(
    "it this that these those them isso isto ele ela eles elas esse essa disso nisso dele".split()
)
_NOT_ASKED = re.compile(r"`[^`]*`|https?://\S+|\"[^\"]*\"|“[^”]*”")
_MARK = re.compile(r"\?(?!\w)")


@memoised
def asks(text: str, title: str | None = None) -> bool:
    said = _sentences(text, title)
    subject = len(sentences.substance_of(" ".join(said)))
    least = _FOLLOWS_UP if subject >= _SELF_CONTAINED else _FOLLOWS_UP_IF_SHORT
    return subject > 0 and any(one is not None and one > least for one in map(_opening, said))


def gist(text: str, title: str | None = None) -> str:
    """On one line. `title` is a forum post's."""
    return " ".join(_LEAD_IN.sub("", one, count=1) for one in _sentences(text, title))[:_LONGEST]


def wordings(text: str) -> list[str]:
    """Its gist and, if it says more, its last question, provided that this can stand alone."""
    said = _sentences(text, None)
    alone = (one for one in reversed(said) if len(said) > 1 and _stands_alone(one))
    last = next((gist(one) for one in alone if _opening(one) is not None), "")
    return [*filter(None, [gist(text), last])]


def as_one(text: str, title: str | None) -> str:
    """As much of a message as is read, beneath the title of the forum post that it opens."""
    return (f"{title}\n{text}" if title and title not in text else text)[:_READ]


def clauses(text: str) -> Iterator[str]:
    """Folded, without their punctuation or greeting."""
    for clause in _CLAUSE_END.split(text[:_READ]):
        yield " ".join(terms.words(_ungreeted(clause.strip())))


def _opening(sentence: str) -> float | None:
    """The logit that a sentence opens an exchange; None if it does not ask."""
    own = _NOT_ASKED.sub("…", sentence)
    logits = linker.describe(model.load(linker.NAME), sentence).logits
    starts = _CLAUSE_END.split(terms.fold(own).replace("’", "'"))
    is_worded = any(map(_INTERROGATIVE.match, starts)) and logits[_ASKS] > _UNLIKELY
    is_likely = own == sentence and min(logits[_ASKS], logits[_OPENS]) > _LIKELY
    return logits[_OPENS] if _MARK.search(own) or is_worded or is_likely else None


def _stands_alone(sentence: str) -> bool:
    is_whole = _POINTS_BACK.isdisjoint(terms.words(sentence))
    return is_whole and len(sentences.substance_of(gist(sentence))) >= _SELF_CONTAINED


def _sentences(text: str, title: str | None) -> list[str]:
    found = sentences.split([Turn("", as_one(text, title))])[:_MOST_SENTENCES]
    said = (
        f"`{' '.join(one.text.replace('`', ' ').split())}`" if one.is_code else _trimmed(one.text)
        for one in found
    )
    return [*filter(None, said)]


def _trimmed(sentence: str) -> str:
    parts = _CLAUSE_END.split(sentence)
    telling = [part for part in parts if not _is_pleasantry(part)]
    if not telling:
        return ""
    start, end = sentence.index(telling[0]), sentence.rindex(telling[-1]) + len(telling[-1])
    kept = _ungreeted(sentence[start:end]).rstrip(",;:")
    return kept + "?" * ("?" in sentence[end:] and not kept.endswith("?"))


def _ungreeted(text: str) -> str:
    return text[greeting.end() :] if (greeting := _GREETING.match(text)) else text


def _is_pleasantry(clause: str) -> bool:
    said = set(terms.words(_TIMES_OF_DAY.sub("oi", terms.fold(clause))))
    return not said or bool(said & _PLEASANTRIES and not said - _PLEASANTRIES - stopwords.ALL)
