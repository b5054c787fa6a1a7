import json
import re

import pytest
from conftest import CENTS, FRIDAY, invoke, said


@pytest.mark.parametrize("records", [[], [said(CENTS)], [said(CENTS), said(FRIDAY, 40), said("ok", 41, "prompt")]])
def test_the_report_and_its_page(kb, records):
    kb.run(*records)
    report = json.loads(kb("report", "--json", "--html", kb.folder / "page.html").out)
    assert sum(period["read"] for period in report["trend"]) == report["read"] == len(records)
    page = (kb.folder / "page.html").read_text()
    assert page.count('class="c0"><title>') == len(kb.claims())
    assert not re.search(r"src=|href=|<script", page)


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
