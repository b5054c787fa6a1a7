"""The roles and speakers that the agents' readers give."""

import json

import pytest
from agent_logs import Claude, Codex
from hypothesis import given, settings
from hypothesis import strategies as st

from kb_distill.logs.files import lines
from kb_distill.logs.files.read import Cursor, read_chunk


@pytest.fixture
def read(tmp_path):
    def observations(records):
        (log := tmp_path / "log").write_text("".join(json.dumps(record) + "\n" for record in records))
        chunk = read_chunk(log, Cursor(), {})
        assert (chunk.unknown, chunk.new_kinds) == (0, set())
        return chunk.observations

    return observations


def told(found):
    return [(o.role or o.source, o.content) for o in found if o.source != "tool" and not (o.injected or o.withdrawn)]


def failures(found):
    return [(o.command, o.content, o.fixed_by) for o in found if o.role == "failure"]


def test_text_before_a_call_is_narration(read):
    claude = Claude().user("Why so slow?").says("The index is missing.", stop=None).runs("make").says("Added it.")
    codex = Codex().user("Why so slow?").says("The index is missing.", "commentary").runs("make", "").says("Added it.")
    expected = [("prompt", "Why so slow?"), ("narration", "The index is missing."), ("turn", "Added it.")]
    assert told(read(claude.lines)) == told(read(codex.lines)) == expected


PLAN = "# Labels\n\nPrint them in batches."


def test_an_approved_plan_counts_once_and_a_refused_one_never(read):
    log = Claude().calls("ExitPlanMode", {"plan": "Print one by one."}, "The user doesn't want to proceed", failed=True)
    log.calls("ExitPlanMode", {"plan": PLAN}, "User has approved your plan.")
    footer = "If you need specific details from before exiting plan mode, read the transcript."
    log.user(f"Implement the following plan:\n\n{PLAN}\n\n{footer}")
    assert told(read(log.lines)) == told(read(log.lines[-1:])) == [("plan", PLAN)]


def test_codex_plans(read):
    item = Codex().user("Plan it").event("item_completed", item={"type": "Plan", "text": PLAN})
    assert ("plan", PLAN) not in told(read(item.lines))
    assert ("plan", PLAN) in told(read(item.user("Implement the plan.").lines))
    tagged = Codex().user("Plan it").says(f"<proposed_plan>{PLAN}</proposed_plan>").user("Implement the plan.")
    assert [role for role, _ in told(read(tagged.lines))] == ["prompt", "plan", "prompt"]
    fresh = Codex().user(f"A previous agent produced the plan below to do the task. Go on.\n\n{PLAN}")
    assert told(read(fresh.lines)) == [("plan", PLAN)]


@pytest.mark.parametrize(
    ("failed", "later", "is_fix"),
    [
        ("pytest tests", "TZ=UTC pytest tests", True),
        ("pytest -x", "uv run pytest -x", True),
        ("python seed.py", "python3 seed.py", True),
        ("cd web && npm test", "cd web && npm run test:unit", True),
        ("python seed.py", "cat seed.py", False),
        ("git push", "git status", False),
        ("make run lint", "make run test", False),
        ("make lint", "make lint", False),
        ("make fmt && make lint", "make lint 2>&1 | tail -3", False),
    ],
)
def test_a_failure_is_paired_with_a_like_command(read, failed, later, is_fix):
    log = Claude().runs(failed, "Exit code 2\ncollecting\n\x1b[31mError: no zone\x1b[0m").runs(later)
    assert failures(read(log.lines)) == [(failed, "Error: no zone", later if is_fix else None)]


@pytest.mark.parametrize(("between", "fix"), [(4, "make -B"), (5, None)])
def test_a_fix_must_work_within_five_calls(read, between, fix):
    log = Claude().runs("make", "Exit code 2\nstale").runs("make -k", "Exit code 2\nstale")
    for _ in range(between - 1):
        log.calls("Read", {"file_path": "Makefile"})
    assert failures(read(log.runs("make -B").lines))[0] == ("make", "stale", fix)


@pytest.mark.parametrize(
    ("command", "error"),
    [
        ("rm -r build", "The user doesn't want to proceed with this tool use."),
        ("rm -r build", "Permission to use Bash has been denied."),
        ("make", "[Request interrupted by user for tool use]"),
        ("make", "Exit code 130\nbuilding"),
        ("make", "<tool_use_error>Sibling tool call errored</tool_use_error>"),
        ("cd src && rg oven", "Exit code 1"),
        ("ls | grep oven", "Exit code 1"),
    ],
)
def test_what_is_no_failure(read, command, error):
    assert failures(read(Claude().runs(command, error).lines)) == []


@pytest.mark.parametrize(
    "output",
    [
        "Exit code: {}\nWall time: 1 seconds\nOutput:\nno rule",
        "Chunk ID: 1\nProcess exited with code {}\nOutput:\nno rule",
        '{{"output": "no rule", "metadata": {{"exit_code": {}}}}}',
    ],
)
def test_codex_and_hooks_give_the_same_failure(read, output):
    codex = Codex().runs("make all", output.format(2)).runs("make -C web all", output.format(0))
    hook = {"session_id": "s", "tool_name": "Bash", "hook_event_name": "PostToolUseFailure"}
    payloads = [
        hook | {"tool_input": {"command": "make all"}, "error": "Exit code 2\nno rule"},
        hook | {"tool_input": {"command": "sleep 99"}, "error": "stopped", "is_interrupt": True},
        hook | {"tool_input": {"command": "make all -n"}, "hook_event_name": "PostToolUse", "session_id": "other"},
        hook | {"tool_input": {"command": "make -C web all"}, "hook_event_name": "PostToolUse"},
    ]
    assert failures(read(codex.lines)) == failures(read(payloads)) == [("make all", "no rule", "make -C web all")]


