from conftest import CENTS, CURATED, FRIDAY, many_facts, said

from .sessions import bullets


def test_own_bullets_then_the_persons_word_then_dated_findings(kb):
    findings = [said(text, 20) for text in many_facts(40)]
    kb.run(said(FRIDAY, 1, "prompt"), said(CENTS, 2), *findings, options=CURATED)
    note = kb.note("cents")
    note.write_text(note.read_text().replace(f"- {CENTS}", f"- Prices always include tax.\n- {CENTS}"))
    lines = bullets(kb("context", "--project", "shop", "--budget", 600).out)
    assert lines[:2] == ["- User: Prices always include tax.", f"- User: {FRIDAY}"]
    assert lines[2].startswith("- Agent, 2026-03-")


def test_it_never_passes_the_budget(shop):
    for budget in range(0, 700, 23):
        assert len(shop("context", "--budget", budget).out) <= budget


def test_a_claim_of_no_project_is_recalled_but_briefed_only_outside_any(kb):
    kb.run(said(CENTS, project=None), said(FRIDAY), options=CURATED)
    assert CENTS not in kb("context", "--project", "shop").out
    assert kb.recall("cents", "--project", "shop") == [CENTS]
    assert CENTS in kb("context").out
    assert f"in shop: {FRIDAY}" in kb("context").out


def test_a_rule_for_everywhere_reaches_other_projects(kb):
    rule = "In every project, always sign release tags with the hardware key."
    kb.run(said(rule, source="prompt", project="till"), said(CENTS, project="till"), said(FRIDAY))
    brief = kb("context", "--project", "shop").out
    assert (rule in brief, CENTS in brief) == (True, False)
    assert kb.recall("signing tags", "--project", "shop") == [rule]


def test_a_flagged_pair_is_never_plain_fact(kb):
    old, new = "Always run the migrations before the deploy.", "Always run the migrations after the deploy."
    kb.run(said(old, 1, "prompt"))
    kb.run(said(new, 1, "prompt") | {"ts": None})
    assert kb.claim("before")["conflicts_with"] == [kb.claim("after")["id"]]
    for answer in (kb("context"), kb("recall", old), kb("context", "--prompt", "when do we run the migrations?")):
        first, second = bullets(answer.out)
        assert ("may be outdated" in first, "may be outdated" in second) == (False, True)
