"""Brings a note's text up to date by changing only our own lines."""

import posixpath
import re
from collections.abc import Callable, Mapping

from msgspec.structs import replace

from kb_distill.ledger.notes import Listing
from kb_distill.records.claims import KINDS, Claim, Statement
from kb_distill.records.notes import FileState, Note
from kb_distill.text.markdown import escaped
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
Replacements = dict[int, str | None]  # by the line at which a block starts; None removes it


def new_note(note: Note, claims: list[Claim], now: float) -> str:
    properties = {"id": note.id, "project": note.project, "tags": note.tags}
    front = "".join(head.property_line(name, value) for name, value in properties.items() if value is not None)
    return render("note.md", front=front, note=note, updated=_latest(claims) or now)


def updated_note(
    file: NoteFile, note: Note, claims: list[Claim], evidence: Mapping[str, list[Statement]], related: list[Listing]
) -> tuple[str, FileState]:
    in_order = sorted(claims, key=lambda claim: KINDS.index(claim.kind))  # new footnotes are numbered in this order
    active = {claim.id: claim for claim in in_order if claim.status == "active"}
    history = {claim.id: str(macros("lines.md").history(claim)) for claim in claims if claim.status == "superseded"}
    document = parse(head.with_title_and_summary(file.text, note))
    footnotes = Footnotes(document, note.shown, {id_: sources_of(c, evidence[id_]) for id_, c in active.items()})
    links = _related_line(note, related)
    generated = list(footnotes.wanted) + [line_key(line) for line in history.values()]
    if links:
        generated.append(line_key(links))

    bullets = _staying_bullets(document, note, active, file.tangled)
    replacements = _outdated_lines(document, note.shown, generated, links)
    replacements |= _bullet_replacements(document, bullets, active, footnotes)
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

    sections = {claim_id: KIND_OF_SECTION.get(bullet.section, "") for claim_id, bullet in bullets.items()}
    return text, replace(
        head.as_shown(note),
        claims={claim.id: wording_key(claim.text) for claim in active.values()},
        kinds={claim.id: sections.get(claim.id, claim.kind) for claim in active.values()},
        generated=generated,
        history=list(history),
        summary=head.summary_key(head.summary_line(note)) if document.title else 0,
        linked=note.shown.linked or bool(links),
    )


def _staying_bullets(document: Document, note: Note, active: dict[str, Claim], tangled: bool) -> dict[str, Block]:
    """Each claim's bullet, even if the claim has left. One in the wrong section is left out, to be written afresh."""
    # Only this finds a bullet that the user struck out, and whose claim they have since restored.
    by_id = {block.id: block for block in document.blocks if block.id and block.id in active}
    bullets = by_id | bullets_by_claim(document, note.id, note.shown.claims, set())
    return {id_: b for id_, b in bullets.items() if not _is_misfiled(document, b, active.get(id_), tangled)}


def _outdated_lines(document: Document, shown: FileState, wanted: list[int], links: str | None) -> Replacements:
    """Removes the history lines that are no longer wanted, and renews the line of related notes."""
    replacements: Replacements = {}
    for block in document.blocks:
        if block.key in shown.generated and not block.label:
            if block.raw.startswith(RELATED):
                replacements[block.start] = links
            elif block.key not in wanted:
                replacements[block.start] = None
    return replacements


def _bullet_replacements(
    document: Document, bullets: dict[str, Block], active: dict[str, Claim], footnotes: Footnotes
) -> Replacements:
    """A line with an id goes unless it is its claim's bullet: a merge may have left two."""
    replacements: Replacements = {bullet.start: None for bullet in document.bullets if bullet.id}
    for claim_id, bullet in bullets.items():
        replacements[bullet.start] = _revised(bullet, active.get(claim_id), footnotes)
        if claim_id not in active:
            replacements |= {child.start: None for child in bullet.children}
    return replacements | {block.start: None for block in footnotes.unwanted(replacements.keys())}


def _is_misfiled(document: Document, bullet: Block, claim: Claim | None, tangled: bool) -> bool:
    """Its kind has changed, or a merge has jumbled the sections, and moving it leaves nothing of the user's behind."""
    if not claim or not bullet.id or claim.pinned or document.is_customised(bullet):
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


def _replaced(document: Document, replacements: Replacements) -> str:
    lines = list(document.lines)
    for block in reversed(document.blocks):
        if block.start in replacements:
            new = replacements[block.start]
            lines[block.start : block.end] = [] if new is None else [new]
    text = "\n".join(lines)
    removed = {start for start, new in replacements.items() if new is None}
    for section in {block.section for block in document.blocks if block.start in removed}:
        if section.title() in ORDER:  # its heading goes too, if nothing is left under it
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
    last = inside[-1]
    lines = document.lines
    at = last.item_end or last.end
    marker = last.prefix if last.prefix in ("* ", "+ ") else "- "
    gap = [""] if at < len(lines) and lines[at].strip() else []
    return "\n".join([*lines[:at], *(marker + bullet.removeprefix("- ") for bullet in bullets), *gap, *lines[at:]])


def _with_paragraph(document: Document, paragraph: list[str], goes_before: Callable[[Block], bool]) -> str:
    """Inserts before the first block that it should precede, or else before the links and footnotes."""
    following = (b.start for b in document.blocks if goes_before(b) or b.label or b.raw.startswith(RELATED))
    at = next(following, len(document.lines))
    before = "\n".join(document.lines[:at]).rstrip("\n")
    return "\n".join([before, "", *paragraph, "", *document.lines[at:]])


def _latest(claims: list[Claim]) -> float:
    return max((claim.ts or 0 for claim in claims), default=0)
