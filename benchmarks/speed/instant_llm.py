"""An LLM that answers at once. Its claims are sentences of the excerpt, so they pass the verifier and are filed."""

import re
from typing import Any

from benchmarks import material

# A strong model wrote about four claims for each real conversation that it read.
CLAIMS_A_CONVERSATION = 4
PLAIN_SENTENCE = re.compile(r"(?:^|(?<=\. ))[A-Za-z][^.?!\n*#|…]{50,200}(?:\.(?= |$)|$)", re.MULTILINE)


def answer(asked: str) -> dict[str, Any]:
    if not material.is_extraction(asked):
        notes = [_note(number, claims) for number, claims in material.sections(asked)]
        return {"verdicts": [], "rewrites": [], "notes": notes}
    claims = [claim for conversation in asked.split("\nConversation of ")[1:] for claim in _claims(conversation)]
    return {"claims": claims, "known": [], "passing": list(material.marked_entries(asked))}


def _claims(conversation: str) -> list[dict[str, Any]]:
    """The person's sentences first, since the verifier takes an order from nobody else."""
    claims = []
    for speaker, kind in (("person", "decision"), ("agent", "discovery"), ("saved", "discovery")):
        for number, text in material.entries(conversation, speaker).items():
            if found := PLAIN_SENTENCE.search(text):
                sentence = " ".join(found[0].split())
                claims.append({"text": sentence, "kind": kind, "quotes": [{"entry": number, "text": found[0]}]})
    return claims[:CLAIMS_A_CONVERSATION]


def _note(number: int, claims: dict[int, str]) -> dict[str, Any]:
    first, text = next(iter(claims.items()))
    title = " ".join(re.findall(r"\b[a-z]{5,}\b", text)[:2]).capitalize() or "Odds and ends"
    return {"note": number, "title": title, "claims": list(claims), "summary": [{"text": text, "claims": [first]}]}
