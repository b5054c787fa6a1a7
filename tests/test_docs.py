from pathlib import Path

import typer

from kb_distill.cli.app import app
from kb_distill.settings import Settings

DOCS = Path(__file__).parent.parent / "docs"


def test_every_command_and_option_is_in_the_manual():
    manual = (DOCS / "commands.md").read_text("utf-8")
    for name, command in typer.main.get_command(app).commands.items():
        assert command.help
        assert f"`{name}" in manual
        assert [p.opts[0] for p in command.params if p.opts[0].startswith("-") and p.opts[0] not in manual] == []


def test_every_setting_is_in_the_manual():
    manual = (DOCS / "settings.md").read_text("utf-8")
    assert [
        name for name in Settings.__struct_fields__ if f"`{name}`" not in manual and f"[{name}]" not in manual
    ] == []
