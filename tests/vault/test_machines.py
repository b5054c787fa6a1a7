"""One notes folder on two machines."""

import re
import shutil

import pytest
from conftest import BUCKET, CENTS, CURATED, EXIF, FRIDAY, LIMIT, NEW_LIMIT, cut_line, edit, said
from machines import Machine, meet
from scripted import Model, agent, listed, note_of, talk, you

THUMBS = "Photo uploads get a thumbnail of 200 pixels, because the order list shows them."
MERGER = "The Zanzibar merger must never be mentioned in commit messages."


@pytest.fixture
def laptop(tmp_path):
    kb = Machine(tmp_path / "laptop")
    kb.run(said(CENTS, source="prompt"), said(EXIF, 2, "turn"), said(LIMIT, 3), said(FRIDAY, 4), options=CURATED)
    return kb


@pytest.fixture
def desktop(laptop):
    kb = laptop.clone("desktop")
    kb.run()
    return kb


def test_a_fresh_clone_has_the_same_claims_brief_and_recall_and_changes_nothing(laptop):
    edit(laptop.note("Fridays"), "on Fridays", "on Friday nights")
    laptop.run(said(NEW_LIMIT, 10))
    clone = laptop.clone("desktop")
    assert clone("context").out == laptop("context").out != ""
    assert clone.rows("claims") == laptop.rows("claims")
    assert clone.recall("photo size") == laptop.recall("photo size")
    assert f'the agent: "{EXIF}"' in clone("why", clone.claim("EXIF")["id"]).out
    clone.run()
    assert clone.is_clean()


def test_logs_that_both_machines_read_are_no_more_evidence(laptop, desktop):
    shutil.copy(laptop.log, desktop.log)
    desktop.run(options=CURATED)
    assert desktop.rows("claims") == laptop.rows("claims")
    assert {row["fate"] for row in desktop.rows("observations")} == {"signal"}
    assert desktop.is_clean()


def test_what_waits_in_the_queue_stays_on_its_machine(laptop, monkeypatch):
    monkeypatch.setattr("kb_distill.records.claims.SIGNAL", 2)
    laptop.run(said(MERGER, 10), said(BUCKET, 11))
    laptop("review", "--reject", laptop.claim("bucket")["id"])
    laptop.commit()
    assert laptop.texts("review") == [MERGER]
    assert not any(word in laptop.shared() for word in ("Zanzibar", "bucket", "log.jsonl"))


def test_a_reversal_on_one_machine_retires_the_claim_on_both(laptop, desktop):
    desktop.run(said(NEW_LIMIT, 10))
    laptop.pull(desktop)
    assert laptop.texts("superseded") == [LIMIT]
    assert not any(claim["pinned"] for claim in laptop.rows("claims"))
    laptop.run()
    assert laptop.is_clean()


@pytest.mark.parametrize("how", ["--no-rebase", "--rebase"])
def test_two_nights_merge_without_a_conflict(laptop, desktop, how):
    laptop.run(said(BUCKET, 10), options=CURATED)
    desktop.run(said(THUMBS, 11), options=CURATED)
    laptop.pull(desktop, how)
    laptop.run()
    text = laptop.note("bucket").read_text()
    assert [text.count(part) for part in (BUCKET, THUMBS, EXIF, "updated: ", "kb-rev: ", "\n# ")] == [1] * 6
    assert [text.count(f"[^{number}]") for number in range(1, 6)] == [2, 2, 2, 2, 0]
    assert "Your notes" not in laptop.files()["INDEX.md"]
    assert not any(claim["pinned"] for claim in laptop.rows("claims"))
    if how == "--no-rebase":
        desktop.pull(laptop)
        desktop.run()
        assert desktop.is_clean()
        assert desktop.rows("claims") == laptop.rows("claims")


def test_a_note_that_both_began_is_one_note(laptop, desktop):
    laptop.run(said(EXIF, 10, project="cafe"), said(LIMIT, 10, project="cafe"), options=CURATED)
    desktop.run(said(BUCKET, 11, project="cafe"), said(THUMBS, 11, project="cafe"), options=CURATED)
    meet(laptop, desktop)
    (note,) = (laptop.out / "cafe").iterdir()
    assert [note.read_text().count(part) for part in (EXIF, LIMIT, BUCKET, THUMBS, "\nid: ", "\n---\n")] == [1] * 6
    assert laptop.rows("claims") == desktop.rows("claims")


@pytest.mark.parametrize(
    "second",
    [
        "Database migrations must always be run before the tests.",
        "The database migrations must always be run before the tests.",
    ],
)
def test_a_fact_that_both_learned_is_one_claim(laptop, desktop, second):
    laptop.run(said("Database migrations must always be run before the tests.", 10), options=CURATED)
    desktop.run(said(second, 11), options=CURATED)
    meet(laptop, desktop)
    (claim,) = [claim for claim in laptop.claims() if "migrations" in claim["text"]]
    assert len(claim["evidence"]) == 2
    assert laptop.knowledge() == desktop.knowledge()


