"""Verify: the one judge of whether a draft, local or from an LLM, says what its evidence says."""

from collections.abc import Callable, Mapping, Sequence

from kb_distill.capture.redact import redact
from kb_distill.dates import day
from kb_distill.keys import folded
from kb_distill.records import Draft, Statement
from kb_distill.text.controls import one_line
from kb_distill.text.terms import Terms, stems, terms
from kb_distill.text.vocabulary import ABSOLUTES, HEDGES, UNITS

NEAR = 0.8  # cosine
MOST_NEW_WORDS = 0.2  # shares of the content words
MOST_LOST_WORDS = 0.35
MAX_TITLE = 60
Nearness = Callable[[str, str], float]


def refusal(draft: Draft, offered: Mapping[str, Statement], nearness: Nearness) -> str | None:
    """Why the draft may not become knowledge, or None. `offered` has each source that it was allowed to cite."""
    if not draft.cites or not offered.keys() >= set(draft.cites):
        return "it cites a source that was not offered"
    if not draft.text or draft.text != one_line(redact(draft.text)):
        return "it is not one line of plain text"
    for source in (offered[cited] for cited in draft.cites):
        text = draft.text.replace(f" (said on {day(source.ts)})", "")
        if folded(text) == folded(source.text):
            continue
        if problem := _departure(
            terms(text), terms(source.text), source.text.lower(), folded(text) in folded(source.text)
        ):
            return problem
        if folded(text) not in folded(source.text) and nearness(text, source.text) < NEAR:
            return "its meaning is too far from the evidence"
    return None


def _departure(draft: Terms, source: Terms, source_text: str, excerpt: bool) -> str | None:
    drafted, said = set(draft.stems), set(source.stems)
    names = [name for name in draft.names if name in source.names]
    checks = {
        "it has a name that is not in the evidence": all(name in source_text for name in draft.names),
        "it leaves out a name": excerpt or all(drafted.issuperset(stems(name)) for name in source.names),
        "it changes a number": _in_order(draft.numbers) == _in_order(source.numbers),
        "it changes a unit": all(unit in said for _, unit in draft.amounts if unit in UNITS.values()),
        "it swaps names": _in_order(names) == _in_order([name for name in source.names if name in names]),
        "it changes a negation": draft.negated == source.negated and not _denies_otherwise(draft, source),
        "it changes the scope or a value": (draft.scopes, draft.values) == (source.scopes, source.values),
        "it is more absolute than the evidence": all(word in source.words for word in ABSOLUTES if word in draft.words),
        "it drops a reservation": all(word in draft.words for word in HEDGES if word in source.words),
        "it adds to the evidence": len(drafted - said) <= MOST_NEW_WORDS * len(drafted),
        "it leaves out too much": excerpt or len(said - drafted) <= MOST_LOST_WORDS * len(said),
        "it turns the words around": _keeps_order(draft.stems, source.stems),
    }
    return next((problem for problem, passed in checks.items() if not passed), None)


def _in_order(items: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(items))


def _denies_otherwise(draft: Terms, source: Terms) -> bool:
    """One denies something of which the other says nothing against."""
    return bool(draft.denied or source.denied) and draft.denied.isdisjoint(source.denied)


def _keeps_order(draft: Sequence[str], source: Sequence[str]) -> bool:
    """False if two words have changed places across a third, as in "tabs over spaces" for "spaces over tabs"."""
    places = {item: place for place, item in enumerate(_in_order(source))}
    order = [places[item] for item in _in_order(draft) if item in places]
    displaced = [place for place, expected in zip(order, sorted(order), strict=True) if place != expected]
    return len(displaced) != 2


def is_supported_title(title: str, texts: Sequence[str]) -> bool:
    """A title is a few words, mostly the note's own, with no name or number of its own."""
    said = " ".join(texts)
    known, own = set(stems(said)), stems(title)
    plain = (
        0 < len(title) <= MAX_TITLE and title[0].isalnum() and title == one_line(redact(title)) and ".." not in title
    )
    invented = [item for item in own if item not in known]
    return plain and bool(own) and len(invented) <= min(1, len(own) - 1) and all(item.isalpha() for item in invented)


def agree(first: str, second: str) -> bool:
    """Whether two claims may be taken for one: no number, scope, value or negation sets them apart."""
    a, b = terms(first), terms(second)
    return (set(a.numbers), a.scopes, a.values, a.negated) == (set(b.numbers), b.scopes, b.values, b.negated)
