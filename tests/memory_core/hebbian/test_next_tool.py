from tests.support.graphs import names


def chain(brain, session, *tools):
    for tool in tools:
        brain.record([tool], kind="tool", session=session)


def test_read_follows_grep_and_not_the_other_way_round(brain):
    for session in range(20):
        chain(brain, str(session), "Grep", "Read", "Edit")
    chain(brain, "now", "Grep")

    best = brain.predict(session="now")[0]

    assert (best.name, best.kind, best.why) == ("Read", "tool", "has followed Grep")
    assert best.confidence > 0.7
    assert [brain.predict(tool)[0].name for tool in ("Grep", "Read")] == ["Read", "Edit"]
    assert brain.predict(session="new")[0].name == "Grep"


def test_a_repeat_and_a_longer_run_are_predicted(brain):
    for session in range(10):
        chain(brain, str(session), "Grep", "Read", "Read", "Edit")
    chain(brain, "now", "Grep", "Read")
    assert brain.predict(session="now")[0].name == "Read"
    chain(brain, "now", "Read")
    assert brain.predict(session="now")[0].name == "Edit"


def test_the_files_likely_to_come_next_follow_the_tools(brain):
    assert brain.predict() == []
    for session in "123":
        chain(brain, session, "Grep", "Read")
        brain.record(["auth.py", "session.py"], session=session)
    chain(brain, "now", "Grep")
    assert set(names(brain.predict(session="now"))[2:]) == {"auth.py", "session.py"}

    brain.record(["auth.py"], session="now")

    assert [one.name for one in brain.predict(session="now") if one.kind == "file"] == [
        "session.py"
    ]
    assert "Read" not in names(brain.recall("Read", min_confidence=0))
