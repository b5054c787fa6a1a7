"""Logs that repeat each other, grow, or take something back."""

import json
import sqlite3
from contextlib import closing

import pytest
from agent_logs import START, Claude, Codex, run
from conftest import CENTS, EXIF, FRIDAY, LIMIT, NEW_LIMIT, edit, said


def read_count(result):
    return json.loads(result.out)["read"]


def ledger(kb, query):
    with closing(sqlite3.connect(kb.out / ".kb-distill" / "ledger.db")) as db:
        return db.execute(query).fetchall()


def excerpts(kb):
    return [text for (text,) in ledger(kb, "SELECT text FROM entries ORDER BY ts, line, position")]


def capture(kb, event, **fields):
    payload = {"hook_event_name": event, "session_id": "s1", "cwd": "/srv/shop", **fields}
    kb("capture", stdin=json.dumps(payload).encode())


def rewound_after_a_run(kb, kept, rewound, between=lambda: None):
    log = Claude().user(kept).says("Noted.")
    fork = log.last
    run(kb, log.user(rewound).says("Fine."))
    assert rewound in kb.texts()
    between()
    log.last = fork
    return run(kb, log.user("thanks"))


def test_a_rewind_after_a_run_takes_back_the_claim_and_the_excerpt(kb):
    before = []
    assert read_count(rewound_after_a_run(kb, CENTS, FRIDAY, lambda: before.append(kb.claim("Fridays")))) == 1
    assert (kb.texts(), kb.texts("review")) == ([CENTS], [])
    assert FRIDAY not in excerpts(kb)
    assert "rewound" in kb("why", before[0]["id"]).out
    run(kb, Claude("s2", day=1).user(FRIDAY))
    assert kb.texts() == [CENTS, FRIDAY]


def test_a_rewind_brings_back_what_the_turn_had_replaced(kb):
    rewound_after_a_run(kb, LIMIT, NEW_LIMIT)
    assert kb.texts() == [LIMIT]


def test_a_rewind_leaves_a_claim_that_the_user_has_edited(kb):
    rewound_after_a_run(kb, CENTS, FRIDAY, lambda: edit(kb.note("Fridays"), "- We never deploy", "- We never ship"))
    assert kb.texts() == [CENTS, FRIDAY.replace("deploy", "ship")]


def test_a_rewound_prompt_does_not_live_on_in_the_hooks_log(kb):
    capture(kb, "UserPromptSubmit", prompt=FRIDAY)
    kb("run")
    log = Claude().user(CENTS).says("Noted.")
    fork = log.last
    log.user(FRIDAY).last = fork
    run(kb, log.user("thanks"))
    assert kb.texts() == [CENTS]


def test_a_transcript_read_line_by_line_ends_like_one_read_whole(kb):
    whole = Claude(entrypoint="sdk-ts").user(CENTS).says("Let me build it.", stop=None)
    whole.runs("make all", "Exit code 2\nno rule").runs("make -C web all").says("Built.").user(FRIDAY)
    growing = Claude()
    counted = 0
    for line in whole.lines:
        growing.lines.append(line)
        counted += read_count(run(kb, growing))
        assert not any(b"make" in position for (position,) in ledger(kb, "SELECT position FROM logs"))
    assert counted == len(kb.rows("observations")) == 7
    assert kb.texts() == [CENTS, FRIDAY]
    assert [text for text in excerpts(kb) if "make -C web all" in text and "no rule" in text]
    assert "narration" in [row["reason"] for row in kb.rows("observations")]


def test_the_hook_keeps_plans_and_failures_in_order_and_without_secrets(kb):
    capture(kb, "UserPromptSubmit", prompt="Fetch the prices.")
    capture(kb, "PostToolUse", tool_name="ExitPlanMode", tool_input={"plan": "Fetch them nightly."})
    capture(kb, "PostToolUseFailure", tool_name="Bash", tool_input={"command": "curl prices"}, error="Error: 401")
    capture(kb, "PostToolUse", tool_name="Bash", tool_input={"command": "curl -u ana:hunter2x9 prices"})
    kb("capture", stdin=json.dumps(said(CENTS, source="turn") | {"ts": None}).encode())
    kb("run")
    rows = ledger(kb, "SELECT role, saved FROM entries ORDER BY ts, line")
    assert rows == [(None, 0), ("plan", 0), ("failure", 0), (None, 1)]
    assert "hunter2x9" not in kb.everything_stored()


def test_the_hook_ignores_a_print_mode_run(kb, monkeypatch):
    monkeypatch.setenv("CLAUDE_CODE_ENTRYPOINT", "sdk-cli")
    capture(kb, "UserPromptSubmit", prompt=FRIDAY)
    assert kb.run(said(CENTS))["read"] == 1


@pytest.mark.parametrize("paste", [{"content": FRIDAY}, {"contentHash": "ab12"}])
def test_a_paste_counts_once_across_history_and_transcript(kb, paste):
    typed = {"display": "Is this wise?[Pasted text #1]", "pastedContents": {"1": paste}, "timestamp": START}
    kb.run(typed | {"sessionId": "s1", "project": "/srv/shop"})
    tagged = f'Is this wise?\n<pasted_content id="e4">\n{FRIDAY}\n</pasted_content id="e4">'
    assert read_count(run(kb, Claude().user(tagged))) == 0
    assert FRIDAY not in [text for (text,) in ledger(kb, "SELECT text FROM entries WHERE speaker = 'person'")]


