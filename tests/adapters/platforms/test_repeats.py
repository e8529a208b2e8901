"""Asked once, answered for good: nobody types a command."""

from tests.support.loopback import eventually

ASKED, ANSWER = "How do I reach the staging database?", "Connect to the VPN, then use port 6543."


def test_a_colleagues_answer_reaches_the_next_person_who_asks(local_model, team, platform):
    team.ws.configure("embedding_model", "local")
    team.ws.configure("auto_capture_answers", "on")
    thread = team.talks([("ana", ASKED)])
    answer = platform.post(team.bruno, team.backend, ANSWER, thread)
    platform.post(team.ana, team.backend, "Thanks, that worked!", thread)
    eventually(lambda: platform.reactions(team.backend, answer), "the reaction", 60)
    (notice,) = platform.said
    assert notice.to is None and "I keep the question and the answer" in notice.text

    again = "hey all, how can I connect to the staging db"
    hint = team.answer(platform.post, team.carla, team.general, again)
    if platform.name == "discord":
        line = hint
        assert (line.to, "6543" in line.text) == (None, False)
        assert "Only the person" in team.answer(platform.press, team.bruno, line, "Show me").text
        platform.press(team.carla, line, "Show me")
        hint = team.hears("port 6543")

    assert hint.to == team.carla
    assert all(part in hint.text for part in (ASKED, "port 6543", "bruno", "just now"))
    assert team.ws.list()[0].permalink.partition("&")[0] in str(hint.body)

    platform.press(team.carla, hint, "That's it")
    assert "port 6543" in team.hears("the next person").text
    assert team.ws.answered(again).score > 0.99
    assert "heard: 2 · Answered from memory: 1 · Accepted: 1" in team.asks(team.ana, "stats").text


def test_a_public_hint_goes_when_its_asker_refuses_it(team, platform):
    team.ws.configure("answer_hints", "public")
    team.ws.save(ANSWER, question=ASKED, channel=f"{platform.name}:{team.general}")

    hint = team.answer(platform.post, team.carla, team.general, ASKED)
    assert hint.to is None and "port 6543" in hint.text
    platform.press(team.carla, hint, "Not the same")

    assert team.hears("won't offer").to == team.carla
    assert team.ws.answered(ASKED) is None


def test_the_asker_can_post_it_for_all(team, platform):
    team.ws.save(ANSWER, question=ASKED, channel=f"{platform.name}:{team.general}")
    hint = team.answer(platform.post, team.carla, team.general, ASKED)
    if platform.name == "discord":
        platform.press(team.carla, hint, "Show me")
        hint = team.hears("port 6543")

    platform.press(team.carla, hint, "Post it")

    posted = team.hears("Posted by carla")
    assert posted.to is None and "port 6543" in posted.text
