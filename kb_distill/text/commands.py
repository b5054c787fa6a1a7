"""When two shell commands, or two errors, count as the same. Hooks import this, so it stays light."""

import re

# What an agent puts around a command to choose the folder or to trim the output.
WRAPPING = r"^cd [^\s;&|]+ && | 2>&1(?= |$)| \| (?:head|tail)(?: -n)?(?: [-+]?\d+)?$"
EXIT_CODE = r"(?i)^\W*(?:error: )?(?:process )?exit(?:ed)?(?: with)? code:? \d+\s*"
SAME_ERROR = 0.6  # the share of words that two errors have in common; paths and counts differ each time


def bare(command: str) -> str:
    return re.sub(WRAPPING, "", command.strip())


def error_text(output: str) -> str:
    """Without the exit code, which says nothing of the cause."""
    return re.sub(EXIT_CODE, "", output).strip()


def same_error(one: str, other: str) -> bool:
    """Either may have been cut short, so only as many words count as the shorter has."""
    a, b = (re.findall(r"[^\W\d_]+", error_text(text).lower()) for text in (one, other))
    length = min(len(a), len(b))
    if not length:
        return a == b
    words, others = set(a[:length]), set(b[:length])
    return len(words & others) >= SAME_ERROR * max(len(words), len(others))
