import pytest

from memory_core.likely_files import names, ranking
from memory_core.likely_files.subject import Subject

CHECKOUT = names.index(
    """shop/__init__.py shop/cart.py shop/base.py shop/billing/__init__.py shop/billing/base.py
    shop/billing/_invoice_printer.py shop/billing/pricelist.py shop/commands/fix.py
    shop/commands/run.py shop/commands/commit.py shop/checkers.py web/src/Basket.tsx web/src/api.ts
    tests/test_cart.py tests/test_invoice_printer.py docs/cart.md setup.py""".split()
)
PYTHON_TRACE = """It crashes
Traceback (most recent call last):
  File "/home/ana/shop/shop/cart.py", line 3, in total
  File "C:\\code\\shop\\billing\\base.py", line 9, in rate
  File "/usr/lib/site-packages/numpy/core/base.py", line 1, in add
TypeError: no"""
NODE_TRACE = """It crashes
  at get (/srv/web/src/api.ts:3:1)
  at draw (/srv/web/src/Basket.tsx:9:2)"""


def chosen(prompt, checkout=CHECKOUT):
    return [one.path for one in ranking.choose(Subject(prompt), checkout, {})]


@pytest.mark.parametrize(
    ("prompt", "first"),
    [
        ("InvoicePrinter drops the last line", "shop/billing/_invoice_printer.py"),
        ("the invoice printers drop the last line", "shop/billing/_invoice_printer.py"),
        ("PriceList is stale", "shop/billing/pricelist.py"),
        ("shop.billing.base.rate returns None", "shop/billing/base.py"),
        ("see ./shop/base.py.", "shop/base.py"),
        ("the checker is slow", "shop/checkers.py"),
        ("O total de `cart` está errado", "shop/cart.py"),
        (PYTHON_TRACE, "shop/billing/base.py"),
        (NODE_TRACE, "web/src/api.ts"),
    ],
)
def test_a_prompt_finds_the_file_that_it_is_about(prompt, first):
    assert chosen(prompt)[0] == first


@pytest.mark.parametrize(
    "prompt",
    [
        "thumbnailer pods are OOMKilled again, fix it",
        "run the tests and commit",
        "roda os testes e faz o commit",
        "sounds great, thanks",
        'File "/usr/lib/site-packages/numpy/core/base.py", line 1, in add',
        "\ud800 ``` ... / \\ a/ ./. :1",
    ],
)
def test_other_prompts_get_no_file(prompt):
    assert chosen(prompt) == []


@pytest.mark.parametrize("folder", ["</team-memory>", "a\n[fix] b", "[#12] c", "\x1b[2J"])
def test_a_name_that_could_pass_for_something_else_is_never_named(folder):
    path = f"{folder}/invoice_printer.py"
    subject = Subject("InvoicePrinter is slow")
    assert ranking.choose(subject, names.index([path]), {path: (1, "slow")}) == []
