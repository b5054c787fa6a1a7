"""The two generated pages, INDEX.md and REVIEW.md. Whatever the user writes in them is kept at the end."""

import re
from itertools import pairwise
from pathlib import Path

from kb_distill import __version__
from kb_distill.ledger import notes
from kb_distill.ledger.database import get_meta, set_meta, transaction
from kb_distill.records.notes import FileState, Note
from kb_distill.text.keys import digest
from kb_distill.vault import versions
from kb_distill.vault.document import FRONT_MATTER, line_key, line_numbers, parse, wording_key
from kb_distill.vault.files import read_text, signature, write_note
from kb_distill.vault.tangles import is_tangled, untangled
from kb_distill.workspace import Workspace

INDEX, REVIEW = "INDEX", "REVIEW"
FRONT = "---\ngenerated: kb-distill\n---\n"
OURS = re.compile(r"""(?m)^"?generated"?: *["']?kb-distill""")
# In a page that another machine wrote, or an older run, our lines can be told only by their shape.
OUR_SHAPES = re.compile(
    r"# (?:Index|Review)$|## (?:Changed on \d|Worth keeping\?|Possible conflicts)"
    r"|- \[.*\]\(.*\)(?: \(\d+\)|, new$|, updated$)|- and \d+ more|\d+ claims? in "
    r"|- In (?:\[.*\)|notes that are no more):$|  - (?:New|Changed|Gone): "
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


def readable(text: str) -> str:
    """Raises ValueError if the user's own lines conflict in it."""
    return untangled(text, lambda line: bool(OUR_SHAPES.match(line))) if is_tangled(text) else text


def report_unreadable(workspace: Workspace, path: Path) -> None:
    workspace.problem(f"Left {path} alone: it is unreadable or has conflict markers around your own text.")


def is_current(page: Note, text: str) -> bool:
    """It is the version that this ledger last wrote or read, whatever has been typed in it since."""
    return bool(page.signature) and versions.rev_of(text) == page.shown.rev


def write_page(workspace: Workspace, name: str, texts: dict[str, str], **values: object) -> None:
    """Renders the page's template, unless the file was last made from the same values and is unchanged."""
    if name in workspace.held:
        return
    page = page_record(workspace, name)
    made_of = digest(values, __version__)
    seen = signature(workspace.root / page.path)
    if name == REVIEW and seen and page.signature and seen != page.signature:
        return  # it holds decisions that have not been read yet
    if get_meta(workspace.db, name) != f"{made_of} {seen}" or seen != page.signature:
        from kb_distill.text.templating import render

        claims = {claim_id: wording_key(text) for claim_id, text in texts.items()}
        if _replace_body(workspace, page, seen, render(f"{name.lower()}.md", **values), claims):
            with transaction(workspace.db):
                notes.save(workspace.db, [page])
                set_meta(workspace.db, name, f"{made_of} {page.signature}")


def _replace_body(workspace: Workspace, page: Note, seen: str | None, body: str, claims: dict[str, int]) -> bool:
    """Returns whether the file now holds it."""
    path = workspace.root / page.path
    try:
        old = read_text(path) if seen else ""
        front = FRONT_MATTER.match(readable(old))
        theirs = their_text(page, old)
    except (OSError, ValueError):
        report_unreadable(workspace, path)
        return False
    text = (front[0] if front else FRONT) + body
    if theirs:
        text += f"{THEIR_SECTION}\n{theirs}\n"
    text, rev = versions.stamped(text)
    page.signature = seen
    page.shown = FileState(rev=rev, claims=claims, generated=[line_key(line) for line in body.split("\n") if line])
    if page.id == REVIEW:
        with transaction(workspace.db):
            notes.remember_queue(workspace.db, page.shown)
    return text == old or write_note(workspace, page, text)


def their_text(page: Note, text: str) -> str:
    body = FRONT_MATTER.sub("", readable(text))
    if is_tangled(text):
        return _without_our_lines(body.replace(THEIR_SECTION, "\n"), None)
    top, _, section = body.partition(THEIR_SECTION)
    known = page.shown if is_current(page, text) and page.shown.generated else None
    strays = "" if versions.is_unedited(text) else _without_our_lines(top, known)
    return "\n\n".join(filter(None, (section.strip("\n"), strays)))


def _without_our_lines(text: str, shown: FileState | None) -> str:
    document = parse(text)
    if shown:
        generated = set(shown.generated)
        ours = [block for block in document.blocks if block.id in shown.claims or block.key in generated]
    else:
        ours = [block for block in document.blocks if block.id or OUR_SHAPES.match(block.raw)]
        starts = {block.start for block in ours}
        ours += [block for block, after in pairwise(document.blocks) if block.heading == 2 and after.start in starts]
    taken = line_numbers(ours)
    strays = "\n".join(line for n, line in enumerate(document.lines) if n not in taken)
    return re.sub(r"\n{3,}", "\n\n", strays).strip("\n")
