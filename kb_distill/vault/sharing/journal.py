"""The log's files: one for each machine, which only that machine appends to. Hooks import this, so it stays light."""

import os
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec

from kb_distill.errors import KbError
from kb_distill.ledger import facts
from kb_distill.ledger.database import get_meta, set_meta, transaction
from kb_distill.ledger.facts import Position
from kb_distill.records.facts import Fact
from kb_distill.text.keys import short_id
from kb_distill.vault.files import replace_text, signature
from kb_distill.workspace import Workspace

UNREAD = Position(signature=None, size=0, checksum=0)


class Reading(NamedTuple):
    facts: list[Fact]
    positions: dict[str, Position]
    whole: bool  # a file was changed other than by appending, so these are all the lines that the folder has


def signatures(workspace: Workspace) -> dict[str, str | None]:
    """A sync tool's conflict copy is one more file."""
    folder = workspace.settings.shared_folder
    names = sorted(os.listdir(folder)) if folder.is_dir() else []  # noqa: PTH208 - quicker, for hooks
    return {name: signature(folder / name) for name in names if name.endswith(".jsonl") and not name.startswith(".")}


def has_changed(workspace: Workspace) -> bool:
    return signatures(workspace) != {name: at.signature for name, at in facts.positions(workspace.db).items()}


def read_new(workspace: Workspace) -> Reading:
    before = facts.positions(workspace.db)
    now = signatures(workspace)
    changed = {name: _content(workspace, name) for name in now if now[name] != before.get(name, UNREAD).signature}
    grown = all(zlib.crc32(changed[name][: at.size]) == at.checksum for name, at in before.items() if name in changed)
    whole = not grown or not before.keys() <= now.keys()
    if whole:
        before = {}
        changed |= {name: _content(workspace, name) for name in now.keys() - changed.keys()}
    found = [fact for name, data in changed.items() for fact in _parsed(data[before.get(name, UNREAD).size :])]
    read = {
        name: Position(signature=now[name], size=len(data), checksum=zlib.crc32(data)) for name, data in changed.items()
    }
    return Reading(facts=found, positions=before | read, whole=whole)


def read_all(workspace: Workspace) -> Iterator[tuple[str, list[Fact]]]:
    for name in signatures(workspace):
        yield name, list(_parsed(_content(workspace, name)))


def _content(workspace: Workspace, name: str) -> bytes:
    """Without a last line that is still being written."""
    data = (workspace.settings.shared_folder / name).read_bytes()
    return data[: data.rfind(b"\n") + 1]


def _parsed(data: bytes) -> Iterator[Fact]:
    """Conflict markers, and a line that a kill cut short, are passed over."""
    for line in data.splitlines():
        with suppress(msgspec.DecodeError, UnicodeDecodeError, RecursionError):
            yield facts.LINE.decode(line)


def damaged(workspace: Workspace, error: Exception) -> KbError:
    return KbError(
        f"The log in {workspace.settings.shared_folder} has a line that this release cannot use ({error}): "
        "upgrade kb-distill, or put the files back as they were."
    )


def append_unsent(workspace: Workspace) -> None:
    """After a kill, the next reading finds the lines in the file, and so knows that they were sent."""
    db = workspace.db
    if not (unsent := facts.where_sent(db, sent=False)):
        return
    path = _own_file(workspace)
    positions = facts.positions(db)
    path.parent.mkdir(exist_ok=True)
    at = positions.get(path.name, UNREAD)
    data = _lines(unsent)
    with path.open("ab") as file:
        follows_on = file.tell() == at.size
        file.write(data if follows_on else b"\n" + data)
        file.flush()
        os.fsync(file.fileno())
    if follows_on:
        checksum = zlib.crc32(data, at.checksum)
        positions[path.name] = Position(signature=signature(path), size=at.size + len(data), checksum=checksum)
    with transaction(db):
        facts.save(db, unsent, sent=True)
        facts.save_positions(db, positions)


def rewrite(workspace: Workspace, name: str, kept: list[Fact]) -> None:
    """The next reading takes in the whole log again."""
    replace_text(workspace.settings.shared_folder / name, _lines(kept).decode(), newline="\n")


def _lines(written: list[Fact]) -> bytes:
    return msgspec.json.Encoder().encode_lines(written)


def _own_file(workspace: Workspace) -> Path:
    """A ledger that is copied to another machine or folder starts a file of its own."""
    import platform

    if not get_meta(workspace.db, "machine"):
        set_meta(workspace.db, "machine", int.from_bytes(os.urandom(7)))  # fits SQLite's signed 64 bits
    name = short_id("machine", get_meta(workspace.db, "machine"), platform.node(), workspace.root)
    return workspace.settings.shared_folder / f"{name}.jsonl"
