"""The ways in which two aligned sentences can say different things. Each check gives its reason, or None."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import product

from kb_distill.claims.comparing.alignment import FEW, Alignment, absent, having, keys, matter, quoted, sense, stated
from kb_distill.claims.comparing.words import MARKERS, Word, key_of
from kb_distill.text import markers

NEGATING_PREFIXES = ("un", "non", "dis", "in", "im", "ir", "de", "des", "не")
DIRECTED = "contrast to into before after and_then over than replac -> => → > <".split()
LONGEST_ROLE = 6  # words
NEGATIVE_WORDS = frozenset(map(key_of, markers.NEGATIVE_WORDS.split()))
Choices = dict[str, tuple[int, int]]  # for each word, the number of its group and of its member


def _choices(groups: Iterable[str]) -> Choices:
    return {
        spelling if (spelling,) in MARKERS or "_" in spelling else key_of(spelling): (group, member)
        for group, members in enumerate(groups)
        for member, spellings in enumerate(members.split())
        for spelling in spellings.split("/")
    }


SCOPES = _choices(markers.SCOPES)
ALTERNATIVES = _choices(re.split(r"[;\n]", markers.ALTERNATIVES))
IMPLIED = _choices(markers.IMPLIED.values())


def versus(a: Sequence[Word], b: Sequence[Word]) -> str:
    if a and b:
        return f"one says {quoted(a)} where the other says {quoted(b)}"
    return f"only one says {quoted(a or b)}"


def clash(a: Sequence[Word], b: Sequence[Word], choices: Choices) -> str | None:
    """Each side chooses a member of one group that the other does not."""
    in_a = {choices[word.key]: word for word in a if word.key in choices}
    in_b = {choices[word.key]: word for word in b if word.key in choices}
    for x, y in product(sorted(in_a.keys() - in_b.keys()), sorted(in_b.keys() - in_a.keys())):
        if x[0] == y[0]:
            return versus([in_a[x]], [in_b[y]])
    return None


def are_synonyms(x: Word, y: Word) -> bool:
    return any(x.key in choices and choices[x.key] == choices.get(y.key) for choices in (SCOPES, ALTERNATIVES))


def other_scope(pair: Alignment) -> str | None:
    return clash(pair.a, pair.b, SCOPES)


def opposite_words(a: Sequence[Word], b: Sequence[Word]) -> str | None:
    if a and b and {word.denied for word in a}.isdisjoint(word.denied for word in b):
        return None  # "rejects" and "does not accept"
    if found := _prefixed(a, b) or _prefixed(b, a):
        return versus(found[0][:1], found[0][1:])
    return clash(a, b, ALTERNATIVES)


def _prefixed(words: Sequence[Word], others: Sequence[Word]) -> list[tuple[Word, Word]]:
    """Such as "unsigned", with the others' "signed"."""
    bases = {other.key: other for other in matter(others) if len(other.key) > 2}
    return [
        (word, bases[word.key.removeprefix(prefix)])
        for word in words
        if word.key.startswith(NEGATING_PREFIXES)
        for prefix in NEGATING_PREFIXES
        if word.key.startswith(prefix) and word.key.removeprefix(prefix) in bases
    ]


def opposite_in_place(pair: Alignment) -> str | None:
    """Opposite words in one and the same place."""
    for gap in pair.gaps:
        if len(gap.a) == len(gap.b) <= 2 and (found := opposite_words(gap.a, gap.b)):
            return found
    return None


def flipped(pair: Alignment) -> list[Word]:
    """The shared words that one sentence only affirms and the other only denies."""
    senses_a, senses_b = _senses(pair.a), _senses(pair.b)
    found = {word.key: word for word in pair.a if word.key in pair.shared}
    compared = senses_a.keys() & senses_b.keys()
    return [word for key, word in found.items() if key in compared and not senses_a[key] & senses_b[key]]


def _senses(words: Sequence[Word]) -> defaultdict[str, set[bool]]:
    found = defaultdict(set)
    for place, word in enumerate(words):
        # A reason often tells what would happen otherwise, and "from npm to bun" neither affirms npm nor denies it.
        is_origin = place > 0 and words[place - 1].text.lower() == "from"
        if word.part != "reason" and not is_origin:
            found[word.key].add(word.denied)
    return found


def reversed_polarity(pair: Alignment) -> str | None:
    """One denies what the other affirms, and no other word makes up for it, as in "not allowed" and "forbidden"."""
    turned = flipped(pair)
    is_reworded = any(not is_variant(x, y) for x, y in product(matter(pair.own_a), matter(pair.own_b)))
    if is_reworded or keys([*pair.own_a, *pair.own_b]) & NEGATIVE_WORDS:
        return None
    only_one_denies = any(word.denied for word in pair.a) != any(word.denied for word in pair.b)
    if turned and (is_mutual(turned) or only_one_denies or 2 * len(turned) >= len(pair.shared)):
        return denial([word for word in turned if word.denied == turned[0].denied])
    return None


def is_mutual(turned: Sequence[Word]) -> bool:
    """Each denies something that the other affirms, as "a instead of b" and "b instead of a" do."""
    return len({word.denied for word in turned}) == 2


def denial(words: Sequence[Word]) -> str:
    return f"one affirms {quoted(words)} and the other denies it"


def swapped_roles(pair: Alignment) -> str | None:
    """Two things have changed places."""
    return _swapped_around_direction(pair) or _swapped_exactly(pair)


