import json
import os
import pty
import subprocess
import sys
import tomllib
from contextlib import suppress
from unittest.mock import patch

import pytest
from conftest import FRIDAY, MODEL_CACHE, PROGRAM

from kb_distill.manage.setup import launcher, schedule

HISTORY = json.dumps({"session_id": "s", "ts": 1772445601, "text": FRIDAY}) + "\n"


def test_the_cron_line_that_init_prints_works_with_only_home_set(kb, machine):
    machine.write(".codex/history.jsonl", HISTORY)
    kb.settings("# mine\nreview_limit = 10\n")
    before = machine.snapshot()
    printed = kb("init").out
    kb("init")
    assert machine.snapshot() == before
    assert "# mine" in machine.settings()
    assert machine.settings().count("history.jsonl") == 1
    assert "[mcp_servers.kb-distill]" in printed
    assert "hooks.json" in printed
    line = next(line for line in printed.split("\n") if line.startswith("17 3"))
    assert PROGRAM in line
    assert MODEL_CACHE in line
    done = subprocess.run(["/bin/sh", "-c", line.split(" ", 5)[5]], env={"HOME": machine.home}, capture_output=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert kb.texts() == [FRIDAY]


@pytest.mark.parametrize(
    ("log", "producer"),
    [
        (".copilot/session-state/a/events.jsonl", "Copilot"),
        (".config/Code/User/workspaceStorage/a/GitHub.copilot-chat/transcripts/b.jsonl", "Copilot"),
        (".cursor/projects/shop/agent-transcripts/a.jsonl", "Cursor"),
        (".local/share/opencode/opencode.db", "OpenCode"),
        (".gemini/antigravity-cli/brain/a/.system_generated/logs/transcript.jsonl", "Antigravity"),
        (".gemini/tmp/shop/chats/session-a.jsonl", "Gemini CLI"),
        (".pi/agent/sessions/--shop--/a.jsonl", "Pi"),
        ("memories/a.md", "Claude Code's memory"),
        ("moved/engram.db", "Engram"),
        ("moved/claude-mem.db", "claude-mem"),
    ],
)
def test_each_agents_logs_are_found(kb, machine, monkeypatch, log, producer):
    monkeypatch.setenv("ENGRAM_DATA_DIR", str(machine.home / "moved"))
    machine.write(".claude-mem/settings.json", '{"CLAUDE_MEM_DATA_DIR": "~/moved"}')
    machine.write(".claude/settings.json", '{"autoMemoryDirectory": "~/memories"}')
    path = machine.write(log, "")
    assert f"Found {producer}: " in kb("init").out
    (source,) = tomllib.loads(machine.settings())["sources"]
    assert any(place.match(source) for place in (path, *path.parents))


def test_windows_is_told_of_its_own_scheduler():
    program = launcher.Launcher(r"C:\Users\Jo Ann\kb-distill.exe", {})
    with patch.object(sys, "platform", "win32"):
        assert r'/TR "\"C:\Users\Jo Ann\kb-distill.exe\" run --quiet --if-due"' in schedule.by_hand(program)
        assert program.line("context") == '"C:/Users/Jo Ann/kb-distill.exe" context'


def in_a_terminal(kb, typed):
    ours, theirs = pty.openpty()
    process = subprocess.Popen([PROGRAM, "init", "--out", kb.out], stdin=theirs, stdout=theirs)
    os.close(theirs)
    os.write(ours, typed.encode())
    printed = b""
    with os.fdopen(ours, "rb", buffering=0) as screen, suppress(OSError):  # how Linux ends a terminal
        while piece := screen.read(4096):
            printed += piece
    assert process.wait() == 0
    return printed.decode()


@pytest.mark.parametrize("choice", ["", "2"])
def test_in_a_terminal_it_offers_the_llms_at_hand_and_names_a_note(kb, machine, llm, monkeypatch, choice):
    machine.write(".codex/history.jsonl", HISTORY)
    machine.install("claude")
    machine.install("ollama", "print('NAME ID\\nnomic-embed-text 1\\nbig:cloud 2\\nsmall:3b 3')")
    monkeypatch.setenv("OLLAMA_HOST", llm.url.removesuffix("/v1"))
    printed = in_a_terminal(kb, f"y\n7\n{choice}\n")
    assert "1  Claude Code" in printed
    assert "2  Ollama's small:3b" in printed
    assert "excerpts" in printed
    assert "claude" not in machine.log.read_text()
    assert bool(llm.requests) == ('model = "small:3b"' in machine.settings()) == bool(choice)
    if not choice:
        assert f"Open {kb.note('Fridays')}" in printed
