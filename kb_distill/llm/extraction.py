"""The request that has the LLM read some conversations of one project, and what its reply holds."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self, get_args

from kb_distill.claims.known import Known
from kb_distill.llm.backend import Request
from kb_distill.llm.budget import estimate_tokens, reply_limit
from kb_distill.llm.replies import NUMBER, TEXT, array, one_of, record
from kb_distill.records.claims import KINDS, Claim, Importance, Scope
from kb_distill.records.excerpts import Entry
from kb_distill.text.dates import day
from kb_distill.text.shortening import clipped
from kb_distill.text.templating import render

OVERLAP = 2  # entries that were read before, so that "yes, that one" still makes sense
OVERLAP_LENGTH = 700  # characters of each
REPEAT_LENGTH = 200  # characters of a text that the request holds already, such as a list of rules pasted every day
KNOWN_SHARE, KNOWN_LEAST = 0.2, 250  # the tokens for known claims: a share of the excerpts' own, and a floor
REPLY_SHARE, REPLY_LEAST = 0.3, 60  # the same for the reply that is expected

QUOTES = array(record(entry=NUMBER, text=TEXT))
SCHEMA = record(
    claims=array(
        record(
            text=TEXT,
            question=TEXT,
            kind=one_of(list(KINDS)),
            importance=one_of(list(get_args(Importance))),
            scope=one_of(list(get_args(Scope))),
            quotes=QUOTES,
            replaces=NUMBER,
        )
    ),
    known=array(record(claim=NUMBER, verdict=one_of(["supported", "retracted"]), quotes=QUOTES)),
    passing=array(NUMBER),
)


class Piece(NamedTuple):
    """A stretch of one conversation."""

    overlap: list[Entry]
    new: list[Entry]

    @property
    def entries(self) -> list[Entry]:
        return self.overlap + self.new

    def halves(self) -> list["Piece"]:
        middle = len(self.new) // 2
        first = Piece(self.overlap, self.new[:middle])
        return [first, Piece(first.entries[-OVERLAP:], self.new[middle:])]


class Line(NamedTuple):
    number: int
    speaker: str
    text: str
    marked: bool
    ends_overlap: bool


@dataclass
class ExtractionJob:
    project: str | None
    pieces: list[Piece]  # oldest first
    known: Known
    marked: set[int]  # the observations in which the local model saw knowledge

    def halves(self) -> list[Self]:
        if len(self.pieces) > 1:  # the newer half goes first
            middle = len(self.pieces) // 2
            return [replace(self, pieces=self.pieces[middle:]), replace(self, pieces=self.pieces[:middle])]
        if len(self.pieces[0].new) > 1:
            return [replace(self, pieces=[half]) for half in self.pieces[0].halves()]
        return []

    @cached_property
    def entries(self) -> dict[int, Entry]:
        """By the short numbers that the prompt gives them, since small models garble long ids."""
        return dict(enumerate((entry for piece in self.pieces for entry in piece.entries), 1))

    @property
    def new_entries(self) -> list[Entry]:
        return [entry for piece in self.pieces for entry in piece.new]

    @cached_property
    def claims(self) -> dict[int, Claim]:
        """The known claims that the prompt shows."""
        room = int(KNOWN_LEAST + KNOWN_SHARE * self._excerpt_tokens)
        return dict(enumerate(self.known.near(self.new_entries, room), 1))

    @cached_property
    def request(self) -> Request:
        material = render(
            "extract.material",
            project=self.project,
            known=self.claims,
            rejected=self.known.rejected,
            conversations=self._conversations(),
        )
        expected = int(REPLY_LEAST + REPLY_SHARE * self._excerpt_tokens)
        return Request(
            instructions=render("extract.instructions"),
            material=material,
            schema=SCHEMA,
            expected_reply=expected,
            longest_reply=reply_limit(expected),
        )

    @cached_property
    def _excerpt_tokens(self) -> int:
        return sum(estimate_tokens(entry.text) for entry in self.new_entries)

    def _conversations(self) -> list[dict[str, object]]:
        conversations: list[dict[str, object]] = []
        number = 0
        seen = set()
        for piece in self.pieces:
            lines = []
            for place, entry in enumerate(piece.entries, 1):
                number += 1
                is_new = place > len(piece.overlap)
                text = entry.text if is_new else entry.text[-OVERLAP_LENGTH:]
                if text in seen:
                    text = clipped(text, REPEAT_LENGTH)
                seen.add(text)
                line = Line(
                    number=number,
                    speaker=_speaker(entry),
                    text=text,
                    marked=is_new and entry.observation in self.marked,
                    ends_overlap=place == len(piece.overlap),
                )
                lines.append(line)
            conversations.append({"date": day(piece.new[0].ts), "lines": lines})
        return conversations


def _speaker(entry: Entry) -> str:
    if entry.role == "plan":
        return "plan"
    return "saved" if entry.saved and entry.speaker == "agent" else entry.speaker
