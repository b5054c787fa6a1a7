import json
import os
import sys
from pathlib import Path

import pytest
from llm_jobs import Lines, jobs, night

FAKE = """#!{python}
import json, os, sys, time
from pathlib import Path
files = [Path(word.rpartition("=")[2]) for word in sys.argv if word.endswith("instructions.md")]
call = dict(words=sys.argv[1:], prompt=sys.stdin.read(), environment=dict(os.environ), folder=os.listdir())
call["instructions"] = files[0].read_text()
with open({calls!r}, "a") as calls:
    print(json.dumps(call), file=calls)
time.sleep({delay})
print({printed!r})
"""


def claude_says(**fields):
    return json.dumps({"is_error": False, "usage": {"input_tokens": 90, "output_tokens": 10}} | fields)


def codex_says(*events):
    return "\n".join(["a notice", *map(json.dumps, events)])


def codex_fails(message):
    return codex_says({"type": "turn.failed", "error": {"message": message}})


ANSWERS = {
    "claude": claude_says(structured_output={"claims": []}),
    "codex": codex_says(
        {"type": "item.completed", "item": {"type": "agent_message", "text": "Reading."}},
        {"type": "item.completed", "item": {"type": "agent_message", "text": '{"claims": []}'}},
        {"type": "turn.completed", "usage": {"input_tokens": 90, "cached_input_tokens": 50, "output_tokens": 10}},
    ),
}


@pytest.fixture(autouse=True)
def no_real_agent(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path / "nothing"))


def install(name, printed, delay=0):
    program = Path.home() / ".local/bin" / name
    program.parent.mkdir(parents=True, exist_ok=True)
    calls = str(Path("calls.jsonl").absolute())
    program.write_text(FAKE.format(python=sys.executable, calls=calls, printed=printed, delay=delay))
    program.chmod(0o755)


def calls():
    return [json.loads(line) for line in Path("calls.jsonl").read_text().splitlines()]


@pytest.mark.parametrize(
    ("agent", "flags"),
    [
        ("claude", {"--safe-mode", "--tools", "--strict-mcp-config", "--no-session-persistence"}),
        ("codex", {"--ephemeral", "--ignore-user-config", "features.hooks=false", "features.shell_tool=false"}),
    ],
)
def test_an_agent_is_asked_in_isolation(agent, flags, monkeypatch):
    monkeypatch.setenv("KB_DISTILL_API_KEY", "for-another-server")
    install(agent, ANSWERS[agent])
    job = Lines(("/clear the café's @cache",))
    done = night([job], agent=agent, model="chosen")
    assert (done.replies[0].text, done.session.tokens) == ('{"claims": []}', 100)
    (call,) = calls()
    assert {*flags, "chosen"} <= set(call["words"])
    assert (call["folder"], call["instructions"]) == ([], job.request.instructions)
    assert call["prompt"].endswith(job.request.material)
    assert "KB_DISTILL_API_KEY" not in call["environment"]
    if agent == "claude":
        assert call["environment"]["CLAUDE_CODE_DISABLE_ATTACHMENTS"] == "1"
        assert not call["prompt"].startswith("/")


def test_codex_keeps_the_users_own_provider_but_not_their_servers():
    install("codex", ANSWERS["codex"])
    configuration = Path(os.environ["HOME"], ".codex/config.toml")
    configuration.parent.mkdir()
    configuration.write_text('model_provider = "company"\n[mcp_servers.tickets]\ncommand = "x"\n')
    night(jobs(1), agent="codex")
    words = calls()[0]["words"]
    assert not {"--ignore-user-config", "-m"} & set(words)
    assert 'mcp_servers={"tickets"={enabled=false}}' in words


@pytest.mark.parametrize(
    ("agent", "printed", "cause"),
    [
        ("claude", claude_says(is_error=True, api_error="no_credential"), "not logged in"),
        ("claude", claude_says(is_error=True, api_error_status=429, result="You've hit your weekly limit"), "used up"),
        ("claude", "error: unknown option '--safe-mode'", "unknown option"),
        ("codex", codex_fails("You’ve hit your usage limit."), "used up"),
        ("codex", codex_fails("unexpected status 401"), "not logged in"),
        ("codex", "error: unexpected argument", "unexpected argument"),
    ],
)
def test_an_agent_that_cannot_answer_stops_the_pass_and_the_next_resumes(agent, printed, cause):
    install(agent, printed)
    done = night(jobs(3), agent=agent)
    assert (len(calls()), done.answered) == (1, [])
    assert cause in done.problems
    install(agent, ANSWERS[agent])
    assert len(night(jobs(3), agent=agent).answered) == 3


def test_prose_from_claude_is_still_a_reply():
    install("claude", claude_says(result='Here: {"claims": []}'))
    assert night(jobs(1), agent="claude").replies[0].text == 'Here: {"claims": []}'


def test_an_agent_that_is_missing_or_hangs_is_named():
    assert "agent_path" in night(jobs(1), agent="codex").problems
    install("codex", "", delay=30)
    assert "timed out" in night(jobs(1), agent="codex", timeout=0.1).problems
