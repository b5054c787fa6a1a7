"""What Claude Code and Codex need in their settings."""

import os
from pathlib import Path

from kb_distill.llm.agents.program import find_program
from kb_distill.logs.places import claude_home, codex_home
from kb_distill.manage.setup.additions import Addition, Container, Hook, JsonServer, TomlServer
from kb_distill.manage.setup.launcher import Launcher


def for_claude(launcher: Launcher, with_server: bool, with_hooks: bool) -> list[Addition]:
    if not (claude_home().exists() or find_program("claude")):
        return []
    additions = _hooks(claude_home() / "settings.json", launcher, "PostToolUseFailure", with_hooks)
    if with_server:
        path = str((claude_home() if os.environ.get("CLAUDE_CONFIG_DIR") else Path.home()) / ".claude.json")
        additions += [Container(path, ()), Container(path, ("mcpServers",))]
        additions.append(JsonServer(path, launcher.program, launcher.variables))
    return additions


def for_codex(launcher: Launcher, with_server: bool, with_hooks: bool) -> list[Addition]:
    if not (codex_home().exists() or find_program("codex")):
        return []
    additions = _hooks(codex_hooks(), launcher, "PostToolUse", with_hooks)
    if with_server:
        additions.append(TomlServer(str(codex_home() / "config.toml"), launcher.program, launcher.variables))
    return additions


def codex_hooks() -> Path:
    return codex_home() / "hooks.json"


def _hooks(file: Path, launcher: Launcher, failure_event: str, with_hooks: bool) -> list[Addition]:
    path = str(file)
    hooks = [Hook(path, "SessionStart", launcher.line("context"))]
    if with_hooks:
        hooks.append(Hook(path, "UserPromptSubmit", launcher.line("hook")))
        hooks.append(Hook(path, failure_event, launcher.line("hook"), matcher="Bash"))
    additions: list[Addition] = [Container(path, ()), Container(path, ("hooks",))]
    for hook in hooks:
        additions += [Container(path, ("hooks", hook.event), is_array=True), hook]
    return additions
