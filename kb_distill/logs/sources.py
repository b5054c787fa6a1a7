"""Which files a run reads: those named, those under the folders named, and standard input."""

import os
import re
import shutil
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from glob import glob
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO, NamedTuple

from kb_distill.errors import UsageError
from kb_distill.logs.memory_files import memories_among
from kb_distill.logs.places import is_usual_pattern
from kb_distill.settings import Settings, expanded

LOG_NAME = re.compile(r"(?i)\.(?:jsonl?|ndjson|db|sqlite3?)(?:[.-][\d-]+)?(?:\.gz|\.zstd?|\.xz|\.bz2)?$")
SKIPPED_FOLDERS = {".git", ".kb-distill", ".obsidian", "node_modules", ".venv"}


class Log(NamedTuple):
    name: str  # how the ledger and messages refer to it
    path: str
    walked: bool = False  # met in a folder, so it may be no log at all
    piped: bool = False  # it cannot be resumed


class Sources(NamedTuple):
    logs: list[Log]
    problems: list[str]


def find_logs(named: Sequence[str], settings: Settings, cleanup: ExitStack) -> Sources:
    """The logs named, or else the configured ones; and always what the hook has captured."""
    found = Sources(logs=[], problems=[])
    if settings.scheduler and "-" in named:
        raise UsageError("A cluster's workers cannot read standard input: name a file.")
    for name in named or settings.sources:
        path = expanded(name)
        if name == "-":
            found.logs.append(_spooled(sys.stdin.buffer, cleanup))
        elif path.is_fifo() or path.is_char_device():
            found.logs.append(_spooled(cleanup.enter_context(path.open("rb")), cleanup))
        elif matches := _matches(path):
            found.logs.extend(log for match in matches for log in _logs_at(Path(match).resolve(), found.problems))
        elif named:
            raise UsageError(f"There is no log at {path}.")
        elif not is_usual_pattern(str(path)):
            found.problems.append(f"The configured source {path} does not exist.")
    if settings.capture_log.exists():
        found.logs.append(log_at(settings.capture_log.resolve()))
    each_once = {log.path: log for log in found.logs}.values()
    return Sources(sorted(each_once, key=_is_history), found.problems)


def _is_history(log: Log) -> bool:
    """A history repeats the transcripts' prompts with less about them, so it goes last."""
    return "history" in Path(log.name).name


def _matches(pattern: Path) -> list[str]:
    """Windows' prefix for long paths holds a question mark, which is no wildcard."""
    if pattern.exists():
        return [str(pattern)]
    return sorted(glob(str(pattern).removeprefix("\\\\?\\"), recursive=True))  # noqa: PTH207


def log_at(path: Path, walked: bool = False) -> Log:
    """A path may hold bytes that are not UTF-8, which its name spells out."""
    return Log(name=str(path).encode(errors="backslashreplace").decode(), path=str(path), walked=walked)


def _logs_at(path: Path, problems: list[str]) -> Iterator[Log]:
    if not path.is_dir():
        yield log_at(_fullest(path))
        return
    for folder, folders, names in os.walk(
        path, onerror=lambda e: problems.append(f"Cannot read {e.filename}: {e.strerror}.")
    ):
        folders[:] = sorted(set(folders) - SKIPPED_FOLDERS)
        logs = [name for name in names if LOG_NAME.search(name)] + memories_among(Path(folder), names)
        yield from (log_at(_fullest(Path(folder, name)), walked=True) for name in sorted(logs))


def _fullest(path: Path) -> Path:
    """The better of two records of one conversation, where an agent keeps both."""
    if path.name == "transcript.jsonl":  # Antigravity cuts long texts in this one
        other = path.with_name("transcript_full.jsonl")
    elif path.parts[-3:-1] == ("GitHub.copilot-chat", "transcripts"):  # it has no rewinds and no failures
        other = path.parents[2] / "chatSessions" / path.name
    else:
        return path
    return other if other.exists() else path


def _spooled(stream: BinaryIO, cleanup: ExitStack) -> Log:
    """The copy is closed before it is read, since Windows cannot open a temporary file twice."""
    path = Path(cleanup.enter_context(TemporaryDirectory(prefix="kb-distill-")), "piped")
    with path.open("w+b") as spool:
        shutil.copyfileobj(stream, spool)
        spool.seek(0)
        if spool.read(1) == b"{":  # a pipe has ended for good, so a cut-off last line is bad, not still being written
            spool.seek(0, os.SEEK_END)
            spool.write(b"\n")
    return Log(name="-", path=str(path), piped=True)
