"""Tells the words that a person typed in a prompt from the text that they pasted into it."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import groupby, pairwise
from typing import Literal, NamedTuple

from kb_distill.text import cues
from kb_distill.text.output import PRINTED, is_output

MARKER = re.compile(
    r"(?:<image name=\[Image #\d+\]>|</image>|\[(?:Image(?: #\d|: )|Pasted [Tt]ext #\d|Pasted Content \d"
    r"|\.\.\.Truncated text #\d)[^\[\]\n]{0,300}+\]) ?"
)
PASTE_TAG = re.compile(
    r"<(pasted[_-]\w++|documents?|document_content|article|e?mail|page|webpage|attachment|file|quote|blockquote"
    r"|transcript|logs?|output|stdout|stderr|error|review|comment|untrusted[\w-]*+|[\w-]+-event)(?:\s[^<>\n]*+)?>"
)
FENCED = re.compile(r"^[ \t]*+(`{3,}+|~{3,}+|\"\"\")[^`\n]*+\n(?s:.*?)(?:^[ \t]*+\1[`~]*+[ \t]*+$|\Z)", re.MULTILINE)
QUOTED_LINES = re.compile(r"(?:^[ \t]*+>(?![=>]).*+\n?)++", re.MULTILINE)
QUOTATION = re.compile(r'"[^"]*+"|“[^“”]*+”|„[^„“]*+“|«[^«»]*+»|「[^「」]*+」')
# A header with an address and another header under it, or the line above a quoted reply.
MAIL_START = re.compile(
    r"^(?:[^\W\d]{1,12}+ ?[:：].{0,80}\S@\S.{0,80}\n[^\W\d]{1,12}+ ?[:：]|From: .{1,120}\n(?:To|Sent|Date|Subject): "
    r"|.{0,120}<\S{1,60}@\S{1,60}>.{0,30}[:：]$)",
    re.MULTILINE,
)
REVIEW_MARK = re.compile(
    r"^\W{0,6}(?:(?:Low|Medium|High|Critical) Severity|Potential issue|Refactor suggestion|Nitpick|P[0-3] Badge"
    r"|Comment on lines? \W?\d|Verify each finding against|In \S{1,200} (?:around|at) lines? \d|Copilot AI\b"
    r"|\S{1,40}(?: bot)? (?:commented|reviewed|left a comment)(?: on)? (?:\d|yesterday|last|now|[A-Z][a-z]{2} \d))",
    re.MULTILINE,
)
INTRODUCTION_END = re.compile(r"[:：](?=\s)|：|\n")
RULE_LINE = re.compile(r"^\s*+(?:[-=_*]{3,}+|⸻)\s*+$", re.MULTILINE)
SENTENCE_BREAK = re.compile(r"\n|(?<=[.!]) |(?<=。)")
LIST_MARK = re.compile(r"^[\W\d]++")
FIRST_PERSON = re.compile(r"(?i)\b(?:i|we|my|our|let['’]?s|please|ich|wir|bitte)\b")
OWN_VOICE = re.compile(rf"{FIRST_PERSON.pattern}|[^\W\x00-\x7f]")  # programs print English
PATH = re.compile(r"(?<![!-~])[!-.0-~]*+/[!-~]*+")
OWN_SPEECH = re.compile(r"\b(?:i|we|ich|wir)(?:['’]ve| have| already| just)? (?:said|say|wrote|sent)\b")

COMMAND_LINES = 3  # a fenced block of no more lines is part of the sentence that leads to it
LONGEST_REMARK = 300  # characters that a person types before or after a paste
SHORTEST_PASTE, SHORTEST_UNMARKED = 30, 70  # characters; the second with not even a colon before it
SHORTEST_QUOTATION = 30  # bytes
LONGEST_TYPED = 8000  # characters; the longest typed prompts in public conversations have under 3,000
SPEC_SHARE = 0.15  # of the lines of a long spec give an order
FEWEST_RULES, RULE_SHARE = 3, 0.3  # lines of a rule list that give an order; the rest are headings and reasons
FEWEST_OUTPUT_LINES = 2


class Part(NamedTuple):
    speaker: Literal["person", "pasted"]
    text: str


@lru_cache(maxsize=256)  # both the claims and the excerpt of a prompt need them
def parts(prompt: str) -> list[Part]:
    """The prompt in order, without the tags and markers of pastes and images."""
    found = _adopting_rules(list(_tagged(MARKER.sub("", prompt.replace("\r\n", "\n")))))
    for split in (_mail, _review, _introduced, _remarked_on, _document, _fenced, _quoted_lines, _output, _quotations):
        found = _split_further(found, split)
    joined = (Part(speaker, "".join(part.text for part in run).strip()) for speaker, run in _by_speaker(found))
    return list(joined)


def _by_speaker(found: list[Part]) -> Iterator[tuple[Literal["person", "pasted"], Iterator[Part]]]:
    return groupby((part for part in found if part.text.strip()), key=lambda part: part.speaker)


def _split_further(found: list[Part], split: Callable[[str], list[Part]]) -> list[Part]:
    return [piece for part in found for piece in (split(part.text) if part.speaker == "person" else [part])]


def _with_pasted(text: str, spans: list[tuple[int, int]]) -> list[Part]:
    found, position = [], 0
    for start, end in spans:
        found += [Part("person", text[position:start]), Part("pasted", f"{text[start:end]}\n")]
        position = end
    return [*found, Part("person", text[position:])]


def _tagged(text: str) -> Iterator[Part]:
    """A tag that is never closed is only a mention, unless it is the agent's own mark of a paste."""
    position = 0
    unclosed = set()  # searching again for each of many open tags would take quadratic time
    while opening := PASTE_TAG.search(text, position):
        name = opening[1]
        closing = None if name in unclosed else re.compile(rf"</{name}(?:\s[^<>\n]*+)?>").search(text, opening.end())
        if closing:
            yield Part("person", text[position : opening.start()])
            yield Part("pasted", f"\n{text[opening.end() : closing.start()]}\n")
            position = closing.end()
        elif name.startswith("pasted") and "id=" in opening[0]:
            yield Part("person", text[position : opening.start()])
            yield Part("pasted", text[opening.end() :])
            return
        else:
            unclosed.add(name)
            yield Part("person", text[position : opening.end()])
            position = opening.end()
    yield Part("person", text[position:])


