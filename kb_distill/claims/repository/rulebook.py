"""What a project's CLAUDE.md and AGENTS.md say, sentence by sentence. The brief imports this, so it stays light."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from kb_distill.ledger import upkeep
from kb_distill.ledger.database import Ledger
from kb_distill.records.claims import Claim
from kb_distill.text.keys import text_key

BEGIN, END = "<!-- kb-distill:begin -->", "<!-- kb-distill:end -->"  # around the brief that `context --rules` keeps
FILES = ("CLAUDE.md", "AGENTS.md", ".claude/CLAUDE.md", "CLAUDE.local.md", "AGENTS.override.md")
LONGEST_FILE = 200_000  # characters; Codex itself stops reading at 32 KiB
HIDDEN = {BEGIN: END, "<!--": "-->", "```": "```", "~~~": "~~~"}  # what opens a stretch that is no rule, and closes it
LIST_MARK = re.compile(r"(?:[-*+>]|\d{1,3}[.)])\s+(?:\[.\] )?")
# The items under such a heading or lead-in mean the opposite of what they say.
REVERSING = re.compile(r"(?i)\b(?:don['’]?ts?|not|never|avoid|bad|forbidden|deprecated|anti-?patterns?)\b")


class Rule(NamedTuple):
    text: str
    file: Path
    line: int


def read_rules(folder: Path) -> dict[int, Rule]:
    """By the key of its text: each list item and paragraph, and each of their sentences."""
    rules: dict[int, Rule] = {}
    for name in FILES:
        for line, paragraph in _paragraphs(_text_of(folder / name)):
            for text in (paragraph, *re.split(r"(?<=[.!?。])\s+", paragraph)):
                rules.setdefault(text_key(text), Rule(text, folder / name, line))
    return rules


class Rulebook:
    """The rules as they are now. A match from last night counts only while its line is still there."""

    def __init__(self, db: Ledger, project: str, folder: Path) -> None:
        self.rules = read_rules(folder)
        matches = [match for match in upkeep.matches(db, project) if match.line in self.rules]
        self.said = {match.claim for match in matches if not match.contradicts}
        self.contradicted = {match.claim: self.rules[match.line] for match in matches if match.contradicts}

    def says(self, claim: Claim) -> bool:
        return claim.id in self.said or text_key(claim.text) in self.rules


def _text_of(path: Path) -> str:
    try:
        if not path.is_file():
            return ""
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return file.read(LONGEST_FILE)
    except OSError:
        return ""


def _paragraphs(markdown: str) -> list[tuple[int, str]]:
    """Each with the number of its first line. A markdown parser would take longer to import than the brief to make."""
    found: list[tuple[int, list[str]]] = []
    goes_on = is_reversed = False
    for number, line in _visible_lines(markdown):
        mark = LIST_MARK.match(line)
        is_heading = line.startswith("#") or (line.rstrip("*").endswith(":") and not mark)
        if is_heading:
            is_reversed = bool(REVERSING.search(line))
        if is_heading or not line or (is_reversed and not REVERSING.search(line)):
            goes_on = False
        elif goes_on and not mark:
            found[-1][1].append(line)
        else:
            found.append((number, [line[mark.end() :] if mark else line]))
            goes_on = True
    return [(number, " ".join(lines)) for number, lines in found]


def _visible_lines(markdown: str) -> Iterator[tuple[int, str]]:
    """Our own block, comments and code come as empty lines."""
    closing = None
    for number, line in enumerate(map(str.strip, markdown.split("\n")), 1):
        opening = None if closing else next((mark for mark in HIDDEN if line.startswith(mark)), None)
        if not closing and not opening:
            yield number, line
            continue
        if opening:
            closing = HIDDEN[opening]
        if closing and closing in line.removeprefix(opening or ""):
            closing = None
        yield number, ""
