"""Reads and writes what setting up changes: files, the crontab, and the schedulers' state."""

import subprocess
from pathlib import Path

from kb_distill.errors import KbError
from kb_distill.manage.setup.additions import CRONTAB
from kb_distill.text.controls import one_line
from kb_distill.vault.files import replace_text

COMMAND_WAIT = 30  # seconds


def read(path: str) -> str | None:
    """None if there is no such file or crontab."""
    if path != CRONTAB:
        return Path(path).read_bytes().decode() if Path(path).exists() else None
    try:
        return command("crontab", "-l")
    except KbError as error:
        if "no crontab" in str(error).lower() or "no such file" in str(error).lower():
            return None
        raise  # or we would replace a crontab that we could not read


def write(path: str, text: str) -> None:
    if path == CRONTAB:
        command("crontab", "-", given=text)
        return
    file = Path(path)
    if not file.exists():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.touch(mode=0o600)
    replace_text(file, text, newline="")


def delete(path: str) -> None:
    if path == CRONTAB:
        command("crontab", "-r")
    else:
        Path(path).resolve().unlink()


def command(*words: str, given: str = "") -> str:
    try:
        done = subprocess.run(words, input=given.encode(), capture_output=True, timeout=COMMAND_WAIT)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise KbError(f"`{' '.join(words)}` failed ({type(error).__name__})") from None
    if done.returncode:
        raise KbError(f"`{' '.join(words)}` failed ({one_line(done.stderr.decode(errors='replace'))})")
    return done.stdout.decode()
