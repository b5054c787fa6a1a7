import numpy as np

from kb_distill.models.features import ASCII_PIECE, PIECE
from kb_distill.models.signal import likelihoods
from training.fingerprints import fingerprints, recorded


def test_the_weights_were_fitted_on_todays_features():
    assert fingerprints() == recorded(), "refit the files that differ, in the order of training/README.md"


def test_the_quick_pattern_cuts_ascii_as_the_general_one_does():
    letters = np.random.default_rng(0).choice(list("ab_1 '.-/,`\t"), size=(300, 30))
    for text in map("".join, letters):
        assert ASCII_PIECE.findall(text) == PIECE.findall(text)


def test_the_ngrams_alone_rank_a_finding_above_narration():
    finding = "The exporter silently drops rows above 500, so always page the query.\n"
    chances = likelihoods("turn", ["Let me read the file first. ", finding, "", " \n"])
    assert max(chances) == chances[1]
    assert all(0 <= chance <= 1 for chance in chances)
