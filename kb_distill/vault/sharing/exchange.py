"""The two moments at which the ledger and the shared log meet: before edits are read, and after notes are written."""

import re

from kb_distill.errors import KbError
from kb_distill.ledger import facts, marks
from kb_distill.ledger.database import get_meta, set_meta, transaction
from kb_distill.vault.sharing import erasing, git, journal
from kb_distill.vault.sharing.outgoing import collect
from kb_distill.workspace import Workspace

OLD_MARKS = ".kb-distill-marks"  # of format 1
BEHIND = "behind"  # set from when a run finds the folder behind the ledger until it has caught the folder up


def receive(workspace: Workspace, query: bool) -> bool:
    """Returns whether the folder is behind the ledger."""
    db = workspace.db
    try:
        with transaction(db):
            collect(db)
            if journal.has_changed(workspace):
                from kb_distill.vault.sharing.incoming import take_in

                if take_in(workspace, decide=not query):
                    if query:
                        return True
                    set_meta(db, BEHIND, True)
                collect(db)
            _import_old_marks(workspace)
    except OSError as error:
        raise KbError(f"Cannot read {error.filename}: {error.strerror}.") from None
    return bool(get_meta(db, BEHIND))


def send(workspace: Workspace) -> None:
    db = workspace.db
    with transaction(db):
        collect(db, published=True)
        erasing.announce_erasures(db)
        erasing.drop_erased_facts(db)
    try:
        journal.append_unsent(workspace)
        erasing.rewrite_files(workspace)
        (workspace.root / OLD_MARKS).unlink(missing_ok=True)
    except OSError as error:
        workspace.problem(f"Cannot write to {workspace.settings.shared_folder}: {error.strerror}.")
    if get_meta(db, BEHIND):
        set_meta(db, BEHIND, False)
    git.write_rules(workspace)


def _import_old_marks(workspace: Workspace) -> None:
    path = workspace.root / OLD_MARKS
    text = path.read_text("utf-8", errors="replace") if path.exists() else ""
    for mark, key in re.findall(rf"({marks.DELETED}|{marks.FORGOTTEN}|{marks.PINNED}) ([0-7][0-9a-f]{{15}})", text):
        if not facts.find(workspace.db, f"m-{key}", "mark"):  # else the log knows better
            marks.save(workspace.db, [int(key, 16)], mark)
