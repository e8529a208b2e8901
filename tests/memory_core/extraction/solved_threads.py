"""Model-labelled threads that the reader was not trained on.

Each has words that its note must have (None for no note), and words that it must not.
"""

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
            ("`TypeError: Cannot read properties of undefined (reading 'map')` on the orders page"),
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
            (
                "deve ter ficado um gunicorn zumbi segurando a 8000, mata ele com `fuser "
                "-k 8000/tcp`"
            ),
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
            (
                "o CI quebrou na main\nTypeError: Cannot read properties of undefined "
                "(reading 'map')"
            ),
            (
                "Analisei o log. A API passou a omitir `items` quando a lista é vazia. "
                "Apliquei um valor padrão em src/cart/List.tsx e os 212 testes passam."
            ),
            "show, pipeline verde de novo",
        ],
        "valor padrão",
        None,
    ),
    (
        [
            (
                "UnicodeDecodeError: 'utf-8' codec can't decode byte 0xe7 in position 14: "
                "invalid continuation byte"
            ),
            "alguem ja viu isso no import do csv?",
            (
                "deixa, resolvi. planilha do financeiro vem em latin-1, salvei como utf-8 "
                "antes de importar"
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
                "a org agora exige SSO, cada chave precisa ser autorizada lá nas "
                "configurações do github"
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
                "requests.exceptions.SSLError: certificate verify failed: unable to get "
                "local issuer certificate"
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
                "Getting this on a fresh clone\nImportError: libGL.so.1: cannot open "
                "shared object file: No such file or directory"
            ),
            "the headless opencv wheel doesn't need GL at all",
            "oh nice, that solved it",
        ],
        "headless",
        None,
    ),
    (
        [
            (
                "nightly export died\nbotocore.exceptions.ClientError: An error occurred "
                "(AccessDenied) when calling the PutObject operation: Access Denied"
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
    ),
    (
        [
            "AssertionError: expected 3 invoices, got 2",
            "I'll look into the failing test.",
            (
                "The test builds its dates from the local clock, so it loses an invoice "
                "after 21:00. I froze the clock in tests/test_invoices.py. The suite "
                "passes now."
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
                "sqlalchemy.exc.TimeoutError: QueuePool limit of size 5 overflow 10 "
                "reached, connection timed out"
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
                "webhooks are all bouncing\nstripe.error.SignatureVerificationError: No "
                "signatures found matching the expected signature for payload"
            ),
            "is the secret right?",
            "yes, triple checked",
            (
                "The JSON middleware parses the body before Stripe sees it, and the check "
                "wants the raw bytes"
            ),
            "ahh",
            "give me a sec",
            "works now, you're a lifesaver",
            "np",
        ],
        "raw bytes",
        None,
    ),
    (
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
                "I could not reproduce this locally. The existing tests pass. Can you "
                "share the request payload?"
            ),
            "will do after standup, thanks",
        ],
        None,
        None,
    ),
]
