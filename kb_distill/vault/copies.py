"""Clears away what a sync tool or a killed run has left, once nothing in it can be lost."""

from kb_distill.ledger import notes
from kb_distill.ledger.database import transaction
from kb_distill.records.notes import Note
from kb_distill.text.markdown import property_key
from kb_distill.vault.document import SECTIONS, heading_text, line_numbers
from kb_distill.vault.files import read_text, signature
from kb_distill.vault.opening import NoteFile
from kb_distill.vault.pages import INDEX, REVIEW, page_record, their_text
from kb_distill.vault.queue import read_copy
from kb_distill.vault.survey import Survey
from kb_distill.vault.tangles import OUR_PROPERTY
from kb_distill.vault.versions import generated_in
from kb_distill.workspace import Workspace

OUR_HEADINGS = {f"## {name}" for name in (*SECTIONS.values(), "History")}


def clear_away(workspace: Workspace, survey: Survey) -> None:
    """Call it only once the edits to the copies' bullets are in the ledger."""
    for draft in survey.drafts:
        draft.unlink(missing_ok=True)
    for copy in survey.copies:
        note = notes.by_id(workspace.db, [copy.note]).get(copy.note)
        if note and note.id not in workspace.held and signature(workspace.root / copy.path) == copy.signature:
            _remove(workspace, copy.path, _their_lines(copy), note)
    for path in survey.page_copies:
        text = read_text(workspace.root / path)
        page = page_record(workspace, REVIEW if "\n# Review\n" in text else INDEX)
        if page.id == REVIEW:
            with transaction(workspace.db):
                read_copy(workspace, text)
        _remove(workspace, path, their_text(page, text).split("\n"), page)


def _their_lines(copy: NoteFile) -> list[str]:
    document = copy.document
    generated = generated_in(copy.bases)
    bullets = [bullet for bullet in document.bullets if bullet.id or bullet.in_our_section]
    ours = bullets + [child for bullet in bullets for child in bullet.children]
    ours += [block for block in document.blocks if block.key in generated or block.raw in OUR_HEADINGS]
    if document.title and property_key(heading_text(document.title)) in [base.title for base in copy.bases]:
        ours.append(document.title)
    taken = line_numbers(ours)
    return [line for n, line in enumerate(document.lines) if n not in taken and not OUR_PROPERTY.match(line)]


def _remove(workspace: Workspace, path: str, their_lines: list[str], main: Note) -> None:
    original = workspace.root / main.path
    kept = set(read_text(original).split("\n")) if original.exists() else set()
    if all(line in kept for line in their_lines if line.strip()):
        (workspace.root / path).unlink()
    else:
        workspace.problem(f"Left {workspace.root / path} alone: it has text of yours that {original} lacks.")
