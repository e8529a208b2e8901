from tests.support.endings import OPEN, SETTLED, number_of
from tests.support.loopback import eventually

NAMES = {"ana": "ana", "bia": "bruno", "caio": "carla"}


def summed_up(team, platform, script):
    thread = team.talks([(NAMES[name], text) for name, text in script], team.general)
    return thread, team.answer(
        platform.post, team.ana, team.general, f"{platform.mention} save", thread
    )


def test_an_open_thread_is_asked_about_and_its_post_follows_each_answer(team, platform):
    thread, post = summed_up(team, platform, OPEN)
    assert {"1", "2", "Nothing was decided", "In my own words"} <= set(post.buttons)
    refusal = team.answer(platform.press, team.gus, post, "1")
    assert (refusal.to, "Only a member" in refusal.text) == (team.gus, True)

    platform.post(team.carla, team.general, number_of(post.text, "Redis"), thread)
    eventually(lambda: "Not so" in post.buttons, "the post to show the pick")
    assert (team.ws.get(1).inferred, team.ws.get(1).source_agent) == (False, "bruno")

    platform.press(team.ana, post, "Not so")
    eventually(lambda: "In my own words" in post.buttons, "the post to ask again")
    platform.press(team.ana, post, "In my own words")
    (form,) = eventually(lambda: platform.forms, "the form")
    platform.submit(team.ana, form, words="We took Valkey, said @everyone")
    eventually(lambda: "We took Valkey" in post.text, "the post to show her words")
    assert (team.ws.get(1).inferred, team.ws.get(1).source_agent) == (False, "ana")


def test_a_sure_outcome_is_agreed_to(team, platform):
    _, post = summed_up(team, platform, SETTLED)

    platform.press(team.bruno, post, "That's right")

    eventually(lambda: "has vouched" in post.text, "the post to say so")
    assert (team.hears("Thanks").to, team.ws.get(1).inferred) == (team.bruno, False)
