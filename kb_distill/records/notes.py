"""The files that we keep up."""

from typing import Literal

from msgspec import Struct, field


class FileState(Struct):
    """What a file held when we last wrote or read it. The user's edits are the difference from this."""

    claims: dict[str, int] = {}  # claim id: key of the bullet's text
    generated: list[int] = []  # keys of the other lines that we wrote
    history: list[str] = []  # superseded claims that have had their line
    title: str = ""
    checksum: int = 0  # of the part of the index or the queue that we wrote
    linked: bool = False  # it has had its line of related notes


class Sentence(Struct):
    """A sentence of a note's summary. It is shown only while all the claims that it cites are active in the note."""

    text: str
    claims: list[str]


class Note(Struct):
    """A markdown file that we keep up: the claims on one subject, or the index, or the review queue."""

    id: str
    path: str  # relative to the notes folder
    project: str | None = None
    title: str = ""
    tags: list[str] = []
    related: list[str] = []
    summary: list[Sentence] = []
    everywhere: bool = False  # the one note for the preferences that hold in every project
    titled_by: Literal["model", "llm", "user"] = "model"
    titled_at: int = 0  # how many claims it had when the local model gave it its title
    signature: str | None = None  # of the file as last seen; None until it is first written
    shown: FileState = field(default_factory=FileState)
    staged: FileState | None = None  # what it shows once the write in progress lands
    touched: bool = False  # the user has edited or moved it
    archived: bool = False  # kept, but out of recall and closed to new claims
    stale: bool = True  # the file is behind the ledger
