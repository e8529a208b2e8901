"""Proposing and merging memories that say the same."""

import random
from datetime import UTC, datetime

import pytest

from memory_core import Draft, NotAllowedError, PairError
from memory_core.statements.overlap import Sketches
from memory_core.statements.sameness import repeats

BOARD, OPS = "slack:CBOARD", "slack:COPS"
ONE, TWIN = "Deploys go out on Tuesdays", "deploys go out on tuesdays."

SAME = [
    (ONE, TWIN),
    ("The staging database is on db-c", "Staging database: db-c"),
    ("The staging database runs on db-c", "Staging database is on db-c"),
    ("Rotate the API keys every 90 days", "The API keys must be rotated every 90 days"),
    ("Don't commit the .env file", "Do not commit the .env file!"),
    ("Pull requests need two approvals", "Pull requests need two approvals."),
    ("A autenticação usa token de sessão", "a autenticacao usa um token de sessao"),
    ("O deploy sai na terça-feira", "O deploy sai toda terça"),
    ("O backup do banco roda no servidor de Recife", "Backup do banco roda no servidor de Recife."),
]
PADDED = [
    (ONE, "btw, deploys always go out on Tuesdays"),
    ("Ana owns billing", "So, Ana really owns billing, ok?"),
    ("Use a VPN to reach staging", "USE A VPN TO REACH STAGING"),
    ("O staging roda no db-a", "Staging roda no db-a"),
    ("O deploy sai na terça", "Gente, o deploy sai na terça, viu"),
    ("O almoço é às 12h", "O almoco e as 12h"),
]
DIFFERENT = [
    ("checkout p95 was 180 ms on build 41", "checkout p95 was 810 ms on build 42"),
    ("build 41 took 42 seconds", "build 42 took 41 seconds"),
    ("Pull requests need two approvals", "Pull requests need three approvals"),
    ("The timeout is 30 seconds", "The timeout is 30 minutes"),
    ("The offset is 3 hours", "The offset is -3 hours"),
    ("The plan costs $49", "The plan costs €49"),
    ("Alert when free disk is < 10 GB", "Alert when free disk is > 10 GB"),
    ("Staging runs on db-a", "Staging runs on db-b"),
    ("Copy db-a to db-b", "Copy db-b to db-a"),
    ("The bug is in auth/session.py", "The bug is in auth/sessions.py"),
    ("We chose plan A for the rollout", "We chose plan B for the rollout"),
    ("Ana owns the billing service", "Bruno owns the billing service"),
    ("Paulo cuida do faturamento", "Paula cuida do faturamento"),
    ("quem cuida do faturamento é paulo", "quem cuida do faturamento é paula"),
    ("Ana reports to Bruno", "Bruno reports to Ana"),
    ("The release was approved", "The release was approved by Ana"),
    ("the job queue uses redis", "the job queue uses rabbitmq"),
    ("Deploys go out on Tuesdays", "Deploys go out on Thursdays"),
    ("Friday deploys are allowed", "Friday deploys aren't allowed"),
    ("There is a backup of the wiki", "There is no backup of the wiki"),
    ("We use Redis for the queue", "We no longer use Redis for the queue"),
    ("O cache usa Redis", "O cache não usa Redis"),
    ("Deploy com aprovação", "Deploy sem aprovação"),
    ("The beta flag is on", "The beta flag is off"),
    ("Run the migrations before the deploy", "Run the migrations after the deploy"),
    ("Push with --force", "Push with force"),
    ("The migration is safe", "Is the migration safe?"),
    ("The migration is finished", "The migration is almost finished"),
    ("The migration is done", "The migration will be done"),
    ("The team uses Redis", "The team used Redis"),
    ("A migração está pronta", "A migração está quase pronta"),
    ("The migration is safe", "The migration is safe, right?"),
    ("Wiki: backup daily", "Wiki: no backup daily"),
    ("Nightly tests ✅", "Nightly tests ❌"),
]


def proposed(ws, **options):
    return [(one.drop.id, one.keep.id) for one in ws.duplicates(**options)]


def test_deduplication_does_not_eat_a_different_fact(team):
    team.save_many(Draft(text) for text in DIFFERENT[0])

    assert team.duplicates() == []
    with pytest.raises(PairError, match="differ in a number"):
        team.merge(2, into=1)
    assert team.save(DIFFERENT[0][0]).id == 1
    assert len(team.list()) == 2


@pytest.mark.parametrize(("one", "other"), DIFFERENT)
def test_a_detail_parts_two_texts(one, other):
    assert not repeats(one, other)
    assert not repeats(other, one)


@pytest.mark.parametrize(("one", "other"), SAME)
def test_wording_does_not(one, other):
    assert repeats(one, other)
    assert repeats(other, one)


def test_the_same_words_by_two_authors_are_proposed_and_nothing_changes(team):
    pairs = [SAME[0], SAME[1], SAME[8], *DIFFERENT[1:5]]
    team.save_many(
        Draft(text, source_agent=author)
        for pair in pairs
        for text, author in zip(pair, ("ana", "bruno"), strict=True)
    )
    before = team.list()

    found = team.duplicates()

    assert [(one.drop.id, one.keep.id) for one in found] == [(2, 1), (4, 3), (6, 5)]
    assert all(0.92 <= one.similarity <= 1 for one in found)
    assert team.list() == before


