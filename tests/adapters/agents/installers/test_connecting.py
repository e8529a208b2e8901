"""Which server `install` connects to, and what it enables."""

import pytest

from adapters.agents import destination
from memory_core import locations
from tests.support.repositories import Repository

CHANNEL = "terminal:payroll"


@pytest.fixture(scope="module")
def tokens(server):
    return {
        "laptop": server.token("laptop"),
        "outsider": server.token("outsider", "community"),
        "reader": server.token("reader", scope="read"),
        "insider": server.token("insider", channels=[CHANNEL]),
    }


@pytest.fixture
def connect(cli, server, tokens):
    def run(name, *options, client="cursor"):
        token = tokens.get(name, name)
        return cli("install", client, "--url", f"{server.address}/", "--token", token, *options)

    return run


def channel_of(repository):
    return destination.channel_for(locations.project_at(repository.root))


def test_it_says_where_it_connected_and_keeps_the_token_to_itself(
    connect, server, tokens, shop, home
):
    done, token = connect("laptop", client="claude-code"), tokens["laptop"]

    assert f"Memory: {server.address}, workspace default, as laptop." in done.out
    assert f"Repository: {shop.root}." in done.out and "every member and agent" in done.out
    assert (destination.team(), channel_of(shop)) == ((server.address, token), "public")
    holders = [f for f in home.rglob("*") if f.is_file() and token in f.read_text()]
    assert holders == [destination.file()] and holders[0].stat().st_mode & 0o077 == 0
    assert token not in done.out and done.err == ""


def test_a_second_client_needs_no_options_and_widens_nothing(connect, cli, server, shop):
    connect("insider", "--channel", CHANNEL)
    done = cli("install", "openclaw")
    assert server.address in done.out and f"whoever can read {CHANNEL}" in done.out
    assert "relembra projects enable" in done.out
    assert channel_of(shop) == CHANNEL


def test_a_dry_run_checks_the_token_and_stores_nothing(connect, home):
    assert "as laptop" in connect("laptop", "--dry-run").out
    assert list(home.iterdir()) == []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["wrong"], "refused the token"),
        (["two words"], "token is malformed"),
        ([""], "needs a token"),
        (["insider"], f"--channel {CHANNEL}, or --channel public"),
        (["laptop", "--channel", "#payroll"], "is not a channel"),
        (["laptop", "--url", "127.0.0.1:1"], "should be like https://"),
        (["laptop", "--url", "http://ana:pw@127.0.0.1:1"], "should be like https://"),
    ],
)
def test_bad_options_are_named_and_change_nothing(connect, home, arguments, cause):
    done = connect(*arguments)
    assert done.code == 1 and cause in done.err
    assert list(home.iterdir()) == []


def test_an_address_that_is_not_the_servers_root_is_refused(connect, server):
    assert "No Relembra server" in connect("laptop", "--url", f"{server.address}/other").err


def test_a_token_is_never_sent_to_another_server(
    connect, cli, server, tokens, closed_port, monkeypatch
):
    elsewhere = ("install", "cursor", "--url", f"http://127.0.0.1:{closed_port}")
    assert "Give --url too" in cli("install", "cursor", "--token", "t").err
    connect("laptop")
    assert "needs a token" in cli(*elsewhere).err
    monkeypatch.setenv("RELEMBRA_URL", server.address)
    monkeypatch.setenv("RELEMBRA_TOKEN", tokens["laptop"])
    assert "needs a token" in cli(*elsewhere).err


def test_with_the_server_away_only_a_named_channel_enables(connect, shop, closed_port):
    away = ("laptop", "--url", f"http://127.0.0.1:{closed_port}")
    done = connect(*away)
    assert done.code == 0 and "unchecked" in done.err and "not enabled" in done.err
    assert channel_of(shop) is None
    connect(*away, "--channel", "public")
    assert channel_of(shop) == "public"


def test_what_would_quietly_not_work_is_warned_of(connect, cli, tmp_path, monkeypatch):
    assert "Set RELEMBRA_CONFIG" in cli("install", "cursor", "--config", tmp_path / "c.toml").err
    assert "only reads" in connect("reader").err
    assert "no grant for" in connect("laptop", "--channel", CHANNEL).err
    monkeypatch.setenv("RELEMBRA_TOKEN", "another")
    assert "This shell sets" in connect("laptop").err
    monkeypatch.chdir(tmp_path)
    assert "no git repository" in connect("laptop").err


def test_a_token_of_another_workspace_moves_no_repository_unasked(
    connect, cli, shop, tmp_path, monkeypatch
):
    def workspace_of(repository):
        return destination.route_for(locations.project_at(repository.root))[1]

    stops = f"{shop.root} was not enabled for this token's workspace"
    connect("laptop")
    oss = Repository.create(tmp_path / "oss", remote="https://example.com/all/oss.git")
    monkeypatch.chdir(oss.root)
    assert stops in connect("outsider").err
    monkeypatch.chdir(shop.root)
    assert stops in cli("install", "codex").err
    assert (workspace_of(shop), workspace_of(oss)) == ("default", "community")

    done = cli("projects", "enable")
    assert (done.err, workspace_of(shop)) == ("", "community")


def test_with_the_server_away_a_repository_is_enabled_for_that_token_alone(
    connect, shop, closed_port
):
    away = ("--url", f"http://127.0.0.1:{closed_port}")
    connect("laptop", *away, "--channel", "public")
    assert f"{shop.root} was not enabled for" in connect("outsider", *away).err
    assert channel_of(shop) is None
    connect("laptop", *away)
    assert channel_of(shop) == "public"


@pytest.mark.parametrize("with_team", [False, True])
def test_a_disabled_repository_stays_so_and_keeps_its_channel(connect, cli, shop, with_team):
    if with_team:
        connect("laptop")
    cli("projects", "enable", "--channel", CHANNEL)
    cli("projects", "disable")
    assert "stays disabled" in cli("install", "cursor").out
    assert channel_of(shop) is None
    cli("projects", "enable")
    assert channel_of(shop) == CHANNEL
    cli("projects", "disable")
    cli("install", "cursor", "--channel", "public")
    assert channel_of(shop) == "public"


def test_a_command_on_the_local_database_says_so_if_there_is_a_team(connect, cli):
    notice = "This command uses this machine's database, not the team's server.\n"
    assert cli("save", "Lunch is at noon").err == ""
    connect("laptop")
    for saved in (cli("save", "Tea is at five"), cli("resolve", "KeyError: 'tea'", "--note=Brew")):
        assert saved.err == notice and "team" not in saved.out
        assert "Whoever uses this database can see it." in saved.out
    for command in ("search tea", "context tea", "related a.py", "projects", "update 1 Brunch"):
        assert cli(*command.split()).err.count(notice) == 1
    assert cli("token", "list").err == ""

    destination.file().write_text("{")
    assert "Tea is at five" in cli("search", "tea").out
