"""Every text in the ledger, whichever table holds it: plain, as JSON, packed or compressed.

The tables are asked of SQLite, so that a new one is covered without a change here.
"""

import re
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import lru_cache, partial

import msgspec

from kb_distill.ledger.database import Ledger

Change = Callable[[str], str]

# These hold only the program's own words and numbers, which must survive `forget active`.
OWN_COLUMNS = frozenset(
    """key mark status kind fate source speaker role scope importance decided_by worded_by format signature
    vector""".split()
)
# Only `facts` among these holds text. It mirrors the shared log, whose lines are erased rather than changed.
OWN_TABLES = ("facts", "journals", "erasures", "unshared", "changes")
OWN_VALUE = re.compile(
    r"[a-z]-[0-9a-f]{10,16}|INDEX|REVIEW|prompt|turn|tool|manual|model|llm|user|narration|plan|failure"
)
HOLDING_TEXT = {str, list, dict}


def rewrite(db: Ledger, change: Change) -> None:
    _define_changed(db, change)
    before = db.total_changes
    for table, column in _columns(db):
        db.execute(f"UPDATE OR REPLACE {table} SET {column} = changed({column}) WHERE {column} != changed({column})")
    if db.total_changes > before:
        compact_indexes(db)


def would_change(db: Ledger, change: Change) -> bool:
    _define_changed(db, change)
    queries = (f"SELECT 1 FROM {table} WHERE {column} != changed({column}) LIMIT 1" for table, column in _columns(db))
    return any(db.execute(query).fetchall() for query in queries)


def _define_changed(db: Ledger, change: Change) -> None:
    remembered = lru_cache(maxsize=4096)(partial(_unless_own, change))  # each observation repeats its log's names
    db.create_function("changed", 1, lambda value: _changed_cell(value, remembered), deterministic=True)


def _unless_own(change: Change, text: str) -> str:
    return text if not text or OWN_VALUE.fullmatch(text) else change(text)


def compact_indexes(db: Ledger) -> None:
    """A full-text index keeps the words of deleted rows until it is made again."""
    for name, definition in db.execute("SELECT name, sql FROM sqlite_master WHERE sql LIKE '%USING fts5(%'").fetchall():
        command = "optimize" if re.search(r"content ?= ?''", definition) else "rebuild"
        db.execute(f"INSERT INTO {name} ({name}) VALUES (?)", (command,))


def _columns(db: Ledger) -> Iterator[tuple[str, str]]:
    """An index that takes its text from another table follows that one."""
    tables = db.execute(
        "SELECT name FROM pragma_table_list JOIN sqlite_master m USING (name) WHERE name NOT LIKE 'sqlite%'"
        " AND (pragma_table_list.type = 'table' OR pragma_table_list.type = 'virtual' AND m.sql NOT LIKE '%content%=%')"
    )
    for (table,) in tables.fetchall():
        if table in OWN_TABLES:
            continue
        for column, type_ in db.execute("SELECT name, type FROM pragma_table_info(?)", (table,)).fetchall():
            if type_ not in ("INTEGER", "REAL") and column not in OWN_COLUMNS:
                yield f'"{table}"', f'"{column}"'


def _changed_cell(cell: str | bytes | float | None, change: Change) -> str | bytes | float | None:
    if isinstance(cell, bytes):
        return _changed_blob(cell, change)
    if not isinstance(cell, str):
        return cell
    if cell.startswith(("{", "[")):
        with suppress(msgspec.DecodeError):
            old = msgspec.json.decode(cell)
            new = _changed_within(old, change)
            return cell if new == old else msgspec.json.encode(new).decode()
    return change(cell)


def _changed_blob(blob: bytes, change: Change) -> bytes:
    with suppress(zlib.error):
        plain = zlib.decompress(blob)
        changed = _changed_blob(plain, change)
        return blob if changed == plain else zlib.compress(changed)
    with suppress(msgspec.DecodeError, UnicodeDecodeError):
        old = msgspec.msgpack.decode(blob)
        new = _changed_within(old, change)
        return blob if new == old else msgspec.msgpack.encode(new)
    return blob


def changed_value(value: object, change: Change) -> object:
    """Of decoded JSON or MessagePack."""
    return _changed_within(value, partial(_unless_own, change))


def _changed_within(value: object, change: Change) -> object:
    """A key that could name a field of ours stays."""
    if isinstance(value, str):
        return change(value)
    if isinstance(value, list):
        return [_changed_within(item, change) if item and type(item) in HOLDING_TEXT else item for item in value]
    if isinstance(value, dict):
        return {
            key if re.fullmatch("[a-z_]+", str(key)) else _changed_within(key, change): _changed_within(item, change)
            for key, item in value.items()
        }
    return value
