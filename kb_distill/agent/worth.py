"""Which claims most deserve a place in the brief."""

import re
from enum import IntEnum, auto
from itertools import zip_longest

from kb_distill.ledger import briefing, upkeep
from kb_distill.ledger.briefing import Support
from kb_distill.ledger.database import Ledger
from kb_distill.records.claims import Claim

PROHIBITION = re.compile(r"(?i)\b(?:never|must not|mustn['’]t)\b|(?:^|[.;:] )(?:no|avoid|do not|don['’]t)\b")
GOAL = re.compile(r"(?i)\b(?:goal|our aim|we aim|objective|milestone|working towards?)\b")
# A minor decision or preference is mostly a request that the code now shows, so the two kinds share one turn.
TURNS = (("decision", "preference"), ("lesson",), ("discovery",), ("workflow",))


class Tier(IntEnum):
    OWN_BULLET = auto()
    REPEATED_WHILE_MISSING = auto()  # the agent had not been given it
    REPEATED = auto()
    ORDER = auto()
    IMPORTANT = auto()
    REST = auto()


def by_worth(db: Ledger, claims: list[Claim]) -> list[Claim]:
    support = briefing.support(db, [claim.id for claim in claims])
    deliveries = upkeep.deliveries(db, [claim.id for claim in claims if support[claim.id].repeats])

    def within_tier(claim: Claim) -> tuple[int, int, bool, bool, float, str]:
        own = support[claim.id]
        is_normal = claim.importance != "high"
        is_agents = claim.speaker != "person"
        return -own.repeats, -max(own.asked_in, 1), is_normal, is_agents, -(claim.ts or 0), claim.id

    tiers: dict[Tier, list[Claim]] = {tier: [] for tier in Tier}
    for claim in sorted(claims, key=within_tier):
        delivered, _ = deliveries.get(claim.id, (0, 0))
        tiers[_tier(claim, support[claim.id], delivered)].append(claim)
    tiers[Tier.REST] = _taking_turns(tiers[Tier.REST])
    return [claim for tier in tiers.values() for claim in tier]


def _tier(claim: Claim, support: Support, delivered: int) -> Tier:
    if claim.pinned:
        return Tier.OWN_BULLET
    if support.repeats > delivered:
        return Tier.REPEATED_WHILE_MISSING
    if support.repeats or support.asked_in > 1:
        return Tier.REPEATED
    if _is_order(claim):
        return Tier.ORDER
    return Tier.IMPORTANT if claim.importance == "high" or GOAL.search(claim.text) else Tier.REST


def _is_order(claim: Claim) -> bool:
    """The person's rules and decisions, but for those that an LLM has read in context and found minor."""
    if claim.speaker != "person":
        return False
    if claim.worded_by != "llm" or claim.decided_by == "user":
        return True
    return claim.kind in ("preference", "decision", "workflow") and (
        claim.importance == "high" or bool(PROHIBITION.search(claim.text))
    )


def _taking_turns(claims: list[Claim]) -> list[Claim]:
    """So that no kind crowds out the others."""
    queues = [[claim for claim in claims if claim.kind in kinds] for kinds in TURNS]
    return [claim for turn in zip_longest(*queues) for claim in turn if claim]
