"""Shortens a text by leaving out its least promising sentences, wherever they stand."""

import re
from collections.abc import Callable, Sequence

GAP = " […] "
ENDS = 220  # bytes at the start and at the end, where a reply has its verdict and its question
LONGEST_PIECE = 400  # characters

# Every character lands in one piece, so that what is kept stays verbatim.
PIECE = re.compile(rf"(?s).{{1,{LONGEST_PIECE}}}?(?:(?<!\d)[.!?]\s+|[。！？]\s*|\n\s*|\Z)|.{{1,{LONGEST_PIECE}}}")

Ranking = Callable[[Sequence[str]], Sequence[float]]


def size(text: str) -> int:
    """In bytes, which follow tokens more closely than characters do across scripts."""
    return len(text.encode())


def pieces(text: str) -> list[str]:
    """Lines and sentences, each with the space that follows it."""
    return PIECE.findall(text)


def shortened(text: str, room: int, ranking: Ranking | None = None) -> str:
    """Its start and end, and then the best of the rest that fits. With no ranking, the earlier is the better."""
    if size(text) <= room:
        return text
    parts = pieces(text)
    places = range(len(parts))
    opening = _first_that_fit(parts, places, ENDS)
    closing = _first_that_fit(parts, places[::-1], ENDS)
    kept = set(opening + closing)
    if ranking:
        scores = ranking(parts)
        rest = sorted(set(places) - kept, key=lambda place: (-scores[place], place))
    else:
        rest = sorted(set(places) - kept)
    room -= sum(size(parts[place]) for place in kept)
    for place in rest:
        if size(parts[place]) <= room:
            kept.add(place)
            room -= size(parts[place])
    return joined(parts, kept)


def _first_that_fit(parts: list[str], places: range, room: int) -> list[int]:
    """At least one."""
    found: list[int] = []
    for place in places:
        room -= size(parts[place])
        if found and room < 0:
            break
        found.append(place)
    return found


def joined(parts: list[str], kept: set[int]) -> str:
    """The kept pieces in order, with a mark wherever something is left out between them."""
    runs: list[str] = []
    for place in sorted(kept):
        if place - 1 in kept:
            runs[-1] += parts[place]
        else:
            runs.append(parts[place])
    return GAP.join(run.strip() for run in runs)


def in_portions(text: str, room: int) -> list[str]:
    """All of the text, cut between sentences."""
    if size(text) <= room:
        return [text]
    portions = [""]
    for part in pieces(text):
        if size(portions[-1]) + size(part) > room:
            portions.append("")
        portions[-1] += part
    return [portion.strip() for portion in portions if portion.strip()]


def clipped(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length].rstrip()}…"
