"""Fits the pair model on the fact families."""

import random
from collections import Counter, defaultdict
from functools import cache

import numpy as np
from sklearn.metrics import average_precision_score
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from kb_distill.models.embedder import embedder, unpacked
from kb_distill.models.hub import WEIGHTS
from kb_distill.models.pairs import PairModel, Rarity, Said, candidates, features
from kb_distill.settings import MINILM
from kb_distill.text.terms import stems
from training.examples import Wording, is_held_out, wordings

DIFFERENT, SAME, REPLACES = range(3)
NETWORKS = 5
SHARES_KEPT = (1.0, 1.0, 0.6, 0.25, 0.1)  # of a project's statements, so that young projects are learned too


@cache
def vector(text: str) -> bytes:
    return embedder(MINILM)(text)


def projects(items: list[Wording]) -> list[list[Wording]]:
    by_project = defaultdict(list)
    for item in items:
        by_project[item.project].append(item)
    return list(by_project.values())


def timeline(project: list[Wording], shuffle: random.Random) -> list[Wording]:
    """A random order in which a fact is never stated after its replacement."""
    order = shuffle.sample(project, len(project))
    by_family = defaultdict(list)
    for item in sorted(order, key=lambda item: -item.version):
        by_family[item.family].append(item)
    return [by_family[item.family].pop() for item in order]


def word_shares(items: list[Wording]) -> dict[str, float]:
    """The words that many projects use, with the share of statements that hold them."""
    spread = Counter(word for project in projects(items) for word in {w for item in project for w in stems(item.text)})
    counts = Counter(word for item in items for word in set(stems(item.text)))
    return {word: 4 * counts[word] / len(items) for word in sorted(spread) if spread[word] >= 10}


def _relation(a: Wording, b: Wording) -> int:
    if a.family != b.family or min(a.version, b.version) < 0:
        return DIFFERENT
    return SAME if a.version == b.version else REPLACES


def pair_rows(items: list[Wording], general: dict[str, float]) -> tuple[np.ndarray, np.ndarray]:
    shuffle, rows, labels = random.Random(0), [], []
    for project in projects(items):
        for share in SHARES_KEPT:
            families = {item.family for item in project if shuffle.random() < share / 2 or share == 1}
            # The signal model lets few noise lines get this far.
            kept = [
                item for item in project if item.family in families and (item.version >= 0 or shuffle.random() < 0.3)
            ]
            if not (order := timeline(kept, shuffle)):
                continue
            said = [Said(item.text, item.source, place + 1) for place, item in enumerate(order)]
            rarity = Rarity(said, general)
            for row, earlier, closeness in candidates(unpacked([vector(item.text) for item in order]), 0):
                rows.append(features(said[earlier], said[row], closeness, rarity))
                labels.append(_relation(order[earlier], order[row]))
    return np.array(rows), np.array(labels)


def fit_pairs() -> None:
    every = wordings()
    train = [item for item in every if not is_held_out(item.project)]
    general = word_shares(train)
    rows, labels = pair_rows(train, general)
    scaler = StandardScaler().fit(rows)
    networks = [
        MLPClassifier(
            (32,), alpha=0.05, batch_size=256, early_stopping=True, n_iter_no_change=4, random_state=seed
        ).fit(scaler.transform(rows), labels)
        for seed in range(NETWORKS)
    ]
    # Side by side, with the scaling folded in, they are one wider network that averages their logits.
    hidden = np.hstack([network.coefs_[0] for network in networks]) / scaler.scale_[:, None]
    np.savez_compressed(
        WEIGHTS / "pairs.npz",
        hidden=hidden,
        hidden_bias=np.hstack([network.intercepts_[0] for network in networks]) - scaler.mean_ @ hidden,
        output=np.vstack([network.coefs_[1] for network in networks]) / NETWORKS,
        output_bias=np.mean([network.intercepts_[1] for network in networks], axis=0),
        words=list(general),
        shares=list(general.values()),
    )
    rows, labels = pair_rows([item for item in every if is_held_out(item.project)], general)
    chances = PairModel().chances(rows)
    for name, relation in (("same", SAME), ("replaces", REPLACES)):
        model, cosine = (average_precision_score(labels == relation, s) for s in (chances[:, relation], rows[:, 0]))
        print(f"pairs, held out, {name}: average precision {model:.3f} (cosine alone {cosine:.3f})")
