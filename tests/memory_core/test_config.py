import re
import tomllib

import pytest

from memory_core import ConfigError
from memory_core.config import Config
from tests.support.paths import ROOT

EXAMPLE = ROOT / "config.example.toml"


@pytest.fixture
def written(tmp_path, monkeypatch):
    def load(content):
        file = tmp_path / "config.toml"
        file.write_bytes(content if isinstance(content, bytes) else content.encode())
        monkeypatch.setenv("RELEMBRA_CONFIG", str(file))
        return Config.load()

    return load


def test_the_example_names_every_key_and_loads_with_all_of_them_on(written):
    uncommented = re.sub(r'^# (?=[\w"\[][\w:"\]]* ?(=|$))', "", EXAMPLE.read_text(), flags=re.M)

    assert tomllib.loads(uncommented).keys() == Config.model_fields.keys()
    assert written(uncommented).language == "pt-BR"


def test_the_environment_overrides_the_file_and_a_stray_openai_key_is_ignored(written, monkeypatch):
    monkeypatch.setenv("RELEMBRA_LANGUAGE", "EN")
    monkeypatch.setenv("OPENAI_API_KEY", "stray")

    config = written('\ufefflanguage = "pt-br"\r\ncommand_prefix = "mem"\r\n')

    assert (config.language, config.command_prefix, config.openai_api_key) == ("en", "mem", None)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("language = en", "not valid TOML"),
        ('langauge = "en"', "Did you mean language"),
        ("zzz = 1", "The keys are .*database_url"),
        ('language = "fr"', "language in .* is not valid"),
        ('discord_token = "Bot quokka"', "one word"),
        ('[workspaces]\n"123" = "default"', "workspaces.123"),
        ('language = "en"'.encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_bad_file_names_its_fault_and_no_secret(written, content, cause):
    with pytest.raises(ConfigError, match=cause) as refusal:
        written(content)
    assert "quokka" not in str(refusal.value)


def test_naming_one_discord_server_stops_the_rest_being_served():
    assert Config().workspace_for("discord", "1") == "discord:1"
    listed = Config(workspaces={"discord:1": "default"})
    assert [listed.workspace_for("discord", server) for server in "12"] == ["default", None]
    assert listed.workspace_for("slack", "T1") == "default"


def test_only_a_platform_that_says_so_shares_the_default_workspace():
    config = Config(workspaces={"discord:1": "default"})

    assert [config.workspace_for("pigeon", server) for server in "12"] == ["pigeon:1", "pigeon:2"]
    assert {config.workspace_for(name, "1") for name in ("slack", "terminal", "rest")} == {
        "default"
    }
