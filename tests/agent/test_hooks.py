import json
import random
import subprocess

import pytest
from conftest import CURATED, EXIF, FRIDAY, said

from tests.subjects.test_fixes import ERROR, FIXED, LESSON, work

from .sessions import added, bullets, payload, transcript

PROMPT = "why do portrait photos come out sideways after upload?"
LOCKED = "`make seed` fails with `database is locked by another writer` while the dev server runs, so stop it first."


def test_a_prompt_gets_what_bears_on_it_and_usually_nothing(shop):
    lines = bullets(shop("context", "--prompt", PROMPT).out)
    assert EXIF in lines[0]
    assert len(lines) <= 3
    for prompt in ("yes", "", "--", "rename the settings page and fix its header", "how do I pair the speaker?"):
        assert shop("context", "--prompt", prompt) == (0, "", "")


def test_the_prompt_hook_does_not_repeat_the_conversation_until_it_is_compacted(shop):
    first = added(shop, "UserPromptSubmit", prompt=PROMPT)
    assert EXIF in first
    path = transcript(shop, "now", 1, "hello", brief=first)
    assert added(shop, "UserPromptSubmit", prompt=PROMPT, transcript_path=str(path)) == ""
    path.write_text(path.read_text() + '{"type":"system","subtype":"compact_boundary"}\n')
    assert added(shop, "UserPromptSubmit", prompt=PROMPT, transcript_path=str(path)) == first


def test_a_hooks_echo_is_no_evidence(shop):
    told, before = added(shop, "UserPromptSubmit", prompt=PROMPT), shop.rows("claims")
    shop("run", transcript(shop, "now", 1, f"{told}\ngo on", "Done.", brief=told, cwd="shop"))
    assert shop.rows("claims") == before


def test_context_leaves_standard_input_to_the_script_that_calls_it(shop):
    with shop.spawn("context", prefix=("sh", "-c", '"$@"; cat', "sh"), stdin=subprocess.PIPE) as process:
        out, _ = process.communicate("next project\n")
    assert FRIDAY in out
    assert out.endswith("next project\n")


@pytest.mark.parametrize(("command", "sent"), [("context", ""), ("hook", payload("UserPromptSubmit", prompt=PROMPT))])
def test_an_input_that_is_never_closed_holds_nothing_up(shop, command, sent):
    with shop.spawn(command, stdin=subprocess.PIPE) as process:
        process.stdin.buffer.write(sent or b"")
        process.stdin.flush()
        assert process.wait(60) == 0
        assert EXIF in process.stdout.read()


def test_half_a_character_does_not_lose_the_prompt(shop):
    assert EXIF in added(shop, "UserPromptSubmit", prompt=f"\ud83d {PROMPT}")


def test_a_failure_gets_the_lesson_that_quotes_its_error(kb):
    kb.run(said(LOCKED, type="lesson"), options=CURATED)
    error = "Error: database is locked by another writer (5)"

    def after(command, event="PostToolUseFailure", **fields):
        return added(kb, event, tool_name="Bash", tool_input={"command": command}, **fields)

    assert "stop it first" in after("./manage.py load", error=f"Exit code 1\n{error}")
    assert "stop it first" in after("make seed", "PostToolUse", tool_response=error)
    assert after("cat old.log", "PostToolUse", tool_response=error) == ""
    assert after("make seed", "PostToolUse", tool_response={"stdout": error, "stderr": ""}) == ""
    assert after("make seed", error="Exit code 2\nNo rule to make target") == ""
    assert after("make seed", error=error, is_interrupt=True) == ""


def test_a_failure_gets_the_fix_that_was_learnt_for_its_command(kb):
    work(kb, FIXED, FIXED, FIXED)
    failed = {"tool_input": {"command": "pytest -q 2>&1"}, "error": ERROR}
    assert LESSON in added(kb, "PostToolUseFailure", cwd="/code/shop", **failed)
    assert added(kb, "PostToolUseFailure", cwd="/code/shop", **failed | {"error": "Exit code 1\n2 failed"}) == ""


def test_the_hook_never_fails(shop):
    chance = random.Random(4)
    odd = [None, 7, [], {}, "", "\0", "/no/such/place", {"command": 3}, {"command": "ls"}]
    fields = ["cwd", "prompt", "session_id", "transcript_path", "tool_input", "tool_response", "error"]
    events = ["UserPromptSubmit", "PostToolUse", "PostToolUseFailure", "Stop", None, []]
    inputs = [b"", b"[]", b'{"hook_event_name":', b"\xff\xfe"]
    inputs += [payload(chance.choice(events), **{name: chance.choice(odd) for name in fields}) for _ in range(40)]
    for stdin in inputs:
        assert shop("hook", stdin=stdin).out == ""
    assert shop("hook", "--unknown").out == ""
    shop.settings("not toml")
    assert shop("hook", stdin=payload("UserPromptSubmit", prompt=PROMPT)).out == ""


def test_the_hook_can_give_the_brief_too(shop):
    reply = json.loads(shop("hook", stdin=payload("SessionStart")).out)
    assert reply["hookSpecificOutput"]["additionalContext"] == shop("context").out
