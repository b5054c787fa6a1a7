"""Logs as they come: saved in other ways, growing, damaged, too large, or in a database."""

import gzip
import json
import re
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from xopen import xopen

from kb_distill.errors import KbError
from kb_distill.logs.files import database, limits, lines
from kb_distill.logs.files.read import Chunk, Cursor, read_chunk
from kb_distill.records.observations import Observation

FIXTURES = sorted((Path(__file__).parents[1] / "fixtures" / "formats").iterdir())
each_fixture = pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.stem)


@pytest.fixture
def log(tmp_path):
    return tmp_path / "log"


def read_all(path, cursor=None):
    """One pass, with the cursor stored and loaded between chunks."""
    total = Chunk(cursor=cursor or Cursor(), more=True)
    while total.more:
        chunk = read_chunk(path, total.cursor, {})
        total.observations += chunk.observations
        total.bad_lines += chunk.bad_lines
        total.unknown += chunk.unknown
        total.unknown_keys += chunk.unknown_keys
        total.more = chunk.more
        total.cursor = msgspec.msgpack.decode(msgspec.msgpack.encode(chunk.cursor), type=Cursor)
    return total


def contents(chunk):
    return [found.content for found in chunk.observations]


def unnumbered(observations):
    return [msgspec.structs.replace(found, line=0) for found in observations]


def records_of(fixture):
    text = fixture.read_text("utf-8")
    return [json.loads(part) for part in (text.splitlines() if fixture.suffix == ".jsonl" else [text])]


