"""Rows that hold a few words of what is forgotten, too few for a search to find."""

from collections.abc import Collection

from kb_distill.ledger.database import AMONG, Ledger, listed


def drop_events_about(db: Ledger, claim_ids: Collection[str]) -> None:
    """The events of other claims that name one of these quote it too."""
    db.execute(
        "DELETE FROM events WHERE EXISTS (SELECT 1 FROM json_each(?) WHERE instr(what, value))", (listed(claim_ids),)
    )


def clear_channels(db: Ledger, observation_ids: Collection[int]) -> None:
    db.execute(f"UPDATE observations SET channel = NULL WHERE id {AMONG}", (listed(observation_ids),))
