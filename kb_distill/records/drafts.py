"""What the LLM proposes. Nothing here is believed until `verify` has passed it."""

from typing import Literal, NamedTuple

from msgspec import Struct

from kb_distill.records.claims import Importance, Kind, Scope
from kb_distill.records.excerpts import Entry


class Citation(Struct):
    entry: int  # the number that the prompt gave it
    text: str


class Quote(NamedTuple):
    """A citation that was found in its entry."""

    entry: Entry
    text: str  # as the entry spells it
    nearby: list[Entry]  # the entry and its neighbours, in order


class ClaimDraft(Struct):
    text: str
    kind: Kind
    quotes: list[Citation]
    question: str = ""
    importance: Importance = "normal"
    scope: Scope = "project"
    replaces: int | None = None


class KnownVerdict(Struct):
    claim: int
    verdict: Literal["supported", "retracted"]
    quotes: list[Citation]


class ClaimVerdict(Struct):
    claim: int
    verdict: Literal["unsupported", "trivial", "replaced"]
    by: int | None = None
    reason: str = ""


class CitingText(Struct):
    """A bullet or a sentence of a summary, and the claims that it rests on."""

    text: str
    claims: list[int]


class NoteDraft(Struct):
    claims: list[int]
    note: int | None = None
    title: str = ""
    summary: list[CitingText] = []
