"""The files follow what the LLM stages leave in the ledger, which these tests put there themselves."""

from contextlib import contextmanager

import pytest
from conftest import BUCKET, CENTS, EXIF, LIMIT, NEW_LIMIT, cut_line, edit, said
from msgspec.structs import replace

from kb_distill.claims import decisions, status
from kb_distill.ledger import claims, notes, statements
from kb_distill.manage.review import changing
from kb_distill.settings import Settings
from kb_distill.vault import names
from kb_distill.vault.projects import move_notes
from kb_distill.workspace import open_workspace

ROTATION, SIZE = "Pictures are turned upright first.", "They may be 10 MB at most."


@contextmanager
def stage(kb):
    with open_workspace(Settings(out=str(kb.out))) as workspace, changing(workspace):
        yield workspace


def claim_of(workspace, words):
    return next(
        claim for claim in claims.with_status(workspace.db, "active") if words in claim.text and not claim.pinned
    )


def synthesize(kb, title="Customer pictures"):
    with stage(kb) as workspace:
        exif, limit = claim_of(workspace, "EXIF"), claim_of(workspace, "10 MB")
        note = notes.by_id(workspace.db, [exif.note])[exif.note]
        if note.titled_by != "user":
            note.title, note.titled_by = title, "llm"
        note.tags, note.stale = title.lower().split(), True
        note.summary = [notes.sentence(ROTATION, [exif]), notes.sentence(SIZE, [limit])]
        notes.save(workspace.db, [note])


def test_title_tags_summary_and_name_follow_and_then_stay(shop):
    old = shop.note("EXIF")
    synthesize(shop)
    note = shop.out / "shop" / "customer-pictures.md"
    assert not old.exists()
    assert f"# Customer pictures\n\n{ROTATION} {SIZE}\n\n## " in note.read_text()
    assert "tags: [customer, pictures]" in note.read_text()
    assert f"(shop/customer-pictures.md) (2): {ROTATION}\n" in shop.files()["INDEX.md"]
    before = shop.files()
    synthesize(shop)
    shop.run()
    assert shop.files() == before
    synthesize(shop, "Images")
    assert "# Images" in note.read_text()


@pytest.mark.parametrize(
    "happening",
    [
        lambda kb: cut_line(kb.note("EXIF"), LIMIT),
        lambda kb: edit(kb.note("EXIF"), "capped at 10", "capped at 12"),
        lambda kb: kb.add(said(NEW_LIMIT, 10)),
        lambda kb: kb("forget", kb.claim("10 MB")["id"], "--yes"),
    ],
)
def test_a_sentence_does_not_outlive_its_claim(shop, happening):
    synthesize(shop, "Photo uploads")
    happening(shop)
    shop.run()
    assert ROTATION in shop.note("EXIF").read_text()
    assert SIZE not in "".join(shop.files().values())


@pytest.mark.parametrize("theirs", ["Ask Sam. Then turn them upright.\n\n", ""])
def test_an_edited_or_deleted_summary_title_and_tags_are_the_users(shop, theirs):
    synthesize(shop)
    note = shop.note("EXIF")
    edit(note, f"# Customer pictures\n\n{ROTATION} {SIZE}\n\n", f"# My pictures\n\n{theirs}")
    edit(note, "[customer, pictures]", "[mine]")
    synthesize(shop, "Images")
    assert f"# My pictures\n\n{theirs}## " in note.read_text()
    assert "tags: [mine]" in note.read_text()
    assert shop.recall("rotated uploads", "--tag", "mine")
    assert ("(2): Ask Sam.\n" in shop.files()["INDEX.md"]) == bool(theirs)


@pytest.mark.parametrize("link", ["[[{stem}]]", "[[shop/{stem}#Lessons|see]]", "[see](../shop/{stem}.md)"])
def test_a_note_that_the_user_links_to_keeps_its_name(shop, link):
    note = shop.note("EXIF")
    (shop.out / "diary.md").write_text(link.format(stem=note.stem))
    synthesize(shop)
    assert shop.note("EXIF") == note


def test_no_name_differs_only_in_case_from_the_users(shop):
    (shop.out / "shop" / "Customer-Pictures.md").write_text("Mine.\n")
    (shop.out / "Garden").mkdir()
    synthesize(shop)
    shop.run(said(CENTS, project="garden"))
    assert shop.note("EXIF").name == "customer-pictures-2.md"
    assert not (shop.out / "garden").exists()


