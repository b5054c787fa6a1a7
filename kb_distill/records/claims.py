"""Knowledge, and its evidence."""

from typing import Literal

from msgspec import Struct

from kb_distill.records.excerpts import Entry
from kb_distill.records.observations import Observation, Source, Speaker

Kind = Literal["preference", "decision", "discovery", "workflow", "lesson"]
Status = Literal["active", "review", "weak", "superseded", "rejected", "merged"]
Importance = Literal["high", "normal"]
Scope = Literal["project", "everywhere"]
Decider = Literal["model", "llm", "user"]

KINDS: tuple[Kind, ...] = ("preference", "decision", "discovery", "workflow", "lesson")
TIERS: tuple[Status, ...] = ("weak", "review", "active")

# The least chance of being signal for each tier.
SIGNAL, REVIEW, WEAK = 0.6, 0.2, 0.12


class Statement(Struct, gc=False, kw_only=True):
    """Words of an observation: a sentence that may be worth keeping, or a quote that proves a claim."""

    observation: int
    position: int
    text: str
    key: int  # equal for texts that differ only in case, spacing or markup
    score: float  # the chance that it is signal
    kind: Kind
    source: Source
    speaker: Speaker
    conversation: str = ""
    ts: float | None = None
    line: int = 0
    topic: str | None = None
    tags: str = ""
    project: str | None = None
    scope: Scope = "project"
    curated: bool = False  # from a log that is all signal
    vouched: bool = True  # if not, it waits for the user or the LLM, whatever its score
    quoted: bool = False  # chosen as proof of a claim, so it need not stand alone
    claim: str | None = None
    reason: str | None = None  # why it supports that claim, unless it is the claim's origin
    merged_from: str | None = None  # the claim that it supported before a merge
    repeat: bool = False  # the person said it again after the claim existed
    primed: bool = False  # the agent had been shown our notes before it said this

    @property
    def tier(self) -> Status:
        if self.curated or (self.vouched and self.score >= SIGNAL):
            return "active"
        return "review" if self.score >= REVIEW else "weak"


class Judged(Struct, gc=False):
    """An observation after classification. It is noise, for this reason, unless it comes to support a claim."""

    observation: Observation
    reason: str
    score: float | None = None  # None if a rule cut it
    channel: str | None = None  # the tool or command, if the filters let it through
    statements: list[Statement] = []
    entries: list[Entry] = []


class Claim(Struct, gc=False, kw_only=True):
    """One piece of knowledge. Its evidence is the statements that name it. Only `claims.status` changes its status."""

    id: str
    text: str
    kind: Kind
    project: str | None
    status: Status
    score: float
    ts: float | None = None  # when it was last stated
    created_at: float = 0.0  # the start of the run that made it
    speaker: Speaker = "agent"  # whose word it is
    question: str = ""  # that it answers, in other words. It only helps to find the claim, and is never shown.
    importance: Importance = "normal"
    scope: Scope = "project"
    note: str | None = None
    superseded_by: str | None = None
    superseded_at: float | None = None
    merged_into: str | None = None
    queued_at: float | None = None  # when it last entered the review queue
    decided_by: Decider = "model"  # who last judged whether it lasts
    worded_by: Decider = "model"  # with "model", the text is a source's own sentence
    pinned: bool = False  # the user wrote or accepted this text: only the user may change it
    placed: bool = False  # the user chose its note
    vouched: bool = True  # if not, it stays in its note but out of the brief, until the LLM or the user judges it
    synthesized: bool = False  # the LLM has judged it against its quotes, and filed it
    recalls: int = 0

    @property
    def touched(self) -> bool:
        return self.pinned or self.placed or self.decided_by == "user"
