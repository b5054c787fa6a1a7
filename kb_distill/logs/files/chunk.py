"""One call's worth of a log, and the place to go on from."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from msgspec import Struct, field

from kb_distill.logs.conversation.failures import pair_with_fixes
from kb_distill.logs.fields.state import State
from kb_distill.logs.fields.values import fold, text
from kb_distill.logs.formats import copilot_chat
from kb_distill.logs.formats.detect import read_record
from kb_distill.logs.formats.exports import rows_of
from kb_distill.records.observations import Observation

CHUNK_RECORDS = 5_000
SHOWN_KEYS = 20
LONGEST_KEY = 24
MOST_PASSED_OVER = 10  # so many lines of new kinds in a row are taken for messages that we cannot read


class Cursor(Struct):
    """How far a log has been read."""

    offset: int = 0  # in the decompressed bytes; in a database, the last row id
    line: int = 0  # the lines or rows before the offset
    table: int = 0
    check: int = 0  # of the log's opening and of the last line read
    last_size: int = 0  # of that line
    reported: int = 0  # bad lines that end before this offset have been reported
    from_top: bool = False  # each pass starts over: it is a conversation, or some records have neither id nor time
    midway: bool = False  # the pass that this is part of has not ended
    state: State = field(default_factory=State)
    versions: dict[str, int | None] = {}  # in OpenCode's database: of each session, as it was read


class Chunk(Struct):
    observations: list[Observation] = []
    bad_lines: list[tuple[int, str]] = []  # line number and cause
    unknown: int = 0  # records of a shape that no reader knows
    unknown_keys: list[str] = []
    new_kinds: set[str] = set()  # of line in a known agent's log, which were passed over
    passed_over: int = 0  # such lines since the last observation
    present: set[str] | None = None  # at the end of a log whose rows may be erased: the ids of those left
    whole_sessions: set[str] = set()  # all that the log still has of these is here; a rewind removes the rest
    cursor: Cursor = field(default_factory=Cursor)
    more: bool = False

    def add(self, value: object, line: int, state: State, fields: Mapping[str, str]) -> None:
        """Reads a JSON value: one record, or an array or export of them."""
        if not self._add_record(value, line, state, fields):
            rows = rows_of(value)
            if rows is None:
                self.add_unknown(value, state)
            else:
                self.add_rows(enumerate(rows, 1), state, fields)

    def add_rows(self, rows: Iterable[tuple[int, object]], state: State, fields: Mapping[str, str]) -> None:
        for number, row in rows:
            if row is not None and not self._add_record(row, number, state, fields):
                self.add_unknown(row, state)

    def close(self, state: State) -> None:
        """Settles what only later records could tell."""
        if talk := state.conversation:
            if talk.format == copilot_chat.FORMAT:
                self.observations += copilot_chat.replayed(talk)
            self.whole_sessions = set() if self.more else talk.whole_sessions
            if late := talk.finish():
                self.observations = sorted(self.observations + late, key=lambda observation: observation.line)
        pair_with_fixes(self.observations)

    def _add_record(self, record: object, line: int, state: State, fields: Mapping[str, str]) -> bool:
        state.line = line
        found = read_record(record, state, fields)
        if found is None:
            return False
        if found:
            self.passed_over = 0
        for observation in found:
            observation.line = observation.line or line
        self.observations += found
        return True

    def add_unknown(self, record: object, state: State) -> None:
        if state.conversation and (kind := _new_kind(record)):
            self.passed_over += 1
            if self.passed_over < MOST_PASSED_OVER:
                self.new_kinds.add(kind)
                return
        self.unknown += 1
        if type(record) is dict and len(self.unknown_keys) < SHOWN_KEYS:
            self.unknown_keys = list(dict.fromkeys([*self.unknown_keys, *_key_paths(record)]))[:SHOWN_KEYS]


def _new_kind(value: object) -> str | None:
    """What a line of an agent's log calls itself, unless it has the look of a message."""
    record = fold(value)
    parts = (record, fold(record.get("payload")))
    if any("role" in part or type(part.get("message")) is dict for part in parts):
        return None
    kind = "/".join(text(part["type"]) for part in parts if "type" in part)
    return kind if re.fullmatch(r"[\w./-]{1,80}", kind) else None


def _key_paths(record: dict[str, Any]) -> list[str]:
    """Keys as a mapping would name them. One that is not a short name may be text, or a secret."""
    paths = []
    for key, value in record.items():
        paths += [f"{key}.{inner}" for inner in value] if type(value) is dict and value else [key]
    return [
        text(path) for path in paths if path.isprintable() and all(len(key) <= LONGEST_KEY for key in path.split("."))
    ]
