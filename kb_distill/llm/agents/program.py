"""Finds an agent's CLI, and runs it once in an empty folder."""

import os
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

from kb_distill.llm.backend import TryAgainError, UnavailableError
from kb_distill.settings import ENV_PREFIX, expanded

INSTALL_FOLDERS = ("~/.local/bin", "~/.claude/local")  # the installers' own, which a scheduler's PATH lacks
STOP_WAIT = 5  # seconds


class Output(NamedTuple):
    out: str
    err: str


def find_program(name: str) -> str | None:
    folders = os.get_exec_path() + [str(expanded(folder)) for folder in INSTALL_FOLDERS]
    found = shutil.which(expanded(name), path=os.pathsep.join(folders))
    return str(Path(found).absolute()) if found else None


def require_program(name: str) -> str:
    if not (found := find_program(name)):
        raise UnavailableError(f"Cannot find {name}: install it, or set agent_path to where it is.")
    return found


def run_program(words: list[str], prompt: str, scratch: Path, variables: dict[str, str], timeout: float) -> Output:
    environment = {name: value for name, value in os.environ.items() if not name.startswith(ENV_PREFIX)}
    # An npm launcher needs `node`, which usually lies beside it.
    environment["PATH"] = os.pathsep.join([str(Path(words[0]).parent), *os.get_exec_path()])
    empty = scratch / "work"
    empty.mkdir()
    name = Path(words[0]).name
    try:
        process = subprocess.Popen(
            words,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=empty,
            env=environment | variables,
            encoding="utf-8",
            errors="replace",
        )
    except OSError as error:
        raise UnavailableError(f"Cannot run {words[0]}: {error.strerror}.") from None
    try:
        out, err = process.communicate(prompt, timeout)
    except subprocess.TimeoutExpired:
        _stop(process)
        raise TryAgainError(f"The LLM did not answer ({name}: it timed out).", tokens=None) from None
    return Output(out, err)


def _stop(process: subprocess.Popen[str]) -> None:
    process.terminate()  # a launcher passes this on to the real program, which it could not do for a kill
    try:
        process.communicate(timeout=STOP_WAIT)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
