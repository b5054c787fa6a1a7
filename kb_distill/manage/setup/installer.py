"""Makes and takes back additions to other programs' files.

The journal lists only what we added. It holds no copy of those files, which may contain a login.
"""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from textwrap import indent

import msgspec
from msgspec import Struct

from kb_distill.errors import KbError
from kb_distill.manage.setup import system
from kb_distill.manage.setup.additions import CRONTAB, Addition, Unit
from kb_distill.settings import user_folder

# AttributeError and TypeError: a file that parses, but holds some other shape than its agent's.
TROUBLE = (KbError, OSError, ValueError, AttributeError, TypeError, RecursionError)


class Journal(Struct):
    additions: list[Addition] = []
    new_files: list[str] = []
    new_folders: list[str] = []


class Installer:
    def __init__(self, tell: Callable[[str], None]) -> None:
        self.tell = tell
        self.problems: list[str] = []
        self.file = user_folder("XDG_STATE_HOME", ".local/state") / "setup.json"
        try:
            self.journal = msgspec.json.decode(self.file.read_bytes(), type=Journal)
        except FileNotFoundError:
            self.journal = Journal()
        except ValueError:
            raise KbError(f"{self.file}, the list of what `init --apply` added, is damaged: delete it.") from None

    def bring_to(self, wanted: list[Addition]) -> None:
        """Afterwards, what we have added is `wanted` and nothing else. A file with trouble is left as it is."""
        staying = [addition.path for addition in wanted]
        leaving = [addition.path for addition in reversed(self.journal.additions) if addition.path not in staying]
        for path in dict.fromkeys(leaving + staying):
            try:
                self._change(path, [addition for addition in wanted if addition.path == path])
            except TROUBLE as error:
                self.problems.append(f"Cannot finish with {path}: {error}.")
        for folder in sorted(self.journal.new_folders, reverse=True):
            with suppress(OSError):  # it is in use
                Path(folder).rmdir()
                self.journal.new_folders.remove(folder)
        self._save()

    def _change(self, path: str, wanted: list[Addition]) -> None:
        before = system.read(path)
        text = before or ""
        outdated = [each for each in self.journal.additions if each.path == path and each not in wanted]
        for addition in reversed(outdated):
            text = addition.take_out(text)
        added = []
        for addition in wanted:
            extended = addition.add(text)
            if extended != text:
                added.append(addition)
            text = extended
        self._enter(path, added, is_new=before is None)  # first, so that a kill leaves nothing that undo would miss
        for unit in _units(outdated):
            self._stop(unit)
        if text != (before or ""):
            self._write(path, text)
            self._show("Took out of", path, outdated)
            self._show("Added to", path, added)
        elif wanted:
            self.tell(f"Already in place: {path}\n")
        self.journal.additions = [each for each in self.journal.additions if each not in outdated]
        if not wanted and path in self.journal.new_files:
            self.journal.new_files.remove(path)
        for unit in _units(added):
            self._start(unit)

    def _enter(self, path: str, added: list[Addition], is_new: bool) -> None:
        journal = self.journal
        journal.additions += [addition for addition in added if addition not in journal.additions]
        if added and is_new and path not in journal.new_files:
            journal.new_files.append(path)
        if added and path != CRONTAB:
            journal.new_folders += [str(folder) for folder in Path(path).parents if not folder.exists()]
        self._save()

    def _write(self, path: str, text: str) -> None:
        if not text and path in self.journal.new_files:
            system.delete(path)
        else:
            system.write(path, text)

    def _start(self, unit: Unit) -> None:
        try:
            for words in unit.start:
                system.command(*words)
                self.tell(f"Ran: {' '.join(words)}\n")
        except KbError:
            self._change(unit.path, [])  # or the next try would take it for installed
            raise

    def _stop(self, unit: Unit) -> None:
        for words in unit.stop:
            with suppress(KbError):  # it was not running; and without its file it cannot start again
                system.command(*words)
                self.tell(f"Ran: {' '.join(words)}\n")

    def _show(self, verb: str, path: str, additions: list[Addition]) -> None:
        if shown := "\n".join(addition.shown() for addition in additions if addition.shown()):
            self.tell(f"{verb} {path}:\n{indent(shown, '    ')}\n")

    def _save(self) -> None:
        if self.journal.additions:
            system.write(str(self.file), msgspec.json.encode(self.journal).decode())
        else:
            self.file.unlink(missing_ok=True)


def _units(additions: list[Addition]) -> list[Unit]:
    return [addition for addition in additions if isinstance(addition, Unit)]
