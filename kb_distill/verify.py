"""Verify: the one judge of whether a draft, local or from an LLM, says what its evidence says.

A refusal costs only polish, since the source's own sentence stays, so every check errs on the side of refusing.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from difflib import get_close_matches
from functools import cache

from kb_distill.filters.redact import redact
from kb_distill.records.claims import Draft, Statement
from kb_distill.text.controls import one_line
from kb_distill.text.dates import day
from kb_distill.text.keys import folded
from kb_distill.text.lexicon import lexicon
from kb_distill.text.terms import Terms, stem, stems, terms
from kb_distill.text.vocabulary import ABSOLUTES, CONDITIONS
from kb_distill.text.wording import without_chatter

NEAR = 0.8  # cosine
MOST_LOST_WORDS = 0.2  # a share of the content words
MAX_TITLE, MOST_TITLE_WORDS = 60, 6
PIVOT = re.compile(r"\b(over|than|instead of|before|after|from|into|because|if|unless|until)\b(?=(.{1,60}))")
Nearness = Callable[[str, str], float]


def refusal(draft: Draft, offered: Mapping[str, Statement], nearness: Nearness) -> str | None:
    """Why the draft may not become knowledge, or None. `offered` has each source that it was allowed to cite."""
    if not draft.cites or not offered.keys() >= set(draft.cites):
        return "it cites a source that was not offered"
    if not draft.text or draft.text != one_line(redact(draft.text)):
        return "it is not one line of plain text"
    for source in (offered[cited] for cited in draft.cites):
        text, evidence = draft.text.replace(f" (said on {day(source.ts)})", ""), without_chatter(source.text)
        if folded(text) in (folded(evidence), folded(source.text)):
            continue
        if problem := _departure(text, evidence):
            return problem
        if nearness(text, evidence) < NEAR:
            return "its meaning is too far from the evidence"
    return None


def _departure(text: str, evidence: str) -> str | None:
    draft, source = terms(text), terms(evidence)
    said = set(source.stems)
    respelled = [_as_in(item, said) for item in draft.stems]
    checks = {
        "it has a name that is not in the evidence": all(name in evidence.lower() for name in draft.names),
        "it leaves out a name": all(name in text.lower() for name in source.names),
        "it changes a number": _in_order(draft.numbers) == _in_order(source.numbers),
        "it changes a sign or a comparison": draft.symbols == source.symbols,
        "it changes a negation": draft.negated == source.negated and not _denies_otherwise(draft, source),
        "it changes the scope or a value": (draft.scopes, draft.values) == (source.scopes, source.values),
        "it is more absolute than the evidence": draft.words & ABSOLUTES <= source.words,
        "it changes a condition": draft.words & CONDITIONS == source.words & CONDITIONS,
        "it adds to the evidence": said.issuperset(respelled),
        "it leaves out too much": len(said.difference(respelled)) <= MOST_LOST_WORDS * len(said),
        "it turns the words around": _keeps_order(respelled, source.stems) and _keeps_sides(text, evidence),
    }
    return next((problem for problem, passed in checks.items() if not passed), None)


def _as_in(item: str, said: set[str]) -> str:
    """The source's word for this one, if the draft only mends a typo or spells out an abbreviation."""
    if item in said or item not in _known_stems():
        return item
    alike = sorted(word for word in said if word[0] == item[0] and word.isalpha())
    shortened = [word for word in alike if len(word) > 2 and item.startswith(word)]
    misspelled = [word for word in alike if word not in _known_stems()]
    return next(iter(shortened or get_close_matches(item, misspelled, 1, 0.8)), item)


@cache
def _known_stems() -> set[str]:
    return set(map(stem, lexicon().nouns))


def _in_order(items: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(items))


def _denies_otherwise(draft: Terms, source: Terms) -> bool:
    return bool(draft.denied or source.denied) and draft.denied.isdisjoint(source.denied)


def _keeps_order(draft: Sequence[str], source: Sequence[str]) -> bool:
    """One word may move, as a verb does in the passive. More could be an exchange of roles."""
    new, old = (
        [item for item in _in_order(draft) if item in source],
        [item for item in _in_order(source) if item in draft],
    )
    return new == old or any([a for a in new if a != moved] == [b for b in old if b != moved] for moved in new)


def _keeps_sides(text: str, evidence: str) -> bool:
    """What follows "instead of" or "before" in the draft followed it in the evidence."""
    new, old = ({pivot: stems(rest)[:1] for pivot, rest in PIVOT.findall(said.lower())} for said in (text, evidence))
    return all(following == old.get(pivot) for pivot, following in new.items())


def is_supported_title(title: str, texts: Sequence[str]) -> bool:
    """A title is a few words, mostly the note's own, with no name or number of its own."""
    said = " ".join(texts)
    known, own = set(stems(said)), stems(title)
    plain = (
        0 < len(title) <= MAX_TITLE and title[0].isalnum() and title == one_line(redact(title)) and ".." not in title
    )
    invented = [item for item in own if item not in known]
    brief = len(title.split()) <= MOST_TITLE_WORDS and title[-1:] not in ".!?"
    return (
        plain
        and brief
        and bool(own)
        and len(invented) <= min(1, len(own) - 1)
        and all(item.isalpha() for item in invented)
    )


def agree(first: str, second: str) -> bool:
    """Whether two claims may be taken for one: no number, scope, value or negation sets them apart."""
    a, b = terms(first), terms(second)
    return (set(a.numbers), a.symbols, a.scopes, a.values, a.negated) == (
        set(b.numbers),
        b.symbols,
        b.scopes,
        b.values,
        b.negated,
    )
