import io
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import pytest
from fake_machine import machine  # noqa: F401 - a fixture
from llm_server import llm  # noqa: F401 - a fixture
from scripted import model  # noqa: F401 - a fixture

from kb_distill.cli import main
from kb_distill.records import claims

PROGRAM = str(Path(sys.executable).with_name("kb-distill"))
MODEL_CACHE = os.environ.get("XDG_CACHE_HOME") or str(Path.home() / ".cache")


class Result(NamedTuple):
    code: int
    out: str
    err: str


def invoke(*arguments, stdin=b""):
    """The real entry point, in this process so that the models load once."""
    streams = [io.TextIOWrapper(io.BytesIO(data), "utf-8", write_through=True) for data in (stdin, b"", b"")]
    replaced = dict(zip(("stdin", "stdout", "stderr"), streams, strict=True))
    with patch.multiple(sys, argv=[PROGRAM, *map(str, arguments)], **replaced):
        try:
            main()
            code = 0
        except SystemExit as leaving:
            code = leaving.code or 0
    return Result(code, *(stream.buffer.getvalue().decode() for stream in streams[1:]))


def said(content, day=1, source="manual", project="shop", **fields):
    month, day = divmod(day - 1, 28)
    ts = f"2026-{month + 3:02}-{day + 1:02}T10:00:00Z"
    return {"ts": ts, "project": project, "source": source, "content": content, **fields}


class Kb:
    """A user, with a log and a notes folder."""

    def __init__(self, folder):
        self.folder, self.out, self.log = folder, folder / "notes", folder / "log.jsonl"

    def __call__(self, *arguments, code=0, stdin=b""):
        result = invoke(*arguments, "--out", self.out, stdin=stdin)
        assert result.code == code, result
        return result

    def spawn(self, *arguments, prefix=(), **options):
        command = [*prefix, PROGRAM, *map(str, arguments), "--out", str(self.out)]
        return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)

    def add(self, *records, log=None):
        with (log or self.log).open("a", encoding="utf-8") as file:
            file.writelines(json.dumps(record) + "\n" for record in records)

    def run(self, *records, options=(), code=0):
        self.add(*records)
        self.last = self("run", self.log, "--json", *options, code=code)
        return json.loads(self.last.out) if self.last.out else None

    def rows(self, what):
        return [json.loads(line) for line in self("export", what).out.split("\n") if line]

    def claims(self, status="active"):
        return [claim for claim in self.rows("claims") if claim["status"] == status]

    def texts(self, status="active"):
        return sorted(claim["text"] for claim in self.claims(status))

    def claim(self, words):
        (found,) = [claim for claim in self.rows("claims") if words in claim["text"]]
        return found

    def note(self, words):
        return self.out / self.claim(words)["note"]

    def files(self):
        return {str(path.relative_to(self.out)): path.read_text("utf-8") for path in sorted(self.out.rglob("*.md"))}

    def everything_stored(self):
        """All bytes under the notes folder, and what the ledger keeps compressed."""
        raw = b"".join(path.read_bytes() for path in self.out.rglob("*") if path.is_file())
        return raw.decode(errors="replace") + self("export", "observations").out

    def recall(self, *arguments):
        return [claim["text"] for claim in json.loads(self("recall", *arguments, "--json").out)]

    def settings(self, text):
        Path(os.environ["KB_DISTILL_CONFIG"]).write_text(text)


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert old in text
    path.write_text(text.replace(old, new), "utf-8")


def cut_line(path, words):
    lines = path.read_text("utf-8").split("\n")
    line = next(line for line in lines if words in line)
    lines.remove(line)
    path.write_text("\n".join(lines), "utf-8")
    return line


@pytest.fixture(autouse=True)
def own_home(tmp_path, monkeypatch):
    for name in [
        name for name in os.environ if name.startswith(("KB_DISTILL_", "OPENAI_", "XDG_", "CLAUDE_", "CODEX_"))
    ]:
        monkeypatch.delenv(name)
    (tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("XDG_CACHE_HOME", MODEL_CACHE)
    monkeypatch.setenv("KB_DISTILL_CONFIG", str(tmp_path / "config.toml"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def kb(tmp_path):
    return Kb(tmp_path)


CENTS = "Money is stored as integer cents, never as floats."
EXIF = "Photo uploads must be rotated before EXIF is stripped, or portraits come out sideways."
LIMIT = "Photo uploads are capped at 10 MB, because resizing runs out of memory."
NEW_LIMIT = "Photo uploads are capped at 50 MB."
BUCKET = "Photo uploads always go to the private bucket first, so that location data never leaks."
FRIDAY = "We never deploy on Fridays, because Saturday is the busiest day."
CURATED = ("--keep-all",)


@pytest.fixture
def shop(kb):
    """Three notes: on uploads (two claims), on money and on deploys."""
    kb.run(said(CENTS), said(EXIF, 2), said(LIMIT, 3), said(FRIDAY, 4))
    assert kb.texts() == sorted([CENTS, EXIF, LIMIT, FRIDAY])
    return kb


def many_facts(count):
    """Distinct claims on distinct subjects, for a curated log."""
    things = """invoice printer kiln ferry orchard telescope glacier violin turbine bakery harbour beehive
        satellite library tractor aquarium volcano stadium cinema pharmacy""".split()
    traits = """is inspected by;is insured with;is painted by;gets its spare parts from;is audited by;is cleaned by;
        was designed by;is leased from;is photographed by;is guarded by;is powered by;is mapped by;is funded by"""
    verbs = [trait.strip() for trait in traits.split(";")]
    return [f"The {things[n % 20]} {verbs[n // 20 % 13]} contractor K{n}x." for n in range(count)]


@pytest.fixture
def doubting(monkeypatch):
    """Nothing is certain enough for the local model, so every claim is queued."""
    monkeypatch.setattr(claims, "SIGNAL", 2)
