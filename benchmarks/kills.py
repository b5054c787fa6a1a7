"""Kills runs at seeded moments, and checks that the next run ends where an undisturbed one does.

python -m benchmarks.kills [COUNT]
"""

import random
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks import logs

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
sys.addaudithook(lambda event, arguments: event in ("os.rename", "os.remove", "shutil.copymode") and step())
atexit.register(lambda: print(steps[0]))
main()
"""
PROGRAM = str(Path(sys.executable).with_name("kb-distill"))


def _run(log: Path, out: Path, fatal_step: int = 0) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-c", KILLABLE, str(fatal_step), "run", str(log), "--quiet", "--out", str(out)]
    return subprocess.run(command, capture_output=True, text=True, check=not fatal_step)


def outcome(out: Path) -> list[object]:
    exports = [subprocess.check_output([PROGRAM, "export", what, "--out", out]) for what in ("claims", "observations")]
    return [*exports, {path.relative_to(out): path.read_bytes() for path in out.rglob("*.md")}]


def divergent_seeds(scratch: Path, seeds: Iterable[int]) -> list[int]:
    """The run that is killed is a second night, with the user's edits to read back and notes to change."""
    log, start = logs.write(scratch / "log.jsonl", logs.records(100, 0, signal=0.2)), scratch / "start"
    _run(log, start)
    first, second, *_ = sorted(start.glob("*/*.md"))
    first.write_text(first.read_text() + "\n- A bullet of my own.\n\nAnd a paragraph.\n")
    second.unlink()
    logs.write(log, logs.records(100, 1, signal=0.2))
    steps = int(_run(log, shutil.copytree(start, scratch / "undisturbed")).stdout)
    expected = outcome(scratch / "undisturbed")

    def diverges(seed: int) -> bool:
        out = shutil.copytree(start, scratch / str(seed))
        killed = _run(log, out, random.Random(seed).randint(1, steps))
        _run(log, out)
        return killed.returncode != -9 or outcome(out) != expected

    with ThreadPoolExecutor(2) as pool:
        return [seed for seed, diverged in zip(seeds, pool.map(diverges, seeds), strict=True) if diverged]


if __name__ == "__main__":
    count = int(sys.argv[1]) if sys.argv[1:] else 200
    with tempfile.TemporaryDirectory() as folder:
        failed = divergent_seeds(Path(folder), range(count))
    print(f"{count - len(failed)} of {count} killed runs ended as an undisturbed one does", *failed)
    sys.exit(bool(failed))
