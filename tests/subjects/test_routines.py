import json
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from conftest import CURATED, said

from kb_distill.ledger import routines
from kb_distill.subjects.requests import requests

REBASE = [
    "can you rebase on main and push the branch?",
    "ok, rebase onto main, then push",
    "please rebase against main and push",
    "rebase on main and push it",
]


def talk(kb, *conversations, project="shop"):
    """Each is a prompt, or a list of them, in a Claude Code transcript of its own. Returns the run's arguments."""
    folder = kb.folder / "transcripts"
    folder.mkdir(exist_ok=True)
    for prompts in conversations:
        number = len(list(folder.iterdir())) + 1
        lines = [
            {
                "type": "user",
                "uuid": f"u{number}-{turn}",
                "parentUuid": None,
                "sessionId": f"s{number}",
                "cwd": f"/code/{project}",
                "timestamp": f"2026-04-{number:02}T09:{turn:02}:00Z",
                "message": {"role": "user", "content": prompt},
            }
            for turn, prompt in enumerate([prompts] if isinstance(prompts, str) else prompts)
        ]
        kb.add(*lines, log=folder / f"s{number}.jsonl")
    return "run", folder


def found(kb):
    with closing(sqlite3.connect(kb.out / ".kb-distill/ledger.db")) as db:
        ids = routines.typical_requests(db)
    return [claim for claim in kb.rows("claims") if claim["id"] in ids]


def test_the_third_conversation_makes_a_routine_and_a_fourth_supports_it(kb):
    kb(*talk(kb, REBASE[0], ["why is the cart empty?", REBASE[1]]))
    assert found(kb) == []
    kb(*talk(kb, REBASE[2]))
    (routine,) = found(kb)
    assert (routine["status"], routine["kind"], routine["conversations"]) == ("review", "workflow", 3)
    assert [(quote["speaker"], quote["text"]) for quote in routine["quotes"]] == [("person", t) for t in REBASE[:3]]
    kb(*talk(kb, REBASE[3]))
    assert [(claim["id"], claim["conversations"]) for claim in found(kb)] == [(routine["id"], 4)]
    assert "in 4 conversations" in kb("why", routine["id"]).out


@pytest.mark.parametrize(
    "conversations",
    [
        ["Yes, do it", "yes do it please", "Yes, do it", "ok go ahead and implement the plan"] * 2,
        ["the invoice export is slow", "the invoice export is broken", "why is the invoice export so slow?"],
        ["explain the invoice export", "add a date filter to the invoice export", "move the invoice export to cron"],
        [REBASE],
        ["squash the commits before merging", "squash the commits before you merge", "don't squash commits to merge"],
        ["deploy the api to staging", "deploy the api to production", "please deploy the api to staging"],
        ["画像の表示を速くしてください", "画像の表示に枠を付けてください", "画像の表示位置を左に寄せてください"],
    ],
    ids=["assent", "remarks", "topic", "one conversation", "opposed", "other target", "foreign topic"],
)
def test_what_is_no_routine(kb, conversations):
    kb(*talk(kb, *conversations))
    assert found(kb) == []


def test_two_routines_are_told_apart_and_lead_the_queue(kb, doubting):
    kb.run(said("Money is stored as integer cents, never as floats."))
    changelog = ["update the changelog too", "can you update the changelog?", "and update the changelog please"]
    kb(*talk(kb, *map(list, zip(REBASE, changelog, strict=False))))
    assert sorted("changelog" in claim["text"] for claim in found(kb)) == [False, True]
    queue = (kb.out / "REVIEW.md").read_text()
    assert max(queue.index(claim["id"]) for claim in found(kb)) < queue.index("integer cents")


def test_routines_leave_room_in_the_queue(kb, monkeypatch):
    monkeypatch.setattr("kb_distill.subjects.routines.MOST_QUEUED", 1)
    changelog = ["update the changelog too", "can you update the changelog?", "and update the changelog please"]
    kb(*talk(kb, *map(list, zip(REBASE, changelog, strict=False)), REBASE[3]))
    assert [claim["conversations"] for claim in found(kb) if claim["status"] == "review"] == [4]


def test_a_rejected_routine_stays_rejected_even_in_a_rebuilt_ledger(kb):
    kb(*talk(kb, *REBASE[:3]))
    kb("review", "--reject", found(kb)[0]["id"])
    run = talk(kb, REBASE[3], REBASE[0], REBASE[1])
    kb(*run)
    assert [claim["status"] for claim in found(kb)] == ["rejected"]
    for file in (kb.out / ".kb-distill").glob("ledger.db*"):
        file.unlink()
    kb(*run)
    assert [claim["status"] for claim in found(kb)] == ["rejected"]


def test_a_claim_that_states_it_is_supported_and_shown_as_broken(kb):
    rule = "Rebase on main before you push the branch."
    kb.run(said(rule, project="/code/shop"), options=CURATED)
    kb(*talk(kb, *REBASE))
    assert [(claim["text"], claim["status"]) for claim in found(kb)] == [(rule, "active")]
    assert [each["text"] for each in json.loads(kb("report", "--json").out)["broken_rules"]] == [rule]


def test_it_holds_everywhere_only_when_three_projects_share_it(kb):
    talk(kb, REBASE[0], REBASE[1], project="shop")
    kb(*talk(kb, REBASE[2], project="blog"))
    assert found(kb) == []
    kb(*talk(kb, REBASE[3], project="wiki"))
    assert [claim["scope"] for claim in found(kb)] == ["everywhere"]


def test_a_project_that_is_kept_local_lends_no_words(kb):
    kb.settings('local_projects = ["vau*"]')
    for project, text in zip(("shop", "blog", "vault"), REBASE, strict=False):
        kb(*talk(kb, text, project=project))
    assert found(kb) == []


@pytest.mark.parametrize("times", [2, 3])
def test_forgetting_leaves_no_request(kb, times):
    kb(*talk(kb, *REBASE[:times]))
    kb("forget", "rebase", "--yes")
    assert "rebase" not in kb.everything_stored().lower()


def test_a_night_that_completes_no_routine_does_not_import_hdbscan(kb):
    kb(*talk(kb, *REBASE[:3]))
    _, folder = talk(kb, [REBASE[3], "add a gift wrap option to the cart"])
    script = "import sys, kb_distill.cli as c\ntry: c.main()\nfinally: print({'hdbscan', 'sklearn'} & {*sys.modules})"
    done = subprocess.run([sys.executable, "-c", script, "run", "-q", folder, "--out", kb.out], capture_output=True)
    assert done.stdout == b"set()\n"
    assert found(kb)[0]["conversations"] == 4


@pytest.mark.parametrize(
    ("sentence", "asks"),
    [
        ("when you're done, run the linter", True),
        ("regenerate the API client", True),
        ("no emoji in commit messages", True),
        ("vor dem Commit bitte die Tests ausführen", True),
        ("lint is failing", False),
        ("does the export handle refunds?", False),
        ('"retries": 3, use = backoff', False),
        ("[WARN] please upgrade the driver before the next restart", False),
        ("/var/folders/x1/T/Shots_9/Shot 2026-04-02 at 10.12.44.png", False),
        ("looks good, go ahead", False),
    ],
)
def test_only_a_request_can_recur(sentence, asks):
    assert bool(list(requests(sentence))) is asks


def test_with_no_model_the_run_and_the_report_say_what_one_would_read(kb):
    assert "read 2 conversations" in kb(*talk(kb, *REBASE[:2])).out
    assert "read 2 conversations" in kb("report").out
    kb.settings('local_projects = ["shop"]')
    assert "An LLM would" not in kb("report").out
