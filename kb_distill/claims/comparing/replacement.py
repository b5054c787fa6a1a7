"""When a later sentence takes the place of an earlier one. The grounds are strict, since retiring hides a fact."""

import re
from collections.abc import Sequence

from kb_distill.claims.comparing import differences as check
from kb_distill.claims.comparing.alignment import (
    Alignment,
    absent,
    aligned,
    aligned_without_reasons,
    having,
    keys,
    matter,
    quoted,
)
from kb_distill.claims.comparing.words import Word, key_of, read
from kb_distill.text import changes


def _keys(words: str) -> frozenset[str]:
    return frozenset(map(key_of, words.split()))


CHANGE_VERBS = _keys("switch move change replace raise lower bump increase reduce migrate")
LIGHT_WORDS = CHANGE_VERBS | _keys("use pick choose chosen go set anymore instead")
# A thing has one limit, one timeout and one length, though it may have many ports, sizes or times of day.
SINGLE_VALUED = _keys(
    """limit cap max maximum min minimum at_most at_least ceiling quota budget timeout deadline ttl retention
    interval length default grenze límite limite лимит"""
)
LIFETIMES = _keys("keep kept retain expire valid last cache")  # single-valued when the number is a length of time
SELECTING_LINKS = frozenset("over under above below than before between by".split())
LEAST_OVERLAP = 0.3  # a quick test, which any pair with the same subject passes
PEOPLE = frozenset(("i", "you", "they", "he", "she"))
CURRENCIES = frozenset("$€£¥")


def grounds(older: str, newer: str) -> str | None:
    """Why both cannot hold and the newer one is meant, if its words show that."""
    pair = aligned_without_reasons(older, newer)
    if pair.overlap < LEAST_OVERLAP or changes.SUPPOSITION.search(newer) or changes.ADDITION.search(newer):
        return None
    if _is_qualified(pair) or _is_of_another_time(older, newer) or check.other_scope(pair):
        return None
    return _reversal(pair) or _new_value(pair, older, newer)


def retraction(older: str, newer: str) -> str | None:
    """Why the newer sentence seems to take the older one back. That is enough for a flag."""
    if not changes.takes_back(newer) or changes.takes_back(older):
        return None
    if (found := changes.WITHDRAWAL.search(newer)) and _is_about(_clause_of(found), older):
        return f'it takes that back: "{found[0]}"'
    if (found := changes.RECOVERY.search(newer)) and changes.FAILURE.search(older):
        return f'it reports that the failure is over: "{found[0]}"' if _is_about(_clause_of(found), older) else None
    if found := changes.CORRECTION.search(newer) or changes.WITHDRAWAL.search(newer):
        rest = newer.replace(found[0], ",")
        pair = aligned(older, rest)
        agrees = not check.flipped(pair) and not (matter(pair.own_a) and matter(pair.own_b))
        if not agrees and len(pair.shared) > 1 and _is_about(rest, older):
            return f'it corrects that: "{found[0]}"'
    return None


def _clause_of(phrase: re.Match[str]) -> str:
    """The words around it, up to the next pause."""
    before = re.split(r"[,;:.，。] ?(?!\w*\.)| and ", phrase.string[: phrase.start()])[-1]
    after = re.split(r"[,;:.](?: |$)|[，。]| and ", phrase.string[phrase.end() :])[0]
    return f"{before} {after}"


def _is_about(words: str, older: str) -> bool:
    """Most of the words are the older sentence's, or they hold most of it."""
    topic, earlier = (keys(matter(read(text))) - LIGHT_WORDS for text in (words, older))
    return 2 * len(topic & earlier) > min(len(topic), len(earlier))


def _is_qualified(pair: Alignment) -> bool:
    """One of the two is hedged, holds under another condition, or is said of someone else."""
    own = [*pair.own_a, *pair.own_b]
    if having(own, "hedge", "condition", "exception", "restriction") or any(word.part == "condition" for word in own):
        return True
    implied_a, implied_b = keys(having(pair.all_a, "implied")), keys(having(pair.all_b, "implied"))
    people_a, people_b = implied_a & PEOPLE, implied_b & PEOPLE
    is_other_person = bool(people_a and people_b and people_a != people_b) or bool((people_a ^ people_b) - {"i", "you"})
    return is_other_person or "should" in implied_b - implied_a


def _is_of_another_time(older: str, newer: str) -> bool:
    """It tells what happened once, or what will be."""
    stated_newer = newer.partition(" because ")[0]
    return bool(changes.OTHER_TIME.search(stated_newer)) and not changes.OTHER_TIME.search(older)


