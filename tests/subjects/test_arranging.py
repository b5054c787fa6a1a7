"""Where the LLM may file claims, and which titles and summaries it may change."""

import re

import pytest
from conftest import BUCKET, CENTS, CURATED, cut_line, edit, said
from scripted import learn, note, verdict

SUMMARY = "Photo uploads are capped."
POST = "Harvest reports leave by post each month."


@pytest.fixture
def titled(shop, model):
    model.editor = lambda m: {"notes": [note(m, "Customer photos", "EXIF", "10 MB", summary=SUMMARY)]}
    model.run()
    return shop


def title(path):
    return re.search(r"(?m)^# (.*)", path.read_text())[1]


def into_other_note(material, shown, *texts):
    """A draft for a note that the request shows by its title alone."""
    number = int(re.search(rf'(?m)^Note (\d+): "{shown}"', material)[1])
    return note(material, "", *texts, new=True) | {"note": number}


@pytest.mark.parametrize("by", ["number", "title"])
def test_a_new_claim_joins_a_note_that_was_only_named(titled, model, by):
    titled.run(said(POST, 9), options=CURATED)
    if by == "number":
        model.editor = lambda m: {"notes": [into_other_note(m, "Customer photos", POST)]}
    else:
        model.editor = lambda m: {"notes": [note(m, "customer Photos", POST, new=True)]}
    model.run()
    assert re.findall(r'(?m)^Note \d+: (".*")', model.server.materials[-1]) == ['"Customer photos"']
    assert titled.note(POST) == titled.note("EXIF")
    assert f"# Customer photos\n\n{SUMMARY}" in titled.note(POST).read_text()


def test_an_archived_note_is_not_offered(titled, model):
    edit(titled.note("EXIF"), "\nproject:", "\narchived: true\nproject:")
    titled.run(said(POST, 9), options=CURATED)
    model.editor = lambda _: {}
    model.run()
    assert "Customer photos" not in model.server.materials[-1]


@pytest.mark.parametrize("change", ["\narchived: true\nproject:", "\ntags: [\nproject:"], ids=["archived", "broken"])
def test_a_note_that_was_closed_or_broken_meanwhile_takes_nothing(shop, model, change):
    path = shop.note("EXIF")

    def meanwhile(material):
        edit(path, "\nproject:", change)
        return {"notes": [note(material, "", "EXIF", "cents"), note(material, "Busy days", "Fridays")]}

    model.editor = meanwhile
    model.run(code=0 if "archived" in change else 1)
    assert shop.note("cents") != path
    assert title(shop.note("Fridays")) == "Busy days"


def test_a_claim_is_filed_where_it_is_named_first(shop, model):
    drafts = [("Money", "cents"), ("Photos", "EXIF", "10 MB"), ("Busy days", "Fridays", "cents")]
    model.editor = lambda m: {"notes": [note(m, *draft) for draft in drafts]}
    model.run()
    assert [title(shop.note(words)) for words in ("cents", "EXIF", "Fridays")] == ["Money", "Photos", "Busy days"]


def test_two_drafts_for_one_note_split_it(shop, model):
    model.editor = lambda m: {"notes": [note(m, "Rotation", "EXIF"), note(m, "Size cap", "10 MB")]}
    model.run()
    assert [title(shop.note(words)) for words in ("EXIF", "10 MB")] == ["Rotation", "Size cap"]


def test_of_two_drafts_with_one_title_the_first_summary_stands(shop, model):
    model.editor = lambda m: {
        "notes": [
            note(m, "House rules", "Fridays"),
            note(m, "House rules", "10 MB", summary=SUMMARY, new=True),
            note(m, "House rules", "cents", summary="Money is stored as cents.", new=True),
        ]
    }
    model.run()
    assert shop.note("cents") == shop.note("10 MB") == shop.note("Fridays")
    assert f"# House rules\n\n{SUMMARY}\n" in shop.note("cents").read_text()


