import pytest

from memory_core.extraction.error_keys import guard_of, keys_in, keys_of
from memory_core.extraction.error_match import similarity
from memory_core.extraction.error_pastes import pastes_in, readings
from memory_core.extraction.signatures import signature
from memory_core.extraction.solutions import solutions_of
from memory_core.model import Turn
from tests.memory_core.extraction.pasted_errors import CASES

SOLVED = ["Try running `make clean`", "That worked, thanks!"]
SETTINGS = [
    "{}",
    "```{}```",
    "the release is stuck, any ideas?\n```\n{}\n```\nit was fine on Friday",
    "staging is broken\n{}\nhas anyone seen this?",
    "o deploy falhou com isso: {}",
]


def solved(*thread):
    """The last message but one is the advice that worked."""
    return solutions_of([Turn("ana", text) for text in thread], [len(thread) - 2])


def learned(*thread):
    return [signature(solution.error) for solution in solved(*thread)]


def is_known(errors, message):
    return any(similarity(one, error) for one in readings(message) for error in errors)


@pytest.mark.parametrize("name", CASES)
def test_a_paste_is_known_again_and_its_look_alike_is_not(name):
    case = CASES[name]
    taught = {setting: learned(setting.format(case.error), *SOLVED) for setting in SETTINGS}
    for asked in SETTINGS:
        again, other = readings(asked.format(case.recurrence)), readings(asked.format(case[2]))
        for setting, errors in taught.items():
            assert len(errors) == 1, setting
            assert any(similarity(one, errors[0]) for one in again), (setting, asked)
            assert keys_in(again[0]).intersection(keys_of(guard_of(errors[0]))), (setting, asked)
            assert not any(similarity(one, errors[0]) for one in other), (setting, asked)


def test_a_block_is_the_error_even_with_no_word_of_complaint():
    errors = learned("what is this?\n```\nledger out by 12 cents\n```", *SOLVED)

    assert is_known(errors, "ledger out by 40 cents")


def test_the_paste_may_follow_the_opening_words():
    error = CASES["no telltale"].error

    assert is_known(learned("my containers won't start", f"```\n{error}\n```", *SOLVED), error)
    assert is_known(learned(f"all I get is `{error}`", *SOLVED), error)


def test_a_block_with_several_errors_is_solved_as_one():
    block = "KeyError: 'token'\nTypeError: session is not iterable"

    assert is_known(learned(f"```\n{block}\n```", *SOLVED), block)


@pytest.mark.parametrize(
    "opening",
    [
        "the cart page is slow today",
        "I can't log in to the VPN",
        "Lunch is at 12:30 in room 4",
        "Release 2.4 is planned for 14/03, see docs/plan.md",
        "não consigo acessar o painel",
        "how do I run this?\n```\nnpm run build --prod\n```",
        "is this right?\n```\ndef total(cart):\n    return sum(cart)\n```",
    ],
)
def test_talk_commands_and_source_code_are_no_errors(opening):
    assert learned(opening, *SOLVED) == []


def test_an_opening_in_prose_leaves_the_fix_to_the_error_that_follows():
    thread = ["checkout-api: can't pay with card 4242", "KeyError: 'token'", *SOLVED]

    assert [solution.error for solution in solved(*thread)] == ["KeyError: 'token'"]


def test_less_of_a_report_is_still_the_same_error():
    report = CASES["a report"].error

    assert is_known(learned(report, *SOLVED), "\n".join(report.split("\n")[1:5]))


def test_a_stock_line_in_a_sentence_is_explained_by_the_block_below_it():
    error, again, other = CASES["a report"]
    asks = "I get `ERESOLVE unable to resolve dependency tree`\n```\n{}\n```"

    assert is_known(learned(error, *SOLVED), asks.format(again))
    assert not is_known(learned(error, *SOLVED), asks.format(other))


@pytest.mark.parametrize(
    "wording",
    [
        "bash: {}: command not found",
        "zsh: command not found: {}",
        "zsh:1: command not found: {}",
        "/bin/sh: 1: {}: not found",
    ],
)
def test_a_missing_command_is_the_same_in_any_shell(wording):
    bash = "bash: terraform: command not found"
    errors = learned(f"```\n{wording.format('terraform')}\n```", *SOLVED)

    assert is_known(errors, bash)
    assert is_known(learned(bash, *SOLVED), wording.format("terraform"))
    assert not is_known(errors, wording.format("kubectl"))


def test_an_exit_code_counts_only_against_one_in_the_same_words():
    error = "E: Unable to locate package libkiln-dev"
    errors = learned(f"```\n{error}\n##[error]Process completed with exit code 100.\n```", *SOLVED)

    assert is_known(errors, error)
    assert is_known(errors, f"```\n{error}\nexit status 1\n```")


def test_a_warning_that_is_pasted_alone_is_the_error_of_its_thread():
    warning = "2026-03-02 10:11:12 WARN pool: failed to renew the lease on shard 4"

    assert [len(found) for found in pastes_in([warning, "Restart it", "Fixed"])] == [1, 0, 0]
    assert pastes_in([warning.replace("failed to renew", "renewed"), "Good"]) == [[], []]


@pytest.mark.parametrize(
    ("error", "bare"),
    [
        ("Failed opening the journal for saving: Permission denied", "Permission denied"),
        (CASES["a task"].error, "FAILURE: Build failed with an exception."),
        (CASES["a linker"].error, "collect2: error: ld returned 1 exit status"),
        (CASES["a job"].error, "Error: Process completed with exit code 1."),
    ],
)
def test_words_that_many_errors_share_are_none_of_them(error, bare):
    errors = learned(f"```\n{error}\n```", *SOLVED)

    assert (is_known(errors, error), is_known(errors, bare)) == (True, False)


def test_each_error_of_a_long_log_is_read():
    log = "\n".join(["KeyError: 'cart'", *["copied a row"] * 99, "KeyError: 'stock'"])

    assert is_known([signature("KeyError: 'stock'")], log)
    assert not is_known([signature("KeyError: 'buyer'")], log)


def test_a_program_that_writes_as_people_do_is_kept_whole():
    error = "resolver: kiln==2.0 needs loom==1.4, so we cannot use kiln==2.0\n  pinned in: app.toml"

    assert [solution.error for solution in solved(error, *SOLVED)] == [error]
