"""Takes control codes out of text. Hooks import this, so its patterns compile only when needed."""

import re

TERMINAL_CODES = r"\x1b\[[0-?]*+[ -/]*+[@-~]|\x1b\][^\x07\x1b\n]*+(?:\x07|\x1b\\)?"
CONTROLS = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ufeff]"


def printable(text: str) -> str:
    if text.replace("\n", "").isprintable():
        return text
    return re.sub(CONTROLS, "", re.sub(TERMINAL_CODES, "", text))


def one_line(text: str) -> str:
    return " ".join(printable(text).split())
