import re
import shutil

import pytest
from conftest import BUCKET, CENTS, CURATED, EXIF, FRIDAY, LIMIT, NEW_LIMIT, cut_line, edit, many_facts, said
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from kb_distill.text.controls import one_line
from kb_distill.text.markdown import escaped
from kb_distill.vault.document import parse, wording_key


def test_a_fix_a_paragraph_a_key_and_a_move_all_survive_new_evidence(shop):
    note, moved = shop.note("EXIF"), shop.out / "mine" / "Pictures.md"
    edit(note, "10 MB", "12 MB")
    edit(note, "\n---\n# ", "\nowner: sam\n---\nAsk Sam before changing these.[^me]\n\n# My ")
    note.write_text(note.read_text() + "[^me]: Or anyone on call.\n")
    moved.parent.mkdir()
    note.rename(moved)
    shop.run(said(BUCKET, 10), said(NEW_LIMIT, 11))
    text = moved.read_text()
    for kept in ("12 MB", "owner: sam", "Ask Sam before changing these.[^me]", "[^me]: Or anyone", "# My ", BUCKET):
        assert kept in text
    assert not note.exists()
    assert shop.claim("12 MB")["pinned"]
    assert (shop.claim("50 MB")["status"], shop.claim("50 MB")["conflicts_with"]) == (
        "review",
        [shop.claim("12 MB")["id"]],
    )
    assert "mine/Pictures.md" in shop.files()["INDEX.md"]


def test_an_added_bullet_is_a_claim_at_the_next_query(shop):
    note = shop.note("cents")
    edit(note, "\n\n[^1]", "\n* Refunds go back to the **original** card.\n- [ ] ask about VAT\n\n[^1]")
    assert shop.recall("where do refunds go", "-k", 1) == ["Refunds go back to the **original** card."]
    shop.run()
    assert (
        f"* Refunds go back to the **original** card. ^{shop.claim('Refunds')['id']}\n- [ ] ask about VAT"
        in note.read_text()
    )
    assert len(shop.claims()) == 5


def test_a_line_copied_to_start_a_new_bullet_is_a_new_claim(shop):
    note = shop.note("cents")
    line = next(line for line in note.read_text().split("\n") if CENTS in line)
    edit(note, line, f"{line.replace(CENTS, 'VAT is added last.')}\n{line}")
    before = shop.claim("cents")
    shop.run()
    assert shop.claim("cents") == before
    assert shop.claim("VAT")["id"] != before["id"]
    assert note.read_text().count(before["id"]) == 1


def test_a_moved_bullet_stays_and_takes_its_source_along(shop):
    target = shop.note("cents")
    edit(target, "\n\n[^1]", f"\n{cut_line(shop.note('EXIF'), 'EXIF')}\n\n[^1]")
    shop.run(said(BUCKET, 10))
    assert shop.note("EXIF") == target
    label = re.search(r"sideways\.\[\^(\d+)\]", target.read_text())[1]
    assert f"[^{label}]: 2026-03-02" in target.read_text()


@pytest.mark.parametrize("whole_note", [False, True])
def test_what_is_deleted_stays_gone_even_against_a_paraphrase(shop, whole_note):
    shop.run(said("tests need Docker", 10), options=CURATED)
    note, claim = shop.note("Docker"), shop.claim("Docker")
    note.unlink() if whole_note else cut_line(note, "Tests need Docker")
    shop.add(said("The test suite always needs Docker running.", 5), log=shop.folder / "old.jsonl")
    assert "repeating what you deleted" in shop("run", shop.folder / "old.jsonl").out
    assert not any("^c-" in line and "Docker" in line for text in shop.files().values() for line in text.split("\n"))
    assert claim["id"] in shop("restore").out
    shop("restore", claim["note"])
    assert claim["id"] in shop.note("Tests need Docker").read_text()


