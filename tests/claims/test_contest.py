"""Whose word retires whose, and what follows from the user's decisions."""

import shutil

import pytest
from conftest import CENTS, CURATED, cut_line, edit, said
from scripted import agent, learn, rewrite

OLD, NEW, NEWEST = (f"The upload limit is {size} MB." for size in (10, 50, 90))
ANNOUNCED = "The upload limit is now 50 MB."


def ids(kb, *words):
    return [kb.claim(each)["id"] for each in words]


def test_values_of_one_moment_do_not_retire_each_other(kb):
    kb.run(said(OLD), said(NEW))
    assert kb.texts() == [OLD, NEW]


def test_two_values_in_one_observation_are_not_even_flagged(kb):
    rules = "Always indent YAML with tabs.\n\nAlways indent YAML with spaces."
    kb.run(said(rules))
    assert [claim["conflicts_with"] for claim in kb.rows("claims")] == [[], []]


def test_with_no_dates_an_announced_change_retires(kb):
    kb.run({"content": OLD}, {"content": ANNOUNCED}, options=CURATED)
    assert kb.texts() == [ANNOUNCED]


def test_the_agent_retires_the_users_value_by_reporting_a_change(kb):
    kb.run(said(OLD, 1, "prompt"), said(ANNOUNCED, 2, "turn"), options=CURATED)
    assert kb.texts() == [ANNOUNCED]


def test_pasted_text_disputes_nothing(kb):
    kb.run(said(OLD), options=CURATED)
    kb.run(said(f'is this right?\n<pasted_content id="p">{NEW}</pasted_content id="p">', 5, "prompt"))
    assert (kb.texts(), kb.claim("10 MB")["conflicts_with"]) == ([OLD], [])


@pytest.fixture
def modest(monkeypatch):
    """From now on the local model is sure of nothing."""
    return lambda: monkeypatch.setattr("kb_distill.records.claims.SIGNAL", 2)


def test_a_doubtful_later_value_takes_the_place_of_a_noted_one(kb, modest):
    kb.run(said(OLD), options=CURATED)
    modest()
    kb.run(said(NEW, 5))
    assert kb.texts() == [NEW]
    assert NEW in kb("context", "--project", "shop").out


def test_a_doubtful_conflict_stays_in_the_queue(kb, modest):
    kb.run(said("Always indent YAML with tabs."), options=CURATED)
    modest()
    kb.run(said("Always indent YAML with spaces.", 5))
    assert (kb.claim("spaces")["status"], kb.claim("spaces")["conflicts_with"]) == ("review", ids(kb, "tabs"))


def test_what_awaits_review_retires_nothing(kb, doubting):
    kb.run(said(OLD), said(NEW, 5))
    assert kb.texts("review") == [OLD, NEW]


def test_a_queued_value_that_is_overtaken_leaves_the_queue_and_is_no_history(kb, doubting):
    kb.run(said(OLD))
    kb.run(said(NEW, 5), options=CURATED)
    assert [claim["text"] for claim in kb.rows("claims")] == [NEW]


def test_a_restored_value_is_pinned_against_what_had_replaced_it(kb):
    kb.run(said(OLD), said(NEW, 5))
    kb("restore", *ids(kb, "10 MB"))
    kb.run(said(NEWEST, 9), said(NEW, 11))
    assert (kb.claim("10 MB")["status"], kb.claim("10 MB")["pinned"]) == ("active", True)


def test_an_older_value_that_is_read_late_does_not_unseat_the_users_bullet(kb):
    kb.run(said(NEW, 9))
    edit(kb.note("50 MB"), "50 MB", "60 MB")
    kb.run(said(OLD, 1))
    assert (kb.texts(), kb.texts("review")) == ([NEW.replace("50", "60")], [OLD])


def test_a_deleted_value_disputes_nothing(kb):
    kb.run(said(OLD), said(CENTS))
    cut_line(kb.note("10 MB"), f"- {OLD}")
    kb.run(said(NEW, 5))
    report = kb.run(said(OLD, 9), said(OLD, 10))
    assert (kb.texts(), kb.claim("50 MB")["conflicts_with"]) == ([CENTS, NEW], [])
    assert (kb.claim("10 MB")["status"], report["kept_deleted"]) == ("rejected", 2)


def test_a_flag_is_on_record_for_both_and_ends_with_the_users_answer(kb):
    kb.run(said("Always indent YAML with tabs."), said("Always indent YAML with spaces.", 5), options=CURATED)
    tabs, spaces = ids(kb, "tabs", "spaces")
    assert f"may replace {tabs}" in kb("why", spaces).out
    assert f"may be replaced by {spaces}" in kb("why", tabs).out
    kb("review", "--accept", spaces)
    assert [claim["conflicts_with"] for claim in kb.rows("claims")] == [[], []]
    assert (kb.claim("tabs")["superseded_by"], kb.claim("spaces")["pinned"]) == (spaces, False)


