"""The one decision: the more plainly a text gives a value to a credential, the less it must look like a secret."""

import re
from collections.abc import Iterator
from enum import IntEnum, auto
from functools import lru_cache
from itertools import pairwise

from kb_distill.filters.secrets.kinds import is_harmless, is_random, looks_generated
from kb_distill.filters.secrets.names import Sort, has_name
from kb_distill.filters.secrets.spans import Guess, Span
from kb_distill.filters.secrets.words import GRAMMAR, JARGON, NUMBERED, PARTS, VARIABLES, describes, is_word

LEAST_PASSWORD = 6  # characters, of one that is known only by its looks or its hash


class Look(IntEnum):
    HARMLESS = auto()  # a placeholder, a path, a version, a call
    PLAIN = auto()  # what is said of a password, or holds one: expired, bcrypt, settings.db_password
    WORD = auto()  # walnut, my_dog, AUTH-1234
    UNUSUAL = auto()  # Walnut, zebrafoxhat, Sun.flower, bastion-02, 730194
    MIXED = auto()  # letters with digits or signs, in no way that we know: hunter2, zebra_42
    TYPICAL = auto()  # as people make passwords and not names: Winter2026, Tr0mbone, fig#tree7
    GENERATED = auto()


class Position(IntEnum):
    NEAR = 0  # in the same sentence
    NEXT = auto()  # where the value would stand, but the sentence goes on
    STATED = auto()  # all that the sentence, the setting or the cell says
    LITERAL = auto()  # as a string, which cannot be prose or code


# The least that a value must look like, in each of the four positions.
LEAST: dict[Sort, list[Look]] = {  # near, next, stated, literal
    "password": [Look.MIXED, Look.UNUSUAL, Look.WORD, Look.PLAIN],
    "secret": [Look.MIXED, Look.MIXED, Look.UNUSUAL, Look.WORD],
    "vague": [Look.TYPICAL, Look.MIXED, Look.MIXED, Look.MIXED],
    "login": [Look.TYPICAL, Look.TYPICAL, Look.MIXED, Look.TYPICAL],
}
TYPICAL = r"""(?x)(?=[\w!@#$%^&*+~.?-]+$)(?:
    [A-Z][a-z]{2,}(?:[_.-]?[A-Z][a-z]+)*[_.\d-]\d+[a-zA-Z]?$  # capitalised words and a number
    |.*(?:[A-Z][a-z]*\d+[a-z]|[a-z]\d+[a-z]+[._-]?[A-Z])       # a digit amid letters of both cases
    |(?=.*\d).+[!@#$%&]|[A-Za-z]+[!@#$][A-Za-z]+$)             # a sign
"""


def judged(text: str, span: Span, sort: Sort, position: Position, language: str = "en") -> Iterator[Span]:
    """The span, if it is to be masked. Only a telling look, or a plain statement, is more than a guess."""
    value = text[span[0] : span[1]]
    least = LEAST[sort][position]
    is_mere_word = len(value) < 12 and value.isalpha() and value[1:].islower()  # spares a hook the dictionary
    if is_mere_word and least >= Look.MIXED:
        return
    look = look_of(value, language)
    if look < least:
        return
    if position is Position.NEAR:
        is_sure = look > least and look >= Look.TYPICAL
    else:
        is_sure = look >= Look.TYPICAL or (look > least and sort in ("password", "secret"))
    yield span if is_sure else Guess(*span)


