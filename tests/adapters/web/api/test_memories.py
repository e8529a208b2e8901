from datetime import UTC, datetime

import pytest

from tests.support import summaries
from tests.support.api import Api
from tests.support.story import THREAD
from tests.support.traces import traces


def test_a_memory_is_saved_corrected_forgotten_and_restored(stored):
    kiro = stored.agent()
    fields = {
        "title": "Staging 🐘",
        "key": "staging",
        "category": "decision",
        "tags": ["infra"],
        "relevance_score": 2.0,
        "thread": "t1",
        "permalink": "https://example.com/1",
        "created_at": "2026-03-31T12:00:00Z",
    }

    saved = kiro.save("Staging runs on db-a", **fields)
    assert saved.items() >= (fields | {"id": 1, "outcome": "created"}).items()
    assert kiro.save("Staging runs on db-a", 200)["outcome"] == "matched"
    assert kiro.save("Staging runs on db-b", 200, key="staging")["outcome"] == "updated"
    assert kiro.patch("memories/1", 409, content="Late", if_version=1)["code"] == "stale"
    assert kiro.patch("memories/1", content="Staging runs on db-c", if_version=2)["version"] == 3
    assert [(v["content"][-1], v["replaced"]) for v in kiro.get("memories/1/history")] == [
        ("a", True),
        ("b", True),
        ("c", False),
    ]
    assert kiro.post("memories/1/revert", version=2)["content"] == "Staging runs on db-b"
    kiro.post("memories/1/revert", 404, version=9)
    assert kiro.get("memories/1")["access_count"] == 1
    assert kiro.get("threads/t1") == {"has_memory": True, "summary": None, "memory_ids": [1]}

    kiro.delete("memories/1")
    kiro.get("memories/1", 404)
    assert (kiro.finds("staging"), kiro.get("threads/t1")["has_memory"]) == ([], False)
    kiro.save("Takes its place", key="staging")
    assert kiro.post("memories/1/restore", 409)["code"] == "key_taken"
    kiro.delete("memories/2")
    kiro.post("memories/1/restore")
    assert kiro.finds("staging") == [1]

    kiro.delete("memories/1", purge=True)
    kiro.post("memories/1/restore", 404)
    assert traces(stored.ctx, "db-b") == []


def test_listing_and_search_take_the_same_filters(stored):
    kiro, cursor = stored.agent(), stored.agent("cursor")
    kiro.save("Deploys go out on Tuesdays", tags=["ops", "ci"], created_at="2026-01-01T00:00:00Z")
    cursor.save("Deploys need two approvals", category="decision", tags=["ops"])
    kiro.save("Deploys freeze in December", channel="terminal:general")

    def listed(**query):
        return [memory["id"] for memory in kiro.get("memories", **query)]

    assert (listed(), listed(limit=1, offset=1), listed(offset=10**30)) == ([3, 2, 1], [2], [])
    for query, expected in [
        ({"category": "decision"}, {2}),
        ({"source_agent": "kiro"}, {1, 3}),
        ({"tags": ["ops", "ci"]}, {1}),
        ({"channel": "terminal:general"}, {3}),
        ({"since": "2026-01-01T00:00:00-03:00"}, {2, 3}),
    ]:
        assert set(listed(**query)) == set(kiro.finds("deploys", **query)) == expected
    [best] = kiro.get("search", q="two approvals", limit=1)
    assert (best["id"], 0 < best["score"] <= 1, bool(best["why"])) == (2, True, True)
    assert kiro.get("categories") == [
        {"name": "fact", "memories": 2},
        {"name": "decision", "memories": 1},
    ]
    assert [tuple(one.values()) for one in kiro.get("agents")] == [("kiro", 2), ("cursor", 1)]
    assert kiro.get("stats")["memories"] == 3


