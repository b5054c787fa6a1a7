"""Tells a line that a program printed, or a line of code, from one that a person typed."""

import re

PRINTED = re.compile(
    r"""
    ^\W{0,3}(?:\d{4}[-/]\d\d[-/]\d\d\W|\w{3}\ +\d+\ |\d+/\d+/\d+,?\ )?.?\d?\d:\d\d:\d\d  # a time stamp
    | ^\s+at\ \S | ^\s*File\ ".+",\ line\ \d | ^Traceback\ \(  # a stack trace
    | ^\s*(?:[$❯➜]\ |PS\ [A-Z]:|\S+@\S+[ :].{0,80}[$%\#]\ )  # a shell's prompt
    | ^\s*(?:\[[\w :./-]{2,40}\](?!\()|[A-Z]{4,7}\[|(?:INFO|WARN|DEBUG|ERROR|FAIL|FAILED|PASS|npm\ ERR!)\s)  # a log
    | ^\s*(?:[\w.]*(?:Error|Exception)|error|warning|fatal|panic)(?:\[\w+\])?:\s
    | ^\s*\d+(?::\d+\s|\s*\|) | ^(?:@@\ |diff\ --git|\+\+\+\ )  # a linter, a listing, a diff
    | ^\s*[\u2500-\u259f⎿⏺●✻✖✗✓✔×]  # a terminal's frames and ticks
    | [{}]\W{0,2}$ | \);$  # code
    """,
    re.VERBOSE,
)
# People type these too, so they count for neither side.
NEUTRAL = re.compile(r"`[^`]*+`|https?://\S++|(?<!\S)@\S++|^\s*+(?:[-*+•#]++|\d++[.)])\s")
PLAIN_WORD = re.compile(
    r"(?<!\S)[(\"'*]*+[^\W\d_]++(?:['’-][^\W\d_]++)*+[)\"'*.,:;!?]*+(?!\S)|[\u3000-\ud7af\uff00-\uffef]++"
)
PADDING = " " * 8  # a terminal fills its lines to the edge of the window
LONGEST_SAMPLE = 300  # characters of a line that are looked at
SHORTEST_OUTPUT = 12  # characters; less says nothing either way
LEAST_PLAIN = 0.35  # of a typed line's characters are in plain words, even with a path in it


def is_output(line: str) -> bool:
    sample = line[:LONGEST_SAMPLE].rstrip()
    if PRINTED.search(sample) or (sample and line.endswith(PADDING)):
        return True
    rest = NEUTRAL.sub(" ", sample)
    length = sum(map(len, rest.split()))
    return length >= SHORTEST_OUTPUT and sum(map(len, PLAIN_WORD.findall(rest))) < LEAST_PLAIN * length
