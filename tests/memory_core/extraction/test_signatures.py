"""The pairs and traces here are made up and model-labelled."""

import re

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from memory_core.extraction.error_keys import guard_of, keys_in, keys_of
from memory_core.extraction.error_match import similarity
from memory_core.extraction.find_errors import errors_in
from memory_core.extraction.signatures import signature, text_of

DIFFERENT = [
    (
        "ModuleNotFoundError: No module named 'numpy'",
        "ModuleNotFoundError: No module named 'billing.tax'",
    ),
    ("ImportError: No module named yaml", "ImportError: No module named requests"),
    (
        "Request to the payments API failed with HTTP 401",
        "Request to the payments API failed with HTTP 503",
    ),
    (
        "AxiosError: Request failed with status code 404",
        "AxiosError: Request failed with status code 500",
    ),
    (
        "curl: (22) The requested URL returned error: 403",
        "curl: (22) The requested URL returned error: 502",
    ),
    ("KeyError: 'customer_id'", "KeyError: 'currency'"),
    ("Error: Cannot find module 'express'", "Error: Cannot find module 'left-pad'"),
    ("Error: connect ECONNREFUSED 10.0.3.7:5432", "Error: connect ETIMEDOUT 10.0.3.7:5432"),
    ("Process completed with exit code 1", "Process completed with exit code 137"),
    (
        "AttributeError: 'NoneType' object has no attribute 'email'",
        "AttributeError: 'NoneType' object has no attribute 'commit'",
    ),
    (
        "java.lang.NullPointerException at com.acme.Cart.total(Cart.java:41)",
        "java.lang.ClassCastException at com.acme.Cart.total(Cart.java:41)",
    ),
    ('ERROR: relation "invoices" does not exist', 'ERROR: relation "audit_log" does not exist'),
    (
        "panic: runtime error: index out of range [3] with length 3",
        "panic: assignment to entry in nil map",
    ),
    (
        "build failed with error[E0382] in src/main.rs",
        "build failed with error[E0499] in src/main.rs",
    ),
    ("bash: terraform: command not found", "bash: kubectl: command not found"),
    ("Falha ao chamar a API de boletos: HTTP 401", "Falha ao chamar a API de boletos: HTTP 503"),
    (
        "FileNotFoundError: [Errno 2] No such file or directory: '/etc/app/config.yaml'",
        "FileNotFoundError: [Errno 2] No such file or directory: '/etc/ssl/ca.pem'",
    ),
    (
        "ModuleNotFoundError: No module named 'boto3'",
        "ModuleNotFoundError: No module named 'psycopg2'",
    ),
    ("Missing environment variable DATABASE_URL", "Missing environment variable REDIS_URL"),
    (
        "ERROR 1146 (42S02): Table 'shop.orders' doesn't exist",
        "ERROR 1146 (42S02): Table 'shop.users' doesn't exist",
    ),
    (
        "sqlite3.OperationalError: no such table: users",
        "sqlite3.OperationalError: no such table: orders",
    ),
    ("no such table: users_v2", "no such table: users_v3"),
    ("zsh: command not found: python2", "zsh: command not found: python3"),
    ("Failed to connect to redis", "Failed to connect to postgres"),
    ("Error: connect ECONNREFUSED 127.0.0.1:5432", "Error: connect ECONNREFUSED 127.0.0.1:6379"),
    (
        "open /etc/app/config.yaml: permission denied",
        "open /etc/app/config.yaml: no such file or directory",
    ),
    (
        "open /srv/a/cert.pem: no such file or directory",
        "open /srv/a/rates.csv: no such file or directory",
    ),
    ("GET /api/users 404 Not Found", "GET /api/orders 404 Not Found"),
    ("POST /login 401", "POST /login 500"),
    (
        "the replica is ready to accept connections from clients",
        "the replica is not ready to accept connections from clients",
    ),
    (
        "java.lang.ClassNotFoundException: org.h2.Driver",
        "java.lang.ClassNotFoundException: org.postgresql.Driver",
    ),
    ("ReferenceError: window is not defined", "ReferenceError: document is not defined"),
    (
        "TypeError: Cannot read properties of undefined (reading 'map')",
        "TypeError: Cannot read properties of undefined (reading 'id')",
    ),
    ("ORA-00942: table or view does not exist", "ORA-00904: table or view does not exist"),
    ('level=error msg="payment declined" user=ana', 'level=error msg="cart expired" user=ana'),
    (
        'level=error msg="call failed" service=billing',
        'level=error msg="call failed" service=search',
    ),
    (
        "Could not find a version that satisfies the requirement torch==2.1.0",
        "Could not find a version that satisfies the requirement pandas==2.1.0",
    ),
    (
        "AccessDenied: not authorized to perform s3:PutObject",
        "AccessDenied: not authorized to perform s3:GetObject",
    ),
    ("A tabela pedidos não existe", "A tabela clientes não existe"),
    ("Ошибка: файл не найден", "Ошибка: доступ запрещён"),
    ("数据库连接失败", "数据库写入失败"),
    ("pull access denied for acme/api", "pull access denied for acme/web"),
    (
        "error: the lock on the queue could not be taken by the nightly worker because "
        "the primary database was in read mode at the time",
        "error: the lock on the queue could not be taken by the nightly worker because "
        "the primary database was in write mode at the time",
    ),
    ("Error: Cannot find module './routes/user'", "Error: Cannot find module './models/user'"),
    (
        "Package libssl1.1 has no installation candidate",
        "Package python3.8 has no installation candidate",
    ),
    (
        "Failed to send the invoice: TimeoutError: timed out",
        "Failed to send the invoice: ConnectionError: timed out",
    ),
    ("Unable to resolve action `acme/lint@main`", "Unable to resolve action `kiln/deploy@main`"),
    (
        "error: 'total' was not declared in this scope\n  Ledger<total> rows;",
        "error: 'Ledger' was not declared in this scope\n  Ledger<total> rows;",
    ),
    (
        "Error: these variables are used, but are not set.\nPlease set them first:\nKILN_HOME",
        "Error: these variables are used, but are not set.\nPlease set them first:\nLOOM_PATH",
    ),
    ("404", "500"),
    ("???", "!!!"),
    ("1 2 3", "4 5 6"),
]
SAME = [
    (
        "ModuleNotFoundError: No module named 'numpy'",
        "E ModuleNotFoundError: No module named 'numpy'",
    ),
    ("Error: connect ECONNREFUSED 10.0.3.7:5432", "Error: connect ECONNREFUSED 10.0.9.21:5432"),
    (
        "Request 7f3a9c12 to the payments API failed with HTTP 503 after 1200 ms",
        "Request 0be41d77 to the payments API failed with HTTP 503 after 87 ms",
    ),
    (
        "PermissionError: [Errno 13] Permission denied: '/tmp/tmpk2x9ab/out.csv'",
        "PermissionError: [Errno 13] Permission denied: '/tmp/tmpqwzrty/out.csv'",
    ),
    (
        "java.lang.NullPointerException at com.acme.Cart.total(Cart.java:41)",
        "java.lang.NullPointerException at com.acme.Cart.total(Cart.java:58)",
    ),
    (
        "panic: runtime error: index out of range [3] with length 3",
        "panic: runtime error: index out of range [12] with length 9",
    ),
    (
        "2024-03-01 10:15:02 ERROR lock wait timeout exceeded for transaction 88123",
        "2024-06-19 23:40:51 ERROR lock wait timeout exceeded for transaction 90417",
    ),
    ("pod api-7d9f8b6c4-x2k9p was OOMKilled", "pod api-5c66d7f9b-m4q7z was OOMKilled"),
    ("could not resolve host db-a.eu.example.com", "could not resolve host db-b.us.example.com"),
    (
        "Order 3f2b8c1e-9a4d-4e6f-8b1a-2c3d4e5f6a7b could not be charged: card declined",
        "Order aa11bb22-cc33-4d44-8e55-ff6677889900 could not be charged: card declined",
    ),
    (
        "File \"/home/ana/shop/app.py\", line 12, in pay KeyError: 'currency'",
        "File \"/home/rui/shop/app.py\", line 19, in pay KeyError: 'currency'",
    ),
    (
        "Tempo esgotado ao conectar em 10.1.1.4:6379 após 30 s",
        "Tempo esgotado ao conectar em 10.1.2.9:6379 após 45 s",
    ),
    ("Login failed for user ana", "Login failed for user rui"),
    (
        "Duplicate entry 'ana@x.com' for key 'users.email'",
        "Duplicate entry 'rui@y.org' for key 'users.email'",
    ),
    (
        "ValueError: invalid literal for int() with base 10: 'abc'",
        "ValueError: invalid literal for int() with base 10: 'n/a'",
    ),
    (
        'level=error msg="payment declined" user=ana took=3ms',
        'level=error msg="payment declined" user=rui took=1.2s',
    ),
    (
        '{"level":"error","msg":"payment declined","user":"ana"}',
        '{"level":"error","msg":"payment declined","user":"rui"}',
    ),
    ("Mar  3 10:15:02 web1 app[311]: disk quota exceeded", "disk quota exceeded"),
    ("2024-03-01 10:15:02,114 - shop.db - ERROR - deadlock detected", "deadlock detected"),
    ("10:15:02.114 [main] ERROR com.acme.Pool - pool exhausted", "pool exhausted"),
    ("web_1  | KeyError: ‘token’", "KeyError: 'token'"),
    ("bash: jq: command not found", "/bin/bash: line 3: jq: command not found"),
    ("worker-3 lost its lease after 30s", "worker-112 lost its lease after 2 minutes"),
    ("No such file: 'C:\\Users\\ana\\shop\\rates.csv'", "No such file: '/home/rui/shop/rates.csv'"),
    (
        "Error: listen EADDRINUSE: address already in use :::3000",
        "Error: listen EADDRINUSE: address already in use 0.0.0.0:3000",
    ),
    (
        "src/a.ts(3,5): error TS2304: Cannot find name 'foo'.",
        "src/a.ts:31:9 - error TS2304: Cannot find name 'foo'.",
    ),
    ("Pedido 8812 não encontrado", "Pedido 17 nao encontrado"),
    ("Ошибка: заказ 12 не найден", "Ошибка: заказ 977 не найден"),
    ("订单123支付失败", "订单98765支付失败"),
    ("pod api-7d9f8b6c4-xkzpq was evicted", "pod api-5c66d7f9b-m4q7z was evicted"),
    ("charge ch_KxPqTzRbWnLm was declined", "charge ch_9fA2bQ7xLm3Z was declined"),
    ("dial tcp 10.0.0.4:443: i/o timeout", "dial tcp [2001:db8::1]:443: i/o timeout"),
    ("No such file: C:/Users/ana/shop/rates.csv", "No such file: /home/rui/shop/rates.csv"),
    ('could not set up pod "queue-0_shop"', 'could not set up pod "queue-2_shop"'),
    ("404", "404"),
]

