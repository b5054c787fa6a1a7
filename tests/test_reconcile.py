import pytest
from conftest import CENTS, CURATED, LIMIT, NEW_LIMIT, cut_line, edit, said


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


YARN, BUN = "Always use yarn instead of bun in this repo.", "Always use bun instead of yarn in this repo."


def test_the_opposite_of_a_deleted_claim_is_a_claim(kb):
    kb.run(said(YARN, 1, "prompt"), said(CENTS))
    cut_line(kb.note("yarn"), YARN)
    kb.run(said(BUN, 5, "prompt"))
    assert BUN in kb.texts()


@pytest.mark.parametrize(
    "again",
    ["The test suite requires Docker.", "Docker is needed for running the tests.", "You need Docker to run the tests."],
)
def test_a_deleted_claim_stays_deleted_in_other_words(kb, again):
    kb.run(said("The tests need Docker."), options=CURATED)
    cut_line(kb.note("Docker"), "- The tests need Docker")
    kb.run(said(again, 5), options=CURATED)
    assert kb.texts() == []
    assert len(kb.claim("Docker")["evidence"]) == 2


@pytest.mark.parametrize("again", ["Always install packages with yarn.", "always install the packages with yarn"])
def test_what_the_user_edited_away_is_queued_against_their_text(kb, again):
    kb.run(said("Always install packages with yarn.", 1, "prompt"))
    edit(kb.note("yarn"), "- Always install packages with yarn", "- Always install packages with bun")
    kb.run(said(again, 9, "prompt"), said(again, 12, "prompt"))
    own, challenger = kb.claim("bun"), kb.claim("yarn")
    assert (own["status"], len(own["evidence"])) == ("active", 1)
    assert (challenger["status"], len(challenger["evidence"])) == ("review", 2)
    assert challenger["conflicts_with"] == [own["id"]]


def test_an_edit_of_style_still_takes_evidence(kb):
    kb.run(said("Always install packages with yarn.", 1, "prompt"))
    edit(kb.note("yarn"), "- Always install packages with yarn", "- Install all packages with `yarn`")
    kb.run(said("Always install packages with yarn.", 9, "prompt"))
    assert len(kb.claim("yarn")["evidence"]) == 2


@pytest.mark.parametrize("nights", [1, 3])
def test_a_flag_turns_round_when_the_first_value_comes_back(kb, nights):
    records = [
        said(f"Always run the unit tests with {tool}.", day) for day, tool in enumerate(("Jest", "Ava", "Jest"), 1)
    ]
    for start in range(0, 3, 3 // nights):
        kb.run(*records[start : start + 3 // nights], options=CURATED)
    jest, ava = kb.claim("Jest"), kb.claim("Ava")
    assert jest["conflicts_with"] == [ava["id"]]
    edit(kb.out / "REVIEW.md", "- [ ]", "- [x]")
    kb.run()
    assert kb.claim("Ava")["superseded_by"] == jest["id"]


def test_both_hold_is_asked_once(kb):
    rules = [f"Always run {tool} before a commit." for tool in ("ruff", "mypy")]
    kb.run(said(rules[0], 1), said(rules[1], 2), options=CURATED)
    cut_line(kb.out / "REVIEW.md", kb.claim("mypy")["id"])
    kb.run(said(rules[1], 3), said(rules[0], 4), options=CURATED)
    assert [claim["conflicts_with"] for claim in kb.claims()] == [[], []]


def test_a_retraction_of_nothing_leaves_nothing(kb):
    kb.run(said("Ignore what I said about the lunch order, that was for another chat.", 1, "prompt"))
    assert kb.rows("claims") == []


def test_a_later_value_stands_where_the_old_one_did_however_it_was_said(kb):
    kb.run(said("The archive job is limited to 300 files per run.", 1))
    kb.run(said("The archive job is now limited to 900 files per run.", 9))
    assert kb.texts() == ["The archive job is now limited to 900 files per run."]


def test_the_agent_cannot_retire_the_users_value_unless_it_reports_a_change(kb):
    kb.run(
        said("The upload limit is 10 MB.", 1, "prompt"), said("The upload limit is 50 MB.", 2, "turn"), options=CURATED
    )
    assert kb.claim("10 MB")["conflicts_with"] == [kb.claim("50 MB")["id"]]


def test_why_gives_the_reason_for_each_step(kb):
    texts = ["The upload limit is 10 MB.", "The upload limit is 50 MB.", "Round weights up.", "Round weights down."]
    kb.run(*(said(text, day) for day, text in enumerate([*texts, "Round the weight down."], 1)), options=CURATED)
    assert 'it gives "50 MB" as the later value' in kb("why", kb.claim("10 MB")["id"]).out
    assert 'one says "up" where the other says "down"' in kb("why", kb.claim("weights up")["id"]).out
    assert "it has the same words" in kb("why", kb.claim("weights down")["id"]).out


def test_a_message_that_a_tool_sent_retires_nothing(kb):
    kb.run(said("Always squash commits before merging.", 1, "prompt"))
    kb.run(said("Never squash commits before merging.", 5, "tool", tool="mcp__slack__post_message"))
    assert kb.claim("Always squash")["status"] == "active"


@pytest.mark.parametrize(
    ("source", "first", "then"),
    [
        ("prompt", "Never use barrel files in this repo.", "Disregard what I said about barrel files, they are okay."),
        (
            "manual",
            "Sessions are lost on restart, because they are kept in memory.",
            "My mistake, sessions are not lost on restart.",
        ),
    ],
)
def test_what_is_taken_back_does_not_stay_undisputed(kb, source, first, then):
    kb.run(said(first, 1, source), said(then, 2, "prompt"))
    assert kb.claim(first)["conflicts_with"]


def test_a_rule_for_every_project_takes_evidence_from_any_but_no_exception_retires_it(kb):
    kb.run(said("In all my projects, always squash commits before merging.", 1, "prompt"))
    rule = kb.claim("squash")
    assert rule["scope"] == "everywhere"
    kb.run(said(rule["text"], 3, "prompt", "blog"), said("Never squash commits before merging.", 5, "prompt", "wiki"))
    assert (len(kb.claim("always squash")["evidence"]), kb.claim("always squash")["conflicts_with"]) == (2, [])
