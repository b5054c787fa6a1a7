import json
import sys
import time

import pytest
from conftest import BUCKET, CENTS, CURATED, EXIF, FRIDAY, LIMIT, NEW_LIMIT, edit, many_facts, said
from llm_server import LlmServer, completion, failure


@pytest.fixture
def llm():
    with LlmServer() as server:
        yield server
        server.shutdown()


def test_a_key_in_the_environment_is_not_consent(kb, llm, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "key-for-openai")
    monkeypatch.setenv("OPENAI_BASE_URL", llm.options[-1])
    assert kb.run(said(CENTS))["awaiting_llm"] == 1
    assert llm.requests == []
    assert kb.run(options=llm.options)["awaiting_llm"] == 0
    assert llm.keys == ["Bearer none"]


@pytest.mark.parametrize(
    "setting", ['api_key_file = "key.txt"', f"api_key_command = \"{sys.executable} -c 'print(4321)'\""]
)
def test_the_key_comes_from_a_file_or_a_command(kb, llm, setting):
    (kb.folder / "key.txt").write_text("\ufeff4321\r\n", "utf-8")
    kb.settings(setting)
    kb.run(said(CENTS), options=llm.options)
    assert llm.keys == ["Bearer 4321"]


def test_a_faithful_rewrite_and_title_are_used_once(kb, llm):
    llm.title, llm.rewrite = "Friday deploys", lambda _: FRIDAY
    report = kb.run(
        said("we never deploy on fridays because saturday is the busiest day", source="prompt"), options=llm.options
    )
    assert (report["llm_calls"], report["llm_tokens"] > 100) == (1, True)
    assert kb.texts() == [FRIDAY]
    assert "# Friday deploys" in kb.note("Fridays").read_text()
    before = kb.files()
    assert kb.run(options=llm.options)["llm_calls"] == 0
    assert kb.files() == before


@pytest.mark.parametrize(
    ("source", "draft"),
    [
        ("Lint runs with ruff on every commit.", "Sessions expire after 14 days."),
        ("Lint runs with ruff on every commit.", "Lint runs with ruff on every commit, and sessions expire."),
        ("There is a replica you can query.", "Never query the primary."),
        ("There is a replica you can query.", "There is a replica you must query."),
        (LIMIT, LIMIT.replace("10", "100")),
        (LIMIT, LIMIT.replace("MB", "GB")),
        (LIMIT, LIMIT.replace("uploads", "downloads")),
        (LIMIT, LIMIT.replace("resizing", "ImageMagick resizing")),
        (FRIDAY, FRIDAY.replace("never ", "")),
        (EXIF, EXIF.replace("portraits", "portriats")),
        ("Retries must always be < 5.", "Retries must always be > 5."),
        (EXIF, EXIF.replace("before", "after")),
        ("We moved the cache from Redis to Valkey.", "We moved the cache from Valkey to Redis."),
        (
            "We prefer small commits over large rebases in this repo.",
            "We prefer large rebases over small commits in this repo.",
        ),
        ("The cron job probably fails when the disk is full.", "The cron job fails when the disk is full."),
        ("Store prices as cents, not floats.", "Do not store prices as cents, floats."),
        (
            "The nightly export job rejects files with empty header rows.",
            "The nightly export job accepts files with empty header rows.",
        ),
    ],
)
def test_the_verifier_refuses_what_the_evidence_does_not_say(kb, llm, source, draft):
    llm.rewrite = lambda _: draft
    report = kb.run(said(source), options=[*llm.options, *CURATED])
    assert (kb.texts(), report["llm_refused"]) == ([source], 1)


def test_a_typo_may_be_mended(kb, llm):
    llm.rewrite = lambda _: BUCKET
    kb.run(said(BUCKET.replace("location", "locaton")), options=llm.options)
    assert kb.texts() == [BUCKET]


