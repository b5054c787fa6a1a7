"""A home folder whose PATH holds only stand-ins, so that no test meets a real scheduler or agent."""

import os
import sys
from pathlib import Path

import pytest

CRONTAB = """
table = Path.home().parent / "crontab.txt"
if sys.argv[1] == "-l":
    sys.stdout.write(table.read_text()) if table.exists() else sys.exit("no crontab for you")
elif sys.argv[1] == "-r":
    table.unlink()
else:
    table.write_text(sys.stdin.read())
"""


class Machine:
    def __init__(self, folder):
        self.home, self.programs = folder / "home", folder / "bin"
        self.crontab, self.log = folder / "crontab.txt", folder / "commands.txt"
        self.programs.mkdir()
        self.log.touch()

    def install(self, name, body=""):
        logging = f"print({name!r}, *sys.argv[1:], file=open({str(self.log)!r}, 'a'))"
        program = self.programs / name
        program.write_text(f"#!{sys.executable} -S\nimport sys\nfrom pathlib import Path\n{logging}\n{body}")
        program.chmod(0o755)

    def write(self, name, text):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        return path

    def snapshot(self):
        """Everything in the home folder but our own state."""
        paths = [path for path in self.home.rglob("*") if ".local" not in path.parts]
        return {path: path.is_file() and (path.read_bytes(), path.stat().st_mode) for path in paths}

    @staticmethod
    def settings():
        return Path(os.environ["KB_DISTILL_CONFIG"]).read_text()


@pytest.fixture
def machine(tmp_path, monkeypatch):
    made = Machine(tmp_path)
    monkeypatch.setenv("PATH", str(made.programs))
    for name in ("COPILOT_HOME", "ENGRAM_DATA_DIR", "GEMINI_CLI_HOME", "OLLAMA_HOST", "OPENCODE_DB"):
        monkeypatch.delenv(name, raising=False)
    return made
