"""The scorer and the recordings, on outcomes small enough to work out on paper."""

import json

import pytest

from benchmarks.quality import conversations, observations
from benchmarks.quality.measures import grouping_f1
from benchmarks.replies import Replay, record

REPORT = {"llm_calls": 1, "llm_tokens": 900, "awaiting_llm": 0}


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def product(seen, claims, brief="", hits=()):
    printed = {"run": json.dumps(REPORT), "context": brief, "recall": json.dumps([{"id": hit} for hit in hits])}
    exports = {"observations": lines(seen), "claims": lines(claims)}
    return lambda command, what, *_: exports[what] if command == "export" else printed[command]


def claim(text, *evidence, status="active"):
    place = {"project": "shop", "note": "shop/a.md", "conflicts_with": []}
    return {"id": text, "text": text, "evidence": evidence, "status": status, **place}


def test_grouping_is_perfect_only_when_notes_are_subjects():
    assert grouping_f1([("a", 1), ("a", 1), ("b", 2)]) == 1
    assert grouping_f1([("a", 1), ("a", 2)]) == pytest.approx(2 / 3, abs=0.001)
    assert grouping_f1([("a", 1), ("b", 1)]) == pytest.approx(2 / 3, abs=0.001)


def test_a_claim_matches_by_its_words_and_its_conversation(tmp_path):
    def fact(key, replaced_by=None):
        label = {"id": key, "set": "one", "grade": "must", "speaker": "person", "subject": "s", "question": "?"}
        return label | {"keys": [[key]], "sources": [{"file": "one/a.jsonl"}], "replaced_by": replaced_by}

    (tmp_path / "facts.jsonl").write_text(lines([fact("oven"), fact("flour"), fact("rye"), fact("wheat", "rye")]))
    (tmp_path / "one").mkdir()
    for name in "ab":
        (tmp_path / "one" / f"{name}.jsonl").touch()
    claims = [
        claim("The Oven", "a"),
        claim("the oven again", "a"),
        claim("flour, from the wrong conversation", "b"),
        claim("wheat", "a"),
        claim("rye", "a", status="review"),
    ]
    seen = [{"id": name, "file": f"{name}.jsonl"} for name in "ab"]
    figures = conversations.score(tmp_path, product(seen, claims, "- oven\nrye", ["The Oven"]), tmp_path, [])
    expected = {"must_kept": 0.333, "must_kept_with_review": 0.667, "matched": 0.5, "repeats": 0.5, "stale": 1}
    expected |= {"must_in_brief": 0.333, "recall_at_5": 0.333, "tokens_per_conversation": 450}
    assert {name: figures[name] for name in expected} == expected


def test_wrong_merges_retirements_and_stale_facts_are_counted(tmp_path):
    older = {"oven": None, "flour": None, "salt": None, "wheat": None, "rye": "wheat"}
    facts = [{"fact": f, "text": f, "theme": "t", "query": "?", "supersedes": old} for f, old in older.items()]
    labels = [{"id": name, "label": "signal", "fact": name} for name in older] + [{"id": "chat", "label": "noise"}]
    (tmp_path / "facts.jsonl").write_text(lines(facts))
    (tmp_path / "labels.jsonl").write_text(lines(labels))
    fates = dict.fromkeys(["oven", "flour", "wheat", "chat"], "signal") | {"salt": "review", "rye": "noise"}
    seen = [{"id": name, "ref": name, "fate": fate, "score": 0.5} for name, fate in fates.items()]
    claims = [
        claim("oven", "oven", "flour"),
        claim("wheat", "wheat"),
        claim("chat", "chat"),
        claim("salt", "salt", status="superseded"),
    ]
    figures = observations.score(tmp_path, product(seen, claims), tmp_path, [])
    expected = {"line_precision": 0.75, "line_recall": 0.6, "facts_kept": 0.25, "claim_precision": 0.667}
    expected |= {"wrong_merges": 1, "wrongly_retired": 1, "stale": 1}
    assert {name: figures[name] for name in expected} == expected


def test_a_recording_follows_its_words_to_new_numbers(tmp_path):
    drafted = {"text": "Use rye.", "quotes": [{"entry": 2, "text": "go ahead"}]}
    note = {"note": 1, "title": "Flour", "claims": [1, 2], "summary": [{"text": "Rye, not wheat.", "claims": [1, 2]}]}
    recording = record(
        [
            (
                '\nConversation of today\n1 agent: "Shall I go ahead?"\n2* person: "go ahead"',
                {"claims": [drafted], "passing": [2]},
            ),
            (
                'Note 1\n1 (new): "Use rye."\n2 (new): "No wheat."',
                {"verdicts": [], "rewrites": [], "notes": [note]},
            ),
        ]
    )
    (tmp_path / "replies.json").write_text(json.dumps(recording))
    answer = Replay(tmp_path / "replies.json").answer

    shifted = answer('\nConversation of today\n1* person: "hi"\n2 agent: "Shall I go ahead?"\n3* person: "go ahead"')
    assert shifted["claims"][0]["quotes"] == [{"entry": 3, "text": "go ahead"}]
    assert shifted["passing"] == [3]
    assert answer('\nConversation of today\n1 person: "hi"')["claims"] == []
    assert answer('Note 4\n7 (new): "Use rye."')["notes"] == [
        {"note": 0, "title": "Flour", "claims": [7], "summary": []}
    ]
