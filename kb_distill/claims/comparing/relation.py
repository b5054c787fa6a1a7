"""How a later sentence bears on an earlier one. The pair model is asked only where the words leave that open."""

from typing import Literal, NamedTuple

from kb_distill.claims.comparing import differences as check
from kb_distill.claims.comparing.alignment import (
    Gap,
    aligned,
    aligned_without_reasons,
    having,
    keys,
    matter,
    without_shared_label,
)
from kb_distill.claims.comparing.comparison import CONFLICTING, Difference, difference
from kb_distill.claims.comparing.paraphrase import paraphrase, same_words
from kb_distill.claims.comparing.replacement import grounds, replaces_something_else, retraction
from kb_distill.models.pairs import LIKELY, PARAPHRASE, SURELY, UNRELATED, can_read, chances
from kb_distill.text import changes

SHORT = 3  # words. A longer stretch is other detail, rather than another value or a narrower rule.
BRIEF = 9  # words of its own. On real logs, guesses about longer sentences are nearly all wrong.
SHORT_UNSPACED = 6  # characters, in a script without spaces
SAME_MATTER = 0.25  # the least overlap at which the pair model's guess of a change is worth a flag


class Relation(NamedTuple):
    kind: Literal["same", "replaces", "conflicts", "differs"]  # "differs": a look-alike, about something else
    reason: str
    guessed: bool = False  # it rests on the pair model's reading of two different wordings


def relation(older: str, newer: str) -> Relation | None:
    if shown := shown_by_words(older, newer):
        return shown
    found = difference(older, newer)
    if not found and (reason := same_words(older, newer)):
        return Relation("same", reason)
    if reason := paraphrase(older, newer):
        return Relation("same", reason, guessed=True)
    may_conflict = not changes.SUPPOSITION.search(newer) and not _is_about_another_thing(older, newer, found)
    if may_conflict and found and _is_another_value(older, newer):
        return Relation("conflicts", found.reason)
    if may_conflict and (reason := _guessed_conflict(*without_shared_label(older, newer))):
        return Relation("conflicts", reason, guessed=True)
    return Relation("differs", found.reason) if found and found.near else None


def shown_by_words(older: str, newer: str) -> Relation | None:
    """A replacement or a conflict that needs no model."""
    if reason := retraction(older, newer):
        return Relation("conflicts", reason)
    if reason := grounds(older, newer):
        return Relation("replaces", reason)
    pair = aligned_without_reasons(older, newer)
    is_close = pair.is_near and (pair.only_gap or max(len(matter(pair.own_a)), len(matter(pair.own_b))) <= 1)
    found = difference(older, newer) if is_close and pair.shared else None
    if not found or changes.SUPPOSITION.search(newer):
        return None
    is_qualified = found.kind == "qualifier" and (not pair.gaps or (pair.only_gap and len(pair.matched) > 1))
    return (
        Relation("conflicts", found.reason) if found.kind in ("negation", "order", "opposite") or is_qualified else None
    )


def _is_another_value(older: str, newer: str) -> bool:
    """One word or phrase differs, and it seems to be the value rather than the thing that the rule is for."""
    gap = aligned_without_reasons(older, newer).only_gap
    if not gap or _differs_only_in_label(older, newer):
        return False
    own = [*gap.a, *gap.b]
    if not gap.a or not gap.b:
        is_telling = any(word.role != "link" or word.key in check.ALTERNATIVES for word in gap.b)
        return own[0].key in ("and", "or", "but") or (is_telling and _is_short(gap))
    if not _is_short(gap):
        return False
    if not can_read(older, newer) or all(word.unit for word in own):
        return True
    is_one_word = len(gap.a) == len(gap.b) and len(matter(own)) <= 2
    is_negated = len(own) <= SHORT and len(having(own, "negation")) == 1
    if not _may_be_subject(gap) and (is_one_word or is_negated):
        return True
    unlabelled = without_shared_label(older, newer)
    if not is_one_word and not aligned(*unlabelled).shared:
        return False
    guess = chances(*unlabelled)
    return guess.related >= UNRELATED and (is_one_word or guess.same < PARAPHRASE)


def _differs_only_in_label(older: str, newer: str) -> bool:
    return ": " in older and older.rpartition(": ")[2] == newer.rpartition(": ")[2]


def _is_short(gap: Gap) -> bool:
    is_unspaced = all(len(word.text) <= 2 and not word.text.isascii() for word in matter([*gap.a, *gap.b]))
    return max(len(gap.a), len(gap.b)) <= (SHORT_UNSPACED if is_unspaced else SHORT)


def _is_about_another_thing(older: str, newer: str, found: Difference | None) -> bool:
    if not found or found.kind != "scope":
        return _are_two_prohibitions(older, newer)
    # The scope may itself be the value: "validate on the client", then "validate on the server".
    gap = aligned_without_reasons(older, newer).only_gap
    return not (gap and len(gap.a) == len(gap.b) == 1 and not _may_be_subject(gap))


def _may_be_subject(gap: Gap) -> bool:
    return gap.before is None or gap.before.key in ("for", "of")


def _are_two_prohibitions(older: str, newer: str) -> bool:
    """These add up, unless they set a limit."""
    pair = aligned_without_reasons(older, newer)
    own = [*pair.own_a, *pair.own_b]
    is_other_thing = all(word.denied and word.part == "main" and word.is_matter and not word.unit for word in own)
    return bool(pair.own_a and pair.own_b) and is_other_thing and not keys(own) & check.NEGATIVE_WORDS


def _guessed_conflict(older: str, newer: str) -> str | None:
    """For two wordings that differ in several places. The model's guess needs some sign of a change in the words."""
    pair, found = aligned(older, newer), difference(older, newer)
    is_announced = changes.brings_change(older, newer) and len(pair.shared) > 1
    if pair.is_near and not found:
        return None
    if not (is_announced or pair.overlap >= SAME_MATTER) or replaces_something_else(older, newer):
        return None
    own = max(len(matter(pair.own_a)), len(matter(pair.own_b)))
    is_turned = 2 * len(check.flipped(pair)) > len(pair.shared)
    has_other_value = found is not None and found.kind in ("number", "opposite", "order")
    is_shown = found is not None and found.near and own <= SHORT and (found.kind in CONFLICTING or is_turned)
    if not can_read(older, newer):
        return found.reason if found and is_shown else None
    has_sign = is_announced or own <= SHORT or (own <= BRIEF and (is_turned or has_other_value))
    if not has_sign or sum(word.is_code for word in [*pair.own_a, *pair.own_b]) > SHORT:
        return None
    guess = chances(older, newer)
    is_same_thing = guess.related >= SURELY and (is_shown or (is_announced and guess.same < PARAPHRASE))
    if not is_same_thing and guess.replaces < LIKELY:
        return None
    reason = "the pair model reads it as a change to the same thing"
    return f"{reason}, and {found.reason}" if found and found.kind != "subject" else reason
