from dataclasses import replace

import pytest

from bot.events import AccessChanged
from memory_core import InvalidInputError, Viewer, Workspace
from memory_core.privacy import erase, subjects
from tests.support.aging import age
from tests.support.erasing import reacts

VPN = "The VPN gateway needs the new certificate on port 1194"


def notes(chat, **texts):
    for name, text in texts.items():
        chat.says(f":as {name}", f"/memory-save {text}")
    chat.says(":as you")


def known(chat, subject="VPN"):
    return [one.name for one in chat.ws.who_knows(subject)]


def as_person(chat, name, *channels):
    return Workspace(chat.ctx.seen_by(Viewer(f"terminal:{name}", "member", channels, name=name)))


def test_it_names_who_answered_with_the_evidence_and_not_who_asked(chat):
    chat.says(":in general vpn", ":as ana", "How do I connect to the VPN from home?")
    chat.says(":as bruno", "Install the VPN profile from the portal, then use port 1194.")
    chat.says(":as ana", "Thanks, that worked!", ":in general", ":as carla")

    said = chat.says("@relembra who knows about the VPN?")

    (expert,) = chat.ws.who_knows("VPN")
    (written,) = expert.evidence
    assert (expert.identity, written.kind) == ("terminal:bruno", "answer")
    assert "This person has written about that" in said and "bruno" in said
    assert f"#{written.memory_id} · Answered “How do I connect to the VPN from home?”" in said
    assert "ana" not in said and "@bruno" not in said
    assert "nobody else" in chat.says("@relembra who knows about payroll taxes?")
    assert "nobody else" in chat.says(":as bruno", "@relembra who knows about the VPN?")


def test_it_answers_in_portuguese(chat):
    chat.ws.configure("language", "pt-BR")
    notes(chat, bruno="A VPN usa o certificado novo na porta 1194")

    said = chat.says("@relembra quem entende de VPN?")

    assert "Esta pessoa já escreveu" in said and "#1 · Escreveu “A VPN usa" in said


def test_the_words_count_and_not_the_save_nor_a_touch_up_nor_an_agent(chat):
    chat.says(":as bruno", VPN)
    reacts(chat, "ana", "gateway")
    as_person(chat, "carla").update(1, f"{VPN} now")
    chat.says(":as kiro agent", "I rotated the VPN certificate and restarted the gateway.")
    chat.ws.confirm(2)
    chat.ws.save("The VPN is down on Sundays", source_agent="dora")

    assert known(chat) == ["bruno"]
    as_person(chat, "carla").update(1, "Our VPN moved to WireGuard, so ask IT for a key")
    assert known(chat) == ["carla"]


def test_an_outcome_counts_for_who_gave_it_and_not_who_asked_for_the_summary(chat):
    chat.ws.configure("auto_capture_answers", "off")
    chat.says(":in general cache", ":as ana", "Which cache do we take for sessions?")
    chat.says(":as bruno", "We decided to use Valkey for the session cache.", ":as ana", "Agreed!")
    chat.says(":as carla", "/memory-save")

    found = chat.ws.who_knows("session cache")

    assert [(one.name, one.evidence[0].kind) for one in found] == [("bruno", "outcome")]


def test_a_reported_fix_counts_where_it_can_be_seen(chat):
    error = "KeyError: 'currency' in billing/export.py"
    chat.says(":private hr hugo")
    hugo = as_person(chat, "hugo", "terminal:hr")
    hugo.brain.resolve(error, note="Use BRL", channel="terminal:hr")

    (expert,) = as_person(chat, "ana", "terminal:hr").who_knows(error)

    assert (expert.name, expert.evidence[0].kind, expert.evidence[0].memory_id) == (
        "hugo",
        "fix",
        None,
    )
    assert as_person(chat, "ana").who_knows(error) == []


def test_three_at_most_and_more_and_newer_evidence_first(chat):
    notes(chat, **{name: f"{VPN} in {name}'s office" for name in ("ana", "bia", "caio", "dora")})
    notes(chat, caio="Restart the VPN client after a password change")
    age(chat.ctx, 1, days=700)
    age(chat.ctx, 2, days=60)

    assert known(chat) == ["caio", "dora", "bia"]


