"""Makes an observation of what an agent received as the person's prompt."""

import re

from kb_distill.formats.harness import is_injected, strip_injected
from kb_distill.records import Observation

_slash_command = re.compile(r"/[\w:-]+(?:\s+|$)")


def prompt(typed: str) -> list[Observation]:
    """Of a slash command only the arguments count, so a prompt has one text in every log that holds it."""
    words = strip_injected(typed)
    if words.startswith(("<command-name>", "<command-message>")):
        words = words.partition("<command-args>")[2].partition("</command-args>")[0].strip()
    elif command := _slash_command.match(words):
        words = words[command.end() :]
    return [Observation("prompt", words, injected=is_injected(words))] if words else []


def answers(chosen: dict[str, str]) -> list[Observation]:
    """Replies to the agent's questions. The question is the agent's wording, so it is only the topic."""
    return [Observation("prompt", answer, topic=question or None) for question, answer in chosen.items() if answer]
