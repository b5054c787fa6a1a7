"""The cells under a credential's name, in a markdown table or in comma-separated lines."""

import re
from collections.abc import Iterator

from kb_distill.filters.secrets.names import Name
from kb_distill.filters.secrets.spans import Span
from kb_distill.filters.secrets.values import looks_generated, looks_like_password
from kb_distill.filters.secrets.words import describes

REST_OF_MARKDOWN_HEAD = re.compile(r"[* ]{0,80}+\|[^\n]{0,300}+\n[ |:-]{3,400}+\n")
REST_OF_CSV_HEAD = re.compile(r"(?:,\w{1,40}+){0,20}+\n")
LINE = re.compile(r"([^\n]{1,1000}+)\n?")
MOST_ROWS = 200


def by_column(text: str, name: Name) -> Iterator[Span]:
    separator, head = "|", REST_OF_MARKDOWN_HEAD.match(text, name.end)
    if not head:
        separator, head = ",", REST_OF_CSV_HEAD.match(text, name.end)
    if not head:
        return
    lead = text[max(0, name.start - 300) : name.start].rpartition("\n")[2]
    column, width = lead.count(separator), (lead + head[0].partition("\n")[0]).count(separator)
    if separator == "," and (not width or " " in lead):
        return
    position = head.end()
    for _ in range(MOST_ROWS):
        row = LINE.match(text, position)
        if not row or row[1].count(separator) != width:
            break
        cells = row[1].split(separator)
        value = cells[column].strip(' `*"')
        if value.lower() == text[name.start : name.end].lower():
            break  # the next table
        if _is_secret(value, name):
            start = text.index(value, position + len(separator.join(cells[:column])))
            yield start, start + len(value)
        position = row.end()


def _is_secret(value: str, name: Name) -> bool:
    if " " in value:
        return False
    if name.sort != "password":
        return looks_generated(value)
    return looks_like_password(value) or (
        value.isascii() and value.isalnum() and len(value) > 3 and not describes(value)
    )