def test_a_citation_that_was_not_offered_is_refused(kb, llm):
    claims = [{"source": "2026-03-01", "text": CENTS.lower()}]
    llm.script = [completion(json.dumps({"notes": [{"note": "A", "title": "", "claims": claims}]}))]
    assert kb.run(said(CENTS), options=llm.options)["llm_refused"] == 1
    assert kb.texts() == [CENTS]


def test_omission_removes_nothing_and_a_title_cannot_escape(shop, llm):
    before = shop.files()
    llm.title, llm.rewrite = "../README", lambda text: text if "EXIF" in text else None
    assert shop.run(options=llm.options)["awaiting_llm"] == 0
    assert shop.files() == before


@pytest.mark.usefixtures("doubting")
@pytest.mark.parametrize(("verdict", "active", "queued"), [("lasting", 1, 0), ("passing", 0, 0), ("unsure", 0, 1)])
def test_the_gate_judges_what_was_doubted(kb, llm, verdict, active, queued):
    llm.verdict = verdict
    assert kb.run(said(CENTS), options=llm.options)["awaiting_llm"] == 0
    assert (len(kb.claims()), len(kb.claims("review"))) == (active, queued)


@pytest.mark.parametrize(("verdict", "flagged"), [("both", False), ("same", True), ("replaces", True)])
def test_the_gate_may_clear_a_conflict_but_code_decides_the_rest(kb, llm, verdict, flagged):
    llm.verdict = verdict
    kb.run({"content": LIMIT}, {"content": NEW_LIMIT}, options=[*llm.options, *CURATED])
    assert [bool(claim["conflicts_with"]) for claim in kb.claims()] == [flagged, flagged]


@pytest.mark.usefixtures("doubting")
def test_unanswered_items_still_wait_and_a_wrapped_reply_is_used(kb, llm):
    llm.verdict = "passing"
    llm.script = [
        lambda request: completion(llm.answer(request).partition('"S3"')[0] + '"S3", "verdict": "pas', "length")
    ]
    report = kb.run(*map(said, (CENTS, EXIF, FRIDAY, LIMIT)), options=llm.options)
    assert (report["fates"]["weak"], report["fates"]["review"], report["awaiting_llm"]) == (2, 2, 2)
    llm.script = [
        lambda request: completion(f"<think>{{no}}</think>Sure!\n```json\n{llm.answer(request)}\n```\nBye {{x}}")
    ]
    assert kb.run(options=llm.options)["awaiting_llm"] == 0


@pytest.fixture
def big(kb):
    kb.run(*(said(text, project=f"p{n % 20}") for n, text in enumerate(many_facts(240))), options=CURATED)
    return kb


def test_caps_count_retries_and_the_rest_awaits(big, llm):
    llm.script = [llm.sensible, failure(500, headers={"Retry-After": 0}), failure(429, headers={"Retry-After": 0})]
    report = big.run(options=[*llm.options, "--max-calls", 5])
    assert len(llm.requests) == report["llm_calls"] == 5
    assert report["awaiting_llm"] > 0
    assert 0 < big.run(options=[*llm.options, "--max-tokens", 4000])["llm_tokens"] <= 4000


def test_calls_are_concurrent_fit_the_context_and_match_the_estimate(big, llm):
    llm.delay = 0.2
    estimate = big.run(options=[*llm.options, "--dry-run"])
    assert llm.requests == []
    report = big.run(options=llm.options)
    assert report["awaiting_llm"] == 0
    assert llm.most_in_flight > 1
    for figure in ("llm_calls", "llm_tokens"):
        assert estimate[figure] == pytest.approx(report[figure], rel=0.25)
    assert all(
        len(prompt) / 2 + request["max_tokens"] < 4096
        for prompt, request in zip(llm.prompts, llm.requests, strict=True)
    )


