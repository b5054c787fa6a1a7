"""What the logs hold."""

from typing import Literal

from msgspec import Struct

from kb_distill.records.secrets import Fingerprint

Source = Literal["prompt", "turn", "tool", "manual"]
Fate = Literal["signal", "review", "weak", "noise"]
Speaker = Literal["person", "agent", "pasted", "tool"]
Role = Literal[
    "narration",  # the agent's text between its tool calls
    "plan",  # the agent's text, which the person approved
    "failure",  # the start of a failed command's error
]

SPEAKERS: dict[Source, Speaker] = {"prompt": "person", "turn": "agent", "manual": "agent", "tool": "tool"}

# The formats whose records were written to be remembered. All others hold conversations.
SAVED_FORMATS = frozenset(
    ("native", "capture", "homemade", "amp-mem", "claude-mem", "claude-memory", "engram", "mcp-memory", "mem0")
)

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
    role: Role | None = None
    fixed_by: str | None = None  # of a failure: the like command that worked soon after
    everywhere: bool = False  # its log says that it holds in every project
    secrets: tuple[Fingerprint, ...] = ()  # of what was redacted from it, on their way to the ledger
    worked: bool = False  # of a command: it is known to have succeeded
    withdrawn: bool = False  # its turn was rewound, or its row revised or deleted
    primed: bool = False  # the agent had been shown our notes, so it may only be repeating them
    unsettled: bool = False  # its log marks it as an open to-do or question
    remote: str | None = None  # a hash of its repository's remote, if its log names one
    forked_from: tuple[str, ...] = ()  # the sessions whose history its own opens with, nearest first
    revised_at: float | None = None  # set by the logs whose rows change in place
    moved: bool = False  # its log has since given it to another project
    given: tuple[int, ...] | None = None  # of a transcript's prompt: keys of the claims shown to the agent before it
    as_logged: "Observation | None" = None  # what its id is made from, if a reader rewords it; never stored

    @property
    def in_conversation(self) -> bool:
        return self.source != "manual" and self.format not in SAVED_FORMATS

    @property
    def conversation(self) -> str:
        """Where a log names no session, each day counts as one."""
        return self.session or f"day {int((self.ts or 0) // 86_400)}"


class Outcome(Struct):
    fate: Fate
    reason: str
    score: float | None
