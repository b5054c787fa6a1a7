"""Average linkage that starts from groups that exist already, with a cap on size and a penalty for merging them."""

import numpy as np
from numpy.typing import NDArray

from kb_distill.models.runtime import Floats

BLOCK = 1024  # rows compared at once, so that memory stays linear


def link(
    vectors: Floats, groups: list[list[int]], settled: list[float], threshold: float, largest: int
) -> list[list[int]]:
    """Joins groups of rows while their mean cosine reaches the threshold, and the result is at most `largest`.

    Two groups that are both `settled` must exceed it by the larger of their amounts. Returns group numbers.
    """
    merged = [[number] for number in range(len(groups))]
    sums = np.array([vectors[rows].sum(axis=0) for rows in groups])
    sizes = np.array([len(rows) for rows in groups])
    inertia = np.array(settled, np.float32)
    live = np.arange(len(groups))
    while len(live) > 1:
        means = sums[live] / sizes[live, None].astype(np.float32)
        nearest, gain = _nearest(means, sizes[live], inertia[live], largest)
        going_on = gain >= threshold  # a group that reaches no other now never will
        places = np.arange(len(live))
        first_of_mutual_pair = going_on & (nearest[nearest] == places) & (places < nearest)
        for place in np.flatnonzero(first_of_mutual_pair):
            keep, gone = live[place], live[nearest[place]]
            merged[keep] += merged[gone]
            merged[gone] = []
            sums[keep] += sums[gone]
            sizes[keep] += sizes[gone]
            inertia[keep] = max(inertia[keep], inertia[gone])
            going_on[nearest[place]] = False
        if going_on.all():
            break  # only rounding can leave no mutual pair
        live = live[going_on]
    return [numbers for numbers in merged if numbers]


def _nearest(means: Floats, sizes: NDArray[np.int_], inertia: Floats, largest: int) -> tuple[NDArray[np.int_], Floats]:
    nearest, gain = [], []
    for start in range(0, len(means), BLOCK):
        rows = slice(start, start + BLOCK)
        alike = means[rows] @ means.T
        if inertia.any():
            both = (inertia[rows, None] > 0) & (inertia > 0)
            alike -= np.where(both, np.maximum(inertia[rows, None], inertia), 0)
        alike[sizes[rows, None] + sizes > largest] = -np.inf
        np.fill_diagonal(alike[:, rows], -np.inf)
        nearest.append(alike.argmax(axis=1))
        gain.append(alike.max(axis=1))
    return np.concatenate(nearest), np.concatenate(gain)
