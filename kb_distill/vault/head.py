"""The top of a note: its properties, its title and its summary, as read from the file and as written to it."""

import re
from typing import Any

from kb_distill.records.claims import Claim
from kb_distill.records.notes import FileState, Note
from kb_distill.text.dates import day
from kb_distill.text.keys import text_key
from kb_distill.text.markdown import escaped, property_key
from kb_distill.vault.document import FRONT_MATTER, Block, Document, closing_of, heading_text, line_key, parse

RELATED = "Related:"
SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?![a-z])|(?<=[。！？])")


def tags_in(properties: dict[str, Any]) -> list[str]:
    tags = properties.get("tags")
    if isinstance(tags, str):
        return tags.replace(",", " ").split()
    return [tag for tag in tags if isinstance(tag, str)] if isinstance(tags, list) else []


def project_in(properties: dict[str, Any]) -> str:
    project = properties.get("project")
    return project if isinstance(project, str) else ""


def opening_paragraphs(document: Document) -> list[Block]:
    """Those between the title and the first section."""
    if not document.title:
        return []
    paragraphs = []
    for block in document.blocks[document.blocks.index(document.title) + 1 :]:
        if block.heading or block.label or block.item_end or block.raw.startswith(RELATED):
            break
        paragraphs.append(block)
    return paragraphs


def our_summary(document: Document, key: int) -> Block | None:
    paragraphs = (block for block in document.blocks if not (block.heading or block.item_end or block.label))
    return next((block for block in paragraphs if block.key == key), None) if key else None


def drop_outdated_sentences(note: Note, claims: list[Claim]) -> None:
    standing = {claim.id: text_key(claim.text) for claim in claims if claim.status == "active"}
    note.summary = [sentence for sentence in note.summary if sentence.claims.items() <= standing.items()]


def summary_line(note: Note) -> str:
    return "" if note.own_summary else escaped(" ".join(sentence.text for sentence in note.summary))


def first_sentence(note: Note, text: str) -> str:
    if not note.own_summary:
        return note.summary[0].text if note.summary else ""
    paragraphs = opening_paragraphs(parse(text))
    return SENTENCE_END.split(paragraphs[0].own_text)[0] if paragraphs else ""


def as_shown(note: Note) -> FileState:
    """What a file shows that has only the note's properties and title."""
    project = property_key(note.project or "")
    return FileState(title=property_key(note.title), tags=property_key(*note.tags), project=project)


def with_title_and_summary(text: str, note: Note) -> str:
    summary = summary_line(note)
    if (note.shown.title, note.shown.summary) == (property_key(note.title), summary_key(summary)):
        return text
    document = parse(text)
    title = document.title
    lines = document.lines
    if old := our_summary(document, note.shown.summary) or our_summary(document, summary_key(summary)):
        blank_after = lines[old.end : old.end + 1] == [""]
        if not summary:
            del lines[old.start : old.end + 1 if blank_after else old.end]
        elif old.key != line_key(summary):
            lines[old.start : old.end] = [summary]
    elif title and summary:
        gap = [""] if "".join(lines[title.end : title.end + 1]).strip() else []
        lines[title.end : title.end] = ["", summary, *gap]
    if title and property_key(heading_text(title)) != property_key(note.title):
        lines[title.start : title.end] = [f"# {escaped(note.title)}"]
    return "\n".join(lines)


def summary_key(summary: str) -> int:
    """As `FileState.summary` holds it."""
    return line_key(summary) if summary else 0


def with_properties(text: str, note: Note, latest: float) -> str:
    """`updated` is the date of the latest evidence, not of the run."""
    front = FRONT_MATTER.match(text)
    if not front:
        return text
    head = front[0]
    if note.shown.project != property_key(note.project or ""):
        head = with_property(head, "project", note.project)
    if note.shown.tags != property_key(*note.tags):
        head = with_property(head, "tags", note.tags)
    if latest:
        head = re.sub(r"""(?m)^(updated: *["']?)(\d{4}-\d\d-\d\d)""", lambda m: m[1] + max(m[2], day(latest)), head)
    return head + text[front.end() :]


def with_property(front: str, name: str, value: str | list[str] | None) -> str:
    """Replaces the property where it stands, or adds it as the last. None removes it."""
    line = "" if value is None else property_line(name, value)
    if old := re.search(rf"""(?m)^"?{name}"?:.*\n(?:[ \t-](?!--).*\n)*""", front):
        return front[: old.start()] + line + front[old.end() :]
    closing = closing_of(front)
    return front[:closing] + line + front[closing:]


def property_line(name: str, value: str | list[str]) -> str:
    import yaml

    one_line = None if isinstance(value, list) else False  # a list in brackets, but no braces around a plain value
    return yaml.safe_dump({name: value}, allow_unicode=True, default_flow_style=one_line, width=10_000)
