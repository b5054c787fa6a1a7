"""A query's rows, as records."""

import sqlite3

from kb_distill.logs.fields.values import Record, fold


def select(database: sqlite3.Connection, query: str, *values: str) -> list[Record]:
    rows = database.execute(query, values)
    columns = [column for column, *_ in rows.description]
    return [fold(dict(zip(columns, row, strict=True))) for row in rows]
