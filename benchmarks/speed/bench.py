"""The logs and notes folders that the rows share. Each is made when a row first needs it."""

import shutil
import subprocess
import sys
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from benchmarks import PROGRAM
from benchmarks.speed.timing import Timing, once

REFERENCE = (sys.executable, "-m", "benchmarks.reference")


@dataclass
class Bench:
    """Logs are generated in child processes, because a child's peak memory is never below its parent's size."""

    scratch: Path
    lines: int  # of the largest log
    conversations: int
    rounds: int
    own_transcripts: Path | None
    own_logs: list[Path]
    generator: str | None
    bertopic: str | None

    def log(self, lines: int, seed: int = 0) -> Path:
        path = self.scratch / f"{lines}-{seed}.jsonl"
        if not path.exists():
            generator = [self.generator] if self.generator else [sys.executable, "-m", "benchmarks.logs"]
            with path.open("wb") as file:
                subprocess.run([*generator, str(lines), str(seed)], stdout=file, check=True)
        return path

    @cached_property
    def logs(self) -> list[Path]:
        """Those that are compared with the reference."""
        sizes = {min(lines, self.lines) for lines in (2_718, 27_180)}
        return self.own_logs or [self.log(lines) for lines in sorted(sizes)]

    @cached_property
    def transcripts(self) -> Path:
        if self.own_transcripts:
            return self.own_transcripts
        once(sys.executable, "-m", "benchmarks.transcripts", self.scratch / "transcripts", self.conversations)
        return self.scratch / "transcripts"

    @property
    def demo(self) -> Path:
        return self.scratch / "demo"

    def make_demo(self) -> None:
        """This also warms the caches of bytecode and models."""
        once(PROGRAM, "demo", "--out", self.demo)

    @property
    def large(self) -> Path:
        return self.notes("large", self.log(self.lines))

    def notes(self, name: str, logs: Path) -> Path:
        """The folder that an earlier row left, or else a new one."""
        if not (self.scratch / name).exists():
            self.run(name, logs)
        return self.scratch / name

    def run(self, name: str, *arguments: object) -> Timing:
        return once(PROGRAM, "run", *arguments, "--quiet", "--out", self.scratch / name)

    def first_run(self, name: str, *arguments: object) -> Timing:
        shutil.rmtree(self.scratch / name, ignore_errors=True)
        return self.run(name, *arguments)
