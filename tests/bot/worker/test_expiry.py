from datetime import UTC, datetime, timedelta

from bot.worker.maintenance import Upkeep
from memory_core import Draft
from tests.support.chat import Chat
from tests.support.loopback import eventually


def test_a_change_of_model_re_embeds_in_the_background(database_url, openai):
    with Chat(database_url, openai_api_key="k", openai_base_url=openai.base_url) as chat:
        chat.ws.save_many([Draft(f"note about topic{n}") for n in range(40)])

        assert "sent to OpenAI" in chat.says(
            "/memory-config embedding_model text-embedding-3-small"
        )
        assert "40 memories have yet to be indexed" in chat.says("/memory-stats")
        meanwhile = chat.says("/memory-search topic7")
        assert ("#8 · " in meanwhile, "still being indexed" in meanwhile) == (True, True)

        upkeep = Upkeep(chat.runtime, [])
        upkeep.start()
        try:
            eventually(lambda: "Everything is working" in chat.says("/memory-stats"))
        finally:
            upkeep.stop()
        assert "still being indexed" not in chat.says("/memory-search topic7")


def test_the_server_prunes_the_graph_by_itself(database_url):
    with Chat(database_url) as chat:
        chat.ws.brain.record(["a.py", "b.py"], at=datetime.now(UTC) - timedelta(days=1000))
        chat.ws.brain.record(["c.py", "d.py"])

        upkeep = Upkeep(chat.runtime, [])
        upkeep.start()
        try:
            eventually(lambda: chat.ws.stats().neurons == 2)
        finally:
            upkeep.stop()
