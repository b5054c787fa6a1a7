"""Reads a sentence as the comparison sees it: every word in order, with its role and the sense of its clause."""

import re
import unicodedata
from collections.abc import Container, Iterator
from functools import lru_cache
from itertools import pairwise
from typing import Literal

from msgspec import Struct
from Stemmer import Stemmer

from kb_distill.text import markers
from kb_distill.text.terms import CJK
from kb_distill.text.vocabulary import NUMBER_WORDS

Marker = Literal["negation", "contrast", "hedge", "condition", "exception", "restriction", "reason"]
Role = Literal["content", "name", "number", "symbol", "link", "implied", "filler", "pause"] | Marker
Part = Literal["main", "condition", "reason"]
MATTER = frozenset(("content", "name", "number"))

UNSPACED = rf"{CJK}\u0e00-\u0eff"  # scripts that are read a character at a time
ACCENTS = r"\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0963\u0966-\u0dff"  # `\w` leaves these out of their words
LETTER = rf"(?:[^\W{UNSPACED}]|[{ACCENTS}])"
TOKEN = re.compile(
    rf"""[{UNSPACED}]
    | (?<![\w-])--?[a-zA-Z][\w-]*                                       # a flag
    | \d+(?:[.,:]\d+)*(?=[a-zA-Z]{{0,4}}(?!{LETTER}))                   # a number, without the unit that it touches
    | (?:(?<![\w.])[./~@]+)?{LETTER}+(?:(?:[./@']|::|://){LETTER}+)*(?:\+\+|\#)?
    | [-=]>|[<>=!]=+|&&|\|\||(?<![^\W\d])-(?=\d)|(?<=[A-Z]{{3}})-(?=\d)|!(?=\w)|\s[-–]\s
    | [^\s\-`*"'“”„«»‘\\]""",
    re.VERBOSE,
)
PAUSES = frozenset(",;:.!?()[]—–-、。¿¡।،")
FULL_STOPS = frozenset(";.!?。।")
IDENTIFIER = re.compile(r"[\d_./@+#:]|^-")
MULTIPLIERS = {"hundred": 100, "thousand": 1000, "k": 1000, "million": 1_000_000}
WORDLIKE = re.compile(rf"[\w{UNSPACED}]")
NUMERAL = re.compile(r"\d+(?:[.,:]\d+)*")
CLITIC = re.compile(r"'(?:s|re|ve|m|ll|d)$")


class Word(Struct, gc=False):
    text: str
    key: str  # equal for forms of one word, and for equal quantities
    role: Role
    unit: str = ""  # of a number: the kind of quantity, if it is a known one
    clause: int = 0
    part: Part = "main"
    denied: bool = False  # its clause is negated, or is the side that a contrast turns down

    @property
    def is_code(self) -> bool:
        """A name that no ordinary word is spelled like."""
        return self.role == "name" and not self.text.istitle() and not (self.text.isalpha() and self.text.isupper())

    @property
    def is_matter(self) -> bool:
        """Whether it says what the sentence is about, rather than how its parts relate."""
        return self.role in MATTER


def _tokens(phrase: str) -> tuple[str, ...]:
    return tuple(TOKEN.findall(phrase.replace("_", " ")))


def _markers() -> dict[tuple[str, ...], tuple[Role, str]]:
    lists: dict[Role, str] = {
        "link": markers.LINKS,
        "filler": markers.FILLERS,
        "negation": markers.NEGATIONS,
        "contrast": markers.CONTRASTS,
        "hedge": markers.HEDGES,
        "condition": markers.CONDITIONS,
        "exception": markers.EXCEPTIONS,
        "restriction": markers.RESTRICTIONS,
        "reason": markers.REASONS,
    }
    found = {_tokens(phrase): (role, phrase) for role, phrases in lists.items() for phrase in phrases.split()}
    for group in markers.IMPLIED.values():
        for member in group.split():
            found |= {_tokens(phrase): ("implied", member.partition("/")[0]) for phrase in member.split("/")}
    for phrase in ("at_least", "at_most", "开启", "关闭", "启用", "禁用"):
        found[_tokens(phrase)] = ("content", phrase)
    return found


def _stem(word: str) -> str:
    if IDENTIFIER.search(word) or word in ("production", "staging", "locally"):  # their stems are other words
        return word
    return str(Stemmer("english", 0).stemWord(word))


SYNONYMS = {_stem(word): _stem(line.split()[0]) for line in markers.SYNONYMS for word in line.split()}
MARKERS = _markers()
UNITS = {
    _tokens(spelling): (kind, size)
    for kind, units in markers.UNITS.items()
    for spellings, size in units.items()
    for spelling in spellings.split()
}
OPENING_WORDS = frozenset(phrase[0] for phrase in MARKERS)
LONGEST_PHRASE = max(map(len, MARKERS))


@lru_cache(maxsize=100_000)
def key_of(word: str) -> str:
    stem = _stem(word)
    return SYNONYMS.get(stem, stem)


@lru_cache(maxsize=20_000)
def read(text: str) -> tuple[Word, ...]:
    """Without fillers and punctuation, which only shape the clauses."""
    words = list(_words(unicodedata.normalize("NFKC", text).replace("’", "'")))
    _mark_by_context(words)
    _mark_clauses(words)
    return tuple(word for word in words if word.role not in ("filler", "pause"))


