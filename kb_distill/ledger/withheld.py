"""The fingerprints of the values that stay out."""

from collections.abc import Iterable

from kb_distill.ledger.database import Ledger
from kb_distill.records.secrets import Fingerprint

SWEEP_DUE = "sweep_due"  # in `meta`: something stored may hold one of them


def every(db: Ledger) -> list[Fingerprint]:
    return list(map(Fingerprint._make, db.execute("SELECT digest, length, anchor, offset FROM withheld")))


def add(db: Ledger, fingerprints: Iterable[Fingerprint]) -> int:
    """Returns how many of them are new."""
    return max(0, db.executemany("INSERT OR IGNORE INTO withheld VALUES (?, ?, ?, ?)", fingerprints).rowcount)
