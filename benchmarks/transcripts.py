"""Seeded Claude Code transcripts with invented words: python -m benchmarks.transcripts FOLDER COUNT

Their kinds of line, counts and lengths follow 273 public transcripts of one team (README.md names them).
"""

import json
import math
import random
import sys
import uuid
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.logs import COMMANDS, FACTS, PROMPTS, START, filled


class Spread(NamedTuple):
    """A log-normal distribution: many small values and a few very large ones."""

    median: float
    mean: float

    def draw(self, chance: random.Random) -> int:
        sigma = math.sqrt(2 * math.log(self.mean / self.median))
        return max(1, round(chance.lognormvariate(math.log(self.median), sigma)))


TURNS = Spread(4.5, 6.2)  # in a conversation
CALLS = Spread(7, 11)  # of tools, in a turn
# In characters:
PROMPT = Spread(60, 350)
NARRATION = Spread(50, 115)
CLOSING = Spread(780, 980)
THINKING = Spread(350, 900)
EDIT = Spread(550, 1_300)
OUTPUT = Spread(1_200, 4_400)
SUBAGENT_OUTPUT = Spread(2_000, 6_000)

TOOLS = {"Bash": 33, "Read": 28, "Edit": 24, "Grep": 15}  # in a hundred calls
NARRATIONS = [
    "Let me look at how the {part} handles {thing}.",
    "Now I'll update the {part} to pass the {thing} on to the {other}:",
    "The test fails on line {n}, where the {part} compares {thing}.",
    "That compiles. Next are the {n} callers in the {other}.",
    "I see, the {part} reads its {thing} before the {other} has written them.",
]
EXPLANATIONS = [
    "The {part} now checks its {thing} before it calls the {other}.",
    "\n- **{part}**: moved the handling of {thing} into one helper (line {n})",
    "\n- Added {n} test cases for {thing} in the {other}",
    "\n\n## Changes to the {part}\n\n",
    "\n\n```python\ndef load_{thing}(limit={n}):\n    return store.query('{part}')[:limit]\n```\n\n",
    "This happens because the {other} only sees {thing} that the {part} has already flushed.",
    "When the {part} starts, it lists the {thing} and hands each to the {other}.",
    "All {n} tests of the {part} pass, and the linter is clean.",
    "One option is to cache {thing} in the {part}, but the {other} would have to change too.",
    "Would you like me to do the same for the {thing} in the {other}?",
]
PASTED = ["\n2026-01-05T10:14:07Z ERROR {part}: could not read {thing} (attempt {n})", "\n  at {thing}.py:{n}"]
CODE = [
    '{n:6}\t    {thing} = lookup("{part}", limit={n})\n',
    "{n:6}\t    if not {thing}:  # the {other} fills these in\n",
    "src/{thing}.py:{n}: return self.{thing}[key]\n",
]


