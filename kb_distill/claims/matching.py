"""Compares a night's statements with a project's claims, and with each other."""

from typing import NamedTuple

from kb_distill.claims.comparing.relation import Relation, relation, shown_by_words
from kb_distill.claims.contest import is_later
from kb_distill.claims.neighbours import nearest
from kb_distill.ledger import wordings
from kb_distill.models.threads import in_parallel
from kb_distill.models.vectors import vectors_for
from kb_distill.records.claims import Statement
from kb_distill.text.changes import may_overturn
from kb_distill.text.wording import without_chatter
from kb_distill.workspace import Workspace


class Match(NamedTuple):
    """A wording near a new statement."""

    owner: str | Statement  # a claim's id, or an earlier statement of this night, which has a claim by then
    text: str
    relation: Relation | None
    is_later: bool  # than the statement, so that the relation says how the wording bears on it


def matches(workspace: Workspace, project: str | None, new: list[Statement], skipped: set[int]) -> list[list[Match]]:
    """For each statement, in time order, but none for the `skipped` keys. The nearest wording comes first."""
    compared = [
        place for place, statement in enumerate(new) if statement.key not in skipped and _is_compared(statement)
    ]
    found: list[list[Match]] = [[] for _ in new]
    if not compared:
        return found
    known = wordings.in_project(workspace.db, project)
    said: list[wordings.Wording | Statement] = [*known, *(new[place] for place in compared)]
    usable = [not isinstance(item, Statement) or item.tier != "weak" for item in said]
    vectors = vectors_for(workspace, [item.text for item in said])

    def match(job: tuple[int, list[int]]) -> None:
        place, rows = job
        found[place] = [_match(new[place], said[row]) for row in rows]

    in_parallel(match, list(zip(compared, nearest(vectors, len(known), usable), strict=True)))
    return found


def _is_compared(statement: Statement) -> bool:
    """A weak statement is no knowledge by itself, but it may overturn some."""
    return statement.tier != "weak" or statement.source in ("prompt", "manual") or may_overturn(statement.text)


def _match(statement: Statement, other: wordings.Wording | Statement) -> Match:
    later = is_later(other.ts, statement.ts)
    older, newer = (statement.text, other.text) if later else (other.text, statement.text)
    compare = shown_by_words if statement.tier == "weak" else relation
    found = compare(without_chatter(older), without_chatter(newer))
    if found and found.guessed and statement.ts == other.ts:
        found = None  # what is said at one time neither repeats nor changes itself
    return Match(
        owner=other if isinstance(other, Statement) else other.claim,
        text=other.text,
        relation=found,
        is_later=later,
    )
