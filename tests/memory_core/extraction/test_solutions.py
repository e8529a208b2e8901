import pytest

from memory_core.extraction.solutions import (
    MAX_FILES,
    MAX_NOTE,
    Solution,
    solutions_in_summary,
    solutions_of,
)
from memory_core.model import Turn
from memory_core.summaries.extractive import extract
from tests.memory_core.extraction.solved_threads import THREADS

MODULE = "ModuleNotFoundError: No module named 'yaml'"
REFUSED = "Error: connect ECONNREFUSED 127.0.0.1:6379"
TRACE = """Traceback (most recent call last):
  File "/app/billing/tax.py", line 12, in rate
    return RATES[state]
KeyError: 'DF'"""
ADVICE = "roda `pip install pyyaml`"


ACCEPTING = [
    "funcionou, valeu!",
    "boa, deu certo aqui",
    "era isso mesmo, vlw Ana, salvou meu dia",
    "agora foi 🙏",
    "resolveu! se voltar eu aviso",
    "funcionou, posso fechar o ticket?",
    "that worked",
    "Thanks a lot Sam, works like a charm",
    "the error is gone",
]
NOT_ACCEPTING = [
    "resolveu?",
    "e aí, funcionou?",
    "alguém já resolveu isso",
    "não funcionou",
    "funcionou não",
    "n resolveu",
    "espero que tenha resolvido",
    "me avisa se funcionou",
    "ontem funcionou",
    "resolvi testar outra coisa",
    "resolveu sozinho",
    "that should fix it",
    "it will be fixed tomorrow",
    "has anyone solved this",
    "it worked yesterday",
    "we have a fixed IP",
    "not fixed",
    "almost fixed",
    "did that fix it",
    "it worked, but the job still can't start",
    "see docs/fixed-width.md",
    "the flag is `fixed`",
    "```\nresolved 12 packages\n```",
    "> that worked",
]


def turns(texts):
    """Ana asks and has the last word, and she and Bia take turns in between."""
    last = len(texts) - 1
    names = ("bia" if at % 2 and (at < last or last == 1) else "ana" for at in range(len(texts)))
    return [*map(Turn, names, texts)]


def solved(*texts, outcome=None):
    """By the given outcome, or else by the one that a summary claims."""
    said = turns(texts)
    return solutions_of(said, extract(said).summary.outcome if outcome is None else outcome)


def notes(*texts, outcome=None):
    return {solution.error: solution.note for solution in solved(*texts, outcome=outcome)}


def summary_notes(content):
    return {solution.error: solution.note for solution in solutions_in_summary(content)}


@pytest.mark.parametrize("closing", ACCEPTING)
def test_thanks_point_at_the_advice_that_they_answer(closing):
    assert solved(MODULE, ADVICE, closing) == [Solution(MODULE, ADVICE, ())]


def test_questions_hopes_denials_and_code_seldom_pass_for_success():
    mistaken = [closing for closing in NOT_ACCEPTING if notes(MODULE, ADVICE, closing)]

    assert len(mistaken) <= len(NOT_ACCEPTING) / 4, mistaken


@pytest.mark.parametrize(
    "relapse", ["voltou o erro", "ih, deu de novo", "still failing", "spoke too soon", MODULE]
)
def test_a_fix_can_be_taken_back(relapse):
    assert notes(MODULE, ADVICE, "funcionou", relapse) == {}


def test_an_error_that_is_only_recalled_leaves_its_fix_standing():
    later = f"For the record, it was {MODULE}"

    assert notes(MODULE, ADVICE, "funcionou", later, outcome=[1]) == {MODULE: ADVICE}


def test_an_attempt_that_failed_is_never_the_note():
    failed = (MODULE, "tenta limpar o cache do pip", "mesma coisa")

    assert notes(*failed, ADVICE, "funcionou") == {MODULE: ADVICE}
    assert notes(*failed) == {}


def test_without_an_outcome_nothing_is_solved():
    assert notes(MODULE, ADVICE, "funcionou", outcome=[]) == {}


def test_an_outcome_before_the_error_does_not_solve_it():
    assert notes("bumped the image and that fixed it", MODULE, outcome=[0]) == {}


def test_a_fix_says_what_was_done():
    assert notes(MODULE, ADVICE, "ok, valeu!", outcome=[2]) == {}


def test_a_report_of_both_the_error_and_its_fix_leaves_the_error_out_of_the_note():
    fix = "Adding DF to the rates table fixed it."

    assert notes(f"```\n{TRACE}\n```\n{fix}", outcome=[0]) == {TRACE: fix}


def test_the_cause_follows_the_fix():
    cause, fix = "The cause is that redis isn't in the default profile.", "Run `make redis`."
    thread = (REFUSED, cause, "so what do I do?", fix, "that did it")

    assert notes(*thread, outcome=[3]) == {REFUSED: f"{fix}\n{cause}"}


