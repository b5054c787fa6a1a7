"""Whether two sentences say the same: for a merge, for what the user has judged, and for an agent's echo.

The pair model takes any two sentences on one topic for paraphrases, so the words must bear it out.
"""

from typing import Literal

from kb_distill.claims.comparing import differences as check
from kb_distill.claims.comparing.alignment import (
    Alignment,
    aligned,
    aligned_without_reasons,
    having,
    keys,
    matter,
    without_shared_label,
)
from kb_distill.claims.comparing.comparison import CONFLICTING, contradiction, difference
from kb_distill.models.pairs import LIKELY, PARAPHRASE, SURELY, can_read, chances
from kb_distill.text.changes import brings_change

Likeness = Literal["same", "unsure", "other"]

SAME_WORDS = "it has the same words"
LEAST_SHARED = 1 / 3  # of the shorter sentence's matter, unless they share a number
MOST_GROWTH = 1.75  # a sentence that is this much longer has more to say
FEW_WORDS = 2
CONSEQUENCES = frozenset(("so", "otherwise", "or_else", "sonst", "否则"))  # what follows these may be a second rule


def same_words(a: str, b: str) -> str | None:
    """Why two sentences, in which the comparison finds no difference, are one but for their form."""
    pair = aligned(a, b)
    if not pair.gaps:
        return f"{SAME_WORDS}, but for endings and small words"
    if keys([*pair.own_a, *pair.own_b]) & CONSEQUENCES:
        return None
    if pair.is_near and not aligned_without_reasons(a, b).gaps:
        return f"{SAME_WORDS}, but only one gives a reason"
    if pair.is_near and chances(a, b).same >= LIKELY:
        return f"{SAME_WORDS} in another order"
    return None


def paraphrase(older: str, newer: str) -> str | None:
    """Why the newer is the older in other words, and tells nothing that a merge would hide."""
    older, newer = without_shared_label(older, newer)
    pair = aligned(older, newer)
    if (
        pair.is_near
        or _adds_particulars(pair)
        or _is_one_detail(pair)
        or not _shares_enough(pair)
        or brings_change(older, newer)
    ):
        return None
    if difference(older, newer) or not can_read(older, newer):
        return None
    if chances(older, newer).same < PARAPHRASE or chances(newer, older).same < PARAPHRASE:
        return None
    return "the pair model reads it as a paraphrase, and no name, number or negation differs"


def likeness(judged: str, text: str) -> Likeness:
    """Whether a text says what the user has judged, by deleting or writing it.

    A looser likeness counts than for a merge, since the user should not have to judge each wording. An opposite never.
    """
    judged, text = without_shared_label(judged, text)
    found, pair = difference(judged, text), aligned(judged, text)
    if not found and pair.is_near:
        return "same"
    if not pair.shared or (found and found.kind == "scope"):
        return "other"
    if found and found.near and found.kind in (*CONFLICTING, "qualifier"):
        return "other"
    chance = max(chances(judged, text).same, chances(text, judged).same)
    if contradiction(judged, text) or (found and found.kind not in ("wording", "subject")):
        return "unsure" if chance >= SURELY else "other"
    if chance < LIKELY:
        return "other"
    is_borne_out = _shares_enough(pair) and chance >= SURELY and can_read(judged, text)
    return "same" if is_borne_out and not brings_change(judged, text) else "unsure"


def only_repeats(claim: str, text: str) -> bool:
    """Whether a text says what the claim does, or a part of it, in whatever words."""
    pair = aligned(claim, text)
    return len(matter(pair.own_b)) <= FEW_WORDS and not _adds_particulars(pair) and likeness(claim, text) == "same"


def _adds_particulars(pair: Alignment) -> bool:
    is_longer = len(matter(pair.b)) > MOST_GROWTH * len(matter(pair.a)) + FEW_WORDS
    return is_longer or bool(check.own_names(pair.b, pair.a) or check.own_numbers(pair.b, pair.a))


def _is_one_detail(pair: Alignment) -> bool:
    """Sentences about one piece of code share its names, whatever each says of it."""
    plain = pair.shared - keys(word for word in [*pair.a, *pair.b] if word.is_code)
    is_terse = max(len(matter(pair.own_a)), len(matter(pair.own_b))) <= FEW_WORDS
    own_code = [name for name in check.own_names(pair.a, pair.b) if name.is_code]
    return len(own_code) > 1 or (
        not is_terse and len(plain) <= FEW_WORDS and not plain & keys(having(pair.a, "number"))
    )


def _shares_enough(pair: Alignment) -> bool:
    return pair.overlap >= LEAST_SHARED or bool(pair.shared & keys(having(pair.a, "number")))
