"""The messages here are made up and model-labelled."""

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from memory_core.extraction.error_match import similarity
from memory_core.extraction.error_pastes import readings
from memory_core.extraction.find_errors import errors_in
from memory_core.extraction.signatures import signature

ERRORS = [
    "KeyError: 'token'",
    "Error: connect ECONNREFUSED 10.0.3.7:5432",
    "ModuleNotFoundError: No module named 'billing.tax'",
    "AttributeError: 'NoneType' object has no attribute 'email'",
    "TypeError: Cannot read properties of undefined (reading 'map')",
    "ZeroDivisionError: division by zero",
    "ImportError: cannot import name 'pay' from 'shop'",
    "FileNotFoundError: [Errno 2] No such file or directory: '/etc/app/config.yaml'",
    'ERROR: relation "invoices" does not exist',
    "bash: terraform: command not found",
    "panic: assignment to entry in nil map",
    "error[E0382]: borrow of moved value: `cart`",
    "java.lang.OutOfMemoryError: Java heap space",
    "AxiosError: Request failed with status code 404",
    'psycopg2.errors.UndefinedTable: relation "carts" does not exist',
    "fatal: refusing to merge unrelated histories",
    "ValueError: CPF inválido para o cliente",
]
SETTINGS = [
    "{}",
    "```{}```",
    "look:\n```text\n{}\n```\nany ideas?",
    "it says ``{} `` when it starts",
    "> {}\nseen this?",
    "tô tomando {} de novo, alguém viu?",
    "deploy fails with {} since this morning",
    "anyone seen {}?",
    "Staging: {}",
    "<@U1> {} :sob:",
    "**{}** again",
    "{} again, any ideas?",
    "I get “{}” on every run",
    "getting {} when I run the tests",
    "the job died ({}) and nobody noticed",
    "got {}. Restarting did not help",
    "hit this: {} — restarting now",
]


def same(first, second):
    return similarity(signature(first), signature(second)) > 0


@pytest.mark.parametrize("setting", SETTINGS)
def test_an_error_is_cut_out_of_its_setting(setting):
    found = {error: errors_in(setting.format(error)) for error in ERRORS}
    assert {e: cut for e, cut in found.items() if len(cut) != 1 or not same(cut[0], e)} == {}


@pytest.mark.parametrize(
    "setting",
    ["tô tomando {} no login de novo, alguém viu?", "deu {} quando rodei", "got {} in the worker"],
)
def test_a_remark_on_where_it_happened_is_left_out(setting):
    english = ERRORS[:-1]
    assert [errors_in(setting.format(error)) for error in english] == [[e] for e in english]


@pytest.mark.parametrize(
    "line",
    [
        "2024-03-01 10:15:02 ERROR lock wait timeout exceeded for transaction 88123",
        "RuntimeError: Event loop is closed in the middle of a request",
        "OSError: Resource temporarily unavailable, try again",
        "Error: token has not been refreshed since it expired",
        "Request to the payments API failed with HTTP 503",
        "open /etc/app/config.yaml: permission denied",
        'level=error msg="payment declined" user=ana',
    ],
)
def test_a_line_pasted_alone_is_kept_whole(line):
    assert errors_in(line) == [line]


@pytest.mark.parametrize(
    "message",
    [
        "chat room is closed",
        "deu erro aqui",
        "we should handle errors better",
        "the build failed again, can someone look?",
        "should we raise ValueError or `KeyError` here?",
        "my error: I forgot to push",
        "don't panic: it is only staging",
        "Trial and Error: how we tuned the cache",
        "we should retry on ECONNRESET",
        "o ERRO foi meu",
        "E agora, qual é o erro?",
        "E o deploy, falhou?",
        "- error handling\n- [ ] fix the error page",
        "CRITICAL: please fill in the survey by Friday",
        "```python\ntry:\n    pay()\nexcept KeyError:\n    raise ValueError('no: never')\n```",
        "use `except KeyError: pass` there",
        "```\nexcept (KeyError, ValueError): return None\nexcept Exception: pass\n```",
        "```js\ntry { pay() } catch (e) { console.log('Error: ' + e) }\n```",
        "```ts\ninterface Result {\n  error: string | null;\n  lastError: Error;\n}\n```",
        "```js\nif (err.code === 'ENOENT') return;\n```",
        "```\nRaises:\n    ValueError: if empty\n    KeyError: if unknown\n```",
        "```\nfrom shop.errors import (\n    PaymentError\n)\n```",
        "```java\nimport java.io.IOException;\nvoid pay() throws java.io.IOException\n```",
    ],
)
def test_talk_and_source_code_hold_no_error(message):
    assert errors_in(message) == []


def test_errors_come_in_order_without_repeats_and_at_most_five():
    lines = [f"KeyError: '{key}'" for key in "aabcdefg"]
    assert errors_in("\n".join(lines)) == lines[1:6]


def test_a_remark_on_the_last_line_of_a_traceback_is_left_out():
    trace = 'Traceback (most recent call last):\n  File "a.py", line 1, in f\nOSError: disk full'
    assert errors_in(f"{trace} alguém viu?") == [trace]


@pytest.mark.parametrize(
    "report",
    [
        "npm ERR! code ERESOLVE\nnpm ERR! unable to resolve\nnpm ERR!\nnpm ERR! While resolving",
        "E   AssertionError: assert 'b' == 'a'\nE\nE     - a\nE     + b",
    ],
)
def test_a_report_of_several_lines_is_one_error(report):
    assert len(errors_in(report)) == 1


@pytest.mark.parametrize("lead", ["orders fail with", "o pedido falha com", "the error is:"])
def test_code_that_is_said_to_be_an_error_is_one_unless_it_is_a_command(lead):
    assert errors_in(f"{lead} `QueuePool limit of size 5 reached`") == [
        "QueuePool limit of size 5 reached"
    ]
    assert errors_in(f"{lead} `npm run build`") == []


def test_errors_in_inline_code_are_each_found():
    message = "first `KeyError: 'a'` and then `bash: jq: command not found`"
    assert errors_in(message) == ["KeyError: 'a'", "bash: jq: command not found"]


@pytest.mark.parametrize(
    "setting",
    [
        "{}",
        "what is `{}`?",
        'it says "{}" again',
        "olha isso: {}",
        "```\nstarting\n{}\n```",
        "> {}",
    ],
)
def test_an_error_with_no_telltale_form_is_known_in_a_message(setting):
    stored = signature("ledger out of balance")

    assert any(similarity(one, stored) for one in readings(setting.format(stored.headline)))


def test_a_long_message_is_read_by_its_error():
    found = readings("KeyError: 'a'\n" + "\n".join(f"line {n}" for n in range(99)))
    assert [one.headline for one in found] == ["KeyError: 'a'"]


FRAGMENTS = [*"\n'\"`:( ", "```", "> ", "E   ", "Error: ", " de novo", " in ", *ERRORS]


@seed(1)
@settings(max_examples=200, deadline=None, database=None)
@given(st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=8)).map("".join))
def test_any_message_gives_only_pieces_that_can_be_signed(message):
    assert all(piece.strip() and signature(piece) for piece in errors_in(message))
    assert all(one.headline for one in readings(message))


@pytest.mark.parametrize("unit", ["a", "`", "hello there\n", "KeyError: 'a'\n", "Error: "])
def test_a_huge_message_gives_few_readings(unit):
    assert len(readings("error " + unit * (200_000 // len(unit)))) <= 6


def test_a_program_may_put_its_name_before_its_error():
    line = 'psql: error: connection to server at "db" failed: no such role'

    assert errors_in(f"Connecting\n{line}") == [line]
