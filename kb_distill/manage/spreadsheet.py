"""`export` as CSV or Parquet, written by polars a part at a time."""

import shutil
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

import msgspec
import polars as pl

from kb_distill.claims.export import Row

ROWS_AT_ONCE = 10_000
# A spreadsheet reads such a cell as a formula, unless an apostrophe comes first.
FORMULA = r"^([\t\r\n]|\s*[=+\-@＝＋－＠])"

# Types are declared, since a column may be empty in every row of one part.
Schema = dict[str, pl.DataType]
TEXT = pl.String()
IDS = pl.List(pl.String)
SCHEMAS: dict[str, Schema] = {
    "observations": {
        "id": TEXT,
        "ref": TEXT,
        "file": TEXT,
        "line": pl.Int64(),
        "ts": TEXT,
        "session": TEXT,
        "project": TEXT,
        "source": TEXT,
        "tool": TEXT,
        "command": TEXT,
        "topic": TEXT,
        "text": TEXT,
        "fate": TEXT,
        "reason": TEXT,
        "score": pl.Float64(),
    },
    "claims": {
        "id": TEXT,
        "text": TEXT,
        "kind": TEXT,
        "project": TEXT,
        "status": TEXT,
        "note": TEXT,
        "evidence": IDS,
        "superseded_by": TEXT,
        "conflicts_with": IDS,
        "ts": TEXT,
        "score": pl.Float64(),
        "pinned": pl.Boolean(),
        "quotes": pl.List(pl.Struct({"observation": TEXT, "speaker": TEXT, "text": TEXT})),
        "importance": TEXT,
        "scope": TEXT,
        "conversations": pl.Int64(),
        "repeated": pl.Int64(),
    },
}


def write_csv(rows: Iterable[Row], schema: Schema, out: BinaryIO) -> None:
    """A list becomes JSON in one cell."""
    lists = [name for name, kind in schema.items() if kind.is_nested()]
    flat = (row | {name: msgspec.json.encode(row[name]).decode() for name in lists} for row in rows)
    for number, part in enumerate(_parts(flat, schema | dict.fromkeys(lists, TEXT))):
        as_text = part.with_columns(pl.col(pl.String).str.replace(FORMULA, "'${1}"))
        out.write(as_text.write_csv(include_header=number == 0, quote_style="non_numeric").encode())


def write_parquet(rows: Iterable[Row], schema: Schema, out: BinaryIO) -> None:
    """polars cannot append to a Parquet file, so the parts go to disk first."""
    with TemporaryDirectory(prefix="kb-distill-") as scratch:
        paths = []
        whole = Path(scratch, "whole.parquet")
        for number, part in enumerate(_parts(rows, schema)):
            paths.append(Path(scratch, f"{number}.parquet"))
            part.write_parquet(paths[-1])
        pl.scan_parquet(paths, glob=False).sink_parquet(whole, row_group_size=ROWS_AT_ONCE)
        with whole.open("rb") as file:
            shutil.copyfileobj(file, out)


def _parts(rows: Iterable[Row], schema: Schema) -> Iterator[pl.DataFrame]:
    """At least one, so that an empty export still has its columns."""
    remaining = iter(rows)
    while True:
        part = list(islice(remaining, ROWS_AT_ONCE))
        yield pl.DataFrame({name: [row[name] for row in part] for name in schema}, schema)
        if len(part) < ROWS_AT_ONCE:
            return
