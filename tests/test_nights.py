from conftest import CENTS, said

from kb_distill import nights
from kb_distill.settings import Settings
from kb_distill.text.dates import DAY


def later(kb, days):
    settings = Settings(out=str(kb.out))
    if record := nights.load(settings):
        record.started -= days * DAY
        record.ended -= days * DAY
        nights.save(settings, record)


def test_failing_nights_are_told_until_a_run_succeeds(kb):
    for _ in range(2):
        kb("run", "gone.jsonl", "--quiet", code=2)
    assert "last 2 nightly kb-distill runs failed" in kb("context").out
    assert "gone.jsonl" not in kb("context").out
    assert "gone.jsonl" in kb("report", code=2).out
    kb.run(said(CENTS))
    assert "failed" not in kb("context").out + kb("report").out


def test_a_failure_by_hand_has_been_seen_already(kb):
    kb.run(said(CENTS), options=["--quiet"])
    kb("run", "gone.jsonl", code=2)
    assert "failed" not in kb("report").out


def test_missed_nights_are_told_only_if_a_run_was_expected(kb, machine):
    kb.run(said(CENTS))
    later(kb, 10)
    assert "out of date" not in kb("report").out
    kb.run(options=["--quiet"])
    later(kb, 2)
    assert "out of date" not in kb("context").out
    later(kb, 2)
    assert "No kb-distill run has finished" in kb("context").out
    kb("init", "--undo")
    assert "out of date" not in kb("context").out


def test_a_night_that_was_slept_through_is_due(kb):
    assert kb.run(said(CENTS), options=["--if-due"])
    assert kb.run(options=["--if-due"]) is None
    later(kb, 1.1)
    assert kb.run(options=["--if-due"])
