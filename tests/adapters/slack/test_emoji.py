import pytest

from adapters.slack import mrkdwn


@pytest.mark.parametrize(
    ("sent", "shown"),
    [
        ("Shipped :smiley_cat::tada:!", "Shipped 😺🎉!"),
        (":+1::skin-tone-4: *:flag-br:* (:large_green_circle:)", "👍🏽 *🇧🇷* (🟢)"),
        (":male-technologist::skin-tone-2: :melting_face:", "👨🏻\u200d💻 🫠"),
        (":acme-parrot::tada: &gt;:wave:", ":acme-parrot:🎉 >👋"),
        ("<https://a.example/?q=(:tada:)> :tada:", "https://a.example/?q=(:tada:) 🎉"),
    ],
)
def test_an_emojis_name_becomes_the_emoji(sent, shown):
    assert mrkdwn.to_markdown(sent, str) == shown


@pytest.mark.parametrize(
    "sent", ["`:tada:` ```\n:x:\n```", "cache:key:{id} host:100:tcp fe80::a:b:1 /:link:/ :id:abc"]
)
def test_code_and_identifiers_keep_their_colons(sent):
    assert mrkdwn.to_markdown(sent, str) == sent
