import json

import pytest
from conftest import CENTS, CURATED, FRIDAY, LIMIT, edit, said

from .sessions import bullets, commit, transcript


@pytest.fixture
def repository(kb, monkeypatch):
    scripts = '{"scripts": {"seed": "node seed.js"}}'
    files = {"tools/ship.sh": "", "gen/api.ts": "", "docs/setup.md": "", "package.json": scripts}
    folder = commit(kb.folder / "Work" / "Shop", files)
    monkeypatch.chdir(folder)
    return folder


def learn(kb, repository, *texts):
    kb.run(*(said(text, project=str(repository)) for text in texts), options=CURATED)


def report(kb):
    return json.loads(kb("report", "--json").out)


def test_what_the_rules_file_says_is_left_out_while_it_says_so(kb, repository):
    rules = repository / "CLAUDE.md"
    rules.write_text("# Rules\n\n- **Never** deploy\n  on Fridays\n\n```\n" + LIMIT + "\n```\n")
    learn(kb, repository, FRIDAY, CENTS, LIMIT)
    kb("context", "--rules", repository / "AGENTS.md")
    kb.run()
    brief = kb("context").out
    assert (FRIDAY in brief, CENTS in brief, LIMIT in brief) == (False, True, True)
    edit(kb.note("Fridays"), "on Fridays", "on Mondays")
    assert "Mondays" in kb("context").out
    edit(kb.note("Mondays"), "on Mondays", "on Fridays")
    rules.write_text(f"Be brief. {CENTS}\n")
    brief = kb("context").out
    assert (FRIDAY in brief, CENTS in brief) == (True, False)


def test_a_rule_that_merely_has_a_claims_words_does_not_say_it(kb, repository):
    (repository / "CLAUDE.md").write_text("- `hooks.go` has the handlers that sign commits, tags and pushes\n")
    learn(kb, repository, "Always sign commits.")
    assert "Always sign commits." in kb("context").out


def test_a_contradiction_with_the_rules_file_is_reported(kb, repository):
    rules = repository / "AGENTS.md"
    rules.write_text("- Photo uploads are capped at 25 MB.\n\n## Don't\n\n- Deploy on Fridays\n")
    learn(kb, repository, LIMIT, FRIDAY)
    (found,) = report(kb)["contradictions"]
    assert (found["text"], found["file"], found["line"]) == (LIMIT, str(rules), 1)
    assert "25 MB" in kb("report").out
    assert LIMIT in kb("context").out
    rules.write_text("")
    assert report(kb)["contradictions"] == []


def test_a_claim_is_queued_while_what_it_names_has_left(kb, repository):
    gone = ["Releases go out with `./tools/ship.sh`.", "Fill the database with `npm run seed`."]
    kept = ["Types come from gen/api.ts.", "Secrets live in config/local.env.", "Newcomers start at setup.md."]
    learn(kb, repository, *gone, *kept)
    moved = {"docs/setup.md": None, "guide/setup.md": ""}
    commit(repository, {"tools/ship.sh": None, "gen/api.ts": None, ".gitignore": "gen", "package.json": "{}", **moved})
    kb.run()
    assert (kb.texts("review"), kb.texts()) == (sorted(gone), sorted(kept))
    assert "ship.sh" not in kb("context").out
    assert "has left the repository" in kb.files()["REVIEW.md"]
    commit(repository, {"tools/ship.sh": ""})
    kb("restore", kb.claim("seed")["id"])
    kb.run()
    assert kb.texts() == sorted(gone + kept)


def test_a_repeat_tells_whether_the_agent_had_been_given_the_rule(kb, repository):
    squash = "Always squash commits before merging a branch."

    def talk(session, day, text, brief=None):
        kb("run", transcript(kb, session, day, text, "Understood.", cwd=repository, brief=brief))

    talk("a", 1, squash)
    talk("b", 2, FRIDAY)
    talk("c", 3, squash)
    talk("d", 4, FRIDAY, kb("context").out)
    rules = {rule["text"]: rule for rule in report(kb)["broken_rules"]}
    assert [rules[squash][name] for name in ("delivered", "missed", "rules_line")] == [0, 1, None]
    assert [rules[FRIDAY][name] for name in ("delivered", "missed", "rules_line")] == [1, 0, f"- {FRIDAY}"]
    assert bullets(kb("context").out) == [f"- User, repeatedly: {text}" for text in (squash, FRIDAY)]
    assert f"    - {FRIDAY}\n" in kb("report").out
    (repository / "CLAUDE.md").write_text(rules[FRIDAY]["rules_line"])
    assert "in your rules file already" in kb("report").out


def test_a_codex_rollout_shows_a_delivery_too(kb, repository):
    kb("run", transcript(kb, "a", 1, FRIDAY, "Understood.", cwd=repository))
    brief = {"type": "message", "role": "developer", "content": [{"type": "input_text", "text": kb("context").out}]}
    rollout = [
        ("session_meta", {"id": "b", "cwd": str(repository), "source": "cli"}),
        ("response_item", brief),
        ("event_msg", {"type": "user_message", "message": FRIDAY}),
    ]
    kb.run(*({"timestamp": "2026-04-02T09:00:00Z", "type": kind, "payload": payload} for kind, payload in rollout))
    assert [rule["delivered"] for rule in report(kb)["broken_rules"]] == [1]
