import json
import plistlib
import subprocess
import tomllib

import pytest
from conftest import FRIDAY, PROGRAM, said
from fake_machine import CRONTAB

THEIR_HOOK = {"hooks": [{"type": "command", "command": "say héllo"}]}
JSON_FILES = [
    None,
    "",
    "{}",
    '{"model":"opus","hooks":{}}',
    '\ufeff{\r\n\t"hooks": {\r\n\t\t"SessionStart": [ ]\r\n\t},\r\n\t"big": 1e3, "token": "hunter2"\r\n}',
    json.dumps({"mcpServers": {"other": {}}, "hooks": {"SessionStart": [THEIR_HOOK]}}, indent=4, ensure_ascii=False),
]
TOML_FILES = [None, "", 'model = "x" # mine', '[mcp_servers.other]\r\ncommand = "a"\r\n\r\n[tui]\r\n', "a=1\n", "#\n\n"]


def load(path):
    return json.loads(path.read_bytes())


@pytest.fixture
def agents(machine):
    machine.install("claude")
    machine.install("codex")
    return machine


@pytest.mark.parametrize(("json_text", "toml_text"), list(zip(JSON_FILES, TOML_FILES, strict=True)))
def test_apply_can_be_repeated_and_undo_leaves_every_byte(kb, agents, json_text, toml_text):
    if json_text is not None:
        for name in (".claude/settings.json", ".claude.json", ".codex/hooks.json"):
            agents.write(name, json_text).chmod(0o640)
        agents.write(".codex/config.toml", toml_text)
    before = agents.snapshot()
    printed = kb("init", "--apply", "--hooks").out
    assert printed.count("Added to") == 4
    applied = agents.snapshot()
    for name in (".claude/settings.json", ".codex/hooks.json"):
        hooks = load(agents.home / name)["hooks"]
        assert hooks["SessionStart"][-1]["hooks"][0]["command"].endswith(f"{PROGRAM} context")
        assert hooks["UserPromptSubmit"][0]["hooks"][0]["command"].endswith(f"{PROGRAM} hook")
    assert load(agents.home / ".claude.json")["mcpServers"]["kb-distill"]["command"] == PROGRAM
    assert "kb-distill" in tomllib.loads((agents.home / ".codex/config.toml").read_text())["mcp_servers"]
    assert "hunter2" not in printed + (agents.home / ".local/state/kb-distill/setup.json").read_text()
    assert "Added" not in kb("init", "--apply").out
    assert agents.snapshot() == applied
    kb("init", "--undo")
    assert agents.snapshot() == before
    assert "nothing" in kb("init", "--undo").out


def test_the_other_hooks_are_opt_in(kb, agents):
    kb("init", "--apply")
    assert list(load(agents.home / ".claude/settings.json")["hooks"]) == ["SessionStart"]


@pytest.mark.parametrize("in_our_table", ["", "startup_timeout_sec = 20\n"])
def test_undo_takes_only_ours_from_files_that_have_changed(kb, agents, in_our_table):
    kb("init", "--apply")
    settings, configuration = agents.home / ".claude/settings.json", agents.home / ".codex/config.toml"
    changed = load(settings) | {"model": "opus"}
    changed["hooks"]["SessionStart"][0]["hooks"] += THEIR_HOOK["hooks"]
    settings.write_text(json.dumps(changed))
    configuration.write_text(f'{configuration.read_text()}{in_our_table}\n[tui]\ntheme = "dark" # mine\n')
    kb("init", "--undo")
    assert load(settings) == {"model": "opus", "hooks": {"SessionStart": [THEIR_HOOK]}}
    assert configuration.read_text().strip() == '[tui]\ntheme = "dark" # mine'


def test_what_the_user_set_up_by_hand_is_neither_doubled_nor_removed(kb, machine):
    machine.install("crontab", CRONTAB)
    machine.crontab.write_text("17 3 * * * /opt/kb-distill run --quiet\n")
    own = {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "kb-distill context --budget 300"}]}]}}
    settings = machine.write(".claude/settings.json", json.dumps(own))
    for option in ("--apply", "--undo"):
        kb("init", option)
        assert load(settings) == own
        assert machine.crontab.read_text().count("\n") == 1


