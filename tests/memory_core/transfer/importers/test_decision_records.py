from datetime import UTC, datetime

import pytest

from memory_core import Viewer
from memory_core.transfer.importers.write import BATCH_ROWS
from tests.support.importer import Importer

BODY = "\n## Context\n\nOrders need a queue.\n\n## Decision\n\nEvents go through Kafka.\n"


def record(status, title="Queue"):
    return f"# {title}\n\nDate: 2025-03-04\n\n## Status\n\n{status}\n{BODY}"


def standing(into, memory_id):
    memory = into.ws.get(memory_id)
    return memory.title, memory.replaced_by, memory.confirmed


@pytest.mark.parametrize(
    "head",
    [
        "---\nstatus: rejected\n---\n# Queue",
        '---\n# Optional.\nstatus: "Rejected"\ndecision-makers: Ana\n---\n# Queue',
        "---\nstatus:\n  - rejected\n---\n# Queue",
        "---\nstatus: '[[Rejected]]'\n---\n# Queue",
        "---\ntitle: Queue\nstatus: rejected\ndeciders: @ana\n---\n# Queue",
        "# Queue\n\n* Status: rejected <!-- optional -->\n* Deciders: Ana",
        "# Queue\n\n**Status:** ❌ Rejected (too costly)  \n**Date:** 2025-03-04",
        "# Queue\n\n> **Date**: 2025-03-04 · **Status**: `REJECTED`",
        "# Queue\n\nstatus:: rejected",
        "# Queue\n\n| Field | Value |\n|---|---|\n| **Status** | Rejected |\n| Owner | Ana |",
        "# Queue\n\n| Status | Rejected |\n|---|---|\n| Owner | Ana |",
        "# Queue\n\n| Date | Status | Owner |\n|:-|:-|:-|\n| 2025-03-04 | Rejected | Ana |",
        "# Queue\n\n## Metadata\n\n- Status: Rejected",
        "# Queue\n\n## ⚡ Status\n\n- [ ] Accepted\n- [x] Rejected\n- [ ] Superseded",
        "# Queue\n\n## Status\n\n- 2025-03-01: Proposed\n- 2025-03-04: Rejected",
        "# Queue\n\n## Status\n\n~~Accepted~~ Rejected",
        "# Queue\n\n## Status: Proposed → Rejected",
        "Queue\n=====\n\nStatus\n------\n\nRejected",
        "# Queue\n\n**Status:**\nRejected",
        "# Queue\n\nStatus:\n\n- 2025-03-04 Rejected\n- 2024-01-01 Accepted",
        "# Queue\n\nStatus - Rejected",
        "# Queue\n\n**Status** Rejected",
        "# Queue\n\n## Current status\n\nRejected",
        "# Queue\n\n## Status atual\n\nProposal rejected",
        "# Queue\n\nStatus | Rejected\n--- | ---\nOwner | Ana",
        "# Queue\n\nDate | Status | Owner\n-|-|-\n2025-03-04 | Rejected | Ana",
        "# Queue\n\nDate: 2025-03-04, Status: Rejected",
        "# Queue\n\n![Status](https://img.shields.io/badge/status-rejected-red)",
        "# Queue\n\nStatus: ![x](https://img.shields.io/badge/rejected-red.svg?style=flat)",
        '# Queue\n\n<img src="https://img.shields.io/static/v1?label=Status&message=Rejected">',
        "# Queue\n\n## Status\n\nRejected\n\n## Rollout\n\nStatus - done",
    ],
    ids=range(31),
)
def test_a_rejected_record_is_not_in_force_however_it_says_so(into, head):
    done = into.file("queue.md", f"{head}\n{BODY}")

    memory = into.ws.get(1)
    assert memory.title.casefold() == "[rejected] queue"
    assert (memory.replaced_by, memory.tags) == (1, ("status:rejected",))
    assert into.ws.search("Kafka queue", threshold=0) == []
    assert "out of force" in done.warnings