def _adopting_rules(found: list[Part]) -> list[Part]:
    """A pasted list of rules is the person's own if they send it bare, or hand it over as their instructions."""
    typed = " ".join(part.text for part in found if part.speaker == "person")
    if typed.strip() and not _adopts(typed):
        return found
    return [Part("person", part.text) if _is_rule_list(part.text) else part for part in found]


def _adopts(remark: str) -> bool:
    lowered = _spoken(remark)
    return bool(cues.ADOPTING.search(lowered)) and not _weighs(lowered) and not _attributes(lowered)


def _spoken(remark: str) -> str:
    """In lower case, and without the paths, whose words mean nothing here."""
    return PATH.sub(" ", remark.lower())


def _is_rule_list(text: str, share: float = RULE_SHARE) -> bool:
    lines = [LIST_MARK.sub("", line) for line in SENTENCE_BREAK.split(text) if line.strip()]
    rules = sum(map(cues.is_order, lines))
    return rules >= max(FEWEST_RULES, share * len(lines))


def _weighs(lowered: str) -> bool:
    return "?" in lowered or "？" in lowered or bool(cues.WEIGHING.search(lowered))


def _attributes(lowered: str) -> bool:
    return bool(cues.FOREIGN_TEXT.search(lowered) and cues.REPORTING.search(lowered))


