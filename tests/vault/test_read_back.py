"""The less common things that a user does to a note or to the queue."""

import shutil

import pytest
from conftest import BUCKET, CENTS, CURATED, EXIF, FRIDAY, LIMIT, NEW_LIMIT, cut_line, edit, many_facts, said

SQUASH = "Never squash merges."
EVERYWHERE = "In all my projects, always write commit messages in English."


def trail(kb, words):
    return kb("why", kb.claim(words)["id"]).out


def paste(path, line):
    """Above the first bullet."""
    path.write_text(path.read_text().replace("\n- ", f"\n{line}\n- ", 1))


def test_a_heading_gives_a_bullet_its_kind_and_pins_nothing(shop):
    note = shop.note("cents")
    heading = next(line for line in note.read_text().splitlines() if line.startswith("## "))
    edit(note, heading, "## Lessons")
    shop.run()
    assert (shop.claim("cents")["kind"], shop.claim("cents")["pinned"]) == ("lesson", False)
    assert "you filed it under Lessons" in trail(shop, "cents")


def test_an_added_bullet_is_the_users_own_word_in_its_note(shop):
    paste(shop.note("cents"), f"- {SQUASH}")
    shop.run()
    claim = shop.claim("squash")
    assert (claim["pinned"], claim["scope"], claim["project"], claim["score"]) == (True, "project", "shop", 1)
    assert claim["kind"] == shop.claim("cents")["kind"]
    assert "you added it" in trail(shop, "squash")


def test_a_bullet_takes_the_scope_and_project_of_the_note_that_it_is_put_in(shop):
    shop.run(said(EVERYWHERE, 5, "prompt"), said(SQUASH, 6, project="wiki"), options=CURATED)
    everywhere, money, squash = (shop.note(words) for words in ("English", "cents", "squash"))
    paste(everywhere, cut_line(money, f"- {CENTS}") + "\n- Answer briefly.")
    paste(squash, cut_line(shop.note("Fridays"), f"- {FRIDAY}"))
    shop.run()
    places = [(shop.claim(words)["scope"], shop.claim(words)["project"]) for words in ("cents", "briefly", "Fridays")]
    assert places == [("everywhere", "shop"), ("everywhere", None), ("project", "wiki")]
    edit(squash, f"- {SQUASH}", cut_line(everywhere, f"- {EVERYWHERE}") + f"\n- {SQUASH}")
    shop.run()
    assert (shop.claim("English")["scope"], shop.claim("English")["project"]) == ("project", "wiki")


def test_a_bullet_that_is_edited_as_it_is_moved_is_still_one_claim(shop):
    before, money = shop.claim("Fridays"), shop.note("cents")
    paste(money, cut_line(shop.note("Fridays"), f"- {FRIDAY}").replace("Saturday", "Sunday"))
    shop.run()
    after = shop.claim("Sunday")
    assert (after["id"], after["pinned"], shop.note("Sunday")) == (before["id"], True, money)


def test_a_deleted_bullet_that_is_pasted_back_is_a_claim_again(shop):
    note = shop.note("EXIF")
    line = cut_line(note, f"- {LIMIT}")
    shop.run()
    paste(note, line)
    shop.run()
    assert (shop.claim("10 MB")["status"], shop.note("10 MB")) == ("active", note)


def test_an_edit_can_be_undone(shop):
    note = shop.note("EXIF")
    for old, new in (("10 MB", "12 MB"), ("12 MB", "10 MB")):
        edit(note, f"- Photo uploads are capped at {old}", f"- Photo uploads are capped at {new}")
        shop.run()
    assert LIMIT in shop.texts()


def test_an_old_copy_that_edits_what_has_since_been_replaced_flags_the_two(shop):
    note = shop.note("EXIF")
    yesterday = note.read_text()
    shop.run(said(NEW_LIMIT, 10))
    note.write_text(yesterday.replace("10 MB", "12 MB"))
    shop.run()
    assert shop.claim("12 MB")["conflicts_with"] == [shop.claim("50 MB")["id"]]


def test_an_old_copy_that_lacks_what_has_since_been_replaced_deletes_nothing(shop):
    note = shop.note("EXIF")
    yesterday = note.read_text()
    shop.run(said(NEW_LIMIT, 10))
    note.write_text(yesterday)
    cut_line(note, f"- {LIMIT}")
    shop.run()
    assert (shop.texts("superseded"), shop.texts("rejected")) == ([LIMIT], [])


def test_an_old_copy_does_not_delete_a_bullet_that_has_since_been_moved(shop):
    note, money = shop.note("EXIF"), shop.note("cents")
    yesterday = note.read_text()
    paste(money, cut_line(note, f"- {LIMIT}"))
    shop.run()
    note.write_text(yesterday)
    cut_line(note, f"- {LIMIT}")
    shop.run()
    assert shop.note("10 MB") == money