@pytest.mark.parametrize("broken", ['{"hooks": ', "[]", '{"hooks": []}', '{"hooks": {"SessionStart": ["x"]}}'])
def test_a_broken_file_is_named_and_left_alone(kb, agents, broken):
    settings = agents.write(".claude/settings.json", broken)
    assert "settings.json" in kb("init", "--apply", code=1).err
    assert settings.read_text() == broken
    assert (agents.home / ".codex/hooks.json").exists()


def test_a_linked_file_stays_a_link_and_a_changed_command_replaces_ours(kb, agents, monkeypatch):
    real = agents.write("dotfiles/claude.json", "{}\n")
    (agents.home / ".claude").mkdir()
    (agents.home / ".claude/settings.json").symlink_to(real)
    kb("init", "--apply")
    monkeypatch.setenv("XDG_CONFIG_HOME", str(agents.home / "moved"))
    kb("init", "--apply")
    (group,) = load(real)["hooks"]["SessionStart"]
    assert "moved" in group["hooks"][0]["command"]
    kb("init", "--undo")
    assert real.read_text() == "{}\n"


@pytest.mark.parametrize("theirs", [None, "# mine\n0 9 * * * backup\n"])
def test_cron_asks_each_hour_and_runs_once_a_night(kb, machine, theirs):
    machine.install("systemctl", "sys.exit('no user manager')")
    machine.install("crontab", CRONTAB)
    if theirs:
        machine.crontab.write_text(theirs)
    kb.add(said(FRIDAY))
    kb.settings(f"sources = [{json.dumps(str(kb.log))}]")
    kb("init", "--apply")
    kb("init", "--apply")
    (line,) = machine.crontab.read_text().removeprefix(theirs or "").splitlines()
    for _ in range(2):
        subprocess.run(["/bin/sh", "-c", line.split(" ", 5)[5]], env={"HOME": machine.home}, check=True)
        kb.add(said("Invoices must always be numbered without gaps, because the tax office demands it."))
    assert kb.texts() == [FRIDAY]
    kb("init", "--undo")
    assert (machine.crontab.read_text() if machine.crontab.exists() else None) == theirs


def test_a_crontab_that_cannot_be_read_is_not_replaced(kb, machine):
    machine.install("crontab", "sys.exit('not allowed')")
    assert "not allowed" in kb("init", "--apply", code=1).err
    assert set(machine.log.read_text().splitlines()) == {"crontab -l"}


def test_systemd_gets_a_timer_that_catches_up(kb, agents, monkeypatch):
    agents.install("systemctl")
    monkeypatch.setenv("CODEX_HOME", str(agents.home / "100% codex"))
    kb.settings('agent = "codex"')
    before = agents.snapshot()
    kb("init", "--apply")
    units = agents.home / ".config/systemd/user"
    assert "Persistent=true" in (units / "kb-distill.timer").read_text()
    service = (units / "kb-distill.service").read_text()
    assert f'ExecStart="{PROGRAM}" run --quiet' in service
    assert f'"PATH={agents.programs}:' in service
    assert "100%% codex" in service
    assert "enable --now kb-distill.timer" in agents.log.read_text()
    kb("init", "--undo")
    assert "disable --now kb-distill.timer" in agents.log.read_text()
    assert agents.snapshot() == before


def test_launchd_gets_a_job_and_a_failed_start_is_tried_again(kb, machine):
    machine.install("launchctl", "sys.exit('Bootstrap failed')")
    assert "Bootstrap failed" in kb("init", "--apply", code=1).err
    machine.install("launchctl")
    assert "Ran: launchctl bootstrap" in kb("init", "--apply").out
    job = plistlib.loads((machine.home / "Library/LaunchAgents/kb-distill.plist").read_bytes())
    assert job["ProgramArguments"] == [PROGRAM, "run", "--quiet"]
    assert "Ran: launchctl bootout" in kb("init", "--undo").out
    assert machine.snapshot() == {}
