"""Finds the files and scripts that claims name, and that have since left the repository.

Only git's history is proof. A path that was never committed may be generated, ignored or on another machine.
"""

import re
import subprocess
from functools import cached_property
from pathlib import Path, PurePosixPath

from kb_distill.logs.repositories import GIT_WAIT
from kb_distill.records.claims import Claim

# A name with an extension, or a path. An address, and a path outside the repository, do not start like one.
PATH = re.compile(r"(?<![\w./~:@$\\-])(?:\./)?((?:[\w.-]+/)+[\w.-]*|[\w.-]*\.[A-Za-z]\w{0,9}\b)", re.ASCII)
# For each runner: how a claim calls one of its scripts, how its file defines that, and the files.
RUNNERS = (
    (r"\b(?:(?:npm|pnpm|yarn|bun) run|(?<=`)(?:pnpm|yarn)) (\w[\w:-]*\w)", '"{}" *:', ("*package.json",)),
    (r"(?<=`)make (\w[\w-]*)", "^{} *:", ("*Makefile", "*.mk")),
    (r"(?<=`)just (\w[\w-]*)", "^@?{}( .*)?:", ("*justfile", "*Justfile")),
)
TELLS_OF_LEAVING = re.compile(r"(?i)\b(?:removed|deleted|renamed|moved|replaced|retired|no longer|gone|old name)\b")


class UnreadableError(Exception):
    """Git is missing, too slow, or cannot read this repository."""


class History:
    """What one checkout has committed. Each question goes to git only when it is first asked."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def head(self) -> str:
        return self._git("rev-parse", "HEAD")

    def has(self, name: str) -> bool:
        return name in self._present or (self.folder / name).exists()

    def deleted_at(self, name: str) -> float | None:
        return self._deleted.get(name)

    def script_removed_at(self, definition: str, files: tuple[str, ...]) -> float | None:
        if self._git("grep", "-l", "-E", "-e", definition, "HEAD", "--", *files):
            return None
        last_change = self._git("log", "-1", "--no-textconv", "--format=%ct", f"-G{definition}", "HEAD", "--", *files)
        return float(last_change) if last_change.strip() else None

    @cached_property
    def _present(self) -> set[str]:
        paths = self._git("ls-tree", "-r", "-z", "--name-only", "HEAD").split("\0")
        return {name for path in paths for name in _names_of(path)}

    @cached_property
    def _deleted(self) -> dict[str, float]:
        """When each name was last deleted. The log gives a time after a slash, which no path starts with."""
        log = self._git("log", "--diff-filter=D", "--no-renames", "--name-only", "-z", "--format=/%ct", "HEAD", "--")
        deleted: dict[str, float] = {}
        at = 0.0
        for item in (item.strip("\n") for item in log.split("\0")):
            if item.startswith("/"):
                at = float(item[1:])
            else:
                deleted |= {name: at for name in _names_of(item) if name not in deleted}
        return deleted

    def is_ignored(self, name: str) -> bool:
        """A file that was committed once and is generated now has not left."""
        return bool(self._git("check-ignore", "--no-index", "--", name))

    def _git(self, *arguments: str) -> str:
        command = ["git", "-C", str(self.folder), "-c", "core.fsmonitor=false", "-c", "log.showSignature=false"]
        try:
            done = subprocess.run([*command, *arguments], capture_output=True, timeout=GIT_WAIT, check=False)
        except (OSError, subprocess.SubprocessError):
            raise UnreadableError from None
        if done.returncode > 1:  # 1 means that nothing was found
            raise UnreadableError
        return done.stdout.decode(errors="replace")


def _names_of(path: str) -> list[str]:
    """A claim may name a file by any ending of its path, and a folder by its whole path."""
    parts = PurePosixPath(path).parts
    endings = ["/".join(parts[start:]) for start in range(len(parts))]
    return endings + ["/".join(parts[:end]) for end in range(1, len(parts))]


def departed(claim: Claim, checkouts: list[History]) -> str | None:
    """What the claim names that left after it was last said, and that no checkout has."""
    if TELLS_OF_LEAVING.search(claim.text):
        return None
    said_at = claim.ts or claim.created_at
    for written in PATH.finditer(claim.text):
        name = written[1].rstrip("./")
        if not name or ".." in name or any(checkout.has(name) for checkout in checkouts):
            continue
        if any((each.deleted_at(name) or 0) > said_at and not each.is_ignored(name) for each in checkouts):
            return name
    for call, definition, files in RUNNERS:
        for found in re.finditer(call, claim.text):
            removals = [checkout.script_removed_at(definition.format(found[1]), files) for checkout in checkouts]
            if all(at and at > said_at for at in removals):
                return found[0]
    return None
