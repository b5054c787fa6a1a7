"""What only a log's place tells: some agents keep the session in its path, and the project in a file beside it."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from hashlib import sha256
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from kb_distill.logs.directories import is_path
from kb_distill.logs.fields.jsontext import parse_line
from kb_distill.logs.fields.values import Record, fold, name, text
from kb_distill.logs.files import limits
from kb_distill.logs.formats import antigravity, claude_memory, copilot, copilot_chat, cursor, gemini
from kb_distill.records.observations import Observation
from kb_distill.text.keys import digest

OPENING_LINES = 50  # of a transcript; its first message comes after a few lines of bookkeeping


class Surroundings(NamedTuple):
    session: str | None = None
    project: str | None = None
    is_subagent: bool = False


def surroundings(log: Path, found: list[Observation]) -> Surroundings:
    match found[0].format if found else None:
        case claude_memory.FORMAT:
            return Surroundings(project=_of_memory(log))
        case copilot.FORMAT | copilot_chat.FORMAT:
            return Surroundings(project=_of_editor_workspace(log))
        case gemini.FORMAT:
            return Surroundings(project=_of_gemini(log))
        case cursor.FORMAT:
            return _of_cursor(log, found)
        case antigravity.FORMAT:
            return _of_antigravity(log, found)
    return Surroundings()


def _holder(log: Path, folder: str) -> Path | None:
    """The parent of the nearest folder with this name above the log."""
    return next((parent.parent for parent in log.parents if parent.name == folder), None)


def _of_memory(log: Path) -> str | None:
    holder = _holder(log, "memory")
    if not holder or holder.parent.name != "projects":
        return None
    for transcript in sorted(holder.glob("*.jsonl")):
        for record in islice(_records(transcript), OPENING_LINES):
            if cwd := name(record.get("cwd")):
                return cwd
    return _folder_for(holder.name, [])  # transcripts expire, and memories stay


def _of_editor_workspace(log: Path) -> str | None:
    holder = _holder(log, "GitHub.copilot-chat") or _holder(log, "chatSessions")
    workspace = _document(holder / "workspace.json") if holder else {}
    if folder := text(fold(workspace).get("folder")):
        return _path_in(folder)
    file = text(fold(workspace).get("workspace"))  # of several folders
    return str(PurePosixPath(_path_in(file)).parent) if file.endswith(".code-workspace") else None


def _path_in(uri: str) -> str:
    """Also of a folder on a remote machine or in WSL. A drive follows a slash there: /c:/code."""
    with suppress(ValueError):
        uri = unquote(urlsplit(uri).path)
    return re.sub(r"^/(?=[A-Za-z]:)", "", uri)


def _of_gemini(log: Path) -> str | None:
    """Early versions called the folder by a hash of the project's path, which a later version's folder may tell."""
    holder = _holder(log, "chats")
    if not holder:
        return None
    others = (root for file in holder.parent.glob("*/.project_root") if (root := _text_of(file)))
    hashed = (root for root in others if sha256(root.encode()).hexdigest() == holder.name)
    return _text_of(holder / ".project_root") or next(hashed, None)


def _text_of(file: Path) -> str | None:
    try:
        return name(file.read_text("utf-8-sig", "replace"))
    except OSError:
        return None


def _of_cursor(log: Path, found: list[Observation]) -> Surroundings:
    holder = _holder(log, "agent-transcripts")
    if not holder:
        return Surroundings(session=_opening_of(found), is_subagent=log.parent.name == "subagents")
    paths = [call.content for call in found if call.source == "tool" and not call.command and is_path(call.content)]
    has_no_folder = holder.name.isdecimal() or holder.name == "empty-window"
    return Surroundings(
        session=name(log.name.partition(".")[0]),
        project=None if has_no_folder else _folder_for(holder.name, paths),
        is_subagent=log.parent.name == "subagents",
    )


def _of_antigravity(log: Path, found: list[Observation]) -> Surroundings:
    conversation = _holder(log, ".system_generated")
    if not conversation:
        return Surroundings(session=_opening_of(found))
    session = conversation.name
    home = conversation.parent.parent
    is_subagent = session in _antigravity_subagents(conversation.parent, conversation.parent.stat().st_mtime_ns)
    return Surroundings(session=name(session), project=_antigravity_workspace(home, session), is_subagent=is_subagent)


def _antigravity_workspace(home: Path, session: str) -> str | None:
    for row in _records(home / "history.jsonl", holding=session):
        if row.get("conversationid") == session and (workspace := name(row.get("workspace"))):
            return workspace
    latest = _document(home / "cache/last_conversations.json")
    return next((name(folder) for folder, id_ in latest.items() if id_ == session), None)


@lru_cache(maxsize=4)
def _antigravity_subagents(conversations: Path, changed_at: int) -> set[str]:
    """A subagent's transcript looks like a person's; only its parent tells. `changed_at` renews the cache."""
    found = {file.stem for file in conversations.glob("*/.system_generated/subagents/*.json")}
    for transcript in conversations.glob("*/.system_generated/logs/transcript.jsonl"):
        for step in _records(transcript, holding='"INVOKE_SUBAGENT"'):
            found.update(re.findall(r'"conversationId":\s*"([^"]+)"', text(step.get("content"))))
    return found


def _opening_of(found: list[Observation]) -> str:
    """A name for a conversation whose file was copied from its place, or piped."""
    return f"{digest(found[0].ts, found[0].content):x}"


def _slug(path: str) -> str:
    return re.sub(r"[^a-z0-9]+", "-", path.lower()).strip("-")


def _folder_for(dashed: str, paths: list[str]) -> str | None:
    """The folder whose path was written with dashes: one above a known file, or one on this machine, or else a name."""
    slug = _slug(dashed)
    for path in dict.fromkeys(paths):
        for folder in PurePosixPath(path.replace("\\", "/")).parents:
            if _slug(str(folder)) == slug:
                return str(folder)
    root, rest = (f"{slug[:1]}:\\", slug[2:]) if os.name == "nt" else ("/", slug)
    on_disk = next(_folders_below(root, rest), None)
    without_home = re.sub(r"^(?:[a-z]-)?(?:users|home)-[a-z0-9]+(?:-|$)", "", slug)
    return name(on_disk) or without_home or None


def _folders_below(folder: str, slug: str) -> Iterator[str]:
    try:
        children = sorted(Path(folder).iterdir())
    except OSError:
        return
    for child in children:
        part = _slug(child.name)
        if part and part == slug and os.path.isdir(child):  # noqa: PTH112 - this one never raises
            yield str(child)
        elif part and slug.startswith(f"{part}-"):
            yield from _folders_below(str(child), slug.removeprefix(f"{part}-"))


def _records(path: Path, holding: str = "") -> Iterator[Record]:
    """Another program's lines, which may be missing or broken."""
    wanted = os.fsencode(holding)
    with suppress(OSError), path.open("rb") as file:
        while line := file.readline(limits.LINE):
            if wanted in line:
                with suppress(ValueError):
                    yield fold(parse_line(line))


def _document(path: Path) -> dict[str, object]:
    try:
        value = parse_line(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return value if type(value) is dict else {}
