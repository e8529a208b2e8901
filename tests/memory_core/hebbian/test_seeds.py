"""Reading what goes together from a project's history, imports and notes."""

import os
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest

from memory_core.errors import InvalidInputError
from memory_core.hebbian.seeds import git, imports, notes
from memory_core.hebbian.seeds.files import MAX_BYTES
from tests.support.repositories import Repository, write

ODD_NAMES = ("a b.py", "ação.py", 'say "hi".py', "two\nlines.py", ":100644 x.py")


@pytest.fixture
def shop(tmp_path):
    return Repository.create(tmp_path / "shop")


@pytest.fixture
def vault(tmp_path):
    return tmp_path / "vault"


def imported(repository, importer, source, *others):
    repository.write({**dict.fromkeys(others, ""), importer: source})
    found = imports.links(repository.root)
    assert found.skipped == ()
    return {target for path, target in found.pairs if path == importer}


def linked(vault, text, *others, source="Home.md"):
    write(vault, {**dict.fromkeys(others, ""), source: text})
    return {target for _, target in notes.read(vault).pairs}


def test_the_latest_commits_come_oldest_first_without_merges(shop):
    shop.commit("Start", "a.py")
    shop.git("checkout", "-b", "tax")
    at = datetime(2025, 3, 1, tzinfo=UTC)
    tax = shop.commit("Add tax\n\nBecause.", "tax.py", "a.py", at=at)
    shop.git("checkout", "main")
    empty = shop.commit("")
    shop.git("merge", "tax")

    assert git.commits(shop.root, 2) == [
        git.Commit(tax, at, "Add tax", ("a.py", "tax.py"), (), ()),
        git.Commit(empty, shop.now, "", (), (), ()),
    ]
    assert git.commits(shop.root, 0) == []
    assert len(git.commits(shop.root, 10**20)) == 3


def test_dependencies_builds_locks_and_binaries_are_left_out(shop):
    shop.write({"model.weights": b"\0\1"})
    noise = ("web/node_modules/a.js", "vendor/b.go", "dist/c.js", "uv.lock", "go.sum", "logo.PNG")
    shop.commit("Start", "src/build/plan.py", *noise)
    assert git.commits(shop.root, 1)[0].files == ("src/build/plan.py",)


def test_a_sweeping_commit_reports_only_its_renames_and_deletions(shop):
    many = [f"{n}.py" for n in range(git.MAX_FILES)]
    shop.commit("Start", *many)
    shop.commit("Add more", "old.py", "gone.py")
    shop.move("old.py", "src/new.py")
    shop.delete("gone.py")
    shop.commit("Reformat", *many)

    first, _, last = git.commits(shop.root, 9)
    assert len(first.files) == git.MAX_FILES
    assert (last.files, last.renamed, last.deleted) == (
        (),
        (("old.py", "src/new.py"),),
        ("gone.py",),
    )


def test_moves_are_sought_only_among_the_latest_commits(shop):
    shop.commit("Start", "old.py")
    shop.move("old.py", "new.py")
    shop.commit("Rename")
    shop.commit("Edit", "new.py")
    assert git.moves(shop.root, 2) == git.commits(shop.root, 2)[:1]
    assert git.moves(shop.root, 2)[0].files == ("new.py",)
    assert git.moves(shop.root, 1) == []


def test_odd_names_survive_and_paths_start_at_the_top(shop):
    shop.commit("Start", *ODD_NAMES, "src/a.py", os.fsdecode(b"caf\xe9.py"))
    expected = sorted((*ODD_NAMES, "src/a.py"))
    assert list(git.commits(shop.root / "src", 1)[0].files) == expected


