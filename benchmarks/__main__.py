"""Times each feature through each interface, and prints a markdown table."""

import argparse
import asyncio
import json
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from benchmarks import logs
from benchmarks.kills import PROGRAM
from benchmarks.timing import ENVIRONMENT, Timing, once, row, side_by_side

SMALL, NIGHT = 2_718, 500
REFERENCE = (sys.executable, "-m", "benchmarks.reference")
QUERY = "how long are the records kept"
LINES_A_TRANSCRIPT = 2_000
LLM_DELAY = 2  # seconds


class Benchmark:
    def __init__(self, scratch: Path, options: argparse.Namespace) -> None:
        self.scratch, self.options = scratch, options
        self.demo = scratch / "demo"
        once(PROGRAM, "demo", "--out", self.demo)

    def log(self, lines: int, seed: int = 0) -> Path:
        path = self.scratch / f"{lines}-{seed}.jsonl"
        generator = [self.options.generator] if self.options.generator else [sys.executable, "-m", "benchmarks.logs"]
        if not path.exists():
            with path.open("wb") as file:
                subprocess.run([*generator, str(lines), str(seed)], stdout=file, check=True)
        return path

    def run(self, log: Path, out: str) -> Timing:
        shutil.rmtree(self.scratch / out, ignore_errors=True)
        return once(PROGRAM, "run", log, "-q", "--out", self.scratch / out)

    def first_runs(self) -> None:
        for lines, rounds in ((SMALL, 5), (10 * SMALL, 2), (100_000, 1)):
            log = self.log(lines)
            timers = partial(self.run, log, f"out-{lines}"), partial(once, *REFERENCE, "embed", log)
            self.largest, reference = side_by_side(*timers, rounds=rounds)
            row(f"first run, {lines:,} lines", self.largest, "the reference", reference)
            if self.options.bertopic and lines < 100_000:
                peer = partial(once, self.options.bertopic, *REFERENCE[1:], "bertopic", log)
                row("the same", self.largest, "BERTopic", min(peer() for _ in range(1 + (lines == SMALL))))
            if lines == SMALL:
                again = partial(once, PROGRAM, "run", log, "-q", "--out", self.scratch / f"out-{lines}")
                row("a night with nothing new", *side_by_side(again, rounds=5), "the reference", reference)

    def large_ledger(self) -> None:
        lines = self.options.lines
        log, large = self.log(lines), self.scratch / f"out-{lines}"
        if not large.exists():
            row(f"first run, {lines:,} lines", self.run(log, large.name), "100,000 lines", self.largest)
        share = (large / ".kb-distill" / "ledger.db").stat().st_size / log.stat().st_size
        print(f"| its ledger | | | {share:.2f} × the log's size |")
        nights = [self.log(NIGHT, seed) for seed in (1, 2, 3)]
        on_large = sorted(once(PROGRAM, "run", log, night, "-q", "--out", large) for night in nights)[1]
        on_empty = sorted(self.run(night, "empty") for night in nights)[1]
        row(f"a night of {NIGHT} lines on that ledger", on_large, "on an empty one", on_empty)
        for command in (("recall", QUERY), ("context",), ("report",)):
            ours, small = side_by_side(
                *(partial(once, PROGRAM, *command, "--out", out) for out in (large, self.demo)), rounds=3
            )
            row(f"`{command[0]}` on that ledger", ours, "on the demo", small)
        for tool, timing in asyncio.run(_mcp_calls(large)).items():
            row(f"MCP `{tool}` on that ledger", timing)

    def hooks(self) -> None:
        call = {"tool_name": "Bash", "tool_input": {"command": "cd api && make test API_KEY=abc123"}}
        payload = json.dumps({"hook_event_name": "PostToolUse", "cwd": "/srv/shop", **call}).encode()
        python, capture, context = side_by_side(
            partial(once, sys.executable, "-c", "pass"),
            partial(once, PROGRAM, "capture", "--out", self.scratch / "captured", stdin=payload),
            partial(once, PROGRAM, "context", "--out", self.demo),
            rounds=30,
        )
        row("`capture`", capture, "`python -c pass`", python)
        row("`context`", context, "`python -c pass`", python)
        row(f"`filter`, {10 * SMALL:,} lines", once(PROGRAM, "filter", stdin=self.log(10 * SMALL).read_bytes()))

    def slow_llm(self) -> None:
        from tests.llm_server import LlmServer

        command = partial(once, PROGRAM, "run", self.log(10 * SMALL), "-q")
        command("--out", local := self.scratch / "local")
        timings = []
        for concurrency in (8, 1):
            with LlmServer() as server:
                server.delay, ENVIRONMENT["KB_DISTILL_CONCURRENCY"] = LLM_DELAY, str(concurrency)
                out = shutil.copytree(local, self.scratch / f"llm-{concurrency}")
                timings.append(command("--out", out, *server.options))
                server.shutdown()
        row(f"{len(server.requests)} LLM calls of {LLM_DELAY} s, 8 at once", timings[0], "one at a time", timings[1])

    def transcripts(self) -> None:
        folder, size = self.scratch / "transcripts", 0
        folder.mkdir()
        while size < self.options.megabytes * 10**6:
            session = logs.records(LINES_A_TRANSCRIPT, seed := len(list(folder.iterdir())))
            size += (
                logs.write(folder / f"{seed}.jsonl", (line for r in session for line in logs.transcript_line(r)))
                .stat()
                .st_size
            )
        ours, bare = side_by_side(
            partial(self.run, folder, "out"), partial(once, *REFERENCE, "parse", folder), rounds=1
        )
        row(f"{self.options.megabytes:,} MB of transcripts", ours, "`json.loads`", bare)


async def _mcp_calls(out: Path) -> dict[str, Timing]:
    """Each tool's second call, since a server lives for a whole session."""
    import mcp  # late, since a child's peak memory is never below its parent's size

    calls = {
        "load_memory": {},
        "recall_knowledge": {"query": QUERY},
        "open_note": {"note": str(next(out.glob("*/*.md")).relative_to(out))},
        "save_lesson": {"text": "Never retry a failed export, because it bills twice."},
    }
    timings = {}
    async with mcp.Client(
        mcp.StdioServerParameters(command=PROGRAM, args=["mcp", "--out", str(out)], env=ENVIRONMENT)
    ) as client:
        for tool, arguments in [*calls.items()] * 2:
            started = time.perf_counter()
            assert not (await client.call_tool(tool, arguments)).is_error
            timings[tool] = Timing(time.perf_counter() - started)
    return timings


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("--lines", type=int, default=1_000_000, help="of the large ledger")
    parser.add_argument("--megabytes", type=int, default=1_000, help="of transcripts")
    parser.add_argument("--generator", help="another program that prints a log, given LINES and SEED")
    parser.add_argument("--bertopic", metavar="PYTHON", help="one with bertopic, msgspec and tree-sitter(-bash)")
    with tempfile.TemporaryDirectory() as scratch:
        ENVIRONMENT["KB_DISTILL_CONFIG"] = f"{scratch}/none.toml"
        benchmark = Benchmark(Path(scratch), parser.parse_args())
        print("| work | time | peak memory | ratio |\n|---|---|---|---|")
        benchmark.hooks()
        benchmark.first_runs()
        benchmark.slow_llm()
        benchmark.large_ledger()
        benchmark.transcripts()


main()
