import gzip
import json
import shutil
from pathlib import Path

import pytest
from agent_logs import Claude, Codex, run
from conftest import CENTS, EXIF, FRIDAY, LIMIT, NEW_LIMIT, said

from kb_distill.logs.files.read import Cursor, read_chunk

FIXTURES = Path(__file__).parents[1] / "fixtures" / "formats"


def test_a_second_run_a_copy_and_a_rotation_add_nothing(shop):
    before, claims = shop.files(), shop.rows("claims")
    assert shop.run()["read"] == 0
    copy = shutil.copy(shop.log, shop.folder / "copy.jsonl")
    rotated = shop.folder / "log.jsonl.1.gz"
    rotated.write_bytes(gzip.compress("".join(reversed(shop.log.read_text().splitlines(True))).encode()))
    report = json.loads(shop("run", copy, rotated, "--json").out)
    assert (report["read"], report["notes_written"], report["llm_calls"]) == (0, 0, 0)
    assert (shop.files(), shop.rows("claims")) == (before, claims)


def test_a_half_written_line_waits_and_a_bad_one_is_named(kb):
    line = json.dumps(said("Invoices are numbered per year."))
    kb.log.write_text(f"{json.dumps(said(CENTS))}\n{{oops\n{line[:70]}")
    report = kb.run()
    assert (report["read"], report["bad_lines"]) == (1, 1)
    assert f"{kb.log}:2" in kb.last.err
    with kb.log.open("a") as log:
        log.write(f"{line[70:]}\n" + "\n".join(json.dumps(said("ok", n, "prompt")) for n in range(1, 6)))
    report = kb.run()
    assert (report["read"], report["bad_lines"]) == (6, 0)


def test_a_memory_tools_own_prompts_and_scheduled_jobs_give_nothing(kb):
    prompts = [
        "You are a Claude-Mem, a specialized observer. Always record what was learned, never what was tried.",
        "<scheduled-task>Always post the digest to the team channel, never by mail.</scheduled-task>",
        f"<amp-mem-context>{CENTS}</amp-mem-context>",
    ]
    options = ["--model", "m", "--base-url", "http://127.0.0.1:9/v1"]
    report = kb.run(*(said(text, source="prompt") for text in prompts), options=options)
    assert (report["reasons"], report["llm_calls"]) == ({"meta": 3}, 0)


def test_unknown_lines_stay_pending_until_they_can_be_read(kb):
    logs = kb.folder / "logs"
    logs.mkdir()
    kb.add(said(CENTS), log=logs / "agent.jsonl")
    kb.add({"cpu": 3}, log=logs / "other.jsonl")
    assert "other.jsonl" in kb("run", logs).err
    kb.add({"cpu": 4}, log=logs / "other.jsonl")
    assert kb("run", logs, "--quiet") == (0, "", "")
    kb.add(*[{"v2": {"utterance": FRIDAY}, "n": n} for n in range(400)], log=logs / "agent.jsonl")
    for _ in range(2):
        trouble = kb("run", logs, code=1).err
        assert "agent.jsonl has 400 records" in trouble
        assert "v2.utterance" in trouble
    kb.settings('[fields]\ncontent = "v2.utterance"')
    assert json.loads(kb("run", logs, "--json").out)["read"] == 400
    assert kb.texts() == [CENTS, FRIDAY]


def test_half_an_emoji_and_a_nul_cost_nothing(kb):
    lines = [said(f"thanks {n}", source="prompt") for n in range(90)]
    lines[39] = said(f"{CENTS} \ud83e\u0000")
    assert kb.run(*lines)["read"] == 90
    assert kb.claim("integer cents")["status"] == "active"
    assert "\0" not in kb.note("cents").read_text("utf-8")


def test_an_edited_row_does_not_double_its_evidence(kb):
    kb.run(said(CENTS, id=1), said(f"{CENTS}\n\nRan the tests.", id=1))
    assert len(kb.claim("cents")["evidence"]) == 1


