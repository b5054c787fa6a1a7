"""Stretches of a text, and the mask that takes their place."""

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

MASK = "[redacted]"
# One character of a value: no space or quotation mark, and none of a script that leaves no space around a value.
IN_VALUE = "[!#-&(-_a-~¡-ª¬-º¼-\u0dff\u1e00-\u1eff€]"
Span = tuple[int, int]
Finder = Callable[[str], list[Span]]

LEAST_OTHER_WORDS = 6  # with fewer, a sentence is little more than the setting that held the secret
MASK_AS_WORD = re.compile(rf"(?<![=:/@\w-])[`\"']?{re.escape(MASK)}")
OPTION_OR_HEADER = re.compile(r"(?:(?<!\S)--?\w[\w-]*|Authorization: \w+|\w-\w+:|[=:][`\"']) ?[`\"']?$")


class Guess(NamedTuple):
    """A span that is masked because it may be a secret. The evidence is too weak to bar its text everywhere."""

    start: int
    end: int


def lowered(text: str) -> str:
    """In lower case, with every character where it was. Only the Turkish İ would grow."""
    return text.replace("İ", "i").lower()


def masked(text: str, spans: Iterable[Span], mask: str = MASK) -> str:
    parts: list[str] = []
    done = 0
    for start, end in sorted(spans):
        if start > done or not parts:
            parts += [text[done:start], mask]
        done = max(done, end)
    return "".join(parts) + text[done:]


def is_about_secret(sentence: str) -> bool:
    """Whether a redacted sentence has lost its point. A rule that only shows a URL or a command with one has not."""
    if MASK not in sentence:
        return False
    if len(sentence.split()) <= LEAST_OTHER_WORDS:
        return True
    leads = (sentence[max(0, found.start() - 40) : found.start()] for found in MASK_AS_WORD.finditer(sentence))
    return not all(map(OPTION_OR_HEADER.search, leads))