def test_letter_case_and_padding_part_no_repeats(team):
    team.save_many(Draft(text) for pair in PADDED for text in pair)

    assert sorted(map(sorted, proposed(team))) == [[n, n + 1] for n in range(1, 13, 2)]


def test_of_two_long_texts_the_one_that_goes_on_is_kept(ws):
    text = "The team keeps the handbook in the shared drive. " * 50
    ws.save_many([Draft(text), Draft(f"{text}Visitors sign the guest book.")])

    assert proposed(ws) == [(1, 2)]


def test_a_text_that_says_much_more_is_not_close_enough(ws):
    texts = ("The wiki backup runs nightly", "The wiki backup runs nightly, restoring badly")
    ws.save_many(map(Draft, texts))

    assert (repeats(*texts), ws.duplicates()) == (True, [])


def test_words_that_depend_on_their_key_title_author_or_day_are_not_the_same(ws):
    ws.save_many(
        [
            Draft("Runs on the shared cluster", key="staging"),
            Draft("Runs on the shared cluster", key="production"),
            Draft("Needs a restart weekly", title="Billing"),
            Draft("Needs a restart weekly.", title="Search"),
            Draft("I am on call", source_agent="ana"),
            Draft("I am on call.", source_agent="bruno"),
            Draft("The office is shut today", created_at=datetime(2025, 1, 1, tzinfo=UTC)),
            Draft("The office is shut today."),
        ]
    )

    assert ws.duplicates() == []
    with pytest.raises(PairError, match="or key"):
        ws.merge(2, into=1)


def test_the_confirmed_one_is_kept_and_every_proposal_can_be_applied(ws, views):
    views("kiro", "agent").save_many(Draft(ONE + "!" * n) for n in range(1, 12))
    persons = ws.save(ONE)

    assert len(proposed(ws, limit=3)) == 3
    for drop, keep in reversed(proposed(ws)):
        ws.merge(drop, into=keep)

    assert [memory.id for memory in ws.list()] == [persons.id]
    assert ws.duplicates() == []


def test_only_what_the_viewer_sees_in_force_in_one_channel_is_compared(ws, views):
    outsider, guest = views("ana", "admin", [OPS]), views("gus", "guest", [OPS])
    ws.save_many([Draft(ONE), Draft(ONE, channel=OPS), Draft(ONE, channel=BOARD)])
    hidden = ws.save(TWIN, channel=BOARD)
    guest.save(TWIN, channel=OPS)
    ws.forget(ws.save(TWIN).id)
    ws.outdate(ws.save(TWIN).id)

    assert proposed(ws) == proposed(ws, channel=BOARD) == [(hidden.id, 3)]
    assert proposed(ws, channel=OPS) == proposed(guest) == []
    assert proposed(outsider) == proposed(outsider, channel=BOARD) == []


def test_a_merge_keeps_tags_accesses_cues_key_and_history_and_can_be_undone(ws):
    ws.save(ONE, tags=["ops", "CI"])
    ws.save(TWIN, tags=["ci", "release"], key="day", relevance_score=2)
    ws.search("quince deploys", threshold=0, session="s")
    ws.get(2, session="s")
    ws.get(1)

    kept = ws.merge(2, into=1)

    assert (kept.tags, kept.access_count, kept.relevance_score) == (("ops", "CI", "release"), 2, 2)
    assert ws.merge(2, into=1) == kept
    assert [hit.memory.id for hit in ws.search("quince")] == [1]
    assert [(v.memory_id, v.replaced) for v in ws.history(1)] == [(2, True), (1, True), (1, False)]
    assert ws.save(ONE, key="day").id == 1
    assert ws.restore(2).tags == ("ci", "release")
    assert (len(ws.list()), ws.stats().accesses) == (2, 2)


def test_a_proposal_that_was_edited_meanwhile_is_not_merged(ws):
    ws.save_many([Draft(ONE), Draft(TWIN)])
    ((drop, keep),) = proposed(ws)
    ws.update(drop, "Deploys go out on Fridays")

    with pytest.raises(PairError):
        ws.merge(drop, into=keep)


def test_an_agent_merges_only_what_no_person_wrote(ws, views):
    kiro = views("kiro", "agent")
    ws.save(ONE)
    kiro.save_many([Draft(TWIN), Draft(ONE + "!")])

    for pair in ((1, 2), (2, 1)):
        with pytest.raises(NotAllowedError):
            kiro.merge(*pair)
    assert not kiro.merge(3, into=2).confirmed


def test_with_the_model_out_of_reach_the_native_embedder_judges(ws):
    ws.configure("embedding_model", "local")
    ws.save_many(map(Draft, SAME[1]))

    assert (ws.stats().awaiting_vectors, proposed(ws)) == (2, [(2, 1)])


def test_among_many_texts_the_repeats_are_paired_and_hardly_any_others():
    chance = random.Random(5)
    words = ["".join(chance.choices("bcdfgjklpqtvwxz", k=4)) for _ in range(400)]
    texts = [chance.sample(words, 10) for _ in range(5000)]
    sketches = Sketches()
    for text in [*texts, *(text[:8] for text in texts[:200])]:
        sketches.add(" ".join(text), group=0, exclusive=False)

    alike = sketches.alike()

    assert sum(5000 + n in alike.get(n, ()) for n in range(200)) >= 198
    assert len(alike) <= 410
