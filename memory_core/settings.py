"""The settings that admins tune, with their defaults and ranges, enforced here alone."""

import re
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from typing import Any, Literal, get_args

from memory_core import identities, schedules, timezones
from memory_core.errors import SettingError
from memory_core.model import EmbeddingModel, Language
from memory_core.text.terms import strip_accents

Value = bool | int | float | str | tuple[str, ...] | None
Kind = Literal[
    "switch", "integer", "number", "text", "choice", "ids", "channel", "zone", "schedule"
]
HintMode = Literal["private", "public", "off"]

_SWITCH = dict.fromkeys(("on", "true", "yes", "1", "sim", "ligado", "ativado"), True) | (
    dict.fromkeys(("off", "false", "no", "0", "não", "nao", "desligado", "desativado"), False)
)
NOTHING = ("", "none", "nenhum", "ninguém", "ninguem")
_OFF = ("off", "desligado", "desativado")
_CHOICES: dict[str, str] = {
    **{choice.lower(): choice for choice in (*get_args(Language), *get_args(EmbeddingModel))},
    **dict.fromkeys(("pt", "pt_br", "português", "portugues", "portuguese"), "pt-BR"),
    **dict.fromkeys(("en-us", "en_us", "en-gb", "english", "inglês", "ingles"), "en"),
    **dict.fromkeys(("private", "privado", "privada"), "private"),
    **dict.fromkeys(("public", "público", "publico", "pública", "publica"), "public"),
    **dict.fromkeys(_OFF, "off"),
}


def canonical_choice(typed: object) -> object:
    """Return a choice in its own spelling, however it was typed."""
    return _CHOICES.get(typed.strip().lower(), typed) if isinstance(typed, str) else typed


@dataclass(frozen=True, slots=True)
class Rule:
    """What one setting takes. For text, `low` and `high` bound its length."""

    kind: Kind
    low: float = 0
    high: float = 0
    choices: tuple[str, ...] = ()
    optional: bool = False
    per_channel: bool = True

    def parse(self, typed: object) -> Value:
        """Return the value that `typed` spells, or raise ValueError."""
        if self.kind == "ids":
            return _ids(typed)
        text = "" if typed is None else str(typed).strip()
        if self.optional and text.lower() in NOTHING:
            return None
        if self.optional and self.kind in ("integer", "schedule") and text.lower() in _OFF:
            return None
        if self.kind == "switch" and text.lower() in _SWITCH:
            return _SWITCH[text.lower()]
        if self.kind == "choice" and canonical_choice(text) in self.choices:
            return str(canonical_choice(text))
        if self.kind == "text" and self.low <= len(text) <= self.high and text.isprintable():
            return text
        if self.kind == "channel" and identities.is_in_chat(text):
            return text
        if self.kind == "zone":
            return timezones.canonical_name(strip_accents(text))
        if self.kind == "schedule":
            return str(schedules.parse(text))
        if self.kind in ("integer", "number"):
            number = int(text) if self.kind == "integer" else float(text.replace(",", "."))
            if self.low <= number <= self.high:
                return number
        raise ValueError(text)

    @property
    def takes(self) -> str:
        wording = {
            "switch": "on or off",
            "integer": f"a whole number from {self.low} to {self.high}",
            "number": f"a number from {self.low} to {self.high}",
            "text": f"one line of {self.low} to {self.high} characters",
            "choice": f"one of {', '.join(self.choices)}",
            "ids": "ids like slack:U123, discord:456 or terminal:ana, * for everyone, or none",
            "channel": "a #channel, or its id like slack:C123, discord:456 or terminal:ops",
            "zone": "a time zone's IANA name, like America/Sao_Paulo or Europe/London",
            "schedule": "weekdays and a time, like monday 9:00 or daily 17:30 all",
        }[self.kind]
        return f"{wording}, or none" if self.optional else wording


def _ids(typed: object) -> tuple[str, ...]:
    if isinstance(typed, list | tuple | set | frozenset):
        typed = " ".join(map(str, typed))
    text = "" if typed is None else str(typed).strip()
    ids = [] if text.lower() in NOTHING else re.findall(r"[^\s,;]+", text)
    if len(ids) > 1000 or not all(one == "*" or identities.is_in_chat(one) for one in ids):
        raise ValueError(text)
    return tuple(dict.fromkeys(ids))


