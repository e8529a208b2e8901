"""The files of a briefing, for a caller that has no checkout."""

import re
import time
from uuid import uuid4

import pytest

TEMPLATE = """You are a careful engineer in a sandbox.
Follow the guidelines of the maintainers, and keep the settings as they are.
""" + "".join(f"Rule {n}: {word} matters here.\n" for n, word in enumerate(["style", "speed"] * 25))


@pytest.fixture
def task(kiro):
    """A work session: a prompt, then each (tool, file). Returns the files that were named."""

    def task(prompt, *calls, project="shop"):
        work = {"session": uuid4().hex, "project": project}
        told = kiro.post("briefing", prompt=prompt, **work)["text"]
        events = [
            work
            | {"id": uuid4().hex, "at": time.time(), "tool": tool, "files": [file]}
            | {"edited": tool in ("Edit", "Write")}
            for tool, file in calls
        ]
        assert kiro.post("activity", events=events)["accepted"] == len(calls)
        return re.findall(r"^\[file\] (.+?) \(\d+%; .+\)$", told, re.MULTILINE)

    return task


def test_a_file_that_an_agent_made_waits_until_another_session_opens_it(kiro, task):
    prompt = "Coupons stack twice"
    task(prompt, ("Write", "coupons.py"), ("Read", "coupons.py"), ("Edit", "coupons.py"))
    assert task(prompt, ("Grep", "coupons.py"), ("Bash", "coupons.py")) == []
    assert task(prompt, ("Write", "coupons.py"), ("Edit", "coupons.py")) == []
    assert "coupons.py" not in str(kiro.get("recall", q=prompt, project="shop"))

    assert task(prompt, ("Read", "coupons.py")) == []
    assert task(prompt, ("Write", "coupons.py")) == ["coupons.py"]
    assert task(prompt) == ["coupons.py"]


def test_what_was_edited_comes_before_what_was_read(task):
    task("Coupons stack twice", ("Read", "a.py"), ("Read", "b.py"), ("Edit", "b.py"))
    assert task("Why do coupons stack?")[0] == "b.py"


def test_a_reply_with_no_subject_gets_no_file_and_keeps_the_task(kiro, task):
    work = {"session": "one", "project": "shop"}
    kiro.post("briefing", prompt="Coupons stack twice", **work)
    kiro.post("briefing", prompt="yes, go ahead", **work)
    kiro.post("record", 204, names=["commands/fix.py", "tests/test_run.py"], **work)

    assert task("run the tests and commit") == []
    assert task("thumbnailer pods are OOMKilled again, fix it") == []
    assert "commands/fix.py" in task("Coupons stack twice")


def test_a_template_counts_for_nothing_however_long(task):
    for subject in ("Refunds are late", "Logins expire", "Emails bounce"):
        task(TEMPLATE + subject, ("Edit", "settings.py"))
    task(TEMPLATE + "Coupons stack twice", ("Edit", "rebate.py"))

    assert task(TEMPLATE + "The thumbnailer runs out of memory") == []
    assert task(TEMPLATE + "Coupons stack at checkout") == ["rebate.py"]


def test_a_word_that_most_prompts_have_counts_for_nothing(task):
    task("Warm up", ("Read", "sandbox.py"))
    assert task("Sandbox: ticket 0") == ["sandbox.py"]
    for subject in "refunds logins emails coupons taxes labels parcels".split():
        task(f"Sandbox: {subject}")
    assert task("Sandbox: thumbnails") == []


def test_only_the_latest_prompts_are_compared(task):
    task("Warm up", ("Read", "sandbox.py"))
    for number in range(2):
        task(f"The sandbox is down.\nTicket {number}")
    assert task("The sandbox is down.\nHello again") == []
    for number in range(30):
        task(f"Ticket {'x' * (number + 2)}")
    assert task("The sandbox is down.\nHello again") == ["sandbox.py"]
