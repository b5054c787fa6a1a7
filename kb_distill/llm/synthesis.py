"""The request that has the LLM judge some claims against their quotes, and arrange them in notes."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

from kb_distill.llm.backend import Request
from kb_distill.llm.budget import reply_limit
from kb_distill.llm.replies import NUMBER, TEXT, array, one_of, record
from kb_distill.records.claims import Claim, Statement
from kb_distill.records.notes import Note
from kb_distill.text.dates import day
from kb_distill.text.keys import folded
from kb_distill.text.shortening import clipped
from kb_distill.text.templating import render

QUOTES_OF_NEW, QUOTES_OF_OLD = 3, 1
QUOTE_LENGTH = 240  # characters
REPLY_FOR_CLAIM, REPLY_LEAST = 30, 60  # tokens

CITING_TEXT = record(text=TEXT, claims=array(NUMBER))
SCHEMA = record(
    verdicts=array(
        record(claim=NUMBER, verdict=one_of(["unsupported", "trivial", "replaced"]), by=NUMBER, reason=TEXT)
    ),
    rewrites=array(record(claims=array(NUMBER), text=TEXT)),
    notes=array(record(note=NUMBER, title=TEXT, claims=array(NUMBER), summary=array(CITING_TEXT))),
)


class Member(NamedTuple):
    claim: Claim
    evidence: list[Statement]
    rivals: list[str]  # the claims that it is flagged against


class Cluster(NamedTuple):
    note: Note | None  # routines have none yet
    members: list[Member]


class Line(NamedTuple):
    number: int
    remarks: list[str]
    text: str
    quotes: list[tuple[str, str]]


@dataclass
class SynthesisJob:
    project: str | None
    clusters: list[Cluster]
    others: list[Note]  # the project's notes that are shown by title alone

    def halves(self) -> list[Self]:
        if len(self.clusters) > 1:
            middle = len(self.clusters) // 2
            parts = [self.clusters[:middle], self.clusters[middle:]]
        else:
            note, members = self.clusters[0]
            middle = len(members) // 2
            parts = [[Cluster(note, members[:middle])], [Cluster(note, members[middle:])]] if middle else []
        return [replace(self, clusters=part, others=self.others[: len(self.others) // 2]) for part in parts]

    @cached_property
    def members(self) -> dict[int, Member]:
        return dict(enumerate((member for cluster in self.clusters for member in cluster.members), 1))

    @cached_property
    def notes(self) -> dict[int, Note]:
        shown_whole = [cluster.note for cluster in self.clusters if cluster.note]
        return dict(enumerate(shown_whole + self.others, 1))

    @cached_property
    def request(self) -> Request:
        claim_numbers = {member.claim.id: number for number, member in self.members.items()}
        note_numbers = {note.id: number for number, note in self.notes.items()}
        sections = [
            {
                "number": note_numbers[note.id] if note else None,
                "title": note.title if note and note.titled_by != "model" else None,
                "lines": [_line(member, claim_numbers) for member in members],
            }
            for note, members in self.clusters
        ]
        others = {note_numbers[note.id]: note for note in self.others}
        material = render("synthesize.material", project=self.project, others=others, sections=sections)
        expected = REPLY_LEAST + REPLY_FOR_CLAIM * len(self.members)
        return Request(
            instructions=render("synthesize.instructions"),
            material=material,
            schema=SCHEMA,
            expected_reply=expected,
            longest_reply=reply_limit(expected),
        )


def _line(member: Member, numbers: dict[str, int]) -> Line:
    claim = member.claim
    remarks = [day(claim.ts) or "undated"]
    if claim.touched:
        remarks.append("fixed")
    elif claim.status != "active":
        remarks.append(f"routine, in {len({statement.conversation for statement in member.evidence})} conversations")
    elif not claim.synthesized:
        remarks.append("new")
    remarks += [f"may conflict with {numbers[rival]}" for rival in member.rivals if rival in numbers]
    return Line(number=numbers[claim.id], remarks=remarks, text=claim.text, quotes=_quotes(member))


def _quotes(member: Member) -> list[tuple[str, str]]:
    """The LLM's own quotes, if it has chosen any."""
    chosen = [statement for statement in member.evidence if statement.quoted] or member.evidence
    distinct = list({statement.key: statement for statement in chosen}.values())
    most = QUOTES_OF_OLD if member.claim.synthesized or member.claim.touched else QUOTES_OF_NEW
    return [(_speaker(statement), _shown(statement, member.claim)) for statement in distinct[-most:]]


def _speaker(statement: Statement) -> str:
    return "saved" if statement.source == "manual" else statement.speaker


def _shown(statement: Statement, claim: Claim) -> str:
    is_claim = folded(statement.text) == folded(claim.text)
    return "(the claim's own words)" if is_claim else clipped(statement.text, QUOTE_LENGTH)
