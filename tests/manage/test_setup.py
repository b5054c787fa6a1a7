import os
import subprocess
from pathlib import Path

from conftest import FRIDAY, MODEL_CACHE, PROGRAM


def test_the_cron_line_that_init_prints_works_with_only_home_set(kb):
    history = kb.folder / "home" / ".codex" / "history.jsonl"
    history.parent.mkdir()
    kb.add({"session_id": "s", "ts": 1772445601, "text": FRIDAY}, log=history)
    kb.settings("# mine\nreview_limit = 10\n")
    printed = kb("init").out
    kb("init")
    stored = Path(os.environ["KB_DISTILL_CONFIG"]).read_text()
    assert "# mine" in stored
    assert stored.count("history.jsonl") == 1
    assert "[mcp_servers.kb-distill]" in printed
    line = next(line for line in printed.split("\n") if line.startswith("17 3"))
    assert PROGRAM in line
    assert MODEL_CACHE in line
    done = subprocess.run(
        ["/bin/sh", "-c", line.split(" ", 5)[5]], env={"HOME": os.environ["HOME"]}, capture_output=True
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", b"")
    assert kb.texts() == [FRIDAY]
