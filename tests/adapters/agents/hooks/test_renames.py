"""A rename reaches the team once the default branch has it."""

from adapters.agents import destination, flushing


def renames(editor, stand_in):
    editor.reads("cart.py")
    flushing.flush(destination.team())
    return [pair for event in stand_in.events for pair in event.get("renamed", ())]


def moves(editor, repository, old, new):
    repository.move(old, new)
    editor.runs(f"mv {old} {new}", "")


def test_on_the_default_branch_it_counts_at_once(editor, shop, stand_in):
    moves(editor, shop, "tax.py", "vat.py")

    assert renames(editor, stand_in) == [["tax.py", "vat.py"]]


def test_on_another_branch_it_waits_for_the_merge(editor, shop, stand_in):
    shop.git("switch", "--create", "tidy")
    moves(editor, shop, "tax.py", "vat.py")
    moves(editor, shop, "vat.py", "duty.py")
    shop.commit("Rename")
    assert renames(editor, stand_in) == []

    shop.git("update-ref", "refs/remotes/origin/main", "tidy")

    renames(editor, stand_in)
    assert renames(editor, stand_in) == [["tax.py", "vat.py"], ["vat.py", "duty.py"]]


def test_on_an_abandoned_branch_it_never_counts(editor, shop, stand_in):
    shop.git("switch", "--create", "tidy")
    moves(editor, shop, "tax.py", "vat.py")
    shop.commit("Rename")

    shop.git("switch", "main")
    shop.git("branch", "-D", "tidy")

    assert renames(editor, stand_in) == []
