from tests.support.summaries import QUEUE, stored_summary


def test_a_recap_and_its_open_items_hold_only_what_the_token_may_see(api, kiro):
    api.says(":in board", ":private board you")
    stored_summary(api.ctx, QUEUE, "A queue for exports")
    stored_summary(api.ctx, f"{QUEUE} Secret.", "Hidden", channel="terminal:board")

    recap, [item] = kiro.get("recap", period="this week"), kiro.get("open-items")

    assert recap["totals"] == {"decision": 1, "fix": 0, "answer": 0, "note": 0, "open": 1}
    assert recap["outcomes"][0]["text"] == "We go with a jobs table in Postgres."
    assert (item["text"], item["owner"]) == ("I still have to write the migration.", "caio")
    assert "period" in kiro.get("recap", 422, period="soon")["detail"]


def test_an_admin_ticks_an_item_off_and_an_agent_does_not(api, kiro):
    stored_summary(api.ctx, QUEUE, "A queue for exports")
    admin, path = api.agent("ops", scope="admin"), f"memories/1/ticks/{api.ws.open_items()[0].item}"

    kiro.put(path, 403)
    assert [admin.put(path)["done"] for _ in "12"] == [True, True]
    assert (kiro.get("open-items"), len(kiro.get("open-items", done=True))) == ([], 1)
    assert admin.delete(path, 200)["done"] is False
    admin.put("memories/1/ticks/7", 422)
