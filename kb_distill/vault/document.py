"""A markdown file, parsed only as far as needed to find our lines among the user's."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from typing import TYPE_CHECKING

from kb_distill.filters.redact import redact
from kb_distill.records.claims import Kind
from kb_distill.text.keys import digest
from kb_distill.text.markdown import unescaped

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

FRONT_MATTER = re.compile(r"\A\s*---[ \t]*\n(.*?\n)?(?:---|\.\.\.)[ \t]*(?:\n|\Z)", re.DOTALL)
CLAIM_ID = re.compile(r"(?:^|[ \t]|(?<=[\].]))\^(c-[0-9a-f]{10})\b", re.MULTILINE)
# Code and escaped characters are matched only to be passed over, here and in WITHDRAWN.
REFERENCE = re.compile(r"`[^`\n]++`|\\?\[\^(?P<label>[\w-]+)\\?\]|\\.")
# Struck out or commented out. The bound keeps a long line of unclosed marks from taking quadratic time.
WITHDRAWN = re.compile(r"`[^`]++`|\\.|(?P<withdrawn>~~.{1,2000}?~~|%%.{1,2000}?%%)")
FOOTNOTE = re.compile(r"\\?\[\^([\w-]+)\\?\]: *(.*)")
LINE_PREFIX = re.compile(r"(?:[ \t>]|[-*+][ \t]|\d{1,9}[.)][ \t])*+")
CHECKBOX = re.compile(r"\[ ?([^\]\s]?) ?\](?: +|$)")
NOT_A_CLAIM = re.compile(r"\[.?\](?: |$)|!?\[\[[^\]]*\]\]$|!?\[[^\]]*\]\([^)]*\)$|$")  # a task, a bare link, nothing
HISTORY = "history"
HISTORY_LINE = re.compile(r".* replaced \d{4}-\d\d-\d\d")
SECTIONS: dict[Kind, str] = {
    "preference": "Preferences",
    "decision": "Decisions",
    "discovery": "Discoveries",
    "workflow": "Workflows",
    "lesson": "Lessons",
}
KIND_OF_SECTION = {section.lower(): kind for kind, section in SECTIONS.items()}


@dataclass
class Block:
    """A heading, a paragraph, a list item's own text, or a footnote."""

    start: int
    end: int
    raw: str
    section: str = ""  # the heading above it, in lower case
    in_our_section: bool = True  # not under a heading of the user's own, such as "Open questions"
    heading: int = 0  # its level, if it is one
    label: str | None = None  # of a footnote
    item_end: int | None = None  # where its top-level list item ends, if it opens one
    id: str | None = None
    children: list["Block"] = field(default_factory=list)

    @property
    def prefix(self) -> str:
        return match[0] if (match := LINE_PREFIX.match(self.raw)) else ""

    @cached_property
    def own_text(self) -> str:
        """What it says, without list marker, footnote references, id, and whatever is struck or commented out."""
        body = re.sub(r"\n[ \t>]*", " ", CLAIM_ID.sub("", self.raw[len(self.prefix) :]))
        body = WITHDRAWN.sub(lambda match: "" if match["withdrawn"] else match[0], body)
        return redact(unescaped(REFERENCE.sub(lambda match: "" if match["label"] else match[0], body)))

    @property
    def text(self) -> str:
        """With what is nested under it, which is often an exception to its rule."""
        nested = "; ".join(filter(None, (child.own_text for child in self.children)))
        return f"{self.own_text} ({nested})" if nested else self.own_text

    @property
    def references(self) -> list[str]:
        return [match["label"] for match in REFERENCE.finditer(self.raw) if match["label"]]

    @cached_property
    def key(self) -> int:
        return line_key(self.raw)

    @property
    def is_claim(self) -> bool:
        body = self.raw[len(self.prefix) :]
        is_history = (self.section == HISTORY or body.startswith("~~")) and not self.id and HISTORY_LINE.match(body)
        if self.heading or self.label or is_history:
            return False
        return bool(self.own_text) and bool(self.id or (self.item_end and not NOT_A_CLAIM.match(body)))


