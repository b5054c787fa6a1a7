"""Makes a sentence from a log fit to stand in a note, by taking chatter off it and adding nothing but a date."""

import re

from kb_distill.text.dates import day
from kb_distill.text.dictionary import word_counts

# A word such as "PSA" or "note" may be the sentence's own subject, so it is chatter only if it is set off.
SET_OFF = (
    r"(?:ok(?:ay)?|yes|yeah|yep|no(?!\. \d)|nope|oh|ah|ugh|hey|well|right|actually|look|remember|noted|understood"
    r"|got it|again|one more thing|for the record|for future reference|for next time|just so you know|note to self"
    r"|important(?:ly)?|(?:side |a )?note|reminder|worth (?:knowing|noting|remembering)|as a rule|in general|however"
    r"|btw|fyi|psa|heads[ -]up|so)(?:[,:!.]| [-—–])"
)
BEFORE_A_CLAUSE = r"(?:btw|fyi|psa|heads[ -]up|so)(?= (?:the|we|i|you|our|my|always|never|don'?t|do|please|use|if)\b)"
CONNECTIVE = r"(?-i:[Aa]nd|[Bb]ut|[Aa]lso(?! known)|btw|fyi)[,:]?|(?:by the way|please|pls)[,:]?"
THAT_CLAUSE = r"(?:remember|note|keep in mind|be aware|it turns out|turns out) that|(?:it )?turn(?:s|ed) out(?! to)"
FIELD = "learned|lesson(?: learned)?|gotcha|decision|discovery|finding|fact|pattern|preference|why|what"
LABEL = rf"\(\d\d?\)|\[?(?:{FIELD})[:\]]"
CHATTER = re.compile(rf"(?i)^(?:(?:{SET_OFF}|{BEFORE_A_CLAUSE}|{CONNECTIVE}|{THAT_CLAUSE}|{LABEL}) +)+")
SIGN_OFF = re.compile(r"(?i)(?:,? (?-i:btw|fyi|pls|lol)|, (?:please|thanks|thx|ok|remember))[.!?]*$")
MESSAGE_HEADER = re.compile(r"^[A-Z][a-z]+(?:ed|ent|ote) [^.]{0,80}?: +(?=\S)")
RELATIVE_TIME = re.compile(
    r"(?i)\b(?:yesterday|today|tonight|tomorrow|(?:last|next|this) (?:week|month|year|night|sprint|quarter))\b"
)
# Commands that are English words too. Like any word that the dictionary lacks, they keep their small letter.
COMMANDS = frozenset("bash black bun cargo cat curl git helm less node pip poetry ruff tar yarn".split())


def without_header(message: str) -> str:
    """The words of a message, from a tool event such as `Commented on PR 12: ...`."""
    return MESSAGE_HEADER.sub("", message)


def without_chatter(sentence: str) -> str:
    return SIGN_OFF.sub("", CHATTER.sub("", sentence)).rstrip(" ,;:—") or sentence


def tidy(sentence: str, ts: float | None) -> str:
    text = _capitalised(without_chatter(sentence))
    if ts is not None and RELATIVE_TIME.search(text):
        return f"{text.rstrip('.')} (said on {day(ts)})."
    lacks_full_stop = text[-1].isascii() and (text[-1].isalnum() or text[-1] in "`)%")
    return f"{text}." if lacks_full_stop else text


def _capitalised(text: str) -> str:
    first = text.partition(" ")[0].rstrip(",")
    if not first.islower() or first in COMMANDS:
        return text
    is_word = first in word_counts("en") or first == "dont"
    return text[0].upper() + text[1:] if is_word else text