def test_a_rename_that_is_cut_short_is_not_the_users(shop, monkeypatch):
    def move_and_die(workspace, stale):
        for note in stale:
            (workspace.root / note.path).rename(workspace.root / note.next_path)
        raise KeyboardInterrupt

    with monkeypatch.context() as patched:
        patched.setattr(names, "move_files", move_and_die)
        with pytest.raises(KeyboardInterrupt):
            synthesize(shop)
    shop.run()
    assert ROTATION in (shop.out / "shop" / "customer-pictures.md").read_text()
    with stage(shop) as workspace:
        assert not any(note.touched for note in notes.every(workspace.db))


def test_notes_follow_a_renamed_project(shop):
    with stage(shop) as workspace:
        workspace.db.execute("UPDATE claims SET project = 'store'")
        move_notes(workspace, "shop", "store")
    assert shop.note("EXIF").parent.name == "store"
    assert "project: store\n" in shop.note("EXIF").read_text()


def test_a_proposal_and_its_acceptance_share_a_footnote(shop):
    with stage(shop) as workspace:
        claim = claim_of(workspace, "cents")
        (saved,) = statements.evidence(workspace.db, [claim.id])[claim.id]
        quote = replace(saved, quoted=True, conversation="talk", ts=saved.ts + 86_400)
        proposal = replace(quote, observation=1, text="Shall I use **cents**?", source="turn", speaker="agent")
        acceptance = replace(quote, observation=2, text="yes do", source="prompt", speaker="person")
        statements.save(workspace.db, [proposal, acceptance])
        claims.save(workspace.db, [claim])
    assert '[^2]: 2026-03-02, the agent: "Shall I use cents?"; you: "yes do"\n' in shop.note("cents").read_text()


def test_a_claim_whose_kind_changed_moves_to_that_section(shop):
    with stage(shop) as workspace:
        claims.save(workspace.db, [replace(claim_of(workspace, "cents"), kind="workflow")])
    assert f"## Workflows\n- {CENTS}" in shop.note("cents").read_text()
    assert shop.note("cents").read_text().count("## ") == 1


def test_the_digest_tells_what_is_new_changed_and_gone_and_restore_undoes_it(shop):
    shop.run(said(BUCKET, 10))
    with stage(shop) as workspace:
        tomorrow = workspace.clock() + 86_400
        workspace.clock = lambda: tomorrow
        claims.save(workspace.db, [replace(claim_of(workspace, "cents"), text="Amounts are whole cents.")])
        status.change(workspace, claim_of(workspace, "EXIF"), "review", "its quotes do not say so", by="llm")
        decisions.merge(workspace, claim_of(workspace, "bucket"), claim_of(workspace, "10 MB"), "one point")
    exif, bucket = shop.claim("EXIF")["id"], shop("restore").out.split("  merged")[0][-12:]
    digest = shop.files()["INDEX.md"].split("## ")[1]
    assert ".md):\n  - Changed: Amounts are whole cents.\n" in digest
    assert f"~~{EXIF}~~ (its quotes do not say so; undo with `kb-distill restore {exif}`)" in digest
    assert f"restore {bucket}" in digest
    assert "- New" not in digest
    assert "why it waits: its quotes do not say so" in shop.files()["REVIEW.md"]
    assert "why it waits: its quotes do not say so" in shop("review").out
    assert exif in shop("restore").out
    shop("restore", exif, bucket)
    assert {EXIF, BUCKET} <= set(shop.texts())
    assert "Gone" not in shop.files()["INDEX.md"]


def test_the_note_for_all_projects_leaves_its_claims_their_own(shop):
    with stage(shop) as workspace:
        claim = claim_of(workspace, "cents")
        note = notes.by_id(workspace.db, [claim.note])[claim.note]
        notes.save(workspace.db, [replace(note, project=None, everywhere=True, stale=True)])
    note = shop.note("cents")
    assert "project:" not in note.read_text()
    edit(note, "tags:", "project: other\ntags:")
    edit(note, "\n\n[^1]", f"\n{cut_line(shop.note('EXIF'), 'EXIF')}\n\n[^1]")
    shop.run()
    assert {claim["project"] for claim in shop.claims()} == {"shop"}


def test_a_bullet_in_the_summarys_own_words_is_not_the_summary(shop):
    edit(shop.note("EXIF"), "\n\n[^", f"\n- {ROTATION} {SIZE}\n\n[^")
    synthesize(shop)
    assert shop.note("EXIF").read_text().count(f"{ROTATION} {SIZE}") == 2
