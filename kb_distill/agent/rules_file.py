"""Keeps the brief as a marked block in an agent's instruction file."""

from pathlib import Path

from kb_distill.claims.repository.rulebook import BEGIN, END
from kb_distill.errors import KbError
from kb_distill.vault.files import replace_text


def update_block(path: Path, brief: str) -> None:
    """Every byte outside the block stays as it is."""
    try:
        old = path.read_bytes().decode() if path.exists() else ""
    except UnicodeError:
        raise KbError(f"Left {path} alone: it is not UTF-8 text.") from None
    newline = "\r\n" if "\r\n" in old else "\n"
    block = f"{BEGIN}\n{brief.replace('kb-distill:', 'kb-distill ')}{END}".replace("\n", newline)
    if not old:
        new = f"{block}{newline}"
    elif BEGIN not in old and END not in old:
        line_end = "" if old.endswith("\n") else newline
        new = f"{old}{line_end}{newline}{block}{newline}"
    elif old.count(BEGIN) == old.count(END) == 1 and old.index(BEGIN) < old.index(END):
        new = old[: old.index(BEGIN)] + block + old[old.index(END) + len(END) :]
    else:
        raise KbError(f"Left {path} alone: it needs exactly one {BEGIN} line and one {END} line, in that order.")
    if new != old:
        replace_text(path, new, newline="")
