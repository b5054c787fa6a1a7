import json
import subprocess
import sys
from types import SimpleNamespace

import pytest
from agent_logs import Claude
from conftest import CENTS, FRIDAY, PROGRAM, invoke, said

from kb_distill.agent import capture


def tool(name, **fields):
    return {"tool": name, "content": "x", **fields}


def bash(command):
    return tool("Bash", command=command)


# A record, and why it is cut under the amp-mem profile and under the default one.
VERDICTS = [
    (tool("amp_mem_search"), "meta", "meta"),
    (tool("mcp__memory__create_entities"), None, "meta"),
    (tool("mcp__gmail__draft_tool"), "draft", "draft"),
    (tool("mcp__slack__read_channel"), "read_only", "read_only"),
    (tool("mcp__shop__get_address"), None, "not_a_write"),
    (tool("mcp__postgres__query"), None, "not_a_write"),
    (tool("get_credit_note"), None, "not_a_write"),
    (tool("mcp__linear__linear_createIssue"), None, None),
    (tool("Write"), "not_a_write", None),
    (tool("apply_patch"), "not_a_write", None),
    (bash("git status && git push"), "shell", None),
    (bash("cd x && rg y | head"), None, "shell"),
    (bash("time git -C x log 2>/dev/null"), None, "shell"),
    (bash("cat > a.txt <<EOF\nls\nEOF"), None, None),
    (bash("sed -i s/a/b/ x"), None, None),
    (bash("timeout 1.5m cat x"), None, "shell"),
    (bash("2to3 -w test"), None, None),
    (bash("sudo -u deploy cat /etc/hosts"), None, "shell"),
    ({"source": "prompt", "content": "never squash merges"}, "short_prompt", None),
    ({"source": "turn", "content": "Looked into it.", "confidence": 0.5}, "low_confidence", None),
    ({"source": "turn", "content": "First.", "topic": "Cache"}, None, None),
    ({"source": "turn", "content": "Second.", "topic": " cache "}, "repeated_topic", None),
    ({"source": "manual", "content": CENTS, "tool": "amp_mem_save"}, "meta", None),
    ({"content": "my salary", "private": True}, "private", "private"),
]


@pytest.mark.parametrize(("profile", "column"), [("amp-mem", 1), ("default", 2)])
def test_the_batch_and_the_pipe_cut_the_same_lines(kb, profile, column):
    kb.run(*({"id": str(n), **row[0]} for n, row in enumerate(VERDICTS)), options=["--filters", profile])
    rows = kb.rows("observations")
    assert [row["reason"] if row["score"] is None else None for row in rows] == [row[column] for row in VERDICTS]
    piped = invoke("filter", "--filters", profile, stdin=kb.log.read_bytes())
    lines = kb.log.read_text().splitlines()
    assert piped.out.splitlines() == [line for line, row in zip(lines, rows, strict=True) if row["score"] is not None]


def test_the_model_can_overrule_a_short_prompt(kb):
    kb.run(said("never squash merges", source="prompt"))
    assert kb.texts() == ["Never squash merges."]


def test_the_literal_profile_passes_an_echo_which_still_gives_no_claim(kb):
    echo = {"source": "turn", "content": "According to the notes, we always deploy with `make ship`."}
    assert kb.run(echo, options=["--filters", "amp-mem"])["reasons"] == {"not_lasting": 1}
    assert kb.rows("claims") == []


def payload(prompt):
    return json.dumps({"hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": "/srv/shop", "prompt": prompt})


def test_what_the_hook_captures_the_next_run_distils(kb):
    read = {"hook_event_name": "PostToolUse", "tool_name": "Read", "tool_input": {"file_path": "a"}}
    for text in (payload(FRIDAY), payload("Connect with postgres://app:hunter2x9@db.example.com"), json.dumps(read)):
        assert kb("capture", stdin=text.encode()) == (0, "", "")
    assert json.loads(kb("run", "--json").out)["read"] == 2
    assert kb.claim("Fridays")["project"] == "shop"
    assert "hunter2x9" not in kb.everything_stored()


@pytest.mark.parametrize(
    ("arguments", "stdin"),
    [([], b"\xff{oops"), ([], b"[1]"), (["--wrong"], b"{}"), (["--out", "/dev/null/x"], payload(FRIDAY).encode())],
)
def test_the_hook_never_fails_the_agent(arguments, stdin):
    assert invoke("capture", *arguments, stdin=stdin)[:2] == (0, "")


def test_concurrent_hooks_never_tear_a_line(kb):
    hooks = [kb.spawn("capture", stdin=subprocess.PIPE) for _ in range(12)]
    for number, hook in enumerate(hooks):
        hook.stdin.write(payload(f"word{number} " * 8000))
    for hook in hooks:
        hook.stdin.close()
    assert [hook.wait() for hook in hooks] == [0] * 12
    lines = (kb.out / ".kb-distill" / "captured.jsonl").read_text().splitlines()
    assert sorted(len(set(json.loads(line)["content"].split())) for line in lines) == [1] * 12


@pytest.mark.parametrize("command", ["capture", "context"])
def test_hooks_import_nothing_heavy(shop, command):
    arguments = [sys.executable, "-X", "importtime", PROGRAM, command, "--out", shop.out]
    given = payload(FRIDAY) if command == "capture" else json.dumps({"hook_event_name": "SessionStart"})
    imports = subprocess.run(arguments, input=given, capture_output=True, text=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "kb_distill.settings" in loaded
    assert not loaded & {"typer", "numpy", "jinja2", "yaml", "filelock", "markdown_it"}


def test_on_windows_hooks_take_turns_to_append(kb, monkeypatch):
    monkeypatch.setattr(capture, "sys", SimpleNamespace(platform="win32"))
    for prompt in (CENTS, FRIDAY):
        assert kb("capture", stdin=payload(prompt).encode()) == (0, "", "")
    kb("run")
    assert kb.texts() == [CENTS, FRIDAY]


def test_the_pipe_passes_narration_and_failures_but_no_other_output(kb):
    log = Claude().says("The index is missing.", stop="tool_use").runs("ls x", "Exit code 2\nno x").runs("ls")
    piped = invoke("filter", stdin="".join(json.dumps(line) + "\n" for line in log.lines).encode())
    assert list(map(json.loads, piped.out.splitlines())) == [log.lines[0], log.lines[2]]
