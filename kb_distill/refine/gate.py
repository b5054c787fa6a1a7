"""The LLM gate: asks about the claims, and the pairs of claims, that the local models doubted."""

from kb_distill.llm.budget import Request
from kb_distill.llm.replies import array, listed_under, one_of, record
from kb_distill.records.claims import Claim
from kb_distill.text.templating import render

ITEMS_A_CALL = 20
MATERIAL_A_CALL = 1_400  # tokens
CLAIM_VERDICTS = ["lasting", "passing", "unsure"]
PAIR_VERDICTS = ["replaces", "same", "both", "unsure"]


def claims_request(doubted: list[Claim]) -> Request:
    return _request(render("gate.prompt", claims=doubted), len(doubted), CLAIM_VERDICTS)


def pairs_request(pairs: list[tuple[Claim, Claim]]) -> Request:
    return _request(render("pairs.prompt", pairs=pairs), len(pairs), PAIR_VERDICTS)


def _request(prompt: str, count: int, choices: list[str]) -> Request:
    verdict = record(item=one_of([f"S{n}" for n in range(1, count + 1)]), verdict=one_of(choices))
    return Request(prompt, record(verdicts=array(verdict, count, count)), 16 * count + 10)


def read_verdicts(reply: str, count: int, choices: list[str]) -> dict[int, str]:
    """By position. An item with no verdict has not been judged."""
    places = {f"S{n + 1}": n for n in range(count)}
    answers = [(str(item.get("item")), item.get("verdict")) for item in listed_under(reply, "verdicts")]
    return {places[label]: str(verdict) for label, verdict in answers if label in places and verdict in choices}
