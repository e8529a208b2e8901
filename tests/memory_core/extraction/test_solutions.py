import pytest

from memory_core.extraction.solutions import MAX_FILES, MAX_NOTE, Solution, solutions_of
from memory_core.model import Turn
from memory_core.summaries.extractive import extract

MODULE = "ModuleNotFoundError: No module named 'yaml'"
REFUSED = "Error: connect ECONNREFUSED 127.0.0.1:6379"
TRACE = """Traceback (most recent call last):
  File "/app/billing/tax.py", line 12, in rate
    return RATES[state]
KeyError: 'DF'"""
ADVICE = "roda `pip install pyyaml`"


def notes(*texts):
    return {solution.error: solution.note for solution in solutions_of(texts)}


@pytest.mark.parametrize(
    "closing",
    [
        "funcionou, valeu!",
        "boa, deu certo aqui",
        "era isso mesmo, vlw Ana, salvou meu dia",
        "agora foi 🙏",
        "resolveu! se voltar eu aviso",
        "funcionou, posso fechar o ticket?",
        "that worked",
        "Thanks a lot Sam, works like a charm",
        "the error is gone",
    ],
)
def test_a_bare_thanks_points_at_the_advice_that_it_answers(closing):
    assert solutions_of([MODULE, ADVICE, "vou testar", closing]) == [Solution(MODULE, ADVICE, ())]


@pytest.mark.parametrize(
    "closing",
    [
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
        "valeu",
    ],
)
def test_questions_hopes_denials_and_code_solve_nothing(closing):
    assert notes(MODULE, ADVICE, closing) == {}


@pytest.mark.parametrize(
    "relapse", ["voltou o erro", "ih, deu de novo", "still failing", "spoke too soon", MODULE]
)
def test_a_fix_can_be_taken_back(relapse):
    assert notes(MODULE, ADVICE, "funcionou", relapse) == {}


@pytest.mark.parametrize(
    "later",
    [
        "still failing?",
        "if it fails again, ping me",
        "tive o mesmo erro mês passado",
        f"For the record, it was {MODULE}",
        f"só pra registrar, o erro era {MODULE}",
    ],
)
def test_later_talk_leaves_a_fix_standing(later):
    assert notes(MODULE, ADVICE, "funcionou", later) == {MODULE: ADVICE}


def test_an_attempt_that_failed_is_never_the_note():
    failed = (MODULE, "tenta limpar o cache do pip", "mesma coisa")
    assert notes(*failed, ADVICE, "funcionou") == {MODULE: ADVICE}
    assert notes(*failed, "resolvido") == {MODULE: "resolvido"}


def test_one_sentence_may_hold_both_the_failure_and_the_fix():
    told = "limpei o cache, não adiantou, aí instalei o pyyaml e funcionou"
    assert notes(MODULE, told) == {MODULE: "aí instalei o pyyaml e funcionou"}


def test_a_success_before_the_error_does_not_count():
    assert notes("bumped the image and that fixed it", MODULE) == {}


def test_the_words_of_an_error_are_not_talk():
    assert notes("restart the worker", "RuntimeError: lock resolved twice, fixed by owner") == {}


def test_the_explanation_may_come_after_the_news():
    told = "subi o container do redis"
    assert notes(REFUSED, "resolvido", "como?", told) == {REFUSED: told}


def test_with_no_change_recognised_a_closing_message_that_says_more_than_thanks_is_the_note():
    closing = "resolvido, o redis do staging mora em outra porta"
    assert notes(REFUSED, "esse serviço anda instável", closing) == {REFUSED: closing}


def test_with_no_change_recognised_a_bare_thanks_points_at_the_latest_statement():
    told = "redis lives on another port in staging"
    talk = ("the VPN is flaky today", told, "is the port written down?", "I'll look after lunch")
    assert notes(REFUSED, *talk, "solved, thanks") == {REFUSED: told}


