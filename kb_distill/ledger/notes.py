"""The files that we keep up, and what each held when last seen."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

import msgspec

from kb_distill.ledger.database import AMONG, Ledger, listed
from kb_distill.ledger.old_notes import from_format_1
from kb_distill.records.claims import Claim
from kb_distill.records.notes import FileState, Note, Sentence
from kb_distill.text.keys import text_key

RECORD_FORMAT = 2
NOT_A_PAGE = "id LIKE 'n-%'"  # not the index or the review queue
COUNT_ACTIVE = "SELECT count(*) FROM claims WHERE note = {} AND status = 'active'"
QUEUES_KEPT = 100  # versions of REVIEW.md, of which an editor may still hold one
RECORD = msgspec.msgpack.Decoder(Note)


class Listing(NamedTuple):
    id: str
    path: str
    project: str | None
    title: str
    signature: str | None
    claims: int
    archived: bool
    opening: str  # the first sentence of its summary
    theirs: bool

    @property
    def is_page(self) -> bool:
        """It is the index or the review queue."""
        return not self.id.startswith("n-")


def sentence(text: str, cited: Iterable[Claim]) -> Sentence:
    """A sentence for a note's summary, tied to these claims as they are worded now."""
    return Sentence(text, {claim.id: text_key(claim.text) for claim in cited})


def _select(db: Ledger, where: str, *values: object) -> list[Note]:
    chosen = f"SELECT id FROM notes WHERE {where}"  # from the index alone, which is far smaller than the records
    query = f"SELECT record, record_format, stale FROM notes WHERE id IN ({chosen}) ORDER BY path, id"
    found = []
    for record, record_format, stale in db.execute(query, values):
        note = RECORD.decode(record) if record_format == RECORD_FORMAT else from_format_1(record)
        note.stale = bool(stale)
        found.append(note)
    return found


def by_id(db: Ledger, ids: Iterable[str | None]) -> dict[str, Note]:
    return {note.id: note for note in _select(db, f"id {AMONG}", listed(list(ids)))}


def in_project(db: Ledger, project: str | None) -> list[Note]:
    return _select(db, f"project IS ? AND {NOT_A_PAGE}", project)


def every(db: Ledger) -> list[Note]:
    return _select(db, NOT_A_PAGE)


def stale(db: Ledger) -> list[Note]:
    return _select(db, f"stale AND {NOT_A_PAGE}")


def listing(db: Ledger) -> list[Listing]:
    """Every file, without the cost of its record."""
    rows = db.execute(f"SELECT {', '.join(Listing._fields)} FROM notes ORDER BY project, title, path")
    return list(map(Listing._make, rows))


def signatures(db: Ledger) -> list[tuple[str, str | None]]:
    """The path and last known state of each file in which the user's edits count."""
    return db.execute("SELECT path, signature FROM notes WHERE id != 'INDEX' AND path != ''").fetchall()


def has_claims(db: Ledger, note_id: str) -> bool:
    found = db.execute("SELECT 1 FROM claims WHERE note = ? AND status IN ('active', 'superseded')", (note_id,))
    return found.fetchone() is not None


def save(db: Ledger, notes: Iterable[Note]) -> None:
    for note in notes:
        if note.own_tags is not None:
            note.tags = note.own_tags
        row = {
            "id": note.id,
            "path": note.path,
            "project": note.project,
            "title": note.title,
            "signature": note.signature,
            "stale": note.stale,
            "theirs": note.theirs,
            "claims": db.execute(COUNT_ACTIVE.format("?"), (note.id,)).fetchone()[0] if note.signature else 0,
            "archived": note.archived,
            "opening": note.opening,
            "record": msgspec.msgpack.encode(note),
            "record_format": RECORD_FORMAT,
        }
        db.execute(f"REPLACE INTO notes ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", list(row.values()))


def recount(db: Ledger) -> None:
    """So that the brief counts right before the files have caught up."""
    count = COUNT_ACTIVE.format("notes.id")
    db.execute(f"UPDATE notes SET claims = ({count}) WHERE stale AND signature NOT NULL AND claims != ({count})")


def outdate(db: Ledger, ids: Collection[str | None]) -> None:
    db.execute(f"UPDATE notes SET stale = 1 WHERE id {AMONG}", (listed(ids),))


def release_strays(db: Ledger) -> None:
    """Claims that another machine put in a note that no longer exists find a new one."""
    strays = "SELECT DISTINCT note FROM claims WHERE note NOT NULL EXCEPT SELECT id FROM notes"
    db.execute(f"UPDATE claims SET note = NULL, placed = 0 WHERE note IN ({strays})")


def remember_queue(db: Ledger, shown: FileState) -> None:
    db.execute("REPLACE INTO queue_versions VALUES (?, ?)", (shown.rev, msgspec.msgpack.encode(shown)))
    db.execute("DELETE FROM queue_versions WHERE rowid <= (SELECT max(rowid) FROM queue_versions) - ?", (QUEUES_KEPT,))


def queue_shown(db: Ledger, rev: str) -> FileState | None:
    row = db.execute("SELECT shown FROM queue_versions WHERE rev = ?", (rev,)).fetchone()
    return msgspec.msgpack.decode(row[0], type=FileState) if row else None


def outdate_links_to(db: Ledger, ids: Iterable[str]) -> None:
    """Marks as stale the notes whose record mentions these, as a related note's does."""
    db.executemany("UPDATE notes SET stale = 1 WHERE instr(record, ?)", [(id_.encode(),) for id_ in ids])


def delete(db: Ledger, ids: Collection[str]) -> None:
    outdate_links_to(db, ids)
    db.execute(f"UPDATE claims SET note = NULL, placed = 0 WHERE note {AMONG}", (listed(ids),))
    db.execute(f"DELETE FROM notes WHERE id {AMONG}", (listed(ids),))
