"""Brings a ledger to the present format. `schema/N/` holds the SQL that makes format N; never edit a released one."""

import sqlite3
from collections.abc import Iterator
from pathlib import Path

FORMAT = 2
SCHEMA = Path(__file__).with_name("schema")


def steps_after(stored_format: int) -> Iterator[str]:
    """One SQL statement at a time, since running a whole script would end the transaction."""
    for number in range(stored_format + 1, FORMAT + 1):
        for script in sorted((SCHEMA / str(number)).glob("*.sql")):
            step = ""
            for line in script.read_text("utf-8").splitlines(keepends=True):
                step += line
                if sqlite3.complete_statement(step):
                    yield step
                    step = ""
