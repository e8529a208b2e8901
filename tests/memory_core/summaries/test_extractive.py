import pytest
from hypothesis import given
from hypothesis import strategies as st

from memory_core import Hub, InvalidInputError
from memory_core.model import Turn
from memory_core.summaries.corrections import carry_over
from memory_core.summaries.extractive import extract
from tests.memory_core.summaries.portuguese_threads import THREADS, turns
from tests.support.story import THREAD


def summary_of(pairs, **options):
    return extract([Turn(*pair) for pair in pairs], **options).summary


def section(summary, heading):
    return next(
        block for block in summary.content.split("\n\n") if block.startswith(f"**{heading}")
    )


def test_informal_threads_often_give_their_final_decision_and_seldom_the_one_that_fell():
    named, wrong = [], []
    for name, (script, final, undone) in THREADS.items():
        summary = summary_of(turns(script), language="en")
        claimed = " ".join(turns(script)[at][1] for at in summary.outcome)
        named += [name] * (final in claimed)
        wrong += [name] * (undone in claimed)

        assert final in summary.content, name
        assert summary.content.startswith("**Problema**")
        assert bool(claimed) == (
            "**Decisão**" in summary.content or "**Solução**" in summary.content
        )

    assert len(wrong) <= 2, wrong
    assert len(named) >= len(THREADS) / 3


def test_a_decision_falls_when_its_author_grants_an_objection_to_it():
    summary = summary_of(
        [
            ("bia", "Which cache do we take?"),
            ("ana", "Let's go with Redis"),
            ("bia", "But Redis is not allowed by our auditors"),
            ("ana", "You're right about the auditors."),
        ]
    )

    assert (summary.category, summary.outcome) == ("context", ())
    assert "- ana: Let's go with Redis\n- bia: But Redis is not allowed" in summary.content


def test_a_given_outcome_takes_the_place_of_the_readers():
    picked, none = (summary_of(THREAD, outcome=given) for given in ([2], []))

    assert "Mongo" in section(picked, "Decision")
    assert (picked.outcome, picked.candidates[0]) == ((2,), 2)
    assert (none.outcome, none.category, "**Decision**" in none.content) == ((), "context", False)


def test_the_title_gives_the_subject_and_how_it_ended():
    subject, ending = summary_of(THREAD).title.split(" → ")

    assert subject.startswith("The orders service times out")
    assert "we use Postgres" in ending


def test_an_option_that_fell_is_shown_with_what_sank_it():
    earlier = section(summary_of(THREAD), "Earlier")

    assert earlier.index("Let's go with Mongo") < earlier.index("Mongo did not keep an order")


def test_a_tight_budget_keeps_the_problem_and_the_decision():
    summary = summary_of(THREAD, max_words=50)

    assert "times out under load" in section(summary, "Problem")
    assert "we use Postgres" in section(summary, "Decision")
    assert len(summary.content.split()) <= 50


def test_code_commands_and_paths_come_through_whole():
    block = "```nginx\nserver {\n    client_max_body_size 50m;  # was 1m. Why?\n}\n```"
    summary = summary_of(
        [
            ("ana", "Uploads fail with a 413 on large files."),
            (
                "kiro",
                "The cause is in /etc/nginx/conf.d/app.conf, see `grep -R 'size. ' .` too.",
            ),
            ("kiro", f"I suggest this change:\n{block}"),
            ("ana", "That worked!"),
        ]
    )

    assert "/etc/nginx/conf.d/app.conf, see `grep -R 'size. ' .` too." in summary.content
    assert block in section(summary, "Fix")


def test_a_fix_that_did_not_hold_is_not_given_as_the_fix():
    summary = summary_of(
        [
            ("ana", "The export job crashes every night."),
            ("bia", "I fixed it by raising the memory limit."),
            ("ana", "It is not fixed, the job crashed again tonight."),
        ]
    )

    assert "**Fix**" not in summary.content
    assert "crashed again tonight" in summary.content


def test_a_question_or_a_maybe_is_no_decision():
    summary = summary_of(
        [
            ("ana", "Qual banco usar no serviço novo?"),
            ("bia", "Vamos de Mongo?"),
            ("ana", "Ainda não decidimos nada"),
        ]
    )

    assert (summary.category, "Decisão" in summary.content) == ("context", False)


