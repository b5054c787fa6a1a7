"""How much of a text's wording comes from a source."""

import re
from functools import lru_cache

from kb_distill.text.particulars import particulars
from kb_distill.text.terms import CJK, stems

ROOT = 4  # letters. People type "prod" and "repo", and languages that the stemmer does not know inflect too.
UNIT = re.compile(rf"[{CJK}]")
CLAUSE_END = re.compile(r"[,;:.]\s+|[，。；]")
LEAST_CLAUSE = 2  # words
ENGLISH = re.compile(r"(?i)\b(?:the|and|is|are|to|of|that|with|not|for|it)\b")


@lru_cache(maxsize=256)
def roots(text: str) -> frozenset[str]:
    """Of its content words. Scripts with no spaces count by the character."""
    spaced = {word if word[0].isdigit() else word[:ROOT] for word in stems(UNIT.sub(" ", text))}
    return frozenset(spaced | set(UNIT.findall(text)))


def share_found(text: str, source: str) -> float:
    own = roots(text)
    return len(own & roots(source)) / len(own) if own else 0.0


def unfounded_clause(text: str, source: str) -> str | None:
    """A clause of which the source has no word."""
    clauses = (clause for clause in CLAUSE_END.split(text) if len(roots(clause)) >= LEAST_CLAUSE)
    return next((clause for clause in clauses if not share_found(clause, source)), None)


def is_translation(text: str, source: str) -> bool:
    """Agents often answer in English whatever the person writes. Then only names and numbers can be compared."""
    is_foreign = not ENGLISH.search(text) and any(c.isalpha() and not c.isascii() for c in text)
    return is_foreign and len(ENGLISH.findall(source)) >= 3 and len(particulars(text)) >= 2
