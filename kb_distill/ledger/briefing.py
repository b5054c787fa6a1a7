"""The claims that an agent is given unasked: active, vouched for, and not in an archived note."""

from typing import NamedTuple

from kb_distill.ledger import claims
from kb_distill.ledger.database import AMONG, Ledger, listed
from kb_distill.ledger.search import OPEN
from kb_distill.records.claims import Claim

# A claim of no project may come from any, so it is given only if it is meant for all.
HOLDS_HERE = "(:project IS NULL OR c.project = :project OR c.scope = 'everywhere')"
SERVED = f"c.status = 'active' AND c.vouched AND {HOLDS_HERE} AND {OPEN}"


class Support(NamedTuple):
    asked_in: int = 0  # the conversations in which the person said it
    repeats: int = 0  # how often they said it again after the claim existed
    has_agent_quote: bool = False


def count(db: Ledger, project: str | None) -> int:
    """All that recall can reach."""
    reached = f"c.status = 'active' AND ({HOLDS_HERE} OR c.project IS NULL) AND {OPEN}"
    (total,) = db.execute(f"SELECT count(*) FROM claims c WHERE {reached}", {"project": project}).fetchone()
    return int(total)


def likeliest(db: Ledger, project: str | None, most: int) -> list[Claim]:
    """A rough cut, so that a large ledger costs the brief no more than a small one."""
    order = """pinned DESC, id IN (SELECT claim FROM statements WHERE repeat) DESC,
        (importance = 'high') + (speaker = 'person') DESC, ts DESC, id"""
    chosen = f"SELECT id FROM claims c WHERE {SERVED} ORDER BY {order} LIMIT :most"
    ids = [claim_id for (claim_id,) in db.execute(chosen, {"project": project, "most": most})]
    return list(claims.by_id(db, ids).values())


def largest_notes(db: Ledger, project: str | None, most: int) -> list[tuple[str, str]]:
    """The id and the title of each."""
    return db.execute(
        "SELECT id, title FROM notes WHERE claims AND NOT archived AND (:project IS NULL OR project = :project)"
        " ORDER BY claims DESC, project, title, path LIMIT :most",
        {"project": project, "most": most},
    ).fetchall()


def texts(db: Ledger, project: str | None) -> list[tuple[str, str]]:
    """The id of each, and its text with the question that it answers."""
    return db.execute(
        f"SELECT id, text || ' ' || question FROM claims c WHERE {SERVED}", {"project": project}
    ).fetchall()


def with_code(db: Ledger, project: str | None) -> list[tuple[str, str]]:
    """The id and the text of the findings that quote something."""
    quoting = "kind IN ('lesson', 'discovery', 'workflow') AND (instr(text, '`') OR instr(text, '\"'))"
    return db.execute(f"SELECT id, text FROM claims c WHERE {quoting} AND {SERVED}", {"project": project}).fetchall()


def served(db: Ledger, project: str | None, ids: list[str]) -> dict[str, Claim]:
    query = f"SELECT id FROM claims c WHERE id IN (SELECT value FROM json_each(:ids)) AND {SERVED}"
    return claims.by_id(db, [id_ for (id_,) in db.execute(query, {"project": project, "ids": listed(ids)})])


def support(db: Ledger, claim_ids: list[str]) -> dict[str, Support]:
    rows = db.execute(
        "SELECT claim, count(DISTINCT conversation) FILTER (WHERE speaker = 'person'),"
        " count(DISTINCT observation) FILTER (WHERE repeat), max(speaker = 'agent')"
        f" FROM statements WHERE claim {AMONG} GROUP BY claim",
        (listed(claim_ids),),
    )
    found = {claim: Support(asked_in, repeats, bool(by_agent)) for claim, asked_in, repeats, by_agent in rows}
    return {claim_id: found.get(claim_id, Support()) for claim_id in claim_ids}


def said_in(db: Ledger, conversation: str, claim_ids: list[str]) -> set[str]:
    query = f"SELECT claim FROM statements WHERE claim {AMONG} AND conversation = ?"
    return {claim_id for (claim_id,) in db.execute(query, (listed(claim_ids), conversation))}
