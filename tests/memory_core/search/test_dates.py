from datetime import date, datetime, timedelta

import pytest

from memory_core import Draft
from memory_core.search import dates

WEDNESDAY = date(2026, 6, 10)


def days(text):
    """The first and last day of each period that has begun in the last twelve months or so."""
    periods = dates.parse(text, WEDNESDAY).periods
    recent = [p for p in periods if len(periods) < 3 or p.start.year == 2026]
    return [f"{p.start:%y%m%d}-{p.end - timedelta(1):%y%m%d}" for p in recent]


@pytest.mark.parametrize(
    ("spellings", "expected"),
    [
        (["yesterday", "o que rolou ontem?", "ONTEM", "1 day ago"], "260609-260609"),
        (["anteontem", "the day before yesterday", "há 2 dias", "two days ago"], "260608-260608"),
        (["today's deploys", "hoje"], "260610-260610"),
        (["last week", "na semana passada", "a week ago", "faz uma semana"], "260601-260607"),
        (["semana retrasada", "2 weeks ago", "duas semanas atrás"], "260525-260531"),
        (["this week", "nesta semana", "essa semana"], "260608-260614"),
        (["last month", "mês passado", "mes passado"], "260501-260531"),
        (["in May", "in may", "em maio", "May 2026", "maio de 2026", "2026-05"], "260501-260531"),
        (["em março", "em marco", "during March", "mar/2026"], "260301-260331"),
        (["last year", "ano passado", "in 2025", "em 2025"], "250101-251231"),
        (["in the last 3 days", "nos últimos três dias"], "260607-260610"),
        (["last Friday", "sexta passada", "na última sexta-feira"], "260605-260605"),
        (["last Wednesday"], "260603-260603"),
        (["May 25", "25th of May", "25 de maio", "dia 25/05", "on 5/25"], "260525-260525"),
        (["May 25, 2023", "25 May 2023", "2023-05-25", "25/05/2023", "25.5.2023"], "230525-230525"),
        (["1º de out de 2025", "Oct 1st, 2025", "Oct. 1, 2025"], "251001-251001"),
        (["2023/05/25", "2023-05-25T10:00:00Z", "on 25 may 2023 at noon"], "230525-230525"),
        (["yesterday's incident", "yesterday\u2019s incident"], "260609-260609"),
        (["last week's outage", "deploys da semana passada"], "260601-260607"),
        (["since yesterday", "desde ontem"], "260609-260610"),
        (["since last week", "desde a semana passada"], "260601-260610"),
        (["since May", "desde maio", "since May 1st"], "260501-260610"),
        (["the last week of May", "última semana de maio", "this May we moved"], "260501-260531"),
    ],
)
def test_a_date_is_read_as_people_write_it(spellings, expected):
    assert {text: days(text) for text in spellings} == dict.fromkeys(spellings, [expected])  # noqa: RUF024


def test_an_ambiguous_date_stands_for_both_days():
    assert days("03/04/2025") == ["250304-250304", "250403-250403"]


@pytest.mark.parametrize(
    "text",
    [
        "may I deploy?",
        "the fix may help",
        "mensagem de Marco",
        "deploys on Tuesday",
        "a segunda opção",
        "24/7 support",
        "set 5 workers",
        "port 2024 in v2.3.1",
        "31/02/2025",
        "this may break",
        "python 3 may fail",
        "who is on 24/7 support?",
        "como é o deploy hoje em dia?",
        "the last day of the sprint",
        "último dia do mês",
        "a note from April's team",
        "a note from April\u2019s team",
    ],
)
def test_other_words_are_no_date(text):
    assert days(text) == []


def test_the_memory_from_the_time_named_comes_first(either):
    noon = datetime.now().astimezone().replace(hour=12)
    times = {
        "ontem": noon - timedelta(1),
        "semana retrasada": noon - timedelta(14),
        "in May 1965": noon.replace(1965, 5, 20),
        "in May 2021": noon.replace(2021, 5, 20),
        "em 3 de setembro de 2021": noon.replace(2021, 9, 3),
    }
    either.save_many(
        Draft(f"We changed the cache settings ({n})", key=said, created_at=at)
        for n, (said, at) in enumerate(times.items())
    )

    for said in times:
        best = either.search(f"cache settings {said}")[0]
        assert (best.memory.key, "from the time named" in best.why) == (said, True)