@pytest.mark.parametrize(
    ("response", "calls", "cause"),
    [
        (failure(429, type="insufficient_quota"), 1, "out of credit"),
        (failure(429, code="credit_balance_exhausted"), 1, "out of credit"),
        (failure(402), 1, "out of credit"),
        ((200, {"error": {"code": 402, "message": "pay"}}), 1, "out of credit"),
        (failure(401, "Incorrect key 4321abc"), 1, "HTTP 401"),
        (failure(429, headers={"Retry-After": 600}), 1, "HTTP 429"),
        (failure(503, headers={"Retry-After": 0}), 3, "HTTP 503"),
        ((200, "<html>gateway</html>"), 3, "not a chat completion"),
        (completion("", "error"), 3, "did not answer"),
        (failure(400, type="exceed_context_size_error"), 1, "4,096"),
        (completion("{}", usage={"prompt_tokens": 10}), 1, "cut a prompt short"),
        (completion(None, refusal="No."), 1, "refused"),
        (completion("", "content_filter"), 1, "refused"),
        (completion(""), 1, "empty"),
        (completion("I cannot do JSON."), 1, "no usable answer"),
    ],
)
def test_a_failing_server_costs_few_calls_and_the_next_run_resumes(kb, llm, response, calls, cause):
    kb.settings('api_key = "4321abc"')
    llm.script = [response] * calls
    report = kb.run(said(CENTS), options=llm.options, code=1)
    assert (len(llm.requests), report["awaiting_llm"]) == (calls, 1)
    assert cause in kb.last.err
    assert "4321abc" not in kb.last.err
    assert CENTS in kb.note("cents").read_text()
    assert kb.run(options=llm.options)["awaiting_llm"] == 0


def test_no_credit_stops_a_large_run_at_once(big, llm):
    llm.script = [failure(429, type="insufficient_quota")] * 50
    big.run(options=llm.options, code=1)
    assert len(llm.requests) == 1


def test_a_server_that_hangs_is_given_up(kb, llm):
    kb.settings("timeout = 0.05")
    llm.script = [lambda request: time.sleep(0.3) or llm.sensible(request)] * 3
    kb.run(said(CENTS), options=llm.options, code=1)
    assert "timed out" in kb.last.err


def test_options_that_a_server_refuses_are_dropped(kb, llm):
    llm.script = [
        failure(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."),
        failure(400, "'temperature' does not support 0"),
        failure(400, "this model does not support thinking"),
        failure(400, "json_schema is not supported"),
    ]
    kb.run(said(CENTS), options=llm.options)
    assert llm.requests[0]["response_format"]["json_schema"]["schema"]["additionalProperties"] is False
    assert llm.requests[-1].keys() == {"model", "messages", "max_completion_tokens"}


def test_a_model_that_reasons_regardless_gets_room_for_it(kb, llm):
    llm.script = [completion("", "length", reasoning_content="Let me think")]
    assert kb.run(said(CENTS), options=llm.options)["awaiting_llm"] == 0
    assert llm.requests[1]["max_tokens"] > llm.requests[0]["max_tokens"] + 1000


def test_no_secret_reaches_a_prompt(kb, llm):
    kb.run(said("Always connect through postgres://app:hunter2x@db.example.com"), options=[*llm.options, *CURATED])
    assert "db.example.com" in llm.prompts[0]
    assert "hunter2x" not in llm.prompts[0]


def test_what_the_user_saves_while_the_llm_thinks_survives(shop, llm):
    note = shop.note("EXIF")

    def meanwhile(request):
        edit(note, "[^1]: ", f"- {BUCKET}\n\n[^1]: ")
        edit(note, "10 MB", "12 MB")
        return llm.sensible(request)

    llm.script, llm.rewrite = [meanwhile], lambda text: text.replace(", because", " because")
    shop.run(options=llm.options)
    assert {BUCKET, LIMIT.replace("10", "12"), FRIDAY.replace(",", "")} <= set(shop.texts())
    assert BUCKET in note.read_text()
