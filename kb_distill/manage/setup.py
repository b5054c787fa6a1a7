"""`init`: finds this machine's agent logs, writes the settings, and works out what to put in cron and in the agents."""

import os
import shlex
import sys
from pathlib import Path

import tomlkit

from kb_distill.models.hub import ONNX_FILES, model_file
from kb_distill.settings import MINILM, Settings, settings_path
from kb_distill.text.templating import render
from kb_distill.vault.files import replace_text

# What moves the settings, the model cache or the mount record; cron and agents do not inherit them.
LOCATING_VARIABLES = ("KB_DISTILL_CONFIG", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME")


def _agent_home(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / default)


def find_sources() -> dict[Path, str]:
    home, claude, codex = Path.home(), _agent_home("CLAUDE_CONFIG_DIR", ".claude"), _agent_home("CODEX_HOME", ".codex")
    places = {
        claude / "projects": "Claude Code",
        claude / "history.jsonl": "Claude Code",
        codex / "sessions": "Codex",
        codex / "archived_sessions": "Codex",
        codex / "history.jsonl": "Codex",
        home / ".amp/memory/amp-mem.db": "amp-mem",
        _agent_home("CLAUDE_MEM_DATA_DIR", ".claude-mem") / "claude-mem.db": "claude-mem",
        home / ".engram/engram.db": "Engram",
        _agent_home("XDG_DATA_HOME", ".local/share") / "ecc-homunculus": "everything-claude-code",
        claude / "homunculus": "homunculus",
    }
    return {path: agent for path, agent in places.items() if path.exists()}


def initialise(settings: Settings, chosen: dict[str, str]) -> str:
    """Adds to the settings file, keeping what it holds, and returns what to do next."""
    found, path = find_sources(), settings_path()
    document = tomlkit.parse(path.read_text("utf-8-sig") if path.exists() else "")
    listed = document.setdefault("sources", tomlkit.array().multiline(True))
    listed.extend(str(source) for source in found if str(source) not in settings.sources and str(source) not in listed)
    document.update(chosen)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(mode=0o600)
    replace_text(path, document.as_string())
    model_file(MINILM, "tokenizer.json")
    for names in (("tokenizer.json",), ONNX_FILES):
        model_file(settings.embedding_model, *names)

    program = str(Path(sys.argv[0]).absolute())
    variables = [f"{name}={os.environ[name]}" for name in LOCATING_VARIABLES if os.environ.get(name)]
    words = ["env", *variables, program] if variables else [program]
    return render(
        "init.txt",
        found=found,
        agents=set(found.values()),
        settings_path=path,
        folder=settings.folder,
        command=shlex.join(words),
        words=[*words, "mcp"],
    )
