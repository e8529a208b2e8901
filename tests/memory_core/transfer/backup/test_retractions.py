"""What was taken back after a backup was made stays so when it is restored."""

import shutil
from contextlib import closing

import pytest

from memory_core import Viewer, Workspace
from memory_core.admin import opt_out, retraction_log, tokens
from memory_core.config import Config
from memory_core.privacy import erase, subjects
from memory_core.runtime import Runtime
from memory_core.transfer import backup, restore
from tests.support.chat import Chat
from tests.support.traces import traces

ANA = Viewer("terminal:ana")


def team(chat):
    chat.says(":as ana", "/memory-save Staging runs on db-c", "/memory-save The zqpurged code is 7")
    chat.says(":private board ana", ":in board", "/memory-save We buy zqchannel in May")
    chat.says(":in general", ":as caio", "/memory-save Ask zqperson about it")
    chat.says(":as kiro agent", "The zqdeleted volume is full, so the export fails")
    chat.says("Invoices are printed on the second floor. Ask zqedited for the key.")
    return tokens.issue(chat.ctx, "leaked")


def takes_back(chat):
    ctx = chat.ctx
    chat.ws.forget(2, purge=True)
    erase.erase(
        ctx, subjects.channel(ctx, chat.bot.installation("local").known_channel("board").id)
    )
    erase.erase(ctx, subjects.person(ctx, "terminal:caio"))
    chat.deletes("zqdeleted")
    chat.edits("zqedited", "Invoices are printed on the second floor.")
    opt_out.opt_out(ctx.seen_by(ANA))
    tokens.revoke(ctx, [tokens.named(ctx, "leaked").id])


def check(runtime, secret):
    ctx = runtime.context("default")
    for marker in ("purged", "channel", "person", "deleted", "edited"):
        assert traces(ctx, f"zq{marker}") == []
    assert Workspace(ctx).get(1).content == "Staging runs on db-c"
    assert not opt_out.opt_out(ctx.seen_by(ANA))
    assert not tokens.presented(runtime, secret)


def test_it_all_stays_gone_by_the_databases_word(database_url):
    with Chat(database_url) as chat:
        secret, file = team(chat), backup.manual(chat.runtime, None)
        takes_back(chat)
        for log in file.parent.glob("*.jsonl"):
            log.unlink()

        done = restore.restore(chat.ctx.config, file, lambda _: None)

        check(chat.runtime, secret)
        assert (done.revoked_tokens, done.erased_people) == (1, 1)
        assert done.purged == {"default": [2, 3, 4, 5]}
        assert chat.contents()[-1] == "Invoices are printed on the second floor."


@pytest.mark.parametrize("elsewhere", [False, True])
def test_it_all_stays_gone_when_only_the_backups_folder_is_left(database_url, tmp_path, elsewhere):
    (tmp_path / "nas").mkdir()
    with Chat(database_url) as chat:
        secret = team(chat)
        file = backup.manual(chat.runtime, tmp_path / "nas" if elsewhere else None)
        takes_back(chat)
    saved = shutil.move(file.parent, tmp_path / "saved")
    (log,) = saved.glob("*.jsonl")
    assert "zq" not in log.read_text() and log.stat().st_mode & 0o077 == 0
    log.write_text(log.read_text() + '\n["2026-')
    new = Config(database_url=f"sqlite:///{tmp_path}/new.db", embedding_model="native")

    restore.restore(new, saved / file.name, pytest.fail)

    with closing(Runtime(new)) as runtime:
        check(runtime, secret)


def test_a_file_that_fell_behind_is_brought_up_to_date(on_sqlite):
    ctx = on_sqlite.context("default")
    Workspace(ctx).save("zqpurged")
    folder = backup.manual(on_sqlite, None).parent
    Workspace(ctx).forget(1, purge=True)
    (log,) = folder.glob("*.jsonl")
    whole = log.read_bytes()
    log.unlink()

    retraction_log.sync(ctx)
    retraction_log.sync(ctx)

    assert log.read_bytes() == whole


def test_emptying_a_new_install_does_not_empty_the_backup_of_an_old_one(
    on_sqlite, opened, tmp_path
):
    Workspace(on_sqlite.context("default")).save("Staging runs on db-c")
    file, new = backup.manual(on_sqlite, None), opened(f"sqlite:///{tmp_path}/new.db")
    ctx = new.context("default")
    erase.erase(ctx, subjects.workspace(ctx))

    assert restore.restore(new.config, file, lambda _: None).memories == 1
