"""Stored text can't reorder a page, or hide where a link leads."""

import re


def test_a_direction_control_acts_nowhere_but_stays_in_its_field(stored):
    text = "Open \u202egpj.exe"
    stored.ws.save(text, title=text, tags=[text], source_agent=text)
    stored.ws.update(1, f"{text} now")
    ana = stored.visitor("ana")

    for path in ("/", "/memories/1"):
        shown = re.sub("<[^>]*>", "", ana.get(path).html)
        assert ("Open \ufffdgpj.exe" in shown, "\u202e" in shown) == (True, False)
    assert f"{text} now</textarea>" in ana.get("/memories/1/edit").html


def test_a_source_outside_the_chat_names_its_host(stored):
    stored.ws.save("Staging runs on db-c", permalink="https://evil.example/a")

    assert "Source (evil.example)" in stored.visitor("ana").get("/memories/1").text
