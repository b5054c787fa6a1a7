"""Reads and replaces files in the notes folder, such that neither a kill nor the user's own save loses anything.

A new text is written beside its file and renamed into place. After a kill, its stamp says which version a file is.
"""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from kb_distill.records.notes import Note
from kb_distill.text.keys import digest
from kb_distill.workspace import Workspace

MAX_NOTE_BYTES = 10_000_000
UNSEEN = "unseen"  # a signature that no file has, so the next look reads the file
DRAFT_ENDING = ".kb-distill-tmp"
NOTE_ENDINGS = (".md", ".markdown", ".mdx", ".mdc", ".mdown", ".mkd", ".qmd", ".rmd")


def is_note_name(name: str) -> bool:
    return name.lower().endswith(NOTE_ENDINGS)


def signature(path: str | Path) -> str | None:
    try:
        status = os.stat(path)  # noqa: PTH116 - a Path for each of thousands of notes doubles the time
    except (FileNotFoundError, NotADirectoryError):
        return None
    return f"{status.st_mtime_ns}:{status.st_size}:{status.st_ino}"


def modified_at(file_signature: str | None) -> int:
    return int(file_signature.partition(":")[0]) if file_signature and file_signature != UNSEEN else 0


def read_text(path: Path) -> str:
    if path.stat().st_size > MAX_NOTE_BYTES:
        raise ValueError(f"it is larger than {MAX_NOTE_BYTES // 10**6} MB")
    return path.read_text("utf-8-sig")


def replace_text(path: Path, text: str, newline: str | None = None) -> None:
    """An atomic write of a file that the ledger does not track."""
    path = path.resolve()
    _write_like(_draft_of(path), text, path, newline)
    _draft_of(path).replace(path)


def write_note(workspace: Workspace, note: Note, text: str) -> bool:
    """Returns whether it was written, which it is not if the user has saved it meanwhile. The caller saves the note."""
    target = (workspace.root / note.path).resolve()
    draft = _draft_of(target)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        _write_like(draft, text, target)
        written = signature(draft)
        if signature(target) == note.signature:
            draft.replace(target)
            note.signature = written
            return True
    except OSError as error:
        workspace.problem(f"Cannot write {target}: {error.strerror}.")
    with suppress(OSError):
        draft.unlink()
    return False


def _draft_of(path: Path) -> Path:
    """Not named after the file, whose name may be as long as a name can be, or about to be forgotten."""
    return path.with_name(f".{digest(path.name):x}{DRAFT_ENDING}")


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