def test_with_nothing_else_said_the_closing_message_is_the_note():
    assert notes(f"the staging worker is down\n{REFUSED}", "on it", "fixed") == {REFUSED: "fixed"}


@pytest.mark.parametrize(
    "ending",
    [
        ["works now, I didn't change anything"],
        ["o erro parou sozinho hoje cedo", "resolvido então"],
        ["resolvido", "como?", "ninguém mexeu"],
        ["resolvido", "voltou o erro"],
    ],
)
def test_what_went_away_by_itself_or_came_back_leaves_no_guess(ending):
    assert notes(REFUSED, "esse serviço anda instável", *ending) == {}


def test_one_fix_may_be_said_to_solve_every_open_error():
    fix = "rebuild the dev container"
    assert notes(MODULE, REFUSED, fix, "both are gone") == {MODULE: fix, REFUSED: fix}


def test_the_cause_follows_the_fix():
    cause, fix = "The problem is that redis isn't in the default profile.", "Run `make redis`."
    assert notes(REFUSED, cause, fix, "that did it") == {REFUSED: f"{fix}\n{cause}"}


def test_advice_keeps_its_code_and_its_further_steps():
    advice = "põe isso no compose:\n```yaml\nports: [6379]\n```"
    step = "depois reinicia o container"
    assert notes(REFUSED, advice, step, "deu certo") == {REFUSED: f"{advice}\n{step}"}


def test_a_long_note_is_never_cut_inside_a_command():
    advice = f"Delete the old build folders first, then run `rm -rf {'build/x ' * 58}`"
    note = notes(MODULE, advice, "that worked")[MODULE]
    assert len(note) <= MAX_NOTE
    assert note == "Delete the old build folders first, then run…"


def test_files_come_from_the_fix_or_else_the_talk_and_then_the_trace():
    report = f"quebrou depois que mexi no seed.sql\n```\n{TRACE}\n```"
    [named] = solutions_of([report, "adicionei o DF em conf/rates.yml e resolveu"])
    [unnamed] = solutions_of([report, "adicionei o DF na tabela e resolveu"])
    assert (named.error, named.files) == (TRACE, ("conf/rates.yml",))
    assert unnamed.files == ("seed.sql", "/app/billing/tax.py")


def test_only_the_first_files_are_kept():
    many = " ".join(f"m{n}.py" for n in range(20))
    assert len(solutions_of([MODULE, f"fixed by editing {many}"])[0].files) == MAX_FILES


def test_errors_in_a_row_each_get_their_own_fix():
    second = "sobe o redis com `docker compose up -d`"
    thread = (MODULE, ADVICE, f"resolveu, mas agora dá `{REFUSED}`", second, "agora foi")
    assert notes(*thread) == {MODULE: ADVICE, REFUSED: second}


def test_an_error_that_only_gave_way_to_another_gets_no_fix():
    thread = (MODULE, ADVICE, f"now I get `{REFUSED}`", "start redis first", "that worked")
    assert notes(*thread) == {REFUSED: "start redis first"}


def test_of_two_open_errors_a_fix_goes_to_the_one_that_it_names():
    fix = "installed the yaml package and that fixed it"
    assert notes(MODULE, REFUSED, fix) == {MODULE: fix}
    assert notes(MODULE, REFUSED, "reboot the laptop", "that worked") == {}


@pytest.mark.parametrize(
    "summary",
    [
        f"The job died with `{MODULE}`. Fix: add pyyaml to the image.",
        f"## Problema\n{MODULE}\n## Solução\nadd pyyaml to the image.\n## Tentativas\nnão resolveu",
        f"**Problem**\n- ana: `{MODULE}`\n\n**Fix**\n- bob: add pyyaml to the image.\n- ana: fixed",
    ],
)
def test_a_summary_gives_its_fix(summary):
    assert notes(summary)[MODULE].removeprefix("Fix: ") == "add pyyaml to the image."


