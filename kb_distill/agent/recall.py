"""Finds claims by meaning and by exact words together."""

import math
import re
from typing import NamedTuple

import numpy as np

from kb_distill.agent.scope import current_project
from kb_distill.claims.export import Row, claim_rows
from kb_distill.ledger import caches, claims, notes, search
from kb_distill.ledger.search import Wording
from kb_distill.models.embedder import embedder, unpacked
from kb_distill.models.runtime import Floats
from kb_distill.models.vectors import vectors_for
from kb_distill.records.claims import Claim
from kb_distill.settings import MINILM
from kb_distill.text.dates import DAY
from kb_distill.text.terms import CJK, stem, terms, words
from kb_distill.workspace import Workspace

RELEVANT = 0.25  # cosine, with the credit for words added
RUNNER_UP = 0.55  # a share of the best relevance, which also suffices
WORDS, PHRASE = 0.3, 0.5  # the credit for all of the query's words, and for the query exactly as typed
RECENT, POPULAR, HERE = 0.03, 0.03, 0.1  # the most that each can add
STANDING = {"active": 0.0, "review": -0.05, "weak": -0.1}
HALF_LIFE = 90 * DAY
DUPLICATE = 0.9  # cosine
SHORTLIST, MOST_EMBEDDED_NOW = 100, 500


class Query(NamedTuple):
    text: str
    most: int = 5
    project: str | None = None
    tag: str | None = None
    weak: bool = False


def recall(workspace: Workspace, query: Query) -> list[Row]:
    db = workspace.db
    project = query.project and current_project(db, query.project)
    wordings = search.wordings(db, list(STANDING)[: 2 + query.weak], project)
    if query.tag:
        wordings = _tagged(workspace, wordings, query.tag)
    if not wordings or not query.text.strip():
        return []
    coverage, as_typed = _word_matches(query.text, [text for _, text, _ in wordings])
    vectors = _vectors(workspace, wordings, coverage + as_typed)
    meaning = vectors @ unpacked([embedder(workspace.settings.embedding_model)(query.text)])[0]
    if workspace.settings.embedding_model == MINILM and re.search(f"[{CJK}]", query.text):
        meaning *= coverage > 0  # it finds all text in a script that it cannot read alike
    # Any shared word is a sign that the notes touch the subject, but it takes most of them to lift a claim's rank.
    if (meaning + WORDS * coverage + PHRASE * as_typed).max() < RELEVANT:
        return []
    relevance, best = meaning + WORDS * coverage**2 + PHRASE * as_typed, dict[str, int]()
    least = min(RELEVANT, RUNNER_UP * relevance.max())
    for row in np.argsort(-relevance, kind="stable")[: SHORTLIST + 5 * query.most]:
        if relevance[row] >= least:
            best.setdefault(wordings[row][0], row)
    found, here = list(claims.by_id(db, best).values()), current_project(db)
    newest = max((claim.ts or 0 for claim in found), default=0)
    found.sort(key=lambda claim: -relevance[best[claim.id]] - _favour(claim, newest, here))
    chosen = _distinct(found, vectors[[best[claim.id] for claim in found]], query.most)
    search.count_recalls(db, [claim.id for claim in chosen])
    return claim_rows(db, chosen)


def _tagged(workspace: Workspace, wordings: list[Wording], tag: str) -> list[Wording]:
    db, wanted = workspace.db, tag.removeprefix("#").casefold()
    homes = [note.id for note in notes.every(db) if wanted in map(str.casefold, note.tags)]
    ids = {claim.id for note_id in homes for claim in claims.in_note(db, note_id)}
    return [wording for wording in wordings if wording[0] in ids]


def _word_matches(query: str, texts: list[str]) -> tuple[Floats, Floats]:
    """For each text, the share of the query's words in it, weighted by rarity; and 1 if it has the query as typed."""
    lowered, typed = [text.lower() for text in texts], " ".join(query.lower().split())
    coverage, as_typed, total = np.zeros(len(texts)), np.zeros(len(texts)), 0.0
    for start in sorted({_start(word) for word in words(query) if stem(word)}):
        hits = _rows_with(start, lowered, "")
        total += (weight := math.log(1 + len(texts) / (1 + len(hits))))
        coverage[hits] += weight
    if total or not typed.isalpha():
        as_typed[_rows_with(typed, lowered, "(?![a-z0-9])" * typed[-1].isalnum())] = 1
    return coverage / (total or 1), as_typed


def _start(word: str) -> str:
    """What a word shares with its stem, and so with its other forms."""
    return next(word[:end] for end in range(len(word), -1, -1) if stem(word).startswith(word[:end])) or word


def _rows_with(text: str, lowered: list[str], ending: str) -> list[int]:
    whole = "(?![a-z0-9])" if len(text) < 3 and text.isascii() and text.isalnum() else ending
    pattern = re.compile("(?<![a-z0-9])" * (text[0].isascii() and text[0].isalnum()) + re.escape(text) + whole)
    return [row for row, candidate in enumerate(lowered) if text in candidate and pattern.search(candidate)]


def _vectors(workspace: Workspace, wordings: list[Wording], credit: Floats) -> Floats:
    """Edited and weak claims have no vector until a query needs one; the likeliest get theirs now."""
    usable = caches.embedder(workspace.db) == workspace.settings.embedding_model
    stored = [row for row, (_, _, vector) in enumerate(wordings) if vector and usable]
    if len(stored) == len(wordings):
        return unpacked([vector for _, _, vector in wordings if vector])
    missing = sorted(set(range(len(wordings))).difference(stored), key=lambda row: -credit[row])[:MOST_EMBEDDED_NOW]
    fresh = vectors_for(workspace, [wordings[row][1] for row in missing])
    vectors = np.zeros((len(wordings), fresh.shape[1]), np.float32)
    vectors[missing] = fresh
    if stored:
        vectors[stored] = unpacked([wordings[row][2] or b"" for row in stored])
    return vectors


def _favour(claim: Claim, newest: float, here: str | None) -> float:
    recent = 0.5 ** ((newest - (claim.ts or newest)) / HALF_LIFE)
    popular = claim.recalls / (claim.recalls + 5)
    return float(
        STANDING[claim.status] + RECENT * recent + POPULAR * popular + HERE * (bool(here) and claim.project == here)
    )


def _distinct(ranked: list[Claim], vectors: Floats, most: int) -> list[Claim]:
    """Folds a claim into a better one that says the same, unless a number, a name or the project sets them apart."""

    def particulars(claim: Claim) -> object:
        found = terms(claim.text)
        return claim.project, set(found.numbers), set(found.names), found.scopes, found.values, found.negated

    kept: list[int] = []
    for row, claim in enumerate(ranked):
        alike = (other for other in kept if vectors[other] @ vectors[row] >= DUPLICATE)
        if len(kept) < most and all(particulars(ranked[other]) != particulars(claim) for other in alike):
            kept.append(row)
    return [ranked[row] for row in kept]