def _reversal(pair: Alignment) -> str | None:
    """The very same words, with what was affirmed denied, or the reverse."""
    own = [word for word in [*pair.own_a, *pair.own_b] if word.key not in LIGHT_WORDS]
    turned = check.flipped(pair)
    if not turned or len(having(own, "negation", "contrast")) < len(own) or any(w.part != "main" for w in turned):
        return None
    order_a, order_b = ([w.key for w in side if w.key in pair.shared] for side in (pair.a, pair.b))
    return f"it says the opposite about {quoted(turned)}" if check.is_mutual(turned) or order_a == order_b else None


def _new_value(pair: Alignment, older: str, newer: str) -> str | None:
    """The same subject, to the word, with one value in place of another."""
    old, _ = _current_and_former(pair.a, older)
    new, former = _current_and_former(pair.b, newer)
    if former:
        old = _without_asides(old, pair)
    lost, gained = absent(old, new), absent(new, old)
    if not lost or not gained or len(gained) > len(lost) or check.other_symbol(pair):
        return None
    if former and not _unnamed(lost, former) and not _unnamed(former, pair.a):
        return f"it puts {quoted(gained)} in place of {quoted(lost)}"
    if former or len(lost) > 1 or having(old, "number") != lost or gained[0].role != "number":
        return None
    is_announced = changes.brings_change(older, newer)
    own_links = having(pair.own_a, "link") and having(pair.own_b, "link")
    if lost[0].unit != gained[0].unit or check.swapped_roles(pair) or (own_links and not is_announced):
        return None
    if not (_is_amount(lost[0], pair.a) and _is_amount(gained[0], pair.b)):
        return None
    if is_announced or _is_single_valued(lost[0], pair.a):
        return f"it gives {quoted(gained)} as the later value, in place of {quoted(lost)}"
    return None


def _without_asides(old: list[Word], pair: Alignment) -> list[Word]:
    """People give a reason after a mere comma. A clause with a name or a number may be a second fact, so it counts."""
    telling = {word.clause for word in old if word.key in pair.shared or word.role != "content"}
    return [word for word in old if not telling or word.clause <= max(telling) or _opens_with_link(word.clause, pair.a)]


def _opens_with_link(clause: int, words: Sequence[Word]) -> bool:
    return next(word for word in words if word.clause == clause).role == "link"


def replaces_something_else(older: str, newer: str) -> bool:
    """The newer sentence names the number that it replaces, and the older one does not have it."""
    pair = aligned_without_reasons(older, newer)
    numbers = having(_current_and_former(pair.b, newer)[1], "number")
    return bool(numbers) and _unnamed(numbers, pair.a) == numbers


def _unnamed(words: Sequence[Word], others: Sequence[Word]) -> list[Word]:
    return [word for word in absent(words, others) if word.role != "number"] + check.own_numbers(words, others)


def _current_and_former(words: Sequence[Word], text: str) -> tuple[list[Word], list[Word]]:
    """The matter that a sentence affirms, and the matter that it leaves behind."""
    has_moved = changes.announces_change(text) and keys(words) & CHANGE_VERBS
    current, former = list[Word](), list[Word]()
    is_behind = False
    for word in words:
        if word.key == "replac" or (word.key == "from" and has_moved):
            is_behind = not word.text.endswith("ed") or "by" not in keys(words)
        elif not word.is_matter:
            is_behind = False
        elif word.key not in LIGHT_WORDS:
            (former if is_behind or word.denied else current).append(word)
    return current, former


def _is_amount(number: Word, words: Sequence[Word]) -> bool:
    """Whether it measures something. Port 443 and customer 7 only name something, and "over 10 MB" selects."""
    place = words.index(number)
    before = words[place - 1] if place else None
    after = words[place + 1] if place + 1 < len(words) else None
    if number.part != "main" or (before and before.key in SELECTING_LINKS):
        return False
    following = after if after and after.is_matter and after.clause == number.clause else None
    if number.unit or (before and before.key in CURRENCIES):
        return not following or following.key in SINGLE_VALUED | LIGHT_WORDS  # not "10 MB files"
    if before and before.is_matter:
        return before.key in SINGLE_VALUED
    return following is not None and following.text.endswith("s")  # "to 500 rows"


def _is_single_valued(number: Word, words: Sequence[Word]) -> bool:
    nearby = keys(word for word in words[: words.index(number) + 2] if word.part == "main")
    return bool(nearby & SINGLE_VALUED or (number.unit in ("time", "months") and nearby & LIFETIMES))
