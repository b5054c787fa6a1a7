"""Knowledge, and its evidence."""

import time
from typing import Literal

from msgspec import Struct

from kb_distill.records.observations import Observation, Source

Kind = Literal["preference", "decision", "discovery", "workflow", "lesson"]
Status = Literal["active", "review", "weak", "superseded", "rejected"]

KINDS: tuple[Kind, ...] = ("preference", "decision", "discovery", "workflow", "lesson")
TIERS: tuple[Status, ...] = ("weak", "review", "active")

# The least chance of being signal for each tier. A curated log has a score of exactly 1.
SURE, SIGNAL, REVIEW, WEAK = 0.9, 0.6, 0.2, 0.12


class Statement(Struct, gc=False):
    """A sentence of an observation, or a rule with its reason, that may be worth keeping."""

    observation: int
    position: int
    text: str
    key: int  # equal for texts that differ only in case, spacing or markup
    score: float  # the chance that it is signal
    kind: Kind
    source: Source
    ts: float | None = None
    line: int = 0
    topic: str | None = None
    tags: str = ""
    project: str | None = None
    claim: str | None = None

    @property
    def tier(self) -> Status:
        """A message that a tool sent is nobody's own voice: it takes more to be believed, and states no preference."""
        vouched = self.source != "tool" or self.score == 1 or (self.score >= SURE and self.kind != "preference")
        if self.score >= SIGNAL and vouched:
            return "active"
        return "review" if self.score >= REVIEW else "weak"


class Judged(Struct, gc=False):
    """An observation after classification. It is noise, for this reason, unless a statement becomes a claim."""

    observation: Observation
    reason: str
    score: float | None = None  # None if a rule cut it
    channel: str | None = None  # the tool or command, if the filters let it through
    statements: list[Statement] = []


class Claim(Struct, gc=False):
    """One piece of knowledge. Its evidence is the statements that name it."""

    id: str
    text: str
    kind: Kind
    project: str | None
    status: Status
    score: float
    ts: float | None = None  # when it was last stated
    note: str | None = None
    superseded_by: str | None = None
    superseded_at: float | None = None
    queued_at: float | None = None
    decided_by: Literal["model", "llm", "user"] = "model"
    pinned: bool = False  # the user wrote or accepted this text: only the user may change it
    placed: bool = False  # the user chose its note
    recalls: int = 0

    def rank(self, status: Status) -> None:
        self.status, self.queued_at = status, time.time() if status == "review" else None
        if status != "active":
            self.note = None


class Draft(Struct):
    """A proposed wording, from the local pass or the LLM, and the claims that it says it rests on."""

    text: str
    cites: list[str]
