"""The morning page: what changed, the notes with their sources, and how the runs are going."""

from collections import defaultdict
from typing import NamedTuple

from kb_distill.claims.queue import queued
from kb_distill.ledger import claims, notes, statements
from kb_distill.manage.overview import Report
from kb_distill.records.claims import Claim, Statement
from kb_distill.records.notes import Note
from kb_distill.text.templating import render
from kb_distill.vault import digest
from kb_distill.vault.footnotes import occasions
from kb_distill.workspace import Workspace

MOST_SOURCES = 6  # of a claim, the latest; `why` shows them all
MOST_QUEUED = 10


class Bullet(NamedTuple):
    claim: Claim
    sources: list[Statement]
    earlier_sources: int


class Shown(NamedTuple):
    note: Note
    summary: str
    bullets: list[Bullet]


def morning_page(workspace: Workspace, report: Report, trouble: str | None) -> str:
    db = workspace.db
    active = claims.with_status(db, "active")
    evidence = statements.evidence(db, [claim.id for claim in active])
    bullets = defaultdict(list)
    for claim in active:
        bullets[claim.note].append(_bullet(claim, evidence[claim.id]))
    projects = defaultdict(list)
    for note in sorted(notes.every(db), key=lambda note: (note.project or "", note.title.casefold())):
        if bullets[note.id] and not note.archived:
            summary = " ".join(sentence.text for sentence in note.summary)
            projects[note.project].append(Shown(note, summary, bullets[note.id]))
    return render(
        "report.html",
        report=report,
        trouble=trouble,
        today=workspace.clock(),
        digest=digest.latest(db),
        projects=projects,
        shown={shown.note.id for group in projects.values() for shown in group},
        queue=[_bullet(item.claim, item.evidence) for item in queued(db, MOST_QUEUED)[:MOST_QUEUED]],
        with_llm=workspace.settings.names_llm,
    )


def _bullet(claim: Claim, evidence: list[Statement]) -> Bullet:
    sources = [statement for occasion in occasions(evidence) for statement in occasion]
    return Bullet(claim, sources[-MOST_SOURCES:], earlier_sources=max(0, len(sources) - MOST_SOURCES))