def _words(text: str) -> Iterator[Word]:
    tokens = TOKEN.findall(text)
    lowered = [CLITIC.sub("", token.lower()) for token in tokens]
    code = {token for span in re.findall(r"`([^`]+)`", text) for token in TOKEN.findall(span)}
    place = 0
    while place < len(tokens):
        token = tokens[place]
        opens_sentence = place == 0 or tokens[place - 1] in FULL_STOPS or tokens[place - 1] == ":"
        ahead = tuple(lowered[place : place + LONGEST_PHRASE])
        if _is_number(ahead):
            word, length = _number(ahead)
        elif token == "A" and not opens_sentence:
            word, length = Word(token, "a", "name"), 1
        elif ahead[0] in OPENING_WORDS and (phrase := _longest(ahead, MARKERS)):
            role, key = MARKERS[phrase]
            word, length = Word(token, key, role), len(phrase)
        else:
            word, length = _plain_word(token, ahead[0], token in code, opens_sentence), 1
        word.text = spelled(tokens[place : place + length])
        yield word
        place += length


def spelled(tokens: list[str]) -> str:
    return re.sub(rf"(?<=[{UNSPACED}]) (?=[{UNSPACED}])", "", " ".join(tokens))


def _longest(ahead: tuple[str, ...], phrases: Container[tuple[str, ...]]) -> tuple[str, ...] | None:
    return next((ahead[:end] for end in range(len(ahead), 0, -1) if ahead[:end] in phrases), None)


def _plain_word(token: str, lowered: str, is_code: bool, opens_sentence: bool) -> Word:
    if token.strip() in PAUSES and token != "-":
        return Word(token, token.strip(), "pause")
    if lowered.endswith("n't"):
        return Word(token, "not", "negation")
    if not WORDLIKE.search(token):
        return Word(token, token, "symbol")
    if token.startswith("-"):
        return Word(token, token, "name")  # a flag, whose case matters
    capitals = token[1:] if opens_sentence else token
    is_name = is_code or IDENTIFIER.search(lowered) or capitals != capitals.lower()
    return Word(token, key_of(lowered), "name" if is_name else "content")


def _is_number(ahead: tuple[str, ...]) -> bool:
    if ahead[0] == "one":  # "one approval", but not "the first one is" or "one of"
        return len(ahead) > 1 and ahead[1].isalpha() and ahead[1:2] not in MARKERS
    return ahead[0] in NUMBER_WORDS or bool(NUMERAL.fullmatch(ahead[0]))


def _number(ahead: tuple[str, ...]) -> tuple[Word, int]:
    """A number with its unit, so that 5 minutes equal 300 s. Also returns how many tokens that took."""
    if hour := re.fullmatch(r"(\d\d?)(:\d\d)?", ahead[0]):
        half = ahead[1] if ahead[1:2] in (("am",), ("pm",)) else ""
        if half or hour[2]:
            hours = int(hour[1]) % 12 + (12 if half == "pm" else 0) if half else int(hour[1])
            return Word("", f"{hours}{hour[2] or ':00'}", "number", unit="clock"), 2 if half else 1
    digits = "1" if ahead[0] == "one" else NUMBER_WORDS.get(ahead[0], re.sub(r",(?=\d{3}\b)", "", ahead[0]))
    if not re.fullmatch(r"(?:0|[1-9]\d{0,11})(?:\.\d*[1-9])?", digits):  # a version, or an id such as 0042
        return Word("", digits, "number"), 1
    value, length = float(digits), 1
    following = ahead[1] if len(ahead) > 1 else ""
    if following in MULTIPLIERS:
        value, length = value * MULTIPLIERS[following], 2
    elif ahead[0].endswith("ty") and following in NUMBER_WORDS:
        value, length = value + int(NUMBER_WORDS[following]), 2
    if spelling := _longest(ahead[length:], UNITS):
        kind, size = UNITS[spelling]
        return Word("", f"{value * size:.15g} {kind}", "number", unit=kind), length + len(spelling)
    return Word("", f"{value:.15g}", "number"), length


def _mark_by_context(words: list[Word]) -> None:
    for before, word in pairwise(words):
        is_absolute = word.role == "implied" and word.key in ("must", "all") and word.text != "any"
        if is_absolute and before.role == "negation":  # "not always" and "don't have to" leave a choice
            word.role = "hedge"
        if before.key == "," and word.key in ("not", "never") and words[0].role != "link":
            word.role = "contrast"  # "pnpm, not npm"
        if before.key == "," and word.key == "as":
            word.role = "reason"
        if before.key == "no" and word.key in (",", ".", "!"):
            before.role = "filler"  # an answer, which negates nothing


def _mark_clauses(words: list[Word]) -> None:
    for number, clause in enumerate(_clauses(words)):
        denied = any(word.role in ("negation", "contrast") for word in clause)
        for word in clause:
            word.clause, word.denied = number, denied
    part: Part = "main"
    for word in words:
        if word.role == "reason" and word is not words[0]:
            part = "reason"
        elif word.role in ("condition", "exception") and part == "main":
            part = "condition"
        elif word.role == "pause" and (part == "condition" or word.key in FULL_STOPS):
            part = "main"
        word.part = part


def _clauses(words: list[Word]) -> list[list[Word]]:
    clauses: list[list[Word]] = [[]]
    is_fronted = bool(words) and words[0].role == "link"  # "On Fridays, never deploy" is one clause
    for word in words:
        if is_fronted and word.key == ",":
            is_fronted = False
        elif word.role in ("pause", "contrast", "condition", "exception", "reason") or word.key == "but":
            clauses.append([])
        clauses[-1].append(word)
    return clauses