def _is_about_a_text(remark: str) -> bool:
    """Such as "my colleague sent this mail" or "is this article right?"."""
    if len(remark) > LONGEST_REMARK or cues.STANDING.search(lowered := _spoken(remark)):
        return False
    return _attributes(lowered) or (bool(cues.FOREIGN_TEXT.search(lowered)) and _weighs(lowered))


def _ends_in_report(lead: str) -> bool:
    """Such as "the vendor wrote", before a colon or a quotation."""
    last_words = " ".join(lead[-LONGEST_REMARK:].lower().split()[-4:])
    return bool(cues.REPORTING.search(last_words)) and not OWN_SPEECH.search(last_words)


def _pasted_from(text: str, start: int) -> list[Part]:
    """Nothing marks where such a paste ends, so it takes the rest, but for a last remark in the person's voice."""
    body = text[start:].rstrip()
    before, _, last = body.rpartition("\n\n")
    if not before.strip():
        before, _, last = body.rpartition("\n")
    if before.strip() and len(last) <= LONGEST_REMARK and (_sounds_typed(last) or _weighs(_spoken(last))):
        body = before
    return _with_pasted(text, [(start, start + len(body))])


def _sounds_typed(paragraph: str) -> bool:
    if paragraph.startswith((" ", "\t", "-", "*", "#")) or is_output(paragraph):
        return False
    return paragraph.lstrip("0123456789.) ")[:1].islower() or paragraph.rstrip().endswith((":", "?", "：", "？"))


def _mail(text: str) -> list[Part]:
    start = MAIL_START.search(text)
    return _pasted_from(text, start.start()) if start else [Part("person", text)]


def _review(text: str) -> list[Part]:
    """A code review's comment, known by the marks of the page or the bot that it was copied from."""
    mark = REVIEW_MARK.search(text)
    if not mark:
        return [Part("person", text)]
    before = text[: mark.start()].rstrip()
    line_above = before.rpartition("\n")[2]
    is_title = line_above[:1].isupper() and not line_above.endswith((".", ":", "?")) and "everity" in mark[0]
    return _pasted_from(text, len(before) - len(line_above) if is_title else mark.start())


def _introduced(text: str) -> list[Part]:
    """What follows a short remark which says that it is somebody else's."""
    for end in INTRODUCTION_END.finditer(text, 0, LONGEST_REMARK):
        remark, rest = text[: end.end()], text[end.end() :].lstrip()
        if len(rest) < SHORTEST_PASTE or rest.startswith(("```", ">", '"', "“", "„", "«", "「")):
            break  # its own marks tell where it ends
        if _adopts(remark):
            break
        is_colon = end[0] != "\n"
        is_reported = is_colon and _ends_in_report(remark) and not cues.is_order(SENTENCE_BREAK.split(remark)[-1])
        reads_as_paste = not _sounds_typed(rest.partition("\n")[0]) and (is_colon or len(rest) >= SHORTEST_UNMARKED)
        is_set_off = RULE_LINE.match(rest.partition("\n")[0]) and _weighs(_spoken(remark))
        if is_reported or is_set_off or (reads_as_paste and _is_about_a_text(remark)):
            return _pasted_from(text, end.end())
    return [Part("person", text)]


def _remarked_on(text: str) -> list[Part]:
    """What stands before a short last remark which says that it is somebody else's."""
    body, _, remark = text.rstrip().rpartition("\n\n")
    set_off = RULE_LINE.match(body.rstrip().rpartition("\n")[2]) or RULE_LINE.match(remark.partition("\n")[0])
    asks = len(remark) <= LONGEST_REMARK and _weighs(_spoken(remark))
    if (
        len(body) >= SHORTEST_PASTE
        and asks
        and (set_off or _is_about_a_text(remark))
        and not _sounds_typed(body)
        and not FIRST_PERSON.match(body)
    ):
        return _with_pasted(text, [(0, len(body))])
    return [Part("person", text)]


