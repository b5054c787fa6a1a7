"""What the nightly checks found: claims beside the rules files, files that are gone, and rules that were repeated."""

from collections.abc import Collection, Iterable
from typing import NamedTuple

from kb_distill.ledger.database import AMONG, Ledger, listed


class Match(NamedTuple):
    claim: str
    line: int  # the key of a rules file's sentence
    contradicts: bool  # or else it says the same


def last_seen(db: Ledger, project: str, check: str) -> int | None:
    row = db.execute("SELECT seen FROM checks WHERE project = ? AND kind = ?", (project, check)).fetchone()
    return row[0] if row else None


def save_seen(db: Ledger, project: str, check: str, seen: int) -> None:
    db.execute("REPLACE INTO checks VALUES (?, ?, ?)", (project, check, seen))


def claims_state(db: Ledger, project: str) -> tuple[int, float, float]:
    """It changes when an active claim that holds in the project comes, goes, is reworded or is said again."""
    # The keys are cut down, since a float could not hold their sum exactly.
    state: tuple[int, float, float] = db.execute(
        "SELECT count(*), total(key % 1000003), total(ts) FROM claims"
        " WHERE status = 'active' AND (project = ? OR scope = 'everywhere')",
        (project,),
    ).fetchone()
    return state


def matches(db: Ledger, project: str) -> list[Match]:
    """Not those of a claim that has been reworded since."""
    rows = db.execute(
        "SELECT claim, line, contradicts FROM rule_matches m JOIN claims c ON c.id = claim AND c.key = m.key"
        " WHERE m.project = ?",
        (project,),
    )
    return [Match(claim, line, bool(contradicts)) for claim, line, contradicts in rows]


def replace_matches(db: Ledger, project: str, found: Iterable[Match]) -> None:
    db.execute("DELETE FROM rule_matches WHERE project = ?", (project,))
    db.executemany(
        "INSERT OR IGNORE INTO rule_matches SELECT ?1, ?2, ?3, ?4, key FROM claims WHERE id = ?2",
        [(project, *match) for match in found],
    )


def contradicted_projects(db: Ledger) -> list[str]:
    return [name for (name,) in db.execute("SELECT DISTINCT project FROM rule_matches WHERE contradicts ORDER BY 1")]


def departed(db: Ledger, project: str) -> list[str]:
    """Those that nobody has decided on since."""
    rows = db.execute(
        "SELECT id FROM departures JOIN claims ON id = claim"
        " WHERE project = ? AND status IN ('review', 'weak') AND decided_by != 'user'",
        (project,),
    )
    return [claim_id for (claim_id,) in rows]


def add_departure(db: Ledger, claim_id: str) -> None:
    db.execute("INSERT OR IGNORE INTO departures VALUES (?)", (claim_id,))


def drop_departure(db: Ledger, claim_id: str) -> None:
    db.execute("DELETE FROM departures WHERE claim = ?", (claim_id,))


def unchecked_repeats(db: Ledger) -> list[tuple[str, int]]:
    """The claim and the observation of each repeat whose delivery has not been looked up."""
    return db.execute(
        "SELECT claim, observation FROM statements WHERE repeat AND claim IS NOT NULL"
        " EXCEPT SELECT claim, observation FROM deliveries"
    ).fetchall()


def served_wordings(db: Ledger, claim_id: str) -> set[int]:
    """The keys of every text that the claim has had, and those of the claims that were merged into it."""
    merged = "SELECT merged_from FROM statements WHERE claim = ?1"
    rows = db.execute(f"SELECT key FROM served_wordings WHERE claim = ?1 OR claim IN ({merged})", (claim_id,))
    return {key for (key,) in rows}


def save_delivery(db: Ledger, claim_id: str, observation: int, delivered: bool | None) -> None:
    db.execute("REPLACE INTO deliveries VALUES (?, ?, ?)", (claim_id, observation, delivered))


def deliveries(db: Ledger, claim_ids: Collection[str]) -> dict[str, tuple[int, int]]:
    """For each claim, at how many of its repeats the agent had been given it, and at how many it had not."""
    rows = db.execute(
        "SELECT claim, count(*) FILTER (WHERE delivered), count(*) FILTER (WHERE NOT delivered) FROM deliveries d"
        f" WHERE claim {AMONG}"
        " AND EXISTS (SELECT 1 FROM statements s WHERE s.claim = d.claim AND s.observation = d.observation)"
        " GROUP BY claim",
        (listed(list(claim_ids)),),
    )
    return {claim_id: (delivered, missed) for claim_id, delivered, missed in rows}
