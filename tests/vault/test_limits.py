"""Footnotes and the digest stay short."""

import re

from conftest import CENTS, CURATED, edit, many_facts, said
from scripted import talk, you


def test_footnotes_give_the_first_and_the_last_two_sources_and_do_not_repeat_the_bullet(kb):
    kb.run(*(said(CENTS, day) for day in range(1, 7)))
    text = kb.note("cents").read_text()
    assert re.findall(r"(?m)^\[\^\d+\]: (\S{10})", text) == ["2026-03-01", "2026-03-05", "2026-03-06"]
    assert text.count(CENTS) == 1


def test_a_footnote_that_the_user_cites_outlives_its_place_among_the_sources(kb):
    kb.run(*(said(CENTS, day) for day in range(1, 4)))
    edit(kb.note("cents"), "\n## ", "\nI was there.[^2]\n\n## ")
    kb.run(said(CENTS, 4), said(CENTS, 5))
    assert "[^2]: 2026-03-02" in kb.note("cents").read_text()


def test_a_long_quote_is_cut(kb, model):
    quote = "harvest reports leave by post, " + "and that goes for every single grower, " * 8 + "period"
    talk(kb, "a", 1, you(quote))
    model.writes("Harvest reports leave by post.", quote)
    model.run()
    assert "period" not in kb.note("Harvest reports").read_text()
    assert "period" in kb("why", kb.claim("Harvest reports")["id"]).out


def test_the_digest_lists_thirty_new_bullets(kb):
    kb.run(*map(said, many_facts(33)), options=CURATED)
    assert kb.files()["INDEX.md"].count(" contractor K") == 30
