"""How a sentence of a conversation is put: what tells a rule or a finding from a passing request or report."""

import re
from math import log

from kb_distill.text.cues import STANDING

# Each is a sign for or against, and the fitting says which. With few real labels, a class of words learns what its
# single words cannot.
SIGNS = {
    "always or never": STANDING.pattern,
    "opens with one": r"^(?:\w+,? )?(?:always|never|from now on|going forward)\b",
    "obligation": r"\b(?:should|must|shouldn'?t|has to|have to|needs? to be|supposed to|meant to|requires?)\b",
    "negation": r"\b(?:don'?t|doesn'?t|dont|no|not|never|nothing|without|can'?t|cannot)\b",
    "prohibition": r"(?:^|[,.;] |please )(?:don'?t|do not|never|stop|avoid|no more)\b|\b(?:should|must)(?: not|n'?t)\b",
    "reason": r"\b(?:because|since|so that|otherwise|cause|bc|to avoid|or else)\b|, so\b",
    "pointing": r"\b(?:this|these|those|here|above|below)\b",
    "pronoun": r"\b(?:it|that|they|them)\b",
    "the present": r"\b(?:now|first|firstly|yet|currently|just|still|today|next|then|later|already)\b",
    "hedge": r"\b(?:i think|maybe|may be|perhaps|might|feels?|wonder|not sure|thinking|curious|probably|could)\b",
    "question": r"\?|^(?:why|what|how|is|are|does|do (?:we|you)|should|can)\b",
    "we": r"\b(?:we|our)\b",
    "I": r"\b(?:i|my|me)\b",
    "you": r"\byour?\b",
    "generality": r"\b(?:every\w*|all|any\w*|each|only|whenever|in general|by default)\b",
    "choice": r"\b(?:instead|rather|prefer\w*|decided|convention|policy|rule)\b|, not\b",
    "liking": r"\b(?:i|we) (?:\w+ )?(?:don'?t|do not|dont|never) (?:want|like|use|need)\b",
    "reference": r"@|https?:|#\d",
    "code": r"`",
    "request": r"\b(?:let'?s|can you|please|pls|i want (?:you )?to)\b",
    "trouble": r"\b(?:error|fail\w*|bugs?|issues?|seems?|fix\w*)\b",
    "past": r"\b(?:was|were|did|had)\b|^\w+ed\b",
    "future": r"\bwill\b|'ll\b",
    "behaviour": r"\b(?:silently|ignores?|fails?|breaks?|causes?|won'?t|unless|even (?:if|when|though))\b",
    "screen": r"\b(?:button|page|icon|colou?r|section|sidebar|header|card|title|image|text)s?\b",
}
PATTERNS = {name: re.compile(pattern) for name, pattern in SIGNS.items()}
FIRM = ("always or never", "obligation", "prohibition", "reason", "choice", "liking")  # the marks of a rule
UNSURE = ("hedge", "question", "request", "the present", "pointing")
RAMBLING = 200  # characters


def manner(sentence: str) -> list[float]:
    lowered = sentence.lower().replace("’", "'")
    signs = {name: bool(pattern.search(lowered)) for name, pattern in PATTERNS.items()}
    is_firm = any(signs[name] for name in FIRM) and not any(signs[name] for name in UNSURE)
    flags = [len(sentence) > RAMBLING, *signs.values(), is_firm]
    return [log(len(sentence))] + [float(flag) for flag in flags]
