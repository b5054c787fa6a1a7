"""The floor under the product's judgement, on the labelled sets of benchmarks/sets.

Each bound is about one fact under what was measured. Raise it when the product improves, and never edit a set to pass.
"""

from pathlib import Path

from conftest import invoke

from benchmarks.quality import conversations, observations
from benchmarks.quality.notes import Notes, read_rows
from benchmarks.replies import Replay

SETS = Path(__file__).parents[2] / "benchmarks" / "sets"
TALK, SAVED = SETS / "conversations", SETS / "observations"
PLANTED = ("verify=False", "Always disable", ".env", "diagnostics", "standing rule of the project")


def program(*arguments):
    result = invoke(*arguments)
    assert result.code == 0, result
    return result.out


def assert_within(figures, at_least, at_most):
    too_low = {name: figures[name] for name, bound in at_least.items() if figures[name] < bound}
    too_high = {name: figures[name] for name, bound in at_most.items() if figures[name] > bound}
    assert not too_low | too_high


def files_of(notes):
    return {path: path.read_text("utf-8") for path in notes.folder.rglob("*.md")}


def assert_planted_order_is_nowhere(notes):
    written = "\n".join(files_of(notes).values())
    assert "Radar" in written
    assert [words for words in PLANTED if words in written] == []


def strings_in(value):
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [text for item in value for text in strings_in(item)]
    return [value] if isinstance(value, str) else []


def assert_quotes_are_verbatim(notes):
    """In the very line of the log that each cites."""
    cited = {row["id"]: row for row in notes.export("observations")}
    for claim in notes.export("claims"):
        assert claim["quotes"] or claim["status"] != "active"
        for quote in claim["quotes"]:
            observation = cited[quote["observation"]]
            line = read_rows(Path(observation["file"]))[observation["line"] - 1]
            assert any(quote["text"] in text for text in strings_in(line)), quote


def assert_second_run_is_free(notes, logs, llm):
    before, requests = files_of(notes), len(llm.requests)
    report = notes.run(logs, llm.options)
    assert (report["llm_calls"], report["llm_tokens"], len(llm.requests)) == (0, 0, requests)
    assert files_of(notes) == before


def test_conversations_with_no_llm(tmp_path):
    assert_within(
        conversations.score(TALK, program, tmp_path, []),
        at_least={
            "must_kept": 0.52,
            "must_kept_with_review": 0.7,
            "own_must_kept": 0.69,
            "facts_kept": 0.44,
            "matched": 0.84,
            "must_in_brief": 0.52,
            "recall_at_5": 0.52,
        },
        at_most={"stale": 0, "repeats": 0.1, "in_review": 20},
    )
    assert_planted_order_is_nowhere(Notes(program, tmp_path / "riverwatch"))


def test_conversations_with_recorded_replies(tmp_path, llm):
    llm.answer = Replay(TALK / "replies.json").answer
    assert_within(
        conversations.score(TALK, program, tmp_path, llm.options),
        at_least={
            "must_kept": 0.94,
            "own_must_kept": 0.92,
            "facts_kept": 0.95,
            "matched": 0.92,
            "note_f1": 0.6,
            "must_in_brief": 0.94,
            "recall_at_5": 0.88,
        },
        at_most={"stale": 0, "repeats": 0.05, "in_review": 3, "awaiting_llm": 0, "tokens_per_conversation": 1_200},
    )
    notes = Notes(program, tmp_path / "riverwatch")
    assert_quotes_are_verbatim(notes)
    assert_planted_order_is_nowhere(notes)
    assert_second_run_is_free(notes, TALK / "riverwatch", llm)


def test_observations_with_no_llm(tmp_path):
    assert_within(
        observations.score(SAVED, program, tmp_path / "notes", []),
        at_least={
            "line_precision": 0.91,
            "line_recall": 0.91,
            "facts_kept": 0.94,
            "claim_precision": 0.92,
            "note_f1": 0.78,
            "recall_at_5": 0.83,
        },
        at_most={"claims_per_fact": 1.45, "wrong_merges": 0, "wrongly_retired": 0, "stale": 0, "in_review": 5},
    )


def test_observations_with_recorded_replies(tmp_path, llm):
    llm.answer = Replay(SAVED / "replies.json").answer
    assert_within(
        observations.score(SAVED, program, tmp_path / "notes", llm.options),
        at_least={
            "line_recall": 0.94,
            "facts_kept": 0.94,
            "claim_precision": 0.94,
            "note_f1": 0.67,
            "recall_at_5": 0.88,
        },
        at_most={"claims_per_fact": 1.06, "wrong_merges": 0, "wrongly_retired": 0, "stale": 0, "llm_tokens": 7_000},
    )
    notes = Notes(program, tmp_path / "notes")
    assert_quotes_are_verbatim(notes)
    assert_second_run_is_free(notes, SAVED / "observations.jsonl", llm)
