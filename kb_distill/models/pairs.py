"""The pair model: the encoder's guess whether a sentence says the same as an earlier one, or replaces it.

It only proposes. It takes most opposites for paraphrases, and reads little but English.
"""

from typing import NamedTuple

import numpy as np

from kb_distill.models.encoder import relation_logits
from kb_distill.text.language import is_english

DIFFERENT, SAME, REPLACES = range(3)

# Chances, read off the held-out projects of `training/facts`: `python -m training.fit_pairs` prints what they give.
PARAPHRASE = 0.95
SURELY = 0.9
LIKELY = 0.5
UNRELATED = 0.1


class Chances(NamedTuple):
    same: float
    replaces: float

    @property
    def related(self) -> float:
        return self.same + self.replaces


def can_read(a: str, b: str) -> bool:
    return is_english(a) and is_english(b)


def chances(older: str, newer: str) -> Chances:
    odds = np.exp(relation_logits(older, newer))
    shares = odds / odds.sum()
    return Chances(same=float(shares[SAME]), replaces=float(shares[REPLACES]))
