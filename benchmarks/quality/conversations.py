"""Scores labelled conversations. Each author has a folder of transcripts, and gets a notes folder of their own."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks.quality.measures import Figures, count, grouping_f1, ratio, share
from benchmarks.quality.notes import Notes, Program, Row, read_rows

LONGEST_CLAIM = 400  # characters; a text of any length would sooner or later hold every key word


@dataclass(eq=False)
class Fact:
    """A label, and what became of it."""

    label: Row
    note: Path | None = None  # where an active claim matches it
    queued: bool = False
    in_brief: bool = False
    recalled: bool = False

    @property
    def is_current(self) -> bool:
        return not self.label["replaced_by"]

    @property
    def is_must(self) -> bool:
        return self.is_current and self.label["grade"] == "must"

    def is_worded_in(self, text: str) -> bool:
        has_keys = all(any(key in text.lower() for key in group) for group in self.label["keys"])
        return has_keys and len(text) <= LONGEST_CLAIM

    def was_said_in(self, files: set[str]) -> bool:
        return any(Path(source["file"]).name in files for source in self.label["sources"])


@dataclass
class Outcome:
    """Of all authors together."""

    facts: list[Fact] = field(default_factory=list)
    matches: list[frozenset[Fact]] = field(default_factory=list)  # for each active claim
    reports: list[Row] = field(default_factory=list)
    conversations: int = 0
    in_review: int = 0


def score(folder: Path, program: Program, out: Path, options: Sequence[str], authors: Sequence[str] = ()) -> Figures:
    labels = read_rows(folder / "facts.jsonl")
    outcome = Outcome()
    for author in authors or sorted({label["set"] for label in labels}):
        notes = Notes(program, out / author)
        outcome.reports.append(notes.run(folder / author, options))
        outcome.conversations += len(list((folder / author).iterdir()))
        _compare(notes, [Fact(label) for label in labels if label["set"] == author], outcome)
    return _figures(outcome)


def _compare(notes: Notes, facts: list[Fact], outcome: Outcome) -> None:
    file_of = {row["id"]: Path(row["file"]).name for row in notes.export("observations")}
    claims = notes.export("claims")
    matches = {}
    for claim in claims:
        files = {file_of[observation] for observation in claim["evidence"]}
        matches[claim["id"]] = frozenset(f for f in facts if f.is_worded_in(claim["text"]) and f.was_said_in(files))

    active = [claim for claim in claims if claim["status"] == "active"]
    for claim in active:
        outcome.matches.append(matches[claim["id"]])
        for fact in matches[claim["id"]]:
            fact.note = notes.folder / claim["note"]
    for claim in claims:
        if claim["status"] == "review":
            outcome.in_review += 1
            for fact in matches[claim["id"]]:
                fact.queued = True

    projects = Counter(claim["project"] for claim in active if claim["project"])
    brief = notes.brief(max(projects, key=projects.get, default=None))
    for fact in facts:
        if fact.is_must:
            fact.in_brief = any(fact.is_worded_in(line) for line in brief)
            fact.recalled = any(fact in matches.get(hit, ()) for hit in notes.top_five(fact.label["question"]))
    outcome.facts += facts


def _figures(outcome: Outcome) -> Figures:
    must = [fact for fact in outcome.facts if fact.is_must]
    true = [facts for facts in outcome.matches if any(fact.is_current for fact in facts)]
    tokens = sum(report["llm_tokens"] for report in outcome.reports)
    return {
        "must_kept": share(fact.note for fact in must),
        "must_kept_with_review": share(fact.note or fact.queued for fact in must),
        "own_must_kept": share(fact.note for fact in must if fact.label["speaker"] == "person"),
        "facts_kept": share(fact.note for fact in outcome.facts if fact.is_current),
        "matched": ratio(len(true), len(outcome.matches)),
        "repeats": ratio(len(true) - len(set(true)), len(true)),
        "stale": count(outcome.matches) - len(true),
        "note_f1": grouping_f1(
            [((fact.label["set"], fact.label["subject"]), fact.note) for fact in outcome.facts if fact.note]
        ),
        "must_in_brief": share(fact.in_brief for fact in must),
        "recall_at_5": share(fact.recalled for fact in must),
        "tokens_per_conversation": round(ratio(tokens, outcome.conversations)),
        "claims": len(outcome.matches),
        "in_review": outcome.in_review,
        "llm_calls": sum(report["llm_calls"] for report in outcome.reports),
        "awaiting_llm": sum(report["awaiting_llm"] for report in outcome.reports),
    }
