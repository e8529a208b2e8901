"""Fake secrets are put together from pieces, so that no scanner takes this file for a leak."""

import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memory_core.redaction import MASK, redact

NOISE = "q7Zr4Kd9" + "Xw2Lm8Tb" + "5Vn3Hs6J" + "c1Fy0PgA" + "e4Uo7RiB"
HEX = "9f86d081884c7d65" + "9a2feaa0c55ad015" + "a3bf4f1b"
WORD = "exemplo" + "123"
BEGIN, END = (f"-----{edge} RSA PRIVATE " + "KEY-----" for edge in ("BEGIN", "END"))

KEYS = [
    "sk-" + NOISE,
    "sk-" + "proj-" + NOISE + "_" + NOISE,
    "sk-" + "ant-api03-" + NOISE,
    "sk_" + "live_" + NOISE,
    "ghp" + "_" + NOISE[:36],
    "github" + "_pat_" + NOISE + "_" + NOISE,
    "glpat" + "-" + NOISE[:20],
    "xox" + "b-1234567890-1234567890-" + NOISE[:24],
    "xapp" + "-1-A0123456789-1234567890-" + HEX,
    "AKIA" + NOISE[:16].upper(),
    "AIza" + NOISE[:35],
    "hf" + "_" + NOISE[:34],
    "npm" + "_" + NOISE[:36],
    "eyJ" + NOISE[:17] + ".eyJ" + NOISE + "." + NOISE,
    "M" + NOISE[:25] + "." + NOISE[:6] + "." + NOISE[:38],
    "123456789:" + "AA" + NOISE[:33],
    f"{BEGIN}\n{NOISE}\n{NOISE}==\n{END}",
    f"{BEGIN}\\n{NOISE}\\n{NOISE}\\n{END}",
    f"{BEGIN}\n{NOISE}\n{NOISE}",
]

NAMED = [
    ("PGPASSWORD=§ psql -h db -U app", WORD),
    ("POSTGRES_PASSWORD=§ docker compose up", "postgres"),
    ("export DB_PASS='§'", "two words"),
    ("AWS_SECRET_ACCESS_KEY=§", NOISE[:12] + "/" + NOISE[12:]),
    ("STRIPE_KEY=§", NOISE),
    ("JWT_SECRET=§", "supersecret"),
    ("TOKEN=§ ./deploy", NOISE * 20),
    ('password = "§"', "correct horse battery staple"),
    ('password: str = "§"', WORD),
    ('{"user": "ana", "password": "§", "port": 5432}', "abacaxi"),
    ('{\\"apiKey\\": \\"§\\"}', NOISE),
    ("db:\n  password: §\n  port: 5432", "swordfish"),
    ("spring.datasource.password=§", "swordfish"),
    ("Server=db;Uid=sa;Pwd=§;Encrypt=true", WORD),
    ("<password>§</password>", "abacaxi"),
    ("X-Api-Key: §", HEX),
    ("postgres://app:§@db.internal:5432/loja", WORD),
    ("mysql+pymysql://root:§@db/loja", "p@ss/w0rd#1"),
    ("redis://:§@cache:6379/0", "abacaxi"),
    ("app:§@tcp(db:3306)/loja", WORD),
    ("https://api.example.com/v1?access_token=§&page=2", NOISE),
    ("https://hooks.slack.com/" + "services/T0000/B0000/§", NOISE[:24]),
    ("https://discord.com/api/" + "webhooks/123456789012345678/§", NOISE),
    ("curl -H 'Authorization: Bearer §' https://example.com", NOISE),
    ("Authorization: Basic §", "YW5hOmFi" + "YWNheGk="),
    ("curl -u ana:§ https://example.com", "abacaxi"),
    ("mysql -u root -p§ loja", WORD),
    ("mysqldump -uroot -p'§' loja", "a b"),
    ("sshpass -p § ssh ana@host", "abacaxi"),
    ("redis-cli -h cache -a § ping", "abacaxi"),
    ("docker login -u ana -p § registry.example.com", WORD),
    ("tool --password § --verbose", "abacaxi"),
    ("tool --db-password=§ --verbose", "abacaxi"),
    ("tool --token § --verbose", HEX),
    ("CREATE USER app IDENTIFIED BY '§';", "abacaxi"),
    ("ALTER USER app WITH PASSWORD '§';", "abacaxi"),
    ("a senha é §", WORD),
    ("a senha é §.", "123456"),
    ("a senha do banco de staging é §, não espalha", "Tr0c@r!"),
    ("A SENHA É §", WORD),
    ("a senha do usuário admin é §", WORD),
    ("troquei a senha pra § ontem", WORD),
    ("senha: §", "abacaxi"),
    ("**Senha:** §", WORD),
    ("senha do wifi: §", "casa@praia"),
    ("entra com usuário admin e senha §", WORD),
    ('a senha é "§"', "abacaxi"),
    ("a senha nova é `§`", WORD),
    ("o token de produção é §", HEX),
    ("a chave da API é §", HEX),
    ("the password is §", "hunter2"),
    ("the password for the staging db is now §.", "hunter2"),
    ("I changed the password to § this morning", "S3cret!"),
    ("my API key is §", HEX),
    ("o cliente § reclamou", "529.982." + "247-25"),
    ("CPF do cliente: §", "529982" + "24725"),
    ("pagou com § ontem", "4111 1111 " + "1111 1111"),
    ("card number §", "55555555" + "55554444"),
    ("amex §", "3782-822463" + "-10005"),
    ("cvv §", "123"),
]