def test_typed_answers_keep_their_question(read):
    details = {"answers": {"Which port?": "8443"}, "annotations": {"Which port?": {"notes": "443 is taken"}}}
    claude = Claude().user("Go").calls("AskUserQuestion", {}, "The user answered: …", toolUseResult=details)
    assert [(o.topic, o.content) for o in read(claude.lines)[2:]] == [
        ("Which port?", "8443"),
        ("Which port?", "443 is taken"),
    ]
    questions = [{"question": "Which port?", "answer": "8443\nuser_note: 443 is taken"}]
    codex = Codex().line("retained_context", type="verified_answer", questions=questions)
    codex.line("dynamic_tools_updated", note="Two tools were added.").line("security_risk_score", why="It is low.")
    assert [(o.source, o.topic, o.content) for o in read(codex.lines)] == [
        ("prompt", "Which port?", "8443\n443 is taken")
    ]


def test_a_queued_prompt_counts_once_and_only_if_it_was_sent(read):
    log = Claude().user("Go").queue("enqueue", content="no new tables").queue("remove")
    log.queue("enqueue", content="taken back").queue("popAll", content="taken back")
    log.queue("enqueue", content="and no views").queue("remove")
    log.line("attachment", attachment={"type": "queued_command", "prompt": "and no views"})
    log.queue("enqueue", content="then push").says("Done.").queue("dequeue").user("then push")
    assert [words for _, words in told(read(log.lines))] == [
        "Go",
        "no new tables",
        "and no views",
        "Done.",
        "then push",
    ]


@pytest.mark.parametrize(
    ("entrypoint", "turns", "is_person"),
    [("cli", 1, True), ("sdk-cli", 1, False), ("sdk-cli", 2, False), ("sdk-py", 1, False), ("sdk-ts", 2, True)],
)
def test_a_script_is_not_the_person(read, entrypoint, turns, is_person):
    log = Claude(entrypoint=entrypoint)
    for turn in range(turns):
        log.user(f"Answer in {turn + 1} lines.").says("Yes.")
    assert len(told(read(log.lines))) == (2 * turns if is_person else 0)


def test_codex_exec_is_a_script(read):
    assert told(read(Codex(source="exec").user("Answer in one line.").says("Yes.").lines)) == []


def test_a_rewind_withdraws_the_turns_that_it_left(read):
    claude = Claude().user("one").says("1")
    fork = claude.last
    claude.line("system", subtype="turn_duration").user("two").says("2").user("three").says("3")
    claude.last = fork
    codex = Codex().user("one").says("1").user("two").says("2").user("three").says("3")
    codex.event("thread_rolled_back", num_turns=2)
    for log in (claude, codex):
        assert [words for _, words in told(read(log.user("four").says("4").lines))] == ["one", "1", "four", "4"]


def test_a_fork_that_is_no_rewind_withdraws_nothing(read):
    log = Claude().user("one")
    fork = log.last
    log.runs("make")
    log.last = fork  # a parallel call
    log.runs("make docs").says("1").user("two").says("2")
    log.last = None  # a broken chain
    assert not any(found.withdrawn for found in read(log.user("three").lines))


def test_a_first_prompt_can_be_rewound_but_not_by_another_session(read):
    log = Claude().user("one").says("1")
    assert not any(found.withdrawn for found in read(log.lines + Claude("s2").user("two").says("2").lines))
    log.last = None
    assert told(read(log.user("two").lines)) == [("prompt", "two")]


STEPS = [
    lambda log: log.user("Use tabs. \U0001f956"),
    lambda log: log.user([{"type": "image"}, {"type": "text", "text": "See this"}], origin={"kind": "human"}),
    lambda log: log.user("A skill's text", isMeta=True),
    lambda log: log.user("A subagent's task", isSidechain=True),
    lambda log: log.says("Looking.", stop=None),
    lambda log: log.says("Done."),
    lambda log: log.runs("make", "Exit code 2\nno rule"),
    lambda log: log.runs("make all"),
    lambda log: log.line("progress", data={"output": "half"}),
    lambda log: log.calls("Read", {"file_path": "a"}, [{"type": "text", "text": "- Tabs. ^c-0123456789"}]),
    lambda log: log.calls("ExitPlanMode", {}, toolUseResult={"plan": PLAN}),
    lambda log: log.calls("AskUserQuestion", {}, toolUseResult={"answers": {"Tabs?": "Yes"}}),
    lambda log: setattr(log, "last", log.lines[len(log.lines) // 2]["uuid"]),
]


@settings(derandomize=True, database=None, max_examples=100, deadline=None)
@given(st.lists(st.sampled_from(STEPS), max_size=15), st.sampled_from(["cli", "sdk-ts"]))
def test_decoding_only_what_is_used_changes_nothing(tmp_path_factory, steps, entrypoint):
    log = Claude(entrypoint=entrypoint).user("Go")
    for step in steps:
        step(log)
    path = tmp_path_factory.getbasetemp() / "lean"
    path.write_text("".join(json.dumps(line) + "\n" for line in log.lines))
    lean = read_chunk(path, Cursor(), {})
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(lines, "lean_record", lambda line, format: None)
        assert read_chunk(path, Cursor(), {}).observations == lean.observations
