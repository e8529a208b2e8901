"""Machines that onnxruntime has no wheel for: what is installed there, and how that works."""

import json
import subprocess
import sys
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

from memory_core import locations
from memory_core.embeddings import kernels
from memory_core.text import terms
from tests.conftest import missing
from tests.packaging.conftest import install
from tests.packaging.project import requirements
from tests.support import process
from tests.support.agent import over_stdio
from tests.support.editor import Editor
from tests.support.loopback import eventually
from tests.support.paths import ROOT
from tests.support.process import Server, relembra
from tests.support.repositories import Repository

pytestmark = pytest.mark.slow

MODEL = {"onnxruntime", "onnx", "tokenizers", "huggingface-hub"}
WHY = "needs onnxruntime, which is not installed"


def needs(python, system, processor, release):
    machine = {"sys_platform": system, "platform_machine": processor, "platform_release": release}
    return {one.name: one for one in requirements(python_version=python, **machine)}


@pytest.fixture
def libc(monkeypatch):
    def choose(*tags):
        monkeypatch.setattr(sys, "platform", "linux")
        monkeypatch.setattr("packaging.tags.platform_tags", lambda: iter(tags))

    choose("manylinux_2_36_x86_64", "manylinux_2_28_x86_64")
    return choose


@pytest.mark.parametrize(
    ("machine", "has_wheel"),
    [
        (("3.11", "linux", "x86_64", "6.8.0-22.generic"), True),
        (("3.14", "linux", "aarch64", "5.10.220-209.amzn2.aarch64"), True),
        (("3.13", "win32", "AMD64", "11"), True),
        (("3.13", "win32", "ARM64", "2022Server"), True),
        (("3.12", "darwin", "arm64", "23.0.0"), True),
        (("3.12", "darwin", "arm64", "25.2.0"), True),
        (("3.12", "darwin", "arm64", "22.6.0"), False),
        (("3.12", "darwin", "arm64", "20.6.0"), False),
        (("3.12", "darwin", "x86_64", "24.1.0"), False),
        (("3.12", "linux", "armv7l", "6.6.31+rpt-rpi-v7"), False),
        (("3.15", "linux", "x86_64", "6.8.0-45-generic"), False),
        (("3.15", "darwin", "arm64", "25.2.0"), False),
    ],
)
def test_the_local_model_is_required_only_where_it_has_wheels(libc, machine, has_wheel):
    assert needs(*machine).keys() & MODEL == (MODEL if has_wheel else set())


@pytest.mark.parametrize("tag", ["musllinux_1_2_x86_64", "manylinux_2_26_x86_64"])
def test_a_build_on_alpine_or_an_old_glibc_leaves_the_local_model_out(libc, tag):
    libc(tag, "linux_x86_64")

    found = needs("3.13", "linux", "x86_64", "6.8.0-45-generic")

    assert (found.keys() & MODEL, "mcp" in found) == (set(), True)


def test_nothing_else_needs_a_compiler_on_python_3_15_or_an_intel_mac(libc):
    newest, intel = needs("3.15", "linux", "x86_64", "6"), needs("3.13", "darwin", "x86_64", "24")

    assert newest.keys() & {"pystemmer", "simsimd", "snowballstemmer"} == {"snowballstemmer"}
    assert "49.0.0" not in intel["cryptography"].specifier


def test_numpy_gives_what_simsimd_gives(monkeypatch):
    rows = np.random.default_rng(1).integers(-127, 128, (50, 384), dtype=np.int8)
    rows[0] = 127
    bits = np.packbits(rows > 0, axis=1)

    def both():
        found = kernels.dots(rows[0], rows), kernels.differing_bits(bits[0], bits)
        return [(one.dtype, one.tolist()) for one in found]

    compiled = both()
    monkeypatch.setattr(kernels, "simsimd", None)

    assert both() == compiled


