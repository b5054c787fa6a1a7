"""The rows that time the hooks and the other commands, each on the demo and on the largest log's notes."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
import time
import uuid
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from benchmarks import PROGRAM
from benchmarks.speed.bench import Bench
from benchmarks.speed.timing import Timer, Timing, once, row, side_by_side, times

QUESTION = "how long does the ferry scheduler keep timestamps"
COMMAND = {"tool_name": "Bash", "tool_input": {"command": "cd api && make test ONLY=timestamps"}}
ERROR = "Exit code 2\nmake: *** [test] Error 1: the ferry scheduler dropped timestamps"
HOOK_ROUNDS = 4  # times as many as other rows get, since a few milliseconds of noise would show


class Folder(NamedTuple):
    path: Path
    claims: int
    # Of one claim, which the searches ask for:
    project: str
    claim: str
    words: str


def hooks(bench: Bench) -> None:
    """What an agent waits for at each start and tool call, against starting Python."""
    python = partial(once, sys.executable, "-c", "pass")
    for work, on_small, on_large in _pairs(bench, _hooks):
        small, large, bare = side_by_side(on_small, on_large, python, rounds=HOOK_ROUNDS * bench.rounds)
        row(f"{work}, on the demo", small, times(small, bare, "`python -c pass`"))
        row(f"{work}, {_size(bench)}", large, times(large, bare, "`python -c pass`"), times(large, small, "the demo"))


def _hooks(folder: Folder) -> dict[str, Timer]:
    return {
        "`capture`": _hook(folder, "capture", "PostToolUse", **COMMAND),
        "`context`": _command(folder, "context", "--project", folder.project),
        "`hook` at a session's start": _hook(folder, "hook", "SessionStart"),
        "`hook` after a failed command": _hook(folder, "hook", "PostToolUseFailure", error=ERROR, **COMMAND),
    }


def searches(bench: Bench) -> None:
    """`recall`, and the other searches against it."""
    recalls = [_command(folder, "recall", folder.words, "--project", folder.project) for folder in _folders(bench)]
    small_recall, large_recall = side_by_side(*recalls, rounds=bench.rounds)
    row("`recall`, on the demo", small_recall)
    row(f"`recall`, {_size(bench)}", large_recall, times(large_recall, small_recall, "the demo"))
    for work, on_small, on_large in _pairs(bench, _searches):
        small, large = side_by_side(on_small, on_large, rounds=bench.rounds)
        row(f"{work}, on the demo", small, times(small, small_recall, "`recall`"))
        row(f"{work}, {_size(bench)}", large, times(large, large_recall, "`recall`"), times(large, small, "the demo"))

    recall = partial(once, PROGRAM, "recall", QUESTION, "--out", bench.notes("of-transcripts", bench.transcripts))
    in_logs, in_notes = side_by_side(partial(recall, "--logs"), recall, rounds=bench.rounds)
    row("`recall --logs`, on the transcripts", in_logs, times(in_logs, in_notes, "`recall`"))


def _searches(folder: Folder) -> dict[str, Timer]:
    """A prompt that bears on a claim costs more than one that is turned away by its words."""
    context = partial(_command, folder, "context", "--project", folder.project, "--prompt")
    prompt = f"can you check this for me? {folder.words}"
    return {
        "`context --prompt` that bears on a claim": context(prompt),
        "`context --prompt` that bears on none": context("what is the weather like in the mountains"),
        "`hook` on the first of those": _hook(folder, "hook", "UserPromptSubmit", prompt=prompt),
        "`recall --logs`": _command(folder, "recall", folder.words, "--logs", "--project", folder.project),
    }


def reports(bench: Bench) -> None:
    """`report`, `export` and `why`."""
    for work, on_small, on_large in _pairs(bench, _reports):
        small, large = side_by_side(on_small, on_large, rounds=bench.rounds)
        row(f"{work}, on the demo", small)
        row(f"{work}, {_size(bench)}", large, times(large, small, "the demo"))
    log = f"{bench.lines:,} lines"
    row(f"`export observations --format parquet`, {log}", _export(_folder(bench.large), "observations", "parquet")())


def _reports(folder: Folder) -> dict[str, Timer]:
    return {
        "`report`": _command(folder, "report"),
        "`report --html`": _command(folder, "report", "--html", folder.path.with_suffix(".html")),
        "`export claims --format csv`": _export(folder, "claims", "csv"),
        "`export claims --format parquet`": _export(folder, "claims", "parquet"),
        "`why`": _command(folder, "why", folder.claim),
    }


def init(bench: Bench) -> None:
    """`init` in a made-up home folder, empty and with the transcripts. It installs nothing."""
    empty, used = bench.scratch / "empty-home", bench.scratch / "used-home"
    empty.mkdir()
    shutil.copytree(bench.transcripts, used / ".claude" / "projects" / "shop")

    def in_home(home: Path) -> Timing:
        (home / "settings.toml").unlink(missing_ok=True)
        # This PATH hides the agents and the scheduler of the real machine.
        environment = {"HOME": home, "PATH": Path(PROGRAM).parent, "KB_DISTILL_CONFIG": home / "settings.toml"}
        return once(PROGRAM, "init", environment={name: str(path) for name, path in environment.items()})

    small, large = side_by_side(partial(in_home, empty), partial(in_home, used), rounds=bench.rounds)
    row("`init`, with no logs", small)
    row("`init`, with the transcripts", large, times(large, small, "with none"))


def pipe(bench: Bench) -> None:
    """`filter`, on the last log."""
    lines = bench.logs[-1].read_bytes()
    row(f"`filter`, {len(lines.splitlines()):,} lines", once(PROGRAM, "filter", stdin=lines))


def mcp(bench: Bench) -> None:
    """Each MCP tool's second call, since a server lives for a whole session."""
    on_small, on_large = (asyncio.run(_mcp_calls(folder)) for folder in _folders(bench))
    for tool, timing in on_large.items():
        row(f"MCP `{tool}`, {_size(bench)}", timing, times(timing, on_small[tool], "the demo"))


