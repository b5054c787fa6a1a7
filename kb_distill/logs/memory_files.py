"""Tells Claude Code's memory files from all other markdown."""

import re
from pathlib import Path

from kb_distill.logs.fields.values import fold_key, text
from kb_distill.logs.places import claude_home, moved_memory_folder

INDEX = "MEMORY.md"
TYPES = ("user", "feedback", "project", "reference")
# A project's folder is its path with dashes, so it opens with the root's or with a drive. Subagents have their own.
MEMORY_FOLDER = (
    r"/(?:projects/(?:-|[A-Za-z]--)[^/]*|\.claude/projects/[^/]+)/memory/|/\.claude/agent-memory(?:-local)?/"
)
FRONT_MATTER = r"(?s)\s*---[ \t]*\n(.*?\n)??---[ \t]*(?:\n|\Z)"
PROPERTY = r"(?m)^[ \t]*(\w+):[ \t]*(.*)"
HEAD = 8_000  # characters that hold the front matter


def memories_among(folder: Path, names: list[str]) -> list[str]:
    """Away from their usual places, memories are known by their index and their front matter together."""
    markdown = [name for name in names if name.endswith(".md") and name != INDEX]
    if not markdown or is_in_memory_folder(folder / INDEX):
        return markdown
    if INDEX in names or folder == moved_memory_folder():
        return [name for name in markdown if has_memory_type(_head(folder / name))]
    return []


def is_in_memory_folder(file: Path) -> bool:
    return bool(re.search(MEMORY_FOLDER, file.as_posix())) or file.is_relative_to(claude_home() / "agent-memory")


def has_memory_type(markdown: str) -> bool:
    properties, _ = properties_and_body(markdown)
    return properties.get("type") in TYPES


def properties_and_body(markdown: str) -> tuple[dict[str, str], str]:
    """With the properties under `metadata` too. The agent's front matter is often no valid YAML, so it goes by line."""
    markdown = markdown.replace("\r\n", "\n")
    front = re.match(FRONT_MATTER, markdown)
    if not front:
        return {}, markdown
    properties = {fold_key(key): text(value).strip("\"'") for key, value in re.findall(PROPERTY, front[1] or "")}
    return properties, markdown[front.end() :]


def _head(file: Path) -> str:
    try:
        if not file.is_file():
            return ""
        with file.open(encoding="utf-8-sig", errors="replace") as stream:
            return stream.read(HEAD)
    except OSError:
        return ""