def test_a_bullet_that_may_have_moved_into_a_broken_note_is_not_deleted(shop):
    uploads, money = shop.note("EXIF"), shop.note("cents")
    paste(money, cut_line(uploads, f"- {LIMIT}"))
    edit(money, "\nproject:", "\ntags: [\nproject:")
    shop.run(code=1)
    assert (LIMIT in shop.texts(), f"- {LIMIT}" in uploads.read_text()) == (True, False)
    edit(money, "\ntags: [\nproject:", "\nproject:")
    cut_line(money, f"- {LIMIT}")
    shop.run()
    assert shop.texts("rejected") == [LIMIT]


def test_a_bullet_in_the_users_file_takes_their_edits_and_their_other_bullets_stay_theirs(shop):
    mine = shop.out / "Handbook.md"
    line = cut_line(shop.note("EXIF"), f"- {LIMIT}")
    mine.write_text(
        f"---\nproject: home\n---\n# Rules\n\n## Decisions\n- Buy flour.\n{line.replace('10 MB', '12 MB')}\n"
    )
    shop.run()
    assert (shop.claim("12 MB")["pinned"], shop.note("12 MB")) == (True, mine)
    assert "you put it in Handbook.md" in trail(shop, "12 MB")
    edit(mine, "12 MB", "14 MB")
    edit(mine, "# Rules", "# House rules")
    shop.run()
    assert (len(shop.claims()), shop.claim("14 MB")["project"]) == (4, "shop")
    cut_line(mine, "14 MB")
    shop.run()
    assert shop.claim("14 MB")["status"] == "rejected"


def test_a_note_that_is_back_from_the_bin_has_its_history_but_not_what_was_deleted_before(shop):
    shop.run(said(NEW_LIMIT, 10))
    note = shop.note("EXIF")
    cut_line(note, f"- {EXIF}")
    shop.run()
    text = note.read_text()
    note.unlink()
    shop.run()
    note.write_text(text)
    shop.run()
    assert (shop.texts("rejected"), shop.note("50 MB"), shop.note("10 MB")) == ([EXIF], note, note)


def test_an_older_version_of_a_deleted_note_brings_nothing_back(shop):
    note = shop.note("EXIF")
    older = note.read_text()
    shop.run(said(BUCKET, 10))
    note.unlink()
    shop.run()
    note.write_text(older)
    shop.run()
    assert shop.texts() == [CENTS, FRIDAY]


def test_a_note_that_comes_without_its_ledger_and_log_gives_its_claims_unpinned(shop):
    before = {claim["id"]: (claim["text"], claim["kind"], claim["note"]) for claim in shop.claims()}
    for folder in (".kb-distill", ".kb-distill-shared"):
        shutil.rmtree(shop.out / folder)
    shop.log.write_text("")
    shop.run()
    assert {claim["id"]: (claim["text"], claim["kind"], claim["note"]) for claim in shop.claims()} == before
    assert {(claim["project"], claim["pinned"]) for claim in shop.claims()} == {("shop", False)}
    assert "recovered from its note" in trail(shop, "cents")


def test_a_note_with_no_title_and_no_project_keeps_its_claims(shop):
    note = shop.note("cents")
    cut_line(note, "project:")
    cut_line(note, "# ")
    shop.run()
    assert (shop.claim("cents")["status"], shop.claim("cents")["project"]) == ("active", "shop")


def test_a_status_of_archived_takes_a_note_out_of_recall(shop):
    edit(shop.note("cents"), "\nproject:", "\nstatus: archived\nproject:")
    assert CENTS not in shop.recall("integer cents")


def test_the_note_for_every_project_cannot_be_given_to_one(kb):
    kb.run(said(EVERYWHERE, 5, "prompt"))
    edit(kb.note("English"), "\ntags:", "\nproject: wiki\ntags:")
    kb.run()
    assert (kb.claim("English")["scope"], kb.claim("English")["project"]) == ("everywhere", "shop")


def test_a_renamed_note_counts_as_touched_and_stays_when_it_is_emptied(shop):
    mine = shop.note("cents").rename(shop.out / "shop" / "mine.md")
    shop.run()
    shop("review", "--reject", shop.claim("cents")["id"])
    assert mine.exists()


def test_five_notes_of_many_may_be_deleted_at_once(kb):
    kb.run(*(said(fact, project=f"p{n}") for n, fact in enumerate(many_facts(11))), options=CURATED)
    for claim in kb.claims()[:5]:
        (kb.out / claim["note"]).unlink()
    kb.run()
    assert len(kb.claims()) == 6


@pytest.fixture
def queue(kb, doubting):
    kb.run(said(CENTS), said(FRIDAY))
    return kb.out / "REVIEW.md"


def test_a_dash_in_the_box_rejects(kb, queue):
    edit(queue, f"[ ] {CENTS}", f"[-] {CENTS}")
    kb.run()
    assert (kb.texts("rejected"), kb.texts("review")) == ([CENTS], [FRIDAY])


