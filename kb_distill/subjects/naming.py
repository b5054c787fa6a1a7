"""Gives notes a title and tags from their own words, and a file name that is safe and free."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping

from kb_distill.ledger import notes
from kb_distill.models.embedder import embedder, unit, unpacked
from kb_distill.models.threads import in_parallel
from kb_distill.models.vectors import vectors_for
from kb_distill.records.claims import Claim, Statement
from kb_distill.records.notes import Note
from kb_distill.text.controls import one_line
from kb_distill.text.phrases import NO_VOWEL, phrases
from kb_distill.text.terms import stems
from kb_distill.workspace import Workspace

CANDIDATES = 4  # for each title
MAX_TITLE, MAX_SLUG, MAX_TAGS = 48, 48, 4
RESERVED = re.compile(
    r"index|review|archive[sd]?|readme|claude|agents|gemini|con|prn|aux|nul|com\d|lpt\d"
)  # by tools, by Windows
Evidence = Mapping[str, list[Statement]]


def slug(text: str) -> str:
    kept = "".join(c if unicodedata.category(c)[0] in "LNM" else " " for c in unicodedata.normalize("NFC", text))
    return "-".join(kept.lower().split())[:MAX_SLUG].strip("-")


class Namer:
    def __init__(self, workspace: Workspace) -> None:
        self.workspace = workspace
        listing = notes.listing(workspace.db)
        self.taken = {note.path.casefold() for note in listing}
        self.titles = {(note.project, note.title.casefold()) for note in listing}

    def name(self, changed: list[tuple[Note, list[Claim]]], evidence: Evidence) -> None:
        """A note keeps its file for good, and its title until its claims have doubled."""
        due = [(note, members) for note, members in changed if len(members) >= 2 * note.titled_at]
        options = [_candidates(members, evidence) for _, members in due]
        distinct = list({text: None for texts in options if len(texts) > 1 for text in texts})
        model = self.workspace.settings.embedding_model
        packed = dict(zip(distinct, in_parallel(lambda text: embedder(model)(text), distinct), strict=True))
        for (note, members), candidates in zip(due, options, strict=True):
            self.titles.discard((note.project, note.title.casefold()))
            free = {
                text: score for text, score in candidates.items() if (note.project, text.casefold()) not in self.titles
            }
            note.title, note.titled_at = (
                _as_title(self._best(free or candidates, packed, members, evidence)),
                len(members),
            )
            self.titles.add((note.project, note.title.casefold()))
            if not note.path:
                note.tags, note.path = _tags(note.title, members, evidence), self._free_path(note)

    def _best(
        self, options: dict[str, float], packed: dict[str, bytes], members: list[Claim], evidence: Evidence
    ) -> str:
        if len(options) < 2:
            return next(iter(options), members[0].text[:MAX_TITLE])
        texts = [next((s.text for s in evidence[claim.id]), claim.text) for claim in members]
        nearness = unpacked([packed[text] for text in options]) @ unit(vectors_for(self.workspace, texts).sum(axis=0))
        return max(zip(options, nearness, strict=True), key=lambda pair: pair[1] + 0.3 * options[pair[0]])[0]

    def _free_path(self, note: Note) -> str:
        folder = f"{_file_name(note.project)}/" if note.project else ""
        for path in _paths(folder, _file_name(note.title)):
            if path.casefold() not in self.taken and not (self.workspace.root / path).exists():
                break
        self.taken.add(path.casefold())
        return path


def _file_name(text: str) -> str:
    name = slug(text)
    return f"{name}-notes" if RESERVED.fullmatch(name) else name or "notes"


def _paths(folder: str, name: str) -> Iterator[str]:
    yield f"{folder}{name}.md"
    yield from (f"{folder}{name}-{number}.md" for number in range(2, 10**6))


def _candidates(members: list[Claim], evidence: Evidence) -> dict[str, float]:
    """The phrases that best cover the note's claims, each with that score from 0 to about 1."""
    said = [[claim.text, *(s.text for s in evidence[claim.id][:3])] for claim in members]
    spread = Counter(item for texts in said for item in {item for text in texts for item in stems(text)})
    offered: dict[str, float] = {}
    for claim, texts in zip(members, said, strict=True):
        topics = [(topic, 0.9) for s in evidence[claim.id][:3] if (topic := _as_subject(s.topic or ""))]
        for phrase, form in (*topics, *(found for text in texts for found in phrases(text))):
            offered[phrase] = max(form, offered.get(phrase, 0))
    scores = {}
    for phrase, form in offered.items():
        if len(phrase) <= MAX_TITLE and (parts := stems(phrase)):
            shares = [spread[part] / len(members) for part in parts]
            scores[phrase] = 0.4 * form + 0.3 * max(shares) + 0.3 * sum(shares) / len(shares)
    return dict(sorted(scores.items(), key=lambda item: -item[1])[:CANDIDATES])


def _as_subject(topic: str) -> str | None:
    """A source's own topic makes a good title if it is a few words, and no report of what was done."""
    spaced = one_line(topic if " " in topic or topic.count("-") < 2 else topic.replace("-", " "))
    return spaced if len(spaced.split()) <= 4 and not re.search(r"[:/]|^\w+ed ", spaced) else None


def _as_title(phrase: str) -> str:
    """An identifier, or a name such as `pnpm`, keeps its spelling."""
    first = phrase.split()[0]
    is_word = first.replace("-", "").isalpha() and first.islower() and not re.fullmatch(NO_VOWEL, first)
    return phrase[0].upper() + phrase[1:] if is_word else phrase


def _tags(title: str, members: list[Claim], evidence: Evidence) -> list[str]:
    """The sources' own tags, or else the words of the title."""
    given = Counter(slug(tag) for claim in members for s in evidence[claim.id] for tag in s.tags.split("\n"))
    found = [tag for tag, _ in given.most_common() if tag] or [slug(word) for word in title.split() if stems(word)]
    return [tag for tag in dict.fromkeys(found) if len(tag) > 1 and not tag.replace("-", "").isdigit()][:MAX_TAGS]
