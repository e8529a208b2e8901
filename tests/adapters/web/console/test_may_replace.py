"""After a save, the console asks about the older memories that it seems to change."""

A, B, C = (f"Staging is on db-{name}" for name in "abc")


def save(visitor, content, **typed):
    return visitor.press(visitor.get("/save"), "Save", content=content, **typed)


def test_each_older_memory_is_asked_about_until_it_is_settled(stored):
    ana = stored.visitor("ana")
    assert "Does the new memory replace" not in save(ana, A).text
    assert "replace this older one?" in save(ana, B).text

    both = save(ana, C)
    one = ana.press(both, "Replace #1")
    none = ana.press(one, "Replace #2")

    assert "any of these older ones?" in both.text and "Keep all" in both.text
    assert "Replaced." in one.text and "Replace #1" not in one.text and "Keep both" in one.text
    assert "Does the new memory replace" not in none.text
    assert [stored.ws.get(number).replaced_by for number in (1, 2, 3)] == [3, 3, None]


def test_keeping_both_changes_nothing_and_ends_the_question(team):
    ana = team.visitor("ana")
    save(ana, A)

    links = (given["href"] for tag, given in save(ana, B).tags if tag == "a")
    kept = ana.get(next(link for link in links if "done=kept" in link))

    assert "Does the new memory replace" not in kept.text
    assert [(one.content, one.access_count) for one in team.ws.list()] == [(B, 0), (A, 0)]


def test_a_memory_edited_since_the_question_is_shown_again_and_not_replaced(team):
    ana = team.visitor("ana")
    save(ana, A)
    asked = save(ana, B)
    team.ws.update(1, "Staging is on db-z")

    again = ana.press(asked, "Replace #1")

    assert "nothing was replaced" in again.text and "db-z" in again.text
    assert team.ws.get(1).replaced_by is None
    ana.press(again, "Replace #1")
    assert team.ws.get(1).replaced_by == 2


def test_a_guest_is_shown_no_button_and_cannot_replace_nor_an_outsider_see(team):
    team.says(":as gil guest", ":as you", ":private board you gil", ":in board")
    team.says(f"/memory-save {A}", f"/memory-save {B}", ":in general")
    gil, bia = team.visitor("gil", "guest"), team.visitor("bia")

    page = gil.get("/memories/2", done="created")
    gil.post("/memories/2/replace", 403, old=1, version=1)
    hidden = bia.post("/memories/2/replace", 404, old=1, version=1)

    assert "db-a" in page.text and "Replace #1" not in page.text
    assert "db-a" not in hidden.html
    assert team.ws.get(1).replaced_by is None


def test_it_asks_in_portuguese(team):
    ana = team.visitor("ana")
    save(ana, A)
    save(ana, B)
    ana.http.headers["Accept-Language"] = "pt-BR"

    asked = ana.get("/memories/2", done="created")

    assert "A memória nova substitui esta mais antiga?" in asked.text
    assert "a memória antiga sai da busca" in ana.press(asked, "Substituir a #1").text
