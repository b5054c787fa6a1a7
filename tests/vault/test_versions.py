"""An edit is measured from the version that was edited, and only what a person changed is a decision."""

import re
import shutil
import tempfile
from pathlib import Path

import pytest
from conftest import BUCKET, CENTS, EXIF, FRIDAY, LIMIT, NEW_LIMIT, cut_line, edit, said
from machines import Machine

SQUASH = "Never squash merges."


def test_a_buffer_left_open_overnight_changes_only_what_was_typed(shop):
    note = shop.note("EXIF")
    yesterday = note.read_text()
    shop.run(said(BUCKET, 10), said(NEW_LIMIT, 11))
    note.write_text(yesterday.replace("sideways", "rotated"))
    shop.run()
    assert shop.texts() == sorted([BUCKET, CENTS, EXIF.replace("sideways", "rotated"), FRIDAY, NEW_LIMIT])
    assert [claim["text"][-8:] for claim in shop.rows("claims") if claim["pinned"]] == ["rotated."]
    assert all(text in note.read_text() for text in (BUCKET, NEW_LIMIT, f"~~{LIMIT}~~"))
    assert note.read_text().count(LIMIT) == 1


def test_a_buffer_that_is_saved_again_repeats_none_of_its_edits(shop):
    note = shop.note("EXIF")
    edit(note, "10 MB", "11 MB")
    edit(note, "\n\n[^1]", f"\n- {SQUASH}\n\n[^1]")
    cut_line(note, EXIF)
    buffer = note.read_text()
    shop.run()
    edit(note, "11 MB", "12 MB")
    cut_line(note, SQUASH)
    shop("restore", shop.claim("EXIF")["id"])
    before = shop.rows("claims"), note.read_text()
    note.write_text(buffer)
    shop.run()
    assert shop.rows("claims") == before[0]
    assert sorted(re.findall(r"- ([^[]*)", note.read_text())) == sorted(re.findall(r"- ([^[]*)", before[1]))


@pytest.mark.parametrize("command", ["context", "run"])
def test_a_look_at_an_old_commit_changes_nothing(tmp_path, command):
    kb = Machine(tmp_path / "laptop")
    kb.run(said(LIMIT), said(EXIF, 2))
    kb.commit()
    cut_line(kb.note("EXIF"), EXIF)
    kb.run(said(NEW_LIMIT, 10), said(FRIDAY, 11))
    kb.commit()
    before = kb.rows("claims"), kb.files()
    kb.git("checkout", "HEAD~1")
    kb(command)
    assert kb.is_clean() == (command == "context")
    kb.git("checkout", "--force", "main")
    kb.git("clean", "--force")
    kb.run()
    assert (kb.rows("claims"), kb.files()) == before
    assert kb.is_clean()


def test_a_night_that_git_discards_is_written_again(tmp_path):
    kb = Machine(tmp_path / "laptop")
    kb.run(said(LIMIT))
    kb.commit()
    kb.run(said(NEW_LIMIT, 10), said(FRIDAY, 11))
    kb.git("stash", "--include-untracked")
    kb.run()
    assert kb.texts() == kb.clone("desktop").texts() == [NEW_LIMIT, FRIDAY]


@pytest.mark.usefixtures("doubting")
def test_an_old_queue_decides_only_what_was_changed_in_it(kb):
    kb.run(said(CENTS), said(EXIF))
    queue = kb.out / "REVIEW.md"
    yesterday = queue.read_text()
    kb.run(said(FRIDAY, 2))
    queue.write_text(yesterday)
    kb.run()
    assert len(kb.claims("review")) == 3
    queue.write_text(yesterday)
    cut_line(queue, CENTS)
    kb.run()
    assert (kb.texts("rejected"), kb.texts("review")) == ([CENTS], [EXIF, FRIDAY])


@pytest.mark.usefixtures("doubting")
def test_another_machines_queue_decides_nothing(kb):
    other = Machine(kb.folder / "desktop")
    other.run(said(FRIDAY))
    kb.run(said(CENTS))
    shutil.copy(other.out / "REVIEW.md", kb.out)
    kb.run()
    assert kb.texts("review") == [CENTS]
    assert (CENTS in kb.files()["REVIEW.md"], FRIDAY in kb.files()["REVIEW.md"]) == (True, False)


@pytest.mark.parametrize("before", ["\n\n[^", None])
def test_a_bullet_added_below_the_history_is_a_claim(shop, before):
    shop.run(said(NEW_LIMIT, 10))
    note = shop.note("EXIF")
    if before:
        edit(note, before, f"\n- {SQUASH}{before}")
    else:
        note.write_text(f"{note.read_text()}- {SQUASH}\n")
    shop.run()
    shop.run(said(BUCKET, 11))
    assert shop.claim("squash")["pinned"]
    assert (note.read_text().count(SQUASH), len(shop.claims())) == (1, 6)