@lru_cache(maxsize=4096)
def look_of(value: str, language: str = "en") -> Look:
    if re.fullmatch(r"\d{4,}|\d{3,}(?:-\d{3,}){2,}", value):
        return Look.UNUSUAL
    if looks_generated(value):
        return Look.GENERATED
    if len(value) < 3 or not re.search(r"[^\W\d_]", value) or is_harmless(value):
        return Look.HARMLESS
    if value.removesuffix("!").isalpha() and len(PARTS.findall(value)) < 2:
        return _look_of_word(value.removesuffix("!"), language)
    pieces = re.findall(r"[^\W_]+", value)
    has_digits = len(re.findall(r"[A-Za-z]\d", value)) > 2 or any(map(_has_odd_number, pieces))
    has_sign = bool(re.search(r"[!@#$%^&*]", value.lstrip("\\&*!$#@").removesuffix("!")))
    is_numbered = any(map(str.isdigit, pieces))
    if re.fullmatch(r"[A-Z]{2,10}-\d{1,5}|[A-Z]+(?:_[A-Z]+)+_\d+|\d+(?:_[a-z]+)+", value):
        return Look.WORD  # a ticket, a constant, a migration
    if not (has_digits or has_sign or is_numbered):
        return _look_of_name(value, pieces)
    if len(value) < LEAST_PASSWORD:
        return Look.UNUSUAL
    if re.match(TYPICAL, value):
        return Look.TYPICAL
    if has_digits or has_sign or re.search(r"[a-z][_.]\d\d|\d{4}|[A-Z][a-z]+[_.-]\d|\d!", value):
        return Look.MIXED
    return Look.PLAIN if any(re.fullmatch(NUMBERED, a + b) for a, b in pairwise(pieces)) else Look.UNUSUAL


def _has_odd_number(piece: str) -> bool:
    """Other than that of a known name or a version, as in `sha256`, `OAuth2Client` and `clientV2`."""
    numbered = re.findall(r"(?:[A-Z]?[a-z]++|[A-Z]*+)\d+[a-z]*", piece)
    is_known = re.compile(NUMBERED).fullmatch
    return not (piece.isdigit() or is_known(piece) or all(map(is_known, numbered)))


def _look_of_word(word: str, language: str) -> Look:
    if word.lower() in JARGON or not re.search("[A-Za-z]", word) or has_name(word) or describes(word):
        return Look.PLAIN
    if not word.islower():
        return Look.UNUSUAL if len(word) > 4 else Look.PLAIN  # a short one in capitals is an abbreviation
    if not is_word(word, language):
        return Look.UNUSUAL
    return Look.WORD if language == "en" and word.isascii() else Look.PLAIN  # only English nouns are told apart


def _look_of_name(value: str, pieces: list[str]) -> Look:
    """Of words that are joined, as in an identifier."""
    words = [word.lower() for word in PARTS.findall(value)]
    if len(value) >= LEAST_PASSWORD and value.isalpha() and len(words) > len(value) / 3 and is_random(value):
        return Look.MIXED
    if re.fullmatch(r"[a-z]+(?:-[a-z]+){2,}", value) and (len(words) > 3 or GRAMMAR.isdisjoint(words)):
        return Look.UNUSUAL  # a passphrase, unlike out-of-date
    if re.fullmatch(r"[A-Za-z]+(?:-[a-z]+)+", value) and (describes(words[-1]) or not GRAMMAR.isdisjoint(words)):
        return Look.WORD if has_name(value) else Look.PLAIN  # top-secret, URL-encoded
    if not value.isascii() or value.lower() in JARGON or re.search(r"[\d'/]|^[A-Z]+(?:_[A-Z]+)+$", value):
        return Look.PLAIN
    if has_name(value) or words[-1] in VARIABLES or pieces[0] in VARIABLES:
        return Look.PLAIN
    return Look.WORD if re.match(r"[&*!$]?[a-z]", value) else Look.UNUSUAL


def looks_like_password(value: str) -> bool:
    return look_of(value) >= Look.MIXED


def is_ordinary(value: str) -> bool:
    """Other texts will hold it by chance, so it cannot be barred from them."""
    if len(value) < LEAST_PASSWORD or value.lower() in JARGON:
        return True
    if value.isdigit():
        return len(set(value)) <= 2 or value in "01234567890"
    words = re.split(r"[ _-]", value)
    return len(words) <= 2 and all(word.isalpha() and is_word(word) for word in words)
