"""Results go to standard output, and trouble to standard error. No log's text reaches a terminal as a control code."""

import os
import sys
from collections.abc import Iterable

import msgspec

from kb_distill.text.controls import printable


def show(text: str) -> None:
    sys.stdout.buffer.write(printable(text).encode(errors="replace"))
    sys.stdout.flush()


def show_json(values: Iterable[object]) -> None:
    sys.stdout.buffer.writelines(msgspec.json.encode(value) + b"\n" for value in values)
    sys.stdout.flush()


def warn(message: str) -> None:
    print(f"kb-distill: {printable(message)}", file=sys.stderr)


def sentence(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}." if error.filename else f"{error.strerror}."
    return str(error)


def finish(warnings: list[str], problems: list[str]) -> None:
    for message in warnings + problems:
        warn(message)
    if problems:
        sys.exit(1)


def in_terminal() -> bool:
    """Whether somebody is there to answer a question."""
    return sys.stdin.isatty() and sys.stdout.isatty()


def abandon_stdout() -> None:
    """The pipe's reader has gone, so the flush at exit would fail again."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
