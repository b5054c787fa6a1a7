"""Tells git how to treat our files, so that two machines' runs merge. The user's own lines there are kept."""

import json
import re

from kb_distill.ledger import notes
from kb_distill.vault.files import modified_at, replace_text, signature
from kb_distill.vault.pages import REVIEW
from kb_distill.workspace import Workspace

BY_UNION = " merge=union kb-distill"  # the second attribute means nothing to git: it marks the line as ours


def write_rules(workspace: Workspace) -> None:
    """Each file is named, since the user's own files must conflict as they always have."""
    listing = notes.listing(workspace.db)
    shared = f"/{workspace.settings.shared_folder.name}/*"
    ours = sorted(_pattern(note.path) for note in listing if note.path and not note.theirs)
    rules = [pattern + BY_UNION for pattern in ("/.gitattributes", "/.gitignore", shared, *ours)]
    _update(workspace, ".gitattributes", rules, BY_UNION)
    for note in listing:
        if note.id == REVIEW:  # the queue is each machine's own
            _update(workspace, ".gitignore", [f"/{note.path}"], f"/{note.path}")


def has_merged_since(workspace: Workspace, file_signature: str | None) -> bool:
    """Git touches ORIG_HEAD whenever it pulls, merges or rebases."""
    heads = (folder / ".git" / "ORIG_HEAD" for folder in (workspace.root, *workspace.root.resolve().parents))
    head = next(filter(None, map(signature, heads)), None)
    return bool(head) and modified_at(head) >= modified_at(file_signature)


def _pattern(path: str) -> str:
    literal = "/" + re.sub(r"[*?\[\\]", r"\\\g<0>", path)
    return json.dumps(literal, ensure_ascii=False) if re.search(r'[\s"]', literal) else literal


def _update(workspace: Workspace, name: str, rules: list[str], ending: str) -> None:
    path = workspace.root / name
    try:
        old = path.read_text("utf-8").splitlines() if path.exists() else []
        ours = [line for line in old if line.endswith(ending)]
        if sorted(ours) != sorted(rules) and f"!{ending}" not in ours:
            replace_text(path, "".join(f"{line}\n" for line in (*(x for x in old if not x.endswith(ending)), *rules)))
    except (OSError, UnicodeError) as error:
        workspace.warnings.append(f"Left {path} alone: {error}.")
