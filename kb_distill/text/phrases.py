"""The noun phrases of a sentence, found by the small words around them."""

import re
from collections.abc import Iterator

from kb_distill.text.terms import CJK, TOKEN, stem, terms
from kb_distill.text.vocabulary import STOP_WORDS

PIECE = re.compile(rf"{TOKEN.pattern}(?:['’]\w{{1,2}}\b)?|[\u30a0-\u30ff\u3400-\u9fff]+|[{CJK}]+|[^\s`]")
BEFORE_A_NOUN = frozenset("a an the our my your their its each every any all of for in on per with use no".split())
COMMON_VERBS = frozenset(
    """add allow appear apply ask avoid become break call cause come contain create decide drop expect fail
    find give happen hold ignore include leave live look mean prefer produce put reject remove require
    return run say see send set show skip stay stop take tell throw treat try turn wait work write agree sit
    read pass exist""".split()
)
LONGEST = 3  # words


def phrases(sentence: str) -> Iterator[tuple[str, float]]:
    """Each with how much it looks like a title, from 0 to 1."""
    names, verbs = terms(sentence).names, {stem(verb) for verb in COMMON_VERBS}
    run: list[str] = []
    before, opening = "", True
    for piece in [*PIECE.findall(sentence), "."]:
        if piece.lower() in names or _may_be_noun(piece.lower(), verbs):
            run.append(piece)
            continue
        yield from _parts(run, introduced=opening or before in BEFORE_A_NOUN, opening=opening)
        run, before, opening = [], piece.lower(), opening and not run


def _may_be_noun(word: str, verbs: set[str]) -> bool:
    if not word[0].isalpha() or len(word) < 2 or "\u3040" <= word[0] <= "\u309f" or "'" in word or "’" in word:
        return False
    inflected = word.endswith(("ed", "ly")) and len(word) > 5
    return (
        word not in STOP_WORDS
        and not inflected
        and bool(stem(word))
        and stem(word) not in verbs
        and stem(word)[0].isalpha()
    )


def _parts(run: list[str], introduced: bool, opening: bool) -> Iterator[tuple[str, float]]:
    for start in range(len(run)):
        for end in range(start + 1, min(len(run), start + LONGEST) + 1):
            whole = (start == 0) + (end == len(run))
            # In "the parser drops" the last word is a verb; in "the upload limits" it is not. It is only less likely.
            verb_like = end - start > 1 and any(
                word.endswith("s") and not word.endswith("ss") for word in run[start : end - 1]
            )
            form = 0.3 * (end - start > 1) + 0.15 * whole + 0.25 * (introduced and not start) + 0.15 * opening
            yield " ".join(run[start:end]), form - 0.4 * verb_like
