import json

import pytest
from conftest import CENTS, CURATED, edit, said
from traces import traces

from .sessions import transcript

FILLER = "The page renders in order and the tests pass as before. " * 60


def test_a_notes_title_finds_its_claims(shop):
    note = shop.note("cents")
    title = next(line for line in note.read_text().split("\n") if line.startswith("# "))
    edit(note, title, "# Zanzibar")
    assert shop.recall("zanzibar") == [CENTS]


def test_the_users_own_writing_is_searched_and_not_stored(shop):
    (shop.out / "Suppliers.md").write_text("# Flour\n\nThe Quernstone mill delivers on Mondays. DB_PASSWORD=hunter2x\n")
    (shop.out / "Old.md").write_text("---\narchived: true\n---\nQuernstone delivered on Sundays.\n")
    edit(shop.note("cents"), "\n## ", "\nAsk Marguerite about rounding.\n\n## ")
    answer = shop("recall", "quernstone").out
    assert "delivers on Mondays" in answer
    assert "Suppliers.md" in answer
    assert ("Sundays" in answer, "hunter2x" in answer) == (False, False)
    assert "about rounding" in shop("recall", "marguerite").out
    assert shop("recall", "cents").out.count("cents, never") == 1
    assert shop.recall("quernstone") == []
    assert traces(shop.out / ".kb-distill", "quernstone") == []


@pytest.mark.parametrize(
    ("claim", "related", "unrelated"),
    [
        ("Wir speichern die Preise immer in Cent.", "Wie speichern wir Preise?", "Wie wird das Wetter in den Bergen?"),
        ("価格は必ず整数で保存します。", "価格の保存方法は？", "明日の天気を調べます"),
        ("Цены всегда хранятся в копейках.", "как хранятся цены", "какая завтра погода"),
    ],
)
def test_an_unrelated_query_in_the_claims_language_finds_nothing(kb, claim, related, unrelated):
    kb.run(said(claim), options=CURATED)
    assert kb.recall(related) == [claim]
    assert kb.recall(unrelated) == []
    assert kb("context", "--prompt", unrelated).out == ""


@pytest.fixture
def talked(kb):
    reply = f"{FILLER}I touched the wombat flag there. {FILLER}"
    kb("run", transcript(kb, "one", 1, "have a look at the checkout page please", reply, "thanks, carry on with it"))
    return kb


def test_the_logs_are_searched_by_their_words_and_show_the_exchange(talked):
    assert talked("recall", "wombats").out == ""
    before, found, after = talked("recall", "--logs", "wombats").out.split("\n  - ")[1:]
    assert before == "user: have a look at the checkout page please"
    assert found.startswith("agent: ")
    assert "wombat flag" in found
    assert after.startswith("user: thanks")
    assert talked("recall", "--logs", "wombat", "--project", "other").out == ""
    (row,) = json.loads(talked("recall", "--logs", "wombat", "--json").out)
    assert (row["kind"], row["project"]) == ("exchange", "shop")


def test_no_character_is_syntax_in_any_script(kb):
    texts = {
        "备份": "昨天的备份跑完了吗",
        "請求書": "今月の請求書を見てみた",
        "배포": "어제 배포는 어땠어",
        "C#": "is it C# or not",
    }
    kb.run(*(said(text, source="turn") for text in ["is it C or not", *texts.values()]))
    for query, text in texts.items():
        rows = json.loads(kb("recall", "--logs", query, "--json").out)
        assert next(row["text"] for row in rows if row["kind"] == "exchange") == text
    for query in ('"', "*", "NEAR(x", "text:x", "^", "x OR", "' --", " "):
        assert kb("recall", "--logs", query).out == ""


def test_forget_covers_the_index(talked):
    assert talked("recall", "--logs", "wombat").out
    talked("forget", "wombat flag", "--yes")
    assert traces(talked.out, "wombat") == []
    assert talked("recall", "--logs", "wombat").out == ""
    assert talked("recall", "--logs", "checkout").out


def test_expired_prose_is_not_found(talked):
    assert talked("recall", "--logs", "wombat").out
    talked.settings("excerpt_days = 1")
    assert talked("recall", "--logs", "wombat").out == ""
    talked("run", talked.folder / "one.jsonl")
    assert traces(talked.out, "wombat") == [".kb-distill/ledger.db: batches"]
