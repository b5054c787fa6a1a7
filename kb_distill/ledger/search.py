"""The queries behind recall and the brief. Neither sees an archived note."""

from collections.abc import Sequence

from kb_distill.ledger.database import AMONG, Ledger, listed, unless_busy

OPEN = "(c.note IS NULL OR c.note NOT IN (SELECT id FROM notes WHERE archived))"
Wording = tuple[str, str, bytes | None]  # a claim's id, a text of it, and that text's vector


def _scope(project: str | None) -> tuple[str, list[str]]:
    """A project's claims and those of no project, or else all."""
    return (
        (f"{OPEN} AND (c.project = ? OR c.project IS NULL OR c.scope = 'everywhere')", [project])
        if project
        else (OPEN, [])
    )


def wordings(db: Ledger, statuses: Sequence[str], project: str | None) -> list[Wording]:
    """Each claim's sentences, or the user's own wording where there is one."""
    scope, values = _scope(project)
    return db.execute(
        f"""
        SELECT c.id, coalesce(s.text, c.text), vector FROM claims c
        LEFT JOIN statements s ON s.claim = c.id AND c.worded_by = 'model' AND NOT c.pinned AND NOT s.quoted
        LEFT JOIN vectors v ON v.key = coalesce(s.key, c.key)
        WHERE c.status {AMONG} AND {scope}
        """,
        [listed(statuses), *values],
    ).fetchall()


def count_recalls(db: Ledger, ids: list[str]) -> None:
    with unless_busy(db):
        db.execute(f"UPDATE claims SET recalls = recalls + 1 WHERE id {AMONG}", (listed(ids),))
