def proposes(chat, *lines):
    chat.says(":as gus guest", *lines, ":as bia")


def test_members_page_through_the_proposals_and_decide_in_the_list(chat):
    chat.says("/memory-save Staging runs on db-c")
    notes = [f"/memory-save The {thing} is on floor two" for thing in "abcdef"]
    proposes(chat, "/memory-update 1 Staging runs on db-d", *notes)

    assert "7 proposals await review. `/memory-review` lists them." in chat.says("/memory-stats")
    listed = chat.says("/memory-review")
    assert listed.startswith("Proposals 1–5 of 7, oldest first\n#2 · Staging runs on db-d")
    assert "would replace the text of memory 1: “Staging runs on db-c”" in listed
    assert "gus · just now · #general" in listed
    assert chat.says(":press Next") == chat.says("/memory-review page:2")

    assert chat.says(":press Reject").startswith("Rejected proposal 7.\nProposals 6–6 of 6")
    assert "5 proposals are waiting" in chat.says(":press Confirm")
    assert "Confirmed memory 1." in chat.says(":press Confirm")
    assert chat.ws.get(1).content == "Staging runs on db-d"

    own = chat.says(":as gus guest", "/memory-forget 6", "/memory-review")
    for line in ("#8 · The f is on floor two: confirmed", "two: rejected", "two: withdrawn"):
        assert line in own
    assert "#3 · The a is on floor two: waiting\n• #2: confirmed" in own
    assert "You have no proposal" in chat.says(":as hal guest", "/memory-review")


def test_a_proposal_changed_since_it_was_listed_is_shown_again(chat):
    proposes(chat, "/memory-save The door code is 1234")
    chat.says("/memory-review")
    proposes(chat, "/memory-update 1 The door code is 9999")

    assert "9999" in chat.says(":press Confirm")
    assert chat.ws.get(1).proposed


def test_a_proposal_is_never_posted_nor_listed_outside_its_channel(chat):
    chat.says(":private board ana gus", ":in board")
    proposes(chat, "/memory-save Severance is eight salaries")

    assert "No proposal is waiting" in chat.says(":in general", "/memory-review")
    assert "can't find memory 1" in chat.says("/memory-review 1")
    aloud = chat.says(":as ana", ":in board", "@relembra review", "@relembra review 1")
    assert "which only you can see" in aloud
    assert "eight" not in aloud
    assert "eight salaries" in chat.says("/memory-review 1")
    assert "Send `/memory-review`" in chat.says("/memory-review everything")
    assert "eight" not in chat.says(":private board ana", ":as gus guest", "/memory-review")