def test_git_settings_change_nothing_and_run_nothing(shop, tmp_path, monkeypatch):
    shop.write({".gitattributes": "* diff=spy\n", "a.py": "import b\n" * 20})
    shop.commit("Começar", "ação.py", "b.py")
    shop.move("a.py", "c.py")
    shop.commit("Mudança", "c.py")
    before = git.commits(shop.root, 9), git.own_files(shop.root), imports.links(shop.root)
    spy = write(tmp_path, {"spy": f"#!/bin/sh\ntouch {tmp_path}/ran\n"}) / "spy"
    spy.chmod(0o755)
    programs = "core.pager core.fsmonitor diff.external diff.spy.textconv gpg.program".split()
    for name, value in {
        **dict.fromkeys(programs, spy),
        "color.ui": "always",
        "log.showSignature": "true",
        "log.showRoot": "false",
        "diff.renames": "false",
        "diff.orderFile": "missing",
        "i18n.logOutputEncoding": "UTF-16",
    }.items():
        shop.git("config", "--file", Path.home() / ".gitconfig", name, value)
    monkeypatch.setenv("GIT_DIR", str(tmp_path))

    assert (git.commits(shop.root, 9), git.own_files(shop.root), imports.links(shop.root)) == before
    assert before[0][1].renamed == (("a.py", "c.py"),)
    assert not (tmp_path / "ran").exists()


def test_shallow_and_partial_clones_tell_only_what_they_know(shop, tmp_path):
    shop.commit("Start", "a.py", "b.py", "c.py")
    shop.move("a.py", "d.py")
    shop.delete("b.py")
    shop.commit("Move", "e.py")
    shop.git("config", "uploadpack.allowFilter", "true")
    shallow = shop.clone(tmp_path / "shallow", "--no-local", "--depth=1")
    partial = shop.clone(tmp_path / "partial", "--no-local", "--filter=blob:none")
    assert [commit.files for commit in git.commits(shallow.root, 9)] == [()]
    assert git.commits(partial.root, 9)[1].renamed == (("a.py", "d.py"),)


def test_names_that_the_locale_cannot_spell_do_not_stop_a_run(shop):
    shop.commit("Começar", "ação.py", "a.py")
    check = (
        "import sys; from memory_core.hebbian.seeds import git, imports;"
        "root = git.Path(sys.argv[1]); imports.links(root);"
        "assert git.commits(root, 1)[0].subject == 'Come\\xe7ar'"
    )
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0"}
    subprocess.run([sys.executable, "-c", check, shop.root], env=ascii_only, check=True)


def test_an_empty_repository_is_just_empty(shop):
    assert git.commits(shop.root, 9) == git.moves(shop.root, 9) == git.own_files(shop.root) == []
    assert imports.links(shop.root) == imports.Found((), ())


@pytest.mark.parametrize("read", [git.checkout, imports.links, lambda root: git.moves(root, 9)])
def test_a_refusal_names_its_cause(shop, tmp_path, monkeypatch, read):
    with pytest.raises(InvalidInputError, match="is not a folder"):
        read(tmp_path / "missing")
    with pytest.raises(InvalidInputError, match="not in a git repository"):
        read(tmp_path)
    shop.write({".git/config": "[broken"})
    with pytest.raises(InvalidInputError, match=r"Git can't read .*config"):
        read(shop.root)
    monkeypatch.setenv("PATH", "")
    with pytest.raises(InvalidInputError, match="Git is not installed"):
        read(shop.root)