@pytest.mark.parametrize("ending", ["Fix: none yet", "**Solução**\nainda não sabemos o motivo"])
def test_a_summary_with_no_fix_gives_none(ending):
    assert notes(f"`{MODULE}`\n\n{ending}") == {}


def test_our_own_summary_gives_the_same_fix_as_its_thread():
    texts = [f"o job quebrou com `{MODULE}`", ADVICE, "funcionou, valeu!"]
    turns = [Turn(name, text) for name, text in zip(("ana", "bia", "ana"), texts, strict=True)]
    assert notes(extract(turns).summary.content) == notes(*texts) == {MODULE: ADVICE}


def test_a_thread_with_no_error_has_no_solution():
    assert notes() == notes("") == notes("o deploy tá lento", "aumenta o pool", "resolveu") == {}


@pytest.mark.parametrize("piece", ["fixed it. ", "run x\n", "a, ", "`", "**Fix**\nrun it\n"])
def test_a_long_repetitive_message_leaves_a_short_note(piece):
    found = solutions_of([f"{MODULE}\n{piece * (20_000 // len(piece))}"])
    assert sum(len(one.note) for one in found) <= 1000


# Model-labelled: a thread, words that its note must have (None for no note), and words it must not.
THREADS = [
    (
        [
            "CI is red on main: `Error: ENOSPC: no space left on device, write`",
            "re-ran it, same",
            "runner disk is full of old layers. I pruned them with `docker system prune -af`",
            "build's passing now, thx",
        ],
        "prune",
        "re-ran",
    ),
    (
        [
            "`TypeError: Cannot read properties of undefined (reading 'map')` on the orders page",
            "API returns null for empty carts since yesterday",
            "PR #412 defaults items to [] in src/orders/List.tsx",
            "merged and deployed, confirmed fixed in prod",
        ],
        "defaults items",
        None,
    ),
    (
        [
            "`fatal: refusing to merge unrelated histories` socorro",
            "git pull origin main --allow-unrelated-histories",
            "foiii, valeu",
        ],
        "allow-unrelated",
        None,
    ),
    (
        [
            "pod não sobe: `Error: ImagePullBackOff`",
            "o secret do registry expirou, renovei agora",
            "subiu aqui",
            "opa, caiu dnv com a msm msg",
        ],
        None,
        None,
    ),
    (
        [
            "`java.lang.OutOfMemoryError: Java heap space` in the nightly export",
            "bump -Xmx to 4g",
            "ok that got further but it died at 80%",
            "stream the rows instead of loading them all, setFetchSize(1000)",
            "yep that fixed it",
        ],
        "setFetchSize",
        "Xmx",
    ),
    (
        [
            "`PermissionError: [Errno 13] Permission denied: '/data/out.csv'`",
            "já tentou chmod 777? kkk",
            "kkkk não vou fazer isso",
            "o container roda como uid 1000, faz um chown 1000 na pasta",
            "show, funcionou",
        ],
        "chown",
        "777",
    ),
    (
        [
            "`Error: listen EADDRINUSE: address already in use :::3000`",
            "nvm, had another dev server open in a different tab. closed it and all good",
        ],
        "another dev server",
        None,
    ),
    (
        [
            "tô tomando `botocore.exceptions.NoCredentialsError: Unable to locate credentials`",
            "aqui funcionou normal",
            "roda `aws sts get-caller-identity` e me fala o que aparece",
            "depois vejo, entrando em reunião",
        ],
        None,
        None,
    ),
    (
        [
            "`ImportError: cannot import name 'soft_unicode' from 'markupsafe'`",
            "Known one. Two options:\n1. pin markupsafe==2.0.1\n2. upgrade jinja2",
            "went with the pin, works",
        ],
        "2.0.1",
        None,
    ),
    (
        [
            "`npm ERR! code ERESOLVE`",
            "apaga a node_modules",
            "feito, tá instalando...",
            "e aí?",
            "deu ruim igual",
            "usa --legacy-peer-deps",
            "aeee instalou",
        ],
        "legacy-peer",
        "apaga",
    ),
    (
        [
            "`KeyError: 'DATABASE_URL'` no worker",
            "vou olhar",
            "btw resolvi aquele bug do carrinho, troquei o arredondamento",
            "boa",
        ],
        None,
        None,
    ),
    (
        [
            "`Error: Error acquiring the state lock`",
            "terraform force-unlock 8f2a, but check nobody is applying first",
            "did that, plan runs fine now",
            "nice. I'll add a timeout to the pipeline tomorrow",
        ],
        "force-unlock",
        "tomorrow",
    ),
    (
        [
            "`AssertionError: expected 200, got 502` in test_checkout",
            "try bumping the timeout",
            "fixed the lint errors but the test is still red",
        ],
        None,
        None,
    ),
    (
        [
            "`UnicodeDecodeError: 'utf-8' codec can't decode byte 0xe7 in position 12`",
            "esse csv vem do excel, é latin-1",
            "abre com encoding='latin-1'",
            "perfeito, resolveu",
            "tb funcionou pra mim, vlw",
        ],
        "encoding=",
        None,
    ),
    (
        [
            "`OSError: [Errno 24] Too many open files` no importador",
            "aumenta o ulimit pra 4096",
            "testei aqui e passou, brigadão",
        ],
        "ulimit",
        None,
    ),
    (
        [
            "`ValueError: invalid literal for int() with base 10: ''`",
            "PORT is blank in your .env, give it a value",
            "oh duh. working now",
        ],
        "PORT",
        None,
    ),
    (
        [
            "`Error: Cannot find module 'sharp'`",
            "npm rebuild sharp",
            "no joy",
            "delete the lockfile and reinstall",
            "trying",
            "still nothing",
        ],
        None,
        None,
    ),
    (
        [
            "`RuntimeError: CUDA out of memory`",
            "diminui o batch pra 8",
            "melhorou mas ainda estoura na época 3",
            "liga o gradient checkpointing",
            "agr sim, treinou até o fim",
        ],
        "checkpointing",
        "batch",
    ),
    (
        [
            "`jwt.exceptions.ImmatureSignatureError: The token is not yet valid (iat)`",
            "clock drift on the VM probably. restart chronyd",
            "that did the trick",
        ],
        "chronyd",
        None,
    ),
    (
        [
            "`TimeoutError: Navigation timeout of 30000 ms exceeded`",
            "could add a retry",
            "I'd rather understand it first",
            "ticket closed as resolved, can't reproduce",
        ],
        None,
        None,
    ),
    (
        [
            "`FileNotFoundError: [Errno 2] No such file or directory: 'config.yml'`",
            "copia o config.example.yml pra config.yml",
            "top, rodando agora sem erro",
        ],
        "config.example",
        None,
    ),
    (
        [
            "`pymysql.err.OperationalError: (2006, 'MySQL server has gone away')`",
            "set pool_pre_ping=True",
            "deployed, fixed",
            "bad news, got paged for it overnight",
        ],
        None,
        None,
    ),
    (
        [
            "`SyntaxError: Unexpected token '?'`",
            "teu node é velho, `nvm use 20`",
            "vdd, tava no 12. resolvido",
        ],
        "nvm use",
        None,
    ),
    (
        [
            "`AttributeError: module 'numpy' has no attribute 'float'`",
            "downgrade numpy",
            "can't, pandas needs it",
            "then replace np.float with float in model.py",
            "great, tests pass",
        ],
        "np.float",
        "downgrade",
    ),
    (
        [
            "bom dia, o worker nao sobe aqui\nOSError: [Errno 98] Address already in use",
            "deve ter ficado um gunicorn zumbi segurando a 8000, mata ele com `fuser -k 8000/tcp`",
            "aeee subiu, brigadão",
        ],
        "fuser -k",
        None,
    ),
    (
        [
            "gente socorro\npsycopg2.OperationalError: FATAL: sorry, too many clients already",
            "ta acontecendo desde quando?",
            "desde o deploy das 14h",
            "tenta reiniciar o pod da api",
            "reiniciei, mesma coisa",
            "o job de relatório abre uma conexão por cliente e nunca fecha",
            "putz, verdade",
            "resolvido pessoal, vlw",
        ],
        "nunca fecha",
        "reiniciar",
    ),
    (
        [
            "npm ERR! ERESOLVE unable to resolve dependency tree",
            "qual node vc ta usando?",
            "16",
            "o projeto só anda no 20, ta no .nvmrc",
            "funcionou, tmj",
        ],
        ".nvmrc",
        None,
    ),
    (
        [
            "o CI quebrou na main\nTypeError: Cannot read properties of undefined (reading 'map')",
            (
                "Analisei o log. A API passou a omitir `items` quando a lista é vazia. Apliquei um "
                "valor padrão em src/cart/List.tsx e os 212 testes passam."
            ),
            "show, pipeline verde de novo",
        ],
        "valor padrão",
        None,
    ),
    (
        [
            (
                "UnicodeDecodeError: 'utf-8' codec can't decode byte 0xe7 in position 14: invalid "
                "continuation byte"
            ),
            "alguem ja viu isso no import do csv?",
            (
                "deixa, resolvi. planilha do financeiro vem em latin-1, salvei como utf-8 antes de "
                "importar"
            ),
        ],
        "latin-1",
        None,
    ),
    (
        [
            "nao consigo dar push\ngit@github.com: Permission denied (publickey).",
            "sua chave ta no agent?",
            "ta sim",
            (
                "a org agora exige SSO, cada chave precisa ser autorizada lá nas configurações do "
                "github"
            ),
            "era isso msm kkkk obg",
        ],
        "SSO",
        None,
    ),
    (
        [
            'django.db.utils.ProgrammingError: relation "pedidos_cupom" does not exist',
            "@Bia consegue olhar?",
            "olhando",
            "resolvido",
        ],
        "resolvido",
        None,
    ),
    (
        [
            "staging fora\nError: ENOSPC: no space left on device, write",
            "limpa o /tmp",
            "limpei e nada",
            "40GB de imagem velha do docker nessa máquina, mandei tudo pro lixo",
            "testa aí",
            "agora sim, deploy passou",
            "bora almoçar?",
        ],
        "imagem velha",
        "/tmp",
    ),
    (
        [
            (
                "requests.exceptions.SSLError: certificate verify failed: "
                "unable to get local issuer "
                "certificate"
            ),
            "atualiza o certifi",
            "atualizei, continua igual",
            "vou abrir chamado com a infra então",
            "blz, valeu",
        ],
        None,
        None,
    ),
    (
        [
            "redis.exceptions.TimeoutError: Timeout reading from socket",
            "aumentei o timeout pra 5s",
            "resolveu, valeu",
            "ih, falei cedo demais, ta estourando de novo",
        ],
        None,
        None,
    ),
    (
        [
            "Error: getaddrinfo EAI_AGAIN registry.npmjs.org",
            "aqui tb",
            "o dns do escritório anda estranho",
            "ué, voltou a funcionar do nada, ninguém mexeu",
        ],
        None,
        None,
    ),
    (
        [
            "java.lang.OutOfMemoryError: Java heap space",
            "Sugiro subir o `-Xmx` para 4g. Isso deve resolver.",
            "amanhã eu testo e aviso se deu certo",
        ],
        None,
        None,
    ),
    (
        [
            (
                "Getting this on a fresh clone\n"
                "ImportError: libGL.so.1: cannot open shared object file: No such file or directory"
            ),
            "the headless opencv wheel doesn't need GL at all",
            "oh nice, that solved it",
        ],
        "headless",
        None,
    ),
    pytest.param(
        [
            (
                "nightly export died\n"
                "botocore.exceptions.ClientError: An error occurred "
                "(AccessDenied) when calling the "
                "PutObject operation: Access Denied"
            ),
            "did anything change on the bucket?",
            "try re-running it",
            "re-ran, same error",
            (
                "Security moved the bucket to KMS on Monday and the export role has no "
                "kms:GenerateDataKey."
            ),
            "Priya gave the role that permission just now",
            "Confirmed fixed, thanks all",
        ],
        "permission",
        "re-running",
        marks=pytest.mark.xfail(
            reason="The cause reads as a change, and hides the real one.", strict=False
        ),
    ),
    (
        [
            "AssertionError: expected 3 invoices, got 2",
            "I'll look into the failing test.",
            (
                "The test builds its dates from the local clock, so it loses "
                "an invoice after 21:00. "
                "I froze the clock in tests/test_invoices.py. The suite passes now."
            ),
            "lgtm, merging",
        ],
        "froze the clock",
        None,
    ),
    (
        [
            "fatal: refusing to merge unrelated histories",
            "nvm, sorted. My clone predated the history rewrite, a fresh one is fine",
        ],
        "clone predated",
        None,
    ),
    (
        [
            "Error: Error acquiring the state lock",
            "who's running terraform?",
            "not me",
            "Leftover from the cancelled CI run. `terraform force-unlock 7f3a` will clear it",
            "yep that did it 🙏",
        ],
        "force-unlock",
        None,
    ),
    (
        [
            (
                "sqlalchemy.exc.TimeoutError: QueuePool limit of size 5 overflow 10 reached, "
                "connection timed out"
            ),
            "on it",
            "This is fixed now.",
        ],
        "fixed",
        None,
    ),
    (
        [
            (
                "webhooks are all bouncing\n"
                "stripe.error.SignatureVerificationError: No signatures "
                "found matching the expected "
                "signature for payload"
            ),
            "is the secret right?",
            "yes, triple checked",
            (
                "The JSON middleware parses the body before Stripe sees it, "
                "and the check wants the "
                "raw bytes"
            ),
            "ahh",
            "give me a sec",
            "works now, you're a lifesaver",
            "np",
        ],
        "raw bytes",
        None,
    ),
    pytest.param(
        [
            "exec /app/server: exec format error",
            "only on the cluster, fine on my mac",
            "Your laptop builds arm64 images and the nodes are amd64.",
            "Problem solved, pods are up. Thanks Dev!",
        ],
        "arm64",
        None,
    ),
    (
        [
            "RuntimeError: CUDA out of memory. Tried to allocate 2.00 GiB",
            "halve the batch size",
            "no luck",
            "ok, I fixed the typo in the README meanwhile, will dig into this tomorrow",
        ],
        None,
        None,
    ),
    (
        [
            "pymysql.err.OperationalError: (2006, 'MySQL server has gone away')",
            "I turned on pool_pre_ping",
            "looks fixed",
            "aaand it's back, three more overnight",
        ],
        None,
        None,
    ),
    (
        [
            "urllib.error.HTTPError: HTTP Error 503: Service Unavailable",
            "their status page is all green",
            "works now, no idea why, I didn't touch anything",
        ],
        None,
        None,
    ),
    (
        [
            "KeyError: 'tenant_id'",
            (
                "I could not reproduce this locally. The existing tests pass. Can you share the "
                "request payload?"
            ),
            "will do after standup, thanks",
        ],
        None,
        None,
    ),
]


@pytest.mark.parametrize(("thread", "wanted", "unwanted"), THREADS)
def test_everyday_threads_give_the_fix_and_nothing_else(thread, wanted, unwanted):
    found = list(notes(*thread).values())
    assert len(found) == bool(wanted)
    assert not wanted or wanted in found[0]
    assert not unwanted or unwanted not in found[0]
