"""Walks the notes folder to find which of our notes were changed, moved or removed, and which cannot be read."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from kb_distill.ledger.notes import Listing
from kb_distill.vault.files import read_text, signature
from kb_distill.workspace import Workspace

# In the front matter, or in the heading that a formatter which knows no front matter makes of it.
NOTE_ID = re.compile(
    r"""\A\s*(?:---|_+)\s*$(?:(?!^---|^# ).)*?^(?:## )?"?id"?: *["']?(n-[0-9a-f]{10})\b""", re.DOTALL | re.MULTILINE
)
CONFLICT_MARKER = re.compile(r"^(?:<{7}|>{7})(?: |$)", re.MULTILINE)
ANY_CLAIM_ID = re.compile(r"\^(c-[0-9a-f]{10})")


@dataclass
class Changed:
    path: str
    signature: str | None
    text: str
    properties: dict[str, Any] = field(default_factory=dict)


@dataclass
class Survey:
    changed: dict[str, Changed] = field(default_factory=dict)  # by note id
    missing: list[str] = field(default_factory=list)
    sheltered: set[str] = field(default_factory=set)  # claim ids seen in files that were left alone
    blind_spots: list[str] = field(default_factory=list)  # why some part of the folder cannot be seen


def survey_notes(workspace: Workspace, known: list[Listing]) -> Survey:
    survey = Survey()
    by_path = {note.path: note for note in known if note.signature}
    copies: defaultdict[str, list[Changed]] = defaultdict(list)
    unchanged = set()
    for path in markdown_files(workspace.root, survey.blind_spots):
        expected = by_path.get(path)
        try:
            seen = signature(f"{workspace.root}/{path}")
            if expected and expected.signature == seen:
                unchanged.add(expected.id)
                continue
            text = read_text(workspace.root / path)
        except (OSError, ValueError) as error:
            if expected:
                workspace.held.add(expected.id)
                survey.blind_spots.append(_cannot_read(workspace.root / path, error))
                workspace.problem(survey.blind_spots[-1])
            continue
        named = NOTE_ID.match(text)
        if note_id := (named[1] if named else expected and expected.id):
            copies[note_id].append(Changed(path, seen, text))
    paths = {note.id: note.path for note in known}
    for note_id, files in copies.items():
        files.sort(key=lambda file: (file.path != paths.get(note_id), len(file.path)))
        for duplicate in files[note_id not in unchanged :]:
            _leave_alone(workspace, survey, duplicate, "it has the same id as another note")
        if note_id not in unchanged:
            _examine(workspace, survey, note_id, files[0])
    survey.missing = sorted({note.id for note in by_path.values()} - unchanged - copies.keys() - workspace.held)
    return survey


def _examine(workspace: Workspace, survey: Survey, note_id: str, file: Changed) -> None:
    try:
        file.properties = _properties(file.text)
        survey.changed[note_id] = file
    except ValueError as error:
        workspace.held.add(note_id)
        _leave_alone(workspace, survey, file, str(error))


def _properties(text: str) -> dict[str, Any]:
    """The front matter of a note that is fit to be read."""
    import yaml

    from kb_distill.vault.document import FRONT_MATTER, parse

    if not text.strip():
        raise ValueError("it is empty (delete the file to delete its claims)")
    if CONFLICT_MARKER.search(text):
        raise ValueError("it has conflict markers")
    if parse(text).open_fence:
        raise ValueError("it has an unclosed code block")
    front = FRONT_MATTER.match(text)
    if not front and text.lstrip().startswith("---"):
        raise ValueError("its front matter is not closed")
    try:
        properties = yaml.load(front[1] or "", yaml.BaseLoader) if front else None  # every value stays a string
    except (yaml.YAMLError, RecursionError):
        raise ValueError("its front matter is not valid YAML") from None
    return properties if isinstance(properties, dict) else {}


def _leave_alone(workspace: Workspace, survey: Survey, file: Changed, cause: str) -> None:
    survey.sheltered.update(ANY_CLAIM_ID.findall(file.text))
    workspace.problem(f"Left {workspace.root / file.path} alone: {cause}.")


def _cannot_read(path: object, error: Exception) -> str:
    cause = "it is not UTF-8 text" if isinstance(error, UnicodeError) else getattr(error, "strerror", error)
    return f"Cannot read {path}: {cause}."


def markdown_files(root: Path, blind_spots: list[str]) -> Iterator[str]:
    def unreadable(error: OSError) -> None:
        blind_spots.append(_cannot_read(error.filename, error))

    visited = set()
    if not root.exists():  # a dry run before the first real one
        return
    for folder, folders, names in os.walk(root, onerror=unreadable, followlinks=True):
        visited.add(os.path.realpath(folder))
        folders[:] = [n for n in sorted(folders) if n[0] != "." and os.path.realpath(f"{folder}/{n}") not in visited]
        prefix = Path(folder).relative_to(root).as_posix()
        for name in sorted(names):
            if name.lower().endswith((".md", ".markdown")):
                yield name if prefix == "." else f"{prefix}/{name}"
            elif "." not in name and not Path(folder, name).exists():
                blind_spots.append(f"Cannot read {folder}/{name}: it links to nothing.")
