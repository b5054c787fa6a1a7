"""What the local models see of a text: hashed n-grams and form for the first stage, tokens for the encoder."""

import re
from functools import lru_cache
from itertools import pairwise
from zlib import crc32

from kb_distill.models.runtime import MAX_TOKENS, tokenizer
from kb_distill.settings import MINILM
from kb_distill.text.passages import Passage
from kb_distill.text.terms import CJK

BUCKETS = 2**18
PIECE = re.compile(rf"[{CJK}]|[^\W{CJK}]+(?:['./-][^\W{CJK}]+)*|[^\w\s]")
CODE_SPAN = re.compile(r"`[^`]{1,300}+`")
UNKNOWN, CLS, SEP = 100, 101, 102  # MiniLM's tokens
SPARE = range(104, 999)
HAN = re.compile("([\u3400-\u9fff])")
PAIR_TOKENS = 64  # of each statement


def _unstopped(sentence: str) -> str:
    """Whether a writer ends with a full stop says nothing about what they wrote."""
    return sentence.rstrip(".。") or sentence


def _pieces(sentence: str) -> list[str]:
    """Lower-case words, with code and numbers reduced to their kind: form matters here, not subject."""
    found = PIECE.findall(CODE_SPAN.sub("a_b", _unstopped(sentence)).lower())
    return [
        p if (len(p) == 1 and not p.isdigit()) or p.isalpha() or "'" in p else "0" if p[0].isdigit() else "_"
        for p in found
    ]


def hashed_features(source: str, passage: Passage) -> list[list[int]]:
    """The buckets of each sentence."""
    rows, heading = [], passage.heading.lower().rstrip(":")
    for place, sentence in enumerate(passage.sentences):
        pieces = _pieces(sentence)
        form = [
            f"^{pieces[0]}",
            f"^{pieces[0][-2:]}~",
            f"{pieces[-1]}$",
            f"n{len(pieces).bit_length()}",
            f"p{min(place, 2)}",
        ]
        named = [
            *(source, f"h {heading}", *pieces, *form, *(f"{source} {item}" for item in form)),
            *map(" ".join, pairwise(["^", *pieces])),
            *(f"~{piece[-3:]}" for piece in pieces if len(piece) > 4),
        ]
        rows.append(list({crc32(name.encode()) % BUCKETS for name in named}))
    return rows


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
    """The tokens of both, and their types: 1 or 3 by statement, and one more if the other statement has it too."""
    first, second = _tokens(older)[:PAIR_TOKENS], _tokens(newer)[:PAIR_TOKENS]
    shared = {*first} & {*second} - {UNKNOWN}
    types = [1, *(1 + (token in shared) for token in first), 1, *(3 + (token in shared) for token in second), 3]
    return [CLS, *first, SEP, *second, SEP], types


@lru_cache(maxsize=1024)
def _tokens(text: str) -> list[int]:
    """MiniLM lacks most Chinese characters, so each borrows a spare token, which the fine-tuning gives a meaning."""
    tokens = []
    for part in filter(None, HAN.split(_unstopped(text))):
        ids = tokenizer(MINILM).encode(part, add_special_tokens=False).ids
        tokens += [SPARE[crc32(part.encode()) % len(SPARE)]] if ids == [UNKNOWN] else ids
    return tokens or [SEP]