@pytest.mark.parametrize(
    ("importer", "source", "expected"),
    [
        ("tests/test_a.py", "import shop.tax", ["src/shop/tax.py"]),
        ("tests/test_a.py", "from shop import tax, V", ["src/shop/tax.py", "src/shop/__init__.py"]),
        ("tests/test_a.py", "from api.views import *", ["backend/api/views.py"]),
        ("tests/test_a.py", "import helpers, requests", ["tests/helpers.py"]),
        ("src/shop/pay/card.py", "def f():\n from ..tax import rate", ["src/shop/tax.py"]),
        ("src/shop/cart.py", "from . import tax\nfrom ..... import x", ["src/shop/tax.py"]),
        ("src/shop/cart.py", "import tax, json\n'import shop.tax \\d'", []),
        ("tools/run.py", "import json", []),
    ],
)
def test_python_imports_lead_where_python_would_look(shop, importer, source, expected):
    others = """src/shop/__init__.py src/shop/tax.py src/shop/json.py tools/json.py tests/helpers.py
        backend/api/__init__.py backend/api/views.py tests/fixtures/requests/__init__.py"""
    assert imported(shop, importer, source, *others.split()) == set(expected)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("import {\n a, // it's\n} from './a'", "web/a.ts"),
        ('export * from "./a.js"', "web/a.ts"),
        ("import './a.css?inline'", "web/a.css"),
        ("const ui = {...require('./ui')}", "web/ui/index.tsx"),
        ("await import(/* chunk */ `../top`)", "top.js"),
        ("import Card from './Card.vue'", "web/Card.vue"),
        ("x = /[/*`]/; y = 'http://x/*'; require('./a')", "web/a.ts"),
        ("`a ${ {b: `c`} && require('./a') } import './ui'`", "web/a.ts"),
        ("// import './a'\n/* require('./a') */ x = \"import './a'\"", None),
        ("import a from 'a'; Array.from('./a'); import '../../top'", None),
    ],
)
def test_script_imports_are_resolved_as_bundlers_do(shop, source, expected):
    others = ("web/a.ts", "web/a.css", "web/ui/index.tsx", "web/Card.vue", "top.js")
    assert imported(shop, "web/main.ts", source, *others) == {expected} - {None}


@pytest.mark.parametrize("name", ["App.vue", "App.svelte"])
def test_only_the_scripts_of_a_component_import(shop, name):
    source = """<p>import './b'</p><!-- <script>import './b'</script> -->
        <script generic="T extends A<B>">import './a'</script><script src="./c.js"></script>"""
    assert imported(shop, name, source, "a.js", "b.js", "c.js") == {"a.js", "c.js"}


def test_a_go_import_leads_to_a_few_of_the_packages_files(shop):
    shop.write({"go.mod": "module x.example/shop // ours\n", "b/go.mod": 'module "x.example/b"'})
    big = [f"b/big/{n}.go" for n in range(20)] + ["b/big/big.go"]
    source = """package main
        import ( "fmt"; t "x.example/shop/tax" // "x.example/shop/no"
            _ `x.example/b/big`; "x.example/shopno" )
        var s = "x.example/shop/no"
    """
    found = imported(shop, "main.go", source, "tax/a.go", "tax/a_test.go", "no/no.go", *big)
    assert found - set(big) == {"tax/a.go"}
    assert len(found) == 1 + imports.MAX_GO_FILES and "b/big/big.go" in found


def test_ignored_and_deleted_files_take_no_part(shop):
    shop.commit("Start", "gone.py", "kept.py")
    shop.delete("gone.py")
    shop.write({".gitignore": "local.py"})
    assert imported(shop, "a.py", "import gone, kept, local", "local.py") == {"kept.py"}


def test_a_bad_source_file_is_skipped_with_its_reason(shop, tmp_path):
    shop.write({"a.py": "import bad", "bad.py": "\ndef (", "big.js": " " * (MAX_BYTES + 1)})
    shop.write({"deep.py": "-" * 100_000 + "1", "go.mod": "", "old.js": b"// caf\xe9"})
    (shop.root / "out.py").symlink_to(write(tmp_path, {"x.py": "import a"}) / "x.py")
    steps = []
    found = imports.links(shop.root, lambda *step: steps.append(step))

    assert found.pairs == (("a.py", "bad.py"),)
    causes = ("line 2", "1 MB", "too deeply", "`module`", "UTF-8", "leads out")
    assert all(cause in why for cause, (_, why) in zip(causes, found.skipped, strict=True))
    assert steps == [(done, 7) for done in range(1, 8)]


