"""Finds which of our notes were changed, moved or removed, and which cannot be read."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from kb_distill.ledger import facts, notes
from kb_distill.ledger.notes import Listing
from kb_distill.vault.files import read_text, signature
from kb_distill.vault.opening import NoteFile, opened
from kb_distill.vault.pages import OURS
from kb_distill.vault.sharing.parts import JOINED, path_part
from kb_distill.vault.walk import Walk, cannot_read
from kb_distill.workspace import Workspace

# In the front matter, or in the heading that a formatter which knows no front matter makes of it.
NOTE_ID = re.compile(
    r"""\A\s*(?:---|_+)\s*$(?:(?!^---|^# ).)*?^(?:## )?"?id"?: *["']?(n-[0-9a-f]{10})\b""", re.DOTALL | re.MULTILINE
)
ANY_CLAIM_ID = re.compile(r"(?<!#)\^(c-[0-9a-f]{10})")  # but not as the target of a link


@dataclass
class Survey:
    changed: dict[str, NoteFile] = field(default_factory=dict)  # by note id
    copies: list[NoteFile] = field(default_factory=list)  # that a sync tool made, or that stayed behind in a rename
    page_copies: list[str] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    elsewhere: dict[str, str] = field(default_factory=dict)  # claim id: a file of the user's own that has it
    sheltered: set[str] = field(default_factory=set)  # claim ids seen in files that were left alone
    blind_spots: list[str] = field(default_factory=list)
    drafts: list[Path] = field(default_factory=list)


def survey_notes(workspace: Workspace, known: list[Listing]) -> Survey:
    walk = Walk(workspace.root)
    survey = Survey(blind_spots=walk.blind_spots, drafts=walk.drafts)
    by_path = {note.path: note for note in known if note.signature}
    found: defaultdict[str, list[NoteFile]] = defaultdict(list)
    unchanged = set()
    for path in walk.markdown_files():
        expected = by_path.get(path)
        try:
            seen = signature(f"{workspace.root}/{path}")
            if expected and expected.signature == seen:
                unchanged.add(expected.id)
            elif file := _identified(workspace, survey, path, seen, expected):
                found[file.note].append(file)
        except (OSError, ValueError) as error:
            if expected:
                workspace.held.add(expected.id)
                survey.blind_spots.append(cannot_read(workspace.root / path, error))
                workspace.problem(survey.blind_spots[-1])
    paths = {note.id: note.path for note in known}
    for note_id, files in found.items():
        # The note itself is the file at its known path, or else one at a new and visible path, the shortest first.
        files.sort(
            key=lambda file: (file.path != paths.get(file.note), _looks_left_behind(workspace, file), len(file.path))
        )
        main = paths[note_id] if note_id in unchanged else files[0].path
        for file in files:
            if file.path == main or not _is_hidden(file.path):  # a hidden copy is a backup
                _examine(workspace, survey, file, main)
    survey.missing = sorted({note.id for note in by_path.values()} - unchanged - found.keys() - workspace.held)
    return survey


def _identified(
    workspace: Workspace, survey: Survey, path: str, seen: str | None, expected: Listing | None
) -> NoteFile | None:
    """None if it is not one of our notes."""
    text = read_text(workspace.root / path)
    if named := NOTE_ID.match(text):
        joined = facts.value(workspace.db, named[1], JOINED)
        note_id = joined if joined and not notes.by_id(workspace.db, [named[1]]) else named[1]
        return NoteFile(note=note_id, path=path, signature=seen, text=text)
    if expected:
        return NoteFile(note=expected.id, path=path, signature=seen, text=text)
    if _is_hidden(path):
        return None
    if not OURS.search(text):
        survey.elsewhere |= dict.fromkeys(ANY_CLAIM_ID.findall(text), path)
    elif "conflict" in Path(path).name.lower():
        survey.page_copies.append(path)
    return None


def _looks_left_behind(workspace: Workspace, file: NoteFile) -> bool:
    return _is_hidden(file.path) or bool(facts.value(workspace.db, file.note, path_part(file.path)))


def _is_hidden(path: str) -> bool:
    return "/." in f"/{path}"


def _examine(workspace: Workspace, survey: Survey, file: NoteFile, main: str) -> None:
    try:
        if file.path == main:
            survey.changed[file.note] = opened(workspace.db, file)
        elif _is_stray_copy(workspace, file, main):
            survey.copies.append(opened(workspace.db, file))
        else:
            raise ValueError("it has the same id as another note")
    except ValueError as cause:
        if file.path == main:
            workspace.held.add(file.note)
        survey.sheltered.update(ANY_CLAIM_ID.findall(file.text))
        workspace.problem(f"Left {workspace.root / file.path} alone: {cause}.")


def _is_stray_copy(workspace: Workspace, file: NoteFile, main: str) -> bool:
    """Any other copy may be one that the user made on purpose."""
    by_sync_tool = file.path.lower().count("conflict") > main.lower().count("conflict")
    return by_sync_tool or bool(facts.value(workspace.db, file.note, path_part(file.path)))
