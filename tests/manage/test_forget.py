import re
import shutil
import sqlite3
import zlib
from contextlib import closing

import pytest
from conftest import CENTS, CURATED, Kb, edit, said
from traces import traces


def test_forget_previews_then_leaves_no_trace_even_in_a_rebuilt_ledger(shop):
    fact = "The Zanzibar merger must never be mentioned in commit messages."
    shop("capture", stdin=b'{"source": "prompt", "content": "look up the zanzibar papers for me"}')
    shop.run(said(fact, 10), said("zanzibar.txt", 11, "tool", tool="Read"))
    assert fact in shop("forget", "zanzibar").out
    assert fact in shop.texts()
    shop("forget", "zanzibar", "--yes")
    assert not traces(shop.out, "zanzibar")
    shutil.rmtree(shop.out / ".kb-distill")
    shop.run(said(fact, 12))
    assert "zanzibar" not in shop.everything_stored().lower()
    assert len(shop.claims()) == 4


def test_forget_reaches_unread_captures_former_wordings_and_stale_copies(shop):
    shop("capture", stdin=b'{"source": "prompt", "content": "Always deploy the Narwhal service last."}')
    note = shop.note("EXIF")
    for old, new in (("10 MB", "25 MB"), ("25 MB", "30 MB")):
        edit(note, old, new)
        shop("context")
    stale = note.read_text()
    for phrase in ("narwhal", "25 MB", "EXIF"):
        shop("forget", phrase, "--yes")
    note.write_text(stale)
    shop.run()
    assert not re.search("Narwhal|25 MB|EXIF", shop.everything_stored())


def test_a_forgotten_password_does_not_come_back_in_other_words(shop):
    shop.run(said("Always unlock the kiosk with Quince4471 before the import.", 9), options=CURATED)
    shop("forget", "Quince4471", "--yes")
    shop.run(said("Quince4471 must always be typed twice on the kiosk keypad.", 10), options=CURATED)
    assert not traces(shop.out, "Quince4471")


def test_a_password_in_a_claim_forgotten_by_its_id_stays_out_too(shop):
    shop.run(said("Always unlock the kiosk with Quince4471 before the import.", 9), options=CURATED)
    shop("forget", shop.claim("kiosk")["id"], "--yes")
    shop.run(said("Quince4471 must always be typed twice on the kiosk keypad.", 10), options=CURATED)
    assert not traces(shop.out, "Quince4471")


@pytest.mark.parametrize("with_own_paragraph", [False, True])
def test_forget_in_a_copied_folder_clears_title_tags_and_file_name(kb, with_own_paragraph):
    kb.run(said("Okapi invoices are always exported as CSV.", topic="Okapi invoices", tags=["okapi"]), options=CURATED)
    copy = Kb(kb.folder / "elsewhere")
    shutil.copytree(kb.out, copy.out)
    if with_own_paragraph:
        note = copy.note("Okapi")
        note.write_text(note.read_text() + "\nAsk accounting about the totals.\n\n- Totals are rounded last.\n")
    copy("forget", "okapi", "--yes")
    assert not traces(copy.out, "okapi")
    copy.run()
    assert ("Ask accounting about the totals." in "".join(copy.files().values())) == with_own_paragraph
    assert not traces(copy.out, "okapi")


@pytest.mark.parametrize(
    "record",
    [
        said("ran it", 9, "tool", tool="Bash", command="deployctl okapi --now"),
        said("ran it", 9, "tool", tool="okapi_sync"),
        said("Labels are always printed in black.", 9, id="okapi-17"),
        said("Labels are always printed in black.", 9, session="okapi-night"),
        said("Labels are always printed in black.", 9, project="okapi"),
        said("Labels are always printed in black.", 9, project="/srv/okapi/labels"),
    ],
)
def test_forget_reaches_what_is_kept_about_a_record(shop, record):
    shop.run(record)
    kept = shop.texts()
    assert traces(shop.out, "okapi")
    shop("forget", "okapi", "--yes")
    assert not traces(shop.out, "okapi")
    shop.run()
    assert not traces(shop.out, "okapi")
    assert shop.texts() == kept


def test_forget_takes_the_start_of_a_command_with_the_rest(shop):
    shop.run(said("ran it", 9, "tool", tool="Bash", command="deployctl okapi --now"))
    shop("forget", "deployctl okapi --now", "--yes")
    assert not traces(shop.out, "okapi")


def test_forget_leaves_no_words_in_the_history_of_a_rival(shop):
    shop.run(said("Labels are printed in vermilion.", 9), said("Labels are printed in black.", 10), options=CURATED)
    shop("forget", shop.claim("vermilion")["id"], "--yes")
    assert not traces(shop.out, "vermilion")


def test_forget_reaches_tables_that_it_was_never_told_of(shop):
    with closing(sqlite3.connect(shop.out / ".kb-distill" / "ledger.db")) as db, db:
        db.execute("CREATE TABLE later (plain TEXT, packed BLOB)")
        db.execute("INSERT INTO later VALUES ('an Okapi', ?)", (zlib.compress(b"\x91\xa8an okapi"),))
        db.execute("CREATE VIRTUAL TABLE later_index USING fts5(words)")
        db.execute("INSERT INTO later_index VALUES ('an okapi')")
    shop("forget", "okapi", "--yes")
    assert not traces(shop.out, "okapi")


@pytest.mark.parametrize("word", ["active", "manual", "model", "signal", "title", "notes"])
def test_forgetting_one_of_the_programs_own_words_breaks_nothing(shop, word):
    shop("forget", word, "--yes")
    shop.run(said("Labels are always printed in black.", 9))
    assert CENTS in shop.texts()
    assert shop("report").out


@pytest.mark.parametrize("name", ["mine.md", "mine.mdx", "MINE.MD"])
def test_forget_names_the_users_own_files_that_still_hold_the_phrase(shop, name):
    (shop.out / name).write_text("Prices are in integer cents, as I recall.\n")
    result = shop("forget", "integer cents", "--yes")
    assert f"{name} still mentions it" in result.err
