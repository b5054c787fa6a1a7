"""A notes folder, seen only through the command line, so that any release can be scored."""

import json
import subprocess
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Row = dict[str, Any]
Program = Callable[..., str]  # from the arguments to what it prints


def installed(executable: str) -> Program:
    def program(*arguments: object) -> str:
        done = subprocess.run([executable, *map(str, arguments)], stdout=subprocess.PIPE, encoding="utf-8")
        if done.returncode:
            raise SystemExit(f"`kb-distill {arguments[0]}` exited with {done.returncode}.")
        return done.stdout

    return program


def parse_rows(text: str) -> list[Row]:
    return [json.loads(line) for line in text.split("\n") if line.strip()]


def read_rows(path: Path) -> list[Row]:
    return parse_rows(path.read_text("utf-8"))


@dataclass
class Notes:
    program: Program
    folder: Path

    def __call__(self, *arguments: object) -> str:
        return self.program(*arguments, "--out", self.folder)

    def run(self, logs: Path, options: Sequence[str]) -> Row:
        return json.loads(self("run", logs, "--json", *options))

    def export(self, what: str) -> list[Row]:
        return parse_rows(self("export", what))

    def top_five(self, question: str) -> set[str]:
        return {claim["id"] for claim in json.loads(self("recall", question, "-k", 5, "--json"))}

    def brief(self, project: str | None) -> list[str]:
        """Its bullets, without markdown's escapes."""
        text = self("context", "--project", project) if project else self("context")
        return [line.replace("\\", "") for line in text.splitlines() if line.startswith("- ")]
