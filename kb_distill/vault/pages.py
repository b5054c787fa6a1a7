"""The two generated pages, INDEX.md and REVIEW.md. Whatever the user writes in them is kept at the end."""

import re

from kb_distill import __version__
from kb_distill.ledger import notes
from kb_distill.ledger.database import get_meta, set_meta, transaction
from kb_distill.records.notes import FileState, Note
from kb_distill.text.keys import digest
from kb_distill.vault.document import FRONT_MATTER, line_key, parse
from kb_distill.vault.files import read_text, signature, write_notes
from kb_distill.workspace import Workspace

INDEX, REVIEW = "INDEX", "REVIEW"
FRONT = "---\ngenerated: kb-distill\n---\n"
OURS = re.compile(r"""(?m)^"?generated"?: *["']?kb-distill""")
OUR_SHAPES = re.compile(
    r"#|- \[.*\]\(.*\)(?: \(\d+\)|, new$|, updated$)|- and \d+ more|\d+ claims? in |- (?:New|Changed|Gone)\b"
    r"|  - .*(?:\d{4}-\d\d|undated|would replace|why it waits)"
    r"|Nothing is waiting\.$|Your decisions take|Tick to accept|Both are in the notes"
)
THEIR_SECTION = "\n## Your notes\n"


def page_record(workspace: Workspace, name: str) -> Note:
    if known := notes.by_id(workspace.db, [name]).get(name):
        return known
    path = workspace.root / f"{name}.md"
    taken = path.exists() and not OURS.search(path.read_text("utf-8", errors="replace"))
    return Note(name, f"{name}-kb-distill.md" if taken else path.name)


def write_page(workspace: Workspace, name: str, claims: dict[str, int], **values: object) -> None:
    """Renders the page's template with the values, unless the file as it stands was made of the same."""
    if name in workspace.held:
        return
    page, made_of = page_record(workspace, name), digest(values, __version__)
    seen = signature(workspace.root / page.path)
    if name == REVIEW and seen and page.signature and seen != page.signature:
        return  # it holds decisions that have not been read yet
    if get_meta(workspace.db, name) != f"{made_of} {seen}" or seen != page.signature:
        from kb_distill.text.templating import render

        if _replace_body(workspace, page, seen, render(f"{name.lower()}.md", **values), claims):
            with transaction(workspace.db):
                set_meta(workspace.db, name, f"{made_of} {page.signature}")


def _replace_body(workspace: Workspace, page: Note, seen: str | None, body: str, claims: dict[str, int]) -> bool:
    """Returns whether the file now holds it."""
    path = workspace.root / page.path
    try:
        old = read_text(path) if seen else ""
    except (OSError, ValueError):
        workspace.problem(f"Left {path} alone: it cannot be read as UTF-8 text.")
        return False
    front = FRONT_MATTER.match(old)
    theirs = _their_text(old[front.end() if front else 0 :], page.shown)
    text = (front[0] if front else FRONT) + body + (f"{THEIR_SECTION}\n{theirs}\n" if theirs else "")
    if text == old and page.signature == seen:
        return True
    page.signature = seen
    shown = FileState(
        claims=claims, generated=[line_key(line) for line in body.split("\n") if line], checksum=digest(body)
    )
    return bool(write_notes(workspace, [(page, text, shown)]))


def _their_text(old: str, shown: FileState) -> str:
    top, _, section = old.partition(THEIR_SECTION)
    if digest(top) == shown.checksum:
        return section.strip("\n")
    document, generated = parse(top), set(shown.generated)
    if not shown.checksum:  # with a lost ledger, our lines can be told only by their shape
        generated = {block.key for block in document.blocks if block.id or OUR_SHAPES.match(block.raw)}
    ours = {n for b in document.blocks if b.id in shown.claims or b.key in generated for n in range(b.start, b.end)}
    strays = "\n".join(line for n, line in enumerate(document.lines) if n not in ours)
    return "\n\n".join(filter(None, (section.strip("\n"), re.sub(r"\n{3,}", "\n\n", strays).strip("\n"))))
