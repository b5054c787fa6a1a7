"""Reads a text's layout: its headings, bullets, paragraphs and commands, with wrapped lines put together again.

A markdown parser would not do: prompts are seldom markdown, and their line breaks mean something.
"""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from kb_distill.text.language import ANY_FUNCTION_WORD
from kb_distill.text.markdown import OUR_OUTPUT

FENCE = re.compile(
    r"^[ \t]*(`{3,}+(?![^\n]*`)|~{3,}+)[^\n]*+\n?(.*?)(?:^[ \t]*\1[`~]*[ \t]*$|\Z)", re.DOTALL | re.MULTILINE
)
LINE_START = re.compile(
    r"(?P<other>[>|]|[-=*_]{3,}+$|\[\^\w+\]:)"
    r"|(?P<code>\$ )"
    r"|(?P<heading>#{1,6} +|(?=\*\*[^*]{1,60}[^*:]\*\*$))"
    r"|(?P<bullet>(?:[-*+•] |・)(?:\[[ xX]\] )?)"
    r"|(?P<step>\d{1,3}[.)] (?:\[[ xX]\] )?)"
)
OURS = re.compile(OUR_OUTPUT)
BOLD = re.compile(r"(`[^`]++`)|(?<![\w/])\*\*(?=[\w`\"])([^*]{1,300}+)\*\*")
FIELD = re.compile(r"\*\*[^*]{1,40}(?:\*\*:|:\*\*)|\w[\w ]{0,20}: ")
ENDS = tuple(".!?:。！？：")
# Few sentences end in one of these, and a line that starts with one in capitals starts a sentence.
JOINING_WORDS = ANY_FUNCTION_WORD | {"a", "to", "in", "unless", "before", "after", "except"}
# The joining words in which a sentence may end all the same.
LAST_WORDS = frozenset("it this that these those them there please off on all not is are do does you".split())
WRAPPED_LINE, NARROWEST_WRAP = 55, 30  # characters: a line that was probably wrapped, and one that may have been
BOLD_HEADING = 7  # the depth of a line in bold, below every level of #


class Block(NamedTuple):
    kind: Literal["heading", "bullet", "step", "prose", "code", "other"]
    text: str
    depth: int = 0  # a heading's level, or a line's indent


def blocks(text: str) -> list[Block]:
    found: list[Block] = []
    position = 0
    fences = FENCE.finditer(text) if "```" in text or "~~~" in text else ()  # the test is quicker than the pattern
    for fence in fences:
        found += _unwrapped(text[position : fence.start()])
        found.append(Block("code", fence[2].strip()))
        position = fence.end()
    return [*found, *_unwrapped(text[position:])]


def _unwrapped(text: str) -> Iterator[Block]:
    for paragraph in text.split("\n\n"):
        raw_lines = paragraph.split("\n")
        lines = [" ".join(raw.split()) for raw in raw_lines]
        width = max(map(len, lines))
        has_full_stop = paragraph.rstrip().endswith(ENDS)
        block = None
        carried: list[str] = []  # the wrapped lines that belong to the block
        before = ""
        for raw, line in zip(raw_lines, lines, strict=True):
            start = LINE_START.match(line)
            may_carry = block is not None and block.kind in ("prose", "bullet", "step") and not start
            if may_carry and _is_wrapped(before, line, width, has_full_stop):
                is_unspaced = "\u3000" <= before[-1] < "\uac00"  # Chinese and Japanese
                carried.append(line if is_unspaced else f" {line}")
            else:
                if block:
                    yield _finished(block, carried)
                block = _block(raw, line, start)
                carried = []
            before = line
        if block:
            yield _finished(block, carried)


def _block(raw: str, line: str, start: re.Match[str] | None) -> Block | None:
    indent = len(raw) - len(raw.lstrip())
    if not start:
        return Block("prose", line, indent) if line else None
    text = line[start.end() :]
    if start["heading"] is not None:
        return Block("heading", text, start[0].count("#") or BOLD_HEADING)
    if start["code"]:
        return Block("code", text)
    if start["other"]:
        return Block("other", line)
    return Block("bullet" if start["bullet"] else "step", text, indent)


def _finished(block: Block, carried: list[str]) -> Block:
    text = block.text + "".join(carried)
    if ("^c-" in text or "kb-" in text) and OURS.search(text):
        return Block("other", text)
    if "**" in text:
        text = BOLD.sub(lambda match: match[1] or match[2], text)
    return block._replace(text=text)


def _is_wrapped(before: str, line: str, width: int, has_full_stop: bool) -> bool:
    """Whether the line carries on the sentence of the line before."""
    if not line or before.endswith(ENDS) or FIELD.match(line):
        return False
    last_word = before.rpartition(" ")[2]
    first_word = line.partition(" ")[0]
    if before.endswith((",", "、", "，")) or (last_word in JOINING_WORDS and last_word not in LAST_WORDS):
        return True
    if line[0].islower():
        is_sentence = has_full_stop or (
            len(before) >= NARROWEST_WRAP and before.lstrip("-*•0123456789.) ")[:1].isupper()
        )
        return " " in before and (is_sentence or len(before) >= WRAPPED_LINE)
    next_word_would_not_fit = len(before) + len(first_word) >= width and len(before.encode()) >= NARROWEST_WRAP
    return next_word_would_not_fit and has_full_stop and first_word.lower() not in JOINING_WORDS
