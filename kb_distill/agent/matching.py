"""Which texts have a query's words. No character is syntax."""

import math
import re
from collections import Counter
from collections.abc import Sequence

from kb_distill.text.language import FUNCTION_WORDS, language
from kb_distill.text.terms import stem, words

# Japanese writes its particles and endings in hiragana, and Korean ends most sentences in one of a few ways.
GRAMMAR = re.compile("[\u3040-\u309f]+$|니다|[습합입됩]니|세요|[하나까]요|해야|[하있없]는|[한된]다|에서|으로")
EXCERPT = 400  # characters
SHORT = 3  # letters; a shorter word must stand whole


def content_words(query: str) -> list[str]:
    small = FUNCTION_WORDS.get(language(query), frozenset())
    return list(dict.fromkeys(w for w in words(query) if stem(w) and w not in small and not GRAMMAR.match(w)))


def key_words(query: str) -> list[str]:
    """Each content word, cut to what its forms share."""
    return list(dict.fromkeys(map(_start, content_words(query))))


def _start(word: str) -> str:
    """What the word and its stem both start with: "polic", for "policy" and its stem "polici"."""
    return next((word[:end] for end in range(len(word), 0, -1) if stem(word).startswith(word[:end])), word)


def excerpt(text: str, query: str) -> str:
    """One line: the stretch with the query as typed, or else with most of its words."""
    line = _flattened(text)
    if len(line) <= EXCERPT:
        return line
    starts = range(0, len(line) - EXCERPT // 2, EXCERPT // 2)
    stretches = Texts([line[start : start + EXCERPT] for start in starts])
    rows = stretches.with_phrase(query) or [row for word in key_words(query) for row in stretches.with_word(word)]
    start = starts[Counter(rows).most_common(1)[0][0]] if rows else 0
    opening = "…" if start else ""
    closing = "…" if start + EXCERPT < len(line) else ""
    return f"{opening}{line[start : start + EXCERPT].strip()}{closing}"


def ending(text: str) -> str:
    """One line: the end of a text, which is what the next speaker answers."""
    line = _flattened(text)
    return line if len(line) <= EXCERPT else f"…{line[-EXCERPT:].strip()}"


def _flattened(text: str) -> str:
    """Without the marks of bold text and of code blocks, which a cut would leave unpaired."""
    return " ".join(re.sub(r"```\w*|(?<![\w/*])\*\*(?=[\w`])|(?<=[\w`:.])\*\*(?![\w/*])", "", text).split())


def rarity(found_in: int, texts: int) -> float:
    return math.log(1 + texts / (1 + found_in))


class Texts:
    def __init__(self, texts: Sequence[str]) -> None:
        self.lowered = [text.lower() for text in texts]

    def with_word(self, start: str) -> list[int]:
        """The rows in which a word starts so."""
        return self._rows(start, whole=len(start) < SHORT)

    def with_phrase(self, query: str) -> list[int]:
        """The rows that have the query as it was typed. A small word alone, such as "the", is in none."""
        typed = " ".join(query.lower().split())
        if not typed or (typed.isalpha() and not key_words(typed)):
            return []
        return self._rows(typed, whole=True)

    def _rows(self, text: str, whole: bool) -> list[int]:
        before = "(?<![a-z0-9])" if _is_spaced(text[0]) else ""
        after = "(?![a-z0-9])" if whole and _is_spaced(text[-1]) else ""
        # With the look-behind after the text, the search can skip straight to it.
        pattern = re.compile(f"{re.escape(text)}{after}(?<={before}{re.escape(text)})")
        return [row for row, lowered in enumerate(self.lowered) if text in lowered and pattern.search(lowered)]


def _is_spaced(character: str) -> bool:
    return character.isascii() and character.isalnum()
