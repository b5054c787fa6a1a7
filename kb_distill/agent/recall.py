"""Finds claims by their text, their quotes, the question that they answer, and the title and summary of their note."""

import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from kb_distill.agent.lines import challenger_ids, newer_first
from kb_distill.agent.relevance import WordMatch, relevant
from kb_distill.agent.scope import current_project
from kb_distill.claims.comparing.comparison import difference
from kb_distill.ledger import caches, claims, notes, search
from kb_distill.ledger.database import Ledger
from kb_distill.ledger.search import Wording
from kb_distill.models.embedder import unpacked
from kb_distill.models.runtime import Floats
from kb_distill.models.vectors import vectors_for
from kb_distill.records.claims import Claim
from kb_distill.records.notes import Note
from kb_distill.text.dates import DAY
from kb_distill.text.keys import text_key
from kb_distill.workspace import Workspace

# These only settle near ties, beside cosines that run from 0 to 1.
RECENT, POPULAR, IMPORTANT, HERE = 0.03, 0.03, 0.03, 0.1  # the most that each can add
STANDING = {"active": 0.0, "review": -0.05, "weak": -0.1}
HALF_LIFE = 90 * DAY
OFTEN = 5  # recalls, which earn half of the credit for being popular
DUPLICATE = 0.9  # cosine
SHORTLIST = 100  # wordings that are ranked in full
SHORTLIST_PER_CLAIM = 5  # more for each claim that is asked for, since a claim has several
MOST_EMBEDDED_NOW = 500


class Query(NamedTuple):
    text: str
    most: int = 5
    project: str | None = None
    tag: str | None = None
    weak: bool = False
    logs: bool = False


def named_project(db: Ledger, query: Query) -> str | None:
    """None if the query names none, and so searches every project."""
    return current_project(db, query.project) if query.project else None


def recall(workspace: Workspace, query: Query) -> list[Claim]:
    db = workspace.db
    project = named_project(db, query)
    statuses = ["active", "review", "weak"] if query.weak else ["active", "review"]
    homes = {note.id: note for note in notes.every(db)}
    wordings = search.wordings(db, statuses, project) + search.questions(db, statuses, project)
    if query.tag:
        tagged = {note.id for note in homes.values() if has_tag(note.tags, query.tag)}
        wordings = [wording for wording in wordings if wording.note in tagged]
    if not wordings or not query.text.strip():
        return []
    texts = [wording.text for wording in wordings]
    around = surroundings([(wording.claim, wording.note) for wording in wordings], search.quotes(db), homes)
    match = WordMatch(query.text, texts, around)
    vectors = _vectors(workspace, wordings, match.credit)
    shortlist = SHORTLIST + SHORTLIST_PER_CLAIM * query.most
    relevance = relevant(workspace.settings.embedding_model, query.text, texts, vectors, match, shortlist)
    best_row: dict[str, int] = {}
    for row in relevance:
        best_row.setdefault(wordings[row].claim, row)
    found = list(claims.by_id(db, best_row).values())
    here = current_project(db)
    newest = max((claim.ts or 0 for claim in found), default=0)
    found.sort(key=lambda claim: -relevance[best_row[claim.id]] - _favour(claim, newest, here))
    distinct = _distinct(found, vectors[[best_row[claim.id] for claim in found]], query.most)
    chosen = _with_replacements(db, distinct, {wording.claim for wording in wordings})[: query.most]
    search.count_recalls(db, [claim.id for claim in chosen])
    return chosen


def has_tag(tags: list[str], wanted: str) -> bool:
    return wanted.removeprefix("#").casefold() in (tag.removeprefix("#").casefold() for tag in tags)


def surroundings(placed: list[tuple[str, str | None]], quotes: dict[str, str], homes: dict[str, Note]) -> list[str]:
    """For each claim's id and note: the note's title, the sentences of its summary that cite it, and its quotes."""
    summaries = defaultdict[str, str](str)
    for sentence in (sentence for note in homes.values() if not note.own_summary for sentence in note.summary):
        for claim_id in sentence.claims:
            summaries[claim_id] += f"{sentence.text}\n"
    titles: dict[str | None, str] = {note.id: note.title for note in homes.values()}
    return [f"{titles.get(note, '')}\n{summaries.get(id_, '')}{quotes.get(id_, '')}" for id_, note in placed]


def _vectors(workspace: Workspace, wordings: list[Wording], credit: Floats) -> Floats:
    """Questions, and edited and weak claims, have no vector until a query needs one; the likeliest get theirs now."""
    model = workspace.settings.embedding_model
    usable = caches.embedder(workspace.db) == model
    keys = {row: text_key(wording.text) for row, wording in enumerate(wordings) if not wording.vector}
    cached = caches.vectors(workspace.db, model, list(keys.values()))
    found = [wording.vector or cached.get(keys[row]) for row, wording in enumerate(wordings)]
    stored = {row: vector for row, vector in enumerate(found) if vector and usable}
    if len(stored) == len(wordings):
        return unpacked(list(stored.values()))
    lacking = [row for row in range(len(wordings)) if row not in stored]
    missing = sorted(lacking, key=lambda row: -credit[row])[:MOST_EMBEDDED_NOW]
    fresh = vectors_for(workspace, [wordings[row].text for row in missing])
    vectors = np.zeros((len(wordings), fresh.shape[1]), np.float32)
    vectors[missing] = fresh
    if stored:
        vectors[list(stored)] = unpacked(list(stored.values()))
    return vectors


def _favour(claim: Claim, newest: float, here: str | None) -> float:
    favour = STANDING[claim.status]
    favour += RECENT * math.pow(0.5, (newest - (claim.ts or newest)) / HALF_LIFE)
    favour += POPULAR * claim.recalls / (claim.recalls + OFTEN)
    if claim.importance == "high" or claim.pinned:
        favour += IMPORTANT
    if here and (claim.project == here or claim.scope == "everywhere"):
        favour += HERE
    return favour


def _distinct(ranked: list[Claim], vectors: Floats, most: int) -> list[Claim]:
    """Folds a claim into a better one of its project that says the same."""
    kept: list[int] = []
    for row, claim in enumerate(ranked):
        if len(kept) == most:
            break
        alike = (ranked[other] for other in kept if vectors[other] @ vectors[row] >= DUPLICATE)
        if all(other.project != claim.project or difference(other.text, claim.text) for other in alike):
            kept.append(row)
    return [ranked[row] for row in kept]


def _with_replacements(db: Ledger, ranked: list[Claim], in_reach: set[str]) -> list[Claim]:
    """A claim that may be outdated comes after the one that says otherwise, even if only it matched the query."""
    newer = in_reach.intersection(challenger_ids(db, ranked))
    return newer_first(db, ranked, claims.by_id(db, newer))
