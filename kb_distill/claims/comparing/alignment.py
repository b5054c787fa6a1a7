"""Lines two sentences up word by word."""

from collections import Counter
from collections.abc import Iterable, Sequence
from difflib import SequenceMatcher
from functools import cached_property, lru_cache
from typing import NamedTuple

from kb_distill.claims.comparing.words import MATTER, Word, read, spelled

NEAR = 0.6  # of the longer sentence's matter. Of the paraphrases in `training/facts`, few share more.
FEW = 2  # words, as when one is replaced by another


class Gap(NamedTuple):
    """A stretch where the two differ, with the words that they share on either side of it."""

    a: Sequence[Word]
    b: Sequence[Word]
    before: Word | None
    after: Word | None


class Alignment:
    """Most pairs are told apart by the words that they have, so their order is lined up only on demand."""

    def __init__(self, a: Sequence[Word], b: Sequence[Word]) -> None:
        self.all_a = a
        self.all_b = b
        self.a = [word for word in a if word.role != "implied"]
        self.b = [word for word in b if word.role != "implied"]
        self.own_a = unmatched(self.a, self.b)
        self.own_b = unmatched(self.b, self.a)
        matter_a, matter_b = keys(matter(a)), keys(matter(b))
        self.shared = matter_a & matter_b
        # The share of the shorter sentence's matter that the other has too.
        self.overlap = len(self.shared) / max(1, min(len(matter_a), len(matter_b)))
        # Whether they are nearly one sentence, so that the few words that differ are the whole point.
        self.is_near = (
            len(self.own_a) + len(self.own_b) <= FEW
            or len(self.shared) >= NEAR * max(len(matter_a), len(matter_b))
            or self.only_gap is not None
        )

    @property
    def matched(self) -> list[tuple[Word, Word]]:
        return self._lined_up[0]

    @property
    def gaps(self) -> list[Gap]:
        return self._lined_up[1]

    @property
    def only_gap(self) -> Gap | None:
        """The one place where they differ, if it is an addition or is hardly longer than what they share."""
        share_an_end = self.a and self.b and any(sense(self.a[end]) == sense(self.b[end]) for end in (0, -1))
        if not share_an_end or len(self.gaps) != 1:
            return None
        (gap,) = self.gaps
        is_addition = not gap.a or not gap.b
        return gap if is_addition or max(len(gap.a), len(gap.b)) <= len(self.matched) + 1 else None

    @cached_property
    def _lined_up(self) -> tuple[list[tuple[Word, Word]], list[Gap]]:
        matched, gaps = list[tuple[Word, Word]](), list[Gap]()
        matcher = SequenceMatcher(None, list(map(sense, self.a)), list(map(sense, self.b)), autojunk=False)
        for operation, start_a, end_a, start_b, end_b in matcher.get_opcodes():
            in_a, in_b = self.a[start_a:end_a], self.b[start_b:end_b]
            if operation == "equal":
                matched += zip(in_a, in_b, strict=True)
            else:
                before = self.a[start_a - 1] if start_a else None
                after = self.a[end_a] if end_a < len(self.a) else None
                gaps.append(Gap(in_a, in_b, before, after))
        return matched, gaps


@lru_cache(maxsize=64)
def aligned(a: str, b: str) -> Alignment:
    return Alignment(read(a), read(b))


@lru_cache(maxsize=64)
def aligned_without_reasons(a: str, b: str) -> Alignment:
    stated_a, stated_b = stated(read(a)), stated(read(b))
    has_no_reason = len(stated_a) == len(read(a)) and len(stated_b) == len(read(b))
    return aligned(a, b) if has_no_reason else Alignment(stated_a, stated_b)


def without_shared_label(a: str, b: str) -> tuple[str, str]:
    """Sentences under one heading, as in "Billing: ...", are not alike for that."""
    while (label := a.partition(": ")[0] + ": ") and a.startswith(label) and b.startswith(label):
        a, b = a.removeprefix(label), b.removeprefix(label)
    return a, b


def sense(word: Word) -> str:
    """All the ways to negate are one, and so are all the ways to give a reason."""
    return word.role if word.role in ("negation", "contrast", "reason", "restriction") else word.key


def unmatched(words: Sequence[Word], others: Sequence[Word]) -> list[Word]:
    """The words that the others lack, in whatever order, or have less often."""
    spare = Counter(map(sense, others))
    found = []
    for word in words:
        spare[sense(word)] -= 1
        if spare[sense(word)] < 0:
            found.append(word)
    return found


def matter(words: Iterable[Word]) -> list[Word]:
    return [word for word in words if word.role in MATTER]


def stated(words: Iterable[Word]) -> list[Word]:
    """Without the reason that is given."""
    return [word for word in words if word.part != "reason"]


def having(words: Iterable[Word], *roles: str) -> list[Word]:
    return [word for word in words if word.role in roles]


def keys(words: Iterable[Word]) -> set[str]:
    return {word.key for word in words}


def absent(words: Iterable[Word], others: Iterable[Word]) -> list[Word]:
    """The words that stand nowhere among the others."""
    present = keys(others)
    return [word for word in words if word.key not in present]


def quoted(words: Sequence[Word]) -> str:
    return f'"{spelled([word.text for word in words[:6]])}"'
