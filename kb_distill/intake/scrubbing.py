"""Takes text out of everything that we have stored: for `forget`, an upgrade, and a secret that is newly recognised.

A new table needs nothing here. A new file that holds text needs a line in `scrub`.
"""

import os
import sqlite3
from collections import defaultdict
from contextlib import closing
from functools import lru_cache, partial
from typing import get_args

import msgspec

from kb_distill.claims import decisions
from kb_distill.filters.secrets.known import Known
from kb_distill.filters.secrets.spans import MASK, Finder, is_about_secret, masked
from kb_distill.intake.withholding import masked_statement
from kb_distill.ledger import caches, claims, notes, statements, texts, withheld
from kb_distill.ledger.database import LEDGER_NAME, Ledger, set_meta, transaction
from kb_distill.ledger.texts import Change
from kb_distill.records.claims import Status
from kb_distill.vault.scrubbing import scrub_notes
from kb_distill.vault.sharing.erasing import erase_text
from kb_distill.workspace import Workspace


def sweep(workspace: Workspace) -> None:
    """Removes the known secrets from what was stored before they were known. The caller is `editing`."""
    with transaction(workspace.db):
        warn_of_secrets(workspace, scrub(workspace, Known(withheld.every(workspace.db)).find))
        set_meta(workspace.db, withheld.SWEEP_DUE, False)


def warn_of_secrets(workspace: Workspace, paths: list[str]) -> None:
    workspace.warnings += [
        f"{path} held a secret. It is redacted now, but copies and git history still have it: rotate it."
        for path in paths
    ]


def scrub(workspace: Workspace, find: Finder, lost: dict[str, str] | None = None) -> list[str]:
    """Masks whatever `find` finds, and returns the paths of the notes that held any.

    `lost` has, for each note, the text that was already taken out of it. The note must not stay named after that text.
    """
    db = workspace.db
    mask = lru_cache(maxsize=4096)(partial(_masked_by, find, MASK))
    lost = defaultdict(str, lost or {})
    _scrub_claims(db, mask, lost)
    scrubbed = scrub_notes(workspace, find, lost)
    # A note's path stays unmasked until its file has been renamed, or the file could not be found.
    paths = {note.path for note in notes.listing(db)} | {note.next_path for note in notes.stale(db)}

    def mask_but_paths(text: str) -> str:
        return text if text in paths else mask(text)

    texts.rewrite(db, mask_but_paths)
    erase_text(workspace, mask, lost.keys())
    if not workspace.rehearsal:
        _scrub_capture_log(workspace, find)
        _scrub_backups(workspace, lambda text: MASK if text in scrubbed.former_names else mask(text))
    return scrubbed.paths


def _masked_by(find: Finder, mask: str, text: str) -> str:
    return masked(text, find(text), mask)


def _scrub_claims(db: Ledger, mask: Change, lost: defaultdict[str, str]) -> None:
    """Statements and claims need more than a mask: a key follows its text, and one that only gave a secret goes."""
    old = [statement for statement in statements.every(db) if mask(statement.text) != statement.text]
    statements.delete(db, old)
    statements.save(db, [kept for statement in old if (kept := masked_statement(statement, mask))])
    changed = [claim for claim in claims.with_status(db, *get_args(Status)) if mask(claim.text) != claim.text]
    for claim in changed:
        if claim.note:
            lost[claim.note] += f"\n{claim.text}"
        claim.text = mask(claim.text)
    claims.save(db, [*claims.by_id(db, [statement.claim for statement in old]).values(), *changed])
    pointless = [claim.id for claim in changed if is_about_secret(claim.text) and not claim.pinned]
    decisions.keep_history_retired(db, pointless)
    claims.delete(db, pointless)
    if old or changed:
        caches.drop_unused(db)
        texts.compact_indexes(db)


def _scrub_capture_log(workspace: Workspace, find: Finder) -> None:
    """Each line is overwritten where it stands, since hooks may be appending. So the mask must be no longer."""
    if not workspace.settings.capture_log.exists():
        return
    with workspace.settings.capture_log.open("r+b") as log:
        while line := log.readline():
            try:
                old = msgspec.json.decode(line)
            except (msgspec.DecodeError, UnicodeDecodeError):
                continue
            for mask in (MASK, "*"):
                new = texts.changed_value(old, partial(_masked_by, find, mask))
                if new != old and len(written := msgspec.json.encode(new)) < len(line):
                    log.seek(-len(line), os.SEEK_CUR)
                    log.write(written.ljust(len(line) - 1) + b"\n")
                    break


def _scrub_backups(workspace: Workspace, mask: Change) -> None:
    for path in workspace.settings.private_folder.glob(f"{LEDGER_NAME}.v*.bak"):
        with closing(sqlite3.connect(path, isolation_level=None)) as backup:
            with transaction(backup):
                texts.rewrite(backup, mask)
            if backup.total_changes:
                backup.execute("VACUUM")