class Transcript:
    def __init__(self, seed: int) -> None:
        self.chance = random.Random(seed)
        self.session = self.new_id()
        self.time = START + seed * 20_000
        self.last: str | None = None
        self.lines: list[dict[str, Any]] = []
        self.code = self.text(CODE, 20_000)
        for _ in range(TURNS.draw(self.chance)):
            self.turn()

    def turn(self) -> None:
        self.lines.append({"type": "file-history-snapshot", "messageId": self.new_id(), "snapshot": self.snapshot()})
        self.line("user", message={"role": "user", "content": self.prompt()})
        for _ in range(CALLS.draw(self.chance)):
            if self.happens(0.6):
                thought = self.output(THINKING)
                self.assistant({"type": "thinking", "thinking": thought, "signature": self.chance.randbytes(280).hex()})
            if self.happens(0.39):
                self.assistant({"type": "text", "text": self.text(NARRATIONS, NARRATION.draw(self.chance))})
            self.call(self.chance.choices(list(TOOLS), list(TOOLS.values()))[0])
        closing = self.text(EXPLANATIONS, CLOSING.draw(self.chance))
        if self.happens(0.1):
            closing += f"\n\n{filled(self.chance, FACTS)}"
        self.assistant({"type": "text", "text": closing}, stop="end_turn")
        self.line("system", subtype="turn_duration", durationMs=self.chance.randint(2_000, 200_000))

    def prompt(self) -> str:
        typed = filled(self.chance, FACTS if self.happens(0.05) else PROMPTS)
        length = PROMPT.draw(self.chance)
        if length < 300:
            return typed
        return f"{typed}\n\n```\n{self.text(PASTED, length)}\n```"

    def call(self, tool: str) -> None:
        call = f"toolu_{self.chance.randbytes(12).hex()}"
        path = filled(self.chance, ["/home/dev/code/shop/src/{thing}.py"])
        given = {"file_path": path}
        if tool == "Bash":
            given = {"command": filled(self.chance, COMMANDS), "description": filled(self.chance, NARRATIONS)}
        elif tool == "Edit":
            given |= {"old_string": self.code[:200], "new_string": self.output(EDIT)}
        self.assistant({"type": "tool_use", "id": call, "name": tool, "input": given})

        self.line("progress", toolUseID=call, data={"type": "hook_progress", "hookEvent": "PostToolUse"})
        if self.happens(0.6):
            step = {"type": "user", "message": {"role": "user", "content": self.output(SUBAGENT_OUTPUT)}}
            self.line("progress", toolUseID=call, data={"type": "agent_progress", "message": step})

        failed = tool == "Bash" and self.happens(0.13)
        output = (
            filled(self.chance, ["Exit code 1\nerror: no {thing} in the {part}"]) if failed else self.output(OUTPUT)
        )
        result = {"type": "tool_result", "tool_use_id": call, "content": output, "is_error": failed}
        self.line("user", message={"role": "user", "content": [result]}, toolUseResult={"stdout": output})

    def assistant(self, block: dict[str, Any], stop: str | None = None) -> None:
        usage = {"input_tokens": 3, "cache_read_input_tokens": 48_211, "output_tokens": 90, "service_tier": "standard"}
        message = {"id": f"msg_{self.new_id()}", "type": "message", "role": "assistant", "model": "a-model"}
        message |= {"content": [block], "stop_reason": stop, "stop_sequence": None, "usage": usage}
        self.line("assistant", message=message, requestId=f"req_{self.new_id()}")

    def line(self, kind: str, **fields: Any) -> None:
        self.time += self.chance.randint(1, 12)
        line = {
            "parentUuid": self.last,
            "isSidechain": False,
            "userType": "external",
            "cwd": "/home/dev/code/shop",
            "sessionId": self.session,
            "version": "2.1.40",
            "gitBranch": "main",
            "type": kind,
            **fields,
            "uuid": self.new_id(),
            "timestamp": datetime.fromtimestamp(self.time, UTC).strftime("%Y-%m-%dT%H:%M:%S.000Z"),
        }
        self.lines.append(line)
        self.last = line["uuid"]

    def snapshot(self) -> dict[str, Any]:
        return {"trackedFileBackups": {f"src/{n}.py": {"backupFileName": self.new_id()} for n in range(8)}}

    def text(self, templates: list[str], length: int) -> str:
        text = ""
        while len(text) < length:
            text += f"{filled(self.chance, templates)} "
        return text.strip()

    def output(self, lengths: Spread) -> str:
        """Cut from one listing, since making up each line would take longer than the run that is timed."""
        length = lengths.draw(self.chance)
        return (self.code * (length // len(self.code) + 1))[:length]

    def happens(self, probability: float) -> bool:
        return self.chance.random() < probability

    def new_id(self) -> str:
        return str(uuid.UUID(bytes=self.chance.randbytes(16), version=4))


def write(folder: Path, count: int) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    for transcript in map(Transcript, range(count)):
        lines = (json.dumps(line, separators=(",", ":")) + "\n" for line in transcript.lines)
        (folder / f"{transcript.session}.jsonl").write_text("".join(lines), "utf-8")
    return folder


if __name__ == "__main__":
    write(Path(sys.argv[1]), int(sys.argv[2]))
