"""Makes an observation of a tool call, from its input alone: what a tool returns is nobody's word."""

import re
import shlex

from kb_distill.logs.fields.jsontext import embedded
from kb_distill.logs.fields.values import Record, first, fold, name, objects, text, texts
from kb_distill.records.observations import Observation

SHELLS = {"bash", "shell", "shell_command", "exec_command", "local_shell", "container.exec", "powershell"}
# What an agent writes with these is a plan, or a prompt for another agent.
ORCHESTRATION = frozenset(
    """Task Agent SendMessage TaskCreate TaskUpdate TeamCreate CronCreate
    spawn_agent send_input send_message followup_task update_plan""".split()
)
PATH_KEYS = ("filepath", "notebookpath", "path", "relativepath")
WRITTEN_KEYS = ("title", "subject", "summary", "text", "body", "message", "comment", "description", "content")
TARGET_KEYS = ("pattern", "query", "url", "skill")
LONGEST_UNWRAPPED = 50_000  # shlex takes quadratic time


def tool_name(tool: str) -> str:
    return "Bash" if tool.lower() in SHELLS else tool


def tool_call(tool: object, given: object, ref: object = None) -> list[Observation]:
    if not (called := tool_name(text(tool))):
        return []
    given = embedded(given)
    arguments = fold(given)
    command = None
    if called == "Bash":
        content = shell_line(first(arguments, ("command", "cmd")))
        command = content or None
    elif called == "apply_patch":
        patch = text(first(arguments, ("input", "patch")) or given)
        content = "\n".join(re.findall(r"^\*\*\* (?:Add|Update|Delete) File: (.+)", patch, re.MULTILINE))
    else:
        content = "" if called in ORCHESTRATION else _account(arguments)
    return [Observation("tool", content, ref=name(ref), tool=called, command=command)]


def shell_line(command: object) -> str:
    """A command as it would be typed, without the `bash -lc` around it."""
    words = texts(command)
    if len(words) == 1 and len(words[0]) < LONGEST_UNWRAPPED and re.match(r"\S*sh -l?c ['\"]", words[0]):
        try:
            unwrapped = shlex.split(words[0])
        except ValueError:
            return words[0]
        words = unwrapped if len(unwrapped) == 3 else words
    if len(words) >= 3 and re.search(r"(?:sh|shell)(?:\.exe)?$", words[0]) and words[-2] in ("-c", "-lc", "-Command"):
        return words[-1]
    return words[0] if len(words) == 1 else shlex.join(words)


def _account(arguments: Record) -> str:
    if path := text(first(arguments, PATH_KEYS)):
        return path
    parts = [arguments, *objects(arguments.get("pages"))]
    written = [words for part in parts for key in WRITTEN_KEYS if (words := text(part.get(key)))]
    return "\n".join(written) or text(first(arguments, TARGET_KEYS))
