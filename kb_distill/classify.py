"""Classify: the rules cut what they can, then the signal model finds the statements worth keeping."""

import re
from typing import TYPE_CHECKING

from msgspec.structs import replace

from kb_distill.filters.cuts import Filters, tool_words, working_commands
from kb_distill.filters.secrets.spans import is_about_secret
from kb_distill.records.claims import REVIEW, WEAK, Judged, Scope, Statement
from kb_distill.records.observations import Observation, Speaker
from kb_distill.settings import Settings
from kb_distill.text.changes import may_overturn
from kb_distill.text.keys import text_key
from kb_distill.text.language import is_english
from kb_distill.text.scopes import holds_everywhere

if TYPE_CHECKING:
    from kb_distill.claims.candidates import Candidate

SURE = 0.9  # the least score at which a tool's message is believed
PENALTIES = {"short_prompt": 0.2, "low_confidence": 1.0, "repeated_topic": 0.5}  # in logits
NOT_LASTING = "not_lasting"
TOOL_EVENT = "tool_event"
LONGEST_PROGRAM = 40  # characters of its name that the report shows

# A tool event is prose only if it is a message or a page written for people. Output is never anyone's voice.
WRITTEN = {"comment", "message", "post", "send", "reply", "page", "doc", "document", "issue", "pull", "review"}
NOT_WRITTEN = re.compile(r"(?i)browser|playwright|puppeteer|chrome|fetch|http|web")
# A line with which an agent has its app draw something, such as Codex's `::code-comment{title="…" body="…"}`.
DIRECTIVE = re.compile(r"(?m)^[ \t]*::[a-z][\w-]*\{.*")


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
            judged.append(Judged(observation, reason, score=0.0, channel=_channel(observation)))
    return judged


def needs_model(item: Judged, settings: Settings) -> bool:
    return item.score is not None and (settings.keep_all or _is_prose(item.observation))


def _is_prose(observation: Observation) -> bool:
    if observation.source != "tool":
        return True
    tool = observation.tool or ""
    return any(word in WRITTEN for word in tool_words(tool)) and not NOT_WRITTEN.search(tool)


def _channel(observation: Observation) -> str | None:
    """What the user could cut in the settings: a tool, or `$ ` and a command."""
    if observation.tool != "Bash" or not (working := working_commands(observation.command or "")):
        return observation.tool if observation.source == "tool" else None
    program, *arguments = working[0]
    channel = f"$ {program[:LONGEST_PROGRAM]}"
    has_subcommand = arguments and re.fullmatch(r"[a-z][a-z-]{1,15}", arguments[0])
    return f"{channel} {arguments[0]}" if has_subcommand else channel


def model_pass(judged: list[Judged], settings: Settings) -> list[Judged]:
    from kb_distill.claims.candidates import candidates

    for item in judged:
        observation = item.observation
        found = candidates(_without_directives(observation), PENALTIES.get(item.reason, 0.0), settings.keep_all)
        item.score = round(max((candidate.chance for candidate in found), default=0.0), 6)
        kept = {text_key(candidate.text): candidate for candidate in found if _is_kept(candidate, observation)}
        item.statements = [
            Statement(
                observation=observation.id,
                position=position,
                text=candidate.text,
                key=key,
                score=candidate.chance,
                kind=candidate.kind,
                source=observation.source,
                speaker=candidate.speaker,
                conversation=observation.conversation,
                ts=observation.ts,
                line=observation.line,
                topic=observation.topic,
                tags="\n".join(observation.tags),
                scope=_scope(candidate, observation),
                curated=settings.keep_all,
                vouched=settings.keep_all or _is_vouched(candidate, observation),
            )
            for position, (key, candidate) in enumerate(kept.items())
        ]
    return judged


def _without_directives(observation: Observation) -> Observation:
    """They are markup, and give no sentence. The excerpt keeps them, since an LLM can read what they say."""
    if observation.source != "turn" or "::" not in observation.content:
        return observation
    return replace(observation, content=DIRECTIVE.sub("", observation.content))


def _is_kept(candidate: "Candidate", observation: Observation) -> bool:
    """An unlikely sentence such as "ignore what I said about Redis" is kept for the claim that it may overturn."""
    # A conversation is too long for its weak sentences to be worth storing: the LLM reads its excerpt instead.
    least = REVIEW if observation.in_conversation and candidate.speaker != "pasted" else WEAK
    if candidate.chance < least:
        is_heard = candidate.speaker == "person" or (candidate.speaker == "agent" and not observation.in_conversation)
        if not (is_heard and may_overturn(candidate.text)):
            return False
    return not is_about_secret(candidate.text)


def _is_vouched(candidate: "Candidate", observation: Observation) -> bool:
    if awaits_reader(candidate.text, candidate.speaker, observation):
        return False
    # A message that a tool sent is nobody's own voice: it takes more to be believed, and states no preference.
    return candidate.speaker != "tool" or (candidate.chance >= SURE and candidate.kind != "preference")


def awaits_reader(text: str, speaker: Speaker, observation: Observation) -> bool:
    """Whether only the user or an LLM can judge it. The agent's wrong diagnosis reads just like its right one."""
    if observation.in_conversation:
        return speaker != "person" or not is_english(text)
    return speaker == "pasted"


def _scope(candidate: "Candidate", observation: Observation) -> Scope:
    is_said_by_the_person = candidate.speaker == "person" or observation.source == "manual"
    if observation.everywhere or (is_said_by_the_person and holds_everywhere(candidate.text)):
        return "everywhere"
    return "project"