def test_a_reversal_that_was_learned_first_still_retires_the_claim(laptop, desktop):
    laptop.run(said(LIMIT, 10, project="cafe"), options=CURATED)
    desktop.run(said(NEW_LIMIT, 20, project="cafe"), options=CURATED)
    meet(laptop, desktop)
    assert [claim["project"] for claim in laptop.claims("superseded")] == ["cafe"]
    assert laptop.knowledge() == desktop.knowledge()


def test_a_bullet_that_was_edited_on_both_keeps_both_wordings(laptop, desktop):
    for kb, size in ((laptop, "11 MB"), (desktop, "12 MB")):
        edit(kb.note("10 MB"), "10 MB", size)
        kb.run()
    meet(laptop, desktop)
    assert laptop.claim("11 MB")["conflicts_with"] == [laptop.claim("12 MB")["id"]]
    assert (len(laptop.claims()), laptop.knowledge()) == (5, desktop.knowledge())


def test_an_edit_prevails_over_a_reversal_elsewhere_and_a_deletion_over_more_evidence(laptop, desktop):
    edit(laptop.note("10 MB"), "10 MB", "12 MB")
    cut_line(laptop.note("cents"), CENTS)
    laptop.run()
    desktop.run(said(NEW_LIMIT, 10), said(CENTS, 11))
    meet(laptop, desktop)
    assert (desktop.claim("12 MB")["status"], desktop.claim("cents")["status"]) == ("active", "rejected")
    assert CENTS not in "".join(desktop.files().values())


def test_what_one_forgets_leaves_the_other_and_every_shared_file(laptop, desktop):
    desktop.run(said(MERGER, 10))
    laptop.pull(desktop)
    assert "Git history" in laptop("forget", "zanzibar", "--yes").out
    assert "zanzibar" not in laptop.shared().lower()
    desktop.run(said(MERGER, 11), said(BUCKET, 12))  # so that the merge brings the erased lines back
    if not desktop.pull(laptop, check=False):
        desktop.commit()
    assert "Zanzibar" not in desktop("context").out
    desktop.run()
    assert "Git history" in desktop.last.err
    meet(laptop, desktop)
    for kb in (laptop, desktop):
        kb.run(said(MERGER, 13))
        shutil.rmtree(kb.out / ".git")
        assert "zanzibar" not in kb.everything_stored().lower()
        assert BUCKET in kb.texts()


def test_a_former_wording_that_is_forgotten_leaves_the_other_machines_file(laptop, desktop):
    for old, new in (("10 MB", "25 MB"), ("25 MB", "30 MB")):
        edit(desktop.note("EXIF"), old, new)
        desktop.run()
    laptop.pull(desktop)
    laptop("forget", "25 MB", "--yes")
    assert "25 MB" not in laptop.shared()
    meet(desktop, laptop)
    assert "25 MB" not in desktop.shared()
    assert desktop.clone("third").claim("30 MB")["pinned"]


@pytest.mark.parametrize("style", ["merge", "diff3"])
def test_conflict_markers_around_our_lines_are_settled(laptop, desktop, style):
    (laptop.out / ".git" / "info" / "attributes").write_text("* merge=text\n")
    laptop.git("config", "merge.conflictStyle", style)
    laptop.run(said(BUCKET, 10), options=CURATED)
    desktop.run(said(THUMBS, 11), options=CURATED)
    assert not laptop.pull(desktop, check=False)
    laptop.run()
    assert "<<<<<<<" not in laptop.shared()
    assert [laptop.note("EXIF").read_text().count(text) for text in (BUCKET, THUMBS, EXIF)] == [1, 1, 1]


def test_conflict_markers_around_the_users_lines_are_left(laptop, desktop):
    (laptop.out / ".git" / "info" / "attributes").write_text("* merge=text\n")
    for kb, name in ((laptop, "Sam"), (desktop, "Kim")):
        edit(kb.note("EXIF"), "\n\n[^1]", f"\n\nAsk {name} first.\n\n[^1]")
    laptop.pull(desktop, check=False)
    before = laptop.note("EXIF").read_text()
    laptop.run(code=1)
    assert laptop.note("EXIF").read_text() == before


def test_the_users_own_files_and_git_rules_stay_as_they_were(laptop):
    (laptop.out / ".gitattributes").write_text("*.png binary\n")
    (laptop.out / ".gitignore").write_text("drafts/REVIEW.md\n")
    (laptop.out / "shop" / "mine.md").write_text("Mine.\n")
    laptop.run()
    laptop.commit()
    assert (laptop.out / ".gitattributes").read_text().startswith("*.png binary\n")
    assert (laptop.out / ".gitignore").read_text() == "drafts/REVIEW.md\n/REVIEW.md\n"
    assert "unspecified" in laptop.git("check-attr", "merge", "shop/mine.md").stdout