async def _mcp_calls(folder: Folder) -> dict[str, Timing]:
    from mcp import Client, StdioServerParameters

    calls = {
        "load_memory": {"project": folder.project},
        "recall_knowledge": {"query": folder.words, "project": folder.project},
        "open_note": {"note": str(min(folder.path.glob("[!.]*/*.md")).relative_to(folder.path))},
        "save_lesson": {"text": "Never retry a failed export, because it bills twice."},
    }
    timings = {}
    server = StdioServerParameters(command=PROGRAM, args=["mcp", "--out", str(folder.path)], env=dict(os.environ))
    async with Client(server) as client:
        for _ in range(2):
            for tool, arguments in calls.items():
                started = time.perf_counter()
                result = await client.call_tool(tool, arguments)
                timings[tool] = Timing(time.perf_counter() - started)
                if result.is_error:
                    raise SystemExit(f"`{tool}` failed: {result.content}")
    return timings


def _folders(bench: Bench) -> list[Folder]:
    return [_folder(bench.demo), _folder(bench.large)]


@cache
def _folder(path: Path) -> Folder:
    with subprocess.Popen([PROGRAM, "export", "claims", "--out", path], stdout=subprocess.PIPE) as export:
        claims = map(json.loads, export.stdout)
        active = (claim for claim in claims if claim["status"] == "active" and claim["project"])
        first = next(active)
        count = 1 + sum(1 for _ in active)
    return Folder(path, count, project=first["project"], claim=first["id"], words=first["text"])


def _size(bench: Bench) -> str:
    return f"on {_folder(bench.large).claims:,} claims"


def _pairs(bench: Bench, timers: Callable[[Folder], dict[str, Timer]]) -> list[tuple[str, Timer, Timer]]:
    small, large = map(timers, _folders(bench))
    return [(work, small[work], large[work]) for work in small]


def _command(folder: Folder, *arguments: object) -> Timer:
    return partial(once, PROGRAM, *arguments, "--out", folder.path)


def _export(folder: Folder, what: str, form: str) -> Timer:
    return _command(folder, "export", what, "--format", form)


def _hook(folder: Folder, command: str, event: str, **fields: object) -> Timer:
    def call() -> Timing:
        session = str(uuid.uuid4())  # a conversation is not given the same claim twice
        payload = {"hook_event_name": event, "session_id": session, "cwd": f"/srv/{folder.project}", **fields}
        return once(PROGRAM, command, "--out", folder.path, stdin=json.dumps(payload).encode())

    return call
