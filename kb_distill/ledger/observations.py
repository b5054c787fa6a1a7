"""Every observation that was read, with its fate."""

import zlib
from collections.abc import Collection, Iterator

import msgspec

from kb_distill.ledger.database import AMONG, Ledger, listed
from kb_distill.records.claims import Judged
from kb_distill.records.observations import Observation, Outcome
from kb_distill.text.dates import DAY

BODIES = msgspec.msgpack.Decoder(list[Observation])


def known(db: Ledger, ids: list[int]) -> set[int]:
    return {id_ for (id_,) in db.execute(f"SELECT id FROM observations WHERE id {AMONG}", (listed(ids),))}


def add_batch(db: Ledger, judged: list[Judged], keep_all: bool) -> None:
    bodies = _packed([item.observation for item in judged])
    batch = db.execute("INSERT INTO batches VALUES (NULL, ?, ?)", (keep_all, bodies)).lastrowid
    save_outcomes(db, batch, judged)


def save_outcomes(db: Ledger, batch: int | None, judged: list[Judged]) -> None:
    rows = []
    for item in judged:
        day = None if item.observation.ts is None else item.observation.ts // DAY
        rows.append((item.observation.id, batch, day, "noise", item.reason, item.score, item.channel))
    db.executemany("REPLACE INTO observations VALUES (?, ?, ?, ?, ?, ?, ?)", sorted(rows))  # quicker in id order


def batches(db: Ledger) -> Iterator[tuple[int, bool, list[Observation]]]:
    for batch, keep_all in db.execute("SELECT id, keep_all FROM batches ORDER BY id").fetchall():
        yield batch, bool(keep_all), bodies(db, batch)


def bodies(db: Ledger, batch: int) -> list[Observation]:
    (packed,) = db.execute("SELECT bodies FROM batches WHERE id = ?", (batch,)).fetchone()
    return BODIES.decode(zlib.decompress(packed))


def replace_bodies(db: Ledger, batch: int, observations: list[Observation]) -> None:
    db.execute("UPDATE batches SET bodies = ? WHERE id = ?", (_packed(observations), batch))


def _packed(observations: list[Observation]) -> bytes:
    return zlib.compress(msgspec.msgpack.encode(observations), level=3)


def batches_of(db: Ledger, ids: Collection[int]) -> list[int]:
    found = db.execute(f"SELECT DISTINCT batch FROM observations WHERE id {AMONG} ORDER BY 1", (listed(ids),))
    return [batch for (batch,) in found]


def by_id(db: Ledger, ids: Collection[int]) -> list[Observation]:
    return [observation for batch in batches_of(db, ids) for observation in bodies(db, batch) if observation.id in ids]


def delete(db: Ledger, ids: set[int]) -> None:
    for batch in batches_of(db, ids):
        replace_bodies(db, batch, [observation for observation in bodies(db, batch) if observation.id not in ids])
    db.execute(f"DELETE FROM observations WHERE id {AMONG}", (listed(ids),))


def outcomes(db: Ledger, ids: list[int]) -> dict[int, Outcome]:
    rows = db.execute(f"SELECT id, fate, reason, score FROM observations WHERE id {AMONG}", (listed(ids),))
    return {id_: Outcome(*rest) for id_, *rest in rows}


def mark_noise(db: Ledger, ids: Collection[int], reason: str) -> None:
    db.execute(f"UPDATE observations SET fate = 'noise', reason = ? WHERE id {AMONG}", (reason, listed(ids)))


def settle_fates(db: Ledger, claim_ids: list[str]) -> None:
    """An observation's fate follows the best of the claims that it supports."""
    db.execute(
        f"""
        UPDATE observations SET (fate, reason) = (
            SELECT o.fate, o.reason FROM statements s JOIN claims c ON c.id = s.claim JOIN (
                SELECT column1 AS status, column2 AS rank, column3 AS fate, column4 AS reason FROM (VALUES
                    ('active', 1, 'signal', 'supports_claim'), ('superseded', 2, 'signal', 'superseded'),
                    ('review', 3, 'review', 'doubtful'), ('weak', 4, 'weak', 'unlikely'),
                    ('rejected', 5, 'noise', 'rejected'), ('merged', 6, 'weak', 'unlikely'))
            ) o USING (status)
            WHERE s.observation = observations.id ORDER BY rank LIMIT 1
        )
        WHERE id IN (SELECT observation FROM statements WHERE claim {AMONG})
        """,
        (listed(claim_ids),),
    )
