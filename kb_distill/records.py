"""The records that pass between the stages: observation, statement, claim and note."""

import time
from typing import Literal

from msgspec import Struct, field

Source = Literal["prompt", "turn", "tool", "manual"]
Fate = Literal["signal", "review", "weak", "noise"]
Kind = Literal["preference", "decision", "discovery", "workflow", "lesson"]
Status = Literal["active", "review", "weak", "superseded", "rejected"]

KINDS: tuple[Kind, ...] = ("preference", "decision", "discovery", "workflow", "lesson")
TIERS: tuple[Status, ...] = ("weak", "review", "active")

# The least chance of being signal for each tier. A curated log has a score of exactly 1.
SURE, SIGNAL, REVIEW, WEAK = 0.9, 0.6, 0.2, 0.12


class Observation(Struct, array_like=True, gc=False):
    """One entry of any log. The ledger stores it by position, so new fields go last, with a default."""

    source: Source
    content: str = ""
    ref: str | None = None  # the record's own id
    ts: float | None = None  # epoch seconds
    session: str | None = None
    project: str | None = None  # a name, or a working directory that the load stage turns into one
    topic: str | None = None
    tags: tuple[str, ...] = ()
    tool: str | None = None
    command: str | None = None
    type: str | None = None
    confidence: float | None = None
    private: bool = False
    injected: bool = False  # written by a harness, a scheduler or another agent in the person's place
    format: str = ""
    line: int = 0  # in a database or JSON document, the row's number
    file: str = ""
    id: int = 0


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


class Outcome(Struct):
    fate: Fate
    reason: str
    score: float | None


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


class Shown(Struct):
    """What a file held when we last wrote or read it. The user's edits are the difference from this."""

    claims: dict[str, int] = {}  # claim id: key of the bullet's text
    generated: list[int] = []  # keys of the other lines that we wrote
    history: list[str] = []  # superseded claims that have had their line
    title: str = ""
    checksum: int = 0  # of the part of the index or the queue that we wrote
    linked: bool = False  # it has had its line of related notes


class Note(Struct):
    """A markdown file that we keep up: the claims on one subject, or the index, or the review queue."""

    id: str
    path: str  # relative to the notes folder
    project: str | None = None
    title: str = ""
    tags: list[str] = []
    related: list[str] = []
    titled_at: int = 0  # how many claims it had when it got its title
    signature: str | None = None  # of the file as last seen; None until it is first written
    shown: Shown = field(default_factory=Shown)
    staged: Shown | None = None  # what it shows once the write in progress lands
    touched: bool = False  # the user has edited or moved it
    archived: bool = False  # kept, but out of recall and closed to new claims
    stale: bool = True  # the file is behind the ledger
    refined: bool = False  # the LLM has seen its present claims