@pytest.mark.parametrize(
    ("status", "title", "in_force"),
    [
        ("Accepted", "Queue", True),
        ("Aceita em 04/03/2025", "Queue", True),
        ("Accepted\n\nAmended by [7. Rejected mail](0007-rejected-mail.md)", "Queue", True),
        ("Accepted\n\nRejected options are listed below.", "Queue", True),
        ("Accepted (partially superseded by ADR-9)", "Queue", True),
        ("Accepted. Superseded in part by ADR-9", "Queue", True),
        ("Aceita, substituída parcialmente pela ADR-9", "Queue", True),
        ("Proposed | Accepted | Rejected", "Queue", True),
        ("Accepted\n\nSuperseded by: N/A", "Queue", True),
        ("Accepted\n\n**Superseded by:** [none]", "Queue", True),
        ("Accepted (replaced [ADR-3](0003-mail.md))", "Queue", True),
        ("Accepted. Option B, rejected in May, was\nwithdrawn.", "Queue", True),
        ("Superseded by ADR-9 (in part)", "Queue", True),
        ("Rejected because it only partly helps", "[Rejected] Queue", False),
        ("Accepted by Ana, Rui; superseded by ADR-9", "[Superseded] Queue", False),
        ("Trialling", "[Trialling] Queue", True),
        ("Draft", "[Draft] Queue", True),
        ("Em discussão", "[Em discussão] Queue", True),
        ("Não aprovada", "[Não aprovada] Queue", False),
        ("Rejeitado: custa caro", "[Rejeitado] Queue", False),
        ("Withdrawn", "[Withdrawn] Queue", False),
        ("Deprecated", "[Deprecated] Queue", False),
        ("Accepted, superseded by ADR-9", "[Superseded] Queue", False),
        ("Accepted\n\nDeprecated since March 2024", "[Deprecated] Queue", False),
        ("Aceita em 2022\n\nObsoleta desde 2024", "[Obsoleta] Queue", False),
        ("Accepted but superseded by ADR-9", "[Superseded] Queue", False),
        ("Aceita em março de 2022 e depois revogada", "[Revogada] Queue", False),
        ("Accepted after SQS was tried and rejected.", "Queue", True),
        ("Proposta rejeitada", "[Rejeitada] Queue", False),
        ("Rejected → Accepted", "Queue", True),
        ("Accepted (Proposed | Accepted | Rejected)", "Queue", True),
        ("No longer valid", "[No longer valid] Queue", False),
        ("Proposta aprovada", "Queue", True),
        ("- 2023-01-02 Rejected\n- 2024-03-04 Accepted", "Queue", True),
        ("- 2024-03-04 Accepted\n- 2023-01-02 Rejected", "Queue", True),
        ("- March 4, 2024: Accepted\n- January 2, 2024: Rejected", "Queue", True),
        ("Rejeitada em 02/03/2024, aceita em 01/04/2024", "Queue", True),
        ("- 2024-03-04 Rejected: too costly\n- 2023-01-02 Accepted", "[Rejected] Queue", False),
        ("- 2023-01-02 Accepted\n- 2024-03-04 Rejected: too costly", "[Rejected] Queue", False),
        ("Accepted 2023-01-02\n\nReview: 2026-01-02", "Queue", True),
        ("Deprecated 2023-01-02\n\nAmended 2024-01-02", "[Deprecated] Queue", False),
        ("Accepted\n\nSuperseded by: [ADR-XXXX](link)", "Queue", True),
        ("Aceita\n\nSubstituída por: {ADR}", "Queue", True),
        ("Accepted\n\nRejected: RabbitMQ, SQS", "Queue", True),
        ("Aceita. Rejeitado: RabbitMQ", "Queue", True),
        ("Accepted\n\n**Deprecated:** no", "Queue", True),
        ("Accepted\n\nDeprecated: no longer needed", "[Deprecated] Queue", False),
        ("Proposed\n\nRejected: too costly", "[Rejected] Queue", False),
        ("Accepted\n\n## Current status\n\nDeprecated libraries abound.", "Queue", True),
    ],
)
def test_statuses(into, status, title, in_force):
    into.file("0001-queue.md", record(status))
    assert standing(into, 1)[:2] == (title, None if in_force else 1)


