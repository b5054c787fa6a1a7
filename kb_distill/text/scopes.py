"""How far a sentence holds: which headings and lead-ins limit it, and whether it is meant for every project."""

import re
from functools import lru_cache

from kb_distill.text import cues
from kb_distill.text.language import ANY_FUNCTION_WORD, WORD

# A heading made of these alone says what kind of knowledge follows. Any other word may change what it means.
FILING_WORDS = frozenset(
    """what why where how learned learnt learning lesson note gotcha decision reason rationale result goal summary
    discovery discoveries finding fix fixed cause root context status next step impact problem solution issue important
    rule key insight fact instruction convention guideline constraint preference detail overview background main
    accomplished done change changed made file relevant analysis answer conclusion takeaway tip warning caveat pitfall
    reminder remember know worth found discovered happened work thing point few some couple two three four five more
    other general following here here's short quick final critical additional technical implementation design
    architecture architectural description explanation observation requirement pattern best practice ground house
    project repo repository codebase standing
    team memory session keep mind tl dr a i in to as follow me so also ok okay now
    objetivo instrucciones descubrimientos hallazgos hecho notas reglas resumen causa solución decisiones
    instruções descobertas regras resumo fatos feito regeln hinweise notizen erkenntnisse zusammenfassung ursache
    lösung entscheidungen regole riepilogo decisioni règles résumé правила заметки
    ルール 注意 注意点 まとめ 原因 決定事項 규칙 주의 요약 원인 规则 規則 总结 總結 根因 发现 决定""".split()
)
# The function words that turn a meaning round, or narrow it.
LIMITING_WORDS = frozenset(
    """not never always only if when without don't doesn't can't must should nicht nie immer kein keine nur wenn ohne
    vor nach nunca siempre sin cuando não sempre sem quando non mai senza ne pas jamais toujours sans quand niet nooit
    geen nigdy zawsze tylko przed tidak jangan""".split()
)
NEUTRAL_WORDS = (FILING_WORDS | ANY_FUNCTION_WORD) - LIMITING_WORDS
# An outer heading still counts under an inner one if it has one of these.
SET_ASIDE = re.compile(
    r"(?i)\b(?:reject|discard|abandon|deprecat|obsolet|supersed|former|previous|legacy|alternativ|anti|avoid|verworf"
    r"|veraltet|früher|descart|rechaz|scartat|rejet)|\b(?:before|old|not|never|only|vor|antes|prima|avant)\b|n['’]t"
    r"|却下|不採用|以前|廃止|거부|이전|废弃|之前"
)
PRESENTING = re.compile(r"\b(?:(?:these|here|below) are|hier sind|das sind|ecco|estas son|voici)\b")
LASTING = re.compile(r"\b(?:my|our|house|ground|standing|team|project|repo\w*|codebase|meine|unsere)\b")
ONE_TASK = re.compile(r"\b(?:task|pr|ticket|session|refactor\w*|change|review|today|for now)\b")
FORMER = re.compile(r"\b(?:old|former|previous|dropped|ignore|forget|remove|delete|no longer|propos\w+|draft|their)\b")
DENIED = re.compile(r"\b(?:not|nicht|non|no)(?: in| en)? $")
NARROWED = re.compile(
    r" (?:(?:in|of|under|inside) (?:this|the) |that |which |except|but |file|folder|director|setting|page)"
)


@lru_cache(maxsize=1024)
def limits(heading: str) -> bool:
    words = WORD.findall(heading.lower().replace("’", "'"))
    return any(word not in NEUTRAL_WORDS and word.removesuffix("s") not in FILING_WORDS for word in words)


def holds_everywhere(sentence: str) -> bool:
    """Such as "in all my repos, ...", but not "... in this monorepo" or "not in every project"."""
    lowered = sentence.lower()
    said = cues.EVERYWHERE.search(lowered)
    return said is not None and not DENIED.search(lowered, 0, said.start()) and not NARROWED.match(lowered, said.end())


def declares_rules(lead_in: str) -> bool:
    """Such as "These are my rules for this repo". A bare "Rules:" as often heads the terms of one task."""
    lowered = lead_in.lower()
    if not cues.RULES.search(lowered) or ONE_TASK.search(lowered) or "?" in lowered or FORMER.search(lowered):
        return False
    is_handed_over = PRESENTING.search(lowered) or cues.FOLLOWING.search(lowered) or not limits(lowered)
    return bool(is_handed_over and (cues.STANDING.search(lowered) or LASTING.search(lowered)))


def sets_aside(heading: str) -> bool:
    return bool(SET_ASIDE.search(heading))
