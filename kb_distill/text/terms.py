"""A text's words and their stems, for finding and grouping. `claims.comparing` is for telling two sentences apart."""

import re
from functools import lru_cache

from Stemmer import Stemmer

from kb_distill.text.vocabulary import NUMBER_WORDS, STOP_WORDS, UNITS

CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
WORD = re.compile(rf"[{CJK}]+|\d+(?:[.,:]\d+)*|[^\W\d_{CJK}]+(?:['’][a-z]{{1,2}}\b)?|%")
TOKEN = re.compile(rf"[^\W{CJK}](?:(?:[^\W{CJK}]|[./+#-]){{0,200}}(?:[^\W{CJK}]|[+#]))?")
CAMEL_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")


def words(text: str) -> list[str]:
    """In lower case, with identifiers taken apart. Chinese, Japanese and Korean come as pairs of characters."""
    found = WORD.findall(CAMEL_HUMP.sub(" ", text).lower())
    if text.isascii():
        return found
    return [part for word in found for part in (_pairs(word) if word[0] >= "\u3040" else [word])]


def _pairs(run: str) -> list[str]:
    pairs = [run[n : n + 2] for n in range(max(1, len(run) - 1))]
    numerals = [character for character in run if character in NUMBER_WORDS]
    return pairs + numerals


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    """Empty for a word that carries no content."""
    if word[0].isdigit():
        return re.sub(r",(?=\d{3}\b)", "", word)
    if word.replace("’", "'").partition("'")[0] in STOP_WORDS or word.endswith(("n't", "n’t")):
        return ""
    return NUMBER_WORDS.get(word) or UNITS.get(word) or str(Stemmer("english", 0).stemWord(word))


def stems(text: str) -> list[str]:
    return list(filter(None, map(stem, words(text))))
