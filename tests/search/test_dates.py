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
