"""Makes an observation of what an agent received as the person's prompt."""

import re

from msgspec.structs import replace

from kb_distill.logs.fields.harness import is_injected, strip_harness
from kb_distill.logs.fields.values import fold, name, text
from kb_distill.records.observations import Observation

_slash_command = re.compile(r"/[\w:-]+(?:\s+|$)")
# Claude Code's `#` shortcut, as typed and as its transcript has it. Left as it is, it would read as a heading.
_memory_shortcut = re.compile(r"# ?([^\W\d].*)|<user-memory-input> ?((?s:.*))</user-memory-input>")
# How Claude Code and Codex open a fresh context with the plan that the person has just approved.
_plan_opening = re.compile(r"Implement the following plan:\s*|A previous agent produced the plan below[^\n]*\s*")
PLAN_FOOTER = "\nIf you need specific details from before exiting plan mode"


def prompt(typed: str) -> list[Observation]:
    """Of a slash command only the arguments count, so a prompt has one text in every log that holds it."""
    words = strip_harness(typed)
    if words.startswith(("<command-name>", "<command-message>")):
        words = words.partition("<command-args>")[2].partition("</command-args>")[0].strip()
    elif command := _slash_command.match(words):
        words = words[command.end() :]
    elif memory := _memory_shortcut.fullmatch(words):
        words = (memory[1] or memory[2]).strip()
    return [Observation("prompt", words, injected=is_injected(words))] if words else []


def plan(approved: object) -> list[Observation]:
    return [Observation("turn", text(approved), role="plan")] if text(approved) else []


def prompt_or_plan(typed: str) -> list[Observation]:
    """For an agent that sends itself an approved plan in the person's place."""
    found = prompt(typed)
    if found and (opening := _plan_opening.match(found[0].content)):
        approved = found[0].content[opening.end() :].partition(PLAN_FOOTER)[0]
        return [replace(observation, as_logged=found[0]) for observation in plan(approved)]
    return found


def answers(chosen: object) -> list[Observation]:
    """From a mapping of questions to replies. A question is the agent's wording, so it is only the topic."""
    pairs = chosen.items() if type(chosen) is dict else ()
    return [Observation("prompt", text(answer), topic=name(question)) for question, answer in pairs if text(answer)]


def answered(tool: object, payload: object) -> list[Observation]:
    """The replies in a hook's record of a tool call, if it was a question."""
    return answers(fold(payload).get("answers")) if tool == "AskUserQuestion" else []
