"""The footnotes that give each bullet's sources."""

import re
from collections.abc import Container
from itertools import groupby
from typing import TypeVar

from kb_distill.records.claims import Claim, Statement
from kb_distill.records.notes import FileState
from kb_distill.text.dates import day
from kb_distill.text.keys import folded
from kb_distill.text.templating import macros
from kb_distill.vault.document import Block, Document, line_key

MAX_SOURCES = 3  # footnotes for one bullet
MAX_QUOTES = 3  # in one footnote
MAX_QUOTE_LENGTH = 240  # characters; `why` shows the whole
# A mark of bold at the edge of a word, so not in `src/**/*.py` or 2**8. A quote may hold only one of the pair.
BOLD = re.compile(r"(?P<code>`[^`]++`)|(?<![^\s(])\*\*(?=[\w`\"'\[])|(?<=[^\s/*])\*\*(?![^\s.,:;!?)])")
NUMBER = re.compile(r"[0-9]{1,8}")  # a longer label is a date or an id of the user's
T = TypeVar("T")


class Footnotes:
    """A note's footnotes. Ours are known by their text, since formatters renumber them."""

    def __init__(self, document: Document, shown: FileState, sources: dict[str, list[str]]) -> None:
        self.document = document
        self.sources = sources
        self.existing = document.footnotes
        self.wanted = {line_key(text): text for texts in sources.values() for text in texts}
        self.ours = {label for label, b in self.existing.items() if b.key in self.wanted or b.key in shown.generated}
        self.labels = {self.existing[label].key: label for label in sorted(self.ours)}
        self.new: list[str] = []
        number = max((int(label) for label in self.existing if NUMBER.fullmatch(label)), default=0)
        for key, text in self.wanted.items():
            if key not in self.labels and key not in shown.generated:  # else the user removed it
                number += 1
                self.labels[key] = str(number)
                self.new.append(f"[^{number}]: {text}")

    def of(self, claim_id: str) -> list[str]:
        keys = dict.fromkeys(map(line_key, self.sources[claim_id]))
        return [self.labels[key] for key in keys if key in self.labels]

    def marks(self, claim_id: str) -> str:
        return "".join(f"[^{label}]" for label in self.of(claim_id))

    def is_ours(self, label: str) -> bool:
        """A number with no footnote came along with a bullet from another note."""
        return label in self.ours or (label.isdecimal() and label not in self.existing)

    def unwanted(self, rewritten: Container[int]) -> list[Block]:
        """Not those that the user's own text cites. `rewritten` has the first lines of our bullets."""
        others = [block for block in self.document.blocks if not block.label and block.start not in rewritten]
        cited = {label for block in others for label in block.references}
        return [self.existing[label] for label in self.ours - cited if self.existing[label].key not in self.wanted]

    def appended_to(self, text: str) -> str:
        text = text.rstrip("\n") + "\n"
        if not self.new:
            return text
        gap = "" if text.removesuffix("\n").rpartition("\n")[2].startswith("[^") else "\n"
        return text + gap + "\n".join(self.new) + "\n"


def sources_of(claim: Claim, statements: list[Statement]) -> list[str]:
    """A footnote for each of the first and the latest occasions on which it was said."""
    return [source_line(claim, occasion) for occasion in _first_and_latest(occasions(statements), MAX_SOURCES)]


def occasions(statements: list[Statement]) -> list[list[Statement]]:
    """The quotes from one day of one conversation belong together, as a proposal and its acceptance do."""
    quoted = {statement.observation for statement in statements if statement.quoted}
    grouped: dict[object, list[Statement]] = {}
    for statement in statements:
        if statement.quoted:
            grouped.setdefault((statement.conversation, day(statement.ts)), []).append(statement)
        elif statement.observation not in quoted:
            grouped[statement.observation, statement.key] = [statement]
    return list(grouped.values())


def source_line(claim: Claim, occasion: list[Statement]) -> str:
    """Words that the bullet already shows are not quoted again."""
    said = []
    for _, turn in groupby(_first_and_latest(occasion, MAX_QUOTES), lambda s: (s.speaker, s.source == "manual")):
        spoken = list(turn)
        quotes = [_shown(statement.text) for statement in spoken if folded(statement.text) != folded(claim.text)]
        said.append((spoken[0], " … ".join(dict.fromkeys(quotes))))
    return str(macros("lines.md").source(occasion[0].ts, said))


def _first_and_latest(items: list[T], most: int) -> list[T]:
    if len(items) <= most:
        return items
    latest = most - 1
    return [items[0], *items[-latest:]]


def _shown(quote: str) -> str:
    plain = BOLD.sub(lambda found: found["code"] or "", quote)
    return plain if len(plain) <= MAX_QUOTE_LENGTH else plain[:MAX_QUOTE_LENGTH].rsplit(" ", 1)[0] + " …"