@pytest.mark.parametrize("paragraph", ["", "Ask Sam first.\n"])
def test_a_sync_tools_conflict_copy_is_folded_in(laptop, desktop, paragraph):
    laptop.run(said(BUCKET, 10), options=CURATED)
    desktop.run(said(THUMBS, 11), options=CURATED)
    shutil.copytree(desktop.out / ".kb-distill-shared", laptop.out / ".kb-distill-shared", dirs_exist_ok=True)
    note, copy = laptop.note("EXIF"), laptop.out / "shop" / "photos (Sam's conflicted copy).md"
    copy.write_text(desktop.note("EXIF").read_text().replace("sideways", "rotated") + f"\n{paragraph}")
    index = shutil.copy(desktop.out / "INDEX.md", laptop.out / "INDEX.sync-conflict-20260311.md")
    laptop.run(code=1 if paragraph else 0)
    assert all(text in note.read_text() for text in (BUCKET, THUMBS, "come out rotated"))
    assert (copy.exists(), index.exists()) == (bool(paragraph), False)


def test_a_note_that_arrives_before_its_log_is_not_taken_for_the_users(laptop, desktop):
    desktop.run(said(THUMBS, 11), options=CURATED)
    shutil.copy(desktop.note("thumbnail"), laptop.note("EXIF"))
    laptop.run()
    assert not laptop.claim("thumbnail")["pinned"]
    meet(laptop, desktop)
    assert laptop.rows("claims") == desktop.rows("claims")
    assert laptop.claim("thumbnail")["ts"] == "2026-03-11T10:00:00Z"


def test_a_torn_line_is_passed_over_and_a_foreign_one_is_named(laptop, desktop):
    (log,) = (laptop.out / ".kb-distill-shared").iterdir()
    log.write_text(log.read_text() + '{"of":"c-0123')
    laptop.run(said(BUCKET, 10))
    desktop.pull(laptop)
    assert desktop.rows("claims") == laptop.rows("claims")
    line = f'{{"of":"{laptop.claim("cents")["id"]}","part":"status","value":{{"status":"lost"}},"changes":9}}\n'
    log.write_text(log.read_text() + line)
    assert ".kb-distill-shared" in laptop("run", laptop.log, code=1).err


def test_deletions_of_neighbouring_lines_both_hold(laptop):
    laptop.run(said(BUCKET, 10), said(THUMBS, 11), options=CURATED)
    desktop = laptop.clone("desktop")
    first, second = re.search(r"- (.*?)\[.*\n- (.*?)\[", laptop.note("EXIF").read_text()).groups()
    for kb, text in ((laptop, first), (desktop, second)):
        cut_line(kb.note(text), text)
        kb("context")
    meet(laptop, desktop)
    assert laptop.texts("rejected") == desktop.texts("rejected") == sorted([first, second])


def test_a_draft_that_the_llm_dismisses_never_reaches_the_shared_log(kb, model):
    talk(kb, "one", 1, you(FRIDAY), agent("Understood."))
    talk(kb, "two", 2, you(f"Remember: {CENTS}"), agent("Understood."))
    model.writes(CENTS, CENTS)
    model.passing = True
    model.run()
    shared = "".join(path.read_text() for path in (kb.out / ".kb-distill-shared").iterdir())
    assert (kb.texts(), kb.recall("deploy on Fridays", "--all")[0]) == ([CENTS], FRIDAY)
    assert (CENTS in shared, "Fridays" in shared) == (True, False)


def test_a_clone_knows_which_project_a_session_is_in(laptop, tmp_path, monkeypatch):
    laptop.run(said(THUMBS, 10, project="cafe"))
    (tmp_path / "cafe" / ".git").mkdir(parents=True)
    monkeypatch.chdir(tmp_path / "cafe")
    brief = laptop.clone("desktop")("context").out
    assert (THUMBS in brief, CENTS in brief) == (True, False)


def test_two_summaries_of_one_note_merge_into_one_that_is_still_ours(laptop, desktop, llm):
    for kb, new, title in ((laptop, BUCKET, "Photo uploads"), (desktop, THUMBS, "Photo uploads and EXIF")):
        edit(kb.note("EXIF"), "tags:", "owner: sam\ntags:")  # so that neither renames it

        def editor(material, new=new, title=title):
            cited = [listed(new, material)]
            summary = [{"text": new, "claims": cited}]
            return {"notes": [{"note": note_of(new, material), "title": title, "claims": cited, "summary": summary}]}

        kb.run(said(new, 10), options=CURATED)
        model = Model(kb, llm)
        model.editor = editor
        model.run()
        assert kb.note("EXIF").read_text().count(new) == 2
    meet(laptop, desktop)
    text = laptop.note("EXIF").read_text()
    assert sorted(map(text.count, (BUCKET, THUMBS))) == [1, 2]
    assert [text.count(part) for part in ("\n# ", "\n---\n", "owner: sam", "\n\n\n")] == [1, 1, 1, 0]
    cut_line(laptop.note("EXIF"), f"- {max((BUCKET, THUMBS), key=text.count)}")
    laptop.run()
    assert sorted(map(laptop.note("EXIF").read_text().count, (BUCKET, THUMBS))) == [0, 1]
