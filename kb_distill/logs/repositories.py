"""What a working directory's repository is known by. All but the first commit is read without running git."""

import re
from pathlib import Path
from typing import NamedTuple

from kb_distill.text.keys import digest

GIT_WAIT = 10  # seconds


class Repository(NamedTuple):
    root: Path  # of the main worktree
    git_folder: Path

    def remote(self) -> str | None:
        """The mark of `origin`, or else of the first remote."""
        config = _text(self.git_folder / "config")
        urls = dict(re.findall(r'(?m)^\s*\[remote "([^"\n]+)"\][^\[]*?^\s*url\s*=\s*"?([^\s"]+)', config))
        return remote_mark(urls.get("origin") or next(iter(urls.values()), ""))

    def first_commit(self) -> str | None:
        import subprocess

        if (self.git_folder / "shallow").exists():
            return None
        command = ["git", f"--git-dir={self.git_folder}", "rev-list", "--first-parent", "--max-parents=0", "HEAD", "--"]
        try:
            listed = subprocess.run(command, capture_output=True, text=True, timeout=GIT_WAIT, check=True).stdout
        except (OSError, subprocess.SubprocessError):
            return None
        return f"commit:{listed.strip()}"

    def worktrees(self) -> list[Path]:
        """Git remembers one whose folder was deleted, until it is pruned."""
        markers = ((file.parent, _text(file).strip()) for file in self.git_folder.glob("worktrees/*/gitdir"))
        return [(folder / marker).resolve().parent for folder, marker in markers if marker]


def repository_at(directory: Path) -> Repository | None:
    try:
        root = next((folder for folder in (directory, *directory.parents) if (folder / ".git").exists()), None)
        if root is None or root == Path.home():  # a repository of dotfiles is not every project's root
            return None
        pointer = re.match(r"gitdir: (.+)", _text(root / ".git"))
        git_folder = (root / (pointer[1].strip() if pointer else ".git")).resolve()
    except (OSError, ValueError):
        return None
    if git_folder.parent.name != "worktrees":
        return Repository(root.resolve(), git_folder)
    shared = git_folder.parent.parent
    return Repository(shared.parent if shared.name.startswith(".") else shared, shared)


def remote_at(directory: str) -> str | None:
    repository = repository_at(Path(directory)) if Path(directory).is_absolute() else None
    return repository.remote() if repository else None


def remote_in_output(command: str, output: str) -> str | None:
    """Git names the remote when it talks to one. That counts if it is the working directory's own `origin`."""
    if "git " not in command or re.search(r"\b(?:cd|pushd|ssh|exec|submodule|clone)\b", command):
        return None
    named = re.findall(r"\bgit (?:push|pull|fetch)(?: -[\w-]+)*(?: ([a-z][^\s;]*))?", command)
    if not named or set(named) - {"", "origin"} or "--all" in command:
        return None
    addresses = {remote_mark(url) for url in re.findall(r"(?m)^(?:To|From) (\S+)$", output)}
    return addresses.pop() if len(addresses) == 1 else None


def remote_mark(url: str) -> str | None:
    """The same for every way to write a remote's address. It is a hash, since an address may hold a token."""
    address = re.fullmatch(r"[\w+]+://(?:[^/]*@)?([^/:@]+)(?::\d+)?/(.+)|(?:[^/@]*@)?([^/:@\\]{2,}):(?!//)(.+)", url)
    if not address:
        return None  # a folder
    host, path = filter(None, address.groups())
    return f"remote:{digest(host.lower(), path.strip('/').removesuffix('.git').lower()):x}"


def _text(path: Path) -> str:
    try:
        return path.read_text("utf-8", "replace")
    except OSError:
        return ""
