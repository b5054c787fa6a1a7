"""Values that were redacted or forgotten before, found again by their fingerprints."""

import re
from collections import defaultdict
from collections.abc import Iterable
from string import ascii_lowercase, digits
from zlib import crc32

from kb_distill.filters.secrets.spans import Span, lowered, masked
from kb_distill.records.secrets import Fingerprint
from kb_distill.text.keys import digest

WORD = re.compile(r"[a-z0-9]+|[^\W_]")  # beyond ASCII each letter counts as one, as some scripts have no spaces
LETTER_BEYOND_ASCII = re.compile(r"[^\x00-\x7f\W]")
ONLY_WORDS = bytes(byte if chr(byte) in ascii_lowercase + digits else ord(" ") for byte in range(256))


def _words_in(lower: str) -> set[str]:
    """What `WORD` finds, several times as fast. Every stored text comes here."""
    words = set(lower.encode("ascii", "replace").translate(ONLY_WORDS).decode().split())
    return words if lower.isascii() else words.union(LETTER_BEYOND_ASCII.findall(lower))


def _anchor(word: str) -> int:
    """A quick hash by which a value's longest word is found. At 16 bits it does not give the word away."""
    return crc32(word.encode()) & 0xFFFF


def fingerprint(value: str) -> Fingerprint | None:
    value = lowered(value).rstrip("!.")  # a last mark may belong to the sentence, not the password
    longest = max(WORD.finditer(value), key=lambda word: len(word[0]), default=None)
    if not longest:
        return None
    return Fingerprint(digest=digest(value), length=len(value), anchor=_anchor(longest[0]), offset=longest.start())


class Known:
    def __init__(self, fingerprints: Iterable[Fingerprint]) -> None:
        self.digests: set[int] = set()
        self.by_anchor: defaultdict[int, set[tuple[int, int]]] = defaultdict(set)  # offsets and lengths
        for known in fingerprints:
            self.digests.add(known.digest)
            self.by_anchor[known.anchor].add((known.offset, known.length))
        self.seen: set[str] = set()
        self.anchors: set[str] = set()  # those of the words seen that may belong to a known value

    def find(self, text: str) -> list[Span]:
        if not self.by_anchor:
            return []
        lower = lowered(text)
        words = _words_in(lower)
        for new in words - self.seen:
            self.seen.add(new)
            if _anchor(new) in self.by_anchor:
                self.anchors.add(new)
        if self.anchors.isdisjoint(words):
            return []
        spans = []
        for word in WORD.finditer(lower):
            if word[0] not in self.anchors:
                continue
            for offset, length in self.by_anchor[_anchor(word[0])]:
                start = word.start() - offset
                if start >= 0 and digest(lower[start : start + length]) in self.digests:
                    spans.append((start, start + length))
        return spans

    def mask(self, text: str) -> str:
        return masked(text, self.find(text))
