"""The ledger's side of the shared log: the facts that hold, and what has yet to become one."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import msgspec

from kb_distill.ledger.database import AMONG, Ledger, listed
from kb_distill.records.facts import Fact

LINE = msgspec.json.Decoder(Fact)
Known = defaultdict[str, dict[str, Fact]]  # by subject, then by part


class Position(NamedTuple):
    """How much of a machine's file has been read."""

    signature: str | None
    size: int
    checksum: int


def about(db: Ledger, subjects: Iterable[str]) -> Known:
    known: Known = defaultdict(dict)
    for (line,) in db.execute(f"SELECT line FROM facts WHERE subject {AMONG}", (listed(list(subjects)),)):
        fact = LINE.decode(line)
        known[fact.of][fact.part] = fact
    return known


def find(db: Ledger, subject: str, part: str) -> Fact | None:
    row = db.execute("SELECT line FROM facts WHERE subject = ? AND part = ?", (subject, part)).fetchone()
    return LINE.decode(row[0]) if row else None


def value(db: Ledger, subject: str, part: str) -> Any:
    fact = find(db, subject, part)
    return fact.value if fact else None


def having(db: Ledger, part: str) -> list[Fact]:
    return [LINE.decode(line) for (line,) in db.execute("SELECT line FROM facts WHERE part = ?", (part,))]


def where_sent(db: Ledger, *, sent: bool) -> list[Fact]:
    rows = db.execute(f"SELECT line FROM facts WHERE {'sent' if sent else 'NOT sent'} ORDER BY subject, part")
    return [LINE.decode(line) for (line,) in rows]


def save(db: Ledger, facts: Iterable[Fact], sent: bool) -> None:
    rows = [(fact.of, fact.part, msgspec.json.encode(fact), sent) for fact in facts]
    db.executemany("REPLACE INTO facts VALUES (?, ?, ?, ?)", rows)


def state(db: Ledger, subject: str, part: str, new_value: object) -> None:
    """Records a fact that no other table holds."""
    old = find(db, subject, part)
    if not old or old.value != new_value:
        save(db, [Fact(of=subject, part=part, value=new_value, changes=old.changes + 1 if old else 1)], sent=False)


def delete(db: Ledger, facts: Iterable[Fact]) -> None:
    db.executemany("DELETE FROM facts WHERE subject = ? AND part = ?", [(fact.of, fact.part) for fact in facts])


def forgotten(db: Ledger) -> set[str]:
    return {subject for (subject,) in db.execute("SELECT subject FROM facts WHERE part = 'forgotten'")}


def claims_with_forgotten_words(db: Ledger) -> list[str]:
    """Those worded or supported by a forgotten sentence, unless the user has typed it since. A quote does not count."""
    keys = "SELECT key FROM marks WHERE mark = 'forgotten'"
    said = f"SELECT claim FROM statements WHERE NOT quoted AND key IN ({keys})"
    query = f"SELECT id FROM claims WHERE id IN ({said}) OR (key IN ({keys}) AND worded_by != 'user')"
    return [claim_id for (claim_id,) in db.execute(query)]


def take_unshared(db: Ledger, most: int) -> list[str]:
    """In the order of their ids, so claims come before their evidence."""
    subjects = [name for (name,) in db.execute("SELECT DISTINCT subject FROM unshared ORDER BY 1 LIMIT ?", (most,))]
    if subjects:
        db.execute("DELETE FROM unshared WHERE subject <= ?", (subjects[-1],))
    return subjects


def mark_unshared(db: Ledger, subjects: Iterable[str]) -> None:
    db.executemany("INSERT INTO unshared VALUES (?)", [(subject,) for subject in subjects])


@contextmanager
def from_the_log(db: Ledger) -> Iterator[None]:
    """The changes made within came from the shared log, so they need not go back to it."""
    (before,) = db.execute("SELECT coalesce(max(rowid), 0) FROM unshared").fetchone()
    yield
    db.execute("DELETE FROM unshared WHERE rowid > ?", (before,))


def positions(db: Ledger) -> dict[str, Position]:
    return {name: Position(*rest) for name, *rest in db.execute("SELECT * FROM journals")}


def save_positions(db: Ledger, by_name: dict[str, Position]) -> None:
    db.execute("DELETE FROM journals")
    db.executemany("INSERT INTO journals VALUES (?, ?, ?, ?)", [(name, *at) for name, at in by_name.items()])


def add_erasures(db: Ledger, facts: Iterable[Fact]) -> None:
    db.executemany("INSERT OR IGNORE INTO erasures VALUES (?, ?)", [(fact.of, fact.part) for fact in facts])


def take_erasures(db: Ledger) -> list[Fact]:
    """The facts that hold now in place of the lines that must go."""
    rows = db.execute("SELECT line FROM erasures CROSS JOIN facts USING (subject, part)").fetchall()
    db.execute("DELETE FROM erasures")
    return [LINE.decode(line) for (line,) in rows]


def add_arrivals(db: Ledger, claim_ids: Collection[str]) -> None:
    db.executemany("INSERT OR IGNORE INTO arrivals VALUES (?)", [(claim_id,) for claim_id in claim_ids])


def arrivals(db: Ledger) -> dict[str | None, set[str]]:
    """By project."""
    found = defaultdict(set)
    for claim_id, project in db.execute("SELECT id, project FROM arrivals CROSS JOIN claims ON id = claim ORDER BY 2"):
        found[project].add(claim_id)
    return found


def clear_arrivals(db: Ledger) -> None:
    db.execute("DELETE FROM arrivals")
