"""What each project is known by, and the renaming of one in all that is stored."""

from collections.abc import Iterable

from kb_distill.ledger import marks, observations
from kb_distill.ledger.database import Ledger


def names(db: Ledger) -> dict[str, str]:
    """By key: a root's path, `remote:HASH`, `commit:HASH` or `name:NAME`."""
    return dict(db.execute("SELECT root, name FROM projects"))


def save_name(db: Ledger, key: str, name: str) -> None:
    db.execute("REPLACE INTO projects VALUES (?, ?)", (key, name))


def drop_keys(db: Ledger, keys: Iterable[str]) -> None:
    db.executemany("DELETE FROM projects WHERE root = ?", [(key,) for key in keys])


def has_claims(db: Ledger, name: str) -> bool:
    return db.execute("SELECT 1 FROM claims WHERE project = ?", (name,)).fetchone() is not None


def with_claims(db: Ledger) -> list[str]:
    return [name for (name,) in db.execute("SELECT DISTINCT project FROM claims WHERE project IS NOT NULL")]


def plan_join(db: Ledger, old: str, new: str) -> None:
    """New observations get the new name at once. The stored ones wait for `rename`."""
    db.execute("UPDATE projects SET name = ? WHERE name = ?", (new, old))
    db.execute("INSERT INTO project_joins VALUES (?, ?)", (old, new))


def planned_joins(db: Ledger) -> list[tuple[str, str]]:
    return db.execute("SELECT old, new FROM project_joins ORDER BY rowid").fetchall()


def may_need_joining(db: Ledger) -> bool:
    """Whether a join is planned, or a project is known by nothing but a name."""
    by_name = "SELECT 1 FROM projects GROUP BY name HAVING min(root LIKE 'name:%')"  # true of all its keys
    return db.execute(f"SELECT 1 FROM project_joins UNION ALL {by_name}").fetchone() is not None


def rename(db: Ledger, old: str, new: str) -> None:
    """Everywhere but in the notes."""
    said = "SELECT key FROM claims WHERE project = ?1 UNION SELECT key FROM statements WHERE project = ?1"
    keys = {marks.in_project(old, key): marks.in_project(new, key) for (key,) in db.execute(said, (old,))}
    for key, mark in marks.find(db, list(keys)).items():
        marks.save(db, [keys[key]], mark)
    tables = db.execute(
        "SELECT t.name FROM sqlite_master t JOIN pragma_table_info(t.name) c"
        " WHERE t.type = 'table' AND c.name = 'project' AND c.type = 'TEXT' AND t.name != 'notes'"
    )
    for (table,) in tables.fetchall():
        db.execute(f"UPDATE OR REPLACE {table} SET project = ? WHERE project = ?", (new, old))
    db.execute("DELETE FROM project_joins WHERE old = ? AND new = ?", (old, new))


def rename_observations(db: Ledger, new_names: dict[str, str]) -> None:
    for batch, _, stored in observations.batches(db):
        moving = [observation for observation in stored if observation.project in new_names]
        for observation in moving:
            observation.project = new_names[observation.project or ""]
        if moving:
            observations.replace_bodies(db, batch, stored)