def test_a_date_brings_nothing_that_is_off_the_subject(either):
    wanted = either.save("Staging runs on db-c", created_at=datetime(2021, 5, 3).astimezone())
    either.save("Lunch is pizza")

    assert [hit.memory.id for hit in either.search("where does staging run today?")] == [wanted.id]


@pytest.mark.parametrize("query", ["o que aconteceu ontem?", "what happened yesterday?", "ontem"])
def test_a_date_alone_brings_that_days_memories(either, query):
    noon = datetime.now().astimezone().replace(hour=12)
    wanted = either.save("The queue was drained", created_at=noon - timedelta(1))
    either.save("The cache was emptied", created_at=noon - timedelta(3))

    assert [hit.memory.id for hit in either.search(query)] == [wanted.id]


def test_a_date_finds_nothing_in_a_store_that_holds_nothing(either):
    assert either.search("o que aconteceu ontem?") == []
    either.forget(either.save("The queue was drained").id)
    assert either.search("what happened today?") == []


def span(text):
    """The first and last day of each part of the range that is asked for."""
    found = dates.parse(text, WEDNESDAY)
    assert found.bounded, text
    firsts = ("" if p.start == date.min else f"{p.start:%y%m%d}" for p in found.periods)
    return " ".join(
        f"{first}-{p.end - timedelta(1):%y%m%d}"
        for first, p in zip(firsts, found.periods, strict=True)
    )


@pytest.mark.parametrize(
    ("spellings", "expected"),
    [
        (["o que decidimos antes de maio", "before May", "prior to may 2026"], "-260430"),
        (["antes do mês de maio", "before last month", "anteriores a maio"], "-260430"),
        (["until April", "até abril", "up to 30 April", "before the end of April"], "-260430"),
        (["até o fim de abril", "até 30/04", "through 2026-04-30", "antes de 01/05"], "-260430"),
        (["before September", "antes de setembro", "until August 2025"], "-250831"),
        (["before 2026", "antes de 2026", "até 2025", "até o ano passado"], "-251231"),
        (["before yesterday", "until Monday", "até segunda-feira", "antes de terça"], "-260608"),
        (["before the 9th", "antes do dia 9", "até anteontem", "até a segunda"], "-260608"),
        (["before last week", "antes da semana passada", "até 31 de maio"], "-260531"),
        (["after April", "depois de abril", "após abril", "a partir de maio"], "260501-260610"),
        (
            ["from May on", "from May onwards", "de maio em diante", "de maio pra cá"],
            "260501-260610",
        ),
        (["after the start of May", "desde o começo de maio", "após 30/04"], "260501-260610"),
        (["after June", "depois de junho", "since July"], "250701-260610"),
        (["since Monday", "desde segunda", "after last week", "desde o dia 8"], "260608-260610"),
        (["after 2024", "depois de 2024", "since 2025", "desde o ano passado"], "250101-260610"),
        (["between March and May", "entre março e maio", "de março a maio"], "260301-260531"),
        (["from March to May", "de março até maio", "from March until May"], "260301-260531"),
        (
            ["after February and before June", "antes de junho e depois de fevereiro"],
            "260301-260531",
        ),
        (["entre março e maio de 2024", "between March 2024 and May"], "240301-240531"),
        (["from November to February", "de novembro a fevereiro de 2026"], "251101-260228"),
        (["entre 10 e 20 de maio", "from May 10 to 20", "de 10/05 a 20/05"], "260510-260520"),
        (["do dia 10 ao dia 20 de maio", "between the 10th and the 20th of May"], "260510-260520"),
        (["entre 2026-05-10 e 2026-05-20", "between 10 and 20 May 2026"], "260510-260520"),
        (["entre os dias 10 e 20 de maio", "entre 10/05/2026 e 20/05/2026"], "260510-260520"),
        (["entre os dias 2 e 5", "from the 2nd to the 5th", "do dia 2 ao 5"], "260602-260605"),
        (["between 2023 and 2024", "de 2023 a 2024"], "230101-241231"),
        (["between last week and yesterday", "da semana passada até ontem"], "260601-260609"),
        (["between Jan and Mar", "de 01/2026 a 03/2026", "from Q1 to Q1 2026"], "260101-260331"),
        (["since the start of the month", "desde o início do mês"], "260601-260610"),
        (["more than two weeks ago", "há mais de 14 dias"], "-260526"),
        (["antes do fim do mês de abril", "before the end of the month of April"], "-260430"),
        (["between May and July"], "260501-260731 250501-250731"),
        (["before March or after April"], "260501-260610 -260228"),
        (["before 03/04/2026"], "-260402 -260303"),
    ],
)
def test_a_range_is_read_as_people_write_it(spellings, expected):
    assert {text: span(text) for text in spellings} == dict.fromkeys(spellings, expected)


