"""Has the notes follow a project that was renamed, or joined to another."""

import posixpath

from kb_distill.ledger import notes
from kb_distill.vault.names import FreePaths, unlinked
from kb_distill.workspace import Workspace


def move_notes(workspace: Workspace, old: str, new: str) -> None:
    """The files follow when notes are next written. One that the user has moved, or links to, stays where it is."""
    paths = FreePaths(workspace)
    moving = notes.in_project(workspace.db, old)
    in_place = [note for note in moving if note.path and posixpath.dirname(note.path) == paths.folder(old)]
    if paths.folder(old) != paths.folder(new):
        for note in unlinked(workspace, in_place):
            note.next_path = paths.named(posixpath.basename(note.path).rpartition(".")[0], paths.folder(new), note)
    for note in moving:
        note.project = new
        note.stale = True
    notes.save(workspace.db, moving)