PYTHON = """Traceback (most recent call last):
  File "/home/ana/shop/app.py", line 12, in pay
    rate = rates[order.currency]
           ~~~~~^^^^^^^^^^^^^^^^
  File "/home/ana/shop/rates.py", line 40, in lookup
    raise KeyError(name)
KeyError: 'currency'"""
CHAINED = f"""{PYTHON}

During handling of the above exception, another exception occurred:

Traceback (most recent call last):
  File "/home/ana/shop/app.py", line 14, in pay
    raise Declined("no rate for order 12")
shop.errors.Declined: no rate for order 12"""
PYTEST = """=========== FAILURES ===========
___________ test_total ___________

    def test_total():
>       assert total(cart) == 12
E       assert 11 == 12
E        +  where 11 = total(cart)

tests/test_cart.py:12: AssertionError
=========== short test summary info ===========
FAILED tests/test_cart.py::test_total - assert 11 == 12"""
PYTEST_RAISED = """tests/test_cart.py:12: in test_total
    total(cart)
shop/cart.py:40: in total
    return cart["sum"]
E   KeyError: 'sum'
=========== short test summary info ===========
FAILED tests/test_cart.py::test_total - KeyError: 'sum'"""
NODE = """/home/ana/web/list.js:12
    throw new TypeError(message);
    ^

TypeError: Cannot read properties of undefined (reading 'map')
    at render (/home/ana/web/list.js:12:18)
    at async Server.handle (/home/ana/web/server.js:40:3)
    at node:internal/main/run_main_module:28:49

Node.js v20.11.0"""
JAVA = """Exception in thread "main" java.lang.IllegalStateException: checkout failed
\tat com.acme.Checkout.run(Checkout.java:12)
Caused by: java.lang.NullPointerException
\tat java.base/java.util.Objects.requireNonNull(Objects.java:209)
\tat com.acme.Cart.total(Cart.java:40)
\tat com.acme.Checkout.run(Checkout.java:10)
\t... 12 more"""
GO = """panic: runtime error: invalid memory address or nil pointer dereference
[signal SIGSEGV: segmentation violation code=0x1 addr=0x0 pc=0x4012]

goroutine 12 [running]:
main.(*Cart).Total(0x0, {0xc000012, 0x3})
\t/home/ana/shop/cart.go:40 +0x12
main.main()
\t/home/ana/shop/main.go:12 +0x40
exit status 2"""
RUST = """thread 'main' panicked at src/cart.rs:12:40:
called `Option::unwrap()` on a `None` value
note: run with `RUST_BACKTRACE=1` environment variable to display a backtrace"""
OLD_RUST = (
    "thread 'main' panicked at 'called `Option::unwrap()` on a `None` value', src/cart.rs:9:5"
)
RUSTC = """   Compiling shop v0.1.0 (/home/ana/shop)
warning: unused variable: `x`
 --> src/lib.rs:3:9
error[E0382]: borrow of moved value: `cart`
  --> src/main.rs:12:40
   |
12 |     println!("{}", cart);
   |                    ^^^^ value borrowed here after move

error: could not compile `shop` due to previous error"""
PHP = """PHP Fatal error:  Uncaught Error: Call to undefined function pay() in /home/ana/a.php:12
Stack trace:
#0 /home/ana/index.php(40): checkout()
#1 {main}
  thrown in /home/ana/a.php on line 12"""
