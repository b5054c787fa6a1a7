import pytest
from conftest import CURATED, LIMIT, NEW_LIMIT, said


def test_echoes_add_no_evidence_and_refresh_no_date(kb):
    fact = "The message queue is NATS, because it needs no extra operations."
    kb.run(said(fact))
    before, note = kb.claim("NATS"), kb.note("NATS").read_text()
    echoes = [
        said(note, 2, "tool", tool="Read"),
        said(fact, 2, "turn"),
        said("According to the notes, we use NATS as the queue.", 2, "turn"),
        said(f"I found this:\n- {fact} ^{before['id']}", 2, "turn"),
    ]
    kb.run(*({**echo, "id": f"{n}-{m}"} for n in range(3) for m, echo in enumerate(echoes)))
    assert kb.rows("claims") == [before]
    assert kb.note("NATS").read_text() == note


def test_paraphrases_on_three_nights_are_one_claim_in_one_file(kb):
    files = set()
    for day, text in enumerate(["use pnpm here", "this repo installs with pnpm", "pnpm is our package manager"], 1):
        kb.run(said(text, day, "prompt"))
        files.add(kb.claim("pnpm")["note"])
    assert len(kb.claim("pnpm")["evidence"]) == 3
    assert len(files) == 1
    assert None not in files


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_the_later_event_supersedes_in_either_reading_order(kb, order):
    events = [said("The upload limit is 10 MB.", 3), said("The upload limit is 50 MB.", 37)]
    for number in order:
        kb.run(events[number])
    assert kb.texts() == ["The upload limit is 50 MB."]
    assert kb.claim("10 MB")["superseded_by"] == kb.claim("50 MB")["id"]
    assert "- ~~The upload limit is 10 MB.~~ 2026-03-03, replaced 2026-04-09" in kb.note("50 MB").read_text()


def test_a_value_that_comes_back_is_current_again(kb):
    for day, size in ((1, 10), (2, 50), (3, 10)):
        kb.run(said(f"The upload limit is {size} MB.", day))
    assert kb.texts() == ["The upload limit is 10 MB."]
    assert kb.note("10 MB").read_text().count("~~") == 2


def test_with_no_dates_both_values_stay_and_are_flagged(kb):
    kb.run({"content": LIMIT}, {"content": NEW_LIMIT}, options=CURATED)
    assert kb.claim("10 MB")["conflicts_with"] == [kb.claim("50 MB")["id"]]
    assert len(kb.claims()) == 2


@pytest.mark.parametrize(("old", "new"), [("be UTC+5", "be UTC-5"), ("be < 5", "be > 5"), ("be in $", "be in €")])
def test_a_changed_symbol_is_not_more_evidence(kb, old, new):
    kb.run(said(f"The value must always {old}.", 1), said(f"The value must always {new}.", 2), options=CURATED)
    assert kb.claim(new)["conflicts_with"] == [kb.claim(old)["id"]]


def test_look_alikes_all_stay(kb):
    facts = ["staging uses port 8081", "production uses port 8443", "staging needs the VPN"]
    kb.run(*(said(text, day) for day, text in enumerate(facts, 1)))
    assert [claim["conflicts_with"] for claim in kb.claims()] == [[], [], []]


def test_projects_do_not_overrule_each_other(kb):
    kb.run(said("We format code with Black.", 1), said("We format code with Ruff.", 2, project="ledger"))
    assert len(kb.claims()) == 2
    assert kb.recall("code formatter", "--project", "shop") == ["We format code with Black."]


@pytest.mark.parametrize("source", ["prompt", "manual"])
def test_chinese_is_neither_cut_nor_confused(kb, source):
    texts = ["部署前必须备份数据库", "部署之前必须备份数据库", "日志只保留七天"]
    kb.run(*(said(text, day, source) for day, text in enumerate(texts, 1)))
    assert {claim["text"]: len(claim["evidence"]) for claim in kb.claims()} == {texts[0]: 2, texts[2]: 1}
