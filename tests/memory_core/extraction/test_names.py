import pytest

from memory_core.extraction.file_names import paths_in
from memory_core.extraction.names import MAX_NAMES
from memory_core.extraction.tool_names import tools_in


@pytest.mark.parametrize(
    ("text", "paths"),
    [
        ("olha o src/auth.py.", "src/auth.py"),
        ("at f (./a/b.ts:42:7)", "a/b.ts"),
        ("mexi no auth.py, no docker-compose.yml e no auth.py", "auth.py docker-compose.yml"),
        ("Dockerfile, Dockerfile.prod, `.env.example`", "Dockerfile Dockerfile.prod .env.example"),
        ("**go.mod** and _setup.cfg_ and pkg/__init__.py", "go.mod setup.cfg pkg/__init__.py"),
        (r"see .\src\api\User.cs(12,5)", "src/api/User.cs"),
        (r"C:\\dev\\app\\main.py", "C:/dev/app/main.py"),
        ("FAILED tests/test_a.py::TestA::test_b[1.5]", "tests/test_a.py"),
        ('  File "/app/billing/tax.py", line 3, in <module>', "/app/billing/tax.py"),
        ("\tat com.acme.Cart.total(Cart.java:42)", "Cart.java"),
        ("at file:///home/ana/app/index.mjs:3:1", "/home/ana/app/index.mjs"),
        ("diff --git a/x/y.go b/x/y.go\n--- a/x/y.go\n+++ b/x/y.go", "x/y.go"),
        ("https://github.com/acme/shop/blob/main/src/cart.rb#L10-L20", "src/cart.rb"),
        ("[aqui](https://gitlab.acme.io/a/b/c/-/blob/fix/login/ci/run.sh?x=1)", "ci/run.sh"),
        ("app/(shop)/[id]/page.tsx", "app/(shop)/[id]/page.tsx"),
        ("apaga o package.json/yarn.lock", "package.json yarn.lock"),
        ("Read(src/a.py) then @src/b.py", "src/a.py src/b.py"),
        ("--config=conf/app.toml e /etc/nginx/nginx.conf", "conf/app.toml /etc/nginx/nginx.conf"),
        ("lib/chart.js e docs/instalação.md", "lib/chart.js docs/instalação.md"),
    ],
)
def test_a_file_is_found_however_it_is_written(text, paths):
    assert paths_in(text) == paths.split()


def test_a_windows_folder_may_have_a_space_in_its_name():
    assert paths_in(r'File "C:\Users\Ana Silva\app\a.py"') == ["C:/Users/Ana Silva/app/a.py"]


@pytest.mark.parametrize(
    "text",
    [
        "https://acme.com/static/app.js www.acme.com/index.html acme.com.br/a.php docs.rs",
        "localhost:3000/src/main.ts s3://bucket/data.csv ana@acme.sh",
        "v1.2.3 3.11 25/12/2026 1/2 e/ou and/or CI/CD i.e. a.c",
        "Node.js, next.js, React/Next.js, Node.js/Express",
        "obj.method console.log process.env.PORT import.meta.env response.json() req.json",
        "GET /api/users.json, /v1/orders/42, /openapi.json, /memory-search deploy",
        'File "/srv/.venv/lib/python3.11/site-packages/httpx/_api.py", line 1',
        "at x (/app/node_modules/pg/lib/client.js:1:2) /usr/lib/python3.11/json/decoder.py",
        r"C:\Program Files\Python311\Lib\json\decoder.py",
        "at java.base/java.lang.Thread.run(Thread.java:833)",
        "/tmp/x.py /var/folders/ab/T/x.json notes.txt.swp",
        "*.py src/**/*.test.ts test_*.py the .json files",
        "",
    ],
)
def test_what_only_looks_like_a_project_file_is_left_out(text):
    assert paths_in(text) == []


@pytest.mark.parametrize(
    ("text", "tools"),
    [
        ("I used the Grep tool, then `Edit`, then Read(src/a.py)", "Grep Edit Read"),
        ("usei a ferramenta Glob e o WebFetch", "Glob WebFetch"),
        ("the Read, Grep and Edit tools", "Read Grep Edit"),
        ("Bash(pytest -q tests)", "Bash pytest"),
        (
            "mcp__github__get_issue, the `memory_search` tool",
            "mcp__github__get_issue memory_search",
        ),
        ("$ cd app && FOO=1 sudo -u www frob x | jq .\nfrob: done", "frob jq"),
        ("```bash\n# build it\nmake build \\\n  cat\ngo test ./...\nall good\n```", "make go"),
        ("```console\n$ helm list\nnode ready\n```", "helm"),
        ("```sh\ncat <<EOF\nmake it so\nEOF\nls\n```", "cat ls"),
        ("roda `python3 -m pytest` ou `uv run mypy .`", "pytest uv mypy"),
        ("`.venv/bin/ruff check` and `flyctl deploy --remote-only`", "ruff flyctl"),
        ("rodei o Terraform, depois kubectl e docker.", "terraform kubectl docker"),
        ("`git commit -m 'make; go test'`", "git"),
    ],
)
def test_tools_come_in_the_order_of_their_use(text, tools):
    assert tools_in(text) == tools.split()


@pytest.mark.parametrize(
    "text",
    [
        "Read the docs, then Edit the page. Write to me. Task done.",
        "let's go and make it work, o cargo dele mudou, just in jest",
        "docker-compose.yml pytest.ini https://acme.com/docker/git #docker git@acme.com",
        "custa R$ 100\n$ 100 is too much",
        "`node = tree.root` `go func()` `user not found` `black`",
        "```python\nfind = 1\nmake (x)\nfile.Read(buffer)\n```",
        "we don't use terraform, e roda sem docker",
    ],
)
def test_ordinary_words_are_not_tools(text):
    assert tools_in(text) == []


def test_only_the_first_names_are_kept():
    assert paths_in(" ".join(f"f{n}.py" for n in range(99)))[-1] == f"f{MAX_NAMES - 1}.py"
    assert len(tools_in("\n".join(f"$ tool{n}" for n in range(99)))) == MAX_NAMES


@pytest.mark.parametrize(
    "piece", ["a", "a.", "a/", "a.py ", "`", "```\n", "Bash(", "$ ", "A\\ ", "a://", "`npx npx "]
)
def test_a_long_repetitive_message_names_little(piece):
    text = piece * (50_000 // len(piece))
    assert len([*paths_in(text), *tools_in(text)]) <= 1