def jsonl(records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def notes(*numbers):
    return jsonl({"id": number, "content": f"note {number}"} for number in numbers).encode()


def append(path, data):
    with path.open("ab") as file:
        file.write(data)


def rekeyed(value, change):
    if isinstance(value, dict):  # keys that are not names, such as paths, are data
        return {change(key) if key.isidentifier() else key: rekeyed(item, change) for key, item in value.items()}
    return [rekeyed(item, change) for item in value] if isinstance(value, list) else value


SAVED_AS = {
    "bom": lambda text, records: text.encode("utf-8-sig"),
    "crlf": lambda text, records: text.replace("\n", "\r\n").encode(),
    "utf-16-le": lambda text, records: f"\ufeff{text}".replace("\n", "\r\n").encode("utf-16-le"),
    "utf-16-be": lambda text, records: f"\ufeff{text}".encode("utf-16-be"),
    "blank lines": lambda text, records: ("\n" + text.replace("\n", "\n \n\n")).encode(),
    "no final newline": lambda text, records: text.rstrip().encode(),
    "padding NULs": lambda text, records: f"\0\0\0\0{text}\0\0\0\0".encode(),
    "array": lambda text, records: json.dumps(records).encode(),
    "indented array": lambda text, records: json.dumps(records, indent=2).encode("utf-8-sig"),
    "indented records": lambda text, records: "\n".join(json.dumps(each, indent=2) for each in records).encode(),
    "encoded twice": lambda text, records: jsonl(map(json.dumps, records)).encode(),
    "upper keys": lambda text, records: jsonl(rekeyed(records, str.upper)).encode(),
    "pascal keys": lambda text, records: jsonl(rekeyed(records, lambda key: key.title().replace("_", ""))).encode(),
}
TIMES = [
    *("2026-03-14T09:30:00", "2026-03-14T10:30:00+01:00", "2026-03-14 04:30:00.000-0500", "2026-03-14 09:30:00 UTC"),
    *("Sat, 14 Mar 2026 09:30:00 GMT", "1773480600", 1773480600, 1773480600.0, 1773480600_000, 1773480600_000_000_000),
]


@each_fixture
def test_a_log_reads_the_same_however_it_is_saved(fixture, log):
    expected, text, records = (
        unnumbered(read_all(fixture).observations),
        fixture.read_text("utf-8"),
        records_of(fixture),
    )
    variants = {name: save(text, records) for name, save in SAVED_AS.items()}
    for spelling in TIMES:
        variants[spelling] = re.sub(r'"2026-03-14.09:30:00Z?"|1773480600(000)?', json.dumps(spelling), text).encode()
    for compression in ("gz", "zst", "xz", "bz2"):
        with xopen(log, "wb", format=compression, threads=0) as packed:
            packed.write(text.encode())
        variants[compression] = log.read_bytes()
    variants["gz of utf-16"] = gzip.compress(text.encode("utf-16"))
    for name, data in variants.items():
        log.write_bytes(data)
        chunk = read_all(log)
        assert (name, unnumbered(chunk.observations), chunk.bad_lines, chunk.unknown) == (name, expected, [], 0)


@each_fixture
def test_chunks_add_up_to_the_whole(fixture, monkeypatch):
    whole = read_all(fixture)
    monkeypatch.setattr(lines, "CHUNK_BYTES", 1)
    assert read_all(fixture).observations == whole.observations


@pytest.mark.parametrize(
    "name",
    "native claude-transcript codex-rollout codex-items codex-early ecc copilot cursor antigravity gemini pi".split(),
)
def test_a_log_read_while_it_grows_loses_nothing(name, log):
    fixture = FIXTURES[0].with_name(f"{name}.jsonl")
    data, found, cursor = fixture.read_bytes(), [], None
    for start in range(0, len(data), 97):
        append(log, data[start : start + 97])
        chunk = read_all(log, cursor)
        cursor = chunk.cursor
        found = chunk.observations if cursor.from_top else found + chunk.observations
        assert not chunk.bad_lines
    assert found == read_all(fixture).observations


def test_a_half_written_line_waits(log):
    line = jsonl([{"id": 1, "content": "invoices are numbered per year"}]).encode()
    log.write_bytes(line[:30])
    first = read_all(log)
    assert (first.observations, first.bad_lines) == ([], [])
    append(log, line[30:] + notes(2, 3, 4, 5, 6).rstrip())
    second = read_all(log, first.cursor)
    assert [found.line for found in second.observations] == [1, 2, 3, 4, 5, 6]
    append(log, b"\n" + notes(7))
    assert [(found.content, found.line) for found in read_all(log, second.cursor).observations] == [("note 7", 7)]


@pytest.mark.parametrize("rewritten", [(2, 3, 4, 5), (1,), (1, 9, 3), (1, 2, 9, 4)])
def test_a_rewritten_log_is_read_again(log, rewritten):
    log.write_bytes(notes(1, 2, 3))
    cursor = read_all(log).cursor
    assert read_all(log, cursor).observations == []
    log.write_bytes(notes(*rewritten))
    assert contents(read_all(log, cursor)) == [f"note {number}" for number in rewritten]


def test_records_without_id_or_time_are_read_from_the_top_and_bad_lines_told_once(log, monkeypatch):
    monkeypatch.setattr(lines, "CHUNK_RECORDS", 1)
    log.write_bytes(b'{"content": "again"}\ntorn\n')
    first = read_all(log)
    append(log, b'{"content": "again"}\ntorn\n')
    second = read_all(log, first.cursor)
    third = read_all(log, second.cursor)
    assert contents(second) == contents(third) == ["again", "again"]
    assert [[number for number, _ in chunk.bad_lines] for chunk in (first, second, third)] == [[2], [4], []]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_long_log_comes_in_chunks_and_resumes(log, pack):
    log.write_bytes(pack(notes(*range(12_000))))
    assert len(read_chunk(log, Cursor(), {}).observations) == 5_000
    whole = read_all(log)
    assert [found.line for found in whole.observations] == list(range(1, 12_001))
    append(log, pack(notes(12_000)))
    assert contents(read_all(log, whole.cursor)) == ["note 12000"]


def test_lines_of_a_new_shape_are_counted_with_their_keys(log):
    novel = {"kind": "utterance", "body": {"words": "Use tabs."}, "a key that is really somebody's text": 1}
    log.write_bytes(notes(1) + jsonl([novel] * 400).encode())
    chunk = read_all(log)
    assert (contents(chunk), chunk.unknown, chunk.unknown_keys) == (["note 1"], 400, ["kind", "body.words"])


def test_half_an_emoji_and_a_nul_cost_nothing(log):
    odd = rb'{"id": "\udc00", "content": "Tabs\u0000win \ud83e, \ud83e\udd56 too"}' + b"\n"
    log.write_bytes(notes(*range(39)) + odd + notes(*range(50)))
    found = read_all(log).observations
    assert (len(found), found[39].ref, found[39].content) == (90, "\ufffd", "Tabs win \ufffd, 🥖 too")


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (b'{"content": "to', "not valid JSON"),
        (b"{", "not valid JSON"),
        (b'{"content": \0\0\0\0 "x"}', "not valid JSON"),
        (b'{"content": "caf\xe9"}', "not valid UTF-8"),
        (b"42", "not a JSON object"),
        (b'{"a":' * 100_000, "nested too deeply"),
        (b'{"content": "' + b"x" * 3 * limits.MB + b'"}', "longer than 1 MB"),
    ],
    ids=lambda value: str(value[:20]),
)
def test_damage_costs_only_its_line(log, monkeypatch, damage, cause):
    monkeypatch.setattr(limits, "LINE", limits.MB)
    log.write_bytes(damage + b"\n" + notes(2) + damage + b"\n" + notes(4))
    chunk = read_all(log)
    assert (contents(chunk), chunk.bad_lines) == (["note 2", "note 4"], [(1, cause), (3, cause)])


def test_leftovers_after_an_array_cost_nothing(log):
    log.write_bytes(b"[\n" + notes(1) + b']"\n  }\n]')
    chunk = read_all(log)
    assert (contents(chunk), chunk.bad_lines) == (["note 1"], [(3, "not valid JSON")])


