"""Reads the sessions that have changed in OpenCode's database. It holds logins too, so each query names its table."""

import sqlite3
from collections import defaultdict
from typing import NamedTuple

from kb_distill.logs.conversation.failures import pair_with_fixes
from kb_distill.logs.fields.jsontext import parse_line
from kb_distill.logs.fields.state import State
from kb_distill.logs.fields.values import Record, first, fold, name, number, objects
from kb_distill.logs.files.chunk import CHUNK_RECORDS, Chunk, Cursor
from kb_distill.logs.files.rows import select
from kb_distill.logs.formats.opencode import read_session
from kb_distill.text.keys import digest

OLDER_LAYOUT = {"session", "message", "part"}
NEWER_LAYOUT = {"session_v2", "session_message"}
PARTS = (
    "SELECT part.* FROM message JOIN part ON part.message_id = message.id WHERE message.session_id = ? ORDER BY part.id"
)
UNREAD_PARTS = "session_part"  # a table that some versions move replies to


class Session(NamedTuple):
    row: Record
    table: str  # of its messages
    last_said: float
    version: int | None  # it changes with the session; None if the table cannot tell


def is_opencode(tables: set[str]) -> bool:
    return tables >= OLDER_LAYOUT or tables >= NEWER_LAYOUT


def read_sessions(database: sqlite3.Connection, tables: set[str], cursor: Cursor) -> Chunk:
    database.execute("BEGIN")  # one view of all tables, while OpenCode writes
    sessions = _sessions(database, tables)
    versions = {id_: version for id_, version in cursor.versions.items() if id_ in sessions}
    chunk = Chunk(cursor=Cursor(versions=versions), new_kinds={UNREAD_PARTS} & tables)
    start = cursor.line if cursor.midway else 0
    for place, (id_, session) in list(enumerate(sessions.items()))[start:]:
        if session.version is not None and session.version == versions.get(id_):
            continue
        if len(chunk.observations) >= CHUNK_RECORDS:
            chunk.cursor.line = place
            chunk.cursor.midway = True
            chunk.more = True
            break
        try:
            messages = _older(database, id_) if session.table == "message" else _newer(database, id_)
        except ValueError as error:
            chunk.bad_lines.append((place + 1, f"the session has a row that is {error}"))
        else:
            chunk.observations += read_session(session.row, messages)
            if UNREAD_PARTS not in tables:
                chunk.whole_sessions.add(id_)
                _count_unknown(messages, chunk)
        versions[id_] = session.version
    pair_with_fixes(chunk.observations)
    return chunk


def _count_unknown(messages: list[Record], chunk: Chunk) -> None:
    for message in messages:
        if not message["role"] or (message["role"] in ("user", "assistant") and message["parts"] is None):
            chunk.add_unknown(message, State())


def _sessions(database: sqlite3.Connection, tables: set[str]) -> dict[str, Session]:
    """Oldest first. An upgrade copies a session to the newer layout, so it is read where it went on last."""
    found = []
    if tables >= OLDER_LAYOUT:
        found += _in_layout(database, "session", "message")
    if "session_message" in tables:
        found += _in_layout(database, "session_v2" if "session_v2" in tables else "session", "session_message")
    latest: dict[str, Session] = {}
    for session in found:
        id_ = str(session.row["id"])
        if id_ not in latest or session.last_said > latest[id_].last_said:
            latest[id_] = session
    return latest


def _in_layout(database: sqlite3.Connection, sessions: str, messages: str) -> list[Session]:
    columns = {column for (column,) in database.execute(f"SELECT name FROM pragma_table_info('{messages}')")}
    created, updated = (column if column in columns else "NULL" for column in ("time_created", "time_updated"))
    only_said = "WHERE type IN ('user', 'assistant')" if "type" in columns else ""
    totals = database.execute(
        f"SELECT session_id, count(*), max({created}), sum({updated}) FROM {messages} {only_said} GROUP BY session_id"
    )
    by_session = {id_: rest for id_, *rest in totals}
    found = []
    for row in select(database, f"SELECT * FROM {sessions} ORDER BY rowid"):
        count, last_said, changes = by_session.get(row.get("id"), (0, None, 0))
        version = None if changes is None else digest(messages, count, changes, row.get("revert"))
        if name(row.get("id")):
            # Messages with no time still count for more than a copy of the session with none.
            last_said = (number(last_said) or 1) if count else 0
            found.append(Session(row=row, table=messages, last_said=last_said, version=version))
    return found


def _older(database: sqlite3.Connection, session: str) -> list[Record]:
    parts = defaultdict(list)
    for row in select(database, PARTS, session):
        parts[row["messageid"]].append(_data(row))
    rows = select(database, "SELECT * FROM message WHERE session_id = ? ORDER BY time_created, id", session)
    return [_message(row) | {"parts": parts[row["id"]]} for row in rows]


def _newer(database: sqlite3.Connection, session: str) -> list[Record]:
    messages = []
    for row in select(database, "SELECT * FROM session_message WHERE session_id = ? ORDER BY seq", session):
        message = _message(row)
        parts = None
        if type(message.get("content")) is list:
            parts = objects(message["content"])
        elif type(message.get("text")) is str:
            parts = [{"type": "text", "text": message["text"]}]
        messages.append(message | {"parts": parts})
    return messages


def _message(row: Record) -> Record:
    data = _data(row)
    created = first(fold(data.get("time")), ("created",)) or row.get("timecreated")
    return data | {"id": row.get("id"), "role": row.get("type") or data.get("role"), "created": created}


def _data(row: Record) -> Record:
    data = row.get("data")
    return fold(parse_line(data)) if isinstance(data, str | bytes) else {}
