"""Adds to and takes from a JSON text, leaving every other byte as it is. `remove` exactly reverses `append`."""

import json
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

Key = str | int
SEPARATORS = re.compile(r"[\s\ufeff,:]*")
INDENT = "  "


class Member(NamedTuple):
    key: Key
    start: int  # of its name, if it has one
    value: int  # where its value starts
    end: int


def append(text: str, path: Sequence[Key], name: str | None, value: Any) -> str:
    """Puts a value last in the object at `path`, or in the array there if it has no name."""
    opening = _find(text, path)
    members = _members(text, opening)
    newline = "\r\n" if "\r\n" in text else "\n"
    if members:
        gap = text[opening + 1 : members[0].start]
        at = members[-1].end
        before = f",{gap}"
        after = ""
    else:
        closing_gap = newline + _margin(text, opening)
        gap = closing_gap + INDENT
        at = opening + 1
        before = gap
        after = closing_gap
    if "\n" in gap:
        written = json.dumps(value, indent=INDENT).replace("\n", newline + gap.rpartition("\n")[2])
    else:
        written = json.dumps(value)
    label = "" if name is None else f"{json.dumps(name)}: "
    return text[:at] + before + label + written + after + text[at:]


def remove(text: str, path: Sequence[Key]) -> str:
    opening = _find(text, path[:-1])
    members = _members(text, opening)
    index = [member.key for member in members].index(path[-1])
    if index > 0:
        return text[: members[index - 1].end] + text[members[index].end :]
    if len(members) > 1:
        return text[: members[0].start] + text[members[1].start :]
    return text[: opening + 1] + re.sub(r"\A\r?\n" + _margin(text, opening), "", text[members[0].end :])


def _find(text: str, path: Sequence[Key]) -> int:
    position = _skip(text, 0)
    for key in path:
        position = {member.key: member.value for member in _members(text, position)}[key]
    return position


def _members(text: str, opening: int) -> list[Member]:
    decode = json.JSONDecoder().raw_decode
    members: list[Member] = []
    start = _skip(text, opening + 1)
    while text[start] not in "]}":
        key: Key = len(members)
        value = start
        if text[opening] == "{":
            key, after_name = decode(text, start)
            value = _skip(text, after_name)
        _, end = decode(text, value)
        members.append(Member(key=key, start=start, value=value, end=end))
        start = _skip(text, end)
    return members


def _skip(text: str, position: int) -> int:
    skipped = SEPARATORS.match(text, position)
    return skipped.end() if skipped else position


def _margin(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip(" \t"))]
