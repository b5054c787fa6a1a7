"""Claude Code's memory files, and the markdown around them."""

import json
import os
import shutil

import pytest
from conftest import CENTS, EXIF, FRIDAY, said


def memory(body):
    return (
        "---\nname: house-rules\ndescription: Rules: the important ones\nmetadata:\n  type: feedback\n"
        f"  originSessionId: s1\n  modified: 2026-03-14T09:30:00Z\n---\n\n{body}\n"
    )


@pytest.fixture
def projects(tmp_path):
    return tmp_path / "home/.claude/projects"


@pytest.fixture
def folder(projects):
    folder = projects / "-srv-web-shop/memory"
    folder.mkdir(parents=True)
    (folder / "MEMORY.md").write_text("- [Rules](rules.md): backups must always be encrypted, because they leave\n")
    opening = {"type": "system", "uuid": "u1", "cwd": "/srv/web/shop"}
    (folder.parent / "s1.jsonl").write_text(f'{{"type": "last-prompt"}}\n{json.dumps(opening)}\n')
    return folder


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_memory_is_a_saved_observation_of_its_project(kb, projects, folder, encoding):
    (folder / "rules.md").write_text(memory(CENTS), encoding, newline="\r\n")
    (folder / "bare.md").write_text(FRIDAY, encoding)
    assert kb("run", projects).err == ""
    bare, rules = kb.rows("observations")
    assert (rules["source"], rules["text"], rules["session"]) == ("manual", CENTS, "s1")
    assert rules["ts"].startswith("2026-03-14")
    assert (bare["text"], bare["project"], rules["project"]) == (FRIDAY, "shop", "shop")
    assert kb.texts() == [CENTS, FRIDAY]


def test_a_rule_keeps_its_reason_and_its_advice_loses_its_label(kb, projects, folder):
    (folder / "rules.md").write_text(memory(f"{CENTS}\n\n**Why:** Rounding lost us money.\n\n**How to apply:** {EXIF}"))
    kb("run", projects)
    assert kb.rows("observations")[0]["text"] == f"{CENTS} Why: Rounding lost us money.\n\n{EXIF}"
    assert EXIF in kb.texts()


def test_claims_follow_a_memory_that_is_edited_renamed_deleted_and_put_back(kb, projects, folder):
    def claims():
        assert kb("run", projects).err == ""
        return kb.texts()

    file = folder / "rules.md"
    file.write_text(memory(f"{CENTS}\n\n{FRIDAY}"))
    assert claims() == [CENTS, FRIDAY]
    file.write_text(memory(f"{CENTS}\n\n{EXIF}"))
    assert claims() == [CENTS, EXIF]
    file = file.rename(folder / "shop.md")
    assert claims() == [CENTS, EXIF]
    assert len(kb.claim(CENTS)["evidence"]) == 1
    backup = shutil.copy2(file, projects.parent)
    file.unlink()
    assert claims() == []
    shutil.copy2(backup, file)
    assert claims() == [CENTS, EXIF]
    file.write_text("")
    assert claims() == []


def test_a_memory_that_is_only_touched_or_out_of_reach_stays_as_it_was(kb, projects, folder):
    (folder / "bare.md").write_text(CENTS)
    kb("run", projects)
    os.utime(folder / "bare.md")
    kb("run", projects)
    shutil.rmtree(folder.parent)
    kb("run", projects)
    assert (kb.texts(), len(kb.rows("observations"))) == ([CENTS], 1)


def test_a_memory_of_our_own_brief_adds_no_evidence(kb, projects, folder):
    kb("run", projects)
    kb.run(said(CENTS, project="/srv/web/shop"), said(EXIF, project="/srv/web/shop"))
    before = kb.claims()
    (folder / "rules.md").write_text(memory(f"{CENTS}\n\n- {EXIF} ^{kb.claim(EXIF)['id']}\n\n{FRIDAY}"))
    kb("run", projects)
    assert kb.texts() == [CENTS, EXIF, FRIDAY]
    assert [kb.claim(claim["text"])["evidence"] for claim in before] == [claim["evidence"] for claim in before]


def test_no_other_markdown_is_read(kb, tmp_path):
    root = tmp_path / "projects"
    others = {"shop/memory/a.md": FRIDAY, "shop/docs/b.md": memory(FRIDAY), "copied/README.md": FRIDAY}
    memories = {"copied/MEMORY.md": FRIDAY, "copied/c.md": memory(CENTS), "shop/.claude/agent-memory/qa/d.md": EXIF}
    for name, markdown in (others | memories).items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(markdown)
    assert kb("run", root).err == ""
    assert sorted(row["text"] for row in kb.rows("observations")) == [CENTS, EXIF]


def test_a_moved_memory_folder_is_read(kb, tmp_path, folder):
    moved = tmp_path / "moved"
    moved.mkdir()
    (tmp_path / "home/.claude/settings.json").write_text(json.dumps({"autoMemoryDirectory": str(moved)}))
    (moved / "rules.md").write_text(memory(CENTS))
    (moved / "diary.md").write_text(FRIDAY)
    kb("run", moved)
    assert kb.texts() == [CENTS]
