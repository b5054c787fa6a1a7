"""Seeded logs of any size, invented here: python -m benchmarks.logs LINES [SEED] > log.jsonl"""

import json
import random
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

START = 1_767_225_600  # 2026-01-01
LINES_A_PROJECT = 15_000
LINES_A_SESSION = 60
PARTS = """importer scheduler gateway exporter indexer uploader mailer crawler renderer planner router ledger cache
    webhook dashboard migration sandbox tokenizer thumbnailer archiver notifier resolver""".split()
AREAS = """fleet harvest booking roster parcel tariff badge studio clinic transit kiosk survey depot permit lesson
    recipe sensor ticket voucher waiver berth canopy ferry glacier hangar jetty lantern meadow nursery""".split()
THINGS = "headers rows timestamps attachments locales retries batches sockets filenames cursors leases shards".split()
FACTS = [
    "The {part} silently drops {thing} after {n} seconds, so the {other} has to send them again.",
    "We decided that the {part} keeps {thing} for {n} days, because the {other} reads them late.",
    "never let the {part} write {thing} directly, always go through the {other}",
    "To rebuild the {part}, stop the {other} first, or its {thing} are corrupted.",
    "From now on the {part} takes at most {n} {thing} a request; the {other} runs out of memory above that.",
]
PROMPTS = [
    "can you look at why the {part} is slow on {thing} today",
    "add a test for the {part} and check the {thing} in the {other}",
    "the {part} is failing again with {n} errors, have a look",
    "rename the {thing} helper in the {part} and open a PR for ticket {n}",
    "ok",
    "go on",
    "yes",
    "run the tests",
    "push it",
]
TURNS = [
    "I updated the {part} and {n} tests pass. The {other} was not touched.",
    "Done.\n\n- Renamed the {thing} helper in the {part}\n- Updated {n} callers\n\nWant me to open the PR?",
    "The {part} build is red because a runner timed out after {n} seconds. I restarted it.",
]
COMMANDS = ["git status", "rg {thing} src | head -{n}", "make test ONLY={thing}", "git commit -m 'Fix {thing} {n}'"]


def filled(chance: random.Random, templates: list[str]) -> str:
    part, other = (f"{chance.choice(AREAS)} {chance.choice(PARTS)}" for _ in range(2))
    template = chance.choice(templates)
    return template.format(part=part, other=other, thing=chance.choice(THINGS), n=chance.randint(2, 900))


def records(lines: int, seed: int = 0, signal: float = 0.02) -> Iterator[dict[str, Any]]:
    """Two thirds tool events, `signal` lasting statements, and the rest chatter."""
    chance = random.Random(seed)
    projects = 3 + lines // LINES_A_PROJECT
    for number in range(lines):
        draw = chance.random()
        session = number // LINES_A_SESSION
        if draw < signal:
            event = {"source": chance.choice(["prompt", "turn", "manual"]), "content": filled(chance, FACTS)}
        elif draw < 0.18:
            event = {"source": "prompt", "content": filled(chance, PROMPTS)}
        elif draw < 0.3:
            event = {"source": "turn", "content": filled(chance, TURNS)}
        elif draw < 0.5:
            event = {"source": "tool", "tool": "Bash", "command": filled(chance, COMMANDS), "content": "exit 0"}
        else:
            event = {
                "source": "tool",
                "tool": chance.choice(["Read", "Grep", "Edit"]),
                "content": filled(chance, ["src/{part}/{thing}.py"]),
            }
        origin = {"id": f"{seed}-{number:x}", "ts": START + seed * 10**8 + 30 * number, "session": f"s{seed}-{session}"}
        yield origin | {"project": f"project-{session % projects}"} | event


def transcript_line(record: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The record as the barest lines of a Claude Code transcript. `transcripts.py` makes lifelike ones."""
    origin = {"uuid": record["id"], "sessionId": record["session"], "cwd": f"/srv/{record['project']}"}
    origin |= {"timestamp": record["ts"], "parentUuid": None, "isSidechain": False, "version": "2.1.0"}
    if record["source"] == "tool":
        given = {"command": record["command"]} if "command" in record else {"file_path": record["content"]}
        call = {"type": "tool_use", "id": record["id"], "name": record["tool"], "input": given}
        output = "".join(f'{n:6}\tvalue = lookup("{record["id"]}", {n})\n' for n in range(100))
        result = {"type": "tool_result", "tool_use_id": record["id"], "content": output}
        yield origin | {"type": "assistant", "message": {"role": "assistant", "content": [call]}}
        yield origin | {"type": "user", "message": {"role": "user", "content": [result]}, "toolUseResult": output}
    elif record["source"] == "turn":
        yield origin | {
            "type": "assistant",
            "message": {"role": "assistant", "content": [{"type": "text", "text": record["content"]}]},
        }
    else:
        yield origin | {"type": "user", "message": {"role": "user", "content": record["content"]}}


def write(path: Path, lines: Iterator[dict[str, Any]]) -> Path:
    with path.open("a", encoding="utf-8") as log:
        log.writelines(json.dumps(line) + "\n" for line in lines)
    return path


if __name__ == "__main__":
    sys.stdout.writelines(json.dumps(record) + "\n" for record in records(*map(int, sys.argv[1:])))