def _setting(default: Value, kind: Kind, low: float = 0, high: float = 0, **more: Any) -> Any:
    return field(default=default, metadata={"rule": Rule(kind, low, high, **more)})


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    """The values in force in one workspace, or in one of its channels."""

    auto_capture_comments: bool = _setting(True, "switch")
    auto_capture_tasks: bool = _setting(True, "switch")
    auto_capture_plugins: bool = _setting(True, "switch")
    auto_capture_answers: bool = _setting(True, "switch")
    auto_capture_min_len: int = _setting(20, "integer", 5, 1_000_000)
    agents: tuple[str, ...] = _setting((), "ids")
    ignored_agents: tuple[str, ...] = _setting((), "ids")
    default_agent: str = _setting("agent", "text", 1, 100)
    capture_retention_days: int | None = _setting(None, "integer", 1, 36_500, optional=True)
    proactive_enabled: bool = _setting(True, "switch")
    proactive_min_chars: int = _setting(1500, "integer", 200, 10_000_000)
    proactive_min_comments: int = _setting(7, "integer", 2, 100_000)
    proactive_settled: bool = _setting(True, "switch")
    proactive_settled_per_day: int = _setting(3, "integer", 1, 1000)
    proactive_pause_seconds: int = _setting(120, "integer", 0, 604_800)
    proactive_persona_name: str = _setting("Relembra", "text", 1, 50)
    auto_summarize: bool = _setting(False, "switch")
    language: Language = _setting("pt-BR", "choice", choices=get_args(Language))
    replace_questions: bool = _setting(True, "switch")
    error_hints: bool = _setting(True, "switch")
    answer_hints: HintMode = _setting("private", "choice", choices=get_args(HintMode))
    answer_hints_per_hour: int = _setting(6, "integer", 1, 1000)
    digest: str | None = _setting(None, "schedule", optional=True)
    keep_gaps: bool = _setting(True, "switch")
    recheck_stale: bool = _setting(True, "switch")
    embedding_model: EmbeddingModel = _setting(
        "local", "choice", choices=get_args(EmbeddingModel), per_channel=False
    )
    similarity_threshold: float = _setting(0.4, "number", 0.1, 0.9, per_channel=False)
    timezone: str | None = _setting(None, "zone", optional=True, per_channel=False)
    admins: tuple[str, ...] = _setting((), "ids", per_channel=False)
    members: tuple[str, ...] = _setting((), "ids", per_channel=False)
    rate_limit: int | None = _setting(300, "integer", 1, 100_000, optional=True, per_channel=False)
    flood_limit: int | None = _setting(300, "integer", 1, 100_000, optional=True, per_channel=False)
    admin_channel: str | None = _setting(None, "channel", optional=True, per_channel=False)
    daily_model_calls: int | None = _setting(
        500, "integer", 0, 1_000_000, optional=True, per_channel=False
    )


RULES: dict[str, Rule] = {setting.name: setting.metadata["rule"] for setting in fields(Settings)}


def known_name(typed: str, *, in_channel: bool = False) -> str:
    """Return the setting that `typed` names, or raise with the nearest name."""
    name = typed.strip().lower().replace("-", "_")
    if name not in RULES:
        near = next(iter(get_close_matches(name[:100], RULES, n=1)), None)
        cure = f"Did you mean {near}?" if near else f"The settings are {', '.join(RULES)}."
        message = f"There is no setting {typed[:100]!r}. {cure}"
        raise SettingError(typed[:100], "unknown", message, suggestion=near)
    if in_channel and not RULES[name].per_channel:
        message = f"{name} holds for the whole workspace, so a channel can't override it."
        raise SettingError(name, "workspace_only", message)
    return name


def parse(name: str, typed: object) -> Value:
    try:
        return RULES[name].parse(typed)
    except ValueError:
        message = f"{name} takes {RULES[name].takes}, not {str(typed)[:100]!r}."
        raise SettingError(name, "value", message) from None


def spell(value: Value) -> str:
    """Write a value as it would be typed."""
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, tuple):
        return ", ".join(value) or "none"
    return "none" if value is None else str(value)


def lists(ids: tuple[str, ...], identity: str) -> bool:
    return "*" in ids or identity in ids
