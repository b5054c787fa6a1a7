"""The noun phrases of a sentence, found by the small words around them and by how each word is mostly used."""

import re
from collections.abc import Iterator

from kb_distill.text.lexicon import lexicon
from kb_distill.text.terms import CJK, TOKEN, stem, terms

PIECE = re.compile(rf"{TOKEN.pattern}(?:['’]\w{{1,2}}\b)?|[\u30a0-\u30ff\u3400-\u9fff]+|[{CJK}]+|[^\s`]")
BEFORE_A_NOUN = frozenset("a an the our my your their its each every any all of for in on per with use no".split())
LONGEST = 3  # words
HARDLY_A_NOUN, LIKELY_VERB, UNKNOWN, NAME = 0.15, 0.25, 0.5, 0.7  # how often a word is a noun
NO_VOWEL = "[b-df-hj-np-tv-xz]+"  # a name, such as `pnpm`
VAGUE = frozenset("repo repository project codebase code change changes".split())  # every note is about these


def phrases(sentence: str) -> Iterator[tuple[str, float]]:
    """Each with how much it looks like a title, from 0 to 1."""
    names = terms(sentence).names
    run: list[tuple[str, float]] = []
    before, opening = "", True
    for piece in [*PIECE.findall(sentence), "."]:
        if _is_content(piece.lower()):
            run.append((piece, NAME if piece.lower() in names else _as_noun(piece.lower())))
            continue
        yield from _parts(run, introduced=before in BEFORE_A_NOUN, opening=opening)
        run, before, opening = [], piece.lower(), opening and not run


def _is_content(word: str) -> bool:
    is_particle = "\u3040" <= word[0] <= "\u309f"
    plain = word[0].isalpha() and len(word) > 1 and not is_particle and not re.search(r"['’]|[ds]nt$", word)
    return plain and stem(word)[:1].isalpha()


def _as_noun(word: str) -> float:
    if re.fullmatch(NO_VOWEL, word):
        return NAME
    nouns = lexicon().nouns
    share = nouns.get(word, UNKNOWN)
    is_verb = word.endswith("s") and max(share, nouns.get(word[:-1], 0)) < LIKELY_VERB
    return 0.1 if is_verb or re.search(r"[a-z]{3}(?:[^e]ed|[^bpi]ly)$", word) else share


def _parts(run: list[tuple[str, float]], introduced: bool, opening: bool) -> Iterator[tuple[str, float]]:
    for start in range(len(run)):
        for end in range(start + 1, min(len(run), start + LONGEST) + 1):
            *modifiers, (last, head) = run[start:end]
            if last.lower() in VAGUE and not modifiers:
                continue
            # A word in -s or -ed before the last is a verb, or a plural that the verb follows.
            if head < HARDLY_A_NOUN or any(re.search(r"[a-z]{2}(?:[^su]s|ed|ly)$", word) for word, _ in modifiers):
                continue
            commands = bool(modifiers) and not (introduced and not start) and modifiers[0][1] < HARDLY_A_NOUN
            whole = (start == 0) + (end == len(run) or run[end][1] < HARDLY_A_NOUN)
            form = 0.4 * head + 0.2 * bool(modifiers) + 0.1 * whole + 0.1 * introduced + 0.1 * opening - 0.4 * commands
            yield " ".join(word for word, _ in run[start:end]), form
