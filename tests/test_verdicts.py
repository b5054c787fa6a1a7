"""What the LLM's reading of a conversation may do to the claims that exist."""

import pytest
from conftest import CENTS, CURATED, edit, said
from scripted import agent, learn, talk, you

POST, MAIL = "Harvest reports leave by post each month.", "Harvest reports get e-mailed to growers."
SCRAP = "scrap the post for harvest reports"
FINDING = "The root cause is that the proxy closes idle connections after 60 seconds."


@pytest.fixture
def known(kb, model):
    learn(kb, model, POST, 5)
    model.run()
    assert kb.texts() == [POST]
    return kb


def invent(model, quote):
    """A draft that is refused, and so costs a short reply its trust."""
    model.writes("Lorries carry 40 crates.", quote)


def flags(kb, words):
    return kb.claim(words)["conflicts_with"]


@pytest.mark.parametrize(
    ("verdict", "day", "turn", "quote", "reason"),
    [
        ("supported", 7, you("lunch is at noon"), "lunch is at noon", "about something else"),
        ("retracted", 7, you("scrap the lunch order"), "scrap the lunch", "about something else"),
        (
            "supported",
            7,
            you("harvest reports leave by courier each month"),
            "harvest reports leave by courier each month",
            "courier",
        ),
        ("supported", 7, you(f'<pasted_content id="p">{POST}</pasted_content id="p">'), POST, "pasted text alone"),
        ("retracted", 2, you(SCRAP), SCRAP, "not later"),
        ("retracted", 7, agent(SCRAP), SCRAP, "only the person"),
    ],
)
def test_a_verdict_that_its_quotes_do_not_bear_out_changes_nothing(known, model, verdict, day, turn, quote, reason):
    talk(known, "b", day, you("the harvest"), you("hm"), you("well"), turn)
    model.judges(POST, verdict, quote)
    model.run()
    assert reason in known("why", "refused").out
    assert known.claim(POST)["status"] == "active"


def test_a_claims_own_source_does_not_take_it_back(known, model):
    talk(known, "shop-5", 5, you("thanks"))
    model.judges(POST, "retracted", POST)
    assert model.run()["llm_refused"] == 1


def test_the_agent_can_take_back_its_own_word(kb, model):
    learn(kb, model, POST, by=agent)
    model.run()
    talk(kb, "b", 7, agent(SCRAP))
    model.judges(POST, "retracted", SCRAP)
    model.run()
    assert kb.texts("superseded") == [POST]


@pytest.mark.parametrize("doubt", ["the user accepted it", "the reply is untrusted"])
def test_a_retraction_in_doubt_is_queued_once_and_the_user_decides(known, model, doubt):
    if doubt == "the user accepted it":
        edit(known.note(POST), "- Harvest reports leave", "- The Harvest reports leave")
    for day in (7, 8):
        talk(known, f"b{day}", day, you(SCRAP))
        model.judges(POST, "retracted", SCRAP)
        if doubt == "the reply is untrusted":
            invent(model, SCRAP)
        model.run()
    (challenger,) = [claim for claim in known.claims("review") if claim["text"] == SCRAP]
    assert challenger["conflicts_with"] == [known.claim(POST)["id"]]
    assert [(quote["speaker"], quote["text"]) for quote in challenger["quotes"]] == [("person", SCRAP)]
    assert known.claim(POST)["status"] == "active"
    known("review", "--accept", challenger["id"])
    assert known.claim(POST)["superseded_by"] == challenger["id"]


def test_numbers_that_were_not_offered_are_passed_over(known, model):
    talk(known, "b", 7, you(SCRAP))
    quotes = [{"entry": 1, "text": SCRAP}]
    verdicts = [{"claim": number, "verdict": "retracted", "quotes": quotes} for number in (0, -1, 99)]
    model.server.answer = lambda _: {"claims": [], "known": verdicts, "passing": [0, 99], "notes": []}
    assert model.run()["awaiting_llm"] == 0
    assert known.texts() == [POST]


@pytest.mark.parametrize("change", ["edited", "deleted"])
def test_a_verdict_on_what_the_user_changed_meanwhile_is_void(known, model, change):
    path = known.note(POST)

    def meanwhile(material):
        if "\nConversation of " in material:
            edit(path, f"- {POST}", "- Invoices are printed." if change == "edited" else f"- ~~{POST}~~")
        return model.answer(material)

    model.server.answer = meanwhile
    talk(known, "b", 7, you(SCRAP))
    model.judges(POST, "retracted", SCRAP)
    assert model.run()["llm_refused"] == 0
    assert known.texts() == (["Invoices are printed."] if change == "edited" else [])
    assert not any(claim["status"] == "superseded" or claim["conflicts_with"] for claim in known.rows("claims"))


def test_a_saved_memory_supports_a_claim(known, model):
    known.add(said("Growers must always get the harvest reports by post, because few have a computer.", 9))
    model.judges(POST, "supported", "the harvest reports by post")
    model.run()
    assert len(known.claim(POST)["evidence"]) == 2


@pytest.mark.parametrize(("replaces", "retired"), [(POST, [POST]), (None, [])])
def test_a_claim_replaces_only_the_one_that_it_names(known, model, replaces, retired):
    learn(known, model, MAIL, 7, replaces=replaces)
    model.run()
    assert known.texts("superseded") == retired


def test_a_claim_replaces_neither_itself_nor_one_on_another_matter(known, model):
    talk(known, "b", 7, you(POST), you(CENTS))
    model.writes(POST, POST, replaces=POST)
    model.writes(CENTS, CENTS, replaces=POST)
    model.run()
    assert (known.texts(), flags(known, POST)) == ([POST, CENTS], [])


