"""Reads the examples in `logs/` and `facts/`. LABELS.md describes both formats."""

import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

from kb_distill.records.claims import KINDS
from kb_distill.text.passages import Passage, passages
from kb_distill.text.wording import without_header

HERE = Path(__file__).parent
MARK = re.compile(r"«([pdfwl?]):(.*?)»", re.DOTALL)
KIND_OF_MARK = dict(zip("pdfwl", range(len(KINDS)), strict=True))
DOUBTFUL = 0.45  # the target for a `?`
REATTRIBUTED = 0.5
HELD_OUT = 8  # one author in so many


class Label(NamedTuple):
    signal: float
    kind: int  # -1 if it has none
    continues: bool


class Example(NamedTuple):
    author: str
    style: str  # the file's prefix
    entry: int  # shared by the passages of one observation
    source: str
    passage: Passage
    labels: list[Label]


class Wording(NamedTuple):
    project: str
    subject: str
    family: int  # shared by a fact and its replacements
    version: int  # 0 for the first fact of the family; -1 for noise
    mark: str
    question: str
    source: str
    text: str


def is_held_out(author: str) -> bool:
    return crc32(author.encode()) % HELD_OUT == 0


def _lines(folder: str) -> Iterator[tuple[str, str]]:
    """Each line with its author: the file's prefix, a slash and the name."""
    for path in sorted((HERE / folder).glob("*.txt")):
        author = ""
        for line in path.read_text("utf-8").splitlines():
            if line.startswith("# "):
                author = f"{path.stem.partition('-')[0]}/{line[2:].partition(':')[0]}"
            elif line.strip():
                yield author, line


def wordings() -> list[Wording]:
    found, subject, family, version, mark, question = [], "", 0, 0, "", ""
    for project, line in _lines("facts"):
        head, _, text = line.partition("|")
        if line.startswith("## "):
            subject = line[3:]
        elif head[0] in "=>":
            family, version = (family + 1, 0) if head[0] == "=" else (family, version + 1)
            mark, question = head[-1], text
        else:
            noise = head.startswith("-")
            found.append(
                Wording(project, subject, family, -1 if noise else version, mark, question, head.lstrip("-"), text)
            )
    return found


def marked_entries() -> Iterator[tuple[str, str, str]]:
    """Author, source and marked text of every observation, from both folders."""
    for author, line in _lines("logs"):
        source, _, text = line.partition("|")
        yield author, source, text.replace("\\n", "\n")
    for item in wordings():
        if item.version >= 0 and crc32(item.text.encode()) % 2:
            continue  # half of them: they are nearly all signal, and would swamp the logs
        yield item.project, item.source, item.text if item.version < 0 else f"«{item.mark}:{item.text}»"


def examples() -> list[Example]:
    found = []
    for entry, (author, source, marked) in enumerate(marked_entries()):
        spans, text = [(mark, _letters(span)) for mark, span in MARK.findall(marked)], MARK.sub(r"\2", marked)
        cut = passages(without_header(text) if source == "tool" else text)
        found += [Example(author, author.partition("/")[0], entry, source, part, _labels(part, spans)) for part in cut]
    return found


def reattributed(items: list[Example], seed: int) -> list[Example]:
    """Some get another source, so that a model learns what is said rather than who usually writes like that."""
    chance = random.Random(seed)
    return [
        item._replace(source=chance.choice(["prompt", "turn", "manual"])) if chance.random() < REATTRIBUTED else item
        for item in items
    ]


def _labels(passage: Passage, spans: list[tuple[str, str]]) -> list[Label]:
    labels, before = [], None
    for sentence in map(_letters, passage.sentences):
        inside = next((n for n, (_, span) in enumerate(spans) if _overlaps(sentence, span)), None)
        mark = "" if inside is None else spans[inside][0]
        signal = DOUBTFUL if mark == "?" else float(bool(mark))
        labels.append(Label(signal, KIND_OF_MARK.get(mark, -1), inside is not None and inside == before))
        before = inside
    return labels


def _overlaps(sentence: str, span: str) -> bool:
    return len(sentence.encode()) > 8 and (
        sentence in span or span in sentence or span[:25] in sentence or span[-25:] in sentence
    )


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text.lower())
