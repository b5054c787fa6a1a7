"""Reads one of Claude Code's memory files."""

from pathlib import Path

from kb_distill.logs.files import limits
from kb_distill.logs.files.chunk import Chunk
from kb_distill.logs.files.stream import NotReadableError, decoded
from kb_distill.logs.formats import claude_memory
from kb_distill.logs.memory_files import has_memory_type, is_in_memory_folder


def read_memory(path: Path) -> Chunk | None:
    """None if the file is no memory. One that has been emptied takes back what it said."""
    status = path.stat()
    with path.open("rb") as file, decoded(file, verify=True) as stream:
        data = stream.read(limits.MEMORY + 1)
    markdown = data.decode("utf-8-sig", "replace")
    if not (is_in_memory_folder(path) or has_memory_type(markdown)):
        return None
    if len(data) > limits.MEMORY:
        raise NotReadableError(f"it is over {limits.MEMORY // limits.MB} MB, which no memory is")
    # A file that is put back from a backup has its old time of writing, but a new time of change.
    changed_at = max(status.st_mtime, status.st_ctime)
    found = claude_memory.read(path, markdown, changed_at=changed_at, written_at=status.st_mtime)
    return Chunk(observations=found, present=None if found else set())
