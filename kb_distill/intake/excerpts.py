"""Chooses what the LLM will read of an observation: all that the person typed, and what may matter of the rest."""

from collections.abc import Sequence

from kb_distill.models.signal import likelihoods
from kb_distill.records.claims import Judged
from kb_distill.records.excerpts import Entry
from kb_distill.records.observations import SPEAKERS, Observation, Speaker
from kb_distill.text.controls import printable
from kb_distill.text.shortening import clipped, in_portions, joined, pieces, shortened
from kb_distill.text.speakers import parts

# Sizes in bytes. Together they keep a typical conversation near 2,000 tokens.
PORTION = 2_400  # of the person's words in one entry, so that an entry fits the smallest context
PASTED = 600
CLOSING = 1_400
NARRATION = 600
PLAN = 1_600
SAVED = 2_400
LIKELY_NARRATION = 0.15  # the n-gram model's chance; it keeps about a third of the narration
COMMAND = 240  # characters, of a command and of its error

Part = tuple[Speaker, str]


def excerpt(item: Judged) -> list[Entry]:
    """A saved observation has one only if the local model saw some promise in it. A curated one needs no reader."""
    observation = item.observation
    if observation.in_conversation:
        chosen = _of_conversation(item)
    elif any(not statement.curated for statement in item.statements):
        chosen = _of_saved(item)
    else:
        return []
    return [
        Entry(
            observation=observation.id,
            position=position,
            conversation=observation.conversation,
            source=observation.source,
            speaker=speaker,
            role=observation.role,
            text=printable(text),
            ts=observation.ts,
            line=observation.line,
            saved=not observation.in_conversation,
        )
        for position, (speaker, text) in enumerate(chosen)
        if text.strip()
    ]


def _of_conversation(item: Judged) -> list[Part]:
    observation = item.observation
    if item.reason == "failure":
        return _of_failure(observation)
    if item.reason == "plan":
        return [("agent", shortened(observation.content, PLAN, _promise))]
    if item.reason == "narration":
        return [("agent", _of_narration(observation.content))]
    if item.score is None or observation.source == "tool":
        return []
    if observation.source == "turn":
        return [("agent", shortened(observation.content, CLOSING, _promise))]
    question: list[Part] = [("agent", observation.topic)] if observation.topic else []
    return question + _of_prompt(observation.content)


def _of_prompt(content: str) -> list[Part]:
    chosen: list[Part] = []
    for speaker, text in parts(content):
        if speaker == "person":
            chosen += [("person", portion) for portion in in_portions(text, PORTION)]
        else:
            chosen.append(("pasted", shortened(text, PASTED)))
    return chosen


def _of_narration(content: str) -> str:
    """Most of it announces the next tool call, so only the likely sentences are kept, wherever they stand."""
    sentences = pieces(content)
    likely = {place for place, chance in enumerate(_promise(sentences)) if chance >= LIKELY_NARRATION}
    return shortened(joined(sentences, likely), NARRATION, _promise)


def _of_failure(failure: Observation) -> list[Part]:
    if not (failure.command and failure.fixed_by):
        return []
    failed, error, worked = (clipped(text, COMMAND) for text in (failure.command, failure.content, failure.fixed_by))
    return [("tool", f"Failed: {failed}\n{error}\nThen worked: {worked}")]


def _of_saved(item: Judged) -> list[Part]:
    observation = item.observation
    if observation.source == "prompt":
        return _of_prompt(observation.content)
    text = shortened(observation.content, SAVED, _promise)
    if observation.topic and observation.topic not in text:
        text = f"{observation.topic}\n{text}"
    return [(SPEAKERS[observation.source], text)]


def _promise(sentences: Sequence[str]) -> Sequence[float]:
    return likelihoods("turn", sentences)
