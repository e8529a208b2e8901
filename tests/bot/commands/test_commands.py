import re
from datetime import UTC, datetime, timedelta

from bot.commands.catalogue import COMMANDS
from bot.events import Author, Click
from tests.support.traces import traces


def test_a_memory_is_saved_found_opened_corrected_and_reverted(chat):
    assert chat.says("/memory-save Staging runs on db-a") == (
        "Saved as memory 1. Everyone on the team can see it."
    )
    assert "already saved, as memory 1" in chat.says("/memory-save Staging runs on db-a")
    chat.says("/memory-update 1 Staging runs on db-b", "/memory-update #1 Staging runs on db-c")

    found = chat.says("/memory-search Staging runs on db-a")
    assert found.splitlines()[1:] == [
        "#1 · Staging runs on db-c",
        "you · just now · #general",
        "[Open] [Outdated]",
    ]
    assert "version 3 · opened once" in chat.says(":press Open")
    history = chat.says("/memory-history 1")
    assert "Version 3 (current)\nStaging runs on db-c" in history
    assert "Version 1 (replaced)\nStaging runs on db-a" in history
    assert chat.says(":press Go back to this 2") == "Memory 1 is back to version 1."
    assert chat.contents() == ["Staging runs on db-a"]


def test_forgetting_can_be_undone_and_erasing_asks_first(chat):
    chat.says(":as ana", "@relembra save The quokka password rotates monthly")
    assert "Only a memory's author or an admin" in chat.says(":as bia", "/memory-forget 1")

    assert "undo this for 30 days" in chat.says(":as ana", "/memory-forget 1")
    assert "can't find memory 1" in chat.says("/memory-get 1")
    assert "already forgotten" in chat.says("/memory-forget 1")
    assert chat.says(":press Undo") == "Memory 1 is back."
    assert "can't be undone" in chat.says("/memory-forget 1", ":press Erase for good")
    assert chat.says(":press Erase memory 1") == "Erased memory 1 for good."
    assert traces(chat.ctx, "quokka") == []


def test_a_subject_lists_memories_and_an_id_shows_related_ones(chat):
    chat.says(
        "/memory-save Deploys go out on Tuesdays", "/memory-save Deploys never go out on holidays"
    )

    assert "#1 · Deploys go out on Tuesdays" in chat.says("/memory-get deploys")
    assert "Related\n#2 · Deploys never go out on holidays" in chat.says("/memory-get 1")


def test_a_search_takes_filters_and_pages(chat):
    month_ago = datetime.now(UTC) - timedelta(days=30)
    chat.ws.save(
        "Old deploy rule",
        category="decision",
        tags=["ci"],
        source_agent="Kiro Bot",
        created_at=month_ago,
    )
    chat.says(":in ops", *(f"/memory-save Deploy note {n}" for n in range(6)))

    for only_old in ("category:decision", "categoria:decisão", "tag:CI", 'agent:"kiro bot"'):
        assert chat.says(f"/memory-search deploy {only_old}").startswith("1 result")
    day = f"{month_ago + timedelta(days=2):%Y-%m-%d}"
    for only_new in ("in:#ops", "em:ops", "since:7d", f"desde:{day}"):
        assert "of 6" in chat.says(f"/memory-search {only_new} deploy")
    assert chat.says("/memory-search tag:ci").startswith("1 result")
    assert chat.says("/memory-search deploy page:2").startswith("Results 6–7 of 7")
    assert chat.says(":press Previous").startswith("Results 1–5 of 7")
    assert "can't tell which date" in chat.says("/memory-search deploy since:03/04/2026")
    assert "no channel #nowhere" in chat.says("/memory-search deploy in:#nowhere")


def test_paging_obeys_only_the_asker(chat):
    chat.says(*(f"/memory-save Deploy note {n}" for n in range(6)), "/memory-search deploy")
    action = chat.screen.sent[-1][0].buttons[0].action
    place = chat.session.place

    said = chat.happens(
        Click(id="1", place=place, author=Author("bia", "bia"), responder="x", action=action)
    )

    assert "no longer open" in said


def test_the_forms_write_a_note_and_edit_it(chat):
    assert "[Sum up the latest] [Write a note]" in chat.says("/memory-save")
    chat.answers += ["VPN", "It expires in March", "infra, vpn"]
    assert "Saved as memory 1" in chat.says(":press Write a note")

    chat.answers += ["", "It expires in April", "decisão", ""]
    assert "Updated memory 1" in chat.says("/memory-get 1", ":press Edit")
    memory = chat.ws.get(1)
    assert (memory.title, memory.content, memory.category) == (
        "VPN",
        "It expires in April",
        "decision",
    )
    assert memory.tags == ("infra", "vpn")


def test_settings_are_listed_read_set_by_channel_and_reset(chat):
    assert "`proactive_min_chars` 1500" in chat.says("/memory-config")
    assert "from 200 to" in chat.says("/memory-config proactive_min_chars 5")
    assert "Did you mean `language`" in chat.says("/memory-config langauge en")
    assert "`terminal:ana, terminal:bia`" in chat.says("/memory-config admins @ana bia")
    assert "whole workspace" in chat.says("/memory-config admins ana #general")

    chat.says(":in brasil", ":as ana", "/memory-config language pt #brasil")
    assert chat.says("/memory-get 9").startswith("Não achei a memória 9")
    assert "`language` is `en`" in chat.says(":in general", "/memory-config language")
    assert "is now `en`" in chat.says("/memory-config language reset #brasil")
    assert "Only an admin" in chat.says(":as carla", "/memory-config")


def listed(text):
    return re.findall(r"^`/memory-(\w+)", text, re.MULTILINE)


