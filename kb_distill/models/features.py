"""What the local models see of a text: hashed n-grams and form for the first stage, tokens for the encoder."""

import re
from functools import lru_cache
from operator import xor
from zlib import crc32

from kb_distill.models.layout import CLS, SEP, SPARE, UNKNOWN
from kb_distill.models.runtime import MAX_TOKENS, tokenizer
from kb_distill.settings import MINILM
from kb_distill.text.passages import Passage
from kb_distill.text.terms import CJK

BUCKETS = 2**18
PIECE = re.compile(rf"[{CJK}]|[^\W{CJK}]+(?:['./-][^\W{CJK}]+)*|[^\w\s]")
ASCII_PIECE = re.compile(r"\w++(?:['./-]\w++)*+|\S", re.ASCII)  # the same pieces, twice as fast
REMEMBERED_WORDS = 50_000
CODE_SPAN = re.compile(r"`[^`]{1,300}+`")
HAN = re.compile("([\u3400-\u9fff])")
# The token types of a pair.
OLDER = 1
OLDER_SHARED = 2
NEWER = 3
NEWER_SHARED = 4
PAIR_TOKENS = 64  # of each statement


def _unstopped(sentence: str) -> str:
    """Whether a writer ends with a full stop says nothing about what they wrote."""
    return sentence.rstrip(".。") or sentence


def hashed_features(source: str, passage: Passage) -> list[set[int]]:
    """The buckets of each sentence."""
    heading = passage.heading.lower().rstrip(":")
    return [sentence_features(source, text, heading, place) for place, text in enumerate(passage.sentences)]


def sentence_features(source: str, sentence: str, heading: str, place: int) -> set[int]:
    """Its words, their endings, their pairs, and its form. Every sentence of a log comes here, so it is tuned."""
    text = _unstopped(sentence)
    if "`" in text:
        text = CODE_SPAN.sub("a_b", text)
    pieces = (ASCII_PIECE if text.isascii() else PIECE).findall(text.lower()) or ["."]
    words, endings, as_first_of_pair = zip(*map(_word_buckets, pieces), strict=True)
    return {
        *words,
        *endings,
        *map(xor, as_first_of_pair, words[1:]),
        *_edge_buckets(source, "first", words[0], endings[0]),
        *_edge_buckets(source, "last", words[-1], endings[-1]),
        *_setting_buckets(source, heading, len(pieces).bit_length(), min(place, 2)),
    }


def _bucket(*names: object) -> int:
    return crc32(repr(names).encode()) % BUCKETS


@lru_cache(maxsize=REMEMBERED_WORDS)
def _word_buckets(piece: str) -> tuple[int, int, int]:
    """Code and numbers are reduced to their kind: form matters here, not subject."""
    if piece[0].isdigit():
        piece = "0"
    elif len(piece) > 1 and not piece.isalpha() and "'" not in piece:
        piece = "_"
    word = _bucket(piece)
    ending = _bucket("ending", piece[-3:]) if len(piece) > 4 else word
    # A CRC is linear, so it takes a multiplication to keep "a b" and "b a" apart.
    return word, ending, (word * 40_503 + 1) % BUCKETS


@lru_cache(maxsize=REMEMBERED_WORDS)
def _edge_buckets(source: str, edge: str, word: int, ending: int) -> tuple[int, ...]:
    return _bucket(edge, word), _bucket(edge, "ending", ending), _bucket(source, edge, word)


@lru_cache(maxsize=REMEMBERED_WORDS)
def _setting_buckets(source: str, heading: str, length: int, place: int) -> tuple[int, ...]:
    forms = (("length", length), ("place", place))
    of_any_source = [_bucket(form) for form in forms]
    of_this_source = [_bucket(source, form) for form in forms]
    return _bucket("source", source), _bucket("heading", heading), *of_any_source, *of_this_source


def token_spans(source: str, passage: Passage) -> tuple[list[int], list[slice]]:
    """The passage's tokens, after those of its source and heading, and where each sentence lies in them."""
    tokens = [CLS, *_tokens(f"{source} {passage.heading}")[:10], SEP]
    room = (MAX_TOKENS - len(tokens) - 1) // len(passage.sentences)
    parts = [_tokens(sentence) for sentence in passage.sentences]
    if len(tokens) + sum(map(len, parts)) >= MAX_TOKENS:
        parts = [part[:room] for part in parts]
    spans = []
    for part in parts:
        spans.append(slice(len(tokens), len(tokens) + len(part)))
        tokens += part
    return [*tokens, SEP], spans


def pair_tokens(older: str, newer: str) -> tuple[list[int], list[int]]:
    """The tokens of both, and their types: which statement each is in, and whether the other has it too."""
    first = _tokens(older)[:PAIR_TOKENS]
    second = _tokens(newer)[:PAIR_TOKENS]
    shared = (set(first) & set(second)) - {UNKNOWN}
    first_types = [OLDER_SHARED if token in shared else OLDER for token in first]
    second_types = [NEWER_SHARED if token in shared else NEWER for token in second]
    types = [OLDER, *first_types, OLDER, *second_types, NEWER]
    return [CLS, *first, SEP, *second, SEP], types


@lru_cache(maxsize=1024)
def _tokens(text: str) -> list[int]:
    """MiniLM lacks most Chinese characters, so each borrows a spare token, which the fine-tuning gives a meaning."""
    tokens = []
    for part in filter(None, HAN.split(_unstopped(text))):
        ids = tokenizer(MINILM).encode(part, add_special_tokens=False).ids
        tokens += [SPARE[crc32(part.encode()) % len(SPARE)]] if ids == [UNKNOWN] else ids
    return tokens or [SEP]
