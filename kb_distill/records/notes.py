"""The files that we keep up."""

from typing import Literal

from msgspec import Struct, field


class FileState(Struct, kw_only=True, omit_defaults=True):
    """What a file held when we wrote or read it, as ids and hashes. The user's edits are the difference from this."""

    rev: str = ""  # the stamp in its front matter
    claims: dict[str, int] = {}  # claim id: key of the bullet's text
    kinds: dict[str, str] = {}  # claim id: the kind of the section that it stood in, if that is one of ours
    generated: list[int] = []  # keys of the other lines that we wrote
    history: list[str] = []  # superseded claims that have had their line
    title: int = 0
    summary: int = 0  # 0 if it shows none of ours
    tags: int = 0
    project: int = 0
    linked: bool = False  # it has had its line of related notes
    ticked: list[str] = []  # in the queue
    removed: list[str] = []  # from the queue


class Sentence(Struct):
    """A sentence of a note's summary. Make one with `ledger.notes.sentence`.

    It lasts only while all the claims that it cites are active in the note, in the wording that they had.
    """

    text: str
    claims: dict[str, int]  # claim id: key of its text


class Note(Struct):
    """A markdown file that we keep up: the claims on one subject, or the index, or the review queue."""

    id: str
    path: str  # relative to the notes folder; empty until it is first written
    project: str | None = None
    title: str = ""
    tags: list[str] = []
    related: list[str] = []
    summary: list[Sentence] = []
    everywhere: bool = False  # the one note for the preferences that hold in every project
    titled_by: Literal["model", "llm", "user"] = "model"
    titled_at: int = 0  # how many claims it had when the local model gave it its title
    own_tags: list[str] | None = None  # the user's, which prevail over `tags`
    own_summary: bool = False  # the user has edited or deleted the summary, so we write none
    opening: str = ""  # the first sentence of the summary in the file
    name_settled: bool = False  # an LLM's title has had its one chance to rename the file
    next_path: str = ""  # where the file is about to move
    signature: str | None = None  # of the file as last seen; None until it is first written
    shown: FileState = field(default_factory=FileState)
    touched: bool = False  # the user has edited or moved it
    archived: bool = False  # kept, but out of recall
    theirs: bool = False  # a file of the user's own that they moved claims into: read, and never written
    stale: bool = True  # the file is behind the ledger

    @property
    def closed(self) -> bool:
        """It takes no new claims."""
        return self.archived or self.theirs
