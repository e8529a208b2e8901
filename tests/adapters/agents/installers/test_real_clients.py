"""Real clients, set up by `install`, with a scripted model on loopback.

Each runs only if a variable such as RELEMBRA_TEST_OPENCODE names its program.
`benchmarks/clients.py` does the same for the clients that have hooks.
"""

import json
import os
import subprocess

import pytest
from aiohttp import web

from tests.conftest import REAL_ENVIRONMENT
from tests.support.loopback import Loopback, eventually
from tests.support.repositories import write

PROMPT = "When do checkout deploys go out?"
ERROR = "KeyError: 'discount_rate'"
CART = "rates = {}\nprint(rates['discount_' + 'rate'])\n"
CHECK = {"command": "python3 check.py", "description": "Check"}


class Model(Loopback):
    """Makes the calls in `script`, one for each answer, and then says that it is done."""

    def routes(self):
        return [web.post("/v1/chat/completions", self._answer)]

    def play(self, *script):
        self.script, self.heard = list(script), []

    async def _answer(self, request):
        body = await request.json()
        delta, reason = {"content": "Done."}, "stop"
        if body.get("tools"):
            self.heard.append(json.dumps(body["messages"][-2:]))
            if self.script:
                name, arguments = self.script.pop(0)
                function = {"name": name, "arguments": json.dumps(arguments)}
                call = {"index": 0, "id": os.urandom(8).hex(), "type": "function"}
                delta, reason = {"tool_calls": [call | {"function": function}]}, "tool_calls"
        choices = [{"delta": {"role": "assistant"} | delta}, {"delta": {}, "finish_reason": reason}]
        chunks = [json.dumps({"id": "c", "choices": [{"index": 0} | one]}) for one in choices]
        events = "".join(f"data: {chunk}\n\n" for chunk in [*chunks, "[DONE]"])
        return web.Response(text=events, content_type="text/event-stream")


@pytest.fixture
def model(shop):
    shop.write({"cart.py": CART, "check.py": "import cart\n"})
    with Model() as running:
        yield running


def program(client, **environment):
    variable = f"RELEMBRA_TEST_{client.upper()}"
    path = REAL_ENVIRONMENT.get(variable) or pytest.skip(f"{variable} does not name the program")
    # No key of the developer's reaches the client.
    kept = {k: v for k, v in os.environ.items() if k in ("HOME", "PATH") or k.startswith("XDG_")}

    def run(*arguments):
        done = subprocess.run(
            [path, *arguments],
            env=kept | {"npm_config_offline": "true"} | environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            timeout=400,
        )
        print(done.stdout, done.stderr)
        assert done.returncode == 0
        return done

    return run


@pytest.mark.parametrize("client", ["opencode", "kilo"])
def test_opencode_and_kilo_recall_learn_and_search(client, team, model, shop, home, cli):
    off = "AUTOUPDATE MODELS_FETCH LSP_DOWNLOAD DEFAULT_PLUGINS SESSION_INGEST PRESENCE SHARE"
    switches = {f"{client.upper()}_DISABLE_{name}": "1" for name in off.split()}
    run = program(client, KILO_TELEMETRY_LEVEL="off", KILO_NO_DAEMON="1", **switches)
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{model.url}/v1"},
        "models": {"m": {}},
    }
    settings = {
        "provider": {"loopback": provider},
        "enabled_providers": ["loopback"],
        "model": "loopback/m",
        "permission": {"*": "allow"},
    }
    write(home, {f"config/{client}/{client}.jsonc": f"// Mine\n{json.dumps(settings)}"})
    team.install(client)
    cart = {"filePath": str(shop.root / "cart.py")}

    model.play(
        ("bash", CHECK),
        ("read", cart),
        ("edit", cart | {"oldString": "{}", "newString": "{'discount_rate': 0}"}),
        ("bash", CHECK),
        ("relembra_memory_search", {"query": "checkout deploys"}),
    )
    run("run", PROMPT)
    assert "on Tuesdays" in model.heard[0], "from the plugin"
    assert "on Tuesdays" in model.heard[-1], "from the MCP server"
    assert "cart.py" in eventually(lambda: team.fixes(ERROR), "the fix")

    shop.write({"cart.py": CART})
    model.play(("bash", CHECK))
    run("run", "--continue", "Once more")
    assert "[fix" in model.heard[-1]

    cli("uninstall", client)
    model.play()
    run("run", PROMPT)
    assert "on Tuesdays" not in model.heard[0]


def test_openclaw_gives_us_its_memory_slot_recalls_and_learns(team, model, shop, home, cli):
    run = program("openclaw", OPENCLAW_NO_AUTO_UPDATE="1", OPENCLAW_DISABLE_BONJOUR="1")
    provider = {
        "baseUrl": f"{model.url}/v1",
        "apiKey": "none",
        "api": "openai-completions",
        "models": [{"id": "m", "name": "m", "contextWindow": 200_000}],
    }
    settings = {
        "update": {"checkOnStart": False},
        "telemetry": {"enabled": False},
        "tools": {"toolSearch": False},
        "logging": {"file": str(home / "openclaw.log")},
        "models": {"catalogRefresh": {"enabled": False}, "providers": {"loopback": provider}},
        "agents": {"defaults": {"model": {"primary": "loopback/m"}, "workspace": str(shop.root)}},
    }
    write(home, {".openclaw/openclaw.json": f"// Mine\n{json.dumps(settings)}"})
    team.install("openclaw")

    plugin = json.loads(run("plugins", "inspect", "relembra", "--runtime", "--json").stdout)[
        "plugin"
    ]
    assert (plugin["status"], plugin["memorySlotSelected"]) == ("loaded", True)

    check = {"command": CHECK["command"]}
    model.play(
        ("exec", check),
        ("write", {"path": "cart.py", "content": "print(0)\n"}),
        ("exec", check),
        ("relembra__memory_search", {"query": "checkout deploys"}),
    )
    run("agent", "--local", "--agent", "main", "--message", PROMPT)
    assert "on Tuesdays" in model.heard[0], "from the plugin"
    assert "on Tuesdays" in model.heard[-1], "from the MCP server"
    assert "cart.py" in eventually(lambda: team.fixes(ERROR), "the fix")

    cli("uninstall", "openclaw")
    assert json.loads(run("config", "validate", "--json").stdout)["valid"]
