"""Counts how the examples use each word, for titles and capitals."""

import re
from collections import Counter

import msgspec

from kb_distill.text.lexicon import PATH
from kb_distill.text.vocabulary import STOP_WORDS
from training.examples import examples, wordings

DETERMINERS = set("the a an our my your their its each every per any of".split())
AFTER_A_NOUN = set(". , : ; is are was were has have of must can should in for on and that".split())
BEFORE_A_VERB = set(
    "to never always must should not don't doesn't can will we it they i which only also now silently".split()
)
AFTER_A_VERB = set("the a an it them its every all any our their".split())


def fit_lexicon() -> None:
    facts = wordings()
    sentences = [(item.source, sentence) for item in examples() for sentence in item.passage.sentences]
    noun, other, capital, lower = Counter[str](), Counter[str](), Counter[str](), Counter[str]()
    for source, sentence in dict.fromkeys(sentences + [(item.source, item.text) for item in facts]):
        words = re.findall(r"[\w'./-]*\w|\S", sentence)
        if source == "turn":  # an agent capitalises properly
            (capital if words[0].istitle() else lower)[words[0].lower()] += 1
        padded = ["^", "^", *(word.lower() for word in words), "."]
        for second, before, word, after in zip(padded, padded[1:], padded[2:], padded[3:], strict=False):
            introduced = before in DETERMINERS or (second in DETERMINERS and before.isalpha())
            if before in BEFORE_A_VERB or after in AFTER_A_VERB:
                other[word] += 1
            elif introduced and after in AFTER_A_NOUN and (before in DETERMINERS or after not in ("in", "for", "on")):
                noun[word] += 1
            else:
                other[word] += 0.1
    noun.update(subject.lower().split()[-1] for _, subject in {(item.project, item.subject) for item in facts})
    known = sorted(
        word for word in noun | other if word.isascii() and word.isalpha() and noun[word] + other[word] >= 0.3
    )
    nouns = {word: round((noun[word] + 0.2) / (noun[word] + other[word] + 0.4), 1) for word in known}
    ordinary = [w for w in known if w in STOP_WORDS or (capital[w] >= lower[w] and (capital[w] or noun[w] >= 2))]
    PATH.write_bytes(msgspec.json.encode({"nouns": nouns, "ordinary": ordinary}) + b"\n")
