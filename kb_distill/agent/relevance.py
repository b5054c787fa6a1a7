"""How well each text answers a query, by meaning and by exact words together."""

from collections.abc import Sequence

import numpy as np

from kb_distill.agent.matching import Texts, key_words, rarity
from kb_distill.models.embedder import embedder, unpacked
from kb_distill.models.runtime import Floats
from kb_distill.settings import MINILM
from kb_distill.text.language import is_english

RELEVANT = 0.25  # cosine, with the credit for words added; unrelated texts lie near 0
RUNNER_UP = 0.4  # once the best text is relevant, so is any with this share of its relevance
WORDS, PHRASE = 0.3, 0.5  # the credit for all of the query's words, and for the query exactly as typed
NEARBY = 0.8  # what a word counts for in a title, a summary or a quote, beside one in the text itself
MOST_WORDS = 60


class WordMatch:
    """For each text, `coverage` is the share of the query's words in it, weighted by rarity."""

    def __init__(self, query: str, texts: Sequence[str], surroundings: Sequence[str] = ()) -> None:
        own = Texts(texts)
        around = Texts(surroundings)
        self.coverage = np.zeros(len(texts))
        total = 0.0
        for word in key_words(query)[:MOST_WORDS]:
            credit = _credit(len(texts), own.with_word(word), around.with_word(word))
            weight = rarity(int(np.count_nonzero(credit)), len(texts))
            self.coverage += weight * credit
            total += weight
        self.coverage /= total or 1
        self.as_typed = _credit(len(texts), own.with_phrase(query), around.with_phrase(query))

    @property
    def credit(self) -> Floats:
        """For choosing which texts deserve a closer look."""
        return self.coverage + self.as_typed


def _credit(size: int, own: list[int], around: list[int]) -> Floats:
    credit = np.zeros(size, np.float32)
    credit[around] = NEARBY
    credit[own] = 1
    return credit


def relevant(
    model: str, query: str, texts: Sequence[str], vectors: Floats, match: WordMatch, most: int
) -> dict[int, float]:
    """The relevance of the best rows, best first. Empty if none bears on the query."""
    meaning = vectors @ unpacked([embedder(model)(query)])[0]
    by_words = WORDS * match.coverage + PHRASE * match.as_typed
    rows = np.argsort(-(meaning + by_words), kind="stable")[:most]
    if model == MINILM:
        # It finds all text alike in a language that it cannot read, so there it counts only as far as words agree.
        is_foreign = not is_english(query)
        foreign = [row for row in rows if is_foreign or not is_english(texts[row])]
        meaning[foreign] *= np.sqrt(match.coverage[foreign])
    relevance = meaning + by_words
    best = relevance[rows].max()
    if best < RELEVANT:
        return {}
    ranked = sorted(rows, key=lambda row: -relevance[row])
    return {int(row): float(relevance[row]) for row in ranked if relevance[row] >= min(RELEVANT, RUNNER_UP * best)}