def test_stems_are_the_same_without_pystemmer():
    if not find_spec("snowballstemmer"):
        missing("snowballstemmer is not installed")
    texts = (file.read_text(encoding="utf-8") for file in ROOT.glob("bot/locales/*/*.toml"))
    words = sorted({word for text in texts for word in terms.words(text)})
    script = """import json, sys; sys.modules["Stemmer"] = None
from memory_core.text.terms import stems
json.dump([*map(stems, json.load(sys.stdin))], sys.stdout)"""

    found = subprocess.check_output(
        [sys.executable, "-c", script], input=json.dumps(words).encode()
    )

    assert json.loads(found) == [[*terms.stems(word)] for word in words]


@pytest.fixture(scope="session")
def bare_environment(wheel, tmp_path_factory):
    wanted = [one for one in requirements() if one.name not in {*MODEL, "simsimd"}]
    return install(wheel, tmp_path_factory.mktemp("bare") / "tools", wanted, "--no-deps")


@pytest.fixture
def bare(bare_environment, monkeypatch, tmp_path):
    """The tests' helpers run an installation without the model's libraries, set to `local`."""
    monkeypatch.setattr(process, "PROGRAM", str(bare_environment / "bin/relembra"))
    monkeypatch.setattr("tests.support.agent.PROGRAM", process.PROGRAM)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    monkeypatch.delenv("RELEMBRA_EMBEDDING_MODEL")
    monkeypatch.chdir(tmp_path)
    assert not list(bare_environment.glob("lib/*/site-packages/onnx*"))
    yield
    assert not (locations.cache_dir() / "models").exists()


@pytest.mark.parametrize(
    ("language", "model", "why"),
    [
        ("en", "Search model: native", "since onnxruntime is not installed"),
        ("pt-BR", "Modelo de busca: native", "porque o onnxruntime não está instalado"),
    ],
)
def test_the_chat_searches_with_native_and_says_why(bare, language, model, why):
    typed = "/memory-save Staging runs on db-c\n/memory-search staging\n/memory-stats\n"

    done = relembra("chat", typed=typed, RELEMBRA_LANGUAGE=language)

    assert (done.returncode, done.stderr) == (0, "")
    assert "#1 · Staging runs on db-c" in done.stdout
    assert model in done.stdout
    assert why in " ".join(done.stdout.split())


def test_doctor_says_why_and_does_not_fail(bare):
    done = relembra("doctor")

    assert (done.returncode, WHY in " ".join(done.stdout.split())) == (0, True)


def test_embed_says_why_and_leaves_the_setting_as_it_is(bare):
    done = relembra("embed")

    assert "embedded with native" in done.stdout
    assert WHY in " ".join(done.stderr.split())
    assert "local" in relembra("settings", "embedding_model").stdout


async def test_a_server_is_healthy_and_the_hook_and_mcp_work(bare, tmp_path, monkeypatch):
    shop = Repository.create(tmp_path / "shop", remote="git@example.com:team/shop.git")
    monkeypatch.chdir(shop.root)
    token = relembra("token", "create", "laptop").stdout.strip()

    with Server(tmp_path) as server:
        address = server.url.removesuffix("/healthz")
        relembra("install", "claude-code", "--url", address, "--token", token)
        async with over_stdio(shop.root) as agent:
            await agent.calls("memory_save", content="Staging runs on db-c")
            assert "db-c" in await agent.calls("memory_search", query="staging")
            assert "Failing" not in await agent.calls("stats")
        settings = json.loads((Path.home() / ".claude/settings.json").read_text())
        (hook,) = settings["hooks"]["UserPromptSubmit"][0]["hooks"]
        event = Editor(shop.root).event("UserPromptSubmit", prompt="Staging runs where?")
        run = partial(subprocess.check_output, shell=True, input=json.dumps(event), text=True)
        assert "db-c" in eventually(lambda: run(hook["command"]))
        assert server.health().json()["status"] == "ok"

    assert server.log.count(WHY) == 1
