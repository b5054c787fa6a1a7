import pytest
from conftest import edit
from scripted import talk, you

RULE = "匯出報表之前一定要先備份資料庫。"
ASKED = "What must be done before I export a report?"


@pytest.fixture
def asked(kb, model):
    talk(kb, "a", 1, you(RULE))
    model.writes(RULE, RULE, kind="preference", question="What has to happen before exporting a report?")
    model.run()
    return kb


def test_a_claim_is_found_by_the_question_that_it_answers_which_is_never_shown(asked):
    assert asked.recall(ASKED) == [RULE]
    assert RULE in asked("context", "--project", "shop", "--prompt", ASKED).out
    assert asked.recall("bluetooth pairing") == []
    assert not any("exporting" in text for text in asked.files().values())


def test_the_question_goes_when_the_user_rewords_the_claim(asked):
    edit(asked.note(RULE), f"- {RULE}", "- 週五不要部署。")
    assert asked.recall(ASKED) == []