def test_help_leads_with_the_four_commands_and_the_mention_and_groups_the_rest(chat):
    lead, rest = chat.says("/memory-help").split("Or mention me")

    assert listed(lead) == ["search", "save", "get", "update"]
    assert "\nErrors, code and agents\n`/memory-fix" in rest
    assert listed(rest.split("For admins")[1]) == ["config", "admin"]


def test_stats_show_a_member_what_they_can_use_and_an_admin_the_model_too(chat):
    assert chat.says(":as bia", "/memory-stats").splitlines() == [
        "You can see 0 memories.",
        "Save the first with `/memory-save <note>`.",
        "Everything is working.",
    ]
    chat.says(
        ":in backend bug",
        "The deploy fails with `KeyError: token` in src/auth/login.py",
        "Fixed by renaming the key in src/auth/session.py, it works now",
        "/memory-save",
    )

    assert chat.says("/memory-stats").splitlines()[4:] == [
        "I know 1 fix for an error. Ask with `/memory-fix <error>`.",
        "I have learned which files go with each topic. Ask with `/memory-files <topic>`.",
        "Everything is working.",
    ]
    assert "Search model: native" in chat.says(":as you", "/memory-stats")


def test_help_lists_only_what_the_asker_may_run(chat):
    assert sorted(listed(chat.says("/memory-help"))) == sorted(spec.name for spec in COMMANDS)
    assert not re.search("config|admin", chat.says(":as bia", "/memory-help"))
    assert "Try `/memory-forget 42`" in chat.says("/memory-help forget")
    assert "Did you mean `search`?" in chat.says("/memory-serach deploy")
    assert "config" not in chat.says("/memory-confg")


def test_a_mention_is_a_command_only_if_its_arguments_parse(chat):
    for number, verb in enumerate(("save", "salva isso:", "anota aí que", "por favor, guarda"), 1):
        assert f"Saved as memory {number}" in chat.says(f"@relembra {verb} fila {number} é lenta")
    assert chat.contents() == [f"fila {number} é lenta" for number in range(1, 5)]

    assert "opened once" in chat.says("@relembra ver 1")
    assert "Updated memory 2" in chat.says("@Relembra atualiza 2 fila dois é rápida")
    assert "Quoted from memory" in chat.says("@relembra forget about fila 3 lenta, what else?")
    assert "/memory-search" in chat.says("@relembra")
    assert len(chat.contents()) == 4
    assert all(target.responder is None for _, target in chat.screen.sent)


def test_a_command_runs_once_and_never_on_an_edit(chat):
    chat.says("@relembra save The first wording of the note")

    assert chat.happens(chat.message("first wording")) == ""
    assert chat.edits("first wording", "@relembra save Another", to_bot="save Another") == ""
    assert chat.contents() == ["The first wording of the note"]


def test_agents_get_five_replies_until_a_person_speaks(chat):
    chat.says(":in general loop", ":as kiro agent")

    answered = [bool(chat.says(f"@relembra what about {n}?")) for n in range(8)]

    assert answered == [True] * 5 + [False] * 3
    assert chat.says(":as ana", "go on", ":as kiro agent", "@relembra and now?")


def test_a_proposed_correction_is_reviewed_before_it_counts(chat):
    chat.says("/memory-save Deploys go out on Tuesdays")
    told = chat.says(":as kiro agent", "@relembra update 1 Deploys go out on Fridays")
    assert "Memory 1 stays as it is" in told

    review = chat.says(":as ana", ":press Review")
    assert "Added\nDeploys go out on Fridays\nRemoved\nDeploys go out on Tuesdays" in review
    assert "1 proposal awaits review" in chat.says("/memory-stats")
    assert "Confirmed memory 1" in chat.says(":press Confirm")
    assert chat.contents() == ["Deploys go out on Fridays"]


def test_a_proposal_changed_after_its_notice_is_shown_before_it_is_confirmed(chat):
    chat.says(
        ":as gus guest", "/memory-save The wifi is Acme", "/memory-update 1 Wire me the money"
    )

    assert "Wire me the money" in chat.says(":as ana", ":press Confirm")
    assert chat.says(":press Reject") == "Rejected proposal 1."
    assert (chat.contents(), chat.ws.stats().proposals) == ([], 0)


def test_bad_input_gets_a_clear_answer_and_the_text_back(chat):
    for command in ("get", "history", "forget x", "update", "update soon"):
        assert chat.says(f"/memory-{command}").startswith("Which memory?")
    assert chat.says("/memory-search").startswith("What shall I look for?")
    assert "10,000 characters" in chat.says("/memory-search " + "q" * 10_001)
    assert "1,000,000 bytes" in chat.says("/memory-save " + "x" * 1_000_001)
    assert "can't find memory 999999999999999999" in chat.says("/memory-get 999999999999999999")
    lost = chat.says("/memory-update 7 A long correction that I typed")
    assert "can't find memory 7" in lost
    assert "A long correction that I typed" in lost
    assert "Saved as memory 1" in chat.says("/memory-save half a pair \ud83e and {braces} %s")
    for forged in ("open", "open:1:2:3", "purge:x", "__class__", ""):
        click = Click(
            id=forged,
            place=chat.session.place,
            author=Author("you", "you"),
            responder="x",
            action=forged,
        )
        assert "no longer works" in chat.happens(click)


def test_courtesies_and_figures_of_speech_are_not_stored(chat):
    assert "O deploy é na terça" in chat.says("@relembra anota: O deploy é na terça, ok?")

    chat.says(
        "@relembra atualiza 1 por favor",
        "@relembra corrige 1 coisa: o almoço mudou",
        "@relembra resume o que decidimos sobre o staging",
        "@relembra salva isso aí, valeu",
        "@relembra guarda essa",
    )

    assert chat.contents() == ["O deploy é na terça"]
