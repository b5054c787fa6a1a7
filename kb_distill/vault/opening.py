"""Opens a note's file: which versions it was made from, and whether it is fit to be read."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from kb_distill.ledger.database import Ledger
from kb_distill.records.notes import FileState
from kb_distill.vault import versions
from kb_distill.vault.document import FRONT_MATTER, Document, parse
from kb_distill.vault.tangles import is_tangled, untangled_note


@dataclass
class NoteFile:
    note: str  # its id
    path: str
    signature: str | None
    text: str
    rev: str = ""  # its stamp, or both of them
    bases: list[FileState] = field(default_factory=list)  # what those versions showed, as far as that is known
    tangled: bool = False
    unedited: bool = False
    properties: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def document(self) -> Document:
        return parse(self.text)


def with_versions(db: Ledger, file: NoteFile) -> NoteFile:
    """A file that git has merged becomes one text."""
    stamps = versions.stamps_in(file.text)
    tangled = is_tangled(file.text)
    revs = stamps or [""]  # a file of format 1 has no stamp
    bases = [base for rev in revs if (base := versions.shown_in(db, file.note, rev))]
    return replace(
        file,
        text=untangled_note(file.text, bases) if tangled else file.text,
        rev=" ".join(stamps),
        bases=bases,
        tangled=tangled,
        unedited=versions.is_unedited(file.text),
    )


def opened(db: Ledger, file: NoteFile) -> NoteFile:
    """Raises ValueError, with the cause, if no edit can safely be read from it."""
    import yaml

    if not file.text.strip():
        raise ValueError("it is empty (delete the file to delete its claims)")
    file = with_versions(db, file)
    if file.document.open_fence:
        raise ValueError("it has an unclosed code block")
    front = FRONT_MATTER.match(file.text)
    if not front and file.text.lstrip().startswith("---"):
        raise ValueError("its front matter is not closed")
    try:
        properties = yaml.load(front[1] or "", yaml.BaseLoader) if front else None  # every value stays a string
    except (yaml.YAMLError, RecursionError):
        raise ValueError("its front matter is not valid YAML") from None
    file.properties = properties if isinstance(properties, dict) else {}
    return file
