import pytest
from conftest import CENTS, CURATED, EXIF, LIMIT, NEW_LIMIT, many_facts, said


def test_repetition_promotes_nothing(kb):
    finding = "The backup tool silently skips symlinks, so linked folders are never backed up."
    hourly = [
        {"ts": 1772445600 + 3600 * n, "source": "turn", "content": "Backup finished, 0 errors"} for n in range(168)
    ]
    kb.run(*hourly, said(finding, source="turn"))
    assert [claim["text"] for claim in kb.rows("claims")] == [finding]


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


def test_a_pasted_env_file_is_no_knowledge(kb):
    kb.run(said("here is my .env\nDB_HOST=db\nAWS_REGION=eu-west-1", source="prompt"))
    assert kb.claims() == []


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


def test_a_japanese_note_keeps_its_identifier(kb):
    texts = [
        "`RETRY_MAX` は必ず5以下にすること。超えると外部APIにブロックされる。",
        "`RETRY_MAX` は起動時にしか読まれないので、変更したら再起動が必要。",
        "`RETRY_MAX` を0にすると無限にリトライする仕様なので注意。",
    ]
    kb.run(*(said(text, day) for day, text in enumerate(texts, 1)))
    (path,) = {claim["note"] for claim in kb.claims()}
    assert (kb.out / path).read_text("utf-8").count("- `RETRY_MAX`") == 3
    assert "retry-max" in path


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("prompt", "add rate limiting to the login route"),
        ("prompt", "the package mirror does not work, skip it"),
        ("prompt", "should we always run the linter first?"),
        ("turn", "Next I will move the session store to Redis and update the tests."),
        ("turn", "If you want uploads capped at 50 MB instead, say the word and I’ll change the limit."),
        ("turn", "## Next steps\n- Always run the migrations before the seed, or the seed fails."),
        ("prompt", "✅ Route guards prevent unauthorized access"),
        ("manual", "- THEN the export is refused, because it must never run twice"),
        ("manual", "Reemplacé las escrituras del cliente por llamadas REST, porque el contrato no las permite."),
        ("turn", "I renamed the helper and updated its 6 callers. All tests pass."),
    ],
)
def test_requests_plans_and_passing_failures_are_no_claims(kb, source, text):
    kb.run(said(text, source=source))
    assert kb.claims() == []


@pytest.mark.parametrize(
    ("text", "title"),
    [("We use pnpm in this repo.", "pnpm"), ("The deploy script refuses untagged commits.", "Deploy script")],
)
def test_a_title_is_no_verb_and_no_vague_word(kb, text, title):
    kb.run(said(text), options=CURATED)
    assert f"\n# {title}\n" in kb.note(text).read_text()


def test_one_lasting_line_is_taken_from_a_long_report(kb):
    finding = "SQLite ignores foreign keys unless `PRAGMA foreign_keys` is set on every connection."
    report = f"## Summary\n\n- Added the cleanup job\n- Updated 3 tests\n\n{finding}\n\nWant me to open the PR?"
    kb.run(said(report, source="turn"))
    assert kb.texts() == [finding]


def test_a_statement_that_cannot_stand_alone_is_not_stated(kb):
    kb.run(said("It silently drops rows above 500, so always page the export."))
    assert (len(kb.claims()), len(kb.claims("review"))) == (0, 1)


def test_a_huge_tool_dump_does_not_hide_the_decision(kb):
    dump = said("x = 1\n" * 500_000, 2, "tool", tool="Bash", command="make dump")
    kb.run(said("try Redis", 1, "prompt"), dump, said("Redis dropped, going with SQLite", 3, "prompt"))
    assert kb.texts() == ["Redis dropped, going with SQLite."]


def test_notes_keep_their_files_as_they_grow_and_stay_readable(kb):
    kb.run(said(CENTS), said(EXIF), options=CURATED)
    first = {claim["id"]: claim["note"] for claim in kb.claims()}
    kb.run(said(LIMIT, 2), *(said(text, 3) for text in many_facts(60)), options=CURATED)
    claims = kb.claims()
    assert first.items() <= {claim["id"]: claim["note"] for claim in claims}.items()
    assert kb.note("10 MB") == kb.note("EXIF")
    assert max(text.count(" ^c-") for name, text in kb.files().items() if "/" in name) <= 30
    assert all(claim["text"] in kb.files()[claim["note"]] for claim in claims)
