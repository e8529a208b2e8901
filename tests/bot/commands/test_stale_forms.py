"""A form or button of the chat, used after someone else has changed its memory."""

import pytest

STEPS = "Freeze main\nDeploy\nWatch the errors"


@pytest.fixture
def edit(chat):
    """Fill in the Edit form, while someone else makes `theirs`."""
    chat.ws.save(STEPS, title="Release", tags=["infra"])

    class Answers(list):
        def pop(self, index):
            if len(self) == 1:
                chat.ws.update(1, **self.theirs)
            return super().pop(index)

    def submit(theirs, *, title="", content="", category="", tags=""):
        chat.answers = Answers([title, content, category, tags])
        chat.answers.theirs = theirs
        chat.says("/memory-get 1")
        return chat.says(":press Edit")

    return submit


def test_both_edits_land_and_undo_takes_back_only_ones_own(chat, edit):
    theirs = STEPS.replace("main", "trunk")

    said = edit({"content": theirs, "title": "Steps"}, content=STEPS.replace("errors", "alerts"))

    (memory,) = chat.ws.list()
    assert "both edits" in said
    assert (memory.title, memory.content) == ("Steps", theirs.replace("errors", "alerts"))
    chat.says(":press Undo")
    assert chat.contents() == [theirs]


def test_a_clash_shows_both_values_and_hands_back_all_that_was_typed(chat, edit):
    typed = f"{STEPS}\nrm -rf */out/*"

    said = edit({"title": "Theirs"}, title="Mine", content=typed, tags="infra, git")

    assert "Title, as it is now\n```\nTheirs\n```\nTitle, as you wrote it\n```\nMine" in said
    assert f"```\n{typed}\n```" in said and "infra, git" in said
    assert (chat.ws.get(1).title, chat.contents()) == ("Theirs", [STEPS])


@pytest.mark.parametrize(
    ("command", "button"),
    [("/memory-history 1", "Go back to this"), ("/memory-update 1 It is on db-c", "Undo")],
)
@pytest.mark.parametrize("meanwhile", ["edited", "outdated"])
def test_an_old_button_undoes_nothing_that_came_later(chat, command, button, meanwhile):
    chat.ws.update(chat.ws.save("It is on db-a").id, "It is on db-b")
    chat.says(command)
    later = chat.ws.update(1, "It is on db-z") if meanwhile == "edited" else chat.ws.outdate(1)

    assert "has changed since you saw it" in chat.says(f":press {button}")

    now = chat.ws.get(1)
    assert (now.content, now.replaced_by) == (later.content, later.replaced_by)


def test_an_old_question_erases_nothing_that_was_written_since(chat):
    chat.says("/memory-save It is on db-a", "/memory-forget 1", ":press Erase for good")
    chat.ws.update(chat.ws.restore(1).id, "It is on db-b")

    assert "has changed since you saw it" in chat.says(":press Erase")
    assert chat.contents() == ["It is on db-b"]
