"""`unheard/` was written by the first release, from one conversation and one saved observation."""

import shutil
from pathlib import Path

import pytest
from conftest import LIMIT, edit, said

UNHEARD = Path(__file__).with_name("unheard")


@pytest.fixture
def released(kb):
    shutil.copytree(UNHEARD / "notes", kb.out)
    shutil.copytree(UNHEARD / "private", kb.out / ".kb-distill")
    return kb


@pytest.mark.parametrize("words", ["foreign keys", "integer cents", "生产部署"], ids=["agent", "pasted", "unread"])
def test_what_nobody_vouched_for_stays_in_its_note_but_leaves_the_brief(released, words):
    released.run()
    assert released.claim(words)["status"] == "active"
    assert words in released.note(words).read_text("utf-8")
    assert words not in released("context", "--project", "shop").out
    assert "left the brief" in released("why", released.claim(words)["id"]).out


def test_the_persons_words_saved_observations_and_edited_claims_stay_in_the_brief(released):
    edit(released.out / "shop" / "backup-tool.md", "silently skips symlinks", "skips every symlink")
    released.run()
    brief = released("context", "--project", "shop").out
    assert all(words in brief for words in ("Fridays", LIMIT, "skips every symlink"))


def test_old_quotes_get_their_speakers(released):
    released.run()
    speakers = [released.claim(words)["quotes"][0]["speaker"] for words in ("Fridays", "integer cents", "foreign keys")]
    assert speakers == ["person", "pasted", "agent"]


def test_a_withheld_claim_returns_when_the_person_says_it(released):
    released.run()
    released.run(said("Money is stored as integer cents, never as floats.", 9, "prompt"))
    assert "integer cents" in released("context", "--project", "shop").out