def _swapped_around_direction(pair: Alignment) -> str | None:
    """What stands just before a word such as "to" or "instead of" in one stands after it in the other."""
    order_a, order_b = list(map(sense, pair.a)), list(map(sense, pair.b))
    for pivot in DIRECTED:
        if order_a.count(pivot) != 1 or order_b.count(pivot) != 1:
            continue
        left_a, right_a = _sides(pair.a, order_a.index(pivot))
        left_b, right_b = _sides(pair.b, order_b.index(pivot))
        if not (keys(left_a[-1:]) & keys(right_b) and keys(left_b[-1:]) & keys(right_a)):
            continue
        went_right = [word for word in absent(left_a, [*left_b, *right_a]) if word.key in keys(right_b)]
        went_left = [word for word in absent(right_a, [*right_b, *left_a]) if word.key in keys(left_b)]
        if went_right and went_left:
            return _exchange(went_right, went_left)
    return None


def _swapped_exactly(pair: Alignment) -> str | None:
    """The shared words read "x between y" in one and "y between x" in the other. A passive would add a link."""
    own = [*pair.own_a, *pair.own_b]
    if not pair.is_near or having(own, "link") or len(own) > FEW:
        return None
    a, b = ([word for word in side if not any(word is other for other in own)] for side in (pair.a, pair.b))
    moved = [place for place, (x, y) in enumerate(zip(a, b, strict=True)) if sense(x) != sense(y)]
    if not moved:
        return None
    a, order_b = a[moved[0] : moved[-1] + 1], list(map(sense, b[moved[0] : moved[-1] + 1]))
    for first, last in product(range(1, LONGEST_ROLE + 1), repeat=2):
        x, between, y = a[:first], a[first:-last], a[-last:]
        is_list = keys(between) <= {"and", "or"} or having(between, "reason")
        if not is_list and matter(x) and matter(y) and list(map(sense, y + between + x)) == order_b:
            return _exchange(x, y)
    return None


def _exchange(x: Sequence[Word], y: Sequence[Word]) -> str:
    return f"{quoted(x)} and {quoted(y)} have changed places"


def _sides(words: Sequence[Word], place: int, reach: int = 3) -> tuple[list[Word], list[Word]]:
    return matter(words[:place])[-reach:], matter(words[place + 1 :])[:reach]


def other_quantity(pair: Alignment) -> str | None:
    """Each has a number that the other lacks, in the same unit or beside the same word."""
    for x, y in product(own_numbers(pair.a, pair.b), own_numbers(pair.b, pair.a)):
        if (x.unit and x.unit == y.unit) or _company(x, pair.a) & _company(y, pair.b):
            return versus([x], [y])
    return None


def own_numbers(words: Sequence[Word], others: Sequence[Word]) -> list[Word]:
    """A bare 10 may stand for the other's 10 MB."""
    numbers = having(others, "number")

    def is_there(word: Word) -> bool:
        return any(_digits(word) == _digits(other) and not (word.unit and other.unit) for other in numbers)

    return [word for word in absent(having(words, "number"), others) if not is_there(word)]


def _digits(number: Word) -> str:
    return number.text.partition(" ")[0]


def _company(number: Word, words: Sequence[Word]) -> set[tuple[str, str]]:
    place = next(place for place, word in enumerate(words) if word is number)
    left, right = _sides(words, place, reach=1)
    return {("left", word.key) for word in left} | {("right", word.key) for word in right}


def other_symbol(pair: Alignment) -> str | None:
    """Comparisons, signs and currencies."""
    own_a, own_b = absent(having(pair.a, "symbol"), pair.b), absent(having(pair.b, "symbol"), pair.a)
    for group in ({"<", ">", "<=", ">=", "==", "!="}, {"+", "-"}, {"$", "€", "£", "¥"}, {"&&", "||"}):
        in_a, in_b = [word for word in own_a if word.key in group], [word for word in own_b if word.key in group]
        if in_a and in_b:
            return versus(in_a, in_b)
    return None


def own_names(words: Sequence[Word], others: Sequence[Word]) -> list[Word]:
    """The names that the others lack, also as a part of a word, a longer form or a misspelling."""
    names = absent(having(words, "name"), others)
    return [name for name in names if not any(is_variant(name, other) for other in others)]


def is_variant(x: Word, y: Word) -> bool:
    """Such as Postgres and PostgreSQL, `deploy.sh` and `scripts/deploy.sh`, or two letters typed in the wrong order."""
    shorter, longer = sorted((x.text.lower(), y.text.lower()), key=len)
    is_short_form = longer.startswith(shorter) and len(longer) - len(shorter) <= 2
    is_mistyped = len(shorter) == len(longer) and sorted(shorter) == sorted(longer)
    if longer.startswith(f"{shorter}@"):  # a package, with its version
        return True
    is_alike = len(shorter) >= 5 and (is_short_form or is_mistyped or longer.endswith(f"/{shorter}"))
    return is_alike and re.findall(r"\d+", shorter) == re.findall(r"\d+", longer)


def other_name_in_place(pair: Alignment) -> str | None:
    """Each has a name that the other lacks, in one and the same place."""
    names_a, names_b = keys(own_names(pair.a, pair.b)), keys(own_names(pair.b, pair.a))
    for gap in pair.gaps:
        for edge, neighbour in ((0, gap.before), (-1, gap.after)):
            if neighbour and gap.a and gap.b and gap.a[edge].key in names_a and gap.b[edge].key in names_b:
                one, other = gap.a[edge], gap.b[edge]
                if one.text.strip("/") != other.text.strip("/"):  # a slash may only part two alternatives
                    return versus([one], [other])
    return None


def one_sided(a: Sequence[Word], b: Sequence[Word], *roles: str) -> str | None:
    """Only one of them has a word in such a role, reasons aside."""
    in_a, in_b = having(stated(a), *roles), having(stated(b), *roles)
    return versus(in_a, in_b) if bool(in_a) != bool(in_b) else None