def test_advice_keeps_its_code_and_its_further_steps():
    advice = "põe isso no compose:\n```yaml\nports: [6379]\n```"
    step = "depois reinicia o container"

    assert notes(REFUSED, advice, step, "deu certo", outcome=[2, 1]) == {
        REFUSED: f"{advice}\n{step}"
    }


def test_a_long_note_is_never_cut_inside_a_command():
    advice = f"Delete the old build folders first, then run `rm -rf {'build/x ' * 58}`"
    note = notes(MODULE, advice, "that worked", outcome=[1])[MODULE]

    assert len(note) <= MAX_NOTE
    assert note == "Delete the old build folders first, then run…"


def test_files_come_from_the_fix_or_else_the_talk_and_then_the_trace():
    report = f"quebrou depois que mexi no seed.sql\n```\n{TRACE}\n```"
    [named] = solved(report, "adicionei o DF em conf/rates.yml e resolveu", outcome=[1])
    [unnamed] = solved(report, "adicionei o DF na tabela e resolveu", outcome=[1])

    assert (named.error, named.files) == (TRACE, ("conf/rates.yml",))
    assert unnamed.files == ("seed.sql", "/app/billing/tax.py")


def test_only_the_first_files_are_kept():
    many = " ".join(f"m{n}.py" for n in range(20))

    assert len(solved(MODULE, f"fixed by editing {many}", outcome=[1])[0].files) == MAX_FILES


def test_errors_in_a_row_each_get_their_own_fix():
    second = "sobe o redis com `docker compose up -d`"
    thread = (MODULE, ADVICE, f"funcionou, valeu! próximo: `{REFUSED}`", second, "agora foi")

    assert notes(*thread, outcome=[3]) == {MODULE: ADVICE, REFUSED: second}


def test_an_error_that_only_gave_way_to_another_gets_no_fix():
    thread = (MODULE, ADVICE, f"now I get `{REFUSED}`", "start redis first", "that worked")

    assert notes(*thread, outcome=[3]) == {REFUSED: "start redis first"}


def test_of_two_open_errors_a_fix_goes_to_the_one_that_it_names():
    fix = "installed the yaml package and that fixed it"

    assert notes(MODULE, REFUSED, fix, outcome=[2]) == {MODULE: fix}
    assert notes(MODULE, REFUSED, "reboot the laptop", "that worked", outcome=[2]) == {}


@pytest.mark.parametrize(
    "summary",
    [
        f"The job died with `{MODULE}`. Fix: add pyyaml to the image.",
        f"## Problema\n{MODULE}\n## Solução\nadd pyyaml to the image.\n## Tentativas\nnão resolveu",
        f"**Problem**\n- ana: `{MODULE}`\n\n**Fix**\n- bob: add pyyaml to the image.",
    ],
)
def test_a_summary_gives_its_fix(summary):
    assert summary_notes(summary) == {MODULE: "add pyyaml to the image."}


@pytest.mark.parametrize("ending", ["Fix: none yet", "**Solução**\nainda não sabemos o motivo"])
def test_a_summary_with_no_fix_gives_none(ending):
    assert summary_notes(f"`{MODULE}`\n\n{ending}") == {}


def test_our_own_summary_gives_the_same_fix_as_its_thread():
    texts = [f"o job quebrou com `{MODULE}`", ADVICE, "funcionou, valeu!"]

    assert summary_notes(extract(turns(texts)).summary.content) == notes(*texts) == {MODULE: ADVICE}


def test_a_thread_with_no_error_has_no_solution():
    assert notes("o deploy tá lento", "aumenta o pool", "resolveu", outcome=[1]) == {}
    assert solutions_of([], []) == solutions_in_summary("") == []


@pytest.mark.parametrize("piece", ["fixed it. ", "run x\n", "a, ", "`", "**Fix**\nrun it\n"])
def test_a_long_repetitive_message_leaves_a_short_note(piece):
    text = f"{MODULE}\n{piece * (20_000 // len(piece))}"

    for found in (solved(text, outcome=[0]), solutions_in_summary(text)):
        assert sum(len(one.note) for one in found) <= MAX_NOTE


def test_everyday_threads_mostly_give_their_fix_and_seldom_another():
    right, wrong = [], []
    for thread, wanted, unwanted in THREADS:
        for note in notes(*thread).values():
            fits = wanted and wanted in note and not (unwanted and unwanted in note)
            (right if fits else wrong).append(note)

    assert len(wrong) <= len(THREADS) / 20, wrong
    assert len(right) >= sum(bool(wanted) for _, wanted, _ in THREADS) / 2
