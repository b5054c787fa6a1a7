import pytest
from conftest import BUCKET, CENTS, CURATED, EXIF, FRIDAY, LIMIT, many_facts, said

from kb_distill.ledger import notes
from kb_distill.ledger.database import transaction
from kb_distill.settings import load_settings
from kb_distill.workspace import open_workspace


def test_a_japanese_note_keeps_its_identifier(kb):
    texts = [
        "`RETRY_MAX` は必ず5以下にすること。超えると外部APIにブロックされる。",
        "`RETRY_MAX` は起動時にしか読まれないので、変更したら再起動が必要。",
        "`RETRY_MAX` を0にすると無限にリトライする仕様なので注意。",
    ]
    kb.run(*(said(text, day) for day, text in enumerate(texts, 1)))
    (path,) = {claim["note"] for claim in kb.claims()}
    assert (kb.out / path).read_text("utf-8").count("- `RETRY_MAX`") == 3
    assert "retry-max" in path


@pytest.mark.parametrize(
    ("text", "title"),
    [("We use pnpm in this repo.", "pnpm"), ("The deploy script refuses untagged commits.", "Deploy script")],
)
def test_a_title_is_no_verb_and_no_vague_word(kb, text, title):
    kb.run(said(text), options=CURATED)
    assert f"\n# {title}\n" in kb.note(text).read_text()


def test_notes_keep_their_files_as_they_grow_and_stay_readable(kb):
    kb.run(said(CENTS), said(EXIF), options=CURATED)
    first = {claim["id"]: claim["note"] for claim in kb.claims()}
    kb.run(said(LIMIT, 2), *(said(text, 3) for text in many_facts(60)), options=CURATED)
    claims = kb.claims()
    assert first.items() <= {claim["id"]: claim["note"] for claim in claims}.items()
    assert kb.note("10 MB") == kb.note("EXIF")
    assert max(text.count(" ^c-") for name, text in kb.files().items() if "/" in name) <= 30
    assert all(claim["text"] in kb.files()[claim["note"]] for claim in claims)


WISHES = [
    "Never put emoji in anything that you write for me.",
    "Always answer in British English, I prefer its spelling.",
    "Don't ever schedule my meetings before ten in the morning.",
]


def wish(text, day):
    return said(text, day, "prompt", type="preference")


def test_lone_wishes_share_a_note_until_one_finds_company(kb):
    kb.run(said(EXIF), said(LIMIT), *(wish(text, day) for day, text in enumerate(WISHES, 2)), options=CURATED)
    assert {kb.claim(text)["note"] for text in WISHES} == {"shop/working-preferences.md"}
    kb.run(
        said("Meetings in the morning are scheduled in the shared calendar, for thirty minutes.", 9), options=CURATED
    )
    assert kb.note("before ten") == kb.note("shared calendar") != kb.note("emoji") == kb.note("British")


def change(kb, table_change):
    with open_workspace(load_settings(out=str(kb.out))) as workspace, transaction(workspace.db):
        table_change(workspace.db)


def test_what_holds_everywhere_has_one_note_of_no_project(kb):
    kb.run(wish(WISHES[0], 1), said(WISHES[1], 2, project="ops"), said(CENTS), options=CURATED)
    change(kb, lambda db: db.execute("UPDATE claims SET scope = 'everywhere', note = NULL WHERE text != ?", (CENTS,)))
    kb.run(said(EXIF, 3), said(LIMIT, 4, project=None), options=CURATED)
    assert kb.claim("emoji")["note"] == kb.claim("British")["note"] == "preferences-for-every-project.md"
    assert (kb.claim("emoji")["project"], kb.claim("British")["project"]) == ("shop", "ops")
    assert kb.note("emoji").read_text().count(" ^c-") == 2


def test_a_note_that_the_llm_arranged_keeps_its_title_and_its_claims(kb):
    kb.run(said(CENTS), said(FRIDAY), said(EXIF), said(LIMIT), options=CURATED)

    def arrange(db):
        (note,) = [note for note in notes.every(db) if "upload" in note.title.lower()]
        note.title, note.titled_by, note.titled_at = "House rules", "llm", 1
        notes.save(db, [note])
        db.execute("UPDATE claims SET note = ?, synthesized = 1", (note.id,))
        db.execute("UPDATE notes SET stale = 1")

    change(kb, arrange)
    kb.run(said(BUCKET, 5), said("Deploys on Fridays need the owner's approval.", 6), options=CURATED)
    (path,) = {kb.note(text) for text in (CENTS, FRIDAY, EXIF, LIMIT)}
    assert "\n# House rules\n" in path.read_text()


def test_tags_follow_a_new_title(kb):
    kb.run(said("Tax is rounded once, on the invoice total."), options=CURATED)
    more = ["Invoice numbers never have gaps.", "Invoice numbers start with the year.", "Invoice numbers are final."]
    kb.run(*(said(text, 2) for text in more), options=CURATED)
    text = kb.note("gaps").read_text()
    assert "tags: [invoice, numbers]" in text
    assert "\n# Invoice numbers\n" in text