HARMLESS = [
    "token = get_token()",
    "password = request.form['password']",
    "password = os.environ.get('DB_PASSWORD')",
    "connect(user=user, password=password)",
    "connect(user=user, password=typed)",
    "self.token = token",
    "const apiKey = process.env.API_KEY;",
    "token = oauth2.token",
    "password: str",
    "password: string;",
    "token: Optional[str] = None",
    "if password == other:",
    "PGPASSWORD=$DB_PASSWORD psql",
    "password: ${{ secrets.DB_PASSWORD }}",
    "API_KEY=<your key>",
    "API_KEY=your-api-key",
    "PASSWORD=********",
    "PWD=/home/ana/loja2",
    "PASSWORD_MIN_LENGTH=12",
    "max_tokens=1000",
    "next_page_token=" + NOISE,
    "CACHE_KEY=" + HEX,
    '{"password": "Password is required"}',
    "(using password: YES)",
    "pass: 1200 fail: 3",
    "PASS: test_login2",
    "a senha é obrigatória",
    "senha: obrigatória",
    "a senha é a mesma de ontem",
    "a senha está no 1Password",
    "mudei a senha para argon2id",
    "o hash da senha é sha256",
    "a senha expira em 90d",
    "o tamanho mínimo da senha é 12",
    "o token é JWT e a validade é 3600s",
    "o token é RS256",
    "a chave primária é pedido_id2",
    "a chave do cache é user:12345:profile",
    "the password is wrong",
    "the password is required.",
    "the password is `DB_PASSWORD`",
    "the password reset ticket is AUTH-1234",
    "send the password to ana@example.com",
    'FATAL: password authentication failed for user "app2"',
    "use the --password option instead",
    "mysql -u root -p loja",
    "docker run --name mysql -p3306:3306 mysql:8",
    "mkdir -p build/out2",
    "postgres://app:${DB_PASSWORD}@db/loja",
    "http://localhost:3000/users/@ana",
    "http://localhost:3000?email=ana@example.com",
    "git@github.com:acme/loja.git",
    "https://github.com/acme/loja/commit/" + HEX,
    "https://docs.google.com/document/d/" + NOISE + "/edit",
    "https://acme.slack.com/archives/C0123456789/p1700000000123456",
    "sha256:" + HEX,
    "id 123e4567-e89b-12d3-a456-426614174000",
    "sk-learn-compatible-estimators-2024",
    "pedido 529982" + "24725",
    "pedido 41111111" + "11111111",
    "mensagem 1180000000000000004",
    "builds 2019 2020 2021 2022",
    "Bearer authentication",
    f"o arquivo começa com {BEGIN} e mais nada",
]


@pytest.mark.parametrize("key", KEYS, ids=range(len(KEYS)))
def test_a_key_is_known_by_its_format(key):
    assert redact(f"usei {key} e deu 401.") == f"usei {MASK} e deu 401."


@pytest.mark.parametrize(("text", "secret"), NAMED, ids=[text for text, _ in NAMED])
def test_a_named_secret_goes_and_its_surroundings_stay(text, secret):
    masked = redact(text.replace("§", secret))

    assert masked == text.replace("§", MASK)
    assert redact(masked) == masked


@pytest.mark.parametrize("text", HARMLESS)
def test_what_is_no_secret_stays(text):
    assert redact(text) == text


def test_a_failed_command_pasted_with_its_error_keeps_all_but_the_password():
    pasted = (
        "```\n$ PGPASSWORD=§ psql -h db -U app\n"
        'psql: FATAL: password authentication failed for user "app"\n'
        "Command 'PGPASSWORD=§ psql' returned 2\n```"
    )

    assert redact(pasted.replace("§", WORD)) == pasted.replace("§", MASK)


PIECES = [
    *KEYS[:6],
    *("senha", "password", "TOKEN", "--password", "key", "cpf", "mysql", " -p", "://", " é ", "a"),
    *("it's ", " | ", ",", "name: ", "value: ", "\\n", "(", ")", "pw", " as ", "login: ", " / "),
    *(" ", "\n", "=", ":", "@", '"', "'", "`", "*", ".", "[", "]", WORD, NOISE, MASK),
]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=14).map("".join))
def test_masking_twice_changes_nothing(text):
    assert redact(redact(text)) == redact(text)


@pytest.mark.parametrize("unit", ['pw="', "pw='", "pw Xk29pLq77zR4 ", "it's a1b2c3 pw, "])
def test_a_mask_does_not_bring_the_next_one_about(unit):
    masked = redact(unit * 3000)

    assert redact(masked) == masked


@pytest.mark.parametrize("unit", ["a", "1", "sk-", "eyJ", "://a:", BEGIN, "x" * 50 + "token="])
def test_a_secret_is_found_after_a_long_run_of_near_matches(unit):
    """A pattern that backtracks would not finish."""
    text = unit * (200_000 // len(unit)) + f"\n. a senha é {WORD}"

    assert redact(text).endswith(f"a senha é {MASK}")


def test_it_needs_only_the_standard_library():
    script = (
        "import sys; before = set(sys.modules); from memory_core.redaction import redact;"
        "redact('PASSWORD=x1y2');"
        "print(*{n.split('.')[0] for n in set(sys.modules) - before} - sys.stdlib_module_names)"
    )
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)

    assert loaded.stdout.split() == ["memory_core"]
