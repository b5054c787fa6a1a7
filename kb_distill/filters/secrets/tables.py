"""The cells under a credential's name, in a markdown table, in comma-separated lines or in aligned columns."""

import re
from collections.abc import Iterator

from kb_distill.filters.secrets.names import Name
from kb_distill.filters.secrets.spans import Span
from kb_distill.filters.secrets.values import Position, judged

# What a cell is, and what may follow the name in the head of such a table.
LAYOUTS = [
    (r"[^|]+", r"[* ]{0,80}+\|[^\n]{0,300}+\n(?:[ |:+-]{3,400}+\n)"),
    (r"[^,;\t]+", r"(?:[,;\t]\w{1,40}+){0,20}+\n"),
    (r"\S+(?: \S+)*", r"(?: {2,80}+\w{1,40}+){0,20}+\n(?:[ -]{3,400}+\n)?"),
]
LINE = re.compile(r"([^\n]{1,1000}+)\n?")
MOST_ROWS = 200


def by_column(text: str, name: Name) -> Iterator[Span]:
    for cell, rest_of_head in LAYOUTS:
        if head := re.compile(rest_of_head).match(text, name.end):
            yield from _column(text, name, re.compile(cell), head.end())


def _column(text: str, name: Name, cell: re.Pattern[str], position: int) -> Iterator[Span]:
    lead = text[max(0, name.start - 300) : name.start].rpartition("\n")[2]
    titles = cell.findall(text, name.start - len(lead), text.index("\n", name.end))
    column = len(cell.findall(text, name.start - len(lead), name.end)) - 1
    if len(titles) < 2 or len(titles[column].split()) > 2:  # a sentence, not a table
        return
    for _ in range(MOST_ROWS):
        row = LINE.match(text, position)
        cells = list(cell.finditer(text, *row.span(1))) if row else []
        if not row or len(cells) != len(titles) or cells[column][0] == titles[column]:
            break
        value = cells[column][0].strip(' `*"')
        if " " not in value:
            start = text.index(value, cells[column].start())
            yield from judged(text, (start, start + len(value)), name.sort, Position.STATED, name.language)
        position = row.end()
