"""Turns the bullets that the user added, reworded or moved into changes in the ledger."""

from kb_distill.claims import decisions, status
from kb_distill.ledger import claims, conflicts, facts, marks
from kb_distill.records.claims import Claim
from kb_distill.text.keys import digest, text_key
from kb_distill.vault.document import KIND_OF_SECTION, SECTIONS, Block, wording_key
from kb_distill.vault.reading import Reading
from kb_distill.vault.sharing import git
from kb_distill.vault.sharing.parts import FORGOTTEN
from kb_distill.workspace import Workspace


def apply_bullets(workspace: Workspace, reading: Reading, base: dict[str, int], bullets: dict[str, Block]) -> None:
    for claim_id, bullet in bullets.items():
        claim = claims.by_id(workspace.db, [claim_id]).get(claim_id)
        if claim and reading.showed(claim_id, bullet) and not _is_reshaped(reading, claim, bullet):
            continue
        if _is_forgotten(workspace, claim_id, bullet):
            footnotes = reading.file.document.footnotes  # those that it cites count as ours, so they go with it
            reading.note.shown.generated += [footnotes[label].key for label in bullet.references if label in footnotes]
        elif not claim:
            _add(workspace, reading, claim_id, bullet)
        elif claim_id in base or _arrives(workspace, reading, claim):
            _revise(workspace, reading, claim, bullet, base.get(claim_id))


def _is_reshaped(reading: Reading, claim: Claim, bullet: Block) -> bool:
    return _has_new_kind(reading, claim, bullet) or _is_customised(reading, claim, bullet)


def _has_new_kind(reading: Reading, claim: Claim, bullet: Block) -> bool:
    kind = KIND_OF_SECTION.get(bullet.section)
    unmoved = (None, claim.kind, *(base.kinds.get(claim.id) for base in reading.bases))
    return kind not in unmoved and not reading.file.tangled


def _is_customised(reading: Reading, claim: Claim, bullet: Block) -> bool:
    """The user has hung text under it, which a new wording or a move would part it from."""
    may_pin = claim.status == "active" and not claim.pinned and not reading.file.tangled and not reading.note.theirs
    return may_pin and reading.file.document.is_customised(bullet)


def _is_forgotten(workspace: Workspace, claim_id: str, bullet: Block) -> bool:
    """A forgotten bullet can come back with an old copy of the file. The next write removes it."""
    db = workspace.db
    if bullet.id:
        marked = marks.find(db, [text_key(bullet.text)]) and not claims.by_id(db, [claim_id])
        return bool(marked or facts.value(db, bullet.id, FORGOTTEN))
    return bool(facts.value(db, claim_id, FORGOTTEN))


def _add(workspace: Workspace, reading: Reading, claim_id: str, bullet: Block) -> None:
    db = workspace.db
    note = reading.note
    as_written = reading.showed(claim_id, bullet)
    if (as_written and reading.known) or (bullet.id != claim_id and _is_leftover(workspace, reading, bullet)):
        return  # the file has yet to follow the ledger
    claim = Claim(
        id=claim_id,
        text=bullet.text,
        kind=KIND_OF_SECTION.get(bullet.section, "discovery"),
        project=note.project,
        status="active",
        score=1.0,
        note=note.id,
        scope="everywhere" if note.everywhere else "project",
        created_at=workspace.opened_at,
    )
    if as_written and not marks.find(db, [digest(claim_id)]):
        status.record(workspace, claim, "recovered from its note")
        return
    claim.pinned = claim.placed = True
    claim.worded_by = "user"
    claim.speaker = "person"
    decisions.bring_back(workspace, claim, "you added it")
    if bullet.id and bullet.id != claim_id and bullet.id in reading.bases[0].claims and not reading.current:
        conflicts.add(db, claim_id, bullet.id)  # git may have kept a bullet beside its own edit


def _is_leftover(workspace: Workspace, reading: Reading, bullet: Block) -> bool:
    """A merge has kept two lines for one claim, and this one says nothing new."""
    original = claims.by_id(workspace.db, [bullet.id]).get(bullet.id or "")
    if not original or not any(original.id in base.claims for base in reading.bases):
        return False
    key = wording_key(bullet.text)
    return (
        reading.showed(original.id, bullet) or key == wording_key(original.text) or _once_read(workspace, original, key)
    )


def _once_read(workspace: Workspace, claim: Claim, key: int) -> bool:
    wording = facts.find(workspace.db, claim.id, "wording")
    return bool(wording and key in wording.earlier)


def _arrives(workspace: Workspace, reading: Reading, claim: Claim) -> bool:
    """Returns whether the user has put it here."""
    note = reading.note
    if claim.status != "active" and not reading.current:
        return False  # they did so in an older version, and have since undone it
    if claim.status != "active" and claim.note == note.id and git.has_merged_since(workspace, note.signature):
        return False  # git's union keeps a deleted line that stands next to another machine's change
    if (claim.note, claim.status) != (note.id, "active"):
        claim.note, claim.placed = note.id, True
        claim.scope = "everywhere" if note.everywhere else "project"
        if not (note.everywhere or note.theirs):
            claim.project = note.project
        decisions.bring_back(workspace, claim, f"you put it in {reading.file.path}")
    return True


def _revise(workspace: Workspace, reading: Reading, claim: Claim, bullet: Block, was: int | None) -> None:
    """`was` is the key of its wording in the version that the user edited."""
    if _has_new_kind(reading, claim, bullet):
        claim.kind = KIND_OF_SECTION[bullet.section]
        status.record(workspace, claim, f"you filed it under {SECTIONS[claim.kind]}")
    key = wording_key(bullet.text)
    standing = wording_key(claim.text)
    read_before = not reading.current and was != standing and _once_read(workspace, claim, key)
    reworded = key not in (was, standing) and not read_before
    if reworded or _is_customised(reading, claim, bullet):
        if claim.superseded_by:
            conflicts.add(workspace.db, claim.superseded_by, claim.id)
        if not (claim.placed and claim.note):
            claim.note, claim.placed = reading.note.id, True
        decisions.reword(workspace, claim, bullet.text if reworded else claim.text)
