"""What is typed on a platform is stored and shown back so, under its writer's own name."""

from tests.support.loopback import eventually
from tests.support.typed import TYPED

# Slack's stand-in leaves angle brackets alone, as the markup of a mention or a link.
TEXT = "\n".join(line for line in TYPED if not {"<", ">", "&"} & set(line))


def test_a_command_a_mention_a_capture_and_a_form_keep_every_mark(team, platform):
    team.asks(team.ana, "save", f"Commands:\n{TEXT}")
    team.answer(platform.post, team.ana, team.general, f"{platform.mention} save Hints:\n{TEXT}")
    platform.post(team.kiro, team.backend, f"Findings:\n{TEXT}")

    stored = [memory.content for memory in team.memories(3)]
    assert stored == [f"{opening}:\n{TEXT}" for opening in ("Commands", "Hints", "Findings")]
    opened = team.asks(team.ana, "get", "1")
    assert TEXT in opened.text
    platform.press(team.ana, opened, "Edit")
    (form,) = eventually(lambda: platform.forms, "the form")
    team.answer(platform.submit, team.ana, form, content=f"{TEXT}\n~/*.md*")
    assert team.ws.get(1).content == f"{TEXT}\n~/*.md*"


def test_a_saved_link_shows_where_it_leads(team):
    team.asks(team.ana, "save", "[https://bank.example](https://evil.example)")

    assert "https://bank.example (https://evil.example)" in team.asks(team.ana, "get", "1").text
