import sqlite3
import time
from contextlib import closing

import pytest

from kb_distill import pipeline
from kb_distill.ledger import fixes
from kb_distill.settings import load_settings
from kb_distill.workspace import open_workspace

ERROR = "Exit code 127\nbash: pytest: command not found"
FIXED = [("pytest -q", ERROR), ("uv run pytest -q", None)]
LESSON = "`pytest -q` fails in this project; `uv run pytest -q` works instead."


def work(kb, *conversations):
    """Each is a list of commands with their errors, in a Claude Code transcript of its own."""
    folder = kb.folder / "transcripts"
    folder.mkdir(exist_ok=True)
    for calls in conversations:
        number = len(list(folder.iterdir())) + 1
        for turn, (command, error) in enumerate(calls):
            call = f"t{number}-{turn}"
            use = {"type": "tool_use", "id": call, "name": "Bash", "input": {"command": command}}
            result = {"type": "tool_result", "tool_use_id": call, "content": error or "ok", "is_error": bool(error)}
            for second, (role, block) in enumerate([("assistant", use), ("user", result)]):
                line = {
                    "type": role,
                    "uuid": f"{call}-{role}",
                    "parentUuid": None,
                    "sessionId": f"s{number}",
                    "cwd": "/code/shop",
                    "timestamp": f"2026-04-{number:02}T09:{turn:02}:0{second}Z",
                    "message": {"role": role, "content": [block]},
                }
                kb.add(line, log=folder / f"s{number}.jsonl")
    kb("run", folder)


def known_fix(kb, command, error, project="shop"):
    with closing(sqlite3.connect(kb.out / ".kb-distill/ledger.db")) as db:
        return fixes.known_fix(db, project, command, error)


def test_the_third_conversation_makes_a_lesson_that_a_hook_can_look_up(kb):
    work(kb, FIXED * 2, FIXED)
    assert kb.texts() == []
    work(kb, [("cd /code/shop && pytest -q 2>&1", ERROR), FIXED[1]])
    (lesson,) = kb.claims()
    assert (lesson["text"], lesson["kind"], lesson["conversations"]) == (LESSON, "lesson", 3)
    assert {"pytest -q", "bash: pytest: command not found", "uv run pytest -q"} == {q["text"] for q in lesson["quotes"]}
    assert LESSON in kb.note("pytest").read_text()
    assert known_fix(kb, "pytest -q | tail -5", ERROR) == (lesson["id"], LESSON)
    assert known_fix(kb, "pytest -q", "FAILED tests/test_cart.py::test_total - assert 3 == 4") is None
    assert known_fix(kb, "pytest -q", ERROR, project="blog") is None


@pytest.mark.parametrize(
    "conversations",
    [
        [[("pytest -q", ERROR), ("pytest -q", None)]] * 3,
        [[("pytest -q", ERROR), ("pytest -q && make docs", None)]] * 3,
        [FIXED, [FIXED[0], ("python -m pytest -q", None)], FIXED],
        [
            [("pytest -q", error), FIXED[1]]
            for error in (ERROR, "Exit code 1\n2 tests failed", "Exit code 2\ndisk full")
        ],
        [FIXED, FIXED, [("pytest -q", None)], FIXED],
    ],
    ids=["retry", "retry and more", "other fixes", "other errors", "sometimes works"],
)
def test_what_is_no_lesson(kb, conversations):
    work(kb, *conversations)
    assert kb.texts() == []


@pytest.mark.parametrize("later", [[("pytest -q", None)], [FIXED[0], ("poetry run pytest -q", None)]])
def test_a_lesson_is_retired_when_it_stops_being_true_and_can_return(kb, later):
    work(kb, FIXED, FIXED, FIXED)
    work(kb, later)
    assert kb.texts() == []
    assert known_fix(kb, "pytest -q", ERROR) is None
    work(kb, FIXED, FIXED, FIXED)
    assert kb.texts() == [LESSON]


def test_a_lesson_expires(kb):
    work(kb, FIXED, FIXED, FIXED)
    with open_workspace(load_settings(out=str(kb.out))) as workspace:
        workspace.clock = lambda: time.time() + fixes.LIFETIME + 1
        pipeline.local_pass(workspace)
    assert kb.texts() == []


def test_a_deleted_lesson_stays_deleted(kb):
    work(kb, FIXED, FIXED, FIXED)
    kb("review", "--reject", kb.claim("pytest")["id"])
    work(kb, FIXED, FIXED, FIXED)
    assert (kb.texts(), kb.texts("rejected")) == ([], [LESSON])


@pytest.mark.parametrize("times", [1, 3])
def test_forgetting_covers_the_fix(kb, times):
    work(kb, *[FIXED] * times)
    kb("forget", "uv run pytest", "--yes")
    assert "run pytest" not in kb.everything_stored()


def test_no_cut_is_advised_that_would_hide_a_failure_or_save_nothing(kb):
    work(kb, [("make lint", None)] * 12)
    kb.run(*({"id": str(n), "tool": "Bash", "command": "make docs", "content": "x"} for n in range(12)))
    assert "[cut]" not in kb("report").out
