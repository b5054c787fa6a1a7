"""The user's commands over claims: decide on the queued ones, and restore the deleted or superseded."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from kb_distill.claims import decisions
from kb_distill.claims.exchange import around
from kb_distill.claims.lookup import find_claim
from kb_distill.claims.queue import Item
from kb_distill.errors import UsageError
from kb_distill.ledger import changes, claims, conflicts, facts
from kb_distill.ledger.database import transaction
from kb_distill.pipeline import editing, write_notes
from kb_distill.records.claims import Claim
from kb_distill.text.templating import render
from kb_distill.vault.sharing.parts import DELETED, path_part
from kb_distill.vault.sync import Vanished
from kb_distill.workspace import Workspace


@contextmanager
def changing(workspace: Workspace, vanished: Vanished = "refuse") -> Iterator[None]:
    """One change to the ledger, after the user's edits and followed by the notes."""
    with editing(workspace, vanished):
        with transaction(workspace.db):
            yield
        write_notes(workspace)


def named_claim(workspace: Workspace, name: str) -> Claim:
    if claim := find_claim(workspace, name):
        return claim
    raise UsageError(f"No claim is called {name!r}.")


def review(workspace: Workspace, accept: list[str], reject: list[str], corrected: str | None = None) -> None:
    with changing(workspace):
        for name in accept:
            decisions.accept(workspace, named_claim(workspace, name), corrected)
        for claim in (named_claim(workspace, name) for name in reject):
            if claim.status == "active" and not conflicts.challenged_by(workspace.db, [claim.id]):
                decisions.reject(workspace, claim, "you rejected it")
            else:
                decisions.decline(workspace, claim)


def shown_item(workspace: Workspace, item: Item, number: int, count: int) -> str:
    db = workspace.db
    claim = item.claim
    exchange = around(db, item.evidence[-1]) if item.evidence else []
    return render(
        "review-item.txt",
        item=item,
        number=number,
        count=count,
        exchange=[entry for entry in exchange if not entry.saved],
        reason=changes.reasons(db, [claim.id]).get(claim.id),
    )


def gone(workspace: Workspace) -> list[Claim]:
    """What `restore` can bring back."""
    db = workspace.db
    judged_again = claims.by_id(db, changes.left_a_note(db)).values()
    return [*claims.with_status(db, "rejected", "superseded", "merged"), *judged_again]


def restore(workspace: Workspace, names: list[str], missing: bool) -> list[Claim]:
    with changing(workspace, "rewrite" if missing else "refuse"):
        restored = [claim for name in names for claim in _restorable(workspace, name)]
        for claim in restored:
            if claim.superseded_by:
                conflicts.add(workspace.db, claim.superseded_by, claim.id)
            decisions.bring_back(workspace, claim, "you restored it")
    return restored


def _restorable(workspace: Workspace, name: str) -> list[Claim]:
    """One claim, or those deleted from a note, which is known by its id or its former path."""
    db = workspace.db
    if claim := find_claim(workspace, name):
        found = [claim] if claim.status != "active" else []
    else:
        note_ids = {name, *(fact.of for fact in facts.having(db, path_part(_relative(workspace, name))))}
        ids = [fact.of for fact in facts.having(db, DELETED) if fact.value["note"] in note_ids]
        for mention in (f" from {name} (n-", f" ({name})"):  # how format 1 recorded it
            ids += claims.mentioned_in_events(db, mention)
        found = [claim for claim in claims.by_id(db, ids).values() if claim.status == "rejected"]
    if not found:
        raise UsageError(f"Nothing deleted or superseded is called {name!r}; `kb-distill restore` lists what is.")
    return found


def _relative(workspace: Workspace, name: str) -> str:
    path = Path(name).expanduser().absolute()
    return (path.relative_to(workspace.root) if path.is_relative_to(workspace.root) else Path(name)).as_posix()
