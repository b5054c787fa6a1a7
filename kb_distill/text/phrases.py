"""The noun phrases of a sentence, found by the small words around them and by how each word is mostly used."""

import re
from collections.abc import Iterator

from kb_distill.text.lexicon import lexicon
from kb_distill.text.terms import CJK, TOKEN, stem, terms

PIECE = re.compile(rf"{TOKEN.pattern}(?:['’]\w{{1,2}}\b)?|[\u30a0-\u30ff\u3400-\u9fff]+|[{CJK}]+|[^\s`]")
BEFORE_A_NOUN = frozenset("a an the our my your their its each every any all of for in on per with use no".split())
LONGEST = 3  # words
HARDLY_A_NOUN = 0.15


def phrases(sentence: str) -> Iterator[tuple[str, float]]:
    """Each with how much it looks like a title, from 0 to 1."""
    names = terms(sentence).names
    run: list[tuple[str, float]] = []
    before, opening = "", True
    for piece in [*PIECE.findall(sentence), "."]:
        if _is_content(piece.lower()):
            run.append((piece, 0.7 if piece.lower() in names else _as_noun(piece.lower())))
            continue
        yield from _parts(run, introduced=before in BEFORE_A_NOUN, opening=opening)
        run, before, opening = [], piece.lower(), opening and not run


def _is_content(word: str) -> bool:
    is_particle = "\u3040" <= word[0] <= "\u309f"
    plain = word[0].isalpha() and len(word) > 1 and not is_particle and not re.search(r"['’]|[ds]nt$", word)
    return plain and stem(word)[:1].isalpha()


def _as_noun(word: str) -> float:
    return 0.1 if re.search(r"[a-z]{3}(?:[^e]ed|[^bpi]ly)$", word) else lexicon().nouns.get(word, 0.5)


def _parts(run: list[tuple[str, float]], introduced: bool, opening: bool) -> Iterator[tuple[str, float]]:
    for start in range(len(run)):
        for end in range(start + 1, min(len(run), start + LONGEST) + 1):
            *modifiers, (_, head) = run[start:end]
            # A word in -s or -ed before the last is a verb, or a plural that the verb follows.
            if head < HARDLY_A_NOUN or any(re.search(r"[a-z]{2}(?:[^su]s|ed|ly)$", word) for word, _ in modifiers):
                continue
            commands = bool(modifiers) and not (introduced and not start) and modifiers[0][1] < HARDLY_A_NOUN
            whole = (start == 0) + (end == len(run) or run[end][1] < HARDLY_A_NOUN)
            form = 0.4 * head + 0.2 * bool(modifiers) + 0.1 * whole + 0.1 * introduced + 0.1 * opening - 0.4 * commands
            yield " ".join(word for word, _ in run[start:end]), form
