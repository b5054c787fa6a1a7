"""Each file that we write is stamped, so that an edit can be measured from the version that was edited.

The stamp is a hash of the text. What that version showed is a fact in the shared log, so any machine can look it up.
"""

import re

import msgspec

from kb_distill.ledger import facts
from kb_distill.ledger.database import Ledger
from kb_distill.records.notes import FileState, Note
from kb_distill.text.keys import short_id
from kb_distill.vault.document import FRONT_MATTER, closing_of
from kb_distill.vault.files import UNSEEN

PROPERTY = "kb-rev"
STAMP = re.compile(rf"""(?m)^"?{PROPERTY}"?: *["']?(r-[0-9a-f]{{10}})\b.*\n""")
SHOWN = "shown"  # the part under which the shared log has what a version showed


def stamps_in(text: str) -> list[str]:
    """A file that was merged from two versions has both."""
    return list(dict.fromkeys(STAMP.findall(text)))


def rev_of(text: str) -> str:
    """Its stamps as `FileState.rev` holds them."""
    return " ".join(stamps_in(text))


def generated_in(bases: list[FileState]) -> set[int]:
    """The keys of the lines that we wrote in these versions, apart from the bullets and headings."""
    return {key for base in bases for key in (*base.generated, base.summary)}


def _hash(text: str) -> str:
    return short_id("r", STAMP.sub("", text))


def is_unedited(text: str) -> bool:
    return stamps_in(text) == [_hash(text)]


def stamped(text: str) -> tuple[str, str]:
    """The text and its stamp, which is empty if there is no front matter to put it in."""
    text = STAMP.sub("", text)
    if not (front := FRONT_MATTER.match(text)):
        return text, ""
    closing = closing_of(front[0])
    rev = _hash(text)
    return f"{text[:closing]}{PROPERTY}: {rev}\n{text[closing:]}", rev


def shown_in(db: Ledger, note_id: str, rev: str) -> FileState | None:
    """With no stamp, it is the note as format 1 left it."""
    value = facts.value(db, rev or note_id, SHOWN)
    return None if value is None else msgspec.convert(value | {"rev": rev}, FileState)


def remember(db: Ledger, note_id: str, shown: FileState) -> None:
    if not facts.find(db, shown.rev or note_id, SHOWN):
        value = {name: part for name, part in msgspec.to_builtins(shown).items() if name != "rev"}
        facts.state(db, shown.rev or note_id, SHOWN, value)


def remember_unstamped(db: Ledger, note: Note) -> None:
    if not note.shown.rev and note.signature != UNSEEN and not note.theirs:
        remember(db, note.id, note.shown)


def say_the_same(one: FileState, other: FileState) -> bool:
    """The user's own paragraphs are no part of a version, so they never call for a new stamp."""

    def content(shown: FileState) -> object:
        return shown.claims, shown.title, shown.summary, shown.tags, shown.project

    return content(one) == content(other)
