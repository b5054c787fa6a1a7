"""Brings a note's text up to date by changing only our own lines."""

import posixpath
import re
from collections.abc import Callable, Mapping

from msgspec.structs import replace

from kb_distill.ledger.notes import Listing
from kb_distill.records.claims import Claim, Statement
from kb_distill.records.notes import FileState, Note
from kb_distill.text.markdown import escaped, property_key
from kb_distill.text.templating import macros, render
from kb_distill.vault import head
from kb_distill.vault.document import (
    CLAIM_ID,
    KIND_OF_SECTION,
    REFERENCE,
    SECTIONS,
    Block,
    Document,
    line_key,
    parse,
    wording_key,
)
from kb_distill.vault.footnotes import Footnotes, sources_of
from kb_distill.vault.head import RELATED
from kb_distill.vault.opening import NoteFile
from kb_distill.vault.reading import bullets_by_claim

ORDER = [*SECTIONS.values(), "History"]


def new_note(note: Note, claims: list[Claim], now: float) -> str:
    properties = {"id": note.id, "project": note.project, "tags": note.tags}
    front = "".join(head.property_line(name, value) for name, value in properties.items() if value is not None)
    return render("note.md", front=front, note=note, updated=_latest(claims) or now)


def updated_note(
    file: NoteFile, note: Note, claims: list[Claim], evidence: Mapping[str, list[Statement]], related: list[Listing]
) -> tuple[str, FileState]:
    active = {claim.id: claim for claim in claims if claim.status == "active"}
    history = {claim.id: str(macros("lines.md").history(claim)) for claim in claims if claim.status == "superseded"}
    document = parse(head.with_title_and_summary(file.text, note))
    struck = {b.id: b for b in document.blocks if b.id and b.id in active}  # and restored
    bullets = struck | bullets_by_claim(document, note.id, note.shown.claims, set())
    footnotes = Footnotes(document, note.shown, {id_: sources_of(c, evidence[id_]) for id_, c in active.items()})
    links = _related_line(note, related)
    generated = [*footnotes.wanted, *map(line_key, history.values()), *([line_key(links)] if links else [])]

    replacements = {b.start: _revised(b, active.get(id_), footnotes) for id_, b in bullets.items()}
    replacements |= {child.start: None for id_, b in bullets.items() if id_ not in active for child in b.children}
    replacements |= {block.start: None for block in footnotes.unwanted(bullets)}
    placed = {bullet.start for bullet in bullets.values()}
    replacements |= {b.start: None for b in document.bullets if b.id and b.start not in placed}  # a line said twice
    for block in document.blocks:
        if block.key in note.shown.generated and block.start not in replacements and not block.label:
            if block.raw.startswith(RELATED):
                replacements[block.start] = links
            elif block.key not in generated:
                replacements[block.start] = None
    misfiled = {id_ for id_, bullet in bullets.items() if _is_misfiled(document, bullet, active.get(id_), file.tangled)}
    replacements |= {bullets.pop(claim_id).start: None for claim_id in misfiled}
    text = _replaced(document, replacements)

    for kind, section in SECTIONS.items():
        new = [claim for claim in active.values() if claim.kind == kind and claim.id not in bullets]
        text = _with_bullets(text, section, [f"- {escaped(c.text)}{footnotes.marks(c.id)} ^{c.id}" for c in new])
    present = {block.key for block in document.blocks}
    fresh = [line for id_, line in history.items() if id_ not in note.shown.history and line_key(line) not in present]
    text = _with_bullets(text, "History", fresh)
    if links and not note.shown.linked and f"\n{RELATED}" not in text:
        text = _with_paragraph(parse(text), [links], lambda _: False)
    text = head.with_properties(footnotes.appended_to(text), note, _latest(claims))
    return text, replace(
        note.shown,
        claims={claim.id: wording_key(claim.text) for claim in active.values()},
        generated=generated,
        history=list(history),
        kinds={
            id_: KIND_OF_SECTION.get(bullets[id_].section, "") if id_ in bullets else c.kind
            for id_, c in active.items()
        },
        title=property_key(note.title),
        summary=head.summary_key(head.summary_line(note)) if document.title else 0,
        tags=property_key(*note.tags),
        project=property_key(note.project or ""),
        linked=note.shown.linked or bool(links),
    )