def test_a_prompt_in_both_history_and_transcript_is_one_observation(kb):
    history, transcript = kb.folder / "history.jsonl", kb.folder / "session.jsonl"
    kb.add({"display": FRIDAY, "timestamp": 1772445601000, "project": "/srv/shop", "pastedContents": {}}, log=history)
    line = {"type": "user", "uuid": "u1", "sessionId": "s1", "cwd": "/srv/shop", "timestamp": "2026-03-02T10:00:02Z"}
    kb.add({**line, "message": {"role": "user", "content": FRIDAY}}, log=transcript)
    assert json.loads(kb("run", history, transcript, "--json").out)["read"] == 1


def test_every_format_runs_end_to_end(kb):
    logs = [path for path in FIXTURES.iterdir() if path.suffix in (".json", ".jsonl")]
    report = json.loads(kb("run", *logs, "--json").out)
    assert report["read"] > len(logs)
    assert report["read"] <= sum(len(read_chunk(path, Cursor(), {}).observations) for path in logs)
    assert kb.claims()


def test_standard_input(kb):
    assert "-:2" in kb("run", "-", stdin=f'{json.dumps(said(CENTS))}\n{{"cut'.encode()).err
    assert kb.rows("observations")[0]["file"] == "-"
    assert kb.texts() == [CENTS]


def test_since_holds_for_later_runs_until_it_is_moved(kb):
    kb.run(said(CENTS, 1), said(EXIF, 20), options=["--since", "2026-03-10"])
    kb.run(said(FRIDAY, 2))
    assert kb.texts() == [EXIF]
    assert kb.run(options=["--since", "2026-01-01"])["read"] == 2


def test_the_since_flag_outlasts_the_setting_until_that_is_changed(kb):
    kb.settings('since = "2026-03-15"')
    kb.run(said(EXIF, 20), options=["--since", "2026-03-05"])
    kb.run(said(CENTS, 10), said(FRIDAY, 2))
    assert kb.texts() == [CENTS, EXIF]
    kb.settings('since = "2026-01-01"')
    assert kb.run()["read"] == 1


def test_a_date_to_come_is_unknown_and_a_number_may_be_a_date(kb):
    kb.run(said(LIMIT) | {"ts": "2091-05-01"}, said(NEW_LIMIT) | {"ts": 20260402})
    assert [row["ts"] for row in kb.rows("observations")] == [None, "2026-04-02T00:00:00Z"]
    assert NEW_LIMIT in kb.texts()


@pytest.mark.parametrize("marks", [{"type": "To-Do"}, {"type": "question"}, {"type": "task", "status": "open"}])
def test_an_open_item_is_no_knowledge(kb, marks):
    report = kb.run(said(NEW_LIMIT, **marks), said(CENTS, **marks | {"status": "done"}))
    assert (kb.texts(), report["reasons"]["open_item"]) == ([CENTS], 1)


def test_a_new_kind_of_line_in_an_agents_log_is_mentioned_once(kb):
    claude = Claude().user(CENTS).line("declined-call", why="It was refused.").line("weather", note="It rains.")
    first = run(kb, claude, Codex().line("forecast", note="More rain.").user(FRIDAY))
    assert [kind in first.err for kind in ("weather", "forecast", "declined")] == [True, True, False]
    (kb.folder / "sessions" / "custom-title.json").write_text('{"customTitle": "Money and deploys"}')
    assert run(kb, claude.line("weather", note="It snows.").says("Noted.")).err == ""
    assert kb.texts() == [CENTS, FRIDAY]


@pytest.mark.parametrize(
    "speak",
    [
        lambda log: log.user([{"type": "speech", "words": FRIDAY}]),
        lambda log: log.line("human", message={"content": FRIDAY}),
        lambda log: [log.line("utterance", words=FRIDAY) for _ in range(20)],
    ],
)
def test_messages_that_stop_being_read_fail_the_run(kb, speak):
    log = Claude().user(CENTS)
    speak(log)
    assert "s1.jsonl has" in run(kb, log, code=1).err
