"""With no LLM, a note's title is the one of its own phrases that the embedder puts nearest to its claims."""

import re
from collections import Counter, defaultdict
from functools import cached_property
from statistics import fmean
from typing import NamedTuple

import numpy as np

from kb_distill.ledger import notes
from kb_distill.models.embedder import embedding_model, unit
from kb_distill.models.runtime import Floats
from kb_distill.records.claims import Claim, Statement
from kb_distill.records.notes import Note
from kb_distill.subjects.phrases import form, phrases
from kb_distill.subjects.tags import tags_for
from kb_distill.text.controls import one_line
from kb_distill.text.keys import folded
from kb_distill.text.terms import stems
from kb_distill.workspace import Workspace

CANDIDATES = 6  # embedded for each title
LONGEST_TITLE = 48
WORDINGS = 3  # of each claim, besides its text
# The weights, beside a cosine of 1, were set by reading the titles of a hundred notes.
COVERAGE, RECURRENCE, TOPIC, NAMING = 0.25, 0.1, 0.2, 0.6
VAGUE = frozenset(stems("repo repository project codebase code change user"))  # every note is about these

# In each pair the first phrase names a thing and the second tells of it. The mean difference of their vectors
# points towards phrases that read as titles.
NAMED_AND_TOLD = [
    ("train timetable", "train leaves"),
    ("kitchen equipment", "buy equipment"),
    ("invoice numbers", "sends invoice"),
    ("cache settings", "cache grows"),
    ("test fixtures", "write tests"),
    ("garden tools", "garden quickly"),
    ("release process", "release soon"),
    ("user accounts", "users forget"),
    ("network errors", "network dropped"),
    ("database backups", "restore database"),
    ("naming conventions", "naming carefully"),
    ("billing", "billed"),
    ("server", "serve"),
    ("permissions", "permitted"),
]


class Member(NamedTuple):
    claim: Claim
    evidence: list[Statement]
    meaning: Floats


class Titler:
    def __init__(self, workspace: Workspace) -> None:
        self.model = workspace.settings.embedding_model
        self.taken = {(note.project, note.title.casefold()) for note in notes.listing(workspace.db)}

    def title(self, note: Note, members: list[Member]) -> None:
        """A note keeps its title until its claims have doubled, and for good once anyone else has had a say."""
        if note.touched or note.titled_by != "model" or len(members) < 2 * note.titled_at:
            return
        self.taken.discard((note.project, note.title.casefold()))
        offered = _candidates(members)
        free = {text: score for text, score in offered.items() if (note.project, text.casefold()) not in self.taken}
        best = self._nearest(free or offered, members) if offered else members[0].claim.text[:LONGEST_TITLE]
        note.title = _capitalised(best)
        note.titled_at = len(members)
        note.tags = tags_for(note.title, (statement for member in members for statement in member.evidence))
        self.taken.add((note.project, note.title.casefold()))

    def _nearest(self, offered: dict[str, float], members: list[Member]) -> str:
        texts = sorted(offered, key=lambda text: -offered[text])[:CANDIDATES]
        centre = unit(np.sum([member.meaning for member in members], axis=0))
        scores = self._embed(texts) @ (centre + NAMING * self._naming) + [offered[text] for text in texts]
        return texts[int(scores.argmax())]

    @cached_property
    def _naming(self) -> Floats:
        named, told = zip(*NAMED_AND_TOLD, strict=True)
        return unit((self._embed(list(named)) - self._embed(list(told))).mean(axis=0))

    def _embed(self, texts: list[str]) -> Floats:
        return embedding_model(self.model).phrases(texts)


def _candidates(members: list[Member]) -> dict[str, float]:
    """Each phrase in its first spelling, scored by its form and by how many of the claims have its words."""
    spelling: dict[str, str] = {}
    forms: dict[str, float] = {}
    found_in = defaultdict[str, set[str]](set)
    spread = Counter[str]()
    for claim, evidence, _ in members:
        others = [s.text for s in evidence[:WORDINGS] if not s.quoted and folded(claim.text) not in folded(s.text)]
        said = [claim.text, *others]
        spread.update({word for text in said for word in stems(text)})
        offers = [(phrase.text, form(phrase)) for text in said for phrase in phrases(text)]
        offers += [(topic, TOPIC) for s in evidence[:WORDINGS] if (topic := _as_subject(s.topic or ""))]
        for text, score in offers:
            key = spelling.setdefault(text.casefold(), text)
            forms[key] = max(score, forms.get(key, score))
            found_in[key].add(claim.id)
    scores = {}
    for text, score in forms.items():
        words = stems(text)
        if len(text) <= LONGEST_TITLE and not VAGUE.issuperset(words):
            shared = COVERAGE * fmean(spread[word] for word in words) + RECURRENCE * (len(found_in[text]) - 1)
            scores[text] = score + shared / len(members)
    return scores


def _as_subject(topic: str) -> str | None:
    """A source's own topic makes a good title if it is a few words, and no report of what was done."""
    is_slug = " " not in topic and topic.count("-") >= 2
    spaced = one_line(topic.replace("-", " ") if is_slug else topic)
    return spaced if len(spaced.split()) <= 4 and not re.search(r"[:/?]|^\w+ed ", spaced) else None


def _capitalised(phrase: str) -> str:
    """An identifier, or a name with no vowel such as `pnpm`, keeps its spelling."""
    first = phrase.partition(" ")[0]
    is_word = first.replace("-", "").isalpha() and first.islower() and not re.fullmatch("[b-df-hj-np-tv-xz]+", first)
    return phrase[0].upper() + phrase[1:] if is_word else phrase
