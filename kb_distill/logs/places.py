"""Where agents and memory tools keep their files on this machine."""

import json
import os
import sys
from glob import escape, glob
from pathlib import Path

from kb_distill.settings import expanded


def claude_home() -> Path:
    return _folder("CLAUDE_CONFIG_DIR", "~/.claude")


def codex_home() -> Path:
    return _folder("CODEX_HOME", "~/.codex")


def moved_memory_folder() -> Path | None:
    moved = _setting(claude_home() / "settings.json", "autoMemoryDirectory")
    return expanded(moved).resolve() if moved else None


def find_sources() -> dict[str, str]:
    """The paths and patterns that hold logs now, each with its producer."""
    found = {}
    for producer, folder, name in _places():
        if "*" in name:  # the rest of such a folder is no log, and may hold a login
            pattern = _pattern(folder, name)
            if glob(pattern):  # noqa: PTH207 - as a run will expand it
                found[pattern] = producer
        elif (folder / name).exists():
            found[str(folder / name)] = producer
    return found


def is_usual_pattern(source: str) -> bool:
    """Such a pattern matches nothing whenever its agent has cleared out its old conversations."""
    return any("*" in name and source == _pattern(folder, name) for _, folder, name in _places())


def _pattern(folder: Path, name: str) -> str:
    return str(Path(escape(str(folder)), name))


def _places() -> list[tuple[str, Path, str]]:
    home = Path.home()
    data = _folder("XDG_DATA_HOME", "~/.local/share")
    claude = claude_home()
    gemini = _folder("GEMINI_CLI_HOME", "~") / ".gemini"
    pi_sessions = _folder("PI_CODING_AGENT_SESSION_DIR", _folder("PI_CODING_AGENT_DIR", "~/.pi/agent") / "sessions")
    claude_mem = _setting(home / ".claude-mem/settings.json", "CLAUDE_MEM_DATA_DIR") or "~/.claude-mem"
    places = [
        ("Claude Code", claude, "projects"),
        ("Claude Code", claude, "history.jsonl"),
        ("Claude Code's memory", claude, "agent-memory"),
        ("Codex", codex_home(), "sessions"),
        ("Codex", codex_home(), "archived_sessions"),
        ("Codex", codex_home(), "history.jsonl"),
        ("Copilot", _folder("COPILOT_HOME", "~/.copilot"), "session-state/*/events*.jsonl"),
        ("Copilot", _editor_settings() / "Code/User/workspaceStorage", "*/GitHub.copilot-chat/transcripts"),
        ("Copilot", _editor_settings() / "Code/User/workspaceStorage", "*/chatSessions"),
        ("Cursor", home / ".cursor/projects", "*/agent-transcripts"),
        ("OpenCode", data / "opencode", os.environ.get("OPENCODE_DB") or "opencode.db"),
        ("Antigravity", home / ".gemini", "antigravity*/brain/*/.system_generated/logs/transcript.jsonl"),
        ("Gemini CLI", gemini / "tmp", "*/chats"),
        ("Pi", pi_sessions, ""),
        ("amp-mem", home / ".amp/memory", "amp-mem.db"),
        ("claude-mem", _folder("CLAUDE_MEM_DATA_DIR", claude_mem), "claude-mem.db"),
        ("Engram", _folder("ENGRAM_DATA_DIR", "~/.engram"), "engram.db"),
        ("everything-claude-code", data, "ecc-homunculus"),
        ("homunculus", claude, "homunculus"),
    ]
    if moved := moved_memory_folder():
        places.append(("Claude Code's memory", moved, ""))
    return places


def _folder(variable: str, default: str | Path) -> Path:
    return expanded(os.environ.get(variable) or str(default)).absolute()


def _editor_settings() -> Path:
    if sys.platform == "darwin":
        return Path.home() / "Library/Application Support"
    if sys.platform == "win32":
        return _folder("APPDATA", "~/AppData/Roaming")
    return _folder("XDG_CONFIG_HOME", "~/.config")


def _setting(path: Path, name: str) -> str | None:
    """A text in another program's JSON settings, which may be missing or broken."""
    try:
        value = json.loads(path.read_bytes())[name]
    except (OSError, ValueError, LookupError, TypeError):
        return None
    return value if isinstance(value, str) else None