BUILD = """Run make
cc -c cart.c
cart.c:12:40: error: 'total' undeclared
make: *** [Makefile:12: cart.o] Error 1
Error: Process completed with exit code 2."""
TRACES = [
    (PYTHON, "KeyError: 'currency'", "rates.py:lookup"),
    (CHAINED, "shop.errors.Declined: no rate for order 12", "app.py:pay"),
    (PYTEST, "E       assert 11 == 12", "test_cart.py"),
    (PYTEST_RAISED, "KeyError: 'sum'", "cart.py:total"),
    (NODE, "TypeError: Cannot read properties of undefined (reading 'map')", "list.js:render"),
    (JAVA, "java.lang.NullPointerException", "Cart.java:total"),
    (GO, GO.splitlines()[0], "cart.go:Total"),
    (RUST, OLD_RUST, "cart.rs"),
    (RUST, "called `Option::unwrap()` on a `None` value", "cart.rs"),
    (RUSTC, "error[E0382]: borrow of moved value: `cart`", "main.rs"),
    (PHP, "Uncaught Error: Call to undefined function pay()", "a.php"),
    (BUILD, "error: 'total' undeclared", "cart.c"),
]
each_trace = pytest.mark.parametrize(
    ("trace", "line", "frame"), TRACES, ids=[frame for _, _, frame in TRACES]
)


