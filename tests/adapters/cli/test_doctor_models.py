import pytest

from adapters.cli.diagnose import doctor
from tests.support.local_models import Ollama
from tests.support.openai_server import SUMMARY, refusal
from tests.support.process import relembra

KEY = "plainwordkey"


@pytest.fixture
def examine(openai, monkeypatch):
    def run(**keys):
        for name, value in (
            {"openai_api_key": KEY, "openai_base_url": openai.base_url} | keys
        ).items():
            monkeypatch.setenv(f"RELEMBRA_{name.upper()}", value)
        findings = doctor.examine(None)
        return [doctor.describe(one) for one in findings if one.subject.startswith(("Sum", "Sea"))]

    return run


def test_a_model_is_ready_once_it_has_written_a_summary(examine, openai):
    assert examine()[1:] == [
        "ok    Summaries and answers by OpenAI (gpt-6-luna): "
        f"it summed up a sample as “{SUMMARY['title']}”"
    ]
    assert len(openai.bodies()) == 1


def test_a_refusal_fails_with_the_providers_reason_masked(openai):
    said = f"Your organization must be verified.\n\x1b[2J {KEY} PGPASSWORD=exemplo123"
    openai.answer = lambda _: refusal(said)

    done = relembra("doctor", RELEMBRA_OPENAI_API_KEY=KEY, RELEMBRA_OPENAI_BASE_URL=openai.base_url)

    assert done.returncode == 1
    assert "(HTTP 400): “Your organization must be verified." in done.stdout
    assert not [secret for secret in (KEY, "exemplo123", "\x1b") if secret in done.stdout]


def test_the_search_models_reason_is_shown_too_with_no_part_of_the_key(examine, openai):
    openai.mode = "401"

    search, summaries = examine(embedding_model="text-embedding-3-small")

    for line in (search, summaries):
        assert line.startswith("FAIL") and "“Incorrect API key provided: [redacted]" in line
        assert KEY[:8] not in line and f"*{KEY[-4:]}" not in line


@pytest.mark.parametrize(("mode", "level"), [("ok", "ok"), ("404", "FAIL")])
def test_a_retiring_model_is_named_with_its_date_and_successor(examine, openai, mode, level):
    openai.mode = mode

    _, trial, warning = examine(openai_model="gpt-4o-mini")

    assert trial.startswith(level)
    assert "shutdown date for gpt-4o-mini is 2027-01-14" in warning
    assert "Set openai_model to gpt-6-luna" in warning


def test_a_date_that_only_the_service_knows_is_shown(examine, openai):
    openai.shutdown_dates = {"gpt-6-luna": "2028-02-01"}

    assert "is 2028-02-01\n      → Set openai_model to a newer one" in examine()[-1]


def test_a_gateway_that_refuses_store_is_used_with_a_warning(examine, openai, caplog):
    openai.unknown = ("store",)

    _, trial, warning = examine()

    assert trial.startswith("ok") and "it refuses store=false" in warning
    assert "refused store" in caplog.text


def test_an_address_that_cannot_be_parsed_is_a_fault_of_the_config(monkeypatch):
    monkeypatch.setenv("RELEMBRA_LOCAL_LLM_URL", "http://[::1/v1")

    assert "RELEMBRA_LOCAL_LLM_URL is not valid" in next(doctor.examine(None)).detail


def test_a_model_that_ollama_has_not_pulled_fails(examine):
    with Ollama() as ollama:
        lines = examine(local_llm_url=ollama.base_url, local_llm_model="missing")

    assert lines[-1].startswith("FAIL") and "“model 'missing' not found”" in lines[-1]
