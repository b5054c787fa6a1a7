"""The geometry of the HTML report: where each bar, point and label goes."""

from typing import NamedTuple

import numpy as np

from kb_distill.ledger import claims, notes, statements
from kb_distill.ledger.notes import Listing
from kb_distill.manage.overview import Report
from kb_distill.models.embedder import unit
from kb_distill.models.vectors import vectors_for
from kb_distill.text.templating import render
from kb_distill.workspace import Workspace

MAP_WIDTH, MAP_HEIGHT, MARGIN = 760, 440, 30
MOST_ON_MAP, COLOURS = 150, 6
CHARACTER_WIDTH, LINE_HEIGHT = 6.4, 14


class Bubble(NamedTuple):
    note: Listing
    x: float
    y: float
    radius: float
    labelled: bool


def html_report(workspace: Workspace, report: Report) -> str:
    listing = sorted((note for note in notes.listing(workspace.db) if note.claims), key=lambda note: -note.claims)
    shown = listing[:MOST_ON_MAP]
    projects = list(dict.fromkeys(note.project for note in shown))
    return render(
        "report.html",
        report=report,
        bubbles=_bubbles(workspace, shown) if shown else [],
        notes=len(listing),
        colours={project: min(number, COLOURS) for number, project in enumerate(projects)},
        width=MAP_WIDTH,
        height=MAP_HEIGHT,
    )


def _bubbles(workspace: Workspace, shown: list[Listing]) -> list[Bubble]:
    """Notes on like subjects lie together: their two principal components, spread evenly by rank."""
    centres = np.array([_centre(workspace, note) for note in shown])
    centres -= centres.mean(axis=0)
    components = centres @ np.linalg.svd(centres, full_matrices=len(shown) < 2)[2][:2].T
    ranks = (components.argsort(axis=0).argsort(axis=0) + 0.5) / len(shown)
    points = MARGIN + ranks * (MAP_WIDTH - 2 * MARGIN, MAP_HEIGHT - 2 * MARGIN)
    radii = [3 + 2.2 * note.claims**0.5 for note in shown]
    taken = [(x - r, y - r, x + r, y + r) for (x, y), r in zip(points, radii, strict=True)]
    bubbles = []
    for note, (x, y), radius in zip(shown, points, radii, strict=True):
        half = len(note.title) * CHARACTER_WIDTH / 2
        left, top, right, bottom = x - half, y + radius + 1, x + half, y + radius + LINE_HEIGHT
        free = all(right < a or left > c or bottom < b or top > d for a, b, c, d in taken)
        if labelled := free and left > 0 and right < MAP_WIDTH:
            taken.append((left, top, right, bottom))
        bubbles.append(Bubble(note, round(x, 1), round(y, 1), round(radius, 1), labelled))
    return bubbles


def _centre(workspace: Workspace, note: Listing) -> list[float]:
    held = claims.in_note(workspace.db, note.id)
    evidence = statements.evidence(workspace.db, [claim.id for claim in held])
    texts = [next((s.text for s in evidence[claim.id]), claim.text) for claim in held] or [note.title]
    return list(unit(vectors_for(workspace, texts).sum(axis=0)))
