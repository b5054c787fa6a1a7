"""Failed commands, and the like commands that then worked."""

import re
from collections import defaultdict
from collections.abc import Sequence

from kb_distill.records.observations import Observation

FIX_WITHIN = 5  # calls
ALIKE = 0.6  # the share of words in common; at a half, `make run lint` would be fixed by `make run test`
ERROR_LENGTH = 240  # characters, rounded up to a whole line so that no secret is cut out of its context
SEARCHED = 20_000  # characters of output
STOPPED = (130, 137, 143)  # the exit codes after Ctrl-C or a kill
# For these, exit code 1 is an answer: nothing found, or a difference.
ASKING = {"grep", "egrep", "fgrep", "rg", "ag", "pgrep", "pkill", "lsof", "which", "test", "diff", "cmp"}
PACKAGE_MANAGERS = {"npm", "pnpm", "yarn", "bun"}
PREPARING = {"cd", "pushd", "source", ".", "set", "echo", "sleep", "mkdir"}

# The patterns are compiled on first use, since a hook rarely meets a failure.
EXIT_LINE = r"(?:Error: )?(?:Exit code|Command exited with non-zero status code):? (-?\d{1,9})\s*"
NEVER_RAN = (
    r"The user doesn't want to|Permission (?:for this|to use)|<tool_use_error>|\[Request interrupted|Interrupted\b"
    r"|PreToolUse:|(?:This command|Claude) (?:requires approval|requested permissions)|exec command rejected|aborted"
)
COMPLAINT = (
    r"(?i)(?:error|exception)\b(?![./_-]\w)|\b(?:fail|failed|failure|fatal|panic|denied|refused|invalid|unknown"
    r"|undefined|cannot|conflict|not found|no such|timed out)\b|^\S+:\d+:\d+: "
)
COLOUR = r"\x1b\[[\d;?]*[A-Za-z]"


def failure(call: Observation, output: str, exit_code: int | None = None) -> list[Observation]:
    """What a call that did not succeed gives. A refusal, an interrupt or a search that found nothing is no failure."""
    if not call.command:
        return []
    if stated := re.match(EXIT_LINE, output):
        exit_code = int(stated[1])
        output = output[stated.end() :]
    if exit_code in STOPPED or re.match(NEVER_RAN, output):
        return []
    lines = [line for raw in re.sub(COLOUR, "", output[:SEARCHED]).splitlines() if (line := raw.strip())]
    complaint = next((number for number, line in enumerate(lines) if re.search(COMPLAINT, line)), None)
    if complaint is None and exit_code in (1, None) and _only_asks(call.command):
        return []
    error = _start_of(lines[complaint or 0 :]) or (f"Exit code {exit_code}" if exit_code else "")
    if not error:
        return []
    ref = call.ref and f"{call.ref}:failed"
    return [Observation("tool", error, ref=ref, tool="Bash", command=call.command, role="failure")]


def _start_of(lines: list[str]) -> str:
    start = ""
    for line in lines:
        if len(start) >= ERROR_LENGTH:
            break
        start += f"{line}\n"
    return start.strip()


def _commands(line: str) -> list[tuple[str, ...]]:
    from kb_distill.logs.fields.shell import commands_in

    return [words for words in commands_in(line) if words[0] not in PREPARING]


def _only_asks(line: str) -> bool:
    """The last command gives a line its exit code."""
    commands = _commands(line)
    if not commands:
        return False
    last = commands[-1]
    return last[0] in ASKING or last[:2] in (("git", "grep"), ("git", "diff"))


def pair_with_fixes(observations: list[Observation]) -> None:
    """Sets each failure's `fixed_by`. A command that works when it is merely run again has no fix to tell."""
    if not any(observation.role == "failure" for observation in observations):
        return
    waiting: defaultdict[str | None, list[tuple[Observation, int]]] = defaultdict(list)  # each with its calls left
    for call in observations:
        if call.role == "failure":
            waiting[call.session].append((call, FIX_WITHIN))
        elif call.source == "tool":
            for failed, calls_left in waiting.pop(call.session, []):
                if call.worked and call.command and _is_like(failed.command or "", call.command):
                    failed.fixed_by = None if _is_retry(failed.command or "", call.command) else call.command
                elif calls_left > 1:
                    waiting[call.session].append((failed, calls_left - 1))


def _is_like(failed: str, later: str) -> bool:
    """The same program, also under a runner such as `uv run`, with more, fewer or mostly the same arguments."""
    commands = _commands(failed)
    return bool(commands) and any(_is_like_command(commands[0], words) for words in _commands(later))


def _is_like_command(failed: tuple[str, ...], later: tuple[str, ...]) -> bool:
    program = failed[0]
    arguments = failed[1:]
    if arguments and arguments == later[-len(arguments) :] and _is_stand_in(program, later[0]):
        return True
    if program not in later:
        return False
    ours = _terms(arguments)
    theirs = _terms(later[later.index(program) + 1 :])
    mean_count = (len(ours) + len(theirs)) / 2
    return ours <= theirs or ours >= theirs or len(ours & theirs) >= ALIKE * mean_count


def _is_stand_in(program: str, other: str) -> bool:
    """Such as `python3` for `python`, or `pnpm` for `npm`. Reading the same file with `cat` is no fix."""
    return program in other or other in program or {program, other} <= PACKAGE_MANAGERS


def _terms(arguments: Sequence[str]) -> set[str]:
    return set(re.findall(r"\w+", " ".join(arguments)))


def _is_retry(failed: str, later: str) -> bool:
    return _steps(later) <= _steps(failed)


def _steps(line: str) -> set[str]:
    """Without what only trims the output, which also hides the exit code."""
    return {step.strip() for step in re.split(r"&&|;|\n", re.sub(r"2>&1|\| ?(?:head|tail|grep)\b[^;&\n]*", "", line))}
