"""Whether a draft that copies a sentence has changed what it says."""

import re

from kb_distill.claims.comparing import differences as check
from kb_distill.claims.comparing.alignment import Alignment, absent, aligned, having, keys, matter, quoted, stated
from kb_distill.claims.comparing.words import UNSPACED, Word

FOLLOWS = 0.7  # the share of a sentence's matter that must line up, for one to be a copy of the other
REACH = 2  # words: a negation and one more, as in "do not manually edit"
LIMITS = ("condition", "exception", "restriction")


def distortion(source: str, draft: str) -> str | None:
    """How a draft that follows this sentence closely changes what it says. A free rewrite gives None."""
    pair = aligned(source, draft)
    followed = matter(word for word, _ in pair.matched)
    if swap := check.swapped_roles(pair):
        return swap if pair.is_near else None
    clauses = {word.clause for word in followed}
    if not _follows(pair, len(followed), clauses):
        return None
    said = [word for word in pair.all_a if word.clause in clauses]
    return (
        _turned_round(pair)
        or check.opposite_in_place(pair)
        or check.other_symbol(pair)
        or _other_value_in_place(pair)
        or _other_certainty(said, pair)
        or _other_condition(pair, clauses)
        or _lost_modifier(pair, clauses)
    )


def _follows(pair: Alignment, followed: int, clauses: set[int]) -> bool:
    """The draft is a part of the source or the source a part of the draft, with a word changed at most."""
    left_out = [word for word in matter(pair.own_a) if word.clause in clauses]
    if not followed or min(len(left_out), len(matter(pair.own_b))) > 1:
        return False
    if followed == 1:
        return len(pair.gaps) == 1 and len(pair.own_a) + len(pair.own_b) <= 2
    shortest = min(len(matter(pair.a)), len(matter(pair.b)))
    return followed >= min(FOLLOWS * shortest, shortest - 1)


def _turned_round(pair: Alignment) -> str | None:
    flipped = check.flipped(pair)
    if keys([*pair.own_a, *pair.own_b]) & check.NEGATIVE_WORDS:
        return None
    for gap in pair.gaps:
        lost, added = having(gap.a, "negation", "contrast"), having(gap.b, "negation", "contrast")
        # Where other words change too, the negation may have moved into them: "not allowed", "forbidden".
        negates_what_follows = gap.after and lost and len(gap.a) - gap.a.index(lost[-1]) <= REACH
        is_bare = not matter(gap.b) and (not matter(gap.a) or negates_what_follows)
        if bool(lost) != bool(added) and is_bare and flipped:
            return f"the draft {'drops' if lost else 'adds'} {quoted(lost or added)}"
    return None


def _other_value_in_place(pair: Alignment) -> str | None:
    for gap in pair.gaps:
        old, new = check.own_numbers(gap.a, pair.b), check.own_numbers(gap.b, pair.a)
        if old and new and (old[0] is gap.a[0] or old[0] is gap.a[-1]) and len(gap.b) == 1:
            return check.versus(old, new)
        if len(gap.a) == len(gap.b) == 1 and (found := check.clash(gap.a, gap.b, check.SCOPES)):
            return found
    return check.other_name_in_place(pair)


def _other_certainty(said: list[Word], pair: Alignment) -> str | None:
    """A hedge is lost from the clauses that the draft follows, or is put into them."""
    drafted_clauses = {word.clause for _, word in pair.matched if word.is_matter}
    drafted = [word for word in pair.all_b if word.clause in drafted_clauses]
    is_request = bool(said) and said[0].key in ("can", "could")  # "can you always ..." is an order
    hedges = [word for word in having(said, "hedge") if not is_request and not (word.denied and word.key == "can")]
    # A rewording may well say it as "is allowed to", or simply as what is done.
    is_reworded = keys(hedges) <= {"can", "may"} and (matter(pair.own_b) or len(pair.gaps) > 1)
    if hedges and not is_reworded and not having(pair.b, "hedge"):
        return f"the draft drops {quoted(hedges)}"
    added = [word for word in having(drafted, "hedge") if word.part == "main" and not word.denied]
    if not keys(having(said, "implied")) & {"must", "should"}:  # elsewhere "can" only tells what happens
        added = [word for word in added if word.key not in ("can", "could", "may")]
    if added and not having(pair.a, "hedge") and not any(matter(gap.b) and added[0] in gap.b for gap in pair.gaps):
        return f"the draft adds {quoted(added)}"
    return None


def _other_condition(pair: Alignment, clauses: set[int]) -> str | None:
    in_source, in_draft = having(pair.a, *LIMITS), having(pair.b, *LIMITS)
    if not in_draft:
        lost = [marker for marker in in_source if _is_lost(marker, pair, clauses)]
        return f"the draft drops {quoted(pair.a[pair.a.index(lost[0]) :])}" if lost else None
    added = having(in_draft, "exception", "restriction")
    if added and not in_source and not pair.own_a:
        return f"the draft adds {quoted(added)}"
    for gap in pair.gaps:
        if gap.a and gap.b and {word.role for word in [*gap.a, *gap.b]} == {"condition", "exception"}:
            return check.versus(gap.a, gap.b)
    return None


def _is_lost(marker: Word, pair: Alignment, clauses: set[int]) -> bool:
    """It limits a clause that the draft follows, and the draft has no words that could stand for it."""
    if marker.part == "reason" or having(pair.own_b, "negation", "contrast"):
        return False
    if marker.role == "restriction":
        return marker.clause in clauses and not matter(pair.own_b)
    governed = matter(word for word in pair.a if word.clause == marker.clause)
    if marker.role == "condition" and keys(governed) & keys(pair.b):
        return False
    in_order = list(dict.fromkeys(word.clause for word in pair.all_a))  # a comma alone takes a number too
    is_attached = any(abs(in_order.index(marker.clause) - in_order.index(clause)) <= 1 for clause in clauses)
    return is_attached and len(matter(pair.own_b)) <= 1


def _lost_modifier(pair: Alignment, clauses: set[int]) -> str | None:
    """The draft strikes one word from the middle of a phrase. An abridgement strikes several."""
    left_out = matter(absent(stated(pair.a), pair.b))
    nearby = [word for word in left_out if word.clause in clauses]
    if matter(pair.own_b) or len(nearby) != 1 or re.match(f"[{UNSPACED}]", nearby[0].text):
        return None
    is_participle = nearby[0].text.endswith("ed")  # such as "expired", which narrows a rule however long its sentence
    if len(left_out) > 1 and not is_participle:
        return None
    for gap in pair.gaps:
        if list(gap.a) == nearby and not gap.b and gap.after and gap.after.is_matter:
            is_inside = gap.before is not None and gap.before.clause == gap.after.clause
            return f"the draft drops {quoted(nearby)}" if is_inside or is_participle else None
    return None