def test_deletions_hold_when_the_logs_are_read_into_a_new_ledger(kb):
    kb.run(said(OLD), said(NEW, 5), said(CENTS))
    cut_line(kb.note("50 MB"), f"- {NEW}")
    kb.run()
    shutil.rmtree(kb.out / ".kb-distill")
    kb.run()
    assert kb.texts() == [CENTS]


def test_what_may_be_a_deleted_claim_is_queued(kb):
    kb.run(said("The tests need Docker."), said(CENTS), options=CURATED)
    cut_line(kb.note("Docker"), "- The tests need Docker")
    kb.run(said("The tests now need a running Docker daemon on the machine.", 5), options=CURATED)
    assert kb.claim("daemon")["status"] == "review"


def test_a_restored_claim_takes_evidence_again(kb):
    kb.run(said(CENTS))
    kb("review", "--reject", *ids(kb, "cents"))
    kb("restore", *ids(kb, "cents"))
    shutil.rmtree(kb.out / ".kb-distill")
    assert kb.run(said(CENTS, 5))["kept_deleted"] == 0
    assert len(kb.claim("cents")["evidence"]) == 2


FIRST, SECOND = "Invoices are numbered per year.", "Invoices are numbered without gaps."
JOINED, OTHER = "Invoices are numbered per year, without gaps.", "Invoices are numbered by the tax office."


def join(model):
    model.editor = lambda m: {"rewrites": [rewrite(m, JOINED, FIRST, SECOND)]}
    model.run()


@pytest.mark.parametrize("other_is_later", [False, True])
def test_a_merged_claim_hands_on_its_flags(kb, model, other_is_later):
    learn(kb, model, FIRST, 1)
    model.run()
    earlier, later = (SECOND, OTHER) if other_is_later else (OTHER, SECOND)
    learn(kb, model, earlier, 2, kind="preference")
    model.run()
    learn(kb, model, later, 3, agent, replaces=earlier)
    join(model)
    assert kb.claim(JOINED)["conflicts_with"] == ids(kb, OTHER)
    kb("review", "--accept", *ids(kb, OTHER if other_is_later else JOINED))
    assert kb.texts("superseded") == [JOINED if other_is_later else OTHER]


def test_a_merged_claim_hands_on_its_history_and_can_be_parted_again(kb, model):
    learn(kb, model, FIRST, 1)
    model.run()
    learn(kb, model, OTHER, 2)
    model.run()
    learn(kb, model, SECOND, 3, replaces=OTHER)
    join(model)
    (kept,) = kb.claims()
    assert (kb.claim(OTHER)["superseded_by"], kb.claim(OTHER)["note"]) == (kept["id"], kept["note"])
    merged = kb("why", kept["id"]).out.rpartition("took in ")[2].partition(":")[0]
    assert f"merged into {kept['id']}" in kb("why", merged).out
    kb("restore", merged)
    assert [claim["conversations"] for claim in kb.claims()] == [1, 1]


def test_a_claim_that_was_stated_again_since_is_not_retired_by_a_value_read_late(kb):
    kb.run(said(OLD, 1), said(OLD, 9))
    kb.run(said(NEW, 5))
    assert (kb.texts(), kb.texts("superseded")) == ([OLD], [NEW])


def test_what_stood_before_the_users_edit_is_flagged_but_stays_in_its_note(kb):
    tabs = "Always indent YAML with tabs."
    kb.run(said(tabs, 1), said(CENTS), options=CURATED)
    kb.run(said(tabs, 2), options=CURATED)
    edit(kb.note("cents"), "- Money", "- Always indent YAML with spaces.\n- Money")
    kb.run(said(tabs, 3), options=CURATED)
    assert (kb.claim("tabs")["status"], kb.claim("tabs")["conflicts_with"]) == ("active", ids(kb, "spaces"))


def test_a_casual_value_against_the_users_bullet_only_reaches_the_queue(kb, modest):
    kb.run(said(OLD), options=CURATED)
    edit(kb.note("10 MB"), "10 MB", "12 MB")
    modest()
    kb.run(said(NEW, 5), said(NEW, 6))
    assert (kb.texts("review"), kb.claim("50 MB")["conflicts_with"]) == ([NEW], ids(kb, "12 MB"))


def test_a_deletion_outlives_the_claim_that_was_forgotten_and_so_does_its_history(kb):
    kb.run(said(OLD), said(NEW, 5), said(CENTS))
    cut_line(kb.note("50 MB"), f"- {NEW}")
    kb("forget", *ids(kb, "50 MB"), "--yes")
    shutil.rmtree(kb.out / ".kb-distill")
    kb.run(said(NEW, 9))
    assert kb.texts() == [CENTS]