def test_a_line_that_lost_its_id_and_box_is_known_by_its_words(kb, queue):
    edit(queue, f"[ ] {CENTS} ^{kb.claim('cents')['id']}", CENTS)
    edit(queue, f"[ ] {FRIDAY} ^{kb.claim('Fridays')['id']}", f"[x] {FRIDAY}")
    kb.run()
    assert (kb.texts("review"), kb.texts(), kb.claim("Fridays")["pinned"]) == ([CENTS], [FRIDAY], False)


@pytest.mark.parametrize("answer", ["tick", "correct", "delete"])
def test_an_answer_is_acted_on_once_however_often_the_queue_is_saved(kb, queue, answer):
    if answer == "delete":
        cut_line(queue, CENTS)
    else:
        edit(queue, f"[ ] {CENTS}", f"[x] {CENTS}" if answer == "tick" else f"[ ] {CENTS} Always.")
    before = trail(kb, "cents")
    queue.write_text(queue.read_text() + "\n")
    assert trail(kb, "cents") == before
    assert "you " in before


def test_an_emptied_queue_decides_nothing(kb, queue):
    queue.write_text("\n")
    kb.run()
    assert kb.texts("review") == [CENTS, FRIDAY]


def test_a_queue_with_an_open_code_block_is_left_alone(kb, queue):
    edit(queue, "## Worth keeping?", "```\n## Worth keeping?")
    before = queue.read_text()
    kb.run(said(EXIF, 2), code=1)
    assert (queue.read_text(), len(kb.claims("review"))) == (before, 3)
    assert "REVIEW.md alone" in kb.last.err


def test_an_old_queue_does_not_decide_again_on_what_is_settled(kb, queue):
    yesterday = queue.read_text()
    kb("review", "--reject", kb.claim("cents")["id"])
    queue.write_text(yesterday.replace("[ ]", "[x]"))
    kb.run()
    assert (kb.texts("rejected"), kb.texts()) == ([CENTS], [FRIDAY])


def test_a_note_whose_front_matter_is_not_closed_is_left_alone(shop):
    edit(shop.note("cents"), "\n---\n", "\n")
    shop.run(code=1)
    assert "its front matter is not closed" in shop.last.err
    assert CENTS in shop.texts()


def test_a_bullet_with_a_code_block_under_it_is_pinned_in_the_same_words(shop):
    note = shop.note("EXIF")
    line = next(line for line in note.read_text().splitlines() if line.startswith(f"- {LIMIT}"))
    edit(note, line, f"{line}\n  ```\n  max_upload = 10\n  ```")
    shop.run(said(NEW_LIMIT, 10))
    assert (shop.claim(LIMIT)["status"], shop.claim(LIMIT)["pinned"]) == ("active", True)
    assert "max_upload" in note.read_text()


def test_a_bullet_that_is_rescued_from_a_deleted_note_is_the_same_claim(shop):
    before, uploads, money = shop.claim("10 MB"), shop.note("EXIF"), shop.note("cents")
    paste(money, cut_line(uploads, f"- {LIMIT}"))
    uploads.unlink()
    shop.run()
    assert (shop.claim("10 MB")["id"], shop.note("10 MB"), shop.texts("rejected")) == (before["id"], money, [EXIF])


def test_a_deleted_note_waits_while_its_bullet_may_be_in_a_broken_one(shop):
    friday, money = shop.note("Fridays"), shop.note("cents")
    paste(money, cut_line(friday, f"- {FRIDAY}"))
    edit(money, "\nproject:", "\ntags: [\nproject:")
    friday.unlink()
    shop.run(code=1)
    assert FRIDAY in shop.texts()


def test_two_bullets_are_followed_into_one_file_with_no_title(shop):
    mine, uploads = shop.out / "Handbook.md", shop.note("EXIF")
    mine.write_text(cut_line(uploads, f"- {LIMIT}") + "\n" + cut_line(uploads, f"- {EXIF}") + "\n")
    shop.run()
    assert shop.note("10 MB") == shop.note("EXIF") == mine
    assert "[Handbook]" in shop.files()["INDEX.md"]


def test_a_note_that_was_given_to_another_project_takes_that_projects_claims(shop):
    note = shop.note("EXIF")
    edit(note, "project: shop", "project: gallery")
    shop.run(said(BUCKET, 10, project="gallery"))
    assert shop.note("bucket") == shop.note("EXIF")


def test_a_tick_in_a_sync_tools_copy_of_the_queue_counts(kb, queue):
    queue.with_name("REVIEW (conflicted copy).md").write_text(queue.read_text().replace(f"[ ] {CENTS}", f"[x] {CENTS}"))
    kb.run()
    assert (kb.texts(), kb.texts("review")) == ([CENTS], [FRIDAY])
