"""The phrases by which a sentence announces a change, takes something back, or asserts nothing."""

import re
from functools import lru_cache

CHANGE = re.compile(
    r"\b(?:no longer|any ?more|now|instead(?! of \D)|switch(?:ed|ing)|mov(?:ed|ing)|chang(?:ed|ing)|replac(?:ed|es|ing)"
    r"|dropp(?:ed|ing)|retired|rais(?:e|ed|ing)|lower(?:ed|ing)|bump(?:ed|ing)?|increased|reduced|migrated|superse\w+"
    r"|used to|as of|going forward|after all|is gone|has left|(?:up|down) from|down to"
    r"|ya no|ahora|nicht mehr|jetzt|ab sofort|agora|désormais|maintenant|теперь)\b|不再|改为|改成|换成|変更|廃止",
    re.IGNORECASE,
)
ENDING = re.compile(r"\b(?:no longer|any ?more|from now on|nicht mehr|ya no)\b|不再", re.IGNORECASE)
ADDITION = re.compile(r"\b(?:also|too|as well|additionally|another|second|auch|también|também|aussi|тоже)\b|也", re.I)
SUPPOSITION = re.compile(
    r"\b(?:if we ever|what if|suppose|some ?day|one day|would|tried|considered|considering|propos(?:ed|es)"
    r"|suggest(?:ed|s)|plan(?:s|ning)? to|thinking (?:of|about)|reverted|rolled (?:it )?back)\b|[?？]\s*$"
    r"|^(?:why|what|how|(?:should|shall|can|could|do|does|did|is|are) (?:we|i|you|it))\b",
    re.IGNORECASE,
)
OTHER_TIME = re.compile(r"\b(?:did(?:n['’]?t)?|used to be|will|won['’]t|(?:was|were)(?! \w+ed\b))\b", re.IGNORECASE)
WITHDRAWAL = re.compile(
    r"\b(?:(?:ignore|disregard|forget|scratch|scrap|strike|take back)(?: about)? "
    r"(?:that|what (?:i|we) (?:said|wrote|told you)|(?:the|my|our|this) (?:\w+ ){0,4}?(?:rule|instruction|advice|note))"
    r"(?: rule| instruction)?|never ?mind|(?:rule )?no longer (?:applies|holds|stands)"
    r"|vergiss|ignoriere,? was|olvida lo|oublie ce|esquece o|забудь)\b|忘掉|作废|撤回",
    re.IGNORECASE,
)
CORRECTION = re.compile(
    r"\b(?:(?:i|we|that|this) (?:was|were|is) (?:wrong|mistaken|incorrect)|that's (?:wrong|incorrect)|my mistake"
    r"|changed? (?:my|our) minds?|i misspoke|i take (?:that|it) back|correction|on second thoughts?|mich geirrt"
    r"|me equivoqué|me suis trompée?)\b|我错了|搞错了",
    re.IGNORECASE,
)
RECOVERY = re.compile(
    r"\b(?:(?:works?|working|up|reachable|available|online|healthy|green|pass(?:es|ing)?|respond(?:s|ing)) again"
    r"|(?:is|are|came) back(?: up| online)?|(?:is|are|was|been) (?:fixed|resolved|restored)|recovered|is over"
    r"|(?:funktioniert|läuft|geht) wieder|vuelve a funcionar|снова работает)\b|恢复了|已恢复|復旧",
    re.IGNORECASE,
)
FAILURE = re.compile(
    r"n['’]t\b|\b(?:not|cannot|down|broken|fail\w*|unreachable|unavailable|offline|outage|flaky|hangs|tim\w+ out|5\d\d"
    r"|nicht|kaputt|no|не)\b|不|挂|障害",
    re.IGNORECASE,
)


@lru_cache(maxsize=1024)
def announces_change(text: str) -> bool:
    return bool(CHANGE.search(text))


@lru_cache(maxsize=1024)
def takes_back(text: str) -> bool:
    """Whether it withdraws or corrects something said before, or reports that a failure is over."""
    return any(phrases.search(text) for phrases in (WITHDRAWAL, CORRECTION, RECOVERY))


def brings_change(older: str, newer: str) -> bool:
    """Such a sentence may repeat the old words only to leave them behind."""
    return (announces_change(newer) or takes_back(newer)) and not announces_change(older)


def may_overturn(text: str) -> bool:
    """Such a sentence is compared with the claims even if it is no knowledge by itself."""
    return takes_back(text) or bool(ENDING.search(text))
