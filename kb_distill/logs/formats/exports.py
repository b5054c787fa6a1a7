"""JSON values that hold many records: an array, or an export with an array for each table."""

from collections.abc import Iterable, Iterator

from kb_distill.logs.fields.values import Record, first, fold, name, objects

TABLES = tuple("observations summaries prompts entities results memories entries records learnings lessons".split())
BESIDE_TABLES = ("relations", "count", "next", "previous")  # a graph's edges, and an API's paging
SESSION_KEYS = ("contentsessionid", "claudesessionid")


def is_export(record: Record) -> bool:
    tables = [record[table] for table in TABLES if table in record]
    if not tables or "content" in record:
        return False
    if not any(tables):
        return "sessions" in record or all(key in TABLES + BESIDE_TABLES for key in record)
    return all(rows is None or (type(rows) is list and all(type(row) is dict for row in rows)) for rows in tables)


def rows_of(value: object) -> Iterable[object] | None:
    """The records that a value holds, or None if it is no such holder."""
    if type(value) is list:
        return (row for item in value for row in (_export_rows(fold(item)) if is_export(fold(item)) else [item]))
    export = fold(value)
    return _export_rows(export) if is_export(export) else None


def _export_rows(export: Record) -> Iterator[Record]:
    projects = projects_by_session(objects(export.get("sessions")))
    for table in TABLES:
        for row in objects(export.get(table)):
            yield as_prompt(row, projects) if table == "prompts" else row


def projects_by_session(sessions: Iterable[Record]) -> dict[str | None, object]:
    return {key: row.get("project") for row in sessions if (key := name(first(row, SESSION_KEYS)))}


def as_prompt(row: Record, projects: dict[str | None, object]) -> Record:
    """A row of a table of prompts, with what only its table and its session tell."""
    return row | {"source": "prompt", "project": row.get("project") or projects.get(name(first(row, SESSION_KEYS)))}
