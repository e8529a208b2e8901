"""A server behind TLS, which the hook reaches by another road than plain loopback."""

import shutil
import ssl
import subprocess

import pytest
from aiohttp import web

from adapters.agents import destination, flushing, spool, status
from tests.conftest import missing


@pytest.fixture
def secure(stand_in, connect, tmp_path):
    """The folder of the stand-in's HTTPS address, whose certificate is `certificate.pem`."""
    if not shutil.which("openssl"):
        missing("openssl is not installed")
    make = (
        "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out certificate.pem "
        "-subj /CN=team -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run(make.split(), cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "certificate.pem", tmp_path / "key.pem")
    return connect(stand_in.also_at(context))


def test_nothing_is_sent_until_the_certificate_is_trusted(secure, stand_in, editor, monkeypatch):
    spool.report(editor.root, session="s", tool="Read")
    flushing.flush(destination.team())
    assert "CERTIFICATE_VERIFY_FAILED" in status.outage(secure)["problem"]
    assert stand_in.requests == []

    monkeypatch.setenv("SSL_CERT_FILE", "certificate.pem")
    editor.stops()
    assert [event["tool"] for event in stand_in.events] == ["Read"]
    assert editor.prompts("Where is the total?") == "known"


def test_a_redirect_is_not_followed_nor_silence_waited_out(secure, stand_in, editor, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", "certificate.pem")
    stand_in.reply = lambda _: web.Response(status=302, headers={"Location": f"{stand_in.url}/x"})
    assert editor.prompts("Where is the total?") == ""
    assert "a redirect" in status.outage(secure)["problem"]
    assert "x" not in dict(stand_in.requests)

    status.answered(secure)
    stand_in.hangs = True
    assert editor.prompts("Where is the total?") == ""
    assert status.outage(secure)["problem"] == "it did not answer in time"