def test_a_formatter_changes_no_claim(shop):
    note, before = shop.note("EXIF"), shop.rows("claims")
    text = note.read_text().replace("\n- ", "\n\n* ").replace("stripped, ", "stripped,\n  ").replace("[^1]", "[^7]")
    text = re.sub(r"tags: \[(.*)\]", r"tags:\n  - \1", text)
    note.write_bytes(b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode())
    assert shop.rows("claims") == before
    shop.run(said(NEW_LIMIT, 10))
    assert shop.claim("10 MB")["status"] == "superseded"
    assert b"stripped,\r\n  or portraits" in note.read_bytes()
    assert len(re.findall(r"(?m)^\[\^", note.read_text())) == 2


def test_files_that_are_not_ours_are_never_touched(kb):
    theirs = {
        "INDEX.md": "# Mine\n",
        "REVIEW.md": "- [x] a\n",
        "shop/money.md": "- a bullet\n",
        "shop/integer-cents.md": "---\n[",
    }
    (kb.out / "shop").mkdir(parents=True)
    for name, text in theirs.items():
        (kb.out / name).write_text(text)
    kb.run(said(CENTS))
    kb.run(said(FRIDAY))
    assert theirs.items() <= kb.files().items()
    assert kb.texts() == [CENTS, FRIDAY]


def test_what_the_user_writes_in_the_index_is_kept(shop):
    edit(shop.out / "INDEX.md", "# Index\n", "# Index\n\nStart with the uploads note.\n")
    for text in (BUCKET, NEW_LIMIT):
        shop.run(said(text, 10))
        assert shop.files()["INDEX.md"].count("Start with the uploads note.") == 1


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: re.sub(r"tags: .*", "tags: [billing", text).encode(),
        lambda text: text.replace("## ", "<<<<<<< HEAD\n=======\n>>>>>>> main\n## ", 1).encode(),
        lambda text: text.replace("## ", "```\n## ", 1).encode(),
        lambda text: text.encode("utf-16"),
        lambda text: b"",
    ],
)
def test_a_damaged_note_is_named_and_left_while_the_others_go_on(shop, damage):
    note = shop.note("EXIF")
    whole = note.read_text()
    note.write_bytes(damage(whole))
    shop.run(said(BUCKET, 10), said("Never squash merges.", 11), code=1)
    assert str(note) in shop.last.err
    assert note.read_bytes() == damage(whole)
    assert "squash" in shop.note("squash").read_text()
    note.write_text(whole)
    shop.run()
    assert all(text in note.read_text() for text in (EXIF, LIMIT, BUCKET))


def test_a_copy_that_the_user_made_is_named_and_left(shop):
    note = shop.note("EXIF")
    copy = shutil.copy(note, note.with_name("photo copy.md"))
    before = copy.read_text()
    shop.run(said(BUCKET, 10), code=1)
    assert str(copy) in shop.last.err
    assert (copy.read_text(), BUCKET in note.read_text()) == (before, True)


def test_a_suddenly_empty_folder_is_a_fault(shop):
    before = shop.files()
    for name in before:
        (shop.out / name).unlink()
    assert "vanished" in shop("run", shop.log, code=1).err
    assert len(shop.claims()) == 4
    shop("restore", "--missing")
    assert shop.files().keys() == before.keys()
    assert EXIF in shop.note("EXIF").read_text()


def test_a_mass_deletion_can_be_confirmed(kb):
    kb.run(*(said(text, project=f"p{n}") for n, text in enumerate(many_facts(6))), options=CURATED)
    for number in range(5):
        shutil.rmtree(kb.out / f"p{number}")
    kb.run(code=1)
    kb.run(options=["--confirm-deletions"])
    assert (len(kb.claims()), len(kb.claims("rejected"))) == (1, 5)


