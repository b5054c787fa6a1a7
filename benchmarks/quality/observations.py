"""Scores a labelled log of observations: by its lines, by the facts that they state, or by their groups."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.metrics import average_precision_score

from benchmarks.quality.measures import Figures, count, grouping_f1, ratio, share
from benchmarks.quality.notes import Notes, Program, Row, read_rows

STEM = 4  # letters. Crude on purpose: the product's own comparison of words must not judge the product.
FEW_WORDS = 6  # a claim this short need share only one word with its fact, and any other two


class Facts:
    def __init__(self, rows: list[Row], labels: list[Row]) -> None:
        self.by_name = {row["fact"]: row for row in rows}
        self.of_line = {label["id"]: label["fact"] for label in labels if label["label"] == "signal"}
        self.reversed = {row["supersedes"] for row in rows if row["supersedes"]}
        self.current = self.by_name.keys() - self.reversed

    def cited_by(self, claim: Row) -> list[str]:
        return [self.of_line[line] for line in claim["lines"] if line in self.of_line]

    def stated_by(self, claim: Row) -> str | None:
        cited = self.cited_by(claim)
        if not cited or len(cited) < len(claim["lines"]) / 2:
            return None
        words = _stems(claim["text"])
        shared = {name: len(words & _stems(self.by_name[name]["text"])) for name in cited}
        closest = max(sorted(shared), key=lambda name: (shared[name], name in self.current))
        needed = 1 if len(words) <= FEW_WORDS else 2
        return closest if shared[closest] >= needed else None

    def first_version(self, name: str) -> str:
        while self.by_name[name]["supersedes"]:
            name = self.by_name[name]["supersedes"]
        return name


@dataclass
class Statement:
    """A claim that states a fact."""

    claim: Row
    fact: str


def score(folder: Path, program: Program, out: Path, options: Sequence[str]) -> Figures:
    notes = Notes(program, out)
    report = notes.run(folder / "observations.jsonl", options)
    observations = notes.export("observations")
    line_of = {row["id"]: str(row["ref"]) for row in observations}
    claims = [claim | {"lines": [line_of[cited] for cited in claim["evidence"]]} for claim in notes.export("claims")]
    labels = read_rows(folder / "labels.jsonl")

    figures = _of_groups(labels, claims) if "group" in labels[0] else _of_lines(labels, observations)
    if (folder / "facts.jsonl").exists():
        figures |= _of_facts(Facts(read_rows(folder / "facts.jsonl"), labels), claims, notes)
    return figures | {
        "claims": count(claim["status"] == "active" for claim in claims),
        "in_review": count(claim["status"] == "review" for claim in claims),
        "llm_calls": report["llm_calls"],
        "llm_tokens": report["llm_tokens"],
        "awaiting_llm": report["awaiting_llm"],
    }


def _of_groups(labels: list[Row], claims: list[Row]) -> Figures:
    """A line that reached no note counts as a note of its own."""
    note_of = {line: claim["note"] for claim in claims if claim["note"] for line in claim["lines"]}
    return {"note_f1": grouping_f1([(label["group"], note_of.get(label["id"], label["id"])) for label in labels])}


def _of_lines(labels: list[Row], observations: list[Row]) -> Figures:
    is_signal = {label["id"]: label["label"] == "signal" for label in labels if label["label"] != "unsure"}
    fate = {str(row["ref"]): row["fate"] for row in observations}
    scores = {str(row["ref"]): row["score"] for row in observations}
    signal = [line for line in is_signal if is_signal[line]]
    ranking = average_precision_score(list(is_signal.values()), [scores.get(line) or 0 for line in is_signal])
    return {
        "line_precision": share(is_signal[line] for line in is_signal if fate.get(line) == "signal"),
        "line_recall": share(fate.get(line) == "signal" for line in signal),
        "line_recall_with_review": share(fate.get(line) in ("signal", "review") for line in signal),
        "line_ap": round(float(ranking), 3),
    }


def _of_facts(facts: Facts, claims: list[Row], notes: Notes) -> Figures:
    statements = {claim["id"]: Statement(claim, fact) for claim in claims if (fact := facts.stated_by(claim))}
    active = [claim for claim in claims if claim["status"] == "active"]
    true = [statements[claim["id"]] for claim in active if claim["id"] in statements]
    kept = {statement.fact for statement in true}
    queued = {s.fact for s in statements.values() if s.claim["status"] == "review"}
    retired = {s.fact for s in statements.values() if s.claim["status"] == "superseded"}

    def is_flagged(statement: Statement) -> bool:
        """Whether it is marked as conflicting with another version of its fact."""
        rivals = [statements[other].fact for other in statement.claim["conflicts_with"] if other in statements]
        return facts.first_version(statement.fact) in map(facts.first_version, rivals)

    def is_recalled(name: str) -> bool:
        hits = notes.top_five(facts.by_name[name]["query"])
        return any(statements[hit].fact == name for hit in hits & statements.keys())

    note_of: dict[str, str] = {}
    for statement in true:
        note_of.setdefault(statement.fact, statement.claim["note"])
    return {
        "facts_kept": share(name in kept for name in facts.current),
        "facts_kept_with_review": share(name in kept | queued for name in facts.current),
        "claim_precision": ratio(len(true), len(active)),
        "claims_per_fact": ratio(len(true), len(kept)),
        "wrong_merges": count(len(set(map(facts.first_version, facts.cited_by(claim)))) > 1 for claim in active),
        "wrongly_retired": len((facts.current & retired) - kept - queued),
        "stale": len({s.fact for s in true if s.fact in facts.reversed and not is_flagged(s)}),
        "note_f1": grouping_f1([(facts.by_name[name]["theme"], note) for name, note in note_of.items()]),
        # In a fixed order, because `recall` slightly favours what it has given before.
        "recall_at_5": share(map(is_recalled, sorted(facts.current))),
    }


def _stems(text: str) -> set[str]:
    words = re.findall(r"[^\W_]+", text.lower())
    return {word[:STEM] for word in words if word.isdigit() or (len(word) > 2 and word not in ENGLISH_STOP_WORDS)}
