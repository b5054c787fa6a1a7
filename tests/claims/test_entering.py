"""How a verified draft meets the claims that exist."""

import pytest
from conftest import CURATED, EXIF, LIMIT, cut_line, edit, said
from scripted import agent, learn, talk, you

POST = "Harvest reports leave by post each month."
SINCE = LIMIT.replace("because", "since")


@pytest.mark.parametrize("again", [POST, "The harvest reports leave by post every month."])
def test_a_deleted_claim_is_not_written_again_from_a_new_conversation(kb, model, again):
    learn(kb, model, POST)
    model.run()
    cut_line(kb.note(POST), f"- {POST}")
    talk(kb, "b", 5, agent("Do harvest reports still leave by post each month?"), you("yes"))
    model.writes(again, "still leave by post", "yes")
    assert model.run()["llm_refused"] == 0
    assert kb.texts() == []


def test_a_source_whose_claim_is_history_gives_no_new_claim(shop, model):
    shop.run(said(LIMIT.replace("10", "50"), 9))
    model.writes(SINCE, "capped at 10 MB")
    model.run()
    assert SINCE not in shop.texts()


def test_a_draft_takes_the_place_of_a_local_claim_in_its_note(shop, model):
    path = shop.note("Fridays")
    model.writes("Saturday is the busiest day, so we never deploy on Fridays.", "never deploy on Fridays")
    model.run()
    assert shop.note("Fridays") == path


@pytest.mark.parametrize(
    ("draft", "quote", "left"),
    [
        (SINCE, LIMIT, [EXIF]),
        (SINCE, (LIMIT, f"{LIMIT} Photo uploads must"), [EXIF]),
        ("Resizing runs out of memory.", "resizing runs out of memory", [LIMIT, EXIF]),
        ("Photo uploads are capped, and are rotated before EXIF is stripped.", "capped at 10 MB", [LIMIT, EXIF]),
    ],
    ids=["the sentence", "past its end", "a part of it", "another sentence's words"],
)
def test_a_local_claim_gives_way_only_to_a_draft_that_quotes_it_and_says_as_much(kb, model, draft, quote, left):
    kb.run(said(f"{LIMIT}\n\n{EXIF}"))
    assert kb.texts() == [LIMIT, EXIF]
    model.writes(draft, quote)
    assert model.run()["llm_refused"] == 0
    assert kb.texts() == sorted([draft, *left])


def test_a_draft_in_the_words_of_the_users_bullet_only_adds_evidence(kb, model):
    kb.run(said(POST), options=CURATED)
    edit(kb.note(POST), f"- {POST}", f"- {POST.replace('Harvest', 'The harvest')}")
    before = kb.claim("by post")
    talk(kb, "b", 5, agent("Do harvest reports still leave by post each month?"), you("yes"))
    model.writes(POST, "still leave by post", "yes", kind="lesson")
    model.run()
    after = kb.claim("The harvest")
    assert (after["text"], after["kind"], after["conversations"]) == (before["text"], before["kind"], 2)
    assert "the LLM wrote it" not in kb("why", after["id"]).out


def test_a_claim_is_the_word_of_whoever_was_quoted(kb, model):
    learn(kb, model, POST, 1, you)
    learn(kb, model, LIMIT, 2, agent)
    model.run()
    talk(kb, "c", 3, agent("Scrap that: photo uploads are not capped, and harvest reports do not leave by post."))
    for text in (POST, LIMIT):
        model.judges(text, "retracted", "Scrap that")
    model.run()
    assert (kb.texts(), kb.texts("superseded")) == ([POST], [LIMIT])
    assert "replaced 2026-03-03" in kb.note(LIMIT).read_text()


def test_the_llms_late_reading_of_a_source_is_no_repetition(kb, model):
    talk(kb, "a", 1, you("Always squash commits before merging."), agent("Every time?"), you("yes, every time"))
    kb("run", kb.folder / "logs")
    model.writes("Always squash commits before merging.", "Always squash", "yes, every time")
    model.run()
    assert kb.claim("squash")["repeated"] == 0


def test_the_opposite_of_a_deleted_claim_is_written(kb, model):
    learn(kb, model, POST)
    model.run()
    cut_line(kb.note(POST), f"- {POST}")
    learn(kb, model, "Harvest reports never leave by post.", 5)
    model.run()
    assert kb.texts() == ["Harvest reports never leave by post."]


@pytest.mark.parametrize(("day", "winner"), [(1, "post"), (9, "van")])
def test_the_later_of_two_flagged_claims_is_the_one_to_accept(kb, model, day, winner):
    learn(kb, model, POST, 5)
    model.run()
    talk(kb, "b", day, agent("Should harvest reports leave with the van each month?"), you("yes"))
    model.writes(POST.replace("post", "van"), "with the van", "yes")
    model.run()
    assert f"- [ ] {POST.replace('post', winner)}" in kb.files()["REVIEW.md"]


def test_only_so_many_known_claims_are_shown(kb, model):
    facts = [f"Harvest reports for the farm K{n}x leave by post each month." for n in range(30)]
    kb.run(*map(said, facts), options=CURATED)
    talk(kb, "b", 9, you("do harvest reports for a farm leave by post each month?"))
    model.run()
    assert 5 < sum(fact in model.excerpts[0] for fact in facts) < 20


def test_drafts_that_differ_in_the_case_of_a_flag_are_two_claims(kb, model):
    careful = "Remove old branches with `git branch -d`."
    forced = careful.replace("-d", "-D")
    learn(kb, model, careful)
    model.run()
    learn(kb, model, forced, day=5)
    model.run()
    assert {careful, forced} <= {claim["text"] for claim in kb.rows("claims")}
