"""Whether a text says that it changes something that was settled before."""

import re
from enum import IntEnum

from memory_core.memo import cached
from memory_core.statements import lexicon
from memory_core.text import terms

_OUTRIGHT = re.compile(
    r"""\b(?:amend|supersed|revis(?:e|i[ont])|overrul|overturn|rescind|walk\w*\ back|scratch\ that
    |no\ longer|any\ ?more\b|from\ (?:now|today|here)\ on|going\ forward|change\ of\ plan
    |(?:old|earlier|previous|original|former|new)\ (?:[\w-]+\ ){0,2}
     (?:rule|policy|decision|convention)
    |(?:updat|chang|correction|exception|follow-?up)\w*\ (?:to|on|of)\ (?:the|our|that|what)\b
    |we(?:'d|\ had)?\ (?:agreed|settled|decided|said|picked|chose)\b
    |emend|revog|revisa|a\ partir\ de\ (?:agora|hoje)|daqui\ (?:pra|para|em)\ (?:frente|diante)
    |nao\ (?:\w+\ ){1,2}mais\b|deixa\w*\ de\ valer|passa\w*\ a\ (?:ser|valer)
    |mudanca\ (?:de|n[ao])\b
    |(?:regra|decisao|politica)\ (?:antiga|anterior|nova)
    |(?:nova|antiga)\ (?:regra|decisao|politica)
    |(?:tinhamos|a\ gente\ tinha)\ (?:combinado|decidido)|combinamos|decidimos)""",
    re.VERBOSE,
)
# It leaves the rest of some rule as it was.
_PARTIAL = re.compile(
    r"""\b(?:as\ (?:before|(?:it|they)\ (?:was|were)|(?:it\ )?is\ (?:now|today))
    |unchanged|unaffected
    |(?:stays?|remains?|keeps?)\ (?:the\ same|as\ (?:is|it|they))|still\ (?:appl|stand|hold)\w+
    |(?:rest|others?|else)\ (?:[\w-]+\ ){0,2}(?:stay|remain|keep)s?|nothing\ (?:else\ )?changes
    |como\ (?:antes|esta|estava|era|hoje)|nada\ muda|nao\ muda|inalterad\w+|segue\w?\ igual
    |(?:continua|fica)\w?\ (?:igual|valendo)
    |(?:resto|demais|outr[oa]s)\ (?:\w+\ ){0,2}(?:continua|segue|fica)m?)\b""",
    re.VERBOSE,
)
_HINTS = lexicon.MOVES | lexicon.ENDS | {"now", "instead", "change", "agora", "vez", "mudar"}


class Revision(IntEnum):
    NONE = 0
    # It tells of a change, which may be to anything.
    HINTED = 1
    PARTIAL = 2
    OUTRIGHT = 3


@cached(500)
def revision_in(text: str) -> Revision:
    plain = terms.fold(text).replace("\u2019", "'")
    if _OUTRIGHT.search(plain):
        return Revision.OUTRIGHT
    if _PARTIAL.search(plain):
        return Revision.PARTIAL
    return Revision.NONE if _HINTS.isdisjoint(terms.words(text)) else Revision.HINTED
