from tests.support.loopback import eventually


def test_a_preview_is_private_and_gives_way_to_its_outcome(team, platform):
    team.asks(team.ana, "save", "The outage came from an expired certificate", team.board)

    preview = team.asks(team.ana, "share", "1")
    assert "expired certificate" in preview.text
    platform.press(team.ana, preview, "Share with the team")
    eventually(lambda: "Shared memory 1 as memory 2" in preview.text, "the outcome")

    assert not preview.buttons
    found = team.asks(team.carla, "search", "expired certificate").text
    assert ("#2" in found, "board" in found) == (True, False)
    assert all(said.to for said in platform.said)
