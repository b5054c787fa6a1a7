"""Fits the weights for conversations, on the sentences that `conversations.tsv` points to."""

from functools import cache
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score

from kb_distill.models.conversation import prompt_inputs, screen_inputs
from kb_distill.models.encoder import sentence_logits
from kb_distill.models.hub import WEIGHTS
from kb_distill.models.layout import SIGNAL as SIGNAL_LOGIT
from kb_distill.models.runtime import logit, sigmoid
from kb_distill.models.signal import signal_model
from kb_distill.records.claims import REVIEW, SIGNAL
from kb_distill.text.doubts import leans_back
from kb_distill.text.language import is_english
from training.conversations import Sentence, labelled_sentences
from training.examples import examples, is_held_out

INVENTED = "invented"
# Real prompts hold few plainly stated rules. The invented ones keep those from being forgotten, at this weight.
INVENTED_WEIGHT = 0.2
DOUBTFUL_WEIGHT = 0.5  # of a sentence that is labelled neither signal nor noise
SCREENED_IN = 0.25  # of real sentences; they hold three quarters of the signal
# The fitted logits at which a sentence is queued, and active. Above the second, about two thirds of a
# held-out author's sentences are signal or doubtful. The first is low since the queue keeps only its best anyway.
QUEUED_FROM = -2.1
ACTIVE_FROM = 0.6
REPLY_HANDICAP = 0.3  # in logits: the labels say that a finding would last, and cannot say that it is true

encoded = cache(sentence_logits)


def fit_conversation(clones: Path) -> None:
    real = labelled_sentences(clones)
    prompts = [item for item in real if item.source == "prompt"] + _invented("prompt")
    replies = _as_sampled([item for item in real if item.source == "turn"]) + _invented("turn")
    screen_rows, prompt_rows = map(np.array, zip(*map(_prompt_rows, prompts), strict=True))
    reply_rows = np.array([_screen_rows(item)[item.place] for item in replies])
    is_real = np.array([item.author != INVENTED for item in prompts])

    screen = _fitted(screen_rows, prompts)
    prompt = _on_our_tiers(_fitted(prompt_rows, prompts))
    gate = np.quantile(screen_rows[is_real] @ screen, 1 - SCREENED_IN)
    reply = _on_our_tiers(_fitted(reply_rows, replies))
    reply[0] -= REPLY_HANDICAP
    np.savez(WEIGHTS / "conversation.npz", screen=screen, gate=gate, prompt=prompt, reply=reply)
    _report(prompts, prompt_rows, is_real)


def _invented(source: str) -> list[Sentence]:
    """Only those that the two stages were not fitted on."""
    return [
        Sentence(INVENTED, item.source, item.passage, place, label.signal)
        for item in examples()
        if item.source == source and is_held_out(item.author)
        for place, label in enumerate(item.labels)
        if is_english(item.passage.sentences[place])
    ]


def _prompt_rows(item: Sentence) -> tuple[np.ndarray, np.ndarray]:
    screened_on = _screen_rows(item)
    return screened_on[item.place], prompt_inputs(screened_on, encoded("prompt", item.passage))[item.place]


def _screen_rows(item: Sentence) -> np.ndarray:
    return screen_inputs(signal_model().first_stage(item.source, item.passage), item.passage.sentences)


def _as_sampled(replies: list[Sentence]) -> list[Sentence]:
    """Of the sentences that the encoder rejects, only one in five was labelled, so each stands for five."""
    is_rejected = [encoded("turn", item.passage)[item.place, SIGNAL_LOGIT] <= -3 for item in replies]
    return [item for item, rejected in zip(replies, is_rejected, strict=True) for _ in range(5 if rejected else 1)]


def _fitted(rows: np.ndarray, items: list[Sentence]) -> np.ndarray:
    """The first column is all ones, and takes the intercept."""
    signal = np.array([item.signal for item in items])
    weights = np.where((signal > 0) & (signal < 1), DOUBTFUL_WEIGHT, 1.0)
    weights *= [INVENTED_WEIGHT if item.author == INVENTED else 1.0 for item in items]
    model = LogisticRegression(C=0.3, max_iter=2000).fit(rows[:, 1:], signal > 0, weights)
    return np.concatenate([model.intercept_, model.coef_[0]])


def _on_our_tiers(weights: np.ndarray) -> np.ndarray:
    slope = (logit(SIGNAL) - logit(REVIEW)) / (ACTIVE_FROM - QUEUED_FROM)
    scaled = weights * slope
    scaled[0] += logit(SIGNAL) - slope * ACTIVE_FROM
    return scaled


def _report(prompts: list[Sentence], rows: np.ndarray, is_real: np.ndarray) -> None:
    """Each author is scored by weights that were fitted without them."""
    authors = np.array([item.author for item in prompts])
    chances = np.zeros(len(prompts))
    for author in sorted(set(authors[is_real])):
        weights = _fitted(rows[authors != author], [item for item in prompts if item.author != author])
        chances[authors == author] = sigmoid(rows[authors == author] @ _on_our_tiers(weights))
    signal = np.array([item.signal for item in prompts])[is_real]
    stands_alone = np.array([not leans_back(item.passage.sentences[item.place]) for item in prompts])[is_real]
    chances = chances[is_real]
    print(f"prompts: {len(signal)} sentences, average precision {average_precision_score(signal > 0, chances):.2f}")
    for name, kept in (("active", (chances >= SIGNAL) & stands_alone), ("active or queued", chances >= REVIEW)):
        precision = (signal[kept] > 0).mean()
        recall = kept[signal == 1].mean()
        print(f"prompts, {name}: {kept.sum()}, {precision:.2f} signal or doubtful, {recall:.2f} of the signal")