@pytest.mark.usefixtures("doubting")
def test_the_queue_takes_ticks_deletions_and_corrections(kb):
    kb.run(*map(said, (CENTS, EXIF, FRIDAY, "Invoices are numbered per year, because the auditors require it.")))
    queue = kb.out / "REVIEW.md"
    edit(queue, f"[ ] {CENTS}", f"[x] {CENTS}")
    edit(queue, "on Fridays", "on Thursdays")
    cut_line(queue, "EXIF")
    assert kb.texts() == [CENTS, FRIDAY.replace("Fridays", "Thursdays")]
    kb.run()
    assert kb.texts("rejected") == [EXIF]
    assert CENTS in kb.note("cents").read_text()
    assert (queue.read_text().count("- ["), "Your notes" in queue.read_text()) == (1, False)
    queue.unlink()
    kb.run()
    assert "Invoices" in queue.read_text()


def test_review_by_flags(shop):
    edit(shop.note("10 MB"), "10 MB", "12 MB")
    shop.run(said(NEW_LIMIT, 10))
    assert "would replace: Photo uploads are capped at 12 MB" in shop("review").out
    shop("review", "--accept", shop.claim("50 MB")["id"], "--text", "Photo uploads are capped at 40 MB.")
    assert shop.claim("12 MB")["superseded_by"] == shop.claim("40 MB")["id"]
    assert "~~Photo uploads are capped at 12 MB" in shop.note("40 MB").read_text()


@pytest.mark.usefixtures("doubting")
def test_the_queue_is_bounded_and_expires(kb):
    kb.run(*map(said, (CENTS, EXIF, FRIDAY)))
    best = max(kb.claims("review"), key=lambda claim: claim["score"])["score"]
    kb.settings("review_limit = 1")
    kb.run()
    assert [claim["score"] for claim in kb.claims("review")] == [best]
    kb.settings("review_days = 0")
    kb.run()
    assert {row["fate"] for row in kb.rows("observations")} == {"weak"}
    assert (kb.recall("integer cents"), kb.recall("integer cents", "--all")) == ([], [CENTS])


def test_a_superseded_claim_can_be_restored(shop):
    shop.run(said(NEW_LIMIT, 10))
    shop("restore", shop.claim("10 MB")["id"])
    assert "~~" not in shop.note("10 MB").read_text()
    assert shop.claim("10 MB")["conflicts_with"] == [shop.claim("50 MB")["id"]]


def test_reprocess_applies_new_filters_and_keeps_edits_and_decisions(shop):
    edit(shop.note("10 MB"), "10 MB", "12 MB")
    cut_line(shop.note("cents"), CENTS)
    shop.run(said("never squash merges", 9, "prompt"), options=["--filters", "amp-mem"])
    shop.settings("[cut]\npatterns = ['Photo']")
    shop.run(options=["--reprocess"])
    assert shop.texts() == ["Never squash merges.", LIMIT.replace("10", "12"), FRIDAY]
    assert "EXIF" not in "".join(shop.files().values())
    before = shop.files(), shop.rows("claims"), shop.rows("observations")
    shop.run(options=["--reprocess"])
    assert (shop.files(), shop.rows("claims"), shop.rows("observations")) == before


HOSTILE = (
    "<script>alert(1)</script> ![](http://example.com/a.png) [[x]] --- @file #tag %%hid%% [^1] ^c-01 \x1b[31mred `<b>`"
)


def test_text_stays_text(kb):
    kb.run(said(HOSTILE, project="../../up <b>"), options=CURATED)
    (claim,) = kb.claims()
    assert (kb.out / claim["note"]).resolve().is_relative_to(kb.out)
    page = kb.folder / "page.html"
    kb("report", "--html", page)
    assert "<script" not in page.read_text()
    assert "up <b>" not in page.read_text()
    for text in (*kb.files().values(), kb("context").out, kb("recall", "script").out):
        html = MarkdownIt().render(text.partition("\n---\n")[2] or text)
        assert not re.search(r"<script|<img|<b>|\x1b|[^>]@file", html)
        assert not re.search(r"\[\[|%%| #tag", text)
    assert "\x1b" not in kb("why", claim["evidence"][0]).out
    kb.note("alert").write_text(kb.note("alert").read_text() + "\n")
    assert kb.claims() == [claim]


def test_bare_code_is_quoted_rather_than_escaped():
    assert (
        escaped("check service._running, EXPO_* and __a__. x => y")
        == "check `service._running`, `EXPO_*` and `__a__`. x => y"
    )