def test_bullets_under_a_heading_of_the_users_are_left_alone(shop):
    note, own = shop.note("EXIF"), "## Maybe later\n- Try WebP.\n\n### Dropped\n- Store them in the database.\n"
    edit(note, "\n[^1]:", f"\n{own}\n[^1]:")
    shop.run(said(BUCKET, 10))
    assert own in note.read_text()
    assert len(shop.claims()) == 5


def test_a_bullet_is_followed_into_a_file_of_the_users(shop):
    mine = shop.out / "Handbook.md"
    mine.write_text(f"# Handbook\n\n- Buy flour.\n{cut_line(shop.note('10 MB'), LIMIT)}\n")
    before = mine.read_text()
    shop.run()
    assert (shop.note("10 MB"), mine.read_text(), len(shop.claims())) == (mine, before, 4)
    mine = mine.rename(shop.out / "Rules.md")
    shop.run(said(NEW_LIMIT, 10))
    assert (shop.claim("10 MB")["status"], mine.read_text()) == ("superseded", before)
    assert shop.note("50 MB") != mine


@pytest.mark.parametrize(
    ("name", "recalled"),
    [
        ("shop/money.mdx", True),
        (".mine/a.md", True),
        (".github/a.md", True),
        (".ideas/a.md", True),
        (".archive/a.md", False),
    ],
)
def test_a_note_is_followed_to_another_ending_or_a_hidden_folder(shop, name, recalled):
    (shop.out / name).parent.mkdir(exist_ok=True)
    shop.note("cents").rename(shop.out / name)
    shop.run()
    assert (shop.claim("cents")["note"], CENTS in shop.recall("integer cents")) == (name, recalled)


def test_a_hidden_backup_is_no_second_note(shop):
    backup = shutil.copytree(shop.out / "shop", shop.out / ".old")
    before = {path: path.read_text() for path in backup.iterdir()}
    shop.run(said(BUCKET, 10))
    assert {path: path.read_text() for path in backup.iterdir()} == before


def test_a_note_in_the_bin_is_deleted_until_it_is_put_back(shop):
    shop.run(said(NEW_LIMIT, 10))
    note, before = shop.note("EXIF"), shop.note("EXIF").read_text()
    (shop.out / ".trash").mkdir()
    binned = note.rename(shop.out / ".trash" / note.name)
    shop.run()
    assert shop.texts("rejected") == sorted([EXIF, NEW_LIMIT])
    binned.rename(note)
    shop.run()
    assert (shop.texts("rejected"), note.read_text()) == ([], before)


@pytest.mark.parametrize("word", ["true", "yes"])
def test_a_later_value_for_an_archived_claim_goes_to_a_live_note(shop, word):
    edit(shop.note("EXIF"), "tags:", f"archived: {word}\ntags:")
    assert shop.recall("photo uploads") == []
    shop.run(said(NEW_LIMIT, 10))
    assert shop.recall("photo uploads") == [NEW_LIMIT]


def test_a_reversal_reaches_a_note_that_the_user_gave_to_another_project(shop):
    edit(shop.note("EXIF"), "project: shop", "project: media")
    shop.run(said(NEW_LIMIT, 10))
    assert shop.claim("10 MB")["status"] == "superseded"
    assert (shop.claim("50 MB")["project"], shop.note("50 MB")) == ("media", shop.note("EXIF"))


@pytest.mark.parametrize(
    "meanwhile", [lambda kb: shutil.rmtree(kb.out / ".kb-distill"), lambda kb: kb("forget", "cents", "--yes")]
)
def test_a_deleted_note_is_restored_by_its_path_whatever_happened_since(shop, meanwhile):
    note = shop.note("EXIF")
    note.unlink()
    shop.run()
    meanwhile(shop)
    shop("restore", note)
    assert {EXIF, LIMIT} <= set(shop.texts())


def test_a_project_folder_may_be_on_another_disk(shop):
    if not Path("/dev/shm").is_dir():
        pytest.skip("there is no second file system")
    with tempfile.TemporaryDirectory(dir="/dev/shm") as disk:
        (shop.out / "shop").symlink_to(shutil.move(shop.out / "shop", disk))
        shop.run(said(BUCKET, 10))
        assert BUCKET in shop.note("bucket").read_text()


@pytest.mark.parametrize("marker", ["", "- "])
def test_an_id_that_the_user_only_mentions_keeps_no_claim(shop, marker):
    (shop.out / "Diary.md").write_text(f"{marker}I no longer believe ^{shop.claim('10 MB')['id']} at all.\n")
    cut_line(shop.note("EXIF"), f"- {LIMIT}")
    shop.run()
    assert shop.texts("rejected") == [LIMIT]
