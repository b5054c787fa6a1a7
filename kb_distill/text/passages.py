"""Cuts an observation into passages (a paragraph or a bullet) of whole sentences, each with whatever scopes it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kb_distill.text import cues
from kb_distill.text.blocks import Block, blocks
from kb_distill.text.controls import printable
from kb_distill.text.language import language
from kb_distill.text.scopes import declares_rules, limits, sets_aside
from kb_distill.text.sentences import sentences

MAX_PASSAGE = 480  # characters; about what the signal model reads at once
MOST_SENTENCES = 8
MAX_SENTENCE = 600  # characters; a longer one is cut into clauses
MAX_JOINED = 300  # characters of a lead-in with its command or its short items
SHORT_HEADING = 40  # characters; a longer one may be a rule in its own right
MOST_ITEMS = 20
SHORT_ITEM = 3  # words; such an item is no sentence
ABOVE_LISTS = -1  # the depth of a lead-in that is no list item, so that every item lies under it
COLONS = (":", "：")
LIST_ITEMS = ("bullet", "step")
LABEL = re.compile(r"([^:`]{1,24}): (?=\S)")
BARE_COMMAND = re.compile(r"`[^`]++`\.?$|(?:[a-z][\w.-]*+|[.~]?/\S++|[A-Z_]+=\S++)(?: \S++){0,12}(?<![.!?:])$")
CLAUSE_ENDS = ("; ", " — ", " - ", "；", ", ", "，", " ")


class Passage(NamedTuple):
    heading: str  # the section, lead-in or field that it stands directly under
    sentences: tuple[str, ...]
    scope: str = ""  # the headings and lead-ins without which it would say something else
    whole: bool = True  # if not, it is a piece of a sentence too long for any claim
    is_rule: bool = False  # it is listed under words that declare a set of standing rules

    def scoped(self, text: str) -> str:
        return f"{self.scope}: {text}" if self.scope else text


class _Lead(NamedTuple):
    """A heading, or a sentence that ends in a colon."""

    text: str
    depth: int
    declares_rules: bool = False


def passages(content: str) -> list[Passage]:
    text = printable(content)
    return list(_passages(blocks(text), language(text)))


def _passages(found: list[Block], written_in: str) -> Iterator[Passage]:
    headings: list[_Lead] = []
    lead_ins: list[_Lead] = []
    number = 0
    while number < len(found):
        block = found[number]
        before = found[number - 1] if number else block
        number += 1
        if block.kind in ("code", "other"):
            continue
        lead_ins = _still_leading(lead_ins, block, before)
        if block.kind == "heading":
            headings = [heading for heading in headings if heading.depth < block.depth]
        said = sentences(block.text, written_in)
        if not said:
            continue
        leads = [lead.text for lead in headings + lead_ins]
        is_rule = block.kind in LIST_ITEMS and any(lead.declares_rules for lead in headings + lead_ins)
        last = said[-1]
        if introduction := _introduction_of_rules(said, block, found[number : number + 1]):
            text = last.rstrip(":： .") if last.endswith(COLONS) else ""
            lead_ins.append(_Lead(text, ABOVE_LISTS, declares_rules=True))
            said = said[: -len(introduction)]
        elif (completed := _completed(last, found, number)) and block.kind != "heading":
            said[-1], number = completed
        elif block.kind == "heading":
            headings.append(_Lead(block.text.rstrip(":： "), block.depth, declares_rules(block.text)))
            if len(block.text) < SHORT_HEADING:
                continue
        elif _leads_in(block, found[number : number + 1]):
            lead_ins.append(_Lead(last.rstrip(":： ."), block.depth if block.kind in LIST_ITEMS else ABOVE_LISTS))
            if len(last) < SHORT_HEADING:
                said.pop()
        yield from (passage._replace(is_rule=True) if is_rule else passage for passage in _in_groups(said, leads))


def _still_leading(lead_ins: list[_Lead], block: Block, before: Block) -> list[_Lead]:
    """A lead-in holds for the list under it, or for the one paragraph that follows it."""
    if block.kind in LIST_ITEMS or (block.kind == "prose" and block.depth > 0):
        return [lead for lead in lead_ins if lead.depth < block.depth]
    if block.kind == "prose" and before.text.endswith(COLONS) and not block.text.endswith(COLONS):
        return lead_ins[-1:]
    return []


def _introduction_of_rules(said: list[str], block: Block, following: list[Block]) -> list[str]:
    """The last sentence above a list, or the last two as in "These are my rules. Stick to them."."""
    if block.kind != "prose" or not following or following[0].kind not in LIST_ITEMS:
        return []
    last = said[-1].lower()
    introduction = said[-2:] if cues.FOLLOWING.search(last) and not cues.RULES.search(last) else said[-1:]
    return introduction if declares_rules(" ".join(introduction)) else []


def _leads_in(block: Block, following: list[Block]) -> bool:
    if not following or following[0].kind not in ("prose", *LIST_ITEMS):
        return False
    if block.text.endswith(COLONS):
        return True
    is_title = len(block.text) < SHORT_HEADING and block.text[-1] not in ".!?。"
    return is_title and following[0].kind in LIST_ITEMS and (block.kind == "prose" or following[0].depth > block.depth)


def _completed(sentence: str, found: list[Block], start: int) -> tuple[str, int] | None:
    """The sentence with the command, steps or short items that finish it, and the number of the block after them."""
    if start == len(found) or sentence.endswith((".", "!", "?", "。")):
        return None
    first = found[start]
    end = start + 1
    if first.kind == "code":
        commands = [line.strip().removeprefix("$ ") for line in first.text.replace("\\\n", " ").split("\n")]
        items = [f"`{' '.join(command.split())}`" for command in commands if command and not command.startswith("#")]
        if "`" in first.text:
            return None
    elif not sentence.endswith(COLONS):
        return None
    elif first.kind == "prose" and BARE_COMMAND.match(first.text):
        items = [first.text]
    else:
        while end < len(found) and found[end].kind == first.kind and end - start <= MOST_ITEMS:
            end += 1
        items = [item.text.rstrip(".;,") for item in found[start:end]]
        are_short = all(item.count(" ") < SHORT_ITEM and len(item.encode()) < SHORT_HEADING for item in items)
        is_procedure = first.kind == "step" and limits(sentence) and not sets_aside(sentence)
        if first.kind not in LIST_ITEMS or len(items) > MOST_ITEMS or not (are_short or is_procedure):
            return None
    joined = f"{sentence} {'; '.join(items)}"
    return (joined, end) if items and len(joined) <= MAX_JOINED else None


def _in_groups(said: list[str], leads: list[str]) -> Iterator[Passage]:
    heading = leads[-1][-SHORT_HEADING:] if leads else ""
    scope = _scope(leads)
    if said and (label := LABEL.match(said[0])) and not limits(label[1]):
        heading = label[1]
        said[0] = said[0][label.end() :]
    group: list[str] = []
    for sentence in said:
        if group and (sum(map(len, group)) + len(sentence) > MAX_PASSAGE or len(group) == MOST_SENTENCES):
            yield Passage(heading, tuple(group), scope)
            group = []
        if len(sentence) > MAX_SENTENCE:
            yield from (Passage(heading, (clause,), scope, whole=False) for clause in _clauses(sentence))
        else:
            group.append(sentence)
    if group:
        yield Passage(heading, tuple(group), scope)


def _scope(leads: list[str]) -> str:
    """The innermost that limits the text, after any outer one that sets it aside."""
    limiting = [lead[-MAX_JOINED:] for lead in leads if limits(lead)]
    return ": ".join([*filter(sets_aside, limiting[:-1]), *limiting[-1:]])


def _clauses(sentence: str) -> Iterator[str]:
    start = 0
    while len(sentence) - start > MAX_PASSAGE:
        earliest, latest = start + MAX_PASSAGE // 4, start + MAX_PASSAGE
        ends = (at + len(mark) for mark in CLAUSE_ENDS if (at := sentence.rfind(mark, earliest, latest)) > 0)
        end = next(ends, latest)
        yield sentence[start:end].strip()
        start = end
    if rest := sentence[start:].strip():
        yield rest