def test_a_new_note_needs_a_title_and_a_claim_that_stands(shop, model):
    before = [shop.note(words) for words in ("cents", "EXIF")]
    model.editor = lambda m: {
        "verdicts": [verdict(m, "Fridays")],
        "notes": [note(m, "", "cents", "EXIF", new=True), note(m, "Busy days", "Fridays", new=True)],
    }
    model.run()
    assert [shop.note(words) for words in ("cents", "EXIF")] == before
    assert not any("Busy days" in text for text in shop.files().values())


def test_a_title_changes_when_most_of_the_note_is_new(shop, model):
    model.editor = lambda m: {"notes": [note(m, "Money", "cents")]}
    model.run()
    learn(shop, model, "Money is shown as euros, never as cents.", 9)
    learn(shop, model, POST, 10)
    shop.run(said(BUCKET, 11))
    model.editor = lambda m: {"notes": [note(m, "House rules", "integer cents", "euros", POST, "EXIF", "10 MB")]}
    model.run()
    assert title(shop.note("integer cents")) == "House rules"


def test_the_users_title_and_summary_stay_and_a_new_summary_replaces_ours(titled, model):
    path = titled.note("EXIF")
    titled.run(said(BUCKET, 9))
    model.editor = lambda m: {"notes": [note(m, "", "bucket", summary="Photo uploads go to the private bucket.")]}
    model.run()
    assert "# Customer photos\n\nPhoto uploads go to the private bucket.\n" in path.read_text()
    edit(
        path, "# Customer photos\n\nPhoto uploads go to the private bucket.", "# Mine\n\nPhoto uploads go to my bucket."
    )
    titled.run(said("Photo uploads are scanned for viruses, because customers share them.", 10), options=CURATED)
    model.editor = lambda m: {"notes": [note(m, "Photos", "10 MB", "viruses", summary=SUMMARY)]}
    model.run()
    assert "# Mine\n\nPhoto uploads go to my bucket.\n" in path.read_text()


def test_a_bullet_that_the_user_moved_stays(shop, model):
    path = shop.note("Fridays")
    edit(path, "- We never", cut_line(shop.note("EXIF"), "- Photo uploads must") + "\n- We never")
    model.editor = lambda m: {"notes": [note(m, "Photos", "10 MB", "EXIF")]}
    model.run()
    assert shop.note("EXIF") == path


def test_a_claim_that_the_user_has_not_yet_seen_in_their_note_may_move(shop, model):
    edit(shop.note("EXIF"), "\n## ", "\nMy own remark.\n\n## ")
    shop.add(said(BUCKET, 9))
    model.editor = lambda m: {"notes": [note(m, "Privacy", "bucket", "EXIF", new=True)]}
    model.run()
    assert title(shop.note("bucket")) == "Privacy"
    assert shop.note("EXIF") == shop.note("10 MB")


def test_the_note_for_every_project_keeps_its_title_and_its_claims(kb, model):
    rules = ["Answer in short sentences.", "Write commit messages in English."]
    for day, rule in enumerate(rules, 1):
        learn(kb, model, rule, day, kind="preference", scope="everywhere")
    learn(kb, model, CENTS, 3)

    def editor(material):
        if CENTS in material:
            return {}
        return {"notes": [note(material, "Answers", rules[0]), note(material, "Commits", rules[1], new=True)]}

    model.editor = editor
    model.run()
    assert {title(kb.note(rule)) for rule in rules} == {"Preferences for every project"}
    assert sum(rules[0] in material for material in model.server.materials if material not in model.excerpts) == 1


def test_the_users_title_stays_even_if_most_of_the_note_is_new(shop, model):
    path = shop.note("cents")
    edit(path, f"# {title(path)}\n", "# Mine\n")
    model.editor = lambda m: {"notes": [note(m, "House rules", "cents", "EXIF", "10 MB")]}
    model.run()
    assert (shop.note("EXIF"), title(path)) == (path, "Mine")
