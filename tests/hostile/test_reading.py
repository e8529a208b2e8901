"""Redaction and error signatures, among characters that change when they are folded."""

import re

from hypothesis import given
from hypothesis import strategies as st

from memory_core.extraction.error_match import similarity
from memory_core.extraction.error_pastes import readings
from memory_core.extraction.signatures import signature
from memory_core.redaction import MASK, redact
from tests.hostile.strategies import texts

TOKEN = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2"
secretive = texts(
    *("password", "paſſword", "KEY", "token", "=", ": ", " is ", "'", '"', "cpf ", "card ", "cvv "),
    *("mysql -p", "curl -u a:", "://a:", "@b", "٥٢٩٩٨٢٢٤٧٢٥", "4111 1111 1111 1111", "hunter22x"),
)
errors = texts(
    *("KeyError: ", "ERROR ", "panic: ", "Traceback (most recent call last):\n", "Caused by: "),
    *(
        '  File "a.py", line ',
        "  at a.b(C.java:",
        "exit code ",
        "HTTP ",
        "errno ",
        "0x",
        "'",
        "404",
    ),
    *("fails with `", "a.py:", "\x1b[31m", " failed", "\n"),
)


@given(secretive, secretive)
def test_a_token_is_masked_whatever_surrounds_it(before, after):
    assert TOKEN not in redact(f"{before} {TOKEN} {after}")


@given(secretive)
def test_masking_only_puts_masks_in_the_place_of_text(text):
    kept = redact(text).split(MASK)
    assert re.fullmatch(".+".join(map(re.escape, kept)), text, re.DOTALL)


@given(st.tuples(errors, errors).filter(lambda pair: all(map(str.strip, pair))))
def test_any_two_errors_are_as_alike_one_way_as_the_other(pair):
    one, other = map(signature, pair)
    assert 0 <= similarity(one, other) == similarity(other, one) <= 1
    assert all(similarity(found, found) == 1 for found in readings("\n".join(pair)))
