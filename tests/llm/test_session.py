import random
from functools import partial

import pytest
from llm_jobs import Lines, jobs, lines_of, night
from llm_server import completion, failure, material_of

from kb_distill.llm.budget import worst_tokens

NOW = {"Retry-After": 0}


@pytest.fixture
def ask(llm):
    return partial(night, model="mock", base_url=llm.url)


def test_answers_come_in_order_and_match_the_estimate(ask, llm):
    llm.delay = 0.05
    work = jobs(12, words=200)
    estimate = ask(work, dry=True).session
    assert (llm.requests, estimate.unsent) == ([], [job.request for job in work])
    done = ask(work)
    assert done.answered == lines_of(work)
    assert llm.most_in_flight > 1
    assert done.session.calls == estimate.calls == 12
    assert done.session.tokens == pytest.approx(estimate.tokens, rel=0.1)
    assert [message["role"] for message in llm.requests[0]["messages"]] == ["system", "user"]


def test_caps_count_retries_and_later_jobs_are_not_even_built(ask, llm):
    llm.script = [llm.sensible, failure(500, headers=NOW), failure(429, headers=NOW)]
    work = iter(jobs(20))
    done = ask(work, max_calls=5)
    assert (len(llm.requests), done.session.calls, len(done.answered)) == (5, 5, 3)
    assert len(list(work)) >= 14


def test_a_share_is_rounded_up(ask):
    assert ask(jobs(9), share=0.5, max_calls=5).session.calls == 3


def test_a_job_waits_for_the_reservations_of_others(ask):
    work = jobs(6)
    assert ask(work, max_tokens=2 * worst_tokens(work[0].request)).answered == lines_of(work)


def test_a_job_too_dear_is_halved_or_passed_over(ask):
    huge, large = Lines(("abc " * 5000,)), jobs(1, lines=8, words=200)[0]
    done = ask([huge, large], max_tokens=1500)
    assert done.answered == list(large.lines[: len(done.answered)]) != []
    assert done.session.tokens <= 1500


def test_a_kill_wastes_no_reply_and_a_finished_run_keeps_none(ask, llm):
    work = jobs(3)
    ask(work, killed=True)
    assert ask(work, max_calls=0).answered == lines_of(work)
    assert len(llm.requests) == 3
    assert ask(work, max_calls=0).answered == []


@pytest.mark.parametrize("stated", [{"n_ctx": 4096}, {}])
def test_a_small_context_is_learnt(ask, llm, stated):
    overflow = failure(400, type="exceed_context_size_error", **stated)
    llm.respond = lambda request: overflow if len(material_of(request)) > 16_000 else llm.sensible(request)
    work = jobs(3, lines=16, words=900)
    done = ask(work)
    assert (done.answered, done.problems) == (lines_of(work), "")
    assert 4096 <= done.session.context < 8000
    assert done.session.calls <= 14


def test_a_cut_reply_is_asked_again_in_halves(ask, llm):
    llm.respond = lambda _: completion('{"claims": ["a", "b', "length")
    work = jobs(1, lines=2)
    done = ask(work)
    assert (done.answered, [reply.cut for reply in done.replies]) == (lines_of(work), [True, True])


@pytest.mark.parametrize("max_calls", [1, 3, 50])
@pytest.mark.parametrize(
    "response", [failure(400, "No."), failure(400, code="content_filter"), failure(500, headers=NOW), completion("")]
)
def test_one_bad_conversation_never_blocks_the_others(ask, llm, response, max_calls):
    llm.respond = lambda request: response if "poison" in material_of(request) else llm.sensible(request)
    work = [Lines(("poison", "apples", "pears", "plums")), *jobs(2)]
    for _ in range(10):
        done = ask(work, max_calls=max_calls)
        left = [tuple(line for line in job.lines if line not in done.answered) for job in work]
        work = [Lines(lines) for lines in left if lines]
        if len(lines_of(work)) == 1:
            break
    assert lines_of(work) == ["poison"]


def test_a_refusal_is_told_and_the_rest_is_answered_that_night(ask, llm):
    llm.respond = lambda request: failure(400, "No.") if "poison" in material_of(request) else llm.sensible(request)
    done = ask([Lines(("poison", "apples", "pears")), Lines(("plums",))])
    assert done.answered == ["apples", "pears", "plums"]
    assert "refused" in done.problems
    assert "temperature" in llm.requests[-1]


def test_a_server_that_refuses_everything_is_left_alone(ask, llm):
    llm.respond = lambda _: completion(None, refusal="No.")
    done = ask(jobs(30, lines=4))
    assert (done.session.calls, "refused" in done.problems) == (6, True)


def test_no_credit_stops_a_large_run_at_once(ask, llm):
    llm.respond = lambda _: failure(429, type="insufficient_quota")
    assert ask(jobs(30)).session.calls == 1


@pytest.mark.parametrize("seed", range(10))
def test_whatever_the_server_does_the_caps_and_the_order_hold(ask, llm, seed):
    chance = random.Random(seed)
    trouble = [failure(503, headers=NOW), failure(400), failure(413), completion("{", "length"), completion("")]
    llm.script = [chance.choice(trouble) if chance.random() < 0.3 else llm.sensible for _ in range(40)]
    work = jobs(10, lines=chance.randint(1, 5), words=chance.randint(1, 300))
    max_calls, max_tokens = chance.randint(0, 30), chance.randint(0, 12_000)
    done = ask(work, max_calls=max_calls, max_tokens=max_tokens)
    assert len(llm.requests) == done.session.calls <= max_calls
    assert done.session.tokens <= max_tokens
    assert done.answered == [line for line in lines_of(work) if line in done.answered]
