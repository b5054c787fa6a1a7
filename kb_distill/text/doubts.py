"""Forms of a sentence that are hardly ever lasting knowledge as they stand, however firm their words."""

import re

from kb_distill.text.language import FUNCTION_WORDS, language
from kb_distill.text.wording import without_chatter

UNSETTLED = re.compile(
    r"^(?:[✓✔✅❌✗⚠☐☑—]|(?i:or|what if|(?:can|could|would|will) you) )|[?？]$"
    r"|^(?:GIVEN|WHEN|THEN|AND) "  # one step of a scenario
)
# Work done. Verbs that may tell of a decision, such as "replaced" and "dropped", are left to the models.
REPORT = re.compile(
    r"(?:Implemented|Added|Applied|Corrected|Cleaned|Initiali[sz]ed|Confirmed|Proved|Verified|Updated|Created|Completed"
    r"|Refactored|Merged|Reviewed|Ran|Wrote) (?:the|an?|all|that|up|[`#\d]|[A-Za-z]+[A-Z_./-])"
    r"|[A-Z][a-z]{3,}é (?!que)[a-z`]"  # "Implementé el ..."
)
TASK_BOUND = re.compile(
    r"(?i)\b(?:PR|issue|phase|stage|batch|task|wave|sprint) ?#?\d|(?<!\w)#\d+\b"
    r"|\bthis (?:change|PR|session|task|branch|ticket)\b|\b(?:still|currently|right now|so far|yet|for now)\b"
    r"|\buser (?:reported|requested|asked|needed)\b"
)
# The headings of what is only planned, among them those of the specs that agents write for one change.
PROPOSALS = re.compile(
    r"(?i)^(?:next steps?|suggestions?|blocked|todo|open questions?|option \w|intent|technical approach|out of scope"
    r"|risks?|success criteria|current state|rollback plan)\b|^(?:requirement|scenario):|options:?$"
)
OFFER = re.compile(r"(?i)\b(?:let me know|tell me|say the word|want me to|please|I can|we can also)\b")
ADVICE = re.compile(
    r"(?i)\b(?:I(?:['’]d| would)? (?:recommend|suggest|propose|advise)|I(?:['’]d| would) \w+|we could"
    r"|my (?:recommendation|advice|suggestion)|you (?:could|might|may want)"
    r"|if (?:you|we) (?:were|want|prefer|went|chose|switched|moved))\b"
    r"|^(?:consider|alternatively|recommend(?:ed|ation)|option \w)\b|\(recommended\)"
)
MENU = re.compile(r"(?i)\b(?:options?|alternatives|choices|recommendations?|what if|you could|we could)\b")
STUMP = re.compile(r"(?i)\b(?:run|use|do|add|set|call|is|are|with|via|like|this|these|following|follows|below|so) ?:$")
# How something stands at the moment.
STATUS = re.compile(
    r"(?i)\b(?:ran|finished|completed|succeeded|passed|took|done) (?:\w+ )?in \d|\b(?:is|are|looks?) (?:all )?healthy\b"
    r"|\b(?:with|and) (?:no|0|zero) (?:warnings|errors|failures)\W*$"
)
OUTAGE = re.compile(
    r"(?i)\b(?:is|are) (?:currently |still |temporarily )?(?:down|offline|unreachable|unavailable|having an outage)"
    r"(?:[,.;]|$| (?:so|and|again|today|right now|at the moment)\b)"
)
CONDITION = re.compile(r"(?i)\b(?:if|when|whenever|while|unless|until|once|means?|must|only|because|even|but)\b")

# Pronouns that stand for something said before. The ambiguous ones, such as German "sie", are left to the models.
PRONOUNS = frozenset(
    """it they them ihn ihm er dies davon damit dafür eso esto ello isso isto ele ela eles elas esso essa ciò cela ça
    он она оно они его её ее их это""".split()
)
DEMONSTRATIVES = frozenset("this that these those das es".split())
AFTER_A_PRONOUN = frozenset(
    """is are was were will would can could should must may might has have had does do did also only never always just
    in on for to with again anymore because ist war wird kann muss darf hat""".split()
)
EMPTY_SUBJECT = re.compile(
    r"it(?:['’]s| is| was) (?:\w+ ){1,3}(?:to|that)\b|it (?:turns|turned|looks|seems|takes)\b|es (?:gibt|ist)\b"
)
OPENING_WORD = re.compile(r"`[^`]*+`|[^\W_]++(?:['’](?!s\b)\w++)?|[,.;:]")
OPENING_WORDS = 7
GRAMMAR = frozenset("i we you do dont just no longer to мы не никогда всегда".split())
UNSPACED_PRONOUN = re.compile(r"(?:それ|これ|あれ)[はをが]|它|(?:그것|이것)[은을이]|그건|이건")


def is_unsettled(sentence: str, *headings: str) -> bool:
    """Whether it is a question, a step or check, an alternative, a proposal or a report of work."""
    return bool(UNSETTLED.search(sentence) or REPORT.match(sentence) or any(map(PROPOSALS.search, headings)))


def is_task_bound(sentence: str) -> bool:
    """Whether it names one piece of work, or says that it holds for the time being."""
    return bool(TASK_BOUND.search(sentence))


def is_offer(sentence: str) -> bool:
    """Of an agent's sentence: whether it hands over to the person."""
    return bool(OFFER.search(sentence))


def is_advice(sentence: str, heading: str) -> bool:
    """Of an agent's sentence: whether it is advice, an option in a menu or the answer to a "what if"."""
    return bool(ADVICE.search(sentence) or MENU.search(heading))


def is_stump(sentence: str) -> bool:
    """Whether its point lay in what followed it, such as a long block of code."""
    return bool(STUMP.search(sentence[-40:]))


def is_status(sentence: str) -> bool:
    return bool(STATUS.search(sentence)) and not CONDITION.search(sentence)


def is_outage(sentence: str) -> bool:
    return bool(OUTAGE.search(sentence)) and not CONDITION.search(sentence)


def leans_back(sentence: str) -> bool:
    """Whether a pronoun comes before anything that it could stand for, as in "We no longer use it"."""
    text = without_chatter(sentence).lower()
    if UNSPACED_PRONOUN.match(text):
        return True
    if EMPTY_SUBJECT.match(text):
        return False
    words = OPENING_WORD.findall(text[:100])[:OPENING_WORDS]
    grammar = FUNCTION_WORDS.get(language(text), GRAMMAR)
    content_words = 0
    for word, following in zip(words, [*words[1:], "."], strict=False):
        if word in PRONOUNS or (word in DEMONSTRATIVES and _stands_alone(word, following)):
            return True
        if word not in grammar and word not in GRAMMAR:
            content_words += 1
        if content_words > 1:  # one may be the verb
            break
    return False


def _stands_alone(demonstrative: str, following: str) -> bool:
    """A word in -s after "this" is its verb, as in "this ensures", since "this" takes no plural."""
    is_verb = following.endswith("s") and not following.endswith(("ss", "us", "is", "as"))
    return (
        following in AFTER_A_PRONOUN or following in (",", ".", ";") or (is_verb and demonstrative in ("this", "that"))
    )
