"""Fits the pair model on the fact families."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler

from kb_distill.models.embedder import embedder, unpacked
from kb_distill.models.encoder import relation_logits
from kb_distill.models.hub import WEIGHTS
from kb_distill.models.pair_features import Rarity, Utterance, candidates, features
from kb_distill.models.pairs import (
    DIFFERENT,
    REPLACES,
    SAME,
    SURELY_DIFFERENT,
    PairModel,
    blend_inputs,
    first_stage,
    softmax,
)
from kb_distill.models.threads import in_parallel
from kb_distill.settings import MINILM
from kb_distill.text.terms import stems
from training.examples import Wording, is_held_out, wordings

NETWORKS = 5
SHARES_KEPT = (1.0, 1.0, 0.6, 0.25, 0.1)  # of a project's statements, so that young projects are learned too


class Pairs(NamedTuple):
    rows: np.ndarray
    labels: np.ndarray
    texts: list[tuple[str, str]]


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


def _projects_over_time(
    items: list[Wording], shuffle: random.Random, shares: tuple[float, ...]
) -> Iterator[list[Wording]]:
    for project in projects(items):
        for share in shares:
            families = {item.family for item in project if shuffle.random() < share / 2 or share == 1}
            # The signal model lets few noise lines get this far.
            kept = [
                item for item in project if item.family in families and (item.version >= 0 or shuffle.random() < 0.3)
            ]
            if kept:
                yield timeline(kept, shuffle)


def pair_rows(
    items: list[Wording], general: dict[str, float], seed: int = 0, shares: tuple[float, ...] = SHARES_KEPT
) -> Pairs:
    rows, labels, texts = [], [], []
    for order in _projects_over_time(items, random.Random(seed), shares):
        said = [Utterance(item.text, item.source, place + 1) for place, item in enumerate(order)]
        rarity = Rarity(said, general)
        for row, earlier, closeness in candidates(unpacked([vector(item.text) for item in order]), 0):
            rows.append(features(said[earlier], said[row], closeness, rarity))
            labels.append(_relation(order[earlier], order[row]))
            texts.append((order[earlier].text, order[row].text))
    return Pairs(np.array(rows), np.array(labels), texts)


def encoder_pairs(items: list[Wording], seed: int) -> list[tuple[str, str, int]]:
    """One epoch's pairs: the related ones, and about as many different ones, the nearer the likelier."""
    pairs, shuffle = pair_rows(items, {}, seed, (1.0,)), random.Random(seed)
    return [
        (*texts, int(label))
        for texts, label, cosine in zip(pairs.texts, pairs.labels, pairs.rows[:, 0], strict=True)
        if label != DIFFERENT or shuffle.random() < 3 * (cosine - 0.25)
    ]


def _first_stage(pairs: Pairs) -> dict[str, np.ndarray]:
    """Several networks side by side, with the scaling folded in, are one wider network that averages their logits."""
    scaler = StandardScaler().fit(pairs.rows)
    networks = [
        MLPClassifier((32,), alpha=0.05, batch_size=256, early_stopping=True, n_iter_no_change=4, random_state=seed)
        for seed in range(NETWORKS)
    ]
    for network in networks:
        network.fit(scaler.transform(pairs.rows), pairs.labels)
    hidden = np.hstack([network.coefs_[0] for network in networks]) / scaler.scale_[:, None]
    return {
        "hidden": hidden,
        "hidden_bias": np.hstack([network.intercepts_[0] for network in networks]) - scaler.mean_ @ hidden,
        "output": np.vstack([network.coefs_[1] for network in networks]) / NETWORKS,
        "output_bias": np.mean([network.intercepts_[1] for network in networks], axis=0),
    }


def fit_pairs() -> None:
    train, held = ([item for item in wordings() if is_held_out(item.project) == side] for side in (False, True))
    general = word_shares(train)
    weights = _first_stage(pair_rows(train, general)) | {"words": list(general), "shares": list(general.values())}
    rows, labels, texts = pair_rows(held, general, shares=(1.0, 0.6, 0.25))
    first = first_stage(weights, rows)
    undecided = softmax(first)[:, DIFFERENT] < SURELY_DIFFERENT
    second = np.array(in_parallel(lambda row: relation_logits(*texts[row]), np.flatnonzero(undecided)))
    blend = LogisticRegression().fit(blend_inputs(first[undecided], second), labels[undecided])
    np.savez_compressed(WEIGHTS / "pairs.npz", **weights, blend=blend.coef_.T, blend_bias=blend.intercept_)
    both = PairModel().chances(rows, texts)
    for name, relation in (("same", SAME), ("replaces", REPLACES)):
        scores = {"cosine": rows[:, 0], "features": softmax(first)[:, relation], "with the encoder": both[:, relation]}
        found = (f"{way} {average_precision_score(labels == relation, score):.3f}" for way, score in scores.items())
        print(f"pairs, held out, {name}: average precision by {', '.join(found)}")
