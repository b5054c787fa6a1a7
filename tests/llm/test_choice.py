import pytest

from kb_distill.errors import UsageError
from kb_distill.settings import load_settings

CLAUDE = 'agent = "claude"\nagent_path = "/opt/claude"\nmodel = "sonnet"'
LOCAL = "http://localhost:11434/v1"


@pytest.mark.parametrize(
    ("stored", "options", "chosen"),
    [
        (CLAUDE, {"base_url": LOCAL, "model": "small"}, (None, None, "small", LOCAL)),
        (CLAUDE, {"agent": "codex"}, ("codex", None, None, None)),
        (CLAUDE, {"agent": "claude"}, ("claude", "/opt/claude", "sonnet", None)),
        (CLAUDE, {"model": "opus"}, ("claude", "/opt/claude", "opus", None)),
        (f'model = "small"\nbase_url = "{LOCAL}"', {"agent": "claude"}, ("claude", None, None, None)),
    ],
)
def test_an_option_that_names_another_llm_replaces_the_stored_one(kb, stored, options, chosen):
    kb.settings(stored)
    settings = load_settings(**options)
    assert (settings.agent, settings.agent_path, settings.model, settings.base_url) == chosen


def test_two_llms_at_once_are_refused():
    with pytest.raises(UsageError, match="only one"):
        load_settings(agent="claude", base_url=LOCAL)