def test_an_untrusted_reply_flags_what_it_would_replace(known, model):
    learn(known, model, MAIL, 7, replaces=POST)
    invent(model, MAIL)
    model.run()
    assert (known.texts(), flags(known, POST)) == ([MAIL, POST], [known.claim(MAIL)["id"]])


@pytest.mark.parametrize(
    ("first", "kind", "then", "retired"),
    [
        (you, "preference", agent, False),
        (you, "preference", you, True),
        (you, "decision", agent, True),
    ],
)
def test_the_agents_word_does_not_undo_a_preference(kb, model, first, kind, then, retired):
    learn(kb, model, POST, 1, first, kind=kind)
    model.run()
    learn(kb, model, MAIL, 7, then, replaces=POST)
    model.run()
    assert (kb.texts("superseded") == [POST], bool(flags(kb, POST))) == (retired, not retired)


def test_what_the_user_restored_is_flagged_and_not_replaced(known, model):
    known("review", "--reject", known.claim(POST)["id"])
    known("restore", known.claim(POST)["id"])
    learn(known, model, MAIL, 7, replaces=POST)
    model.run()
    assert (known.texts(), flags(known, POST)) == ([MAIL, POST], [known.claim(MAIL)["id"]])


def test_a_conflict_that_the_llm_overlooks_is_flagged(known, model):
    talk(known, "b", 7, agent("Should harvest reports leave by post each month?"), you("no, never"))
    opposite = "Harvest reports never leave by post each month."
    model.writes(opposite, "no, never")
    model.run()
    assert flags(known, POST) == [known.claim(opposite)["id"]]


def test_a_new_rule_for_all_projects_replaces_one_from_another_project(kb, model):
    learn(kb, model, POST, 1, kind="preference", scope="everywhere")
    model.run()
    learn(kb, model, MAIL, 7, project="wiki", kind="preference", scope="everywhere", replaces=POST)
    model.run()
    assert kb.texts() == [MAIL]


def test_only_a_preference_holds_everywhere(kb, model):
    learn(kb, model, POST, kind="decision", scope="everywhere")
    model.run()
    assert kb.claim(POST)["scope"] == "project"


def test_an_untrusted_reply_dismisses_nothing(kb, model):
    talk(kb, "a", 1, you("why is it slow?"), agent(FINDING))
    invent(model, "why is it slow")
    model.passing = True
    model.run()
    assert kb.texts("review") == [FINDING]


def test_a_dismissal_takes_what_was_said_in_passing_but_not_what_was_saved(kb, model):
    rule = "Always squash commits before merging."
    talk(kb, "a", 1, you(rule))
    kb.add(said(CENTS))
    kb("run", kb.folder / "logs", kb.log)
    assert kb.texts() == [rule, CENTS]
    model.passing = True
    assert [left["text"] for left in model.run()["left_notes"]] == [rule]
    assert kb.texts() == [CENTS]
    assert rule in kb.recall("squash", "--all")


def test_a_dismissal_clears_the_queue_of_a_doubtful_save(kb, model, doubting):
    kb.run(said(CENTS))
    model.passing = True
    model.run()
    assert (kb.rows("claims"), kb.recall("cents", "--all")) == ([], [CENTS])


@pytest.mark.parametrize("standing", ["accepted", "rejected", "said before", "written by the LLM"])
def test_a_dismissal_leaves_what_stands_on_other_grounds(kb, model, standing):
    rule = "Always squash commits before merging."
    talk(kb, "a", 1, you(rule))
    if standing == "written by the LLM":
        model.writes(rule, rule)
    elif standing == "said before":
        model.run()
        talk(kb, "b", 2, you(rule))
    else:
        kb("run", kb.folder / "logs")
        kb("review", "--reject", kb.claim(rule)["id"])
    if standing == "accepted":
        kb("restore", kb.claim(rule)["id"])
    model.passing = True
    model.run()
    assert kb.claim(rule)["status"] == ("rejected" if standing == "rejected" else "active")


def test_what_a_dismissed_claim_had_replaced_is_current_again(kb, model):
    old, new = "Always squash commits before merging.", "Never squash commits before merging."
    talk(kb, "a", 1, you(old))
    model.run()
    talk(kb, "b", 2, you(new))
    kb("run", kb.folder / "logs")
    assert kb.texts() == [new]
    model.passing = True
    model.run()
    assert (kb.texts(), kb.claim(old)["superseded_by"]) == ([old], None)


def test_a_claim_against_the_users_bullet_is_queued_with_a_flag_whatever_its_words(known, model):
    edit(known.note(POST), "- Harvest reports leave", "- The Harvest reports leave")
    other = "Growers download harvest reports from the portal."
    learn(known, model, other, 7, replaces=POST)
    model.run()
    assert (known.texts("review"), flags(known, other)) == ([other], [known.claim(POST)["id"]])
    assert "the LLM found that they cannot both hold" in known("why", known.claim(other)["id"]).out


def test_a_draft_that_is_dismissed_on_its_first_night_is_not_reported_as_leaving(kb, model):
    talk(kb, "a", 1, you("Always squash commits before merging."))
    model.passing = True
    assert (model.run()["left_notes"], kb.texts()) == ([], [])


def test_an_undated_claim_can_be_taken_back(known, model):
    known.run({"project": "shop", "content": CENTS}, options=CURATED)
    talk(known, "b", 7, you("scrap storing money as integer cents"))
    model.judges(CENTS, "retracted", "scrap storing money")
    model.run()
    assert known.texts("superseded") == [CENTS]