def test_an_agent_only_proposes_a_change_to_a_persons_memory(api, kiro):
    api.says("/memory-save Staging runs on db-b")

    proposal = kiro.patch("memories/1", content="Staging runs on db-c")

    assert (proposal["outcome"], proposal["amends"]) == ("proposed", 1)
    assert kiro.get("memories/1")["content"] == "Staging runs on db-b"
    assert "db-c" not in kiro.get("context", q="staging")["text"]
    api.agent("cursor").get(f"memories/{proposal['id']}", 404)
    api.ws.confirm(proposal["id"])
    assert kiro.get("memories/1")["content"] == "Staging runs on db-c"

    kiro.delete("memories/1", 403)
    api.agent("root", scope="admin").delete("memories/1")


def test_settings_take_an_admin_token(api, kiro):
    admin, here = api.agent("root", scope="admin"), "?channel=terminal:general"

    kiro.get("settings", 403)
    kiro.put("settings/language", 403, value="en")
    kiro.delete("settings/language", 403)
    assert admin.put("settings/Error-Hints", value="off") == {"name": "error_hints", "value": False}
    assert admin.put("settings/agents", value=["slack:U1"])["value"] == ["slack:U1"]
    admin.put(f"settings/proactive_min_chars{here}", value=300)
    assert admin.get("settings")["proactive_min_chars"] == 1500
    assert admin.get("settings", channel="terminal:general")["proactive_min_chars"] == 300
    assert admin.delete("settings/error_hints", 200)["value"] is True
    assert "from 200" in admin.put("settings/proactive_min_chars", 422, value=1)["detail"]
    assert "Did you mean language" in admin.put("settings/langauge", 422, value="en")["detail"]


def test_only_an_admin_token_hears_why_a_part_is_failing(api, kiro):
    api.ctx.report("summaries", "No answer from /srv/models")

    assert kiro.get("stats")["failures"] == {"summaries": ""}
    assert "/srv/models" in api.agent("root", scope="admin").get("stats")["failures"]["summaries"]


def test_a_conversation_is_summed_up_and_not_stored(api):
    messages = [{"author": author, "text": text} for author, text in THREAD]

    made = api.agent(scope="read").post("summarize", messages=messages, title="Orders")

    assert (made["title"], made["writer"]) == ("Orders", "extractive")
    assert "we use Postgres" in made["content"]
    assert traces(api.ctx, "Postgres") == []


@pytest.mark.parametrize("scope", ["read", "admin"])
def test_nothing_of_a_private_channel_shows_to_a_token_without_it(stored, scope):
    outsider, error = stored.agent(scope=scope), "KeyError: 'aquisicao'"
    stored.says(":in backend", "/memory-save Decidimos usar Postgres nos pedidos")
    about = {"q": "decidimos aquisição Postgres"}
    work = {"session": "s", "project": "shop"}

    def all_it_hears():
        asked = [
            *(("GET", path, {}) for path in ("memories", "stats", "categories", "agents")),
            *(("GET", path, {}) for path in ("memories/2", "memories/2/history", "offers")),
            *(("GET", path, {"params": about}) for path in ("search", "context", "recall")),
            ("GET", "memories", {"params": {"channel": "terminal:diretoria"}}),
            ("GET", "settings", {"params": {"channel": "terminal:diretoria"}}),
            ("GET", "related", {"params": {"path": "deal.py", "min_confidence": 0}}),
            ("GET", "predict", {"params": {"tool": "Read"}}),
            ("GET", "threads/deal", {}),
            ("PATCH", "memories/2", {"json": {"title": "Mine"}}),
            ("DELETE", "memories/2", {}),
            ("POST", "memories/2/restore", {}),
            ("POST", "memories", {"json": {"content": "Hi", "channel": "terminal:diretoria"}}),
            ("POST", "enrich", {"json": {"title": about["q"], "threshold": 0}}),
            ("POST", "fixes", {"json": {"error": error}}),
            ("POST", "briefing", {"json": work | {"error": error}}),
        ]
        return [outsider.send(method, path, **options).text for method, path, options in asked]

    before = all_it_hears()
    stored.says(":private diretoria you ana kiro bruno", ":in diretoria deal")
    private = {"channel": "terminal:diretoria"}
    stored.ws.save("Decidimos a aquisição da Acme", category="deal", thread="deal", **private)
    stored.ws.configure("language", "pt-BR", **private)
    stored.ws.configure("proactive_min_comments", 2, **private)
    assert "1=sim" in stored.says(*(" ".join(text for _, text in THREAD[n::3]) for n in range(3)))
    stored.ws.brain.record(["deal.py", "price.py"], context=about["q"], **private)
    stored.ws.brain.record(["Read", "Edit"], kind="tool", session="s", **private)
    stored.ws.brain.resolve(error, files=["deal.py"], **private)

    assert all_it_hears() == before
    assert outsider.finds("decidimos Postgres") == [1]


