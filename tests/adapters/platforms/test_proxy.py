"""`doctor` and `serve` take the same way out."""

import pytest

from adapters.proxies import proxy_for
from tests.support.process import Server, relembra
from tests.support.proxy import Proxy
from tests.support.team import Team

REPORT = "The outage began when the ledger's replica ran out of disk"


@pytest.fixture
def proxy(platform, tmp_path):
    with Proxy(platform, tmp_path) as started:
        yield started


@pytest.fixture
def behind_proxy(platform, proxy, closed_port):
    """The stand-in goes by an address that nothing listens on, and only the proxy knows."""
    platform.url = f"https://127.0.0.1:{closed_port}"
    return {
        "SSL_CERT_FILE": str(proxy.certificate),
        "RELEMBRA_DISCORD_GATEWAY_URL": f"wss://127.0.0.1:{closed_port}/gateway",
    }


def commands_and_files_work(team, platform):
    platform.files["report"] = REPORT
    if platform.name == "slack":
        platform.scopes.add("files:read")
        more = {
            "files": [{"mimetype": "text/plain", "url_private": f"{platform.url}/files/report"}]
        }
    else:
        url = f"{platform.url}/attachments/report"
        file = {"id": "1", "size": 60, "url": url, "proxy_url": url, "filename": "report.txt"}
        more = {"attachments": [file | {"content_type": "text/plain"}]}
    platform.post(team.kiro, team.backend, "The whole analysis of the outage is attached", **more)
    assert REPORT in team.memories(1)[0].content
    assert "ledger" in team.asks(team.ana, "search", "ledger replica").text


@pytest.mark.parametrize("variables", [("HTTPS_PROXY", "HTTP_PROXY"), ("ALL_PROXY",)])
def test_everything_goes_through_the_proxy(
    platform, proxy, behind_proxy, variables, tmp_path, sqlite_url
):
    behind_proxy |= dict.fromkeys(variables, proxy.address)
    # Not forked, since aiohttp reads SSL_CERT_FILE as it is imported.
    with Team(platform, tmp_path, sqlite_url, Server, **behind_proxy) as team:
        commands_and_files_work(team, platform)
        platform.reconnect()
        assert "Saved as memory 2" in team.asks(team.ana, "save", "Lunch is at noon").text
    done = relembra("doctor", **platform.environment | behind_proxy)

    assert "FAIL" not in done.stdout
    assert any(line.startswith("GET ws://") for line in proxy.asked)
    assert "9f3" not in team.server.log


def test_no_proxy_is_obeyed(platform, proxy, tmp_path, sqlite_url):
    address = f"http://{proxy.address}"
    direct = {"HTTPS_PROXY": address, "HTTP_PROXY": address, "NO_PROXY": "example.com, 127.0.0.1"}

    with Team(platform, tmp_path, sqlite_url, **direct) as team:
        commands_and_files_work(team, platform)

    assert "FAIL" not in relembra("doctor", **platform.environment | direct).stdout
    assert proxy.asked == []


@pytest.mark.parametrize("platform", ["discord"], indirect=True)
def test_doctor_names_a_proxy_that_refuses_and_not_its_password(platform, proxy, behind_proxy):
    wrong = {"HTTPS_PROXY": f"http://{proxy.address.replace('9f3', '9f30')}"}

    done = relembra("doctor", **platform.environment | behind_proxy | wrong)

    assert "The proxy refused the way to Discord (407)" in done.stdout
    assert "9f3" not in done.stdout + done.stderr


@pytest.mark.parametrize(
    ("environment", "url", "expected"),
    [
        ({}, "https://discord.com", None),
        ({"HTTPS_PROXY": "p:3128"}, "wss://gateway.discord.gg", "http://p:3128"),
        ({"https_proxy": "http://s", "HTTP_PROXY": "http://p"}, "https://discord.com", "http://s"),
        ({"HTTP_PROXY": "http://p"}, "https://slack.com", "http://p"),
        ({"ALL_PROXY": "http://p"}, "https://slack.com", "http://p"),
        ({"ALL_PROXY": "socks5://p"}, "https://slack.com", None),
        ({"HTTPS_PROXY": "http://p"}, "http://127.0.0.1:9", None),
        ({"HTTPS_PROXY": "http://p", "NO_PROXY": ".discord.gg"}, "wss://gateway.discord.gg", None),
        ({"HTTPS_PROXY": "http://p", "NO_PROXY": "discord.gg"}, "https://discord.com", "http://p"),
        ({"HTTPS_PROXY": "http://p", "NO_PROXY": "*"}, "https://discord.com", None),
    ],
)
def test_the_proxy_is_chosen_by_scheme_and_host(monkeypatch, environment, url, expected):
    for name, value in environment.items():
        monkeypatch.setenv(name, value)

    assert proxy_for(url) == expected
