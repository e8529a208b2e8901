"""`relembra chat`: at a prompt, from a pipe, or playing the demo first."""

import locale
import os
import sys
from contextlib import suppress
from datetime import UTC, datetime
from importlib.resources import files
from itertools import repeat

from adapters.terminal.lines import joined
from adapters.terminal.screen import Screen
from adapters.terminal.session import Session
from bot.locales import language_of_locale
from bot.worker import rechecks
from bot.worker.maintenance import Upkeep
from memory_core.config import Config
from memory_core.embeddings import local
from memory_core.errors import DatabaseError, EmbeddingError
from memory_core.memories import forget, vectors
from memory_core.model import Language
from memory_core.runtime import Runtime


def chat(runtime: Runtime, workspace: str, *, demo: bool) -> None:
    at_prompt = sys.stdin.isatty()
    screen = Screen(decorated=at_prompt or demo)
    ask = input if at_prompt else lambda _: sys.stdin.readline()
    with Session(runtime, workspace, screen, ask) as session, suppress(EOFError):
        if demo:
            _play(session, screen)
        ctx = runtime.context(workspace)
        if at_prompt:
            # A download's progress bar belongs before the prompt, not across it.
            with suppress(EmbeddingError):
                if ctx.settings().embedding_model == "local" and not local.GRANITE.is_downloaded():
                    ctx.engine.embedders.embed("local", ["relembra"])
            _converse(runtime, session, screen, skip_pauses=demo)
            return
        forget.expire(ctx, datetime.now(UTC))
        session.settle(skip_pauses=True)
        model = None
        for line in sys.stdin:
            session.feed(joined(line, sys.stdin))
            session.settle(skip_pauses=True)
            # With no upkeep running, a new model's vectors are part of the line's work.
            with suppress(EmbeddingError, DatabaseError):
                if model != (model := ctx.settings().embedding_model):
                    vectors.catch_up(ctx)


def demo_language(config: Config) -> Language:
    """The configured language, else the terminal's if the bot speaks it, else the default."""
    if "language" in config.model_fields_set:
        return config.language
    # Programs speak English in the C locale.
    named = ("en" if name.partition(".")[0] in ("C", "POSIX") else name for name in _locales())
    return next(filter(None, map(language_of_locale, named)), config.language)


def _locales() -> list[str]:
    """The user's locales by preference, from the variables that gettext reads."""
    for name in ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"):
        if value := os.environ.get(name):
            return value.split(":")
    # Windows sets none of them, and spells its locale out: "Portuguese_Brazil.1252".
    return [locale.normalize(locale.setlocale(locale.LC_CTYPE).partition("_")[0])]


def _converse(runtime: Runtime, session: Session, screen: Screen, *, skip_pauses: bool) -> None:
    with suppress(ImportError):
        import readline  # noqa: F401  (gives `input` line editing and history)
    screen.print(session.say("terminal.welcome"), "dim")
    if installation := session.bot.installation(session.place.server):
        rechecks.schedule(installation)
    upkeep = Upkeep(runtime, [])
    upkeep.start()
    session.keep_time()
    try:
        while True:
            session.feed(joined(input(session.prompt), map(input, repeat("... "))))
            session.settle(skip_pauses=skip_pauses, slow=False)
    except (EOFError, KeyboardInterrupt):
        screen.print("")
    finally:
        upkeep.stop()


def _play(session: Session, screen: Screen) -> None:
    """In the script, `#` starts a narrator's line, and `...` lets the thread fall quiet."""
    script = files(__package__).joinpath("demo", f"{session.say.language}.txt")
    lines = iter(script.read_text(encoding="utf-8").splitlines())
    for line in lines:
        if line.startswith("# "):
            screen.print(f"\n{line[2:]}\n", "italic yellow")
        elif line != "...":
            line = joined(line, lines).replace("/memory-", session.say.command(""))
            if not line.startswith((":as", ":in", ":private")):
                screen.print(session.prompt + line)
            session.feed(line)
        session.settle(skip_pauses=line == "...")