def score(first, second):
    return similarity(signature(first), signature(second))


@pytest.mark.parametrize(("first", "second"), DIFFERENT)
def test_different_errors_stay_apart(first, second):
    assert score(first, second) == score(second, first) == 0


@pytest.mark.parametrize(("first", "second"), SAME)
def test_an_error_matches_when_only_its_variables_change(first, second):
    assert 0 < score(first, second) == score(second, first) <= 1


@each_trace
def test_a_trace_matches_its_error_line_and_names_its_innermost_frame(trace, line, frame):
    assert score(trace, line) > 0
    assert score(trace, signature(trace).headline) > 0
    assert signature(trace).frames[0] == frame


@each_trace
def test_a_trace_matches_itself_from_another_machine(trace, line, frame):
    elsewhere = trace.replace("/home/ana", "/Users/rui/src").replace("12", "977")
    assert score(trace, elsewhere.replace("40", "8")) == 1


@each_trace
@pytest.mark.parametrize(
    "dress", ["\x1b[1;31m{}\x1b[0m\r", "2024-03-01T10:15:02.1234567Z {}", "api-1  | {}"]
)
def test_colours_line_ends_and_log_prefixes_do_not_matter(trace, line, frame, dress):
    assert score(trace, "\n".join(map(dress.format, trace.split("\n")))) == 1


@each_trace
@pytest.mark.parametrize("message", ["olha só:\n```\n{}\n```", "got this:\n{}\nany ideas?"])
def test_a_trace_survives_being_pasted_into_chat(trace, line, frame, message):
    (found,) = errors_in(message.format(trace))
    assert score(found, trace) == 1


def test_frames_break_a_tie():
    elsewhere = PYTHON.replace("rates.py", "taxes.py")
    assert 0 < score(PYTHON, elsewhere) < score(PYTHON, PYTHON)


@pytest.mark.parametrize("trace", [JAVA, GO, RUST, PYTEST], ids=["java", "go", "rust", "pytest"])
def test_an_error_that_says_little_is_another_error_in_other_code(trace):
    assert score(trace, re.sub("(?i)cart", "stock", trace)) == 0


FRAGMENTS = [
    *"\n'\"`:=/ #",
    "E ",
    "\ud800",
    "Error: ",
    "Caused by: ",
    *GO.split(),
    *PHP.split("\n"),
]


@seed(1)
@settings(max_examples=200, deadline=None, database=None)
@given(st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=8)).map("".join).filter(str.strip))
def test_any_text_has_a_storable_signature_that_matches_itself(text):
    found = signature(text)
    assert re.fullmatch("[0-9a-z]{1,32}", guard_of(found))
    assert keys_in(found).intersection(keys_of(guard_of(found)))
    assert 0 < len(found.headline) <= 300
    assert len(found.headline.splitlines()) == 1
    assert "".join([found.headline, text_of(found.words), *found.frames]).encode()
    assert similarity(found, found) == 1


@pytest.mark.parametrize("unit", ["a", "A", "a.", "1", " ", "[", "' ", "a/", "at x (", "Error: "])
def test_a_huge_repetitive_text_is_read_into_a_small_signature(unit):
    found = signature("x" + unit * (99_999 // len(unit)))
    assert len("".join([found.headline, text_of(found.words), *found.frames])) < 6000
