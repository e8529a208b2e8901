BOARD = "terminal:board"
ONE, TWIN = "Deploys go out on Tuesdays", "deploys go out on tuesdays."


def test_a_change_is_named_then_replaced_and_restored(stored):
    kiro = stored.agent()
    assert kiro.save("staging is on db-a")["may_replace"] == []
    assert kiro.save("staging is on db-b")["may_replace"] == [1]
    assert sorted(kiro.finds("staging")) == [1, 2]

    assert kiro.post("memories/1/replace", by=2)["id"] == 2
    kiro.save("staging is on db-c", replaces=2)

    assert (kiro.finds("staging is on db-a"), kiro.get("memories/1")["replaced_by"]) == ([3], 2)
    history = [(v["memory_id"], v["replaced"]) for v in kiro.get("memories/3/history")]
    assert history == [(1, True), (2, True), (3, False)]
    assert kiro.patch("memories/1", 409, content="Late")["code"] == "replaced"
    assert kiro.post("memories/3/replace", 409, by=3)["code"] == "bad_pair"
    assert kiro.post("memories/3/replace", 422, by=True)["code"] == "invalid"
    assert kiro.post("memories/1/restore")["replaced_by"] is None


def test_a_save_that_may_not_replace_stores_nothing(stored):
    stored.ws.save("staging is on db-a")
    kiro, admin = stored.agent(), stored.agent("admin", scope="admin", channels=[BOARD])

    kiro.save("staging is on db-b", 403, replaces=1)
    kiro.save("staging is on db-b", 404, replaces=9)
    refusal = admin.save("staging is on db-b", 422, replaces=1, channel=BOARD)
    kiro.post("memories/1/outdate", 403)

    assert "Memory 1 has no channel" in refusal["detail"]
    assert stored.contents() == ["staging is on db-a"]
    assert admin.post("memories/1/outdate")["replaced_by"] == 1


def test_duplicates_are_listed_to_those_who_see_them_and_merged_on_request(stored):
    stored.says(":private board ana")
    insider, kiro = stored.agent("insider", channels=[BOARD]), stored.agent()
    missing = kiro.post("memories/2/merge", 404, into=1)
    insider.save(ONE, channel=BOARD, tags=["ops"])
    insider.save(TWIN, channel=BOARD, tags=["release"])

    assert kiro.get("duplicates") == kiro.get("duplicates", channel=BOARD) == []
    assert kiro.post("memories/2/merge", 404, into=1) == missing
    assert kiro.save("Deploys go out on Fridays")["may_replace"] == []
    (found,) = stored.agent("reader", scope="read", channels=[BOARD]).get("duplicates")
    assert (found["keep"]["id"], found["drop"]["id"], found["similarity"]) == (1, 2, 1)
    assert insider.post("memories/2/merge", into=1)["tags"] == ["ops", "release"]
    assert insider.get("duplicates") == []
    insider.get("duplicates", 422, limit=0)
