"""Which logs may hold something new. It imports no reader, so a night with nothing new stays short."""

import os
from collections.abc import Mapping
from pathlib import Path

from kb_distill import __version__
from kb_distill.ledger import logs
from kb_distill.ledger.database import get_meta, set_meta, transaction
from kb_distill.logs.sources import Log, log_at
from kb_distill.settings import load_settings
from kb_distill.text.dates import moment
from kb_distill.text.keys import digest
from kb_distill.vault.files import signature
from kb_distill.workspace import Workspace


def changed_logs(workspace: Workspace, found: list[Log]) -> list[tuple[Log, str]]:
    """Each with its signature, which holds while there is nothing new to read, and no new way to read it."""
    seen = logs.signatures(workspace.db)
    fields = workspace.settings.fields
    found = _deleted_memories(seen.keys() - {log.name for log in found}) + found
    signed = [(log, _signature_of(log, fields)) for log in found]
    return [(log, now) for log, now in signed if now != seen.get(log.name)]


def _signature_of(log: Log, fields: Mapping[str, str]) -> str:
    """A database's new rows may be in its `-wal` file alone."""
    wal = f"{log.path}-wal"
    return f"{digest(signature(log.path), signature(wal), fields, __version__):x}"


def _deleted_memories(read_before: set[str]) -> list[Log]:
    """If the folder around the memories is gone too, a disk may only be away, or a project was cleared out."""
    files = [Path(name) for name in sorted(read_before) if name.endswith(".md")]
    return [log_at(file) for file in files if not os.path.lexists(file) and os.path.lexists(file.parent.parent)]


def horizon(workspace: Workspace, flag: str | None = None) -> float | None:
    """The time before which nothing is read. It holds until `--since` gives another, or the setting is changed."""
    db = workspace.db
    configured = load_settings().since if flag else workspace.settings.since
    with transaction(db):
        since = flag
        if configured != get_meta(db, "since_configured"):
            set_meta(db, "since_configured", configured)
            since = flag or configured
        if since and since != get_meta(db, "since_given"):
            set_meta(db, "since_given", since)
            set_meta(db, "since", moment(since))
            logs.rewind_all(db)
    stored: float | None = get_meta(db, "since")
    return stored
