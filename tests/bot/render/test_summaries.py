"""Every place that shows a summary starts from its outcome, and says if that is inferred."""

import pytest

from bot.outside import briefing
from memory_core.hebbian.learn import fixes
from tests.support.summaries import (
    ERROR,
    QUEUE,
    UNDECIDED,
    VETO,
    agree,
    fixed_summary,
    stored_summary,
)


def card(chat):
    return chat.screen.sent[-1][0].cards[0]


@pytest.mark.parametrize("asked", ["/memory-search queue Kafka", "@relembra is Kafka our queue?"])
def test_a_rejected_option_is_shown_after_the_outcome_and_with_its_objection(chat, asked):
    stored_summary(chat.ctx, QUEUE, "A queue for exports")

    chat.says(asked)

    assert card(chat).excerpt.startswith(
        "[Decision] ana: We go with a jobs table in Postgres.\n"
        "[Earlier (may no longer hold)] bruno: Let's use Kafka, we will want replay. · "
        "dora: No, nobody here can operate it"
    )


def test_a_shared_copy_is_shown_as_the_summary_is(chat):
    chat.ws.save(VETO, title="Dados de teste")

    chat.says("/memory-search pg_dump")

    assert card(chat).excerpt.startswith("[Sem desfecho registrado]")
    assert "de prod · marina: não. isso tem CPF" in card(chat).excerpt


@pytest.mark.parametrize(
    "asked", ["/memory-search queue", "/memory-get 1", "@relembra which queue?"]
)
@pytest.mark.parametrize(
    ("language", "label"), [("en", "outcome inferred"), ("pt-BR", "desfecho inferido")]
)
def test_an_outcome_is_called_inferred_until_a_member_agrees(chat, asked, language, label):
    chat.ws.configure("language", language)
    stored = stored_summary(chat.ctx, QUEUE, "A queue for exports")
    assert label in chat.says(asked)

    agree(chat.ctx, stored)

    assert label not in chat.says(asked)
    assert "jobs table" in card(chat).excerpt + card(chat).body


def test_one_that_claims_no_outcome_is_not_said_to_infer_one(chat):
    stored_summary(chat.ctx, UNDECIDED, "Flags")

    chat.says("/memory-get 1")

    assert "summary · outcome unknown" in card(chat).footer


def test_among_equals_what_a_member_vouched_for_comes_first(chat):
    both = [stored_summary(chat.ctx, QUEUE.replace("caio", name), "Exports") for name in "xy"]
    first, second = (hit.memory.id for hit in chat.ws.search("queue for exports"))

    agree(chat.ctx, both[second - 1])

    assert [hit.memory.id for hit in chat.ws.search("queue for exports")] == [second, first]


def test_an_inferred_fix_only_seems_to_have_worked_and_follows_one_that_was_vouched_for(chat):
    older = fixed_summary(chat.ctx)
    fixed_summary(chat.ctx, "pip install psycopg-binary")

    assert chat.says(ERROR).startswith("This error seems to have been fixed before.")
    assert "inferred from the thread" in card(chat).footer
    assert chat.says(f"/memory-fix {ERROR}").startswith("These seem to have fixed")

    agree(chat.ctx, older)

    assert chat.says(f"/memory-fix {ERROR}").startswith("These fixed")
    assert "inferred" not in card(chat).footer
    assert [one.fix.memory_id for one in fixes.matching(chat.ctx, ERROR)] == [1, 2]


def test_an_agents_context_never_has_the_advice_without_the_veto_and_keeps_its_budget(chat):
    stored_summary(chat.ctx, VETO, "Dados de teste")

    for budget in range(40, 400, 10):
        block = briefing.context(chat.ctx, "pg_dump da réplica de prod", budget)

        assert block.tokens <= budget
        assert "pg_dump" not in block.text or "não. isso tem CPF" in block.text
        assert "pg_dump" in block.text or budget < 120
