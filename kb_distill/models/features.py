"""What the signal model sees of a passage: hashed n-grams and form for its first stage, tokens for its second."""

import re
from itertools import pairwise
from zlib import crc32

from kb_distill.models.runtime import MAX_TOKENS, tokenizer
from kb_distill.settings import MINILM
from kb_distill.text.passages import Passage
from kb_distill.text.terms import CJK

BUCKETS = 2**18
PIECE = re.compile(rf"[{CJK}]|[^\W{CJK}]+(?:['./-][^\W{CJK}]+)*|[^\w\s]")
CODE_SPAN = re.compile(r"`[^`]{1,300}+`")
CLS, SEP = 101, 102  # MiniLM's tokens


def _pieces(sentence: str) -> list[str]:
    """Lower-case words, with code and numbers reduced to their kind: form matters here, not subject."""
    found = PIECE.findall(CODE_SPAN.sub("a_b", sentence).lower())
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
    encode = tokenizer(MINILM).encode
    tokens = [CLS, *encode(f"{source} {passage.heading}", add_special_tokens=False).ids[:10], SEP]
    room = (MAX_TOKENS - len(tokens) - 1) // len(passage.sentences)
    parts = [encode(sentence, add_special_tokens=False).ids or [SEP] for sentence in passage.sentences]
    if len(tokens) + sum(map(len, parts)) >= MAX_TOKENS:
        parts = [part[:room] for part in parts]
    spans = []
    for part in parts:
        spans.append(slice(len(tokens), len(tokens) + len(part)))
        tokens += part
    return [*tokens, SEP], spans
