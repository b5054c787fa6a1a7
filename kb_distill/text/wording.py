"""Makes a sentence from a log fit to stand in a note, by taking chatter off it and adding nothing but a date."""

import re

from kb_distill.text.dates import day
from kb_distill.text.lexicon import capitalised, lexicon
from kb_distill.text.vocabulary import RELATIVE_TIME

CHATTER = (
    r"(?:ok(?:ay)?|yes|yeah|yep|no|nope|oh|ah|ugh|hey|well|right|actually|look|remember|noted|understood|got it|again"
    r"|one more thing|for the record|for future reference|for next time|just so you know|note to self|important(?:ly)?"
    r"|(?:side |a )?note|reminder|worth (?:knowing|noting|remembering)|as a rule|in general|however)(?:[,:!.]| [-—–])"
    r"|\(\d{1,2}\)|(?:and|but|also|btw|fyi|psa|heads[ -]up|by the way|please|pls|so(?! (?:that|far|long))),?:?"
    r"|(?:remember|note|keep in mind|be aware|it turns out|turns out) that|(?:it )?turn(?:s|ed) out(?! to)"
    r"|\[?(?:learned|lesson(?: learned)?|gotcha|decision|discovery|finding|fact|pattern|preference|why|what)[:\]]"
)
LEAD_IN = re.compile(rf"(?i)^(?:(?:{CHATTER}) +)+")
SIGN_OFF = re.compile(r"(?i)(?:,? (?:btw|fyi|pls|lol)|, (?:please|thanks|thx|ok|remember))[.!?]*$")
OPENING_PRONOUN = re.compile(
    r"(?i)(?:this|that|it|these|those|they) (?:\w+ly |also )?(?!turns|looks|seems|takes|was \w+ed that)(\w+)"
)
MESSAGE_HEADER = re.compile(r"^[A-Z][a-z]+(?:ed|ent|ote) [^.]{0,80}?: +(?=\S)")

# Forms that are hardly ever knowledge, however firm their words.
UNSETTLED = re.compile(
    r"^(?:[✓✔✅❌✗⚠☐☑—]|(?i:or|(?:can|could|would|will) you) )|\?$"
    r"|^(?:GIVEN|WHEN|THEN|AND) "  # one step of a scenario
    r"|^[A-Z][a-z]{3,}é (?!que)[a-z`]"  # "Implementé el ...": work done, which the models miss in Spanish
)
HAND_OVER = re.compile(r"(?i)\b(?:let me know|tell me|say the word|want me to|please|I can|we can also)\b")
PROPOSALS = re.compile(r"(?i)^(?:next steps?|suggestions?|blocked|todo|open questions?)\b|^option \w\b|options:?$")


def is_unsettled(sentence: str, heading: str, by_agent: bool) -> bool:
    """Whether it is a question, a step or check, an alternative, a proposal, or the agent's offer or report."""
    return bool(UNSETTLED.search(sentence) or PROPOSALS.search(heading) or (by_agent and HAND_OVER.search(sentence)))


def leans_back(sentence: str) -> bool:
    """Whether it opens like "This ensures ...", which says nothing without the sentence before."""
    found = OPENING_PRONOUN.match(sentence)
    if not found:
        return False
    is_copula = found[1] in ("is", "was", "are", "were")
    return (
        sentence[:2].lower() != "it"
        if is_copula
        else found[1].endswith("s") and lexicon().nouns.get(found[1], 0) < 0.15
    )


def without_header(message: str) -> str:
    """The words of a message, from a tool event such as `Commented on PR 12: ...`."""
    return MESSAGE_HEADER.sub("", message)


def without_chatter(sentence: str) -> str:
    return SIGN_OFF.sub("", LEAD_IN.sub("", sentence)).rstrip(" ,;:—") or sentence


def tidy(sentence: str, ts: float | None) -> str:
    text = capitalised(without_chatter(sentence))
    if ts is not None and re.search(RELATIVE_TIME, text.lower()):
        return f"{text.rstrip('.')} (said on {day(ts)})."
    return f"{text}." if text[-1].isascii() and (text[-1].isalnum() or text[-1] in "`)%") else text
