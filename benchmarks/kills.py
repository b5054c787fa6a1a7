"""Kills runs at seeded moments, and checks that the next run ends where an undisturbed one does.

python -m benchmarks.kills [COUNT]

Both passes take part: the LLM is the tests' server on loopback, with answers that depend only on the request.
"""

import json
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, get_args

from benchmarks import logs
from kb_distill.claims.export import claim_rows, observation_rows
from kb_distill.ledger import claims
from kb_distill.records.claims import Status
from kb_distill.settings import Settings
from kb_distill.vault.sync import open_current
from tests.llm_server import LlmServer

# A timer would nearly always strike during imports or model work, so this counts the steps that change something:
# SQL statements and file operations. It is the real run otherwise, and the kill is a real SIGKILL.
KILLABLE = """
import atexit, os, signal, sqlite3, sys
from kb_distill.cli import main
fatal, steps, connect = int(sys.argv.pop(1)), [0], sqlite3.connect
def step():
    steps[0] += 1
    if steps[0] == fatal:
        os.kill(os.getpid(), signal.SIGKILL)
def traced(*arguments, **options):
    db = connect(*arguments, **options)
    db.set_trace_callback(lambda sql: sql.startswith(("BEGIN", "COMMIT", "UPDATE notes")) and step())
    return db
sqlite3.connect = traced
def audited(event, arguments):
    if event in ("os.rename", "os.remove", "shutil.copymode") and "__pycache__" not in str(arguments[0]):
        step()
sys.addaudithook(audited)
atexit.register(lambda: print(steps[0]))
main()
"""


def answer(material: str) -> dict[str, Any]:
    return _extracted(material) if "\nConversation of " in material else _synthesized(material)


def _extracted(material: str) -> dict[str, Any]:
    """Every statement that gives a reason or a rule becomes a claim in slightly other words."""
    entries = [(int(number), json.loads(text)) for number, text in re.findall(r'(?m)^(\d+)\*? \w+: (".*")$', material)]
    lasting = [(number, text) for number, text in entries if re.search("because|never let|From now on", text)]
    drafts = [
        {"text": text.replace("We decided that the", "The"), "kind": "decision", "quotes": [{"entry": n, "text": text}]}
        for n, text in lasting
    ]
    return {"claims": drafts, "known": [], "passing": []}


def _synthesized(material: str) -> dict[str, Any]:
    """Each note gets a title and a summary from its first claim, and a large one loses its last to the queue."""
    notes, verdicts = [], []
    for section in re.split(r"(?m)^(?=Note \d|Not filed)", material)[1:]:
        listed = [(int(n), json.loads(text)) for n, text in re.findall(r'(?m)^(\d+) \([^)]*\): (".*")$', section)]
        if len(listed) > 3:
            verdicts.append({"claim": listed.pop()[0], "verdict": "trivial", "reason": "a one-off"})
        if listed:
            number, (first, text) = re.match(r"Note (\d+)", section), listed[0]
            title = " ".join(re.findall(r"[a-z]{6,}", text)[:3]).capitalize()
            note = {"note": int(number[1]) if number else 0, "title": title, "claims": [n for n, _ in listed]}
            notes.append(note | {"summary": [{"text": text, "claims": [first]}]})
    return {"verdicts": verdicts, "rewrites": [], "notes": notes}


def _run(log: Path, out: Path, options: list[str], fatal_step: int = 0) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-c", KILLABLE, str(fatal_step), "run", str(log), "--quiet", "--out", str(out)]
    return subprocess.run([*command, *options], capture_output=True, text=True, check=not fatal_step)


def _claims(out: Path) -> list[dict[str, Any]]:
    with open_current(Settings(out=str(out))) as workspace:
        return claim_rows(workspace.db, claims.with_status(workspace.db, *get_args(Status)))


def outcome(out: Path) -> list[object]:
    """The ledger, the files, and what the shared log gives to a machine that has nothing else."""
    clone = shutil.copytree(out, out.with_name(f"{out.name}-clone"), ignore=shutil.ignore_patterns(".kb-distill"))
    files = {path.relative_to(clone): path.read_bytes() for path in clone.rglob("*") if _is_published(path)}
    with open_current(Settings(out=str(out))) as workspace:
        observations = list(observation_rows(workspace.db))
    return [_claims(out), observations, files, _claims(clone)]


def _is_published(path: Path) -> bool:
    return path.is_file() and path.parent.name not in (".kb-distill", ".kb-distill-shared")


def divergent_seeds(scratch: Path, seeds: Iterable[int], options: list[str]) -> list[int]:
    """The run that is killed is a second night, with the user's edits to read back and notes to change."""
    log, start = logs.write(scratch / "log.jsonl", _night(0)), scratch / "start"
    _run(log, start, [])
    first, second, *_ = sorted(start.glob("*/*.md"))
    first.write_text(first.read_text() + "\n- A bullet of my own.\n\nAnd a paragraph.\n")
    second.unlink()
    logs.write(log, _night(1))
    steps = int(_run(log, shutil.copytree(start, scratch / "undisturbed"), options).stdout)
    expected = outcome(scratch / "undisturbed")

    def diverges(seed: int) -> bool:
        out = shutil.copytree(start, scratch / str(seed))
        killed = _run(log, out, options, random.Random(seed).randint(1, steps))
        _run(log, out, options)
        return killed.returncode != -9 or outcome(out) != expected

    with ThreadPoolExecutor(2) as pool:
        return [seed for seed, diverged in zip(seeds, pool.map(diverges, seeds), strict=True) if diverged]


def _night(seed: int) -> Iterator[dict[str, Any]]:
    for record in logs.records(100, seed, signal=0.2):
        yield from logs.transcript_line(record)


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 200
    with tempfile.TemporaryDirectory() as folder, LlmServer(answer) as server:
        failed = divergent_seeds(Path(folder), range(count), server.options)
    print(f"{count - len(failed)} of {count} killed runs ended as an undisturbed one does", *failed)
    sys.exit(bool(failed))
