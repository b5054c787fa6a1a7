"""The phrases of a sentence that could be a title: a few content words in a row, between the small words."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from kb_distill.text.terms import TOKEN, stem

LONGEST = 3  # words
LONGEST_UNSPACED = 8  # characters of Chinese or Japanese; more is a clause
# Chinese has no spaces, so its small words are cut out by character. Japanese writes them in hiragana.
SMALL_CHARACTERS = (
    "的了是在和與与或也就都要把被不沒没我你他它們们這这那會会能可以請请幫帮讓让只才但而且因為为所如果"
    "嗎吗呢吧個个有很還还再又將将從从到之後后然"
)
PIECE = re.compile(
    rf"{TOKEN.pattern}(?:['’]\w{{1,2}}\b)?"
    rf"|(?P<unspaced>(?:(?![{SMALL_CHARACTERS}])[\u30a0-\u30ff\u3400-\u9fff])+)|[\uac00-\ud7af]+|[^\s`]"
)
INTRODUCING = frozenset("a an the our my your their its each every any all of for in on per with no use".split())
BEFORE_A_VERB = frozenset("to i we you it always never must should can will not don't dont then please".split())
AFTER_A_PLURAL = frozenset(
    "are were must should can will have do go get need use and or that which . , ; : ) (".split()
)
PLURAL = re.compile(r"[a-z]{2}[^sui]s$")
PAST_OR_ADVERB = re.compile(r"[a-z]{2}(?:[^e]ed|[^bpi]ly)$")
BY_LENGTH = {1: 0.0, 2: 0.1, 3: 0.03}  # words: one says too little


class Phrase(NamedTuple):
    text: str
    before: str  # the word or mark on either side, in lower case
    after: str
    opens: bool  # it stands among the sentence's first content words, as its subject does


def phrases(sentence: str) -> Iterator[Phrase]:
    matches = list(PIECE.finditer(f". {sentence} ."))  # so that every word has a piece on either side
    pieces = [match[0] for match in matches]
    lowered = [piece.lower() for piece in pieces]
    content = [not match["unspaced"] and _is_content(match[0].lower()) for match in matches]
    first = content.index(True) if any(content) else 0
    for start, match in enumerate(matches):
        if match["unspaced"] and 2 <= len(match[0]) <= LONGEST_UNSPACED:
            yield Phrase(match[0], before=lowered[start - 1], after=lowered[start + 1], opens=start == 1)
        end = start
        while content[end] and end - start < LONGEST:
            end += 1
            text = " ".join(pieces[start:end])
            yield Phrase(text, before=lowered[start - 1], after=lowered[end], opens=start == first)


@lru_cache(maxsize=20_000)
def _is_content(word: str) -> bool:
    is_word = len(word) > 1 and word[0].isalpha() and not re.search(r"['’]|[ds]nt$", word)
    return is_word and stem(word)[:1].isalpha()


def form(phrase: Phrase) -> float:
    """How much its place and its endings suit a title, on the scale of a cosine."""
    words = phrase.text.split()
    *modifiers, last = words
    score = BY_LENGTH[len(words)]
    if phrase.before in INTRODUCING:
        score += 0.08
    elif phrase.before in BEFORE_A_VERB:
        score -= 0.15
    elif _is_content(phrase.before):
        score -= 0.05
    if phrase.opens:
        score += 0.06
    if not _is_content(phrase.after):
        score += 0.04
    # "The API listens on": an -s that an object follows is a verb's. So is one in the middle of a phrase.
    if PLURAL.search(last) and phrase.after not in AFTER_A_PLURAL:
        score -= 0.16
    if any(map(PAST_OR_ADVERB.search, words)) or any(map(PLURAL.search, modifiers)):
        score -= 0.3
    return score
