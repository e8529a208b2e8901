import pytest

from memory_core import Draft
from memory_core.search import identifiers

CASES = [
    ("ERR_CONN_RESET", "net::ERR_CONN_RESET", ["ERR_CONN_RESET_BY_PEER", "err conn reset"]),
    ("ERR_CONN_RESET", "_ERR_CONN_RESET_", ["ERR_CONN_REFUSED", "CONN_RESET ERR"]),
    ("PROJ-1234", "https://jira.example/browse/PROJ-1234", ["PROJ-12345", "PROJ-1235 1234"]),
    ("proj-1234", "branch PROJ-1234-fix-login", ["SUBPROJ-1234", "proj 1234"]),
    ("auth/session.py", "`src/auth/session.py:42`", ["oauth/session.py", "auth, web/session.py"]),
    ("./auth/session.py", "src\\auth\\session.py", ["auth/session.pyc", "session/auth.py"]),
    ("v2.3.1", "(2.3.1).", ["v2.3.10", "v2.3.1-rc1", "v1.2.3.1", "v2.1.3"]),
    ("2.3.1", "release/v2.3.1", ["v2.3", "12.3.1"]),
    ("refreshUserToken", "api.refreshUserToken()", ["refresh user token", "refreshUserTokens"]),
    ("4f2a9c1", "4f2a9c1,", ["4f2a9c2"]),
    ("4f2a9c1", "https://git.example/commit/4f2a9c1" + "d8e" * 11, ["4f2a9c1d8", "4f2a9c"]),
    ("auth/session.py", "https://git.example/auth/session.py#L42-L50", ["auth session.py"]),
    ("auth/session.py#L420", "_auth/session.py_", ["web/session.py#L420"]),
    ("PROJ-1234", "feature/PROJ-1234_login", ["PROJ-12345_login", "proj 1234"]),
    ("_v2.3.1_", "_v2.3.1_.", ["v2.3.10"]),
    ("ECONNRESET", "(read ECONNRESET)", ["ECONNREFUSED", "a conn reset"]),
    ("#1234", "(#1234)", ["#12345", "1234 ms"]),
]


@pytest.mark.parametrize(("asked", "written", "near_misses"), CASES)
def test_the_exact_identifier_comes_first(either, asked, written, near_misses):
    aside = "Notes of the weekly meeting, on hiring, the budget and the office move. " * 12
    wanted = either.save(f"{aside} Someone mentioned {written} too", relevance_score=0.1)
    either.save_many(
        Draft(f"Why the checkout broke with {miss} and the fix, part {n}", relevance_score=5)
        for miss in near_misses
        for n in range(25)
    )

    for query in (asked, f"why did the checkout break with {asked}?"):
        first, *others = either.search(query)
        assert first.memory.id == wanted.id
        assert "exact identifier" in first.why
        assert not any("exact identifier" in hit.why for hit in others)


def test_more_of_the_identifiers_come_before_fewer(either):
    either.save("PROJ-1234 PROJ-1234 PROJ-1234", relevance_score=5)
    both = either.save("Shipped", title="PROJ-1234", tags=["v2.3.1"])

    assert either.search("PROJ-1234 in v2.3.1")[0].memory.id == both.id


@pytest.mark.parametrize(
    "prose",
    [
        "and/or, e.g. a well-known fix",
        "it took 2.5 s on 12/05, or 3/4 of the time",
        "GitHub and JavaScript, etc. Next",
        "quinta-feira às 10h30",
        "a decade defaced",
    ],
)
def test_prose_holds_no_identifier(prose):
    assert identifiers.asked(prose) == []
