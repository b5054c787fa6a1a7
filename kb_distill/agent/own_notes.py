"""Searches what the user has written in the notes folder: their own files, and their prose in our notes."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from kb_distill.agent.matching import excerpt
from kb_distill.agent.recall import has_tag
from kb_distill.agent.relevance import WordMatch, relevant
from kb_distill.filters.redact import redact
from kb_distill.ledger import notes
from kb_distill.models.embedder import embedder, unpacked
from kb_distill.records.notes import Note
from kb_distill.vault.document import FRONT_MATTER, HISTORY, heading_text, parse
from kb_distill.vault.files import read_text
from kb_distill.vault.survey import NOTE_ID
from kb_distill.vault.walk import Walk
from kb_distill.workspace import Workspace

MOST_FILES = 20  # that are parsed for one query
MOST_PASSAGES = 30  # that are embedded for one query
LEAST = 0.4  # relevance. It is above a claim's, since nobody has judged these worth keeping.
ARCHIVED = re.compile(r"""(?im)^archived: *["']?(?:true|yes|on)\b""")


class Passage(NamedTuple):
    path: str
    heading: str
    text: str


def search_own_notes(
    workspace: Workspace, query: str, project: str | None, tag: str | None, most: int
) -> list[Passage]:
    """A passage must share a word with the query. Nothing of these files is stored."""
    files = list(_files(workspace, project, tag))
    likeliest = _by_words(WordMatch(query, [f"{path}\n{text}" for path, text, _ in files]), MOST_FILES)
    passages = [passage for row in likeliest for passage in _passages(*files[row])]
    shortlist = [passages[row] for row in _by_words(_match(query, passages), MOST_PASSAGES)]
    if not shortlist:
        return []
    model = workspace.settings.embedding_model
    texts = [excerpt(passage.text, query) for passage in shortlist]
    vectors = unpacked(list(map(embedder(model), texts)))
    relevance = relevant(model, query, texts, vectors, _match(query, shortlist), MOST_PASSAGES)
    return [shortlist[row]._replace(text=texts[row]) for row, score in relevance.items() if score >= LEAST][:most]


def _match(query: str, passages: list[Passage]) -> WordMatch:
    return WordMatch(query, [each.text for each in passages], [f"{each.path}\n{each.heading}" for each in passages])


def _by_words(match: WordMatch, most: int) -> list[int]:
    credit = match.credit
    return [int(row) for row in np.argsort(-credit, kind="stable")[:most] if credit[row] > 0]


def _files(workspace: Workspace, project: str | None, tag: str | None) -> Iterator[tuple[str, str, Note | None]]:
    pages = {page.path for page in notes.listing(workspace.db) if page.is_page}
    ours = {note.path: note for note in notes.every(workspace.db)}
    for path in Walk(workspace.root).markdown_files():
        note = ours.get(path)
        if path in pages or (note and (note.archived or not note.touched)):
            continue
        if note and project and note.project not in (project, None):
            continue
        try:
            text = read_text(workspace.root / path) if (workspace.root / path).is_file() else ""
        except (OSError, ValueError):
            continue
        front = FRONT_MATTER.match(text)
        properties = front[0] if front else ""
        is_stray_copy = not note and NOTE_ID.match(text)
        tags = note.tags if note else [*re.findall(r"[\w/-]+", properties), *re.findall(r"(?<!\S)#([\w/-]+)", text)]
        if not is_stray_copy and not ARCHIVED.search(properties) and (not tag or has_tag(tags, tag)):
            yield path, text, note


def _passages(path: str, text: str, note: Note | None) -> Iterator[Passage]:
    written_by_us = {*note.shown.generated, note.shown.summary} if note else set()
    heading = ""
    for block in parse(text).blocks:
        if block.heading:
            heading = redact(heading_text(block))
            continue
        is_ours = block.id or block.key in written_by_us or (note and (block.label or block.section == HISTORY))
        if not is_ours and block.own_text:
            yield Passage(path, heading, block.own_text)
