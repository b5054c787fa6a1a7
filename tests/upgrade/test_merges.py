"""`guessed/` was written by the first release, from seven pairs of rules said a month apart."""

import shutil
from pathlib import Path

import pytest

GUESSED = Path(__file__).with_name("guessed")


@pytest.fixture
def upgraded(kb):
    shutil.copytree(GUESSED / "notes", kb.out)
    shutil.copytree(GUESSED / "private", kb.out / ".kb-distill")
    kb.run()
    return kb


def test_an_opposite_that_was_filed_as_support_becomes_a_claim(upgraded):
    listed = upgraded.last.err
    up, down = upgraded.claim("weights up"), upgraded.claim("weights down")
    assert (len(up["evidence"]), up["ts"][:7]) == (1, "2026-03")
    assert (down["status"], down["conflicts_with"]) == ("active", [up["id"]])
    assert f"{up['id']} no longer rests on" in listed
    assert 'one says "up" where the other says "down"' in upgraded("why", up["id"]).out


def test_a_fact_retired_on_a_guess_comes_back_flagged(upgraded):
    listed = upgraded.last.err
    first, second = upgraded.claim("port 5432"), upgraded.claim("port 6379")
    assert (first["status"], first["conflicts_with"]) == ("active", [second["id"]])
    assert f"{first['id']} is back" in listed
    assert "~~Always keep port 5432" not in upgraded.note("port 5432").read_text()


def test_what_was_right_and_what_the_user_decided_stand(upgraded):
    assert len(upgraded.claim("Fridays")["evidence"]) == 2
    assert upgraded.claim("10 MB")["status"] == "superseded"
    assert upgraded.claim("ops channel")["status"] == "superseded"
    upgraded.run()
    assert upgraded.last.err == ""
