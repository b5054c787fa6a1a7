"""The arithmetic behind the figures."""

from collections import Counter
from collections.abc import Hashable, Iterable
from statistics import fmean, harmonic_mean

Figures = dict[str, float]


def ratio(part: float, whole: float) -> float:
    return round(part / whole, 3) if whole else 0.0


def share(answers: Iterable[object]) -> float:
    """The share of the answers that are true."""
    given = list(answers)
    return ratio(count(given), len(given))


def count(answers: Iterable[object]) -> int:
    return len([answer for answer in answers if answer])


def grouping_f1(items: list[tuple[Hashable, Hashable]]) -> float:
    """B-cubed F1. Each item is its labelled subject and the note that it is in."""
    if not items:
        return 0.0
    companions = Counter(items)
    subject_size = Counter(subject for subject, _ in items)
    note_size = Counter(note for _, note in items)
    precision = fmean(companions[subject, note] / note_size[note] for subject, note in items)
    recall = fmean(companions[subject, note] / subject_size[subject] for subject, note in items)
    return round(harmonic_mean([precision, recall]), 3)
