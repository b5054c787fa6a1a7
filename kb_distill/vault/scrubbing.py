"""Takes text out of our own lines of the notes, and out of their titles, tags and file names."""

import re
from collections.abc import Mapping
from itertools import count
from pathlib import PurePosixPath

from kb_distill.filters.secrets.spans import MASK, Finder, masked
from kb_distill.filters.secrets.words import GRAMMAR
from kb_distill.ledger import claims, notes
from kb_distill.records.notes import Note
from kb_distill.text.markdown import escaped, unescaped
from kb_distill.vault.document import FRONT_MATTER, Block, heading_text, line_key, parse
from kb_distill.vault.files import read_text, replace_text, signature
from kb_distill.workspace import Workspace

WORD = re.compile(r"[^\W_]+")
TITLE_WORDS = 5  # of its first claim, for a note that has no title left


def scrub_notes(workspace: Workspace, find: Finder, lost: Mapping[str, str]) -> list[str]:
    """Returns the paths of the notes that held something. The caller has just read the user's edits."""
    held = []
    for note in notes.every(workspace.db):
        path = workspace.root / note.path
        is_ours_to_write = note.signature and signature(path) == note.signature and note.id not in workspace.held
        if note.signature and not is_ours_to_write:
            continue
        old = read_text(path) if note.signature else ""
        plain = "\n".join([*map(unescaped, old.split("\n")), note.path, note.title, *note.tags])
        values = {plain[start:end] for start, end in find(plain)}
        if values or note.id in lost:
            gone = "\n".join([lost.get(note.id, ""), *values])
            _scrub_note(workspace, note, old, find, gone)
            held += [note.path] if note.signature else []
    return held


def _scrub_note(workspace: Workspace, note: Note, old: str, find: Finder, gone: str) -> None:
    db, before = workspace.db, workspace.root / note.path
    members = claims.in_note(db, note.id)
    typed = {claim.id for claim in members if claim.worded_by == "user"}
    title = _rename(workspace, note, [claim.text for claim in members], find, gone)
    document = parse(old)
    for block in reversed(document.blocks):
        if block is document.title and heading_text(block) == note.shown.title and note.titled_by != "user":
            document.lines[block.start : block.end] = [f"# {escaped(title)}"]
            note.title = note.shown.title = title
        elif block.key in note.shown.generated or (block.id and block.id not in typed):
            document.lines[block.start : block.end] = [_masked_block(block, note, find)]
    if not note.signature:
        note.title = title
    elif not workspace.rehearsal:
        replace_text(before, _with_properties("\n".join(document.lines), note))
        after = workspace.root / note.path
        after.parent.mkdir(parents=True, exist_ok=True)
        before.rename(after)
        note.signature = signature(after)
        if before.parent != workspace.root and not any(before.parent.iterdir()) and not before.parent.is_symlink():
            before.parent.rmdir()
    note.stale = True
    notes.save(db, [note])
    notes.outdate_links_to(db, [note.id])


def _masked_block(block: Block, note: Note, find: Finder) -> str:
    """A value may have been written with some of its characters escaped."""
    plain, raw = unescaped(block.raw), block.raw
    for value in sorted({plain[start:end] for start, end in find(plain)}, key=len, reverse=True):
        pattern = "".join(rf"\\?{re.escape(character)}" for character in value)
        raw = re.sub(pattern, lambda _: escaped(MASK), raw)
    if block.key in note.shown.generated:
        note.shown.generated.append(line_key(raw))
    return raw


def _rename(workspace: Workspace, note: Note, left: list[str], find: Finder, gone: str) -> str:
    """Changes its project, tags and path, and returns its title: all without the words that only `gone` had."""
    gone, kept = gone.casefold(), "\n".join(left).casefold()

    def is_lost(name: str) -> bool:
        words = [word for word in WORD.findall(name.casefold()) if len(word) > 2 or not word.isascii()]
        return bool(find(name)) or any(word in gone and word not in kept and word not in GRAMMAR for word in words)

    title = note.title
    if is_lost(title):
        rest = [word for word in masked(title, find(title), " ").split() if not is_lost(word)]
        if len(rest) < 2:
            rest = " ".join(left[:1]).replace(MASK, " ").split()[:TITLE_WORDS]
        title = " ".join(rest).strip(".,:") or "Notes"
    note.tags = [tag for tag in note.tags if not is_lost(tag)]
    note.project = note.project and masked(note.project, find(note.project))
    path = PurePosixPath(note.path)
    folder = PurePosixPath(*("redacted" if find(part) else part for part in path.parent.parts))
    stem = "-".join(WORD.findall(title.lower()))[:48] + "-notes" if is_lost(path.stem) else path.stem
    if folder / (stem + path.suffix) != path:
        note.path = _free_path(workspace, str(folder / stem), path.suffix)
    return title


def _free_path(workspace: Workspace, start: str, suffix: str) -> str:
    taken = {note.path.casefold() for note in notes.listing(workspace.db)}
    paths = (f"{start}-{number}{suffix}" if number > 1 else start + suffix for number in count(1))
    return next(path for path in paths if path.casefold() not in taken and not (workspace.root / path).exists())


def _with_properties(text: str, note: Note) -> str:
    """Only a property that has changed is written again."""
    import yaml

    if not (front := FRONT_MATTER.match(text)):
        return text
    head = front[0]
    for name, value in (("project", note.project), ("tags", note.tags)):
        found = re.search(rf"(?m)^{name}:.*\n(?:[ \t]*- .*\n)*", head)
        if found and value is not None and yaml.safe_load(found[0]) != {name: value}:
            line = yaml.safe_dump([value], allow_unicode=True, default_flow_style=True, width=10_000).strip()[1:-1]
            head = head.replace(found[0], f"{name}: {line}\n")
    return head + text[front.end() :]
