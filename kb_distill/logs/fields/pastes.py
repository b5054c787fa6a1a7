"""How Claude Code marks pasted text in a prompt."""

import re

# What the prompt box shows instead of a paste, or of the middle of a long typed text.
PLACEHOLDER = re.compile(r"\[(?:\.\.\.)?(?P<kind>Pasted|Truncated) text #(?P<number>\d+)(?: \+\d+ lines)?(?:\.\.\.)?\]")
_tag = re.compile(r"</?pasted_content(?: [^<>]{0,100})?>")


def marked(paste: str, name: str) -> str:
    return f'\n<pasted_content id="{name}">\n{paste}\n</pasted_content id="{name}">\n'


def spellings(prompt: str) -> set[str]:
    """A prompt with its pastes in place, and without them. Two logs agree on one, however each records a paste."""
    parts = _tag.split(prompt)
    typed = PLACEHOLDER.sub("", "".join(parts[::2]))
    whole = "".join(parts)
    return {whole} if typed == whole else {whole, f"{typed}[pasted]"}
