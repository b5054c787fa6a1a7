"""The parts of a sentence that decide what it says: its words, names, numbers, scope and negation."""

import re
from functools import lru_cache
from typing import NamedTuple

from Stemmer import Stemmer

from kb_distill.text.vocabulary import CHANGE, NEGATION, NUMBER_WORDS, SCOPES, STOP_WORDS, UNITS, VALUES

CJK = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
WORD = re.compile(rf"[{CJK}]+|\d+(?:[.,:]\d+)*|[^\W\d_{CJK}]+(?:['’][a-z]{{1,2}}\b)?|%")
TOKEN = re.compile(rf"[^\W{CJK}](?:(?:[^\W{CJK}]|[./+#-]){{0,200}}(?:[^\W{CJK}]|[+#]))?")
SINGLE = re.compile(rf"[{CJK}]|[^\W_{CJK}]+")
SYMBOL = re.compile(r"[-=]>|<\w+>|([<>=]=*|!==?|[$€£¥]|[-+~^](?=\d))")  # arrows and tags are none
CAMEL_HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
IDENTIFIER = re.compile(r"\w[A-Z]|\w[_./]\w\w|^[a-zA-Z]+\d|[+#]$")
DENIED_SPAN = re.compile(rf"(?=(?:{NEGATION})([^,.;:()]{{1,60}}))")
LEFT_BEHIND = re.compile(
    r"\b(?:from|replac\w+|dropp\w+|retired|was|off|than|instead of|no longer|not)\b([^,.;:()]{1,40})"
)
NEGATED, CHANGED = re.compile(NEGATION), re.compile(CHANGE)
Choice = tuple[int, int]  # a closed set's number, and the member's


class Terms(NamedTuple):
    words: frozenset[str]
    stems: tuple[str, ...]  # of the content words, in order
    letters: tuple[str, ...]  # the same, but Chinese and Japanese by single characters
    names: tuple[str, ...]
    numbers: tuple[str, ...]
    amounts: frozenset[tuple[str, str]]  # a number, and the unit or word after it
    symbols: frozenset[str]  # comparisons, signs and currencies
    scopes: frozenset[Choice]
    values: frozenset[Choice]
    denied: frozenset[str]  # the stems that directly follow a negation
    former: frozenset[str]  # the stems that follow "from", "replaces" and the like
    negated: bool
    announces_change: bool


def _members(sets: list[str]) -> dict[str, Choice]:
    return {
        word: (group, member)
        for group, members in enumerate(sets)
        for member, spellings in enumerate(members.split())
        for word in spellings.split("/")
    }


SCOPE_WORDS, VALUE_WORDS = _members(SCOPES), _members(VALUES)


def words(text: str) -> list[str]:
    """In lower case, with identifiers taken apart. Chinese, Japanese and Korean come as pairs of characters."""
    found = WORD.findall(CAMEL_HUMP.sub(" ", text).lower())
    if text.isascii():
        return found
    return [part for word in found for part in (_pairs(word) if word[0] >= "\u3040" else [word])]


def _pairs(run: str) -> list[str]:
    return [*(run[n : n + 2] for n in range(max(1, len(run) - 1))), *(c for c in run if c in NUMBER_WORDS)]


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


@lru_cache(maxsize=20_000)
def terms(text: str) -> Terms:
    lowered, every = text.lower(), words(text)
    content = tuple(filter(None, map(stem, every)))
    amounts = [(item, after) for item, after in zip(content, (*content[1:], ""), strict=False) if item[0].isdigit()]
    return Terms(
        words=frozenset(every),
        stems=content,
        letters=content if text.isascii() else tuple(filter(None, map(stem, SINGLE.findall(lowered)))),
        names=_names(text),
        numbers=tuple(number for number, _ in amounts),
        amounts=frozenset(amounts),
        symbols=frozenset(SYMBOL.findall(text)) - {"", "="},
        scopes=frozenset(SCOPE_WORDS[word] for word in every if word in SCOPE_WORDS),
        values=frozenset(VALUE_WORDS[word] for word in every if word in VALUE_WORDS),
        denied=frozenset(item for span in DENIED_SPAN.findall(lowered) for item in stems(span)[:2]),
        former=frozenset(item for span in LEFT_BEHIND.findall(lowered) for item in stems(span)[:2]),
        negated=bool(NEGATED.search(lowered)),
        announces_change=bool(CHANGED.search(lowered)),
    )


def _names(text: str) -> tuple[str, ...]:
    """Identifiers, code, and words capitalised inside a sentence."""
    found = []
    for match in TOKEN.finditer(text):
        token, before = match[0], text[max(0, match.start() - 2) : match.start()]
        opens_sentence = not before.strip(' "(') or before[0] in ".!?:"
        named = before.endswith(("`", "--")) or IDENTIFIER.search(token) or (token[0].isupper() and not opens_sentence)
        if named and not token[0].isdigit() and token.lower() not in STOP_WORDS:
            found.append(token.lower())
    return tuple(found)
