"""Reads the user's edits back into the ledger: at the start of a run, and before any answer."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Literal

from kb_distill.errors import BusyError, KbError
from kb_distill.ledger import notes
from kb_distill.ledger.database import transaction
from kb_distill.ledger.notes import Listing
from kb_distill.records.notes import FileState
from kb_distill.settings import Settings
from kb_distill.vault.files import recover, signature
from kb_distill.workspace import Workspace, only_writer, open_workspace

MASS_DELETION = 5  # notes
QUERY_WAIT = 0.5  # seconds
Vanished = Literal["refuse", "delete", "rewrite"]


def read_edits(workspace: Workspace, vanished: Vanished = "refuse") -> None:
    """The caller is the only writer. `vanished` says what a mass disappearance of notes means."""
    from kb_distill.vault.lasting import export_marks, import_marks
    from kb_distill.vault.queue import read_decisions
    from kb_distill.vault.survey import survey_notes

    db = workspace.db
    workspace.held.clear()
    recover(workspace)
    listing = notes.listing(db)
    survey = survey_notes(workspace, [note for note in listing if note.id.startswith("n-")])
    if vanished == "refuse" and not survey.blind_spots:
        _refuse_mass_deletion(workspace, listing, len(survey.missing))
    with transaction(db):
        import_marks(workspace)
        if vanished == "rewrite":
            _start_afresh(workspace, survey.missing)
            survey.missing = []
        if survey.changed or survey.missing:
            from kb_distill.vault.edits import apply_edits

            apply_edits(workspace, survey)
        read_decisions(workspace)
    if not workspace.rehearsal:
        export_marks(workspace)


def _refuse_mass_deletion(workspace: Workspace, listing: list[Listing], missing: int) -> None:
    written = sum(1 for note in listing if note.signature and note.id.startswith("n-"))
    pages_gone = not any(signature(workspace.root / note.path) for note in listing if not note.id.startswith("n-"))
    if (missing and missing == written and pages_gone) or (missing >= MASS_DELETION and 2 * missing > written):
        raise KbError(
            f"{missing} of {written} notes have vanished from {workspace.root}, so nothing was changed: put them back, "
            "rewrite them with `kb-distill restore --missing`, "
            "or confirm with `kb-distill run --confirm-deletions`."
        )


def _start_afresh(workspace: Workspace, note_ids: list[str]) -> None:
    lost = notes.by_id(workspace.db, note_ids).values()
    for note in lost:
        note.signature, note.shown, note.stale = None, FileState(), True
    notes.save(workspace.db, lost)


@contextmanager
def open_current(settings: Settings, create: bool = False) -> Iterator[Workspace]:
    """The workspace for a query. While a run is writing, or the notes are in trouble, the ledger answers as it is."""
    with open_workspace(settings, create) as workspace:
        try:
            if _any_file_changed(workspace):
                with suppress(BusyError), only_writer(workspace, QUERY_WAIT):
                    read_edits(workspace)
        except KbError as error:
            workspace.problem(str(error))
        yield workspace


def _any_file_changed(workspace: Workspace) -> bool:
    root = str(workspace.root)
    try:
        return any(signature(f"{root}/{path}") != seen for path, seen in notes.signatures(workspace.db))
    except OSError:
        return True
