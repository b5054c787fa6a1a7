"""What a command tells a person on standard error, beside its result."""

from unittest.mock import patch

from conftest import said

from kb_distill.cli import agent

RULE = "Always store prices as integer cents, never as floats."


def test_an_empty_recall_says_so_only_to_a_terminal(kb, capsys):
    kb.run(said(RULE))
    piped = kb("recall", "zebra migration")
    assert (piped.out, piped.err) == ("", "")
    with patch("sys.stderr.isatty", return_value=True):
        agent.recall(["zebra migration"], out=str(kb.out))
    printed = capsys.readouterr()
    assert printed.out == ""
    assert "Nothing relevant" in printed.err


def test_report_names_the_page_that_it_wrote(kb):
    kb.run(said(RULE))
    page = kb.folder / "page.html"
    assert str(page) in kb("report", "--html", page).err


def test_restore_says_how_to_bring_back_what_it_lists(kb):
    kb.run(said(RULE))
    claim = kb.claim("cents")
    kb("review", "--reject", claim["id"])
    listed = kb("restore")
    assert claim["id"] in listed.out
    assert "restore ID" in listed.err
