"""An open notes folder: its settings, its ledger, its locks, and the trouble met so far."""

import os
import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from pathlib import Path

from kb_distill.errors import BusyError, KbError, UsageError
from kb_distill.ledger.database import LEDGER_NAME, Ledger, copy_ledger, open_ledger
from kb_distill.ledger.folder import make_folder
from kb_distill.settings import Settings, user_folder
from kb_distill.text.keys import digest

WRITE_WAIT = 120  # seconds


class Progress:
    """Where a run says how far it is. This one shows nothing."""

    def start(self, phase: str) -> None:
        pass

    def advance(self, done: int) -> None:
        pass


class Workspace:
    def __init__(
        self, settings: Settings, db: Ledger, rehearsal: bool = False, clock: Callable[[], float] = time.time
    ) -> None:
        self.settings = settings
        self.root = settings.folder
        self.db = db
        self.clock = clock
        self.opened_at = clock()
        self.progress = Progress()
        self.rehearsal = rehearsal  # a dry run: the ledger is a copy, and no file is written
        self.problems: list[str] = []  # left for the next run: exit code 1
        self.warnings: list[str] = []
        self.held: set[str] = set()  # notes that must not be written now
        self.written: dict[str, str] = {}  # path: "new" or "updated"
        self.left_notes: dict[str, str] = {}  # claim id: why it left its note on being judged again
        self.refused_drafts = 0

    def problem(self, message: str) -> None:
        if message not in self.problems:
            self.problems.append(message)


def has_ledger(settings: Settings) -> bool:
    """Or it can be made from the folder alone, as in a fresh clone."""
    return (settings.private_folder / LEDGER_NAME).exists() or settings.shared_folder.is_dir()


@contextmanager
def open_workspace(settings: Settings, create: bool = False) -> Iterator[Workspace]:
    ledger = settings.private_folder / LEDGER_NAME
    if not ledger.exists():
        _refuse_if_unmounted(settings.folder)
        if not (create or has_ledger(settings)):
            raise UsageError(f"There is no ledger in {settings.folder} yet: start with `kb-distill run`.")
        make_folder(settings)
        _remember_mount(settings.folder)
        ledger.touch(mode=0o600)
    with open_ledger(ledger) as db:
        yield Workspace(settings, db)


@contextmanager
def rehearse(settings: Settings) -> Iterator[Workspace]:
    from tempfile import TemporaryDirectory

    with TemporaryDirectory(prefix="kb-distill-") as scratch:
        if (ledger := settings.private_folder / LEDGER_NAME).exists():
            with closing(sqlite3.connect(ledger)) as db:  # as it is: only the copy is migrated
                copy_ledger(db, Path(scratch, LEDGER_NAME))
        with open_ledger(Path(scratch, LEDGER_NAME)) as db:
            yield Workspace(settings, db, rehearsal=True)


@contextmanager
def only_run(settings: Settings) -> Iterator[None]:
    """Held from the start of a run to its end."""
    if not settings.private_folder.exists():
        _refuse_if_unmounted(settings.folder)
    make_folder(settings)
    with _locked(settings, "run.lock", 0):
        yield


@contextmanager
def only_writer(workspace: Workspace, wait: float = WRITE_WAIT) -> Iterator[None]:
    """Held while claims or notes change, but not while a run reads logs or waits on an LLM."""
    with nullcontext() if workspace.rehearsal else _locked(workspace.settings, "write.lock", wait):
        yield


@contextmanager
def _locked(settings: Settings, name: str, wait: float) -> Iterator[None]:
    from filelock import FileLock, Timeout

    lock = FileLock(settings.private_folder / name, timeout=wait)
    try:
        lock.acquire()
    except Timeout:
        raise BusyError(f"Another run holds {settings.folder}; try again when it ends.") from None
    try:
        yield
    finally:
        lock.release()


def _mount_point(folder: Path) -> Path:
    paths = (folder.resolve(), *folder.resolve().parents)
    return next(filter(os.path.ismount, paths), paths[-1])  # Path.is_mount raises on Windows before Python 3.12


def _mount_record(folder: Path) -> Path:
    return user_folder("XDG_STATE_HOME", ".local/state") / "mounts" / f"{digest(folder):x}"


def _remember_mount(folder: Path) -> None:
    """The ledger vanishes with its disk, so only a record kept elsewhere can tell that from a fresh start."""
    mount = _mount_point(folder)
    if mount != mount.parent:
        with suppress(OSError):  # an account with no writable home can still keep notes
            _mount_record(folder).parent.mkdir(parents=True, exist_ok=True)
            _mount_record(folder).write_bytes(bytes(mount))


def _refuse_if_unmounted(folder: Path) -> None:
    record = _mount_record(folder)
    if record.exists() and not os.path.ismount(mount := os.fsdecode(record.read_bytes())):
        raise KbError(f"{folder} is on {mount}, which is not mounted: mount it, or delete {record} to start afresh.")
