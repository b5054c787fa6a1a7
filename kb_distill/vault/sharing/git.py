"""Tells git how to treat our files, so that two machines' runs merge. The user's own lines there are kept."""

import json
import re
from collections.abc import Callable

from kb_distill.ledger import notes
from kb_distill.vault.files import modified_at, replace_text, signature
from kb_distill.vault.pages import REVIEW, page_record
from kb_distill.workspace import Workspace

BY_UNION = " merge=union kb-distill"  # the second attribute means nothing to git: it marks the line as ours


def write_rules(workspace: Workspace) -> None:
    """Each file is named, since the user's own files must conflict as they always have."""
    listing = notes.listing(workspace.db)
    shared = f"/{workspace.settings.shared_folder.name}/*"
    ours = sorted(_pattern(note.path) for note in listing if note.path and not note.theirs)
    rules = [pattern + BY_UNION for pattern in ("/.gitattributes", "/.gitignore", shared, *ours)]
    _update(workspace, ".gitattributes", lambda old: [line for line in old if not line.endswith(BY_UNION)] + rules)
    queue = f"/{page_record(workspace, REVIEW).path}"  # which is each machine's own
    _update(workspace, ".gitignore", lambda old: old if queue in old else [*old, queue])


def has_merged_since(workspace: Workspace, file_signature: str | None) -> bool:
    """Git touches ORIG_HEAD whenever it pulls, merges or rebases."""
    heads = (folder / ".git" / "ORIG_HEAD" for folder in (workspace.root, *workspace.root.resolve().parents))
    head = next(filter(None, map(signature, heads)), None)
    return bool(head) and modified_at(head) >= modified_at(file_signature)


def _pattern(path: str) -> str:
    literal = "/" + re.sub(r"[*?\[\\]", r"\\\g<0>", path)
    return json.dumps(literal, ensure_ascii=False) if re.search(r'[\s"]', literal) else literal


def _update(workspace: Workspace, name: str, revised: Callable[[list[str]], list[str]]) -> None:
    path = workspace.root / name
    try:
        old = path.read_text("utf-8").splitlines() if path.exists() else []
        if sorted(new := revised(old)) != sorted(old):
            replace_text(path, "".join(f"{line}\n" for line in new))
    except (OSError, UnicodeError) as error:
        workspace.warnings.append(f"Left {path} alone: {error}.")
