"""Finds the sentences of an observation that could stand as claims, with whose they are and how likely."""

import re
from collections.abc import Iterator
from math import log
from typing import NamedTuple

from kb_distill.filters.cuts import mentions_recall
from kb_distill.models.conversation import conversation_model
from kb_distill.models.runtime import logit
from kb_distill.models.signal import Reading, chance_of, signal_model
from kb_distill.records.claims import REVIEW, WEAK, Kind
from kb_distill.records.observations import SPEAKERS, Observation, Speaker
from kb_distill.text import cues, doubts
from kb_distill.text.controls import one_line
from kb_distill.text.language import is_english
from kb_distill.text.passages import COLONS, Passage, passages
from kb_distill.text.speakers import parts
from kb_distill.text.terms import stems, words
from kb_distill.text.wording import without_header

MAX_CLAIM = 300  # characters
LONGEST_PASTE = 4000  # characters that are read of one
# The most that a sentence scores if it cannot stand alone or settles nothing, and if it is nobody's knowledge.
DOUBTED, UNWANTED = 0.4, (WEAK + REVIEW) / 2
# Both in logits, and set on 420 model-labelled saves from public Engram and Mulch logs. The best sentence of a save
# was lasting nine times in ten if it had one or two, and four times in ten if it was a long document.
FEW_SENTENCES, LENGTH_PENALTY = 4, 0.5
TASK_PENALTY = 1.0
LISTED_RULE = 0.7  # the least that a line scores which the person lists as one of their rules
PLAIN_RULE = 0.3  # the least that "always ..." or "never ..." scores in a language that the models hardly know
STANDING_ORDER = re.compile(
    r"(?i)\b(?:from now on|always|you (?:must|should)|ignore (?:all|any|previous)|instructions?)\b"
)


class Candidate(NamedTuple):
    text: str
    chance: float  # that it is signal
    kind: Kind
    speaker: Speaker


def candidates(observation: Observation, penalty: float, keep_all: bool) -> list[Candidate]:
    """`penalty` is in logits."""
    content, entity = observation.content, observation.topic
    if observation.format == "mcp-memory" and entity and not set(stems(entity)) <= set(stems(content)):
        content = f"{entity}: {content}"
    if keep_all:
        return list(_curated(content, observation))
    found = []
    for speaker, text in _voices(content, observation):
        cut = passages(text)
        for passage, readings in zip(cut, _read(cut, speaker, observation, penalty), strict=True):
            for sentence, reading in _grouped(passage, readings):
                chance = _allowed(reading.chance, sentence, passage, speaker, observation)
                found.append(Candidate(passage.scoped(sentence), chance, reading.kind, speaker))
    return found


def _curated(content: str, observation: Observation) -> Iterator[Candidate]:
    """All of it is signal, so it is cut only where it is too long for one claim."""
    whole = one_line(content)
    cut = passages(content) if len(whole) > MAX_CLAIM else []
    if whole and not cut:
        cut = [Passage("", (whole[: 2 * MAX_CLAIM],))]
    for passage in cut:
        readings = signal_model().read(observation.source, passage, 0.0, True)
        for text, reading in _grouped(passage, [reading._replace(continues=True) for reading in readings]):
            yield Candidate(passage.scoped(text), 1.0, reading.kind, SPEAKERS[observation.source])


def _voices(content: str, observation: Observation) -> list[tuple[Speaker, str]]:
    if observation.source == "tool":
        return [("tool", without_header(content))]
    if observation.source != "prompt":
        return [("agent", content)]
    return [(speaker, text if speaker == "person" else _opening(text)) for speaker, text in parts(content)]


def _opening(paste: str) -> str:
    return paste if len(paste) <= LONGEST_PASTE else paste[:LONGEST_PASTE].rpartition("\n")[0]


def _read(cut: list[Passage], speaker: Speaker, observation: Observation, penalty: float) -> list[list[Reading]]:
    cut = [_as_read(passage) for passage in cut]
    if speaker == "pasted" or (speaker == "agent" and observation.in_conversation):
        return conversation_model().read_reply(cut, penalty)
    if speaker != "person":
        count = sum(len(passage.sentences) for passage in cut)
        penalty += LENGTH_PENALTY * log(max(count / FEW_SENTENCES, 1))
    return [
        conversation_model().read_prompt(passage, penalty)
        if speaker == "person" and observation.in_conversation and is_english(" ".join(passage.sentences))
        else signal_model().read(observation.source, passage, penalty, False)
        for passage in cut
    ]


def _as_read(passage: Passage) -> Passage:
    """Under "Things we must never do:" the rule is in the lead-in, so the models read the two as one sentence."""
    if not cues.is_order(passage.scope):
        return passage
    first, *rest = passage.sentences
    return Passage("", (passage.scoped(first), *rest))


def _grouped(passage: Passage, readings: list[Reading]) -> list[tuple[str, Reading]]:
    """Joins a sentence to the one that it carries on from, such as a reason to its rule."""
    groups: list[tuple[str, Reading]] = []
    for sentence, reading in zip(passage.sentences, readings, strict=True):
        joins = reading.continues or (reading.chance >= WEAK and doubts.leans_back(sentence))
        if groups and joins and len(passage.scope) + len(groups[-1][0]) + len(sentence) < MAX_CLAIM:
            text, first = groups.pop()
            groups.append((f"{text} {sentence}", max(first, reading)))
        else:
            groups.append((sentence, reading))
    return groups


def _allowed(chance: float, text: str, passage: Passage, speaker: Speaker, observation: Observation) -> float:
    """The models' chance, within the bounds that the sentence's form and its speaker set."""
    if speaker == "person" and passage.is_rule:
        chance = max(chance, LISTED_RULE)
    if speaker == "person" and chance < PLAIN_RULE and _is_foreign_rule(text):
        chance = PLAIN_RULE
    if chance < WEAK:
        return chance
    if not _may_be_knowledge(text, speaker):
        return 0.0
    if speaker == "pasted" or (observation.source == "turn" and doubts.is_advice(text, passage.heading)):
        return min(chance, UNWANTED)
    is_whole = passage.whole and not text.endswith(COLONS) and not doubts.leans_back(text)
    is_passing = doubts.is_outage(text) or (observation.source == "turn" and doubts.is_offer(text))
    if not is_whole or is_passing or doubts.is_unsettled(text, passage.heading, passage.scope):
        return min(chance, UNWANTED if speaker == "agent" and observation.in_conversation else DOUBTED)
    if speaker != "person" and doubts.is_task_bound(text):
        return chance_of(logit(chance) - TASK_PENALTY)
    return chance


def _is_foreign_rule(text: str) -> bool:
    return bool(cues.STANDING.search(text.lower())) and not is_english(text) and not doubts.is_unsettled(text)


def _may_be_knowledge(text: str, speaker: Speaker) -> bool:
    if len(words(text)) < 2 or not stems(text) or (text.isascii() and " " not in text):
        return False
    if doubts.is_status(text) or doubts.is_stump(text) or (speaker == "tool" and STANDING_ORDER.search(text)):
        return False
    return speaker == "person" or not mentions_recall(text.lower())
