"""What it does to a claim to be stated again."""

import shutil

import pytest
from conftest import CENTS, CURATED, FRIDAY, LIMIT, said
from scripted import agent, talk, verdict, you

OLD, NEW = "The upload limit is 10 MB.", "The upload limit is 50 MB."
FINDING = "The root cause is that the proxy closes idle connections after 60 seconds."
SQUASH = "Always squash commits before merging."


def test_an_echo_is_noise_and_leaves_nothing_waiting(kb):
    kb.run(said(FINDING))
    talk(kb, "a", 5, you("why is it slow?"), agent(FINDING))
    kb("run", kb.folder / "logs")
    fates = {row["source"]: (row["fate"], row["reason"]) for row in kb.rows("observations")}
    assert (fates["turn"], fates["manual"][0]) == (("noise", "echo"), "signal")
    assert (len(kb.claim("proxy")["evidence"]), kb.claim("proxy")["ts"][:10]) == (1, "2026-03-01")


def test_a_row_that_is_there_twice_counts_once_unless_it_is_curated(kb):
    kb.run(said(CENTS, id="a"), said(CENTS, id="b"))
    assert len(kb.claim("cents")["evidence"]) == 1
    kb.run(said(SQUASH, id="c"), said(SQUASH, id="d"), options=CURATED)
    assert len(kb.claim("squash")["evidence"]) == 2


def test_the_agent_saying_it_again_adds_evidence_to_a_queued_claim_but_no_standing(kb):
    for day in (1, 2):
        talk(kb, f"s{day}", day, you("why is it slow?"), agent(FINDING))
        kb("run", kb.folder / "logs")
    assert (kb.claim("proxy")["status"], kb.claim("proxy")["conversations"]) == ("review", 2)


def test_a_firmer_statement_raises_a_queued_claim_and_words_it(kb):
    talk(kb, "a", 1, you("why is it slow?"), agent(FINDING))
    kb("run", kb.folder / "logs")
    firmer = FINDING.replace("60 seconds", "1 minute")
    kb.run(said(firmer, 5), options=CURATED)
    assert (kb.texts(), kb.texts("review")) == ([firmer], [])
    assert firmer in kb("context", "--project", "shop").out


def test_what_has_had_its_turn_in_the_queue_returns_only_when_stated_firmly(kb, doubting):
    kb.settings("review_limit = 0")
    kb.run(said(CENTS))
    kb.settings("")
    kb.run(said(CENTS, 5))
    assert kb.rows("claims") == []
    kb.run(said(CENTS, 9), options=CURATED)
    assert kb.texts() == [CENTS]


def test_what_the_llm_put_in_the_queue_is_not_raised_by_a_repetition(shop, model):
    model.editor = lambda m: {"verdicts": [verdict(m, "cents")]}
    model.run()
    shop.run(said(CENTS, 9))
    assert shop.texts("review") == [CENTS]


def test_a_rule_that_is_repeated_keeps_its_scope_and_counts_as_repeated(kb):
    kb.run(said(SQUASH, 1, "prompt"), said(SQUASH, 2, "prompt"))
    kb.run(said(SQUASH, 3), said(SQUASH, 4, "prompt"))
    claim = kb.claim("squash")
    assert (claim["scope"], claim["repeated"], len(claim["evidence"])) == ("project", 1, 4)


@pytest.mark.parametrize(("day", "source"), [(3, "prompt"), (9, "turn")], ids=["before its end", "by the agent"])
def test_history_comes_back_only_for_a_later_word_of_equal_standing(kb, day, source):
    kb.run(said(OLD, 1, "prompt"), said(NEW, 5, "prompt"), options=CURATED)
    kb.run(said(OLD, day, source), options=CURATED)
    assert (kb.texts(), kb.claim("10 MB")["ts"][:10]) == ([NEW], "2026-03-01")


def test_what_the_user_retired_by_hand_is_flagged_when_it_is_said_again(kb):
    tabs, spaces = "Always indent YAML with tabs.", "Always indent YAML with spaces."
    kb.run(said(tabs), said(spaces, 5), options=CURATED)
    kb("review", "--accept", kb.claim("spaces")["id"])
    kb.run(said(tabs, 9), options=CURATED)
    assert (kb.texts(), kb.claim("tabs")["conflicts_with"]) == ([spaces, tabs], [kb.claim("spaces")["id"]])


def test_the_queue_shows_challengers_first_and_then_one_claim_of_each_observation(kb, doubting):
    kb.run(said("Always indent YAML with tabs."), options=CURATED)
    kb.run(said(f"{CENTS}\n\n{FRIDAY}\n\n{LIMIT}", 2), said(OLD, 3), said("Always indent YAML with spaces.", 4))
    queue = kb.files()["REVIEW.md"]
    order = sorted((CENTS, FRIDAY, LIMIT, OLD, "with spaces"), key=queue.index)
    assert order[0] == "with spaces"
    assert OLD in order[1:3]


def test_a_memory_that_the_agent_saved_from_our_brief_is_an_echo(kb):
    talk(kb, "a", 1, you(SQUASH))
    kb("run", kb.folder / "logs")
    memory = kb.folder / "home/.claude/projects/-home-dev-code-shop/memory/squash.md"
    memory.parent.mkdir(parents=True)
    shutil.copy(kb.folder / "logs/a.jsonl", memory.parent.parent)
    memory.write_text(f"---\nname: squash\ntype: feedback\n---\n\n{SQUASH}\n")
    kb("run", memory)
    assert [row["reason"] for row in kb.rows("observations") if row["source"] != "prompt"] == ["echo"]
    assert len(kb.claim("squash")["evidence"]) == 1


def test_a_value_that_is_stated_again_retires_what_had_replaced_it(kb):
    solr, moved = "We use Solr for search.", "We switched search from Solr to Meilisearch."
    for day, text in enumerate((solr, moved, solr), 1):
        kb.run(said(text, day, "prompt"), options=CURATED)
    assert (kb.texts(), kb.texts("superseded")) == ([solr], [moved])


def test_a_flagged_claim_that_the_person_states_again_has_the_last_word(kb):
    first, second = "Never use barrel files.", "Forget that rule about barrel files."
    kb.run(said(first, 1, "prompt"), said(second, 2, "prompt"), options=CURATED)
    kb.run(said(first, 3, "prompt"), options=CURATED)
    assert f"- [ ] {first}" in kb.files()["REVIEW.md"]


def test_the_agent_telling_a_noted_claim_in_other_words_is_an_echo(kb):
    kb.run(said(FINDING))
    talk(kb, "a", 5, you("why is it slow?"), agent(FINDING.replace("60 seconds", "1 minute")))
    kb("run", kb.folder / "logs")
    assert len(kb.claim("proxy")["evidence"]) == 1
