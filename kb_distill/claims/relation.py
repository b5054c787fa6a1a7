"""How a later sentence bears on an earlier one. The pair model proposes, and the comparison decides.

The model is asked only where the words leave the answer open. Its thresholds were read off the held-out projects of
`training/facts`; `python -m training.fit_pairs` prints what they give.
"""

from typing import Literal, NamedTuple

from kb_distill.claims.alignment import aligned, aligned_without_reasons, having, keys, matter
from kb_distill.claims.comparison import CONFLICTING, Difference, contradiction, difference
from kb_distill.claims.differences import flipped
from kb_distill.claims.replacement import grounds, replaces_something_else, retraction
from kb_distill.models.pairs import chances
from kb_distill.text import changes
from kb_distill.text.language import is_english

PARAPHRASE = 0.95  # the least chance of "same", for a merge of two wordings
LIKELY = 0.5
SURELY = 0.9
RELATED = 0.1  # below this, the one word in which two sentences differ is their subject rather than a value
SHORT = 3  # words. A longer addition is more detail, rather than a narrower rule.


class Relation(NamedTuple):
    kind: Literal["same", "replaces", "conflicts", "differs"]  # "differs": a look-alike, about something else
    reason: str


def relation(older: str, newer: str) -> Relation | None:
    if shown := shown_by_words(older, newer):
        return shown
    found = difference(older, newer)
    if found is None:
        return _paraphrase(older, newer) or _guessed_conflict(older, newer, None)
    if found.kind != "scope" and (
        conflict := _one_change(older, newer, found) or _guessed_conflict(older, newer, found)
    ):
        return conflict
    return Relation("differs", found.reason) if found.near else None


def shown_by_words(older: str, newer: str) -> Relation | None:
    """A replacement or a conflict that needs no model."""
    if reason := grounds(older, newer):
        return Relation("replaces", reason)
    if reason := retraction(older, newer):
        return Relation("conflicts", reason)
    found, pair = difference(older, newer), aligned_without_reasons(older, newer)
    if not found or changes.SUPPOSITION.search(newer):
        return None
    is_close = pair.is_near and (pair.only_gap or max(len(matter(pair.own_a)), len(matter(pair.own_b))) <= 1)
    is_turned = is_close and len(pair.shared) > 0 and found.kind in ("negation", "order", "opposite")
    is_qualified = found.kind == "qualifier" and (not pair.gaps or (pair.only_gap and len(pair.matched) > 1))
    return Relation("conflicts", found.reason) if is_turned or is_qualified else None


def likeness(judged: str, text: str) -> Literal["same", "unsure", "other"]:
    """Whether a text says what the user has judged, by deleting or writing it.

    A looser likeness counts than for a merge, since the user should not have to judge each wording. An opposite never.
    """
    found = difference(judged, text)
    if found and not aligned(judged, text).shared:
        return "other"
    if found and (found.kind == "scope" or (found.near and found.kind in (*CONFLICTING, "qualifier"))):
        return "other"
    if not found and aligned(judged, text).is_near:
        return "same"
    chance = max(chances(judged, text).same, chances(text, judged).same)
    if contradiction(judged, text) or (found and found.kind not in ("wording", "subject")):
        return "unsure" if chance >= SURELY else "other"
    if chance < LIKELY:
        return "other"
    return "same" if _is_readable(judged, text) else "unsure"


def _is_readable(a: str, b: str) -> bool:
    """By the pair model."""
    return is_english(a) and is_english(b)


def _paraphrase(older: str, newer: str) -> Relation | None:
    pair = aligned(older, newer)
    if not pair.gaps:
        return Relation("same", "it has the same words in the same order, but for endings and small words")
    if pair.is_near:
        is_same = chances(older, newer).same >= LIKELY
        return Relation("same", "it has the same words, but for their order or a reason") if is_same else None
    if _brings_change(older, newer) or not _is_readable(older, newer):
        return None
    if chances(older, newer).same >= PARAPHRASE:
        return Relation("same", "the pair model reads it as a paraphrase, and no name, number or negation differs")
    return None


def _brings_change(older: str, newer: str) -> bool:
    """Such a sentence may repeat the old words only to leave them behind."""
    return (changes.announces_change(newer) or changes.takes_back(newer)) and not changes.announces_change(older)


def _one_change(older: str, newer: str, found: Difference) -> Relation | None:
    """One word or phrase differs. It may be a new value, or the same rule for another thing."""
    gap = aligned_without_reasons(older, newer).only_gap
    if not gap or changes.SUPPOSITION.search(newer):
        return None
    conflict, own = Relation("conflicts", found.reason), [*gap.a, *gap.b]
    if not _is_readable(older, newer) or all(word.unit for word in own):
        return conflict
    if not gap.a or not gap.b:
        return conflict if keys(own) & {"and", "or", "but"} or 0 < len(gap.b) <= SHORT else None
    if all(word.denied and word.part == "main" and word.is_matter for word in own):
        return None  # two prohibitions add up
    is_one_word = len(gap.a) == len(gap.b) == 1
    may_be_subject = gap.before is None or gap.before.key in ("for", "of")
    is_negated = gap.before is not None and len(own) <= SHORT and len(having(own, "negation")) == 1
    if is_negated or (is_one_word and not may_be_subject):
        return conflict
    guess = chances(older, newer)
    return conflict if guess.related >= RELATED and (is_one_word or guess.same < PARAPHRASE) else None


def _guessed_conflict(older: str, newer: str, found: Difference | None) -> Relation | None:
    """Two wordings that differ in several places."""
    pair = aligned(older, newer)
    if changes.SUPPOSITION.search(newer) or not pair.shared or replaces_something_else(older, newer):
        return None
    is_turned = pair.is_near and 2 * len(flipped(pair)) > len(pair.shared)
    shown = found if found and found.near and (found.kind in CONFLICTING or is_turned) else None
    if not _is_readable(older, newer):
        return Relation("conflicts", shown.reason) if shown else None
    guess = chances(older, newer)
    if shown and guess.related >= SURELY:
        return Relation("conflicts", shown.reason)
    is_suspect = guess.related >= SURELY and guess.same < PARAPHRASE
    if guess.replaces >= LIKELY or (is_suspect and (_brings_change(older, newer) or contradiction(older, newer))):
        reason = "the pair model reads it as a change to the same thing"
        return Relation("conflicts", f"{reason}, and {found.reason}" if found and found.kind != "subject" else reason)
    return None
