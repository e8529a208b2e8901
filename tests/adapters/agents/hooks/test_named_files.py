import json
import re

import pytest

from adapters.agents import checkouts, destination, listing
from memory_core import Brain
from tests.support.editor import Editor
from tests.support.loopback import eventually
from tests.support.repositories import Repository

SHOP = "example.com/team/shop"
INVOICE = "InvoicePrinter drops the last line"


def named(told):
    return re.findall(r"^\[file\] (.+?) \(\d+%; .+\)$", told, re.MULTILINE)


def put(root, *paths):
    for path in paths:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).touch()


def works_on(root, prompt, *, edits=(), makes=()):
    editor = Editor(root, session=f"earlier: {prompt}")
    editor.prompts(prompt)
    for name in edits:
        editor.edits(name)
    for name in makes:
        put(root, name)
        editor.uses("Write", file_path=str(root / name))
    editor.stops()


def test_a_checkouts_names_need_no_server_and_are_told_once(shop, connect, editor):
    connect("http://not a server")
    shop.commit("Print", "src/invoice_printer.py")

    told = editor.prompts(INVOICE)

    assert named(told) == ["src/invoice_printer.py"]
    assert told.startswith("<team-memory>\n") and told.endswith(")\n</team-memory>")
    assert editor.prompts(INVOICE) == ""
    editor.send("SessionStart", source="compact")
    assert editor.prompts(INVOICE) == told


def test_a_checkouts_names_stay_on_the_machine(shop, stand_in, editor):
    shop.commit("Print", "src/billing/invoice_printer.py")
    assert named(editor.prompts(INVOICE)) == ["src/billing/invoice_printer.py"]
    editor.stops()
    assert "billing" not in json.dumps(stand_in.requests)


def test_only_what_git_tracks_and_the_checkout_has_is_named(shop, team):
    works_on(shop.root, "Coupons stack twice", edits=["tax.py"], makes=["coupons.py"])
    assert named(Editor(shop.root, "a").prompts("Coupons stack twice")) == ["tax.py"]

    shop.commit("Keep it", "coupons.py")
    (shop.root / "tax.py").unlink()
    assert named(Editor(shop.root, "b").prompts("Coupons stack twice")) == ["coupons.py"]

    shop.commit("Grow", *(f"src/part{number}.py" for number in range(30)))
    assert named(Editor(shop.root, "c").prompts("Coupons stack twice")) == []


def test_memories_and_files_share_one_fence(shop, team, editor):
    shop.commit("Print", "src/invoice_printer.py")
    Brain(team).resolve("KeyError: 'line'", files=["cart.py"], project=SHOP)

    told = editor.prompts(f"{INVOICE}\nKeyError: 'line'")

    assert "[fix]" in told and "src/invoice_printer.py" in named(told)
    assert told.count("team-memory>") == 2


@pytest.mark.parametrize("has_files", [True, False])
def test_a_checkout_that_tracks_nothing_gets_no_scratch_file(tmp_path, team, has_files):
    root = Repository.create(tmp_path / "copy", remote="git@example.com:team/shop.git").root
    put(root, *["src/tax.py", "src/cart.py"] * has_files)
    made = ["coupons.py", *["src/coupons_stack.py"] * has_files]
    works_on(root, "Coupons stack twice", edits=["src/tax.py"], makes=made)

    assert named(Editor(root).prompts("Coupons stack twice")) == ["src/tax.py"]


def test_the_subject_may_follow_more_than_is_sent(shop, stand_in, editor):
    shop.commit("Print", "src/invoice_printer.py")
    told = editor.prompts("Be careful and thorough. " * 1000 + INVOICE)
    assert named(told) == ["src/invoice_printer.py"]
    assert len(stand_in.requests[0][1]["prompt"]) <= 10_000


def test_a_disabled_repository_is_told_no_file(shop, stand_in, editor):
    shop.commit("Print", "src/invoice_printer.py")
    destination.disable(checkouts.project_at(shop.root))
    assert editor.prompts(INVOICE) == ""


def test_git_is_asked_only_when_its_index_has_changed(shop, monkeypatch):
    assert "cart.py" in listing.of(shop.root).names
    with monkeypatch.context() as without_git:
        without_git.setenv("PATH", "")
        assert "cart.py" in listing.of(shop.root).names
    shop.commit("More", "src/new.py")
    assert "src/new.py" in listing.of(shop.root).names


def test_a_large_checkout_is_indexed_while_nobody_waits(shop, monkeypatch):
    monkeypatch.setattr(listing, "_AT_ONCE", 2)
    assert listing.of(shop.root) is None
    eventually(lambda: listing._kept(shop.root))
    assert "cart.py" in listing.of(shop.root).names


def test_a_damaged_index_is_made_anew(shop):
    listing.of(shop.root)
    listing._file(shop.root).write_bytes(b"\xff")
    assert "cart.py" in listing.of(shop.root).names


def test_a_folder_is_listed_without_what_is_ignored(tmp_path):
    untracked = Repository.create(tmp_path / "untracked").root
    (untracked / ".gitignore").write_text("out/\n")
    put(untracked, "src/cart.py", "out/cart.py")
    put(plain := tmp_path / "plain", "src/cart.py", "node_modules/cart.js", ".hidden/cart.py")

    for root in (untracked, plain):
        names = listing.of(root).names
        assert [*map(names.path, names.places("cart="))] == ["src/cart.py"]
        put(root, "src/tax.py")
        assert "src/tax.py" in listing.of(root).names
    assert listing.of(tmp_path) is None
