import pytest

from memory_core import identities


@pytest.mark.parametrize(
    ("ref", "well_formed", "in_chat", "server"),
    [
        ("slack:T1", True, True, True),
        ("discord:456", True, True, True),
        ("terminal:ana", True, True, False),
        ("discord:<id>", True, True, False),
        ("rest:~ab12", True, False, False),
        ("slak:U1", True, False, False),
        ("slack:U1,U2", True, False, False),
        ("slack:U\x001", True, False, False),
        ("slack:U 1", False, False, False),
        ("slack:", False, False, False),
        ("slack", False, False, False),
    ],
)
def test_what_a_name_can_stand_for(ref, well_formed, in_chat, server):
    checks = (identities.is_well_formed, identities.is_in_chat, identities.is_server)

    assert [check(ref) for check in checks] == [well_formed, in_chat, server]


def test_a_typed_id_is_told_from_a_name():
    typed = ("Slack:U1", "token:night shift", "token:slack:U1", "Dr:Who", "slack: U1", "Ana")

    read = [identities.from_typed(one) for one in typed]

    assert read == ["slack:U1", "token:night shift", "token:slack:U1", None, None, None]


def test_only_a_personal_token_has_an_owner():
    names = ("token:slack:U1", "token:ci", "token:ci:nightly", "slack:U1")

    assert [*map(identities.owner, names)] == ["slack:U1", *names[1:]]