@pytest.mark.parametrize("data", [b"", b"\n\n", b"[]", b"\xef\xbb\xbf", b'{"sessions": null, "observations": null}'])
def test_an_empty_log_is_no_trouble(log, data):
    log.write_bytes(data)
    chunk = read_all(log)
    assert (chunk.observations, chunk.bad_lines, chunk.unknown) == ([], [], 0)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"hunter2 is the password\n" * 5_000, "holds no JSON record"),
        (b"\x89PNG hunter2", "holds no JSON record"),
        (b'[\n {"content": "hunter2"},\n {"conte', "line 3 is not valid JSON"),
        (b"[\n" * 100_000, "nested too deeply"),
        (gzip.compress(notes(*range(99)))[:-30], "damaged or cut short"),
        (b"\x28\xb5\x2f\xfd hunter2", "damaged or cut short"),
        (b"SQLite format 3\0" + b"hunter2" * 999, "database is damaged"),
        (gzip.compress(b"0" * 3 * limits.MB), "expands to more than 1 MB"),
        (b"[\n" + b"{},\n" * limits.MB + b"{}]", "over 1 MB"),
        ("{}\n".encode("utf-16") * limits.MB, "over 1 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_file_and_the_cause(log, monkeypatch, data, cause):
    monkeypatch.setattr(limits, "LINE", limits.MB)
    monkeypatch.setattr(limits, "WHOLE_FILE", limits.MB)
    log.write_bytes(data)
    with pytest.raises(KbError, match=f"{re.escape(str(log))}: .*{cause}") as refusal:
        read_all(log)
    assert "hunter2" not in str(refusal.value)


def test_what_is_no_file_is_refused(log):
    with pytest.raises(KbError, match="no such file"):
        read_all(log)
    with pytest.raises(KbError, match="not a regular file"):
        read_all(log.parent)


def create_database(path, tables):
    owner = sqlite3.connect(path, isolation_level=None)
    owner.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF")
    for table, rows in tables.items():
        columns = list(rows[0])
        owner.execute(f"CREATE TABLE {table} ({', '.join(columns)})")
        owner.executemany(f"INSERT INTO {table} VALUES ({', '.join(f':{column}' for column in columns)})", rows)
    return closing(owner)


def test_a_database_is_read_while_its_owner_writes(tmp_path, monkeypatch):
    monkeypatch.setattr(database, "CHUNK_RECORDS", 3)
    path, fixture = tmp_path / "what? #1.db", FIXTURES[0].with_name("amp-mem.jsonl")
    with create_database(path, {"observations": records_of(fixture)}) as owner:
        owner.execute("BEGIN IMMEDIATE")
        owner.execute("UPDATE observations SET summary = 'Never bake on Sundays.' WHERE id = 1")
        before, first = path.read_bytes(), read_all(path)
        assert first.observations == read_all(fixture).observations
        owner.execute("COMMIT")
        assert contents(read_all(path, first.cursor))[0] == "Never bake on Sundays."
        assert path.read_bytes() == before


@pytest.mark.parametrize("size", [1, 100])
def test_claude_mem_database_reads_like_its_export(log, monkeypatch, size):
    monkeypatch.setattr(database, "CHUNK_RECORDS", size)
    fixture = FIXTURES[0].with_name("claude-mem.json")
    [export] = records_of(fixture)
    names = {"sdk_sessions": "sessions", "session_summaries": "summaries", "user_prompts": "prompts"}
    tables = {"observations": export["observations"]} | {table: export[key] for table, key in names.items()}
    with create_database(log, tables):
        pass
    assert read_all(log).observations == read_all(fixture).observations


def test_an_unrelated_database_is_refused(log):
    with create_database(log, {"threads": [{"id": 1}]}), pytest.raises(KbError, match="no table of observations"):
        read_all(log)


def assert_survives(path, data):
    path.write_bytes(data)
    with suppress(KbError):
        found = read_all(path).observations
        assert msgspec.json.decode(msgspec.json.encode(found), type=list[Observation]) == found
        assert not any("\0" in str(value) for each in found for value in (*msgspec.structs.astuple(each), *each.tags))


seeded = settings(derandomize=True, database=None, max_examples=300, deadline=2_000)
ODD_VALUES = [None, True, -1, 10**400, float("nan"), "", "\ud83e\0", "[", "user", [], [None, ["x"]], {}, {"text": {}}]


@seeded
@given(
    fixture=st.sampled_from(FIXTURES),
    pack=st.sampled_from([bytes, gzip.compress, lambda data: data.decode().encode("utf-16")]),
    edits=st.lists(st.tuples(st.floats(0, 1), st.integers(0, 9_000), st.binary(max_size=20)), max_size=4),
)
def test_no_bytes_crash_or_hang_a_reader(tmp_path_factory, fixture, pack, edits):
    data = pack(fixture.read_bytes())
    for place, removed, inserted in edits:
        start = int(place * len(data))
        data = data[:start] + inserted + data[start + removed :]
    assert_survives(tmp_path_factory.getbasetemp() / "edited", data)


def with_one_value_replaced(value, odd):
    yield odd
    if isinstance(value, dict):
        yield from (value | {key: new} for key in value for new in with_one_value_replaced(value[key], odd))
    elif isinstance(value, list):
        yield from ([new] for item in value for new in with_one_value_replaced(item, odd))


@each_fixture
def test_no_value_in_any_place_crashes_a_reader(fixture, log):
    records = [new for odd in ODD_VALUES for each in records_of(fixture) for new in with_one_value_replaced(each, odd)]
    assert_survives(log, "".join(json.dumps(record) + "\n" for record in [*records_of(fixture), *records]).encode())
