"""Lists the markdown files in the notes folder."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from kb_distill.vault.files import DRAFT_ENDING, is_note_name

# Where tools keep their own state, earlier versions or what was deleted. A note in one of these has not moved there.
NOT_THE_USERS = re.compile(
    r"(?i)\.(?:git|hg|jj|svn|foam|idea)\b"  # whole words, so not `.github` or `.ideas`
    r"|\.(?:kb-distill|obsidian|vscode|venv|stversions|stfolder|sync|dropbox)"
    r"|\..*(?:trash|history|backup|cache)"
)


@dataclass
class Walk:
    root: Path
    blind_spots: list[str] = field(default_factory=list)  # why some part of the folder cannot be seen
    drafts: list[Path] = field(default_factory=list)  # that a killed run left

    def markdown_files(self) -> Iterator[str]:
        if not self.root.exists():  # a dry run before the first real one
            return
        visited = set()
        for folder, folders, names in os.walk(self.root, onerror=self._unreadable, followlinks=True):
            visited.add(os.path.realpath(folder))
            folders[:] = [name for name in sorted(folders) if not _is_skipped(name, f"{folder}/{name}", visited)]
            prefix = Path(folder).relative_to(self.root).as_posix()
            for name in sorted(names):
                if is_note_name(name):
                    yield name if prefix == "." else f"{prefix}/{name}"
                elif name.endswith(DRAFT_ENDING):
                    self.drafts.append(Path(folder, name))
                elif "." not in name and not Path(folder, name).exists():
                    self.blind_spots.append(f"Cannot read {folder}/{name}: it links to nothing.")

    def _unreadable(self, error: OSError) -> None:
        if not Path(error.filename).name.startswith("."):
            self.blind_spots.append(cannot_read(error.filename, error))


def _is_skipped(name: str, path: str, visited: set[str]) -> bool:
    return bool(NOT_THE_USERS.match(name)) or os.path.realpath(path) in visited


def cannot_read(path: object, error: Exception) -> str:
    cause = "it is not UTF-8 text" if isinstance(error, UnicodeError) else getattr(error, "strerror", error)
    return f"Cannot read {path}: {cause}."
