"""Tells the words that a person typed in a prompt from the text that they pasted into it."""

import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import groupby
from typing import Literal, NamedTuple

from kb_distill.text import remarks
from kb_distill.text.pastes import FINDERS, Span

MARKER = re.compile(
    r"(?:<image name=\[Image #\d+\]>|</image>|\[(?:Image(?: #\d|: )|Pasted [Tt]ext #\d|Pasted Content \d"
    r"|\.\.\.Truncated text #\d)[^\[\]\n]{0,300}+\]) ?"
)
PASTE_TAG = re.compile(
    r"<(pasted[_-]\w++|documents?|document_content|article|e?mail|page|webpage|attachment|file|quote|blockquote"
    r"|transcript|logs?|output|stdout|stderr|error|review|comment|untrusted[\w-]*+|[\w-]+-event)(?:\s[^<>\n]*+)?>"
)
CLOSING_TAG = re.compile(r"</([\w-]++)(?:\s[^<>\n]*+)?>")


class Part(NamedTuple):
    speaker: Literal["person", "pasted"]
    text: str


@lru_cache(maxsize=256)  # both the claims and the excerpt of a prompt need them
def parts(prompt: str) -> list[Part]:
    """The prompt in order, without the tags and markers of pastes and images."""
    unmarked = MARKER.sub("", prompt.replace("\r\n", "\n"))
    found = _adopting_rules(list(_tagged(unmarked)))
    for find in FINDERS:
        found = [piece for part in found for piece in _split(part, find)]
    runs = groupby((part for part in found if part.text.strip()), key=lambda part: part.speaker)
    return [Part(speaker, "".join(part.text for part in run).strip()) for speaker, run in runs]


def _split(part: Part, find: Callable[[str], list[Span]]) -> Iterator[Part]:
    position = 0
    if part.speaker == "person":
        for start, end in find(part.text):
            yield Part("person", part.text[position:start])
            yield Part("pasted", f"{part.text[start:end]}\n")
            position = end
    yield Part(part.speaker, part.text[position:])


def _tagged(text: str) -> Iterator[Part]:
    """A tag that is never closed is only a mention, unless it is the agent's own mark of a paste."""
    position = 0
    closings = defaultdict[str, deque[re.Match[str]]](deque)  # a search for each tag would take quadratic time
    for tag in CLOSING_TAG.finditer(text):
        closings[tag[1]].append(tag)
    while opening := PASTE_TAG.search(text, position):
        name = opening[1]
        while closings[name] and closings[name][0].start() < opening.end():
            closings[name].popleft()
        if closings[name]:
            closing = closings[name][0]
            yield Part("person", text[position : opening.start()])
            yield Part("pasted", f"\n{text[opening.end() : closing.start()]}\n")
            position = closing.end()
        elif name.startswith("pasted") and "id=" in opening[0]:
            yield Part("person", text[position : opening.start()])
            yield Part("pasted", text[opening.end() :])
            return
        else:
            yield Part("person", text[position : opening.end()])
            position = opening.end()
    yield Part("person", text[position:])


def _adopting_rules(found: list[Part]) -> list[Part]:
    """A pasted list of rules is the person's own if they send it bare, or hand it over as their instructions."""
    typed = " ".join(part.text for part in found if part.speaker == "person")
    if typed.strip() and not remarks.adopts(typed):
        return found
    return [Part("person", part.text) if remarks.is_rule_list(part.text) else part for part in found]
