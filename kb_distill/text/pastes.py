"""Finds the pastes that no tag marks. Each finder gives the spans of a text that are not the person's."""

import re
from itertools import pairwise

from kb_distill.text import cues, remarks
from kb_distill.text.output import PRINTED, is_output
from kb_distill.text.remarks import FIRST_PERSON, LONGEST_REMARK, SENTENCE_BREAK

Span = tuple[int, int]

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
OWN_VOICE = re.compile(rf"{FIRST_PERSON.pattern}|[^\W\x00-\x7f]")  # programs print English

COMMAND_LINES = 3  # a fenced block of no more lines is part of the sentence that leads to it
SHORTEST_PASTE = 30  # characters
SHORTEST_UNMARKED = 70  # characters of a paste with not even a colon before it
SHORTEST_QUOTATION = 30  # bytes
LONGEST_TYPED = 8000  # characters; four pages
SPEC_SHARE = 0.15  # of the lines of a long spec give an order
FEWEST_OUTPUT_LINES = 2


def _mail(text: str) -> list[Span]:
    start = MAIL_START.search(text)
    return _pasted_from(text, start.start()) if start else []


def _review(text: str) -> list[Span]:
    """A code review's comment, known by the marks of the page or the bot that it was copied from."""
    mark = REVIEW_MARK.search(text)
    if not mark:
        return []
    before = text[: mark.start()].rstrip()
    line_above = before.rpartition("\n")[2]
    has_title_above = "Severity" in mark[0]
    is_title = has_title_above and line_above[:1].isupper() and not line_above.endswith((".", ":", "?"))
    return _pasted_from(text, len(before) - len(line_above) if is_title else mark.start())


def _introduced(text: str) -> list[Span]:
    """What follows a short remark which says that it is somebody else's."""
    for end in INTRODUCTION_END.finditer(text, 0, LONGEST_REMARK):
        remark = text[: end.end()]
        rest = text[end.end() :].lstrip()
        if len(rest) < SHORTEST_PASTE or rest.startswith(("```", ">", '"', "“", "„", "«", "「")):
            break  # its own marks tell where it ends
        if remarks.adopts(remark):
            break
        is_colon = end[0] != "\n"
        is_reported = (
            is_colon and remarks.ends_in_report(remark) and not cues.is_order(SENTENCE_BREAK.split(remark)[-1])
        )
        reads_as_paste = not remarks.sounds_typed(rest.partition("\n")[0]) and (
            is_colon or len(rest) >= SHORTEST_UNMARKED
        )
        is_set_off = RULE_LINE.match(rest.partition("\n")[0]) and remarks.weighs(remark)
        if is_reported or is_set_off or (reads_as_paste and remarks.is_about_a_text(remark)):
            return _pasted_from(text, end.end())
    return []


def _remarked_on(text: str) -> list[Span]:
    """What stands before a short last remark which says that it is somebody else's."""
    body, _, remark = text.rstrip().rpartition("\n\n")
    set_off = RULE_LINE.match(body.rstrip().rpartition("\n")[2]) or RULE_LINE.match(remark.partition("\n")[0])
    asks = len(remark) <= LONGEST_REMARK and remarks.weighs(remark)
    if len(body) < SHORTEST_PASTE or not asks or remarks.sounds_typed(body) or FIRST_PERSON.match(body):
        return []
    return [(0, len(body))] if set_off or remarks.is_about_a_text(remark) else []


def _document(text: str) -> list[Span]:
    """More than anyone types, or typeset like a chat assistant's answer, and with few orders in it."""
    is_typeset = text.count("\n#") >= 2 and text.count("**") >= 6 and RULE_LINE.search(text)
    if not (is_typeset or len(text) > LONGEST_TYPED) or remarks.is_rule_list(text, SPEC_SHARE):
        return []
    opening = text.lstrip().partition("\n")[0]
    if len(opening) > LONGEST_REMARK or opening.startswith(("#", "-", "*")):
        return _pasted_from(text, 0)
    if remarks.adopts(opening):
        return []
    return _pasted_from(text, text.index(opening) + len(opening))


def _pasted_from(text: str, start: int) -> list[Span]:
    """Nothing marks where such a paste ends, so it takes the rest, but for a last remark in the person's voice."""
    body = text[start:].rstrip()
    before, _, last = body.rpartition("\n\n")
    if not before.strip():
        before, _, last = body.rpartition("\n")
    if before.strip() and len(last) <= LONGEST_REMARK and (remarks.sounds_typed(last) or remarks.weighs(last)):
        body = before
    return [(start, start + len(body))]


def _fenced(text: str) -> list[Span]:
    spans = []
    for block in FENCED.finditer(text):
        lead = text[max(0, block.start() - LONGEST_REMARK) : block.start()].rstrip().rpartition("\n")[2]
        is_command = block[1] != '"""' and block[0].count("\n") <= COMMAND_LINES + 1
        if not is_command and not (remarks.adopts(lead) and remarks.is_rule_list(block[0])):
            spans.append(block.span())
    return spans


def _quoted_lines(text: str) -> list[Span]:
    return [lines.span() for lines in QUOTED_LINES.finditer(text)]


def _quotations(text: str) -> list[Span]:
    """A sentence that is put in somebody else's mouth. A wording or a value inside the person's own rule is theirs."""
    spans = []
    for quotation in QUOTATION.finditer(text):
        if len(quotation[0].encode()) < SHORTEST_QUOTATION:
            continue
        lead = SENTENCE_BREAK.split(text[max(0, quotation.start() - LONGEST_REMARK) : quotation.start()].rstrip())[-1]
        after = text[quotation.end() : quotation.end() + SHORTEST_PASTE]  # Japanese and Korean name the source last
        reported_after = not after.isascii() and cues.REPORTING.search(after) and not cues.is_order(after)
        if not cues.is_order(lead) and (
            remarks.ends_in_report(lead) or remarks.is_about_a_text(lead) or reported_after
        ):
            spans.append(quotation.span())
    return spans


def _output(text: str) -> list[Span]:
    """Logs, traces and code, with the prose that is printed among them."""
    if "\n" not in text.strip():
        return []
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
    return [(starts[run[0]] + _lead_in(lines[run[0]]), starts[run[-1] + 1]) for run in long_runs]


def _has_typed_paragraph(between: list[str]) -> bool:
    """Whether the person speaks between two lines of output. A list or a heading is no program's either."""
    items = [line for line in between if re.match(r"[-*#]|\d+[.)] ", line)]
    if len(items) > 1:
        return True
    openings = [line for before, line in pairwise(between) if not before.strip()]
    return any(remarks.sounds_typed(line) or OWN_VOICE.match(line) for line in openings)


def _ends_in_output(line: str) -> bool:
    if line.startswith(("- ", "* ")) and cues.is_order(line[2:]):
        return False  # a rule that is mostly paths or code
    typed = _lead_in(line)
    return is_output(line) or (typed > 0 and bool(PRINTED.search(line[typed:LONGEST_REMARK].strip())))


def _lead_in(line: str) -> int:
    """The length of what was typed before the output, on its first line."""
    typed, colon, _ = line.partition(": ")
    return len(typed) + 1 if colon and typed.count(" ") >= 2 and not is_output(typed) else 0


# Each sees only what those before it left to the person.
FINDERS = (_mail, _review, _introduced, _remarked_on, _document, _fenced, _quoted_lines, _output, _quotations)
