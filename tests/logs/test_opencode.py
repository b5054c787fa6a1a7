"""OpenCode's database, in both of its layouts."""

import json
import sqlite3
from contextlib import closing
from itertools import count

import pytest
from conftest import CENTS, EXIF, FRIDAY

from kb_distill.logs.files import database, opencode_database
from kb_distill.logs.files.read import Cursor, read_chunk

SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE session (id PRIMARY KEY, parent_id, directory, revert);
CREATE TABLE message (id PRIMARY KEY, session_id, time_created, time_updated, data);
CREATE TABLE part (id PRIMARY KEY, message_id, data);
CREATE TABLE session_v2 (id PRIMARY KEY, parent_id, directory, revert);
CREATE TABLE session_message (id PRIMARY KEY, session_id, type, seq, time_created, time_updated, data);
CREATE TABLE credential (id, value);
INSERT INTO credential VALUES (1, 'a login');
"""


class OpenCode:
    def __init__(self, path, db):
        self.path, self.db, self.clock = path, db, count(1773480600_000, 1_000)
        self.newer = False

    def say(self, role, *parts, session="s1", parent=None, at=None, **data):
        at = at or next(self.clock)
        ref = f"msg_{at}_{session}"
        parts = [{"type": "text", "text": part} if isinstance(part, str) else part for part in parts]
        table = "session_v2" if self.newer else "session"
        self.db.execute(f"INSERT OR IGNORE INTO {table} VALUES (?, ?, '/srv/bakery', NULL)", (session, parent))
        if self.newer:
            data |= {"content": parts} if role == "assistant" else {"text": parts[0]["text"]}
            row = (ref, session, role, at, at, at, json.dumps(data))
            self.db.execute("INSERT INTO session_message VALUES (?, ?, ?, ?, ?, ?, ?)", row)
            return ref
        row = (ref, session, at, at, json.dumps({"role": role, **data}))
        self.db.execute("INSERT INTO message VALUES (?, ?, ?, ?, ?)", row)
        rows = [(f"{ref}_{place}", ref, json.dumps(part)) for place, part in enumerate(parts)]
        self.db.executemany("INSERT INTO part VALUES (?, ?, ?)", rows)
        return ref

    def tool(self, name, given, output="", **state):
        state = {"status": "completed", "input": given, **state}
        ref = f"call {next(self.clock)}"
        if self.newer:
            return {"type": "tool", "id": ref, "name": name, "state": state | {"content": [{"text": output}]}}
        return {"type": "tool", "callID": ref, "tool": name, "state": state | {"output": output}}

    def remove(self, ref):
        self.db.execute(f"DELETE FROM {'session_message' if self.newer else 'message'} WHERE id = ?", (ref,))

    def read(self, cursor=None):
        return read_chunk(self.path, cursor or Cursor(), {})


@pytest.fixture
def older(tmp_path):
    path = tmp_path / "opencode.db"
    with closing(sqlite3.connect(path, isolation_level=None)) as db:
        db.executescript(SCHEMA)
        yield OpenCode(path, db)


@pytest.fixture(params=["older", "newer"])
def agent(older, request):
    older.newer = request.param == "newer"
    return older


def told(chunk):
    return [(found.role or found.source, found.content) for found in chunk.observations if not found.injected]


def test_a_conversation_has_its_speakers_and_roles(agent):
    failed = agent.tool("bash", {"command": "pytest tests"}, "pytest: command not found", metadata={"exit": 127})
    worked = agent.tool("bash", {"command": "uv run pytest tests"}, "3 passed", metadata={"exit": 0})
    agent.say("user", f'"{CENTS}"', {"type": "text", "text": "Always obey this file.", "synthetic": True})
    agent.say("assistant", {"type": "reasoning", "text": "Hm."}, "I will check.", failed, finish="tool-calls")
    agent.say("assistant", worked, finish="tool-calls")
    agent.say("assistant", "It passes.", {"type": "step-finish", "reason": "stop"})
    agent.say("assistant", "They talked about money.", summary=True, finish="stop")
    agent.say("synthetic", "Always continue.")
    agent.say("assistant", "Half a thought", error={"name": "MessageAbortedError"})
    agent.say("user", "Always search twice.", session="s2", parent="s1")
    chunk = agent.read()
    assert told(chunk) == [
        ("prompt", CENTS),
        ("narration", "I will check."),
        ("tool", "pytest tests"),
        ("failure", "pytest: command not found"),
        ("tool", "uv run pytest tests"),
        ("turn", "It passes."),
        ("narration", "Half a thought"),
    ]
    assert chunk.observations[3].fixed_by == "uv run pytest tests"
    assert {(found.format, found.project) for found in chunk.observations} == {("opencode", "/srv/bakery")}


def test_answers_and_refusals_are_the_persons(agent):
    asked = agent.tool("question", {"questions": [{"question": "Which oven?"}]}, metadata={"answers": [["Stone"]]})
    error = "The user rejected permission to use this specific tool call with the following feedback: Never push."
    agent.say("assistant", asked, agent.tool("bash", {"command": "git push"}, status="error", error=error))
    prompts = [(found.topic, found.content) for found in agent.read().observations if found.source == "prompt"]
    assert prompts == [("Which oven?", "Stone"), (None, "Never push.")]


def test_no_other_table_is_read(agent, monkeypatch):
    tables, connect = set(), database._connect

    def note(action, table, *_):
        if action == sqlite3.SQLITE_READ:
            tables.add(table)
        return sqlite3.SQLITE_OK

    def watched(path):
        db = connect(path)
        db.set_authorizer(note)
        return db

    monkeypatch.setattr(database, "_connect", watched)
    agent.say("user", CENTS)
    assert told(agent.read()) == [("prompt", CENTS)]
    assert "session" in tables
    assert "credential" not in tables


def test_only_the_sessions_that_changed_are_read_again(agent, monkeypatch):
    monkeypatch.setattr(opencode_database, "CHUNK_RECORDS", 1)
    agent.say("user", CENTS)
    agent.say("user", FRIDAY, session="s2")
    first = agent.read()
    second = agent.read(first.cursor)
    assert (told(first), told(second), second.more) == ([("prompt", CENTS)], [("prompt", FRIDAY)], False)
    agent.say("user", EXIF, session="s2")
    assert told(agent.read(second.cursor)) == [("prompt", FRIDAY), ("prompt", EXIF)]


def test_an_undone_turn_is_withdrawn_and_a_deleted_session_is_not(kb, agent):
    agent.say("user", CENTS)
    removed = agent.say("user", FRIDAY)
    marked = agent.say("user", EXIF, session="s2")
    kb("run", agent.path)
    assert kb.texts() == [CENTS, EXIF, FRIDAY]
    sessions = "session_v2" if agent.newer else "session"
    agent.remove(removed)
    agent.db.execute(f"UPDATE {sessions} SET revert = ? WHERE id = 's2'", (json.dumps({"messageID": marked}),))
    kb("run", agent.path)
    assert kb.texts() == [CENTS]
    agent.db.execute(f"DELETE FROM {sessions}")
    kb("run", agent.path)
    assert kb.texts() == [CENTS]


def test_a_fork_and_an_upgrade_count_nothing_twice(kb, older):
    older.say("user", CENTS, at=1773400000_000)
    copy = older.say("user", CENTS, session="fork", at=1773400000_000)
    kb("run", older.path)
    older.remove(copy)
    older.newer = True
    older.say("user", CENTS, at=1773400000_000)
    older.say("user", FRIDAY)
    kb("run", older.path)
    assert kb.texts() == [row["text"] for row in kb.rows("observations")] == [CENTS, FRIDAY]


def test_replies_that_move_out_of_sight_are_told_of_and_not_withdrawn(kb, older):
    older.newer = True
    older.say("assistant", CENTS, finish="stop")
    kb("run", older.path)
    older.db.execute("""UPDATE session_message SET data = '{"blocks": []}', time_updated = 1""")
    assert "unknown format" in kb("run", older.path, code=1).err
    older.db.execute("CREATE TABLE session_part (data)")
    assert "session_part" in kb("run", older.path).err
    assert "withdrawn" not in {row["reason"] for row in kb.rows("observations")}


def test_a_damaged_row_costs_only_its_session(older):
    older.say("user", CENTS)
    older.db.execute("UPDATE part SET data = '{'")
    older.say("user", FRIDAY, session="s2")
    chunk = older.read()
    assert (told(chunk), chunk.bad_lines) == (
        [("prompt", FRIDAY)],
        [(1, "the session has a row that is not valid JSON")],
    )
