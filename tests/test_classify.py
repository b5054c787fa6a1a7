import pytest
from conftest import said


def test_repetition_promotes_nothing(kb):
    finding = "The backup tool silently skips symlinks, so linked folders are never backed up."
    hourly = [
        {"ts": 1772445600 + 3600 * n, "source": "turn", "content": "Backup finished, 0 errors"} for n in range(168)
    ]
    kb.run(*hourly, said(finding, source="turn"))
    assert [claim["text"] for claim in kb.rows("claims")] == [finding]


def test_a_pasted_env_file_is_no_knowledge(kb):
    kb.run(said("here is my .env\nDB_HOST=db\nAWS_REGION=eu-west-1", source="prompt"))
    assert kb.claims() == []


@pytest.mark.parametrize(
    ("source", "text"),
    [
        ("prompt", "add rate limiting to the login route"),
        ("prompt", "the package mirror does not work, skip it"),
        ("prompt", "should we always run the linter first?"),
        ("turn", "Next I will move the session store to Redis and update the tests."),
        ("turn", "If you want uploads capped at 50 MB instead, say the word and I’ll change the limit."),
        ("turn", "## Next steps\n- Always run the migrations before the seed, or the seed fails."),
        ("prompt", "✅ Route guards prevent unauthorized access"),
        ("manual", "- THEN the export is refused, because it must never run twice"),
        ("manual", "Reemplacé las escrituras del cliente por llamadas REST, porque el contrato no las permite."),
        ("turn", "I renamed the helper and updated its 6 callers. All tests pass."),
    ],
)
def test_requests_plans_and_passing_failures_are_no_claims(kb, source, text):
    kb.run(said(text, source=source))
    assert kb.claims() == []


def test_one_lasting_line_is_taken_from_a_long_report(kb):
    finding = "SQLite ignores foreign keys unless `PRAGMA foreign_keys` is set on every connection."
    report = f"## Summary\n\n- Added the cleanup job\n- Updated 3 tests\n\n{finding}\n\nWant me to open the PR?"
    kb.run(said(report, source="turn"))
    assert kb.texts() == [finding]


def test_a_statement_that_cannot_stand_alone_is_not_stated(kb):
    kb.run(said("It silently drops rows above 500, so always page the export."))
    assert (len(kb.claims()), len(kb.claims("review"))) == (0, 1)


def test_a_huge_tool_dump_does_not_hide_the_decision(kb):
    dump = said("x = 1\n" * 500_000, 2, "tool", tool="Bash", command="make dump")
    kb.run(said("try Redis", 1, "prompt"), dump, said("Redis dropped, going with SQLite", 3, "prompt"))
    assert kb.texts() == ["Redis dropped, going with SQLite."]
