"""What the few words that a person types around a paste say about it."""

import re

from kb_distill.text import cues
from kb_distill.text.output import is_output

SENTENCE_BREAK = re.compile(r"\n|(?<=[.!]) |(?<=。)")
LIST_MARK = re.compile(r"^[\W\d]++")
FIRST_PERSON = re.compile(r"(?i)\b(?:i|we|my|our|let['’]?s|please|ich|wir|bitte)\b")
PATH = re.compile(r"(?<![!-~])[!-.0-~]*+/[!-~]*+")
OWN_SPEECH = re.compile(r"\b(?:i|we|ich|wir)(?:['’]ve| have| already| just)? (?:said|say|wrote|sent)\b")
LONGEST_REMARK = 300  # characters that a person types before or after a paste
FEWEST_RULES, RULE_SHARE = 3, 0.3  # lines of a rule list that give an order; the rest are headings and reasons


def adopts(remark: str) -> bool:
    """Such as "follow these rules"."""
    spoken = _spoken(remark)
    hands_over = cues.RULES.search(spoken) or cues.FOLLOWING.search(spoken)
    return bool(hands_over) and not weighs(remark) and not _attributes(spoken)


def weighs(remark: str) -> bool:
    """Whether it asks about something, or passes judgement on it."""
    spoken = _spoken(remark)
    return "?" in spoken or "？" in spoken or bool(cues.WEIGHING.search(spoken))


def is_about_a_text(remark: str) -> bool:
    """Such as "my colleague sent this mail" or "is this article right?"."""
    if len(remark) > LONGEST_REMARK or cues.STANDING.search(spoken := _spoken(remark)):
        return False
    return _attributes(spoken) or (bool(cues.FOREIGN_TEXT.search(spoken)) and weighs(remark))


def ends_in_report(lead: str) -> bool:
    """Such as "the vendor wrote", before a colon or a quotation."""
    last_words = " ".join(lead[-LONGEST_REMARK:].lower().split()[-4:])
    return bool(cues.REPORTING.search(last_words)) and not OWN_SPEECH.search(last_words)


def sounds_typed(paragraph: str) -> bool:
    if paragraph.startswith((" ", "\t", "-", "*", "#")) or is_output(paragraph):
        return False
    return paragraph.lstrip("0123456789.) ")[:1].islower() or paragraph.rstrip().endswith((":", "?", "：", "？"))


def is_rule_list(text: str, share: float = RULE_SHARE) -> bool:
    lines = [LIST_MARK.sub("", line) for line in SENTENCE_BREAK.split(text) if line.strip()]
    rules = sum(map(cues.is_order, lines))
    return rules >= max(FEWEST_RULES, share * len(lines))


def _attributes(spoken: str) -> bool:
    return bool(cues.FOREIGN_TEXT.search(spoken) and cues.REPORTING.search(spoken))


def _spoken(remark: str) -> str:
    """In lower case, and without the paths, whose words mean nothing here."""
    return PATH.sub(" ", remark.lower())
