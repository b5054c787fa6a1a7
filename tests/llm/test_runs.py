"""The back ends' promises, as a user of `run` meets them."""

import json

import pytest
from conftest import CENTS, FRIDAY, said
from llm_server import completion, failure, material_of


def talk(kb, *prompts):
    """Each prompt is a conversation in a project of its own."""
    for n, prompt in enumerate(prompts):
        message = {"role": "user", "content": prompt}
        line = {"type": "user", "sessionId": f"s{n}", "uuid": f"u{n}", "cwd": f"/code/p{n}", "message": message}
        kb.add(line | {"timestamp": f"2026-03-{n + 1:02}T10:00:00Z"})


def test_a_key_in_the_environment_is_not_consent(kb, llm, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "key-for-openai")
    monkeypatch.setenv("OPENAI_BASE_URL", llm.url)
    talk(kb, FRIDAY)
    assert kb.run()["awaiting_llm"] > 0
    assert llm.requests == []
    kb.run(options=llm.options)
    assert set(llm.keys) == {"Bearer none"}


def test_with_no_key_the_local_notes_are_still_written(kb):
    kb.run(said(CENTS), options=["--model", "any"], code=2)
    assert "no key" in kb.last.err
    assert CENTS in kb.note("cents").read_text()


@pytest.mark.parametrize(
    ("response", "cause"), [(failure(402), "out of credit"), (completion("I cannot do JSON."), "no usable answer")]
)
def test_a_failed_night_exits_1_and_the_next_resumes(kb, llm, response, cause):
    talk(kb, FRIDAY)
    llm.respond = lambda _: response
    assert kb.run(options=llm.options, code=1)["unread_conversations"] == 1
    assert cause in kb.last.err
    llm.respond = llm.sensible
    assert kb.run(options=llm.options)["unread_conversations"] == 0


def test_a_refused_conversation_holds_up_no_other(kb, llm):
    talk(kb, CENTS, FRIDAY)
    llm.respond = lambda request: failure(400, "No.") if "Fridays" in material_of(request) else llm.sensible(request)
    reports = [kb("run", kb.log, "--json", *llm.options, "--max-calls", 2, code=1) for _ in range(2)]
    assert json.loads(reports[-1].out)["unread_conversations"] == 1
