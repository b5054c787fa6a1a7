"""Synthesize: drafts of claims, from the sources' own sentences or from an LLM. Only the verifier accepts them."""

from typing import NamedTuple

from kb_distill.llm.budget import Request, estimate_tokens
from kb_distill.llm.replies import TEXT, array, listed_under, one_of, record
from kb_distill.records.claims import Claim, Draft, Statement
from kb_distill.records.notes import Note
from kb_distill.text.templating import render
from kb_distill.text.wording import tidy

MATERIAL_A_CALL = 600  # tokens; with the instructions and the longest reply, well within a 4,096-token context


class Part(NamedTuple):
    """A note, or as much of one as fits a call."""

    note: Note
    claims: list[Claim]


class Rewrite(NamedTuple):
    part: Part
    title: str
    drafts: list[Draft]


def local_draft(statement: Statement, cited_as: str) -> Draft:
    return Draft(tidy(statement.text, statement.ts), [cited_as])


def claim_cost(claim: Claim) -> int:
    return estimate_tokens(claim.text) + 12


def cost(part: Part) -> int:
    return 15 + sum(map(claim_cost, part.claims))


def _numbered(parts: list[Part]) -> dict[str, list[tuple[str, Claim]]]:
    """Short labels such as A and A1: small models garble long ids."""
    letters = [chr(ord("A") + number) for number in range(len(parts))]
    return {
        letter: [(f"{letter}{n}", claim) for n, claim in enumerate(part.claims, 1)]
        for letter, part in zip(letters, parts, strict=True)
    }


def rewrite_request(parts: list[Part]) -> Request:
    numbered = _numbered(parts)
    labels = [label for claims in numbered.values() for label, _ in claims]
    claim = record(source=one_of(labels), text=TEXT)
    note = record(
        note=one_of(list(numbered)), title=TEXT, claims=array(claim, 1, max(len(part.claims) for part in parts))
    )
    prompt = render("rewrite.prompt", notes=numbered)
    return Request(prompt, record(notes=array(note, len(parts), len(parts))), sum(map(cost, parts)) + 10)


def read_rewrites(reply: str, parts: list[Part]) -> list[Rewrite]:
    """The notes that were answered. A label that was not offered for a note cites nothing."""
    numbered = _numbered(parts)
    by_letter, found = dict(zip(numbered, parts, strict=True)), {}
    for item in listed_under(reply, "notes"):
        letter, listed = str(item.get("note")), item.get("claims")
        if letter in numbered and isinstance(listed, list):
            ids = {label: claim.id for label, claim in numbered[letter]}
            written = [entry for entry in listed if isinstance(entry, dict) and isinstance(entry.get("text"), str)]
            drafts = [Draft(entry["text"].strip(), [ids.get(str(entry.get("source")), "")]) for entry in written]
            found[letter] = Rewrite(by_letter[letter], str(item.get("title") or "").strip(), drafts)
    return list(found.values())
