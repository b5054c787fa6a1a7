"""The pair model: the encoder's guess whether a sentence says the same as an earlier one, or replaces it.

It only proposes. It takes most opposites for paraphrases, and reads little but English.
"""

from typing import NamedTuple

import numpy as np

from kb_distill.models.encoder import relation_logits

DIFFERENT, SAME, REPLACES = range(3)


class Chances(NamedTuple):
    same: float
    replaces: float

    @property
    def related(self) -> float:
        return self.same + self.replaces


def chances(older: str, newer: str) -> Chances:
    odds = np.exp(relation_logits(older, newer))
    shares = odds / odds.sum()
    return Chances(same=float(shares[SAME]), replaces=float(shares[REPLACES]))
