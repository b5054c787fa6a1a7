"""The morning's digest: the bullets that were new, changed or gone on the last day on which any were."""

import time
from collections import defaultdict
from typing import NamedTuple

from kb_distill.ledger import changes, claims, notes
from kb_distill.ledger.changes import Change
from kb_distill.ledger.database import Ledger
from kb_distill.ledger.notes import Listing
from kb_distill.records.claims import Claim
from kb_distill.records.notes import Note
from kb_distill.vault.document import wording_key
from kb_distill.workspace import Workspace

MOST_LISTED = 30  # of each sort, which is about a minute's reading
# What the user deleted is not shown to them again.
STATUSES = {"new": ["active"], "changed": ["active"], "gone": ["superseded", "merged", "review", "weak"]}


class Item(NamedTuple):
    claim: Claim
    note: Listing | None
    reason: str  # why it is gone


class Digest(NamedTuple):
    day: str  # empty if there is nothing to tell
    new: list[Item]
    changed: list[Item]
    gone: list[Item]
    more: int  # changes that are not listed


def latest(db: Ledger, most: int = MOST_LISTED) -> Digest:
    listing = {note.id: note for note in notes.listing(db)}
    day = ""
    more = 0
    items: dict[str, list[Item]] = {}
    for what, statuses in STATUSES.items():
        found, count = changes.of_last_day(db, what, statuses, most)
        ids = [change.claim for change in found]
        known = claims.by_id(db, ids)
        reasons = changes.reasons(db, ids) if what == "gone" else {}
        items[what] = []
        for change in found:
            claim = known[change.claim]
            day = change.day
            note = listing.get(claim.note or change.note or "")
            items[what].append(Item(claim=claim, note=note, reason=reasons.get(claim.id, "")))
        items[what].sort(key=lambda item: item.note.path if item.note else "")
        more += count - len(found)
    return Digest(day=day, new=items["new"], changed=items["changed"], gone=items["gone"], more=more)


def by_note(digest: Digest) -> list[tuple[Listing | None, list[tuple[str, Item]]]]:
    """Each item with the word for what happened to it."""
    grouped = defaultdict(list)
    for what, items in (("New", digest.new), ("Changed", digest.changed), ("Gone", digest.gone)):
        for item in items:
            grouped[item.note].append((what, item))
    return sorted(grouped.items(), key=lambda group: (group[0] is None, group[0].path if group[0] else ""))


def record_changes(workspace: Workspace, stale: list[Note]) -> None:
    """Records how these files are about to change. A bullet that only moves to another note is no news."""
    db = workspace.db
    today = time.strftime("%Y-%m-%d", time.localtime(workspace.clock()))
    before = {claim_id: key for note in stale for claim_id, key in note.shown.claims.items()}
    homes = {claim_id: note.id for note in stale for claim_id in note.shown.claims}
    involved = claims.by_id(db, before) | {claim.id: claim for note in stale for claim in claims.in_note(db, note.id)}
    recorded = changes.of_claims(db, involved)
    news = []
    for claim in involved.values():
        last = recorded.get(claim.id)
        wording = wording_key(claim.text) if claim.status == "active" else None
        if wording == before.get(claim.id) or (last and last.wording == wording):
            continue
        if wording is None:
            if claim.status in STATUSES["gone"]:
                news.append(Change(claim=claim.id, day=today, what="gone", wording=None, note=homes[claim.id]))
        elif claim.id not in before or (last and last.what == "new" and last.day == today):
            news.append(Change(claim=claim.id, day=today, what="new", wording=wording, note=claim.note))
        else:
            news.append(Change(claim=claim.id, day=today, what="changed", wording=wording, note=claim.note))
    changes.save(db, news)
