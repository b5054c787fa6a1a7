"""A copy, outside the ledger, of the hashes of what was deleted, forgotten or pinned, for a rebuilt ledger."""

import re

from kb_distill.ledger import marks
from kb_distill.ledger.database import get_meta, set_meta
from kb_distill.vault.files import replace_text
from kb_distill.workspace import Workspace

FILE_NAME = ".kb-distill-marks"


def import_marks(workspace: Workspace) -> None:
    db, path = workspace.db, workspace.root / FILE_NAME
    if get_meta(db, "marks_imported"):
        return
    text = path.read_text("utf-8", errors="replace") if path.exists() else ""
    for mark in marks.LASTING:
        marks.save(db, [int(key, 16) for key in re.findall(rf"{mark} ([0-7][0-9a-f]{{15}})", text)], mark)
    set_meta(db, "marks_imported", True)


def export_marks(workspace: Workspace) -> None:
    path = workspace.root / FILE_NAME
    text = "".join(f"{mark} {key:016x}\n" for key, mark in marks.lasting(workspace.db).items())
    if text != (path.read_text("utf-8", errors="replace") if path.exists() else ""):
        replace_text(path, text)
