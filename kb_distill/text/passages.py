"""Cuts an observation into passages (a paragraph or a bullet) and those into sentences."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kb_distill.text.controls import printable
from kb_distill.text.markdown import OUR_OUTPUT

MAX_PASSAGE = 480  # characters; about what the signal model reads at once
MAX_SENTENCE = 420
MOST_SENTENCES = 8
WRAPPED_LINE = 55  # a line this long that stops mid-sentence was wrapped by an editor or a terminal

CODE_BLOCK = re.compile(r"^[ \t]*(`{3,}+|~{3,}+).*?(?:^[ \t]*\1[`~]*[ \t]*$|\Z)", re.DOTALL | re.MULTILINE)
NOT_PROSE = re.compile(rf"^(?:[>|]|\$ |[-=*_]{{3,}}+$|\[\^\w+\]:)|{OUR_OUTPUT}")
HEADING = re.compile(r"#{1,6} +(.+)|\*\*([^*]{1,60})\*\*:?$")
BULLET = re.compile(r"(?:[-*+•]|\d{1,3}[.)])\s+(?:\[[ xX]\] )?")
LABEL = re.compile(r"\*\*([^*:`]{1,24})(?:\*\*:|:\*\*)\s*")
FIELD_NAMES = set(
    """what why where learned learnt lesson lessons note gotcha gotchas decision reason rationale result goal
    summary discovery finding fix cause context status next impact problem solution issue important rule how""".split()
) | {"root cause", "key insight", "next steps", "key finding", "key decision", "the fix"}
SENTENCE_END = re.compile(r"`[^`]{1,300}+`|[.!?]++[\"')”]?\s++|[。！？]++\s*+")  # code is matched only to be skipped
NO_END = ("e.g", "i.e", " vs", " cf", " incl", " approx", "z.B", " ")
CLAUSE_ENDS = ("; ", " — ", " - ", "；", ", ", "，", " ")


class Passage(NamedTuple):
    heading: str  # the section or field that it stands under
    sentences: tuple[str, ...]


def passages(content: str) -> list[Passage]:
    found: list[Passage] = []
    for heading, paragraph in _paragraphs(CODE_BLOCK.sub("", printable(content))):
        group: list[str] = []
        for sentence in sentences(paragraph):
            if group and (sum(map(len, group)) + len(sentence) > MAX_PASSAGE or len(group) == MOST_SENTENCES):
                found.append(Passage(heading, tuple(group)))
                group = []
            group.append(sentence)
        if group:
            found.append(Passage(heading, tuple(group)))
    return found


def sentences(paragraph: str) -> Iterator[str]:
    ends = [
        m.end()
        for m in SENTENCE_END.finditer(paragraph)
        if m[0][0] != "`" and not paragraph.endswith(NO_END, 0, m.start())
    ]
    for start, end in zip([0, *ends], [*ends, len(paragraph)], strict=True):
        while end - start > MAX_SENTENCE:
            cut = _clause_end(paragraph, start)
            yield paragraph[start:cut].strip()
            start = cut
        if sentence := paragraph[start:end].strip():
            yield sentence


def _clause_end(text: str, start: int) -> int:
    for mark in CLAUSE_ENDS:
        if (at := text.rfind(mark, start + MAX_SENTENCE // 4, start + MAX_SENTENCE)) > 0:
            return at + len(mark)
    return start + MAX_SENTENCE


def _paragraphs(text: str) -> Iterator[tuple[str, str]]:
    heading, in_list = "", False
    for line in _unwrapped(text):
        if NOT_PROSE.search(line):
            continue
        bullet = BULLET.match(line)
        if in_list and not bullet:
            heading = ""  # prose after a list is not more of the same
        in_list = bool(bullet)
        if title := HEADING.match(line):
            heading = title[1] or title[2]
            if len(heading) < 40:  # a longer one may be a rule in its own right
                continue
            line = heading
        elif bullet:
            line = line[bullet.end() :]
        if (label := LABEL.match(line)) and label[1].lower() in FIELD_NAMES:
            heading, line = label[1], line[label.end() :]
        yield heading[:40], _without_bold(line) if "**" in line else line
        if line.endswith(":"):
            heading = line[-40:]


def _unwrapped(text: str) -> Iterator[str]:
    lines: list[str] = []
    for raw in text.split("\n"):
        line = " ".join(raw.split())
        last = lines[-1] if lines else ""
        if not (line[:1].islower() and len(last) >= WRAPPED_LINE and last[-1] not in ".!?:" and " " in last):
            if last:
                yield " ".join(lines)
            lines = []
        lines.append(line)
    if lines[-1]:
        yield " ".join(lines)


def _without_bold(line: str) -> str:
    return re.sub(r"(`[^`]++`)|(?<![\w/])\*\*(?=[\w`\"])([^*]{1,300}+)\*\*", lambda match: match[1] or match[2], line)
