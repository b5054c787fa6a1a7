"""Reads the folder back into the ledger, at the start of a run and before any answer: the log, then the edits."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Literal

from kb_distill.errors import BusyError, KbError
from kb_distill.ledger import notes
from kb_distill.ledger.database import transaction
from kb_distill.ledger.notes import Listing
from kb_distill.records.notes import FileState
from kb_distill.settings import Settings
from kb_distill.vault.files import UNSEEN, signature
from kb_distill.vault.sharing import journal
from kb_distill.workspace import Workspace, only_writer, open_workspace

MASS_DELETION = 5  # notes; fewer may well have been deleted on purpose
QUERY_WAIT = 0.5  # seconds that a query waits for a writer, before it answers from the ledger as it is
Vanished = Literal["refuse", "delete", "rewrite"]


def read_edits(workspace: Workspace, vanished: Vanished = "refuse", query: bool = False) -> None:
    """The caller is the only writer. `vanished` says what a mass disappearance of notes means.

    A query changes no file, and takes nothing from a folder that is behind the ledger, as an old checkout is.
    """
    from kb_distill.vault.queue import read_decisions
    from kb_distill.vault.sharing.exchange import receive
    from kb_distill.vault.survey import survey_notes

    db = workspace.db
    workspace.held.clear()
    behind = receive(workspace, query)
    if behind and query:
        return
    listing = notes.listing(db)
    survey = survey_notes(workspace, [note for note in listing if not note.is_page])
    if query:  # a note that the log has just announced may be on its way
        awaited = {note.id for note in listing if note.signature == UNSEEN}
        survey.missing = [note_id for note_id in survey.missing if note_id not in awaited]
    if vanished == "refuse" and not survey.blind_spots:
        _refuse_mass_deletion(workspace, listing, len(survey.missing))
    with transaction(db):
        if vanished == "rewrite" or (behind and not survey.blind_spots):
            _start_afresh(workspace, survey.missing)
            if not behind:  # we cannot write a file of the user's, so its claims find a note of ours
                notes.delete(db, [note.id for note in listing if note.theirs and note.id in survey.missing])
            survey.missing = []
        if survey.changed or survey.missing or survey.copies:
            from kb_distill.vault.edits import apply_edits

            apply_edits(workspace, survey, behind)
        read_decisions(workspace)
        notes.recount(db)
    if (survey.copies or survey.page_copies or survey.drafts) and not (query or workspace.rehearsal):
        from kb_distill.vault.copies import clear_away

        clear_away(workspace, survey)


def _refuse_mass_deletion(workspace: Workspace, listing: list[Listing], missing: int) -> None:
    written = sum(1 for note in listing if note.signature and not note.is_page)
    pages_gone = not any(signature(workspace.root / note.path) for note in listing if note.is_page)
    all_gone = missing > 0 and missing == written and pages_gone
    most_gone = missing >= MASS_DELETION and missing > written / 2
    if all_gone or most_gone:
        raise KbError(
            f"{missing} of {written} notes have vanished from {workspace.root}, so nothing was changed: put them back, "
            "rewrite them with `kb-distill restore --missing`, "
            "or confirm with `kb-distill run --confirm-deletions`."
        )


def _start_afresh(workspace: Workspace, note_ids: list[str]) -> None:
    lost = [note for note in notes.by_id(workspace.db, note_ids).values() if not note.theirs]
    for note in lost:
        note.signature = None
        note.shown = FileState()
        note.stale = True
    notes.save(workspace.db, lost)


@contextmanager
def open_current(settings: Settings, create: bool = False) -> Iterator[Workspace]:
    """The workspace for a query. While a run is writing, or the notes are in trouble, the ledger answers as it is."""
    with open_workspace(settings, create) as workspace:
        try:
            if _any_file_changed(workspace):
                with suppress(BusyError), only_writer(workspace, QUERY_WAIT):
                    read_edits(workspace, query=True)
        except KbError as error:
            workspace.problem(str(error))
        yield workspace


def _any_file_changed(workspace: Workspace) -> bool:
    root = str(workspace.root)
    try:
        known = notes.signatures(workspace.db)
        return any(signature(f"{root}/{path}") != seen for path, seen in known) or journal.has_changed(workspace)
    except OSError:
        return True