@pytest.mark.parametrize(
    ("head", "state"),
    [
        ("# ADR-3: Use Kafka (Superseded by ADR-9)", "superseded"),
        ("# Use Kafka (superseded by [ADR-9](0009-x.md))\n\nStatus: Accepted", "superseded"),
        ("# [Deprecated] Use Kafka", "deprecated"),
        ("# Usar Kafka - rejeitada", "rejected"),
        ("# Drop Python 2 (deprecated)\n\nStatus: Accepted", "accepted"),
        ("# Drop SQS (replaced by Kafka)\n\nStatus: Accepted", "accepted"),
        ("# Queue\n\nStatus: Accepted\nSuperseded by: [ADR-XXXX](link)", "accepted"),
        ("# Queue\n\nSuperseded by: [ADR-NNNN](nnnn-title.md)\nStatus: Accepted", "accepted"),
    ],
)
def test_a_status_in_or_under_the_title(into, head, state):
    into.file("0003-queue.md", f"{head}\n{BODY}")

    memory = into.ws.get(1)
    assert memory.tags == (f"status:{state}",)
    assert (memory.replaced_by is None) == (state == "accepted")
    assert memory.title.count("[Deprecated]") <= 1


def test_a_proposal_is_found_and_does_not_pass_for_decided(either):
    either.write("adr/0001-a.md", record("Accepted", "Orders queue"))
    either.write("adr/0002-b.md", record("Proposta", "Fila de pedidos"))
    either.run("adr")

    found = {hit.memory.id: hit.memory for hit in either.ws.search("Kafka", threshold=0)}
    assert [(m.title, m.category, m.confirmed) for m in (found[1], found[2])] == [
        ("Orders queue", "decision", True),
        ("[Proposta] Fila de pedidos", "context", False),
    ]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (record("Superceded by [2. Use NATS](0002-use-nats.md)"), "Accepted"),
        (record("Accepted\n\nSuperseded by [NATS](../adr/0002-use-nats.html#top)"), "Accepted"),
        (record("Substituída pela ADR-002 em 2025-01-03"), "Aceita"),
        (record("Superseded by [[0002-use-nats|NATS]]"), "Accepted"),
        (record("Deprecated in favour of ADR 2"), "Accepted"),
        (f"---\nstatus: superseded by ADR-0002\n---\n# Queue\n{BODY}", "Accepted"),
        (f"---\nstatus: accepted\nsuperseded-by: [[0002-use-nats]]\n---\n{BODY}", "Accepted"),
        (f"# Queue\n\n> This ADR is superseded by [ADR-2](0002-use-nats.md).\n{BODY}", "Accepted"),
        (record("Superseded"), "Accepted\n\nSupersedes [1. Queue](0001-queue.md)"),
        (record("Accepted"), "Aceita. Substitui a ADR-0001."),
    ],
    ids=range(10),
)
def test_a_superseded_record_leads_to_its_successor(into, old, new):
    into.write("adr/0001-queue.md", old)
    into.write("adr/0002-use-nats.md", record(new, "Use NATS"))
    into.run("adr")

    assert into.ws.get(1).replaced_by == 2
    assert [one.title for one in into.memories()] == ["Use NATS"]
    assert into.run("adr").counts == {"unchanged": 2}


@pytest.mark.parametrize(
    "new",
    [
        "Proposed\n\nSupersedes ADR-1",
        "Rejected\n\nSupersedes ADR-1",
        "Accepted\n\nSupersedes the retry policy of ADR-1",
        "Accepted\n\nPartially supersedes ADR-1",
    ],
)
def test_a_record_stands_until_an_accepted_one_supersedes_all_of_it(into, new):
    into.write("adr/0001-queue.md", record("Accepted"))
    into.write("adr/0002-nats.md", record(new, "NATS"))
    into.run("adr")
    assert standing(into, 1) == ("Queue", None, True)


def test_another_import_follows_the_status(either):
    def again(status):
        either.write("adr/0001-queue.md", record(status))
        assert either.run("adr").counts.get("skipped") is None
        return standing(either, 1)

    assert again("Proposed") == ("[Proposed] Queue", None, False)
    assert again("Rejected") == ("[Rejected] Queue", 1, True)
    assert again("Accepted") == ("Queue", None, True)
    assert again("Superseded by ADR-2") == ("[Superseded] Queue", 1, True)
    either.write("adr/0002-nats.md", record("Accepted", "NATS"))
    either.write("adr/0003-sqs.md", record("Accepted", "SQS"))
    assert again("Superseded by ADR-2")[1] == 2
    assert again("Superseded by ADR-3")[1] == 3
    assert again("Proposed") == ("[Proposed] Queue", None, False)
    assert 1 in [hit.memory.id for hit in either.ws.search("queue", threshold=0)]


