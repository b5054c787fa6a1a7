"""The signal model's two stages, weighted for the text of real conversations, where little is signal."""

import numpy as np

from kb_distill.models.encoder import KIND, SIGNAL, sentence_logits
from kb_distill.models.hub import WEIGHTS
from kb_distill.models.manner import manner
from kb_distill.models.runtime import Floats, loaded_once, sigmoid
from kb_distill.models.signal import Reading, readings, rejected, signal_model
from kb_distill.text.passages import Passage

# What the agent says reaches only the review queue, so the encoder reads little of it: the likeliest passages
# of a reply, if their n-grams are in the top twentieth of real replies' sentences.
REPLY_GATE, MOST_READ = -0.7, 2
# A prompt's sentence with n-grams this likely is read whatever its manner: plain facts bear none of a rule's marks.
PLAINLY_LIKELY = -0.5
SURE_ENCODER = 1.0  # the logit above which the encoder's word counts for more


class ConversationModel:
    def __init__(self) -> None:
        with np.load(WEIGHTS / "conversation.npz") as stored:
            self.screen, self.gate = stored["screen"], float(stored["gate"])
            self.prompt, self.reply = stored["prompt"], stored["reply"]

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
        likeliest = sorted(range(len(passages)), key=lambda place: -max(firsts[place]))
        for place in likeliest[:MOST_READ]:
            if max(firsts[place]) < REPLY_GATE:
                break
            second = sentence_logits("turn", passages[place])
            chances = sigmoid(reply_inputs(firsts[place], second) @ self.reply - penalty)
            found[place] = readings(chances.tolist(), second)
        return found


def screen_inputs(first: list[float], sentences: tuple[str, ...]) -> Floats:
    return np.array([[1.0, logit, *manner(sentence)] for logit, sentence in zip(first, sentences, strict=True)])


def prompt_inputs(screened_on: Floats, second: Floats) -> Floats:
    first, signal = screened_on[:, 1], second[:, SIGNAL]
    sureness = [np.maximum(first, 0), np.maximum(signal - SURE_ENCODER, 0)]
    return np.column_stack([screened_on, signal, second[:, KIND], *sureness])


def reply_inputs(first: list[float], second: Floats) -> Floats:
    return np.column_stack([np.ones(len(first)), first, second[:, SIGNAL]])


@loaded_once
def conversation_model() -> ConversationModel:
    return ConversationModel()
