"""File names: a note gets one when it is first written, and changes it at most once, for an LLM's title."""

import posixpath
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from itertools import count
from pathlib import Path
from urllib.parse import unquote

from kb_distill.ledger import notes
from kb_distill.ledger.database import transaction
from kb_distill.records.notes import Note
from kb_distill.text.markdown import slug
from kb_distill.vault.files import signature
from kb_distill.vault.pages import THEIR_SECTION
from kb_distill.vault.walk import Walk
from kb_distill.workspace import Workspace

# Names that mean something to tools, to agents or to Windows.
RESERVED = re.compile(r"index|review|archive[sd]?|readme|claude|agents|gemini|con|prn|aux|nul|com\d|lpt\d")
# The target of a wiki link, of an inline link, of a link definition, or of an HTML link.
LINK_TARGET = re.compile(r"""(?m)(?:\[\[|\]\(<?|^ *\[[^\]\n]+\]: *<?|href=["'])([^\s\]|#?)>"'\\]+)""")
OUR_LINKS = re.compile(r"(?m)^Related: \[.*")


def name_files(workspace: Workspace, stale: list[Note]) -> None:
    """Gives each note its path, or its `next_path` if a new title may rename it. The caller saves them."""
    paths = FreePaths(workspace)
    retitled = [note for note in stale if note.titled_by == "llm" and not note.name_settled]
    for note in unlinked(workspace, [note for note in retitled if note.path and not note.touched]):
        note.next_path = paths.named(note.title, posixpath.dirname(note.next_path or note.path), note)
    for note in retitled:
        note.name_settled = True
    for note in stale:
        note.path = note.path or paths.named(note.title, paths.folder(note.project), note)


def move_files(workspace: Workspace, stale: list[Note]) -> None:
    """`next_path` is in the ledger before the file moves, so that after a kill the move is still ours."""
    for note in stale:
        if not note.next_path:
            continue
        source = workspace.root / note.path
        target = workspace.root / note.next_path
        if note.signature and signature(source) != note.signature:
            continue  # the user is saving it
        if not target.exists():
            try:
                if note.signature:
                    target.parent.mkdir(parents=True, exist_ok=True)
                    source.rename(target)
                    _remove_if_empty(source.parent, workspace.root)
            except OSError as error:
                workspace.problem(f"Cannot rename {source}: {error.strerror}.")
                continue
            note.path = note.next_path
        note.next_path = ""
        with transaction(workspace.db):
            notes.save(workspace.db, [note])
            notes.outdate_links_to(workspace.db, [note.id])


def _remove_if_empty(folder: Path, root: Path) -> None:
    if folder != root:
        with suppress(OSError):
            folder.rmdir()


class FreePaths:
    """Paths that are free on any file system, also on one that ignores case."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        self.given: set[str] | None = None
        self.folders: dict[str, dict[str, Path]] = {}

    def folder(self, project: str | None) -> str:
        """The project's folder, as the user spells it if they have one."""
        if not project:
            return ""
        for name in _numbered(_file_name(project)):
            existing = self._entries("").get(_plain(name))
            if not existing or not existing.is_file():
                break
        return existing.name if existing else name

    def named(self, wanted: str, folder: str, note: Note) -> str:
        if self.given is None:
            self.given = {_plain(listed.path) for listed in notes.listing(self.workspace.db)}
        for name in _numbered(_file_name(wanted)):
            path = posixpath.join(folder, f"{name}.md")
            taken = _plain(path) in self.given or _plain(f"{name}.md") in self._entries(folder)
            if path == note.path or not taken:
                break
        self.given.add(_plain(path))
        return path

    def _entries(self, folder: str) -> dict[str, Path]:
        if folder not in self.folders:
            self.folders[folder] = {
                _plain(path.name): path for path in sorted((self.workspace.root / folder).glob("*"))
            }
        return self.folders[folder]


def _file_name(text: str) -> str:
    name = slug(text)
    return f"{name}-notes" if RESERVED.fullmatch(name) else name or "notes"


def _numbered(name: str) -> Iterator[str]:
    yield name
    for number in count(2):
        yield f"{name}-{number}"


def _plain(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def unlinked(workspace: Workspace, candidates: list[Note]) -> list[Note]:
    """Those that can move without breaking a link of the user's."""
    linked = _link_targets(workspace) if candidates else set()
    return [note for note in candidates if _target(note.path) not in linked]


def _target(link: str) -> str:
    """A wiki link may give no folder and no extension, so links are compared without either."""
    return _plain(posixpath.basename(unquote(link))).removesuffix(".md")


def _link_targets(workspace: Workspace) -> set[str]:
    """What the user's own files, and their own text in ours, link to."""
    pages = {note.path for note in notes.listing(workspace.db) if note.is_page}
    untouched = {note.path for note in notes.every(workspace.db) if not note.touched}
    targets = set()
    for path in set(Walk(workspace.root).markdown_files()) - untouched:
        try:
            text = (workspace.root / path).read_text("utf-8", errors="replace")
        except OSError:
            continue
        theirs = text.partition(THEIR_SECTION)[2] if path in pages else OUR_LINKS.sub("", text)
        targets |= {_target(link) for link in LINK_TARGET.findall(theirs)}
    return targets
