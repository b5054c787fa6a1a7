import pytest
from conftest import CENTS, CURATED, EXIF, LIMIT, many_facts, said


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
