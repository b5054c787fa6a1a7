"""What the logs hold."""

from typing import Literal

from msgspec import Struct

Source = Literal["prompt", "turn", "tool", "manual"]
Fate = Literal["signal", "review", "weak", "noise"]

# The fields of the native record.
FIELDS = frozenset(
    "id ts session project source content topic tags tool command type confidence status private injected".split()
)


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


class Outcome(Struct):
    fate: Fate
    reason: str
    score: float | None
