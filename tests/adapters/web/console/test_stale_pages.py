"""A button does nothing to what has changed since its page was shown."""

import pytest

from memory_core import Draft, Viewer, Workspace


@pytest.fixture
def kiro(stored):
    return Workspace(stored.ctx.seen_by(Viewer("token:kiro", "agent", name="kiro")))


@pytest.mark.parametrize("button", ["Go back to this", "Confirm", "Forget"])
@pytest.mark.parametrize("meanwhile", ["edited", "outdated"])
def test_a_memorys_buttons(stored, kiro, button, meanwhile):
    kiro.update(kiro.save("Staging runs on db-a").id, "Staging runs on db-b")
    admin = stored.visitor("zed", "admin")
    page = admin.get("/memories/1")
    later = (
        kiro.update(1, "Staging runs on db-c") if meanwhile == "edited" else stored.ws.outdate(1)
    )

    assert "nothing was done" in admin.press(page, button).text

    now = stored.ws.get(1)
    assert (now.content, now.replaced_by, now.confirmed) == (
        later.content,
        later.replaced_by,
        False,
    )


def test_restore_does_not_undo_a_later_replacement(stored):
    stored.ws.save_many([Draft("Staging runs on db-a"), Draft("Staging runs on db-b")])
    stored.ws.forget(1)
    admin = stored.visitor("zed", "admin")
    page = admin.get("/memories/1")
    stored.ws.replace(stored.ws.restore(1).id, 2)

    admin.press(page, "Restore")

    assert stored.contents() == ["Staging runs on db-b"]


@pytest.mark.parametrize("button", ["Confirm", "Forget"])
@pytest.mark.parametrize("selection", [{"id": [1, 2]}, {"every": 2}])
def test_a_selection_leaves_what_was_edited(stored, kiro, button, selection):
    kiro.save_many([Draft("Heartbeat one"), Draft("Heartbeat two")])
    admin = stored.visitor("zed", "admin")
    page = admin.get("/")
    kiro.update(2, "The disk is failing")

    assert "1 was left" in admin.press(page, button, **selection).text

    assert admin.get("/", state="unconfirmed").cards == [2]


def test_a_proposal_that_was_rewritten_is_not_rejected(stored, kiro):
    stored.ws.save("Staging runs on db-a")
    proposal, ana = kiro.update(1, "Staging runs on db-b"), stored.visitor("ana")
    page = ana.get("/review")
    kiro.update(proposal.id, "Staging runs on db-c")

    again = ana.press(page, "Reject")

    assert "nothing was done" in again.text and "db-c" in again.text
    assert "No proposal is waiting" in ana.press(again, "Reject").text


def test_a_duplicate_that_was_edited_is_not_merged_away(stored):
    stored.ws.save_many([Draft("Deploys go out on Tuesdays."), Draft("Deploys go out on Tuesdays")])
    ana = stored.visitor("ana")
    page = ana.get("/review/duplicates")
    stored.ws.update(2, title="The rule for the mobile team")

    assert "nothing was done" in ana.press(page, "Merge into #1").text
    assert len(stored.contents()) == 2
