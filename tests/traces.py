"""Searches all that the program has written, without knowing which files and tables there are."""

import sqlite3
import zlib
from contextlib import closing, suppress


def traces(folder, text):
    """The places under the folder that hold the text, in any case: names, bytes, and compressed values."""
    wanted, places = text.lower().encode(), []
    for path in folder.rglob("*"):
        name = str(path.relative_to(folder))
        data = path.read_bytes() if path.is_file() else b""
        if wanted in name.lower().encode() or wanted in data.lower().replace(b"\\", b""):
            places.append(name)
        if data.startswith(b"SQLite format"):
            places += {f"{name}: {table}" for table, value in _values(path) if wanted in value.lower()}
    return places


def _values(path):
    with closing(sqlite3.connect(path)) as db:
        for (table,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'").fetchall():
            for row in db.execute(f'SELECT * FROM "{table}"').fetchall():
                for value in row:
                    yield table, str(value).encode()
                    with suppress(zlib.error, TypeError):
                        yield table, zlib.decompress(value)
