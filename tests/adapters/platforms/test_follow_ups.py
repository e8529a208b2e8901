"""Follow-ups, which fetch earlier turns from the platform, through the real server."""

from tests.support.loopback import eventually


def test_a_question_is_followed_up_corrected_and_thanked_for(team, platform):
    for text in ("Staging runs on db-c", "Production runs on db-p1"):
        team.asks(team.ana, "save", text)

    def in_channel(text):
        return platform.post(team.ana, team.general, f"{platform.mention} {text}")

    for say in (lambda text: platform.dm(team.ana, text), in_channel):
        assert "db-c" in team.answer(say, "where does staging run?").text
        assert "db-p1" in team.answer(say, "and production?").text
        assert "I found no reason in memory 2" in team.answer(say, "why?").text
    offer = team.answer(in_channel, "that's wrong, it is db-p2")
    assert "Updated memory 2" in team.answer(platform.press, team.ana, offer, "Correct #2").text
    thanks = in_channel("thanks!")
    eventually(lambda: platform.reactions(team.general, thanks))

    opening = platform.post(team.bruno, team.general, "Which host does staging run on?")
    thread = platform.start_thread(team.general, opening)
    asks = (platform.post, team.ana, team.general)
    seen = team.answer(*asks, f"{platform.mention} have we seen this before?", thread)
    gist = team.answer(*asks, f"{platform.mention} tl;dr", thread)
    assert "db-c" in seen.text and "I haven't saved it" in gist.text
    assert "memory 3" in team.answer(platform.press, team.ana, gist, "Save a summary").text
    assert "failed" not in team.server.log