def _document(text: str) -> list[Part]:
    """More than anyone types, or typeset like a chat assistant's answer, and with few orders in it."""
    is_typeset = text.count("\n#") >= 2 and text.count("**") >= 6 and RULE_LINE.search(text)
    if not (is_typeset or len(text) > LONGEST_TYPED) or _is_rule_list(text, SPEC_SHARE):
        return [Part("person", text)]
    opening = text.lstrip().partition("\n")[0]
    if len(opening) > LONGEST_REMARK or opening.startswith(("#", "-", "*")):
        return _pasted_from(text, 0)
    return [Part("person", text)] if _adopts(opening) else _pasted_from(text, text.index(opening) + len(opening))


def _fenced(text: str) -> list[Part]:
    spans = []
    for block in FENCED.finditer(text):
        lead = text[max(0, block.start() - LONGEST_REMARK) : block.start()].rstrip().rpartition("\n")[2]
        is_command = block[1] != '"""' and block[0].count("\n") <= COMMAND_LINES + 1
        if not is_command and not (_adopts(lead) and _is_rule_list(block[0])):
            spans.append(block.span())
    return _with_pasted(text, spans)


def _quoted_lines(text: str) -> list[Part]:
    return _with_pasted(text, [lines.span() for lines in QUOTED_LINES.finditer(text)])


def _quotations(text: str) -> list[Part]:
    """A sentence that is put in somebody else's mouth. A wording or a value inside the person's own rule is theirs."""
    spans = []
    for quotation in QUOTATION.finditer(text):
        if len(quotation[0].encode()) < SHORTEST_QUOTATION:
            continue
        lead = SENTENCE_BREAK.split(text[max(0, quotation.start() - LONGEST_REMARK) : quotation.start()].rstrip())[-1]
        after = text[quotation.end() : quotation.end() + SHORTEST_PASTE]  # Japanese and Korean name the source last
        reported_after = not after.isascii() and cues.REPORTING.search(after) and not cues.is_order(after)
        if not cues.is_order(lead) and (_ends_in_report(lead) or _is_about_a_text(lead) or reported_after):
            spans.append(quotation.span())
    return _with_pasted(text, spans)


def _output(text: str) -> list[Part]:
    """Logs, traces and code, with the prose that is printed among them."""
    if "\n" not in text.strip():
        return [Part("person", text)]
    lines = text.split("\n")
    starts = [0]
    for line in lines:
        starts.append(starts[-1] + len(line) + 1)
    runs: list[list[int]] = []
    in_command = False
    for number, line in enumerate(lines):
        if line.lstrip().startswith(("```", "~~~")):
            in_command = not in_command
        if in_command or not _ends_in_output(line):
            continue
        if runs and not _has_typed_paragraph(lines[runs[-1][-1] + 1 : number]):
            runs[-1].append(number)
        else:
            runs.append([number])
    long_runs = [run for run in runs if len(run) >= FEWEST_OUTPUT_LINES]
    return _with_pasted(text, [(starts[run[0]] + _lead_in(lines[run[0]]), starts[run[-1] + 1]) for run in long_runs])


def _has_typed_paragraph(between: list[str]) -> bool:
    """Whether the person speaks between two lines of output. A list or a heading is no program's either."""
    if sum(bool(re.match(r"[-*#]|\d+[.)] ", line)) for line in between) > 1:
        return True
    openings = [line for before, line in pairwise(between) if not before.strip()]
    return any(_sounds_typed(line) or OWN_VOICE.match(line) for line in openings)


def _ends_in_output(line: str) -> bool:
    typed = _lead_in(line)
    return is_output(line) or (typed > 0 and bool(PRINTED.search(line[typed:LONGEST_REMARK].strip())))


def _lead_in(line: str) -> int:
    """The length of what was typed before the output, on its first line."""
    typed, colon, _ = line.partition(": ")
    return len(typed) + 1 if colon and typed.count(" ") >= 2 and not is_output(typed) else 0
