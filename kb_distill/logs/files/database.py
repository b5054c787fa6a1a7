"""Reads a SQLite database while its owner keeps writing. A memory tool's rows change, so every pass reads them all."""

import os
import sqlite3
from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

from kb_distill.logs.fields.state import State
from kb_distill.logs.files.chunk import CHUNK_RECORDS, Chunk, Cursor
from kb_distill.logs.files.opencode_database import is_opencode, read_sessions
from kb_distill.logs.files.rows import select
from kb_distill.logs.files.stream import NotReadableError
from kb_distill.logs.formats.exports import as_prompt, projects_by_session

TABLES = ("observations", "session_summaries", "user_prompts")
BUSY_SECONDS = 5


def read_database(path: Path, cursor: Cursor, fields: Mapping[str, str]) -> Chunk:
    try:
        with closing(_connect(path.resolve())) as database:
            listed = database.execute("SELECT lower(name) FROM sqlite_master WHERE type = 'table'")
            tables = {name for (name,) in listed}
            if is_opencode(tables):
                return read_sessions(database, tables, cursor)
            return _read(database, tables, cursor if cursor.midway else Cursor(), fields)
    except sqlite3.Error as error:  # its own message can quote the schema or a row
        busy = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY
        raise NotReadableError(f"the database is {'locked by its owner' if busy else 'damaged'}") from None
    except UnicodeDecodeError:
        raise NotReadableError("the database is damaged") from None


def _connect(path: Path) -> sqlite3.Connection:
    # Even a reader needs side files next to a database in WAL mode. Where none can be made, nobody is writing.
    frozen = not os.access(path.parent, os.W_OK) and not Path(f"{path}-wal").exists()
    location = quote(bytes(path), safe="")  # `as_uri` makes a host of a Windows share, which SQLite refuses
    database = sqlite3.connect(f"file:{location}?mode=ro&immutable={int(frozen)}", uri=True, timeout=BUSY_SECONDS)
    database.text_factory = lambda data: data.decode(errors="replace")
    return database


def _read(database: sqlite3.Connection, present: set[str], cursor: Cursor, fields: Mapping[str, str]) -> Chunk:
    if "observations" not in present:
        raise NotReadableError("it is a database with no table of observations")
    tables = [table for table in TABLES if table in present]
    chunk = Chunk()
    line = cursor.line
    after = cursor.offset if cursor.midway else -1
    for index, table in list(enumerate(tables))[cursor.table :]:
        query = f"SELECT *, rowid AS _rowid FROM {table} WHERE rowid > {after} ORDER BY rowid LIMIT {CHUNK_RECORDS}"
        rows = select(database, query)
        if table == "user_prompts":
            sessions = select(database, "SELECT * FROM sdk_sessions") if "sdk_sessions" in present else []
            projects = projects_by_session(sessions)
            rows = [as_prompt(row, projects) for row in rows]
        chunk.add_rows(enumerate(rows, line + 1), State(), fields)
        line += len(rows)
        after = -1
        if len(rows) == CHUNK_RECORDS:
            chunk.cursor = Cursor(offset=rows[-1]["_rowid"], line=line, table=index, midway=True)
            chunk.more = True
            return chunk
    if database.execute("SELECT 1 FROM pragma_table_info('observations') WHERE name = 'sync_id'").fetchone():
        rows_left = database.execute("SELECT coalesce(nullif(sync_id, ''), rowid) FROM observations")
        chunk.present = {str(ref) for (ref,) in rows_left}
    return chunk