def test_a_channel_that_turns_private_is_hidden_at_once(api, kiro):
    api.says(":in backend", "/memory-save Staging runs on db-c")
    assert kiro.finds("staging") == [1]

    api.says(":private backend you")

    assert kiro.finds("staging") == []


def test_a_password_is_masked_whichever_way_it_comes_in(sqlite_url, openai, caplog):
    command = "PGPASSWORD=exemplo123 psql -h db"
    error = f"RuntimeError: {command} failed"
    config = {"openai_api_key": "sk-test", "openai_base_url": openai.base_url}
    work = {"session": "s", "project": "shop"}
    event = work | {"id": "1", "at": datetime.now(UTC).timestamp(), "check": "c"}
    task = {"type": "task.created", "task_id": "1", "author": command}
    caplog.set_level("INFO")

    with Api(sqlite_url, embedding_model="text-embedding-3-small", **config) as api:
        kiro = api.agent()
        answers = [
            kiro.save(f"Run {command}", title=command, key=command, tags=[command]),
            kiro.patch("memories/1", content=f"Always run {command}"),
            kiro.post("record", 204, names=["db.py"], context=command, **work),
            kiro.post("resolve", 204, error=error, note=f"Use {command}", **work),
            kiro.post("activity", events=[event | {"error": error, "context": command}]),
            kiro.post("events", **task, title=command, text=f"It fails: {error}"),
            kiro.post("summarize", messages=[{"author": command, "text": error}], title=command),
            kiro.get("search", q=command, session="s"),
            kiro.get("memories/1", session="s"),
            kiro.get("recall", q=command, **work),
            kiro.post("enrich", description=error),
            kiro.post("briefing", prompt=error, **work),
            kiro.save(command, 422, tags=command),
        ]

        assert "PGPASSWORD=[redacted]" in answers[-2]["text"]
        assert openai.bodies("embeddings") and openai.bodies("chat/completions")
        assert "exemplo123" not in f"{answers}{openai.requests}"
        assert [r for r in caplog.records if "exemplo123" in r.message and r.name != "httpx2"] == []
        assert traces(api.ctx, "exemplo123") == []


def test_words_are_cited_as_those_of_whoever_wrote_them(api, kiro):
    cursor = api.agent("cursor")
    kiro.post("memories", 201, content="Staging runs on db-a", key="staging")

    assert cursor.patch("memories/1", tags=["infra"])["source_agent"] == "kiro"
    for agent, name in ((kiro, "kiro"), (cursor, "cursor"), (kiro, "kiro")):
        saved = agent.post("memories", 200, content=f"Staging is {name}'s", key="staging")
        assert saved["source_agent"] == name
    cursor.patch("memories/1", tags=["ops"])
    assert cursor.patch("memories/1", content="Staging is gone")["source_agent"] == "cursor"


def test_an_agent_cannot_erase_what_a_member_confirmed(api, kiro):
    kiro.post("memories", 201, content="Backups run nightly")
    api.says("/memory-update 1 Backups run at 02:00")

    assert "can't erase it" in kiro.delete("memories/1", 403, purge=True)["detail"]
    kiro.delete("memories/1")
    assert api.ws.restore(1).content == "Backups run at 02:00"


def test_a_summary_is_found_with_an_excerpt_that_leads_with_its_outcome(stored):
    summaries.stored_summary(stored.ctx, summaries.QUEUE, "A queue for exports")

    (found,) = stored.agent().get("search", q="Kafka queue")

    assert found["excerpt"].startswith("[Decision] ana: We go with a jobs table")
    assert ("No, nobody here" in found["excerpt"], found["inferred"]) == (True, True)