def test_what_a_member_did_outlasts_another_import(either):
    either.write("adr/0001-a.md", record("Rejected", "A"))
    either.write("adr/0002-b.md", record("Accepted", "B"))
    either.run("adr")
    either.ws.restore(1)
    either.ws.outdate(2)
    either.write("adr/0001-a.md", record("Rejected", "A") + "More.")
    either.write("adr/0002-b.md", record("Accepted", "B") + "More.")

    assert either.run("adr").counts == {"updated": 1, "skipped": 1}
    assert [either.ws.get(n).replaced_by for n in (1, 2)] == [None, 2]


def test_an_agent_only_proposes_to_reject_what_a_member_confirmed(into):
    agent = Importer(into.ctx.seen_by(Viewer("token:1", "agent")), into.folder)
    agent.once(agent.write("0001-queue.md", record("Accepted")))
    into.ws.confirm(1)
    agent.once(agent.write("0001-queue.md", record("Rejected")))
    assert standing(into, 1) == ("Queue", None, True)


def test_successors_make_no_circle_and_cross_no_channel(either):
    either.write("adr/0001-a.md", record("Superseded by ADR-2", "A"))
    either.write("adr/0002-b.md", record("Superseded by ADR-1", "B"))
    either.write("adr/0003-c.md", record("Superseded by ADR-4", "C"))
    either.write("adr/0004-d.md", "---\nchannel: slack:C1\n---\n" + record("Accepted", "D"))
    either.run("adr")
    assert [either.ws.get(n).replaced_by for n in (1, 2, 3)] == [2, 2, 3]


def test_a_successor_may_come_in_a_later_batch(into):
    into.write("adr/0001-a.md", record("Superseded by ADR-900"))
    for n in range(BATCH_ROWS):
        into.write(f"adr/0500/{n}.md", f"Note {n}")
    into.write("adr/0900-z.md", record("Accepted", "Z"))
    into.once("adr")
    assert into.ws.get(into.ws.get(1).replaced_by).title == "Z"


def test_dates_deciders_and_tags_in_the_text(into):
    head = "- Status: accepted\n- Deciders: Ana, Rui\n- Date: 2025-03-04\n- Tags: infra, queue"
    into.write("adr/20250101-a.md", f"# A\n\n{head}\n{BODY}")
    into.write("adr/20250102-b.md", f"# B\n\n**Status:** Aceita\n**Data:** 01/02/2025\n{BODY}")
    into.run("adr")

    a, b = into.memories()
    assert (a.source_agent, a.tags) == ("Ana, Rui", ("status:accepted", "infra", "queue"))
    assert a.created_at == datetime(2025, 3, 4, 3, tzinfo=UTC)
    assert b.created_at == datetime(2025, 1, 2, 3, tzinfo=UTC)


def test_what_is_no_single_record_stays_in_force(into):
    rows = "| ADR | Status |\n|-|-|\n| 1 | Rejected |\n| 2 | Accepted |"
    into.write("v/adr/index.md", f"# Log\n\n{rows}")
    into.write("v/adr/template.md", record("Proposed", "{title}"))
    into.write("v/decisions.md", "## Kafka\n\nStatus: rejected\n\n## NATS\n\nStatus: accepted")
    into.write("v/hiring/Rui Prado.md", "---\nstatus: rejected\n---\nToo junior for now.")
    into.write("v/Migrate mail.md", "---\nstatus: cancelled\n---\nNo time this year.")
    into.write("v/rfc-guide.md", "# Guide\n\nWrite:\n\n```\nStatus: rejected\n```")

    assert into.run("v").skipped == {"adr/template.md": "it is a template"}
    titles = ["Migrate mail", "Log", "decisions", "[Rejected] Rui Prado", "Guide"]
    assert [one.title for one in into.memories()] == titles


def test_a_records_status_may_be_a_tag(into):
    into.file("queue.md", f"---\ntags: [adr, status/rejected]\n---\n# Queue\n{BODY}")

    assert standing(into, 1)[:2] == ("[Rejected] Queue", 1)