def test_one_rule_typed_in_two_projects_at_once_is_in_both(kb):
    run(kb, Claude(cwd="/srv/shop").user(FRIDAY), Codex(cwd="/srv/depot").user(FRIDAY))
    assert sorted(claim["project"] for claim in kb.claims()) == ["depot", "shop"]


def test_a_prompt_from_codex_history_moves_to_its_rollouts_project(kb):
    kb.run({"session_id": "c1", "ts": START, "text": FRIDAY})
    assert read_count(run(kb, Codex().user(FRIDAY))) == 0
    assert [claim["project"] for claim in kb.claims()] == ["shop"]
    assert kb.run({"session_id": "c1", "ts": START + 9, "text": "thanks"})["read"] == 1


@pytest.mark.parametrize("parent_first", [True, False])
def test_a_forks_copy_of_its_parent_is_no_new_evidence(kb, parent_first):
    parent = Codex("parent").user(FRIDAY).says("Noted.")
    fork = Codex("fork", day=9, forked_from_id="parent").line("session_meta", id="parent")
    fork.user(FRIDAY).says("Noted.").user(CENTS)
    for log in (parent, fork) if parent_first else (fork, parent):
        run(kb, log)
    claim = kb.claim("Fridays")
    assert (len(claim["evidence"]), claim["ts"][:10]) == (1, "2026-03-14")
    assert len(kb.rows("observations")) == 3


def test_what_a_plugin_or_a_citation_recalls_is_no_claim(kb):
    log = Claude().user(f"<acme_memories>\n- {FRIDAY}\n</acme_memories>\n{CENTS}")
    run(kb, log.says(f'<cc-memory filenames="photos.md">{EXIF}</cc-memory>'))
    assert [claim["text"] for claim in kb.rows("claims")] == [CENTS]
    assert excerpts(kb) == [CENTS]


def engram(content, updated, **fields):
    times = {"created_at": "2026-03-01 10:00:00", "updated_at": f"2026-03-{updated:02} 10:00:00"}
    return {"sync_id": "obs-1", "title": "Rules", "content": content, "project": "shop", **times, **fields}


def test_a_claim_follows_its_engram_row(kb):
    kb.run(engram(f"{CENTS}\n\n{FRIDAY}", 1))
    kept = kb.claim("cents")
    kb.run(engram(f"{CENTS}\n\n{EXIF}", 3))
    assert kb.texts() == [CENTS, EXIF]
    assert (kb.claim("cents")["note"], len(kb.claim("cents")["evidence"])) == (kept["note"], 1)
    kb.run(engram(LIMIT, 2))  # an older version, from another machine
    assert kb.texts() == [CENTS, EXIF]
    kb.run(engram(f"{CENTS}\n\n{FRIDAY}", 4))
    assert kb.texts() == [CENTS, FRIDAY]
    kb.run(engram(f"{CENTS}\n\n{FRIDAY}", 4, deleted_at="2026-03-05 10:00:00"))
    assert (kb.texts(), excerpts(kb)) == ([], [])


def test_a_row_erased_from_engrams_database_is_withdrawn_but_a_fresh_start_is_not(kb):
    with closing(sqlite3.connect(kb.folder / "engram.db", isolation_level=None)) as db:
        db.execute("CREATE TABLE observations (sync_id, title, content, created_at)")
        db.executemany(
            "INSERT INTO observations VALUES ('obs-' || ?, 'Rule', ?, '2026-03-01')", enumerate([CENTS, EXIF, FRIDAY])
        )
        for erased, left in [
            ("0", [CENTS, EXIF, FRIDAY]),
            ("sync_id = 'obs-1'", [CENTS, FRIDAY]),
            ("1", [CENTS, FRIDAY]),
        ]:
            db.execute(f"DELETE FROM observations WHERE {erased}")
            kb("run", kb.folder / "engram.db")
            assert kb.texts() == left


def test_engrams_personal_scope_holds_everywhere(kb):
    kb.run(engram(FRIDAY, 1, scope="personal"))
    assert kb.claim("Fridays")["scope"] == "everywhere"


def test_claude_mem_rows_that_are_sensitive_or_merged(kb):
    row = {"id": 1, "created_at": "2026-03-01", "project": "shop-fix", "narrative": CENTS}
    kb.run(row, row | {"id": 2, "type": "sensitive", "narrative": FRIDAY})
    assert "Fridays" not in kb.everything_stored()
    assert kb.run(row | {"merged_into_project": "shop"})["read"] == 0
    assert [(claim["project"], claim["text"]) for claim in kb.claims()] == [("shop", CENTS)]


@pytest.mark.parametrize(
    "show",
    [
        lambda log, note: log.calls("Read", {"file_path": "money.md"}, note),
        lambda log, note: log.line("attachment", attachment={"type": "hook_success", "content": note}),
    ],
)
def test_an_agent_that_restates_what_it_was_shown_gives_no_evidence(kb, show):
    kb.run(said("We decided to keep sessions in Redis because the workers already use it.", source="prompt"))
    log = Claude(day=30).user("where do they live?")
    show(log, kb.note("Redis").read_text("utf-8"))
    run(kb, log.says(f"Sessions are kept in Redis because the workers already use it.\n\n{EXIF}"))
    assert (len(kb.claim("Redis")["evidence"]), kb.claim("Redis")["ts"][:10]) == (1, "2026-03-01")
    assert kb.claim("EXIF")
