"""Reads and replaces files in the notes folder, such that neither a kill nor the user's own save loses anything.

A new text is staged in the private folder, the ledger records what it will show, and a rename puts it in place.
After a kill, a staged file that is gone has landed, and one that is still there has not.
"""

import os
import shutil
from pathlib import Path

from kb_distill.ledger import notes
from kb_distill.ledger.database import transaction
from kb_distill.records.notes import FileState, Note
from kb_distill.workspace import Workspace

MAX_NOTE_BYTES = 10_000_000
UNSEEN = "unseen"  # a signature that no file has, so the next look reads the file


def signature(path: str | Path) -> str | None:
    try:
        status = os.stat(path)  # noqa: PTH116 - a Path for each of thousands of notes doubles the time
    except (FileNotFoundError, NotADirectoryError):
        return None
    return f"{status.st_mtime_ns}:{status.st_size}:{status.st_ino}"


def read_text(path: Path) -> str:
    if path.stat().st_size > MAX_NOTE_BYTES:
        raise ValueError(f"it is larger than {MAX_NOTE_BYTES // 10**6} MB")
    return path.read_text("utf-8-sig")


def replace_text(path: Path, text: str, newline: str | None = None) -> None:
    """An atomic write of a file that the ledger does not track."""
    path = path.resolve()
    draft = path.with_name(f".{path.name}.kb-distill-tmp")
    _write_like(draft, text, path, newline)
    draft.replace(path)


def write_notes(workspace: Workspace, changes: list[tuple[Note, str, FileState]]) -> list[Note]:
    """Returns the notes that were written. One that the user saved meanwhile is left, and stays stale."""
    _staging(workspace).mkdir(exist_ok=True)
    for note, text, shown in changes:
        _write_like(_staging(workspace) / note.id, text, workspace.root / note.path)
        note.staged = shown
    with transaction(workspace.db):
        notes.save(workspace.db, [note for note, _, _ in changes])
    written = []
    for note, _, shown in changes:
        if landed := _land(workspace, note):
            note.shown, note.signature, note.stale = shown, landed, False
            written.append(note)
        note.staged = None
    with transaction(workspace.db):
        notes.save(workspace.db, [note for note, _, _ in changes])
    shutil.rmtree(_staging(workspace))
    return written


def _land(workspace: Workspace, note: Note) -> str | None:
    staged, target = _staging(workspace) / note.id, (workspace.root / note.path).resolve()
    landed = signature(staged)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        if signature(target) != note.signature:
            return None
        staged.replace(target)
    except OSError as error:
        workspace.problem(f"Cannot write {target}: {error.strerror}.")
        return None
    return landed


def recover(workspace: Workspace) -> None:
    """Settles the writes that a killed run left in progress."""
    if interrupted := notes.staging(workspace.db):
        for note in interrupted:
            if note.staged and not (_staging(workspace) / note.id).exists():
                note.shown, note.signature = note.staged, UNSEEN
            note.staged = None
        with transaction(workspace.db):
            notes.save(workspace.db, interrupted)
    if not workspace.rehearsal:
        shutil.rmtree(_staging(workspace), ignore_errors=True)


def _staging(workspace: Workspace) -> Path:
    return workspace.settings.private_folder / "staging"


def _write_like(path: Path, text: str, original: Path, newline: str | None = None) -> None:
    """Writes with the line endings and permissions of the file that it will replace."""
    exists = original.exists()
    if newline is None:
        newline = "\r\n" if exists and b"\r\n" in original.read_bytes() else "\n"
    with path.open("w", encoding="utf-8", newline=newline) as file:
        if exists:
            shutil.copymode(original, path)
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