@pytest.mark.parametrize(
    "link",
    [
        "[[Plano de Ação]]",
        "[[ plano de ac\u0327a\u0303o |o plano]]",
        "| [[Plano de Ação\\|o plano]] |",
        "![[work/PLANO DE AÇÃO.md#Metas]]",
        '[plano](work/Plano%20de%20A%C3%A7%C3%A3o.md#metas "Plano")',
        "[plano](<./work/Plano de Ação.md>)",
        "[plano]: <work/Plano de Ação.md>",
        '---\nup: "[[Plano de Ação]]"\n---',
        "- a\n\n    - [[Plano de Ação]]",
        "- a stray `\n- [[Plano de Ação]] and `code`",
        "> ```\n> unclosed\n\n[[Plano de Ação]]",
        "```\r\ncode\r\n```\r\n[[Plano de Ação]]",
    ],
)
def test_every_kind_of_link_finds_its_note(vault, link):
    assert linked(vault, link, "work/Plano de Ação.md") == {"work/Plano de Ação.md"}


@pytest.mark.parametrize(
    "text",
    [
        "`[[Plan]]` and ``a ` [[Plan]]``",
        "````md\n```\n[[Plan]]\n```\n````",
        "- ~~~\n  [[Plan]]\n  ~~~",
        "> ```\n> [[Plan]]\n> ```",
        "Text\n\n    [[Plan]]",
        "a <!-- [[Plan]] -->\n<!--\n\n[[Plan]]\n-->",
        "\\[[Plan]] [[Home]] [[#Plan]] [[Missing]] ![[Plan.png]]",
        "[a](https://x.example/Plan.md) [b](../Plan.md)",
    ],
)
def test_code_comments_and_other_targets_are_not_links(vault, text):
    assert linked(vault, text, "Plan.md") == set()


def test_among_namesakes_the_nearest_note_wins(vault):
    others = ("a/Plan.md", "b/Plan.md", "b/Log.md", "Log.md")
    found = linked(vault, "[[Plan]] [log](Log.md)", *others, source="b/Home.md")
    assert found == {"b/Plan.md", "b/Log.md"}


@pytest.mark.parametrize("aliases", ['["Ship, it", Release]', "\n  - 'Ship, it'\n  - Release # x"])
def test_a_topic_is_the_title_the_aliases_and_the_headings(vault, aliases):
    text = f"\ufeff---\naliases: {aliases}\ntags: [x]\n---\n# deploy\n## **Undo** in [[a|C#]] ##\n"
    write(vault, {"Deploy.md": text + "#tag\n```\n# code\n```\nChecks\n---\n"})
    assert notes.read(vault).topics == {
        "Deploy.md": "Deploy; Ship, it; Release; Undo in C#; Checks"
    }


def test_a_long_topic_is_cut_between_words(vault):
    topic = notes.read(write(vault, {"a.md": "# " + "rollback " * 99})).topics["a.md"]
    assert len(topic) <= notes.MAX_TOPIC and topic.endswith(" rollback")


def test_hidden_notes_are_left_out_and_bad_ones_skipped(vault):
    write(vault, {"a.md": "[[b]] [[old]]", ".trash/b.md": "", "old.md": "\nação".encode("cp1252")})
    os.mkfifo(vault / "pipe.md")
    found = notes.read(vault)
    assert (list(found.topics), found.pairs) == (["a.md"], ())
    assert dict(found.skipped) == {
        "old.md": "It is not UTF-8 text (line 2). Save it as UTF-8.",
        "pipe.md": "It is not an ordinary file.",
    }
    with pytest.raises(InvalidInputError, match="is not a folder"):
        notes.read(vault / "a.md")


def test_marks_that_never_close_do_not_stop_the_readers(shop):
    for n, mark in enumerate(("[[", "](", "](a(", "<!--", "/* ", "=/[", "<script ", "`${", " ")):
        shop.write({f"{n}.{kind}": "# " + mark * 30_000 for kind in ("md", "js", "vue", "go")})
    assert notes.read(shop.root).skipped == imports.links(shop.root).skipped == ()