@settings(derandomize=True, max_examples=400, deadline=None, database=None)
@given(
    st.text("ab 1.-+#*_`\\[]()<>!~&;@$%^=|:\n", min_size=1, max_size=16)
    .map(one_line)
    .filter(lambda text: text.strip("`\\ "))
)
def test_any_text_makes_one_inert_bullet_that_reads_back(text):
    line = f"- {escaped(text)}[^1] ^c-0123456789"
    (bullet,) = parse(line).bullets
    assert (bullet.id, wording_key(bullet.text)) == ("c-0123456789", wording_key(text))
    assert set(re.findall(r"<(\w+)", MarkdownIt().enable("strikethrough").render(line))) <= {"ul", "li", "code"}
    assert MarkdownIt().render(line).count("<li>") == 1


def rebuild(kb):
    shutil.rmtree(kb.out / ".kb-distill")
    kb.run()


def test_nested_and_struck_text_changes_what_the_agent_is_told(shop):
    note = shop.note("Fridays")
    edit(note, "\n\n[^1]", "\n  - except hotfixes\n\n[^1]")
    edit(note, "- We never", "- ~~We never~~ We rarely")
    assert shop.recall("hotfixes")[0] == f"{FRIDAY.replace('never', 'rarely')} (except hotfixes)"
    shop("forget", "Fridays", "--yes")
    assert "hotfixes" not in "".join(shop.files().values())


def test_a_struck_bullet_is_deleted_and_restored_in_place(shop):
    note, claim = shop.note("cents"), shop.claim("cents")
    edit(note, CENTS, f"~~{CENTS}~~")
    assert shop.texts("rejected") == [CENTS]
    shop("restore", claim["id"])
    assert (note.read_text().count(CENTS), "~~" in note.read_text()) == (1, False)


def test_a_move_in_two_steps_keeps_the_evidence(shop):
    source, evidence = shop.note("EXIF"), shop.claim("EXIF")["evidence"]
    line = next(line for line in source.read_text().split("\n") if "EXIF" in line)
    edit(target := shop.note("cents"), "\n\n[^1]", f"\n{line}\n\n[^1]")
    shop("context")
    cut_line(source, "EXIF")
    shop.run()
    assert (shop.note("EXIF"), shop.claim("EXIF")["evidence"]) == (target, evidence)


def test_a_note_is_followed_through_a_mangled_header_and_into_another_project(shop):
    note = shop.note("cents")
    note.write_text(
        re.sub(r"(?s)---\n(.*?)\n---", lambda m: f"{'_' * 70}\n\n## {' '.join(m[1].split())}\n", note.read_text())
    )
    note.rename(shop.out / "money.md")
    edit(shop.note("Fridays"), "project: shop", "project: ops")
    assert (shop.claim("cents")["note"], shop.claim("Fridays")["project"]) == ("money.md", "ops")


def test_a_rebuild_keeps_pins_retirements_ticks_and_remarks(shop, monkeypatch):
    shop.run(said(NEW_LIMIT, 10))
    cut_line(shop.note("50 MB"), NEW_LIMIT)
    edit(shop.note("cents"), "\n\n[^1]", f"\n- {BUCKET}\n\n[^1]")
    shop.run(said(BUCKET, 11))
    monkeypatch.setattr("kb_distill.records.claims.SIGNAL", 2)
    shop.run(said("Never squash merges.", 12))
    edit(shop.out / "REVIEW.md", "[ ] Never squash", "[x] Never squash")
    edit(shop.out / "INDEX.md", "# Index\n", "# Index\n\nStart with uploads.\n")
    rebuild(shop)
    assert shop.texts() == sorted([BUCKET, CENTS, EXIF, FRIDAY, "Never squash merges."])
    assert shop.claim("bucket")["pinned"]
    assert shop.files()["INDEX.md"].endswith("## Your notes\n\nStart with uploads.\n")
    assert "Your notes" not in shop.files()["REVIEW.md"]