@pytest.mark.parametrize(
    "text",
    [
        "what runs before the deploy?",
        "after 3 retries",
        "after the 3rd retry",
        "depois da segunda tentativa",
        "up to 2048 tokens",
        "até 2000 conexões",
        "between 10 and 20",
        "de 1 a 5 réplicas",
        "entrou depois do Marco",
        "prices after March 2031",
        "from python 3.10 to 3.12",
        "segunda via do boleto",
        "after Jan left",
        "what is due before the end of the month?",
        "what is due before Friday?",
        "o que precisa ficar pronto até o dia 20?",
        "who is on call after July 1st?",
        "quem vai estar de férias entre 5 e 20 de junho?",
    ],
)
def test_other_words_are_no_range(text):
    assert dates.parse(text, WEDNESDAY) == dates.Dates()


def test_a_stretch_beside_a_date_is_no_open_range():
    assert days("the week before August 10, 2023") == ["230803-230810"]
    assert days("dois dias depois de 20/08/2023") == ["230820-230822"]
    assert not dates.parse("before and after May", WEDNESDAY).bounded


@pytest.fixture
def decisions(either):
    """May's memory is the best by its words, and names other months too."""
    texts = {
        3: "Vamos de Redis para o cache",
        5: "Em maio decidimos trocar o cache, o que decidimos antes de março e depois de junho",
        7: "We will size the cache at 2 GB",
    }
    either.save_many(
        Draft(text, key=str(month), created_at=datetime(2021, month, 15).astimezone())
        for month, text in texts.items()
    )
    return either


@pytest.mark.parametrize(
    ("query", "months"),
    [
        ("o que decidimos antes de maio de 2021", ["3"]),
        ("what did we decide after May 2021?", ["7"]),
        ("o que decidimos entre junho e agosto de 2021", ["7"]),
        ("cache antes de maio de 2021", ["3", "5"]),
        ("o que decidimos do cache depois de junho de 2021?", ["7", "5"]),
        ("cache until 14 May 2021", ["3"]),
        ("cache since 16/05/2021", ["7"]),
    ],
)
def test_a_memory_outside_the_range_does_not_lead(decisions, query, months):
    assert [hit.memory.key for hit in decisions.search(query)][: len(months)] == months


def test_what_we_decided_before_may_is_not_mays(ws):
    today = datetime.now().astimezone()
    may = today.replace(today.year - (today.month < 5), 5, 1, 12)
    ws.save("Decidimos usar Kafka", created_at=may)
    earlier = ws.save("Decidimos usar Postgres", created_at=may - timedelta(40))

    assert [hit.memory.id for hit in ws.search("o que decidimos antes de maio")] == [earlier.id]


def test_many_better_memories_outside_do_not_crowd_out_one_inside(either):
    either.save_many(Draft(f"The cache size is {n} GB") for n in range(150))
    old = datetime(2021, 3, 1).astimezone()
    wanted = either.save("We talked it over and the cache will have a small size", created_at=old)

    assert either.search("cache size before May 2021")[0].memory.id == wanted.id


def test_a_range_that_only_tells_since_when_hides_no_older_cure(either):
    old = datetime(2021, 3, 1).astimezone()
    either.save("When the nightly export is failing, restart the exporter", created_at=old)

    (hit,) = either.search("the nightly export is failing since yesterday")
    assert "from outside the time named" in hit.why
