"""What the LLM reads of a conversation."""

from msgspec import Struct

from kb_distill.records.observations import Role, Source, Speaker


class Entry(Struct, gc=False, kw_only=True):
    """One speaker's part of an observation, redacted and cut down to what may matter."""

    observation: int
    position: int  # among the parts of its observation
    conversation: str
    project: str | None = None
    source: Source
    speaker: Speaker
    role: Role | None = None
    text: str
    ts: float | None = None
    line: int = 0
    saved: bool = False  # written to be remembered, rather than said in a conversation
    extracted: bool = False  # the LLM has read it
