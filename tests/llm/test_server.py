import sys
from functools import partial
from pathlib import Path

import pytest
from llm_jobs import Lines, jobs, night
from llm_server import completion, failure

from kb_distill.errors import UsageError

NOW = {"Retry-After": 0}
OPENAI_VARIABLES = {
    "OPENAI_API_KEY": "private-key",
    "OPENAI_ORG_ID": "private-org",
    "OPENAI_PROJECT_ID": "private-project",
    "OPENAI_CUSTOM_HEADERS": "X-Gateway: private-header",
}


@pytest.fixture
def ask(llm):
    return partial(night, jobs(1), model="mock", base_url=llm.url)


def test_openai_variables_go_only_to_the_server_that_they_were_set_for(ask, llm, monkeypatch):
    for name, value in OPENAI_VARIABLES.items():
        monkeypatch.setenv(name, value)
    ask()
    assert "private" not in str(llm.headers[0])
    monkeypatch.setenv("OPENAI_BASE_URL", llm.url)
    ask(base_url=None)
    assert str(llm.headers[1]).count("private") == 4


def test_the_key_comes_from_a_file_or_a_command(ask, llm):
    Path("key.txt").write_text("\ufeff4321\r\n", "utf-8")
    ask(api_key_file="key.txt")
    ask(api_key_command=f"{sys.executable} -c 'print(4321)'")
    assert llm.keys == ["Bearer 4321"] * 2


def test_the_key_is_read_only_when_a_request_is_sent(ask):
    assert ask(api_key_file="missing.txt", dry=True).problems == ""
    done = ask(api_key_file="missing.txt")
    assert ("missing.txt" in done.problems, done.session.calls) == (True, 0)
    with pytest.raises(UsageError, match="characters"):
        ask(api_key="clé")


@pytest.mark.parametrize(
    ("response", "calls", "cause"),
    [
        (failure(429, type="insufficient_quota"), 1, "out of credit"),
        (failure(429, code="credit_balance_exhausted"), 1, "out of credit"),
        (failure(402), 1, "out of credit"),
        ((200, {"error": {"code": 402, "message": "pay"}}), 1, "out of credit"),
        (failure(401, "Incorrect key 4321abc"), 1, "HTTP 401"),
        (failure(404, "no such model"), 1, "no such model"),
        (failure(429, headers={"Retry-After": 600}), 1, "HTTP 429"),
        (failure(429, "Daily limit. Try again in 7m12.5s."), 1, "HTTP 429"),
        (failure(503, headers=NOW), 3, "HTTP 503"),
        ((200, "<html>gateway</html>"), 3, "not a chat completion"),
        ((200, {"choices": "none"}), 3, "not a chat completion"),
        (completion("", "error"), 3, "did not answer"),
        (failure(400, type="exceed_context_size_error"), 1, "4,096"),
        (completion("{}", usage={"prompt_tokens": 5}), 1, "cut a prompt short"),
        (completion(None, refusal="No."), 1, "refused"),
        (completion("", "content_filter"), 1, "refused"),
        (failure(403, "Your input was flagged"), 1, "refused"),
        (completion(""), 1, "empty"),
    ],
)
def test_a_failing_server_costs_few_calls_and_the_next_run_resumes(ask, llm, response, calls, cause):
    llm.script = [response] * calls
    done = ask(api_key="4321abc")
    assert (len(llm.requests), done.answered) == (calls, [])
    assert cause in done.problems
    assert "4321abc" not in done.problems
    assert ask().answered


@pytest.mark.parametrize(
    "response",
    [
        failure(429, "Too many tokens a minute: try again in 20ms, or upgrade on the billing page."),
        (429, [{"error": {"message": "Quota exceeded, see billing.", "details": [{"retryDelay": "0.02s"}]}}]),
    ],
)
def test_a_limit_per_minute_is_waited_out(ask, llm, response):
    llm.script = [response]
    done = ask()
    assert (len(done.answered), done.problems) == (1, "")


def test_a_server_that_hangs_is_given_up(ask, llm):
    llm.delay = 0.3
    assert "timed out" in ask(timeout=0.05).problems


def test_options_that_a_server_names_are_dropped(ask, llm):
    llm.script = [
        failure(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."),
        failure(400, "json_schema is not supported"),
    ]
    assert ask().answered
    assert llm.requests[0]["response_format"]["json_schema"]["schema"]["additionalProperties"] is False
    assert llm.requests[-1].keys() == {"model", "messages", "max_completion_tokens", "temperature", "reasoning_effort"}


@pytest.mark.parametrize("option", ["reasoning_effort", "temperature", "response_format", "'system'"])
def test_an_option_is_dropped_however_the_refusal_is_worded(llm, option):
    llm.respond = lambda request: failure(400, "Not here.") if option in str(request) else llm.sensible(request)
    done = night(jobs(5), model="mock", base_url=llm.url)
    assert (len(done.answered), done.problems) == (5, "")
    assert done.session.calls <= 9


def test_a_schema_that_is_refused_later_in_the_night_is_dropped(llm):
    llm.delay = 0.05
    llm.script = [llm.sensible]
    llm.respond = lambda request: failure(400, "Bad schema") if "response_format" in request else llm.sensible(request)
    done = night(jobs(5), model="mock", base_url=llm.url)
    assert (len(done.answered), done.problems) == (5, "")


def test_a_model_that_reasons_regardless_gets_room_for_it(ask, llm):
    llm.script = [completion("", "length", reasoning_content="Let me think")]
    assert ask().answered
    assert llm.requests[1]["max_tokens"] > llm.requests[0]["max_tokens"] + 1000


@pytest.mark.parametrize(
    "response",
    [
        completion("", reasoning_content='{"claims": []}'),
        completion([{"type": "thinking", "thinking": []}, {"text": '{"claims"'}, {"type": "text", "text": ": []}"}]),
        completion('{"claims": []}', usage={"total_tokens": "many"}),
    ],
)
def test_the_answer_is_read_wherever_a_server_puts_it(ask, llm, response):
    llm.script = [response]
    assert ask().replies[0].text == '{"claims": []}'


def test_a_script_that_needs_few_tokens_is_not_taken_for_a_cut_prompt(llm):
    russian = "Цены хранятся только в копейках. " * 100
    llm.script = [completion("{}", usage={"prompt_tokens": len(russian) // 4})]
    assert night([Lines((russian,))], model="mock", base_url=llm.url).answered
