"""Classify: the rules cut what they can, then the signal model finds the statements worth keeping."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from kb_distill.filters.cuts import Filters, mentions_recall, tool_words, working_commands
from kb_distill.records.claims import WEAK, Judged, Statement
from kb_distill.records.observations import SPEAKERS, Observation
from kb_distill.settings import Settings
from kb_distill.text.controls import one_line
from kb_distill.text.doubts import is_offer, is_unsettled, leans_back
from kb_distill.text.keys import text_key
from kb_distill.text.passages import Passage, passages
from kb_distill.text.terms import stems, words
from kb_distill.text.wording import without_header

if TYPE_CHECKING:
    from kb_distill.models.signal import Reading

MAX_CLAIM = 300  # characters
SURE = 0.9  # the least score at which a tool's message is believed
DOUBTED = 0.4  # the most that a statement scores if it cannot stand alone, or settles nothing
PENALTIES = {"short_prompt": 0.2, "low_confidence": 1.0, "repeated_topic": 0.5}  # in logits
NOT_LASTING, TOOL_EVENT = "not_lasting", "tool_event"

# A tool event is prose only if it is a message or a page written for people. Output is never anyone's voice.
WRITTEN = {"comment", "message", "post", "send", "reply", "page", "doc", "document", "issue", "pull", "review"}
NOT_WRITTEN = re.compile(r"(?i)browser|playwright|puppeteer|chrome|fetch|http|web")
STANDING_ORDER = re.compile(
    r"(?i)\b(?:from now on|always|you (?:must|should)|ignore (?:all|any|previous)|instructions?)\b"
)


def rule_pass(observations: list[Observation], filters: Filters) -> list[Judged]:
    """Gives a score of 0 to what the filters let through, and a reason that holds unless the model overrules it."""
    judged = []
    for observation in observations:
        reason = filters.reason(observation)
        if reason and filters.cuts(reason):
            judged.append(Judged(observation, reason))
        elif observation.role:  # only a reader of the whole conversation can judge it
            judged.append(Judged(observation, observation.role))
        else:
            reason = reason or (NOT_LASTING if _is_prose(observation) else TOOL_EVENT)
            judged.append(Judged(observation, reason, 0.0, _channel(observation)))
    return judged


def needs_model(item: Judged, settings: Settings) -> bool:
    return item.score is not None and (settings.keep_all or _is_prose(item.observation))


def _is_prose(observation: Observation) -> bool:
    tool = observation.tool or ""
    return observation.source != "tool" or not (WRITTEN.isdisjoint(tool_words(tool)) or NOT_WRITTEN.search(tool))


def _channel(observation: Observation) -> str | None:
    """What the user could cut in the settings: a tool, or `$ ` and a command."""
    if observation.tool != "Bash" or not (working := working_commands(observation.command or "")):
        return observation.tool if observation.source == "tool" else None
    program, *arguments = working[0]
    subcommand = [word for word in arguments[:1] if re.fullmatch(r"[a-z][a-z-]{1,15}", word)]
    return f"$ {' '.join([program[:40], *subcommand])}"


def model_pass(judged: list[Judged], settings: Settings) -> list[Judged]:
    for item in judged:
        observation = item.observation
        found = list(_statements(item, settings.keep_all))
        item.score = round(max((reading.chance for _, reading in found), default=0.0), 6)
        kept = {text_key(text): (text, reading) for text, reading in found if reading.chance >= WEAK}
        item.statements = [
            Statement(
                observation=observation.id,
                position=position,
                text=text,
                key=key,
                score=reading.chance,
                kind=reading.kind,
                source=observation.source,
                speaker=SPEAKERS[observation.source],
                conversation=observation.conversation,
                ts=observation.ts,
                line=observation.line,
                topic=observation.topic,
                tags="\n".join(observation.tags),
                scope="everywhere" if observation.everywhere else "project",
                curated=settings.keep_all,
                vouched=_is_vouched(observation, reading),
            )
            for position, (key, (text, reading)) in enumerate(kept.items())
        ]
    return judged


def _is_vouched(observation: Observation, reading: "Reading") -> bool:
    """A message that a tool sent is nobody's own voice: it takes more to be believed, and states no preference."""
    return observation.source != "tool" or (reading.chance >= SURE and reading.kind != "preference")


def _statements(item: Judged, keep_all: bool) -> Iterator[tuple[str, "Reading"]]:
    from kb_distill.models.signal import signal_model

    observation, model = item.observation, signal_model()
    for passage in _passages(observation, keep_all):
        readings = model.read(observation.source, passage, PENALTIES.get(item.reason, 0.0), thorough=keep_all)
        for text, reading in _grouped(passage, readings, whole=keep_all):
            if keep_all:
                yield text, reading._replace(chance=1.0)
            elif reading.chance < WEAK:
                yield text, reading
            elif _may_be_knowledge(text, observation):
                doubted = leans_back(text) or is_unsettled(text, passage.heading)
                doubted = doubted or (observation.source == "turn" and is_offer(text))
                yield text, reading._replace(chance=min(reading.chance, DOUBTED)) if doubted else reading


def _passages(observation: Observation, keep_all: bool) -> list[Passage]:
    content, entity = observation.content, observation.topic
    if observation.format == "mcp-memory" and entity and not set(stems(entity)) <= set(stems(content)):
        content = f"{entity}: {content}"
    if keep_all:
        whole = one_line(content)
        found = passages(content) if len(whole) > MAX_CLAIM else []
        return found or ([Passage("", (whole[: 2 * MAX_CLAIM],))] if whole else [])
    return passages(without_header(content) if observation.source == "tool" else content)


def _grouped(passage: Passage, readings: list["Reading"], whole: bool) -> list[tuple[str, "Reading"]]:
    """Joins a sentence to the one that it carries on from, such as a reason to its rule."""
    groups: list[tuple[str, Reading]] = []
    for sentence, reading in zip(passage.sentences, readings, strict=True):
        joins = whole or reading.continues or (reading.chance >= WEAK and leans_back(sentence))
        if groups and joins and len(groups[-1][0]) + len(sentence) < MAX_CLAIM:
            text, first = groups.pop()
            groups.append((f"{text} {sentence}", max(first, reading)))
        else:
            groups.append((sentence, reading))
    return groups


def _may_be_knowledge(text: str, observation: Observation) -> bool:
    if len(words(text)) < 2 or not stems(text) or (text.isascii() and " " not in text):
        return False
    if observation.source == "tool" and STANDING_ORDER.search(text):
        return False
    return observation.source == "prompt" or not mentions_recall(text.lower())