@dataclass
class Document:
    lines: list[str]
    body_start: int
    blocks: list[Block] = field(default_factory=list)
    open_fence: bool = False

    @cached_property
    def bullets(self) -> list[Block]:
        return [block for block in self.blocks if block.is_claim]

    @property
    def footnotes(self) -> dict[str, Block]:
        return {block.label: block for block in self.blocks if block.label}

    @property
    def title(self) -> Block | None:
        return next((block for block in self.blocks if block.heading == 1), None)

    def is_customised(self, bullet: Block) -> bool:
        """The user has nested it, hung text under it, or made it something other than a bullet."""
        return not bullet.item_end or any(map(str.strip, self.lines[bullet.end : bullet.item_end]))


@lru_cache(maxsize=4096)  # redaction is slow, and a bullet is compared several times
def wording_key(text: str) -> int:
    """Equal for a text and for what `Block.text` reads back after we, or a formatter, have written it."""
    return digest("".join(redact(text).replace("`", "").replace("\\", "").split()))


def line_key(markdown: str) -> int:
    """Equal for a line that we wrote and for the same line reformatted, renumbered or with its links retargeted."""
    return digest(re.sub(r"^\\?\[\^[\w-]+\\?\]:|\]\([^)]*\)|[\W_]", "", markdown))


def line_numbers(blocks: Iterable[Block]) -> set[int]:
    return {n for block in blocks for n in range(block.start, block.end)}


def closing_of(front_matter: str) -> int:
    """Where its closing line starts."""
    return front_matter.rstrip("\n").rfind("\n") + 1


def heading_text(block: Block) -> str:
    return unescaped(block.raw.split("\n")[0].strip().lstrip("#"))


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").disable(["inline", "text_join", "reference"])


def parse(text: str) -> Document:
    front = FRONT_MATTER.match(text)
    body_start = front[0].rstrip("\n").count("\n") + 1 if front else 0
    document = Document(text.split("\n"), body_start)
    footnotes = _footnotes(document)
    hidden = set(range(body_start)) | line_numbers(footnotes)
    visible = ["" if n in hidden else line for n, line in enumerate(document.lines)]
    tokens = _parser().parse("\n".join(visible))
    for index, token in enumerate(tokens):
        start, end = token.map or (0, 0)
        if token.type == "heading_open":
            document.blocks.append(Block(start, end, "\n".join(document.lines[start:end]), heading=int(token.tag[1])))
        elif token.type == "paragraph_open":
            before = tokens[index - 1]
            item_end = None
            if before.type == "list_item_open" and before.level == 1 and before.map:
                item_end = max(n + 1 for n in range(*before.map) if visible[n].strip())
            document.blocks += _paragraph(document.lines, start, end, item_end)
        elif token.type == "fence":
            footnotes = [block for block in footnotes if not start < block.start < end]
            is_closed = end - start >= 2 and token.markup in document.lines[end - 1]
            if not is_closed:
                document.open_fence = True
    document.blocks = sorted(document.blocks + footnotes, key=lambda block: block.start)
    _place(document)
    return document


def _place(document: Document) -> None:
    """Tells each block which heading it is under, and each list item what is nested in it."""
    section = ""
    ours = True
    item = None
    for block in document.blocks:
        if block.item_end:
            item = block
        elif item and block.start < (item.item_end or 0) and not block.id and block.raw[:1].isspace():
            item.children.append(block)
        if block.heading:
            section = heading_text(block).lower()
            ours = section in KIND_OF_SECTION or section == HISTORY or (block.heading == 1 and block is document.title)
        block.section = section
        block.in_our_section = ours


def _paragraph(lines: list[str], start: int, end: int, item_end: int | None) -> list[Block]:
    """A claim ends at the line with its id, even if the user went on typing right below it."""
    blocks = []
    for n in range(start, end):
        found = CLAIM_ID.search(lines[n])
        if found or n == end - 1:
            raw = "\n".join(lines[start : n + 1])
            blocks.append(Block(start, n + 1, raw, item_end=item_end, id=found[1] if found else None))
            start = n + 1
            item_end = None
    return blocks


def _footnotes(document: Document) -> list[Block]:
    blocks: list[Block] = []
    for n, line in enumerate(document.lines[document.body_start :], document.body_start):
        if found := FOOTNOTE.match(line):
            blocks.append(Block(n, n + 1, line, label=found[1]))
        elif blocks and blocks[-1].end == n and line[:1] in (" ", "\t") and line.strip():
            blocks[-1].end += 1
            blocks[-1].raw += f"\n{line}"
    return blocks
