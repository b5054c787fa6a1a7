"""The one comparison of two sentences. It sees every word and their order, and gives its reason in plain words.

It can only keep two sentences apart: finding no difference is no proof that they say the same.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Literal, NamedTuple

from kb_distill.claims.comparing import differences as check
from kb_distill.claims.comparing.alignment import Alignment, absent, aligned, having, keys, matter, sense
from kb_distill.claims.comparing.distortion import distortion
from kb_distill.claims.comparing.words import Word

__all__ = ["CONFLICTING", "Difference", "contradiction", "difference", "distortion"]

Kind = Literal["negation", "order", "opposite", "number", "name", "qualifier", "wording", "scope", "subject"]
CONFLICTING: tuple[Kind, ...] = ("negation", "order", "opposite", "number", "name")

TERSE = 2  # words of matter beside the shared phrase, as in "pnpm is our package manager"


class Difference(NamedTuple):
    kind: Kind
    reason: str
    near: bool  # they are nearly one sentence


@lru_cache(maxsize=64)
def difference(a: str, b: str) -> Difference | None:
    """The first difference that matters, and so forbids taking the two for one claim."""
    pair = aligned(a, b)
    near = pair.is_near
    for kind, reason in _close_reading(pair) if near else _loose_reading(pair):
        if reason:
            return Difference(kind, reason, near)
    return None


def contradiction(a: str, b: str) -> str | None:
    """Positive evidence that two claims say different things about one matter."""
    pair = aligned(a, b)
    if not pair.is_near:
        return _contradiction_in_a_clause(pair)
    found = {kind: reason for kind, reason in _close_reading(pair) if reason and kind in (*CONFLICTING, "scope")}
    if max(len(matter(pair.own_a)), len(matter(pair.own_b))) > 1:  # among many other words, any two may be opposites
        found |= {"scope": "", "opposite": check.other_symbol(pair) or check.opposite_in_place(pair) or ""}
    return next(filter(None, found.values()), None) or _one_change(pair)


def _close_reading(pair: Alignment) -> Iterator[tuple[Kind, str | None]]:
    """For two sentences that are nearly one, where any word counts."""
    yield "scope", check.other_scope(pair)
    yield "order", check.swapped_roles(pair)
    yield "negation", check.reversed_polarity(pair)
    yield "opposite", check.other_symbol(pair) or check.opposite_in_place(pair) or _opposite_anywhere(pair)
    yield "number", check.other_quantity(pair)
    yield "name", check.other_name_in_place(pair)
    yield "qualifier", _other_qualifier(pair) or check.clash(pair.all_a, pair.all_b, check.IMPLIED)
    yield "wording", _other_words(pair) or _other_arrangement(pair)


def _loose_reading(pair: Alignment) -> Iterator[tuple[Kind, str | None]]:
    """For two wordings, where other words are to be expected but other particulars are not."""
    yield "scope", check.other_scope(pair)
    yield "subject", _strangers(pair)
    flipped = check.flipped(pair)
    if flipped and (2 * len(flipped) >= len(pair.shared) or check.is_mutual(flipped)):
        yield "negation", check.denial(flipped)
    yield "order", check.swapped_roles(pair)
    yield "opposite", check.other_symbol(pair) or check.opposite_in_place(pair) or _opposite_anywhere(pair)
    yield "number", _on_both_sides(check.own_numbers(pair.a, pair.b), check.own_numbers(pair.b, pair.a))
    yield "name", _on_both_sides(check.own_names(pair.a, pair.b), check.own_names(pair.b, pair.a))
    yield "qualifier", check.one_sided(pair.a, pair.b, "exception")


def _on_both_sides(a: Sequence[Word], b: Sequence[Word]) -> str | None:
    return check.versus(a, b) if a and b else None


def _strangers(pair: Alignment) -> str | None:
    """Two sentences that share one name or phrase, such as "photo uploads", only have a topic in common."""
    side_by_side = set(pairwise(word.key for word in pair.a)) & set(pairwise(word.key for word in pair.b))
    phrases = len(pair.shared) - sum(x in pair.shared and y in pair.shared for x, y in side_by_side)
    most_own = max(len(matter(pair.own_a)), len(matter(pair.own_b)))
    if not pair.shared or (phrases <= 1 and most_own > TERSE):
        return "they have no more than a topic in common"
    return None


def _opposite_anywhere(pair: Alignment) -> str | None:
    return check.opposite_words(matter(absent(pair.a, pair.b)), matter(absent(pair.b, pair.a)))


def _other_arrangement(pair: Alignment) -> str | None:
    if flipped := check.flipped(pair):
        return check.denial(flipped)
    order_a = [word.key for word in pair.a if word.key in pair.shared]
    order_b = [word.key for word in pair.b if word.key in pair.shared]
    is_shuffle = not having([*pair.own_a, *pair.own_b], "link", "reason")
    if not is_shuffle or (order_a == order_b and (pair.own_a or pair.own_b or not pair.gaps)):
        return None
    # A phrase may move from the end to the front, as in "On Fridays, never deploy".
    every_a, every_b = list(map(sense, pair.a)), list(map(sense, pair.b))
    for cut, first in enumerate(pair.a):
        opens_phrase = not first.is_matter or not pair.a[0].is_matter or first.clause != pair.a[cut - 1].clause
        if opens_phrase and every_a[cut:] + every_a[:cut] == every_b:
            return None
    return "they have the same words in another order"


def _other_qualifier(pair: Alignment) -> str | None:
    roles = ("hedge", "condition", "exception", "restriction")
    own_a, own_b = having(_telling(pair.own_a, pair.b), *roles), having(_telling(pair.own_b, pair.a), *roles)
    return check.versus(own_a, own_b) if own_a or own_b else None


def _telling(own: Sequence[Word], other: Sequence[Word]) -> list[Word]:
    """A reason that only one of the two gives does not change what it says."""
    other_has_reason = any(word.part == "reason" for word in other)
    return [word for word in own if other_has_reason or word.part != "reason"]


def _other_words(pair: Alignment) -> str | None:
    own_a, own_b = _telling(pair.own_a, pair.b), _telling(pair.own_b, pair.a)
    is_rebuilt = len(matter(word for word, _ in pair.matched)) < len(pair.shared)
    if is_rebuilt:  # another construction takes other prepositions
        own_a, own_b = [w for w in own_a if w.role != "link"], [w for w in own_b if w.role != "link"]
    if own_a or own_b:
        return check.versus(own_a, own_b)
    for x, y in pair.matched:
        if x.role == y.role == "name" and x.text.islower() and y.text.islower() and x.text != y.text:
            return check.versus([x], [y])  # `user` and `users` share a stem
    return None


def _one_change(pair: Alignment) -> str | None:
    """The two are one sentence but for a single word, or a condition or hedge."""
    if len(pair.gaps) != 1:
        return None
    gap = pair.gaps[0]
    in_a, in_b = matter(gap.a), matter(gap.b)
    if len(in_a) == len(in_b) == len(gap.a) == len(gap.b) == 1:
        is_same = check.is_variant(in_a[0], in_b[0]) or check.are_synonyms(in_a[0], in_b[0])
        return None if is_same else check.versus(in_a, in_b)
    is_addition = not (gap.a and gap.b)
    return check.one_sided(gap.a, gap.b, "hedge", "exception") if is_addition or not (in_a or in_b) else None


def _contradiction_in_a_clause(pair: Alignment) -> str | None:
    """Two long claims may differ in all else, and still have one clause that is nearly the same."""
    for clause_a in _clauses(pair.a):
        for clause_b in _clauses(pair.b):
            shared = keys(matter(clause_a)) & keys(matter(clause_b))
            own_a, own_b = absent(matter(clause_a), clause_b), absent(matter(clause_b), clause_a)
            if len(shared) < 2 or len(own_a) > 1 or len(own_b) > 1:
                continue
            if len(shared) > 2 and not own_a and not own_b and shared <= keys(check.flipped(pair)):
                return check.denial(matter(clause_a))
            values_a = check.own_names(own_a, pair.b) + check.own_numbers(own_a, pair.b)
            values_b = check.own_names(own_b, pair.a) + check.own_numbers(own_b, pair.a)
            if values_a and values_b and values_a[0].role == values_b[0].role:
                return check.versus(values_a, values_b)
            if _is_same_build(clause_a, clause_b) and (found := check.opposite_words(own_a, own_b)):
                return found
    return None


def _is_same_build(a: Sequence[Word], b: Sequence[Word]) -> bool:
    return len(a) == len(b) and sum(sense(x) != sense(y) for x, y in zip(a, b, strict=True)) == 1


def _clauses(words: Sequence[Word]) -> list[list[Word]]:
    numbers = dict.fromkeys(word.clause for word in words if word.part == "main")
    return [[word for word in words if word.clause == number] for number in numbers]
