"""Makes a sentence from a log fit to stand in a note, by taking chatter off it and adding nothing but a date."""

import re

from kb_distill.dates import day
from kb_distill.text.vocabulary import RELATIVE_TIME

CHATTER = (
    r"(?:ok(?:ay)?|yes|yeah|yep|no|nope|oh|ah|ugh|hey|well|right|actually|look|remember|noted|understood|got it|again"
    r"|one more thing|for the record|for future reference|for next time|just so you know|note to self|important(?:ly)?"
    r"|(?:side |a )?note|reminder|worth (?:knowing|noting|remembering)|as a rule|in general|however)(?:[,:!.]| [-—–])"
    r"|(?:and|but|also|btw|fyi|psa|heads[ -]up|by the way|please|pls|so(?! (?:that|far|long))),?:?"
    r"|(?:remember|note|keep in mind|be aware|it turns out|turns out) that|(?:it )?turn(?:s|ed) out(?! to)"
    r"|\[?(?:learned|lesson(?: learned)?|gotcha|decision|discovery|finding|fact|pattern|preference|why|what)[:\]]"
)
LEAD_IN = re.compile(rf"(?i)^(?:(?:{CHATTER}) +)+")
SIGN_OFF = re.compile(r"(?i)(?:,? (?:btw|fyi|pls|lol)|, (?:please|thanks|thx|ok))[.!?]*$")
MESSAGE_HEADER = re.compile(r"^[A-Z][a-z]+(?:ed|ent|ote) [^.]{0,80}?: +(?=\S)")
PLAIN_OPENERS = frozenset(
    """a all always an any avoid be before both do don't dont each every for from i if in it keep make my never
    no on only our prefer put run stop that the there these this to use we when whenever write you""".split()
)


def without_header(message: str) -> str:
    """The words of a message, from a tool event such as `Commented on PR 12: ...`."""
    return MESSAGE_HEADER.sub("", message)


def tidy(sentence: str, ts: float | None) -> str:
    text = SIGN_OFF.sub("", LEAD_IN.sub("", sentence)).rstrip(" ,;:—-") or sentence
    if text.partition(" ")[0] in PLAIN_OPENERS:  # any other word may be a name that is spelled in lower case
        text = text[0].upper() + text[1:]
    if ts is not None and re.search(RELATIVE_TIME, text.lower()):
        return f"{text.rstrip('.')} (said on {day(ts)})."
    return f"{text}." if text[-1].isascii() and (text[-1].isalnum() or text[-1] in "`)%") else text
