"""The capture rules: which messages are not worth keeping, heard live or imported."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Literal
from zlib import crc32

from bot.capture.edits import text_of
from bot.events import Message
from memory_core.memo import memoised
from memory_core.settings import Settings, lists
from memory_core.text import stopwords, terms
from memory_core.text.excerpts import plain

Refusal = Literal["ignored", "off", "short", "status"]
Noise = Refusal | Literal["routine", "echo"]

# A post is routine once its author has made so many others of the same shape, within so long.
ROUTINE_AFTER, ROUTINE_WITHIN = 2, timedelta(days=30)
# So many of what is remembered are held against a post, to tell an echo.
ECHO_CANDIDATES = 5

_CODE_OR_LINK = re.compile(r"```.*?```|`[^`\n]*`|https?://\S+", re.DOTALL)
_LINK = re.compile(r"\[([^\[\]\n]{1,200}+)\]\(https?://[^()\s]{1,2000}+\)")
_QUESTION = re.compile(r"\?(?:[\s!)*_\"”]|$)")
_EMOJI_NAME = re.compile(r":[a-z0-9_+-]{2,40}:")
_CLAUSE_END = re.compile(r"[.!?;:,](?:\s|$)|[\n()“”\"—]| - ")
_ABOUT_TO = re.compile(
    r"\W*(?:let me|i'll (?:take|check|look|get|start)|one (?:moment|sec)|give me a|hang on|on it"
    r"|deixa (?:eu|comigo)|vou (?:verificar|dar uma|olhar|analisar|investigar|checar|ver)\b"
    r"|(?:so )?um (?:momento|instante|minuto)|estou (?:analisando|verificando|investigando)"
    r"|(?:i'm |i am )?(?:looking into|working on) (?:it|this|that))"
)
_STATUS_WORDS = frozenset(
    """ok okay done ready started starting running finished completed complete passed passing pass
    failed succeeded successful successfully success green healthy check checks build builds job
    jobs task tests test pipeline ci deploy deployment run status health heartbeat hourly daily
    nightly systems system operational working thinking processing loading waiting queued progress
    please wait moment step still nothing report new issues errors found changes looks good fine
    everything utc pm minutes seconds main sure got thanks update scheduled
    pronto feito concluido concluida iniciado iniciada iniciando rodando executando finalizado
    finalizada passaram passou falhou sucesso verde tudo todos todas certo verificacoes checagens
    testes tarefa pensando processando analisando carregando aguarde aguardando trabalhando nisso
    favor momento etapa andamento nada novo nenhum erro erros relatar funcionando entendi""".split()
)
_REMINDER_WORDS = frozenset(
    """remember reminder recall noted note according memory memories mentioned said saved know
    known relembra team always usual fyi per lembrando lembrete lembre conforme segundo memoria
    memorias registrado salvo dito time sabemos sempre reply answer message run turn round update
    resposta mensagem rodada""".split()
)
_IDLE = stopwords.ALL | _REMINDER_WORDS
_FINDING = re.compile(r"\b(?:caus[ae]|because|fix|reason|porque|motivo|solucao|correcao)")
_NEWS = re.compile(
    r"\b(?:now|longer|anymore|except|changed?|moved?|instead|but|not|never|wrong|outdated|\w+n't"
    r"|agora|nao|nunca|exceto|mas|mudou|mudaram|errado|desatualizad[oa])\b"
)
# A record of the business, a ticket, or a machine that the post opens with.
_SUBJECT = re.compile(
    r"""(?i:\b(?:customer|client|user|account|tenant|order|invoice|contract|product|sku|store|ticket
        |issue|incident|bug|pr|cliente|usu[aá]rio|conta|pedido|fatura|nota|contrato|produto|loja
        |chamado|incidente)\ (?:id\ |n[º°o.]{1,2}\ )?\#?[a-z-]{0,9}\d[\w-]{0,40})
      | \b[A-Z]{2,10}-\d{1,7}\b
      | \A\W{0,5}(?i:(?:\w{1,12}\ ){0,2}[a-z]{2,20}-\d{1,4}\b(?=\W{0,2}\ \w))""",
    re.VERBOSE,
)
_MAX_STATUS_WORDS = 14
_MAX_ANNOUNCEMENT = 10
# Words that an echo may have before it, and after it, such as "so I'll wait for tomorrow".
_MAX_LEAD_IN, _MAX_ASIDE = 4, 2


def unwanted(
    message: Message, identities: Sequence[str], settings: Settings, *, from_agent: bool
) -> Refusal | None:
    """Whether the settings leave out its author, who has these `identities`, whatever it says."""
    if any(lists(settings.ignored_agents, identity) for identity in identities):
        return "ignored"
    plugin = message.author.kind == "plugin"
    wanted = settings.auto_capture_plugins if plugin else settings.auto_capture_comments
    return "off" if from_agent and not wanted else None


def refusal(
    message: Message, identities: Sequence[str], settings: Settings, *, from_agent: bool
) -> Refusal | None:
    """Why it is not kept, as far as its author and its own words tell."""
    if reason := unwanted(message, identities, settings, from_agent=from_agent):
        return reason
    text = text_of(message)
    # A file's address makes a person's "lol" no longer.
    words = text if from_agent else plain(_LINK.sub(r"\1", text))
    if len(words) < settings.auto_capture_min_len:
        return "short"
    return "status" if from_agent and is_status(text) else None


def replied_thread(message: Message) -> str | None:
    """Where a reply's series is counted: the same sentence in another thread is no routine."""
    return None if message.place.thread == message.id else message.place.thread


class RoutineCounter:
    """Tells routine posts without the database, among one channel's in the order of sending."""

    def __init__(self) -> None:
        # By author, shape and thread: when the latest such posts were made.
        self._posts: dict[tuple[str, int, str | None], list[datetime]] = {}
        self._swept_at = 1000

    def add(self, message: Message, shape: int) -> bool:
        """Count a post, and say whether it is routine."""
        author, thread = message.author.id, replied_thread(message)
        since = message.sent_at - ROUTINE_WITHIN
        earlier = [at for at in self._posts.get((author, shape, thread), ()) if at >= since]
        for key in {(author, shape, thread), (author, shape, None)}:
            self._posts[key] = [*self._posts.get(key, ()), message.sent_at][-ROUTINE_AFTER:]
        if len(self._posts) > self._swept_at:
            self._posts = {key: times for key, times in self._posts.items() if times[-1] >= since}
            self._swept_at = 2 * len(self._posts) + 1000
        return len(earlier) >= ROUTINE_AFTER


@memoised
def asks(text: str) -> bool:
    return bool(_QUESTION.search(_CODE_OR_LINK.sub(" ", text)))


@memoised
def shape(text: str) -> int:
    """The same for two posts that differ only in their numbers, bar those that name a subject."""
    subjects = [found[0].casefold() for found in _SUBJECT.finditer(text)]
    return crc32(" ".join([*_wording(text), *subjects]).encode())


def is_status(text: str) -> bool:
    if len(text.split()) > _MAX_STATUS_WORDS or "`" in text:
        return False
    said = (word for word in _wording(text) if word not in stopwords.ALL)
    # "Let me be clear: …" and "The error is: …" go on to say something.
    bare = len(text.split()) <= _MAX_ANNOUNCEMENT and not re.search(r"\w: \S", text)
    announces = text.rstrip(" *_").endswith(("...", "…")) or _ABOUT_TO.match(terms.fold(text))
    return bool(bare and announces) or _STATUS_WORDS.issuperset(said)


def is_echo(text: str, remembered: Sequence[str]) -> bool:
    """Say whether `text` repeats what is remembered, and adds next to nothing to it."""
    known = _by_rarest_stem({s for content in remembered for s in _clauses(content) if len(s) > 1})
    echoed, room = 0, _MAX_LEAD_IN
    for clause in _CLAUSE_END.split(text):
        stems = _stems(clause)
        candidates = (one for stem in stems for one in known.get(stem, ()))
        repeated = frozenset().union(*(one for one in candidates if one <= stems))
        rest = [w for w in terms.words(clause) if w not in _IDLE and terms.stem(w) not in repeated]
        # A number by itself only counts replies; beside a word it is a port, a version, a size.
        worded = [word for word in rest if not word.isdigit()]
        finding = worded and (len(worded) < len(rest) or _FINDING.search(terms.fold(clause)))
        room -= len(worded)
        if (repeated and rest) or finding or room < 0:
            return False
        if repeated:
            echoed, room = echoed + 1, _MAX_ASIDE
    if not echoed:
        return False
    news = set(_NEWS.findall(terms.fold(text)))
    old_news = {word for content in remembered for word in _NEWS.findall(terms.fold(content))}
    return news <= old_news


def _by_rarest_stem(clauses: set[frozenset[str]]) -> dict[str, list[frozenset[str]]]:
    """So that each line of a long log is not compared with every other."""
    counts = Counter(stem for clause in clauses for stem in clause)
    found: dict[str, list[frozenset[str]]] = {}
    for clause in clauses:
        found.setdefault(min(clause, key=counts.__getitem__), []).append(clause)
    return found


def _wording(text: str) -> list[str]:
    bare = _EMOJI_NAME.sub(" ", re.sub(r"https?://\S+", " ", text))
    return [word for word in terms.words(bare) if not any(char.isdigit() for char in word)]


@memoised
def _stems(clause: str) -> frozenset[str]:
    return frozenset(terms.stem(word) for word in terms.words(clause) if word not in stopwords.ALL)


@memoised
def _clauses(content: str) -> list[frozenset[str]]:
    return [_stems(clause) for clause in _CLAUSE_END.split(content)]
