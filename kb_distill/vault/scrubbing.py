"""Takes text out of our own lines of the notes, and out of their titles, tags and file names."""

import posixpath
import re
from collections.abc import Mapping
from typing import NamedTuple

from kb_distill.filters.secrets.spans import MASK, Finder, masked
from kb_distill.filters.secrets.words import GRAMMAR
from kb_distill.ledger import claims, notes
from kb_distill.records.notes import Note
from kb_distill.text.markdown import escaped, unescaped
from kb_distill.vault.document import Block, line_key, line_numbers, parse
from kb_distill.vault.files import read_text, replace_text, signature
from kb_distill.vault.names import FreePaths
from kb_distill.workspace import Workspace

TITLE_WORDS = 5  # of its first claim, for a note that has no title left


class Scrubbed(NamedTuple):
    paths: list[str]  # of the notes that held something: before any rename, and masked
    former_names: set[str]  # the titles, tags and paths that had to go


class Loss:
    """The words that a note has lost. Its title, tags and file name must not keep them."""

    def __init__(self, find: Finder, gone: str, left: list[str]) -> None:
        self.find = find
        self.gone = gone.casefold()
        self.left = "\n".join(left).casefold()

    def shows_in(self, name: str) -> bool:
        words = [word for word in re.findall(r"[^\W_]+", name.casefold()) if len(word) > 2 or not word.isascii()]
        is_lost = any(word in self.gone and word not in self.left and word not in GRAMMAR for word in words)
        return is_lost or bool(self.find(name))


def scrub_notes(workspace: Workspace, find: Finder, lost: Mapping[str, str]) -> Scrubbed:
    """The caller has just read the user's edits. Titles, tags and names follow when the notes are next written."""
    scrubbed = Scrubbed(paths=[], former_names=set())
    free = FreePaths(workspace)
    for note in notes.every(workspace.db):
        path = workspace.root / note.path
        is_current = note.signature and signature(path) == note.signature and note.id not in workspace.held
        text = read_text(path) if is_current else ""
        lines = [unescaped(line) for line in text.split("\n")]
        values = _values(find, [*lines, note.path, note.title, *note.tags])
        if not values and note.id not in lost:
            continue
        if note.signature:
            scrubbed.paths.append(masked(note.path, find(note.path)))
        if text and not note.theirs and not workspace.rehearsal:
            _scrub_file(workspace, note, text, find)
        left = [claim.text for claim in claims.in_note(workspace.db, note.id)]
        loss = Loss(find, "\n".join([lost.get(note.id, ""), *values]), left)
        scrubbed.former_names.update(filter(loss.shows_in, [note.title, note.path, *note.tags]))
        _rename(note, loss, left, free)
        note.stale = True
        notes.save(workspace.db, [note])
        notes.outdate_links_to(workspace.db, [note.id])
    return scrubbed


def _values(find: Finder, texts: list[str]) -> set[str]:
    return {text[start:end] for text in texts for start, end in find(text)}


def _scrub_file(workspace: Workspace, note: Note, text: str, find: Finder) -> None:
    members = claims.in_note(workspace.db, note.id)
    typed = {claim.id for claim in members if claim.worded_by == "user"}
    document = parse(text)
    generated = {*note.shown.generated, note.shown.summary}
    ours = [block for block in document.blocks if block.key in generated or (block.id and block.id not in typed)]
    covered = line_numbers(ours) | line_numbers(block for block in document.blocks if block.heading)
    body = enumerate(document.lines[document.body_start :], document.body_start)
    if not members and all(n in covered for n, line in body if line.strip()):
        note.touched = False  # nothing of the user's is left in it, so it goes like any emptied note
    for block in reversed(ours):
        document.lines[block.start : block.end] = [_masked_block(block, note, find)]
    if (changed := "\n".join(document.lines)) != text:
        replace_text(workspace.root / note.path, changed)
        note.signature = signature(workspace.root / note.path)


def _masked_block(block: Block, note: Note, find: Finder) -> str:
    """It stays known as ours. A value may have been written with some of its characters escaped."""
    raw = block.raw
    for value in sorted(_values(find, [unescaped(raw)]), key=len, reverse=True):
        pattern = "".join(rf"\\?{re.escape(character)}" for character in value)
        raw = re.sub(pattern, _mask_for, raw)
    if block.key == note.shown.summary:
        note.shown.summary = line_key(raw)
    elif block.key in note.shown.generated:
        note.shown.generated.append(line_key(raw))
    return raw


def _mask_for(found: re.Match[str]) -> str:
    is_in_code = found.string.count("`", 0, found.start()) % 2 == 1
    return MASK if is_in_code else escaped(MASK)


def _rename(note: Note, loss: Loss, left: list[str], free: FreePaths) -> None:
    if note.titled_by == "user":
        note.title = masked(note.title, loss.find(note.title))
    elif loss.shows_in(note.title):
        words = [word for word in masked(note.title, loss.find(note.title), " ").split() if not loss.shows_in(word)]
        if len(words) < 2:
            words = " ".join(left[:1]).replace(MASK, " ").split()[:TITLE_WORDS]
        note.title = " ".join(words).strip(".,:") or "Notes"
    note.tags = [tag for tag in note.tags if not loss.shows_in(tag)]
    note.project = note.project and masked(note.project, loss.find(note.project))
    folder, name = posixpath.split(note.path)
    if note.theirs or not note.path:
        return
    if loss.find(folder):
        note.next_path = free.named(note.title, free.folder(note.project), note)
    elif loss.shows_in(posixpath.splitext(name)[0]):
        note.next_path = free.named(note.title, folder, note)
