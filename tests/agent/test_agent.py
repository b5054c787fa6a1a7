import asyncio
import json
import os
import re
import subprocess

import mcp
from conftest import CENTS, CURATED, EXIF, FRIDAY, LIMIT, NEW_LIMIT, PROGRAM, edit, many_facts, said

from kb_distill.settings import Settings
from kb_distill.workspace import only_run

ODD = {
    "C#": "The till client is written in C# for the old terminals.",
    "ls -la": "Check upload permissions with `ls -la` first.",
    "api/v2": "New endpoints go under api/v2.",
    "won't \"build": 'The app won\'t "build" without the licence file.',
    "--no-verify": "Never commit with --no-verify.",
    "备份": "部署前必须备份数据库",
}


def test_punctuation_is_never_syntax(kb):
    others = ["The firmware is written in C.", "The API is versioned.", "Builds run nightly."]
    kb.run(*(said(text, project=str(n)) for n, text in enumerate([*others, *ODD.values()])), options=CURATED)
    for query, text in ODD.items():
        assert kb.recall(query)[0] == text
    for query in ("%", "(", "' OR 1=1", "*", " "):
        assert kb.recall(query) == []


def test_recall_goes_by_meaning_and_finds_nothing_when_nothing_is_relevant(shop):
    assert shop.recall("why are the pictures turned the wrong way?")[0] == EXIF
    assert shop("recall", "bluetooth pairing") == (0, "", "")
    assert json.loads(shop("recall", "cents", "--json").out) == [shop.claim("cents")]


def test_recall_leaves_out_the_superseded_and_the_archived_and_filters_by_tag(shop):
    shop.run(said(NEW_LIMIT, 10))
    assert LIMIT not in shop.recall("upload limit", "--all")
    edit(shop.note("EXIF"), "tags: [", "tags: [media, ")
    assert set(shop.recall("photo uploads money", "--tag", "media")) == {EXIF, NEW_LIMIT}
    edit(shop.note("EXIF"), "tags:", "archived: true\ntags:")
    assert shop.recall("photo uploads") == []
    assert "EXIF" not in shop("context").out


def test_the_brief_fits_has_the_new_rule_and_says_how_much_more_there_is(kb):
    old, new = "We deploy on Tuesdays.", "We now deploy on Thursdays instead of Tuesdays."
    facts = [said(text, 2, project=None if n % 2 else "shop") for n, text in enumerate(many_facts(260))]
    kb.run(said(old, 1), *facts, said(new, 9), options=CURATED)
    for budget in (400, 1500, 4000):
        brief = kb("context", "--project", "shop", "--budget", budget).out
        assert len(brief) <= budget
        assert (new in brief, old in brief) == (True, False)
        assert int(re.search(r"not shown here: (\d+)", brief)[1]) + brief.count("\n- ") == len(kb.claims())


def test_the_brief_is_for_the_working_directory_and_its_echo_is_no_evidence(shop, monkeypatch):
    for name in ("shop", "elsewhere"):
        (shop.folder / name / "src").mkdir(parents=True)
        subprocess.run(["git", "init", "-q", shop.folder / name], check=True)
    monkeypatch.chdir(shop.folder / "elsewhere")
    assert shop("context").out == ""
    monkeypatch.chdir(shop.folder / "shop" / "src")
    brief, before = shop("context").out, shop.rows("claims")
    assert FRIDAY in brief
    shop.run(said(f"{brief}\nfix the header", 9, "prompt"), said(brief, 9, "turn"), said(brief, 9))
    assert shop.rows("claims") == before


def test_the_rules_block_is_all_that_changes(shop):
    rules = shop.folder / "AGENTS.md"
    rules.write_bytes(b"# Mine\r\nKeep this.\n")
    shop("context", "--rules", rules)
    rules.write_bytes(rules.read_bytes() + b"And this.")
    shop.run(said(NEW_LIMIT, 10))
    shop("context", "--rules", rules)
    text = rules.read_bytes().decode()
    assert text.startswith("# Mine\r\nKeep this.\n")
    assert text.endswith("And this.")
    assert (text.count(CENTS), LIMIT in text) == (1, False)
    rules.write_text("<!-- kb-distill:begin -->\nmine")
    shop("context", "--rules", rules, code=1)
    assert rules.read_text().endswith("mine")


def test_a_real_client_calls_every_tool_during_a_run(shop):
    lesson = "The mailer silently drops attachments over 7 MB, so always send a link instead."
    server = mcp.StdioServerParameters(command=PROGRAM, args=["mcp", "--out", str(shop.out)], env=dict(os.environ))

    async def session():
        async with mcp.Client(server) as client:

            async def call(name, **arguments):
                result = await client.call_tool(name, arguments)
                assert result.structured_content is None
                return result.content[0].text

            assert all(tool.annotations for tool in (await client.list_tools()).tools)

            assert CENTS in await call("load_memory", project="shop")
            assert "Saved as c-" in await call("save_lesson", text=f"{lesson}\n\nDB_PASSWORD=hunter2x", project="shop")
            assert "Already known" in await call("save_lesson", text=lesson, project="shop")
            assert "not added" in await call("save_lesson", text="Ran the tests, 12 passed.")
            assert lesson in await call("recall_knowledge", query="email attachment size")
            assert "12 passed" in await call("recall_knowledge", query="tests passed", logs=True)
            opposite = await call("save_lesson", text=FRIDAY.replace("never", "always"), project="shop")
            assert re.search(f"It (replaces|conflicts with) .*{FRIDAY}", opposite)
            assert "Already known" not in opposite
            assert LIMIT in await call("open_note", note=shop.claim("EXIF")["note"])
            assert "No note" in await call("open_note", note="../log.jsonl")

    with only_run(Settings(out=str(shop.out))):
        asyncio.run(session())
    assert "hunter2x" not in shop.everything_stored()
    assert shop.run()["read"] == 0
