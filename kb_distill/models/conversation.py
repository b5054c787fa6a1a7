"""The signal model's stages and a sentence's manner, weighted for real conversations, where little is signal."""

from heapq import nlargest

import numpy as np

from kb_distill.models.encoder import sentence_logits
from kb_distill.models.hub import WEIGHTS
from kb_distill.models.layout import KIND, SIGNAL
from kb_distill.models.manner import manner
from kb_distill.models.runtime import Floats, loaded_once, sigmoid
from kb_distill.models.signal import Reading, chance_of, readings, rejected, signal_model
from kb_distill.text.passages import Passage

# What the agent says reaches only the review queue, so the encoder does not read it: on real replies, manner ranks
# as well. Only the likeliest few sentences of a reply count, if their n-grams are in the top tenth of real ones.
REPLY_GATE = -1.6
MOST_KEPT = 2
# A prompt's sentence with n-grams this likely is read whatever its manner: plain facts bear none of a rule's marks.
PLAINLY_LIKELY = -0.5
SURE_ENCODER = 1.0  # the logit above which the encoder's word counts for more


class ConversationModel:
    def __init__(self) -> None:
        with np.load(WEIGHTS / "conversation.npz") as stored:
            self.screen = stored["screen"]
            self.gate = float(stored["gate"])
            self.prompt = stored["prompt"]
            self.reply = stored["reply"]

    def read_prompt(self, passage: Passage, penalty: float) -> list[Reading]:
        first = signal_model().first_stage("prompt", passage)
        inputs = screen_inputs(first, passage.sentences)
        screened = inputs @ self.screen
        if screened.max() < self.gate and max(first) < PLAINLY_LIKELY:
            return rejected(screened.tolist(), self.gate)
        second = sentence_logits("prompt", passage)
        return readings(sigmoid(prompt_inputs(inputs, second) @ self.prompt - penalty).tolist(), second)

    def read_reply(self, passages: list[Passage], penalty: float) -> list[list[Reading]]:
        firsts = [signal_model().first_stage("turn", passage) for passage in passages]
        found = [rejected(first, REPLY_GATE) for first in firsts]
        likely = [
            (self._reply_logit(logit, passages[number].sentences[place]), number, place)
            for number, first in enumerate(firsts)
            for place, logit in enumerate(first)
            if logit >= REPLY_GATE
        ]
        for logit, number, place in nlargest(MOST_KEPT, likely):
            follows_likely = place > 0 and firsts[number][place - 1] >= REPLY_GATE
            found[number][place] = Reading(chance_of(logit - penalty), continues=follows_likely)
        return found

    def _reply_logit(self, first: float, sentence: str) -> float:
        return float(screen_inputs([first], (sentence,))[0] @ self.reply)


def screen_inputs(first: list[float], sentences: tuple[str, ...]) -> Floats:
    return np.array([[1.0, logit, *manner(sentence)] for logit, sentence in zip(first, sentences, strict=True)])


def prompt_inputs(screened_on: Floats, second: Floats) -> Floats:
    first = screened_on[:, 1]  # the column after the intercept's
    signal = second[:, SIGNAL]
    sureness = [np.maximum(first, 0), np.maximum(signal - SURE_ENCODER, 0)]
    return np.column_stack([screened_on, signal, second[:, KIND], *sureness])


@loaded_once
def conversation_model() -> ConversationModel:
    return ConversationModel()
