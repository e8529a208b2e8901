"""A seeded team chat of any length, and questions about it, in English and Portuguese."""

import random
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import count, islice

from memory_core import Draft

_START = datetime(2024, 1, 1, tzinfo=UTC)
_CHANNELS = 12
_OPEN_THREADS = 6
_MEAN_THREAD = 8

_PEOPLE = """Ana Bruno Carla Diego Elisa Felipe Gabriela Heitor Isabel Joana Kevin Larissa Marcos
Nadia Otávio Priya Rafael Sofia Tiago Ursula Victor Wendy Xavier Yara Zeca Alice Ben Chloe Daniel
Emma Frank Grace Henry Irene Jack Karen Liam Megan Noah Olivia""".split()
_SERVICES = """checkout billing search gateway auth payments catalog inventory shipping reports
kafka redis postgres nginx mobile dashboard scheduler mailer ledger analytics""".split()
SYLLABLES = "ba ca da fe go hi lo ma ne pi ra so tu vi xo ze lan mor tes rin".split()

_ENGLISH = {
    "thing": """deploy test build cache query index backup migration release alert token queue
    invoice contract customer budget meeting roadmap design certificate cluster endpoint schema
    password report refund order upload timeout limit rollback branch review demo interview vendor
    discount newsletter survey audit license sprint estimate outage runbook metric""".split(),
    "did": """fixed broke moved restarted approved reverted renamed delayed cancelled reviewed
    doubled disabled merged replaced documented tested signed measured archived shipped""".split(),
    "state": """slow broken ready late stable empty wrong missing expensive flaky blocked done
    risky outdated optional urgent""".split(),
    "say": (
        "I {did} the {thing} for {service} and now the {thing} looks {state}",
        "does anyone know why the {service} {thing} is {state} again?",
        "{person} said that we {did} the {thing} because {rare} was {state}",
        "we decided to keep the {thing} on {service} until the {thing} is no longer {state}",
        "the {thing} took {number} ms on {service} after they {did} the {thing}, see {code}",
        "thanks {person}, that {thing} from {rare} is {state} on my side too",
        "please check the {state} {thing} before the next {service} {thing}",
    ),
    "ask": (
        "why is the {service} {thing} {state}?",
        "what did {person} say about the {thing} for {service}?",
        "who {did} the {service} {thing} in May?",
        "what did we decide about the {state} {thing} and the {thing}?",
        "{service} {thing} {code}",
    ),
}
_PORTUGUESE = {
    "thing": """deploy teste build cache índice backup alerta token contrato cliente orçamento
    certificado cluster relatório reembolso pedido limite rollback fornecedor desconto prazo
    servidor banco pagamento cadastro boleto estoque painel acesso chamado""".split(),
    "did": """corrigiu quebrou mudou reiniciou aprovou reverteu renomeou adiou cancelou revisou
    dobrou desligou trocou documentou testou""".split(),
    "state": """lento quebrado pronto atrasado estável vazio errado caro bloqueado arriscado
    desatualizado urgente""".split(),
    "say": (
        "a gente {did} o {thing} do {service} e agora o {thing} parece {state}",
        "alguém sabe por que o {thing} do {service} está {state} de novo?",
        "{person} {did} o {thing} porque o {rare} estava {state}",
        "decidimos manter o {thing} no {service} enquanto o {thing} estiver {state}",
        "o {thing} levou {number} ms no {service} depois que o time {did} o {thing}, veja {code}",
        "valeu {person}, esse {thing} do {rare} também está {state} aqui",
    ),
    "ask": (
        "por que o {thing} do {service} está {state}?",
        "o que {person} disse sobre o {thing} do {service}?",
        "quem {did} o {thing} do {service} em março?",
        "o que decidimos sobre o {thing} {state} e o {thing}?",
    ),
}


class _Blanks:
    """Fills a template. A few words are common and most are rare, as in real talk."""

    def __init__(self, rng: random.Random, language: dict) -> None:
        self._rng, self._words = rng, language | {"person": _PEOPLE, "service": _SERVICES}

    def __getitem__(self, kind: str) -> str:
        match kind:
            case "number":
                return str(self._rng.randrange(2, 5000))
            case "code":
                return f"PROJ-{self._rng.randrange(1, 9000)}"
            case "rare":
                return "".join(self._rng.choices(SYLLABLES, k=self._rng.randint(2, 4)))
        words = self._words[kind]
        return words[int((len(words) + 1) ** self._rng.random()) - 1]

    def sentence(self, kind: str) -> str:
        return self._rng.choice(self._words[kind]).format_map(self)


def messages(start: int, stop: int) -> Iterator[Draft]:
    """A stretch of the one endless chat, so that a small store is the start of a large one."""
    return islice(_chat(), start, stop)


def questions(number: int) -> list[str]:
    """All different, since the embedder remembers its last few texts."""
    rng, asked = random.Random(2), dict[str, None]()
    while len(asked) < number:
        asked[_Blanks(rng, rng.choice([_ENGLISH, _PORTUGUESE])).sentence("ask")] = None
    return list(asked)


def _chat() -> Iterator[Draft]:
    rng, time = random.Random(1), _START
    threads, names = list(range(_OPEN_THREADS)), count(_OPEN_THREADS)
    for number in count():
        slot = rng.randrange(_OPEN_THREADS)
        if rng.randrange(_MEAN_THREAD) == 0:
            threads[slot] = next(names)
        blanks = _Blanks(rng, _PORTUGUESE if threads[slot] % 3 == 0 else _ENGLISH)
        time += timedelta(seconds=rng.randrange(1200))
        yield Draft(
            ". ".join(blanks.sentence("say") for _ in range(rng.randint(1, 3))).replace("?.", "?"),
            key=f"message {number}",
            source_agent=blanks["person"],
            channel=f"slack:C{threads[slot] % _CHANNELS}",
            thread=f"thread {threads[slot]}",
            created_at=time,
        )
