"""Looks at each thing that Relembra depends on."""

import os
from collections.abc import Iterator
from contextlib import closing

from adapters.cli import platforms
from adapters.cli.diagnose import hooks
from bot.platform import Finding
from memory_core.config import DEFAULT_WORKSPACE, Config, config_path
from memory_core.context import Context
from memory_core.embeddings import english, local
from memory_core.errors import ConfigError, DatabaseError, EmbeddingError
from memory_core.llm.fallback import LanguageModels
from memory_core.llm.provider import ProviderError
from memory_core.memories import totals
from memory_core.runtime import Runtime

_MARKS = {"ok": "ok  ", "warning": "warn", "failure": "FAIL"}
_MODEL_CURES = {
    "key": "Check its key in the config.",
    "unknown_model": "Check its address and model in the config. On Azure, name the deployment.",
    "unreachable": "Check that it is running, and its address and time-out in the config.",
    "quota": "Check that account's plan and credit.",
    "filtered": "Check that account's content filter.",
}


def describe(finding: Finding) -> str:
    cure = f"\n      → {finding.cure}" if finding.cure else ""
    return f"{_MARKS[finding.level]}  {finding.subject}: {finding.detail}{cure}"


def examine(workspace: str | None) -> Iterator[Finding]:
    yield from _own_side(workspace)
    yield from hooks.examine()


def _own_side(workspace: str | None) -> Iterator[Finding]:
    try:
        config = Config.load()
    except ConfigError as error:
        yield Finding("failure", "Config", str(error))
        return
    yield _config_file()
    try:
        with closing(Runtime(config)) as runtime:
            runtime.context(workspace or DEFAULT_WORKSPACE)
            yield Finding("ok", "Database", runtime.database_label)
            chosen = {n: ctx for n, ctx in runtime.workspaces().items() if workspace in (None, n)}
            for model in sorted({ctx.settings().embedding_model for ctx in chosen.values()}):
                yield _search_model(runtime, model)
            for name, ctx in chosen.items():
                yield from _backlog(name, ctx)
    except (ConfigError, DatabaseError) as error:
        yield Finding("failure", "Database", str(error))
    yield from _language_models(config)
    yield from _platforms(config)


def _config_file() -> Finding:
    file = config_path()
    if not file.exists():
        return Finding("ok", "Config", f"there is no {file}, so the environment and defaults hold")
    if os.name == "posix" and file.stat().st_mode & 0o077:
        return Finding("warning", "Config", f"others can read {file}", f"Run chmod 600 {file}")
    return Finding("ok", "Config", str(file))


def _search_model(runtime: Runtime, model: str) -> Finding:
    if model == "local" and (why := local.why_unavailable()):
        cure = "To search by meaning, choose an OpenAI model, or install on another machine."
        return Finding("warning", "Search model", why, cure)
    if model == "local" and not local.GRANITE.is_downloaded():
        cure = "Run `relembra embed` to fetch it now (314 MB); the first use fetches it otherwise."
        return Finding("warning", "Search model", "the local model is not downloaded", cure)
    try:
        runtime.engine.embedders.embed(model, ["relembra"], insist=True)
    except EmbeddingError as error:
        cure = "Mend that, or run `relembra settings embedding_model native`."
        return Finding("failure", "Search model", _with_reason(error), cure)
    if model == "local" and not english.MINILM.is_downloaded():
        cure = "Run `relembra embed` to fetch it (91 MB). Search is better with it."
        return Finding("warning", "Search model", "the English model is not downloaded", cure)
    return Finding("ok", "Search model", model)


def _backlog(name: str, ctx: Context) -> Iterator[Finding]:
    stats, subject = totals.stats(ctx), f"Workspace {name}"
    yield Finding("ok", subject, f"memories: {stats.memories}")
    if stats.awaiting_vectors:
        detail = f"memories without vectors of {stats.embedding_model}: {stats.awaiting_vectors}"
        yield Finding("warning", subject, detail, "Run `relembra embed`, or leave `serve` running.")
    if stats.retrying_jobs or stats.parked_jobs:
        detail = f"jobs being retried: {stats.retrying_jobs}; given up: {stats.parked_jobs}"
        cure = "The server's log says why. A restart tries them all again."
        yield Finding("warning", subject, detail, cure)
    for part, error in stats.failures.items():
        yield Finding("warning", subject, f"{part} last failed: {error}")


def _language_models(config: Config) -> Iterator[Finding]:
    with closing(LanguageModels(config)) as models:
        for trial in models.check():
            subject, outcome = f"Summaries and answers by {trial.provider}", trial.outcome
            if isinstance(outcome, ProviderError):
                cure = _MODEL_CURES.get(outcome.cause, "Mend that, or name another model.")
                yield Finding("failure", subject, _with_reason(outcome), cure)
            else:
                yield Finding("ok", subject, f"it summed up a sample as “{outcome.title}”")
            for caveat in trial.caveats:
                yield Finding("warning", subject, caveat.detail, caveat.cure)
        if not models.names:
            detail = "quoted, since no language model is configured"
            yield Finding("ok", "Summaries and answers", detail)


def _with_reason(error: ProviderError | EmbeddingError) -> str:
    return f"{str(error).rstrip('.')}: “{error.said}”" if error.said else str(error)


def _platforms(config: Config) -> Iterator[Finding]:
    configured = platforms.configured(config)
    for platform in configured:
        yield from platform.check(config)
    if not configured:
        detail = f"no {platforms.ANY_TITLE} token is set, so only the terminal chat works"
        yield Finding("warning", "Platforms", detail, "Run `relembra init`.")
