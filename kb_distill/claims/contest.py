"""What becomes of two claims that may not both hold: the later retires the earlier, or both stay, flagged."""

from typing import NamedTuple

from kb_distill.claims import decisions, status
from kb_distill.claims.book import Book
from kb_distill.claims.comparing.relation import Relation
from kb_distill.ledger import claims, conflicts
from kb_distill.records.claims import Claim, Statement
from kb_distill.text.changes import announces_change
from kb_distill.workspace import Workspace

TRUST = {"prompt": 2, "manual": 2, "turn": 1, "tool": 0}
OWN_WORD = max(TRUST.values())


class Rival(NamedTuple):
    """A claim that a new statement goes against."""

    claim: Claim
    relation: Relation
    is_later: bool  # than the statement


def is_later(ts: float | None, other: float | None) -> bool:
    return ts is not None and other is not None and ts > other


def in_time_order(a: Claim, b: Claim) -> tuple[Claim, Claim]:
    """As given, unless the first is known to be the later."""
    return (b, a) if is_later(a.ts, b.ts) else (a, b)


def challenge(workspace: Workspace, book: Book, statement: Statement, claim: Claim, rival: Rival) -> None:
    """Sets the claim that a new statement made or joined against a rival."""
    other, found = rival.claim, rival.relation
    in_one_breath = any(said.observation == statement.observation for said in book.evidence(other))
    is_hearsay = not statement.vouched and (statement.speaker in ("pasted", "tool") or found.guessed)
    if other is claim or in_one_breath or (is_hearsay and not statement.curated):
        return
    if rival.is_later:
        contest(workspace, book, claim, other, found)
        return
    is_sure = found.kind == "replaces" and may_overrule(statement, book.evidence(other))
    if other.status == "active" and claim.decided_by == "model":
        _raise_challenger(workspace, claim, other, is_sure)
    if claim.status in ("active", "review"):
        contest(workspace, book, other, claim, found if is_sure else Relation("conflicts", found.reason))


def _raise_challenger(workspace: Workspace, claim: Claim, other: Claim, is_sure: bool) -> None:
    """What overturns knowledge matters as much as that did, however casually it was said."""
    if is_sure and claim.status in ("weak", "review") and not other.pinned:
        claim.vouched = True
        status.change(workspace, claim, "active", f"it gives a later value for {other.id}")
    elif claim.status == "weak" and not claim.queued_at:
        status.change(workspace, claim, "review", f"it may overturn {other.id}")


def contest(workspace: Workspace, book: Book, older: Claim, newer: Claim, found: Relation) -> None:
    if is_later(older.ts, newer.ts):  # it has been stated again since, which the relation knows nothing of
        older, newer, found = newer, older, Relation("conflicts", found.reason)
    if newer.pinned and newer.decided_by == "user" and not older.pinned:
        older, newer = newer, older
    if older.status not in ("active", "review") or newer.status not in ("active", "review", "superseded"):
        return
    if older.pinned:
        _defer_to_user(workspace, book, older, newer)
    elif found.kind == "replaces" and _may_retire(book, older, newer):
        _retire(workspace, older, newer, found.reason)
        return
    challenger = book.successor(newer) or newer
    if challenger is not older and challenger.status in ("active", "review"):
        flag(workspace, challenger, older, found.reason)


def flag(workspace: Workspace, newer: Claim, older: Claim, why: str) -> None:
    """Once for each pair, so that the user's answer "both hold" stands. A flag the other way is turned round."""
    db = workspace.db
    is_turned = conflicts.drop(db, older.id, newer.id)
    history = [what for _, what in claims.events(db, newer.id) if older.id in what]
    if not is_turned and history and history[-1].startswith(("may replace", "may be replaced")):
        return
    conflicts.add(db, newer.id, older.id)
    status.record(workspace, newer, f"may replace {older.id}: {why}")
    status.record(workspace, older, f"may be replaced by {newer.id}: {why}")


def may_overrule(statement: Statement, evidence: list[Statement]) -> bool:
    """The agent's word replaces the user's only where it reports a change."""
    standing = max((TRUST[said.source] for said in evidence), default=OWN_WORD)
    is_believed = statement.vouched or statement.curated
    return is_believed and (TRUST[statement.source] >= standing or announces_change(statement.text))


def _may_retire(book: Book, older: Claim, newer: Claim) -> bool:
    if newer.status == "review" or not newer.vouched:
        return False
    if not is_later(newer.ts, older.ts) and not announces_change(newer.text):
        return False
    said = book.evidence(newer)
    return not said or any(may_overrule(statement, book.evidence(older)) for statement in said)


def _defer_to_user(workspace: Workspace, book: Book, pinned: Claim, newer: Claim) -> None:
    is_fresh = newer.status == "active" and newer.decided_by == "model" and len(book.evidence(newer)) <= 1
    if is_fresh and not newer.pinned:
        status.change(workspace, newer, "review", f"it contradicts your own {pinned.id}")


def _retire(workspace: Workspace, older: Claim, newer: Claim, why: str) -> None:
    conflicts.drop(workspace.db, older.id, newer.id)
    if older.status == "review":  # it was never in a note, so it is no history
        status.change(workspace, older, "weak", f"replaced by {newer.id}: {why}")
    else:
        decisions.supersede(workspace, older, newer, why)
    claims.save(workspace.db, [newer])