def test_what_people_open_together_brings_its_writer_in(chat):
    notes(chat, ana=VPN, bia="Tunnels drop when the MTU is over 1400")
    assert known(chat) == ["ana"]

    for session in "abcd":
        for memory_id in (1, 2):
            chat.ws.get(memory_id, session=session)

    assert known(chat) == ["ana", "bia"]


@pytest.mark.parametrize("how", ["opt-out", "block", "erase", "anonymise", "forget", "outdate"])
def test_nobody_is_named_who_or_whose_words_have_gone(chat, how):
    notes(chat, bruno=VPN)
    assert known(chat) == ["bruno"]

    if how == "opt-out":
        chat.says(":as bruno", "/memory-privacy opt-out")
    elif how == "block":
        chat.says("/memory-admin block @bruno")
    elif how in ("erase", "anonymise"):
        subject = subjects.person(chat.ctx, "terminal:bruno")
        erase.erase(chat.ctx, subject, anonymise=how == "anonymise")
    else:
        getattr(chat.ws, how)(1)

    assert known(chat) == []


@pytest.mark.parametrize("is_announced", [True, False])
def test_whoever_has_left_is_not_named_until_they_speak_again(chat, monkeypatch, is_announced):
    notes(chat, bruno=VPN)
    platform, access = chat.session.platform, chat.session.platform.access

    with monkeypatch.context() as patch:
        patch.setattr(
            platform,
            "access",
            lambda user, place, among: replace(
                access(user, place, among=among), left=user == "bruno"
            ),
        )
        if is_announced:
            chat.happens(AccessChanged(server="local", user="bruno"))
        else:
            assert "nobody else" in chat.says("@relembra who knows about the VPN?")

    assert known(chat) == []
    chat.says(":as bruno", "I am back")
    assert known(chat) == ["bruno"]


def test_a_public_reply_uses_only_what_the_whole_channel_may_see(chat):
    chat.says(":private ops ana bruno", ":in ops")
    notes(chat, bruno=VPN)

    assert "bruno" in chat.says(":as ana", "@relembra who knows about the VPN?")
    assert "bruno" not in chat.says(":in general", "@relembra who knows about the VPN?")
    assert "bruno" in chat.says(":dm", "who knows about the VPN?")
    assert "bruno" not in chat.says(":as carla", ":dm", "who knows about the VPN?")


def test_a_shared_copy_tells_of_nobody_whom_it_does_not_name(chat):
    chat.says(":private ops ana bruno", ":in ops")
    notes(chat, bruno=VPN)
    as_person(chat, "ana", "terminal:ops").update(1, f"{VPN}\nEach laptop gets its own VPN key")
    chat.says(":as bruno", "/memory-share 1", ":press Share")
    outsider = as_person(chat, "carla")

    (copy,) = outsider.list()

    assert [one.name for one in outsider.who_knows("VPN")] == copy.source_agent.split(", ")


def test_a_question_with_no_answer_says_who_may_know(chat):
    notes(chat, bruno=VPN)

    assert "bruno (#1) may know" in chat.says("@relembra what is the MTU of the VPN gateway?")
    assert "may know" not in chat.says("@relembra which port does the VPN gateway need?")
    assert "may know" not in chat.says("@relembra when is the holiday party?")


def test_with_no_subject_it_goes_on_from_the_last_question(chat):
    notes(chat, bruno=VPN)

    assert "About what?" in chat.says("@relembra who should I ask about this?")
    chat.says(":in general mtu", "@relembra what is the MTU of the VPN gateway?")
    assert "#1 · Wrote" in chat.says("@relembra who should I ask about this?")
    with pytest.raises(InvalidInputError):
        chat.ws.who_knows(" ")


def test_a_channels_name_counts_as_a_word_of_what_is_written_in_it(chat):
    chat.says(":in mobile")
    notes(chat, leo="Releases need the signing key from the vault")

    assert known(chat, "mobile releases") == ["leo"]
    assert known(chat, "mobile payments") == []