def test_everyday_support_talk_is_no_decision_and_no_fix():
    lines = ["Why does my sound fail?", "try the other driver", "ahhh, ok then", "is it loaded?"]
    lines += ["yes it is", "it should be fixed in the next kernel", "on Windows it works well"]

    assert summary_of(zip("ab" * 4, lines, strict=False)).category == "context"


def test_a_busy_channel_is_summed_up_as_topics():
    things = "printer scanner modem webcam touchpad monitor speaker keyboard router tablet".split()
    asked = [
        (f"p{n}", f"How do I configure my old {thing} driver?") for n, thing in enumerate(things)
    ]

    content = summary_of([*asked, ("p1", "that worked")]).content

    assert content.startswith("**Topics**")
    assert "**Fix**" not in content


def test_notes_pull_in_what_they_mention():
    assert "backups, monitoring" not in summary_of(THREAD, max_words=110).content
    assert (
        "backups, monitoring"
        in summary_of(THREAD, max_words=110, notes="backups and failover").content
    )


WORDS = [
    "fechou",
    "não",
    "vamos de X",
    "esquece",
    "ok",
    "?",
    ".",
    "\n",
    "`",
    "```",
    "fixed",
    "é",
    " ",
    "> ",
]


@given(
    st.lists(
        st.tuples(st.sampled_from(["a", "b c", ""]), st.lists(st.sampled_from(WORDS)).map(" ".join))
    ),
    st.integers(1, 60),
)
def test_any_conversation_gets_a_summary_within_its_budget(pairs, budget):
    summary = summary_of([("a", "hello there"), *pairs], max_words=budget)

    assert 0 < len(summary.content.split()) <= budget
    assert summary.title


def test_summarize_stores_nothing_masks_secrets_and_refuses_emptiness(sqlite_url):
    with Hub.open(sqlite_url) as hub:
        ws = hub.workspace()
        summary = ws.summarize([("ana", "It fails with PGPASSWORD=exemplo123 psql")], title="Login")

        assert (summary.title, summary.writer, ws.list()) == ("Login", "extractive", [])
        assert "PGPASSWORD=[redacted] psql" in summary.content
        for bad in ([], [("ana", " ")], ["just text"]):
            with pytest.raises(InvalidInputError):
                ws.summarize(bad)


def test_peoples_corrections_outlive_a_newer_summary():
    generated = "**Problem**\n- a: slow\n\n**Decision**\n- b: use 60s\n\n**Open**\n- c: lunch?"
    corrected = "**Problem**\n- a: slow\n\n**Decision**\n- b: use 90s\n\n**Open**"
    fresh = generated.replace("slow", "slow\n- a: and flaky")

    merged = carry_over(generated, corrected, fresh)

    assert merged == "**Problem**\n- a: slow\n- a: and flaky\n\n**Decision**\n- b: use 90s"
    assert carry_over(fresh, merged, fresh) == merged


def test_the_fix_is_what_was_tried_after_the_last_failure():
    lines = [
        ("ana", "api dando 504 no /relatorios"),
        ("kiro", "Aumentei o `proxy_read_timeout` para 300s. Isso resolveu o problema."),
        ("ana", "resolveu nada, continua 504"),
        ("bia", "faltava índice em pedidos.criado_em, criei aqui"),
        ("ana", "agora foi!"),
    ]
    summary = summary_of(lines)

    assert "faltava índice" in section(summary, "Solução")
    assert "Isso resolveu" not in section(summary, "Solução")
    assert "Isso resolveu o problema.\n- ana: resolveu nada" in section(summary, "Antes")


def test_an_objection_that_nobody_answered_is_shown():
    lines = [
        "onde hospedar o site novo?",
        "fechou, Vercel então",
        "financeiro vetou",
        "amanhã a gente vê",
    ]

    summary = summary_of(zip("abca", lines, strict=True))

    assert "Vercel então\n- c: financeiro vetou" in summary.content
    assert summary.outcome == ()
