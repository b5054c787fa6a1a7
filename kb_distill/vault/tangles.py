"""Makes one readable file of two versions that git has merged, by union or with conflict markers."""

import re
from collections.abc import Callable
from typing import NamedTuple

from kb_distill.records.notes import FileState
from kb_distill.text.markdown import property_key, unescaped
from kb_distill.vault.document import CLAIM_ID, FRONT_MATTER, line_key
from kb_distill.vault.versions import PROPERTY, STAMP, generated_in, stamps_in

CONFLICT_MARKER = re.compile(r"^(?:<{7,}|>{7,})(?: |$)", re.MULTILINE)
OUR_PROPERTY = re.compile(rf"(?:id|project|tags|updated|generated|{PROPERTY}): ")
STRUCTURE = re.compile(r"---$|#{1,2} |[-*+] ")  # keeping both sides of these loses nothing and garbles nothing


class Conflict(NamedTuple):
    width: int  # of its markers, which git makes longer for a renamed file
    sides: list[list[str]]


def is_tangled(text: str) -> bool:
    return len(stamps_in(text)) > 1 or bool(CONFLICT_MARKER.search(text))


def untangled_note(text: str, bases: list[FileState]) -> str:
    """Our summary, history, links and footnotes are left out, since they are written afresh."""
    generated = generated_in(bases)
    titles = {base.title for base in bases}
    lines = untangled(text, lambda line: line_key(line) in generated).split("\n")
    kept: list[str] = []
    has_title = just_dropped = False
    for line in lines:
        is_title = line.startswith("# ")
        repeats_title = is_title and has_title and property_key(unescaped(line[2:])) in titles
        if repeats_title or (line.strip() and line_key(line) in generated):
            just_dropped = True
        elif line or not (just_dropped and kept[-1:] == [""]):  # a dropped line leaves no double gap
            kept.append(line)
            has_title = has_title or is_title
            just_dropped = False
    return "\n".join(kept)


def untangled(text: str, is_generated: Callable[[str], bool]) -> str:
    """Raises ValueError where the user's own lines conflict, which only they can settle."""

    def is_ours(line: str) -> bool:
        return bool(OUR_PROPERTY.match(line) or STRUCTURE.match(line) or CLAIM_ID.search(line) or is_generated(line))

    return _with_one_front_matter("\n".join(_without_markers(text.split("\n"), is_ours)))


def _without_markers(lines: list[str], is_ours: Callable[[str], bool]) -> list[str]:
    """After two pulls with no run between them, one conflict may hold another."""
    kept: list[str] = []
    conflicts: list[Conflict] = []
    for line in lines:
        marker = line.partition(" ")[0]
        width = conflicts[-1].width if conflicts else 0
        if CONFLICT_MARKER.match(line) and marker[0] == "<":
            conflicts.append(Conflict(width=len(marker), sides=[[]]))
            continue
        if conflicts and marker in ("|" * width, "=" * width):
            conflicts[-1].sides.append([])
            continue
        settled = [line]
        if conflicts and marker == ">" * width:
            sides = conflicts.pop().sides
            settled = _both_sides(sides[0], sides[-1], is_ours)  # between them may stand their common ancestor
        if conflicts:
            conflicts[-1].sides[-1].extend(settled)
        else:
            kept.extend(settled)
    if conflicts or any(map(CONFLICT_MARKER.match, kept)):
        raise ValueError("it has conflict markers")
    return kept


def _both_sides(first: list[str], second: list[str], is_ours: Callable[[str], bool]) -> list[str]:
    """The user's own lines are safe only if one side has all of them."""
    theirs_first = {line for line in first if line.strip() and not is_ours(line)}
    theirs_second = {line for line in second if line.strip() and not is_ours(line)}
    has_ours = any(not line.strip() or is_ours(line) for line in first + second)
    if not has_ours or (theirs_first - theirs_second and theirs_second - theirs_first):
        raise ValueError("it has conflict markers around your own text")
    return first + [line for line in second if line not in theirs_first]


def _with_one_front_matter(text: str) -> str:
    """If the conflict ran on past the front matter, the second version's rest of it is in the body."""
    if not (front := FRONT_MATTER.match(text)):
        return text
    properties = (front[1] or "").splitlines()
    body = text[front.end() :].split("\n")
    stamp = next((n for n, line in enumerate(body) if STAMP.match(f"{line}\n")), None)
    if stamp is not None and "---" in body[stamp:]:
        start, end = stamp, body.index("---", stamp)
        while start and OUR_PROPERTY.match(body[start - 1]):
            start -= 1
        properties += [line for line in body[start:end] if line not in properties]
        body[start : end + 1] = [""]
    named: set[str] = set()
    unique = []
    for line in properties:
        name = OUR_PROPERTY.match(line)
        if not name or name[0] not in named:
            unique.append(line)
        if name:
            named.add(name[0])
    return "\n".join(["---", *unique, "---", *body])