def _is_misfiled(document: Document, bullet: Block, claim: Claim | None, tangled: bool) -> bool:
    """Its kind has changed, or a merge has jumbled the sections, and moving it leaves nothing of the user's behind."""
    if not claim or claim.pinned or document.is_customised(bullet):
        return False
    misplaced = KIND_OF_SECTION.get(bullet.section, claim.kind) != claim.kind or (tangled and bullet.in_our_section)
    return misplaced and all(map(str.isdecimal, bullet.references))


def _revised(bullet: Block, claim: Claim | None, footnotes: Footnotes) -> str | None:
    if not claim:
        return None
    if wording_key(claim.text) != wording_key(bullet.text):
        theirs = "".join(f"[^{label}]" for label in bullet.references if not footnotes.is_ours(label))
        body = bullet.prefix + escaped(claim.text) + theirs
    elif bullet.id == claim.id and list(filter(footnotes.is_ours, bullet.references)) == footnotes.of(claim.id):
        return bullet.raw
    else:
        body = CLAIM_ID.sub("", bullet.raw)
        body = REFERENCE.sub(
            lambda match: "" if match["label"] and footnotes.is_ours(match["label"]) else match[0], body
        )
    return f"{body.rstrip()}{footnotes.marks(claim.id)} ^{claim.id}"


def _related_line(note: Note, related: list[Listing]) -> str | None:
    here = posixpath.dirname(f"/{note.path}")
    links = [(other.title, posixpath.relpath(f"/{other.path}", here)) for other in related]
    return str(macros("lines.md").related(links)) if links else None


def _replaced(document: Document, replacements: dict[int, str | None]) -> str:
    lines = list(document.lines)
    for block in reversed(document.blocks):
        if block.start in replacements:
            new = replacements[block.start]
            lines[block.start : block.end] = [] if new is None else [new]
    text = "\n".join(lines)
    for section in {b.section for b in document.blocks if replacements.get(b.start, "") is None}:
        if section.title() in ORDER:
            text = re.sub(rf"(?m)^## {section.title()}\n+(?=#|\[\^|{RELATED}|\Z)", "", text)
    return text


def _with_bullets(text: str, section: str, bullets: list[str]) -> str:
    if not bullets:
        return text
    document = parse(text)
    inside = [b for b in document.blocks if b.section == section.lower() and (b.heading > 1 or b.item_end)]
    if not inside:
        later = {name.lower() for name in ORDER[ORDER.index(section) :]}
        return _with_paragraph(document, [f"## {section}", *bullets], lambda b: b.heading > 1 and b.section in later)
    last, lines = inside[-1], document.lines
    at = last.item_end or last.end
    marker = last.prefix if last.prefix in ("* ", "+ ") else "- "
    gap = [""] if at < len(lines) and lines[at].strip() else []
    return "\n".join([*lines[:at], *(marker + bullet[2:] for bullet in bullets), *gap, *lines[at:]])


def _with_paragraph(document: Document, paragraph: list[str], goes_before: Callable[[Block], bool]) -> str:
    """Inserts before the first block that it should precede, or else before the links and footnotes."""
    following = (b.start for b in document.blocks if goes_before(b) or b.label or b.raw.startswith(RELATED))
    at = next(following, len(document.lines))
    before = "\n".join(document.lines[:at]).rstrip("\n")
    return "\n".join([before, "", *paragraph, "", *document.lines[at:]])


def _latest(claims: list[Claim]) -> float:
    return max((claim.ts or 0 for claim in claims), default=0)
