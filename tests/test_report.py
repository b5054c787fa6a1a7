import json
import re

import pytest
from conftest import CENTS, CURATED, FRIDAY, invoke, said

from kb_distill.report import LeftNote, RunReport
from kb_distill.text.templating import render


@pytest.mark.parametrize("records", [[], [said(CENTS)], [said(CENTS), said(FRIDAY, 40), said("ok", 41, "prompt")]])
def test_the_report_and_its_page(kb, records):
    kb.run(*records)
    report = json.loads(kb("report", "--json", "--html", kb.folder / "page.html").out)
    assert sum(period["read"] for period in report["trend"]) == report["read"] == len(records)
    page = (kb.folder / "page.html").read_text()
    assert all(f'id="{claim["id"]}"' in page for claim in kb.claims())
    assert not re.search(r'src=|href="[^#]|<script', page)
    assert set(re.findall(r'href="#([^"]+)"', page)) <= set(re.findall(r'id="([^"]+)"', page))


def test_the_users_words_stay_text_on_the_page(kb):
    hostile = '<script>alert(1)</script> `<b onclick="x">` is {{ banned }} in templates.'
    kb.run(said(hostile, project='<i>"shop', tool="<u>"), options=CURATED)
    kb("report", "--html", kb.folder / "page.html")
    page = (kb.folder / "page.html").read_text()
    assert not re.search("<script|<b onclick|<i>|<u>", page)
    assert "<code>&lt;b onclick=&#34;x&#34;&gt;</code> is {{ banned }}" in page


def test_a_rule_that_had_to_be_repeated_is_listed(kb):
    kb.run(said(FRIDAY, 2, "prompt", session="a"))
    assert json.loads(kb("report", "--json").out)["broken_rules"] == []
    kb.run(said(FRIDAY, 9, "prompt", session="b"), said("Why is the logo blurry?", 10, "prompt", session="c"))
    report = json.loads(kb("report", "--json", "--html", kb.folder / "page.html").out)
    assert [(rule["text"], rule["repeated"], rule["last"]) for rule in report["broken_rules"]] == [
        (FRIDAY, 1, "2026-03-09")
    ]
    assert report["repeats"] == [{"start": "2026-03-09", "conversations": 2, "repeats": 1, "per_conversation": 0.5}]
    assert f"{FRIDAY} (1 time, last on 2026-03-09)" in kb("report").out
    assert "Did it hold?" in (kb.folder / "page.html").read_text()


def tool(name, **fields):
    return {"tool": name, "content": "x", **fields}


def bash(command):
    return tool("Bash", command=command)


def test_the_lines_that_report_suggests_cut_what_they_name(kb):
    noisy = [
        {"id": f"{n}-{m}", **record} for n in range(12) for m, record in enumerate((bash("make lint"), tool("Edit")))
    ]
    kb.run(*noisy)
    kb.settings("[cut]" + kb("report").out.partition("[cut]")[2])
    assert invoke("filter", stdin=kb.log.read_bytes()).out == ""
    assert kb.run(bash("make lint -j2"), bash("make lint && make deploy"))["reasons"] == {
        "settings": 1,
        "tool_event": 1,
    }


def test_advice_that_was_taken_is_not_given_again(kb):
    kb.run(*({"id": str(n), **tool("Edit")} for n in range(12)))
    assert json.loads(kb("report", "--json").out)["tune"] == [{"setting": "tools", "name": "Edit", "noise": 12}]
    kb.settings('[cut]\ntools = ["Ed*"]')
    assert json.loads(kb("report", "--json").out)["tune"] == []


def test_the_tables_add_up(kb):
    kb.run(said(CENTS), said(FRIDAY, 9, project="ops"), said("x", 10, "tool", tool="Edit"), tool("Edit"))
    report = json.loads(kb("report", "--json").out)
    assert [(row["name"], row["read"], row["signal"]) for row in report["by_project"]] == [
        ("shop", 2, 1),
        (None, 1, 0),
        ("ops", 1, 1),
    ]
    assert [(row["name"], row["read"]) for row in report["by_week"]] == [("2026-02-23", 1), ("2026-03-09", 2)]
    assert report["by_tool"] == [{"name": "Edit", "read": 2, "signal": 0, "signal_rate": 0}]
    assert re.search(r"ops +1 +1 +100.0%", kb("report").out)


def test_a_run_says_what_left_the_notes_and_what_waits():
    left = [LeftNote("c-0123456789", "Builds are slow.", "not worth keeping")]
    text = render("run.txt", report=RunReport(left_notes=left, backlog_tokens=400_000, nights_left=3), with_llm=True)
    assert "c-0123456789  Builds are slow. (not worth keeping)" in text
    assert "the rest will take about 3 nights" in text
    text = render("run.txt", report=RunReport(needs_consent=True, backlog_tokens=400_000), with_llm=True)
    assert "400,000 tokens" in text
    assert "send_excerpts = true" in text
