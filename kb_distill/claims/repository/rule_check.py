"""Compares a project's claims with its rules files: which they already say, and which they contradict."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain

from kb_distill.claims.comparing.alignment import keys, matter, stated
from kb_distill.claims.comparing.comparison import contradiction, difference
from kb_distill.claims.comparing.relation import relation
from kb_distill.claims.comparing.words import read
from kb_distill.claims.repository.rulebook import Rule
from kb_distill.ledger.upkeep import Match
from kb_distill.records.claims import Claim

LEAST_SHARED = 0.5  # of the shorter sentence's words; with fewer, two sentences have at most a topic in common
MOST_OF = 0.6  # of the longer one's. A long rule has the few words of many a short claim by chance.
MOST_COMPARED = 3  # rules for each claim
LONGEST_RULE = 600  # characters; a longer paragraph is compared sentence by sentence


def matches(claims: list[Claim], rules: dict[int, Rule]) -> Iterator[Match]:
    words = {key: _words(rule.text) for key, rule in rules.items() if len(rule.text) <= LONGEST_RULE}
    having = defaultdict(list)
    for key, own in words.items():
        for word in own:
            having[word].append(key)
    for claim in claims:
        wanted = _words(claim.text)
        shared = Counter(chain.from_iterable(having.get(word, ()) for word in wanted))
        near = [key for key, count in shared.items() if count >= LEAST_SHARED * min(len(wanted), len(words[key]))]
        near.sort(key=lambda key: (-shared[key] / len(wanted | words[key]), key))
        for key in near[:MOST_COMPARED]:
            if _says(rules[key].text, claim.text):
                yield Match(claim.id, key, contradicts=False)
                break
            if _contradicts(rules[key].text, claim.text):
                yield Match(claim.id, key, contradicts=True)
                break


def _words(text: str) -> set[str]:
    return keys(matter(stated(read(text))))


def _says(rule: str, claim: str) -> bool:
    """A claim that adds a value, a condition or a second rule has more to say, and stays in the brief."""
    found = difference(rule, claim)
    if found and found.kind not in ("wording", "negation"):
        return False
    ours, theirs = _stance(claim), _stance(rule)
    if len(ours & theirs) < MOST_OF * max(len(ours), len(theirs)):
        return False
    if ours <= theirs:
        return True
    related = relation(rule, claim)
    return related is not None and related.kind == "same"


def _stance(text: str) -> set[tuple[str, bool]]:
    """Each word, and whether it is denied, so that "never npm" is "instead of npm"."""
    return {(word.key, word.denied) for word in matter(stated(read(text)))}


def _contradicts(rule: str, claim: str) -> bool:
    """The words must show it: the pair model's guess alone would cry wolf on a long rules file."""
    found = relation(rule, claim)
    if not found or _stance(rule) <= _stance(claim):
        return False
    return found.kind == "replaces" or (found.kind == "conflicts" and bool(contradiction(rule, claim)))
