import re
import shutil

from conftest import edit, said


def test_forget_previews_then_leaves_no_trace_even_in_a_rebuilt_ledger(shop):
    fact = "The Zanzibar merger must never be mentioned in commit messages."
    shop("capture", stdin=b'{"source": "prompt", "content": "look up the zanzibar papers for me"}')
    shop.run(said(fact, 10), said("zanzibar.txt", 11, "tool", tool="Read"))
    assert fact in shop("forget", "zanzibar").out
    assert fact in shop.texts()
    shop("forget", "zanzibar", "--yes")
    assert "zanzibar" not in (shop.everything_stored() + "".join(shop.files())).lower()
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
