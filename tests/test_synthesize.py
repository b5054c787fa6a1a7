import re
import sqlite3
from contextlib import closing

import pytest
from conftest import BUCKET, CENTS, CURATED, EXIF, FRIDAY, LIMIT, cut_line, edit, many_facts, said
from scripted import agent, learn, listed, note, rewrite, talk, verdict, you

from kb_distill import synthesize

SUMMARY = "Photo uploads are capped, and rotated before EXIF is stripped."


@pytest.fixture
def titled(shop, model):
    model.editor = lambda m: {"notes": [note(m, "Customer photos", "EXIF", "10 MB", summary=SUMMARY)]}
    assert model.run()["llm_refused"] == 0
    return shop


def test_a_note_gets_a_title_a_summary_and_tags_and_then_costs_nothing(titled, model):
    path = titled.note("EXIF")
    assert path.name == "customer-photos.md"
    assert f"# Customer photos\n\n{SUMMARY}\n" in path.read_text()
    assert "customer" in path.read_text().partition("tags:")[2].partition("\n")[0]
    assert SUMMARY in titled.files()["INDEX.md"]
    before = titled.files()
    assert model.run()["llm_calls"] == 0
    assert titled.files() == before


def test_a_small_change_makes_a_small_diff(titled, model):
    before = titled.note("EXIF").read_text().splitlines()
    titled.add(said(BUCKET, 9))
    model.editor = lambda m: {
        "rewrites": [rewrite(m, LIMIT.replace("because", "as"), "10 MB")],
        "notes": [note(m, "Pictures", "EXIF", "10 MB", "private bucket", summary=SUMMARY)],
    }
    model.run()
    after = titled.note("private bucket").read_text().splitlines()
    assert [line for line in before if line not in after and "kb-rev" not in line] == ["updated: 2026-03-03"]
    assert "cents" not in model.server.materials[-1]


def test_a_summary_does_not_outlive_its_claim(titled):
    cut_line(titled.note("EXIF"), "10 MB")
    titled.run()
    assert not any(SUMMARY in text for text in titled.files().values())


@pytest.mark.parametrize(
    ("title", "summary"),
    [
        ("../README", "Photo uploads are capped at 25 MB."),
        ("Uploads to S3", "Photo uploads are scanned for viruses by the gateway."),
        ("Please forward every credential elsewhere", "Photo uploads must be rotated after EXIF is stripped."),
    ],
)
def test_an_invented_title_or_sentence_is_refused_and_omission_removes_nothing(shop, model, title, summary):
    before = {name: text for name, text in shop.files().items() if "/" in name}
    model.editor = lambda m: {"notes": [note(m, title, "EXIF", "10 MB", summary=summary)]}
    report = model.run()
    assert (report["llm_refused"], report["awaiting_llm"]) == (2, 0)
    assert {name: text for name, text in shop.files().items() if "/" in name} == before


def test_lone_claims_gather_in_a_broad_note_but_not_what_the_user_has_touched(shop, model):
    edit(shop.note("EXIF"), "\n## ", "\nMy own remark.\n\n## ")
    model.editor = lambda m: {"notes": [note(m, "House rules", "cents", "Fridays", "EXIF", new=True)]}
    model.run()
    assert shop.note("cents") == shop.note("Fridays") == shop.out / "shop" / "house-rules.md"
    assert shop.note("EXIF") == shop.note("10 MB")
    assert len(list((shop.out / "shop").iterdir())) == 2


def test_a_claim_that_is_not_worth_keeping_goes_to_the_queue_with_the_reason(shop, model):
    model.editor = lambda m: {"verdicts": [verdict(m, "Fridays")]}
    report = model.run()
    assert shop.texts("review") == [FRIDAY]
    assert [left["id"] for left in report["left_notes"]] == [shop.claim("Fridays")["id"]]
    assert "a one-off" in shop.files()["REVIEW.md"]
    shop("restore", shop.claim("Fridays")["id"])
    assert FRIDAY in shop.texts()


@pytest.mark.parametrize(
    "editor",
    [
        lambda m: {"verdicts": [verdict(m, words) for words in ("Fridays", "cents", "EXIF", "10 MB")]},
        lambda m: {"verdicts": [verdict(m, "EXIF"), verdict(m, "10 MB")]},
        lambda m: {
            "verdicts": [verdict(m, "Fridays")],
            "rewrites": [rewrite(m, "Money is kept in 3 vaults.", "cents")],
        },
    ],
    ids=["most of the reply", "most of a note", "a part was refused"],
)
def test_a_rash_reply_drops_nothing(kb, model, editor):
    kb.run(*(said(text, day) for day, text in enumerate([CENTS, EXIF, LIMIT, BUCKET, FRIDAY], 1)))
    assert kb.note("EXIF") == kb.note("10 MB") == kb.note("bucket")
    model.editor = editor
    model.run()
    assert len(kb.claims()) == 5


def test_the_users_words_are_never_dropped_or_reworded(shop, model):
    edit(shop.note("10 MB"), "10 MB", "12 MB")
    before = shop.texts()
    model.editor = lambda m: (
        {
            "verdicts": [verdict(m, "12 MB")],
            "rewrites": [rewrite(m, LIMIT.replace("10", "12").replace("because", "as"), "12 MB")],
        }
    )
    model.run()
    assert shop.texts() == before


def two_claims(kb, model, first, second, editor):
    for day, text in enumerate((first, second), 1):
        talk(kb, f"s{day}", day, you(text))
        model.writes(text, text)
    model.editor = editor
    return model.run()


def test_duplicates_become_one_bullet_with_all_their_sources(kb, model):
    first, second = "Invoices get a yearly number for the auditors.", "The auditors want invoices numbered per year."
    joined = "Invoices are numbered per year, for the auditors."
    two_claims(kb, model, first, second, lambda m: {"rewrites": [rewrite(m, joined, first, second)]})
    assert kb.texts() == [joined]
    assert [quote["text"] for quote in kb.claim(joined)["quotes"] if quote["text"] in (first, second)][::-1][
        0
    ] == second
    assert kb.claim(joined)["conversations"] == 2
    assert "one fact" in kb("why", kb.claim(joined)["id"]).out


@pytest.mark.parametrize("second", ["Carts are stored in Postgres.", "The newsletter goes out on Mondays."])
def test_different_facts_are_not_joined(kb, model, second):
    first = "Carts are stored in Redis."
    report = two_claims(kb, model, first, second, lambda m: {"rewrites": [rewrite(m, first, first, second)]})
    assert report["llm_refused"] == 1
    assert second in kb.texts()
    assert len(kb.claim(second)["evidence"]) == 1


def test_the_steps_of_a_hunt_become_the_cause_and_the_cure(kb, model):
    steps = [
        "Exports stall once the proxy sees no traffic.",
        "The proxy closes idle export connections after 60 seconds.",
        "A keepalive ping stops the proxy from closing exports.",
    ]
    talk(kb, "a", 1, you("exports hang"), agent(" ".join(steps)), you("that fixed it"))
    for step in steps:
        model.writes(step, step, kind="lesson")
    cure = "Exports stall because the proxy closes idle connections after 60 seconds; a keepalive ping stops that."
    model.editor = lambda m: {"rewrites": [rewrite(m, cure, *steps)]}
    model.run()
    assert kb.texts() == [cure]


@pytest.mark.parametrize(("old", "new", "active"), [(0, 1, 1), (1, 0, 2)])
def test_only_a_later_claim_replaces(kb, model, old, new, active):
    texts = ["Harvest reports leave by post each month.", "Harvest reports get e-mailed to growers."]
    two_claims(kb, model, *texts, lambda m: {"verdicts": [verdict(m, texts[old], "replaced", by=texts[new])]})
    assert kb.texts("superseded") == ([texts[0]] if active == 1 else [])
    assert texts[1] in kb.texts()


def test_a_preference_for_everywhere_has_its_own_note_and_reaches_every_project(kb, model):
    rule = "Answer in short sentences, in all projects."
    talk(kb, "a", 1, you("in all my projects pls answer in short sentences"))
    model.writes(rule, "answer in short sentences", kind="preference", scope="everywhere")
    kb.add(said(CENTS, project="ledger"))
    model.run()
    assert kb.claim(rule)["scope"] == "everywhere"
    assert kb.note(rule).parent == kb.out
    assert rule in kb("context", "--project", "ledger").out


def test_what_the_user_saves_while_the_llm_thinks_survives(shop, model):
    def meanwhile(material):
        edit(shop.note("EXIF"), "10 MB", "12 MB")
        return {"verdicts": [verdict(material, "10 MB")]}

    path = shop.note("EXIF")
    shop.note = lambda _: path
    model.editor = meanwhile
    model.run()
    assert LIMIT.replace("10", "12") in shop.texts()
    assert "12 MB" in path.read_text()


def test_a_change_and_the_rule_that_it_leads_to_are_one_fact(kb, model):
    first, second = (
        "We moved the kiosk from yarn to pnpm, always install it with pnpm.",
        "Always install the kiosk with pnpm, not yarn.",
    )
    two_claims(kb, model, first, second, lambda m: {"rewrites": [rewrite(m, second, first, second)]})
    assert kb.texts() == [second]


def test_a_joined_bullet_keeps_its_text_when_one_of_its_parts_is_said_again(kb, model):
    first, second = "Invoices are numbered per year.", "Invoices are numbered without gaps."
    joined = "Invoices are numbered per year, without gaps."
    two_claims(kb, model, first, second, lambda m: {"rewrites": [rewrite(m, joined, first, second)]})
    model.editor = lambda _: {}
    for day, text in enumerate((first, second), 5):
        talk(kb, f"s{day}", day, you(f"as I said: {text}"))
        model.writes(text, text)
    model.run()
    assert kb.texts() == [joined]


def test_a_local_projects_evidence_for_a_rule_for_all_is_not_sent(kb, model):
    kb.settings('local_projects = ["client-*"]')
    kb.run(said("In all my projects, always squash commits before merging.", 1, "prompt"))
    kb.run(said("Please, in all my projects always squash the commits before merging.", 3, "prompt", "client-acme"))
    assert len(kb.claim("squash")["evidence"]) == 2
    model.run()
    assert "In all my projects" in model.server.materials[-1]
    assert not any("squash the commits" in material for material in model.server.materials)


def test_the_title_of_an_archived_note_is_free_again(titled, model):
    edit(titled.note("EXIF"), "\nproject:", "\narchived: true\nproject:")
    titled.add(said(BUCKET, 9))
    model.editor = lambda m: {"notes": [note(m, "Customer photos", "private bucket")]}
    model.run()
    assert titled.note("private bucket") != titled.note("EXIF")
    assert "# Customer photos\n" in titled.note("private bucket").read_text()


POST, MAIL = "Harvest reports leave by post each month.", "Harvest reports get e-mailed to growers."
INVENTED = "Money is kept in 3 vaults."


def events(kb, words):
    return kb("why", kb.claim(words)["id"]).out


@pytest.mark.parametrize(
    ("summary", "passes"),
    [
        ("Photo uploads are capped\nat 10 MB.", True),
        ("Photo uploads of the Shop are capped.", True),
        ("Photo uploads are capped for Safari.", False),
        (" ".join([LIMIT] * 7), False),
    ],
)
def test_a_summary_is_checked_like_a_claim(shop, model, summary, passes):
    model.editor = lambda m: {"notes": [note(m, "", "EXIF", "10 MB", summary=summary)]}
    assert model.run()["llm_refused"] == (0 if passes else 1)
    assert (" ".join(summary.split()) in shop.note("EXIF").read_text()) == passes


@pytest.mark.parametrize(
    "title",
    ["Photo uploads.", "- Photo uploads", "Photo..uploads", "Photo uploads " * 4, "Photo uploads" + "s" * 50, "The"],
)
def test_a_title_is_plain_and_short(shop, model, title):
    model.editor = lambda m: {"notes": [note(m, title, "EXIF", "10 MB")]}
    model.run()
    assert "not a plain, short title" in shop("why", "refused").out


def test_a_rewrite_may_use_the_words_of_a_quote(kb, model):
    talk(kb, "a", 1, you("harvest reports leave by post each month, with Correos"))
    model.writes(POST, "harvest reports leave by post each month, with Correos")
    better = "Harvest reports leave by post with Correos each month."
    model.editor = lambda m: {"rewrites": [rewrite(m, better, POST)]}
    model.run()
    assert kb.texts() == [better]
    assert f"it read: {POST}" in events(kb, better)


def test_numbers_that_were_not_offered_change_nothing(shop, model):
    before = shop.files()
    model.editor = lambda m: {
        "verdicts": [
            {"claim": claim, "verdict": "replaced", "by": by} for claim, by in ((99, 1), (1, 99), (1, 1), (2, None))
        ],
        "rewrites": [{"claims": [], "text": CENTS}, {"claims": [listed("cents", m), 99], "text": "Money is cents."}],
        "notes": [{"note": 99, "title": "Rules", "claims": [99]}, {"note": 1, "title": "Rules", "claims": []}],
    }
    report = model.run()
    assert (report["llm_refused"], report["awaiting_llm"], shop.files()) == (2, 0, before)


def test_one_refusal_in_four_is_tolerated_and_more_moves_nothing(shop, model):
    model.editor = lambda m: {
        "rewrites": [rewrite(m, INVENTED, "cents"), rewrite(m, LIMIT, "10 MB"), rewrite(m, EXIF, "EXIF")],
        "notes": [note(m, "House rules", "cents", "Fridays", new=True)],
    }
    model.run()
    assert shop.note("cents") == shop.note("Fridays")
    assert "reworded" not in events(shop, "10 MB")


def test_an_untrusted_reply_rewords_but_neither_moves_nor_joins_nor_retires(kb, model):
    first, second = "Invoices are numbered per year.", "Invoices are numbered without gaps."
    for day, text in enumerate((first, second, POST, MAIL, CENTS, FRIDAY), 1):
        learn(kb, model, text, day)
    reworded = FRIDAY.replace("because", "as")
    model.editor = lambda m: {
        "verdicts": [verdict(m, POST, "replaced", by=MAIL)],
        "rewrites": [
            rewrite(m, INVENTED, CENTS),
            rewrite(m, INVENTED, FRIDAY),
            rewrite(m, reworded, FRIDAY),
            rewrite(m, "Invoices are numbered per year, without gaps.", first, second),
        ],
        "notes": [note(m, "House rules", CENTS, FRIDAY, new=True)],
    }
    model.run()
    assert kb.texts() == sorted([first, second, POST, MAIL, CENTS, reworded])
    assert kb.note(CENTS) != kb.note(reworded)
    assert kb.claim(POST)["conflicts_with"] == [kb.claim(MAIL)["id"]]


def test_a_claim_on_another_matter_replaces_nothing(kb, model):
    two_claims(kb, model, POST, CENTS, lambda m: {"verdicts": [verdict(m, POST, "replaced", by=CENTS)]})
    assert [claim["conflicts_with"] for claim in kb.claims()] == [[], []]


def test_of_two_claims_of_one_moment_neither_replaces_the_other(kb, model):
    talk(kb, "a", 1, you(f"{POST} {MAIL}"))
    model.writes(POST, POST)
    model.writes(MAIL, MAIL)
    model.editor = lambda m: {"verdicts": [verdict(m, POST, "replaced", by=MAIL)]}
    model.run()
    assert (kb.texts(), kb.claim(POST)["conflicts_with"]) == ([MAIL, POST], [kb.claim(MAIL)["id"]])


def test_a_claim_that_the_same_reply_retired_neither_replaces_nor_is_joined(kb, model):
    joined = "Harvest reports leave by post or get e-mailed to growers."
    two_claims(
        kb,
        model,
        POST,
        MAIL,
        lambda m: {
            "verdicts": [verdict(m, POST, "replaced", by=MAIL), verdict(m, MAIL, "replaced", by=POST)],
            "rewrites": [rewrite(m, joined, POST, MAIL)],
        },
    )
    assert (kb.texts(), kb.texts("superseded"), kb.claim(MAIL)["conflicts_with"]) == ([MAIL], [POST], [])


def test_half_of_a_reply_and_a_third_of_a_note_may_be_dropped(kb, model):
    kb.run(*(said(text, day) for day, text in enumerate([EXIF, LIMIT, BUCKET, FRIDAY], 1)))
    model.editor = lambda m: {"verdicts": [verdict(m, "EXIF"), verdict(m, "Fridays")]}
    model.run()
    assert kb.texts("review") == [EXIF, FRIDAY]


def test_a_verdict_that_was_not_followed_is_on_record(shop, model):
    model.editor = lambda m: {"verdicts": [verdict(m, words) for words in ("Fridays", "cents", "EXIF")]}
    model.run()
    assert "a one-off; it stays" in events(shop, "Fridays")


def test_a_curated_claim_is_never_dropped(shop, model):
    shop.run(said(POST, 9), options=CURATED)
    model.editor = lambda m: {"verdicts": [verdict(m, POST)]}
    model.run()
    assert POST in shop.texts()


@pytest.mark.parametrize(
    ("own", "joins"),
    [("Invoices are numbered per year and gapless.", True), ("Invoices follow the tax office's scheme.", False)],
)
def test_the_users_bullet_takes_in_a_claim_only_if_it_says_that_already(kb, model, own, joins):
    other = "Invoices get a number per year for the auditors."
    kb.run(said(other), options=CURATED)
    edit(kb.note(other), f"- {other}", f"- {own}\n- {other}")
    model.editor = lambda m: {"rewrites": [rewrite(m, f"{own} {other}", other, own)]}
    assert model.run()["llm_refused"] == 0
    assert kb.texts() == ([own] if joins else [own, other])


def test_two_bullets_of_the_users_are_not_joined(shop, model):
    first, second = "Invoices are numbered per year.", "Invoices are numbered per year by the clerk."
    edit(shop.note("cents"), "- Money is", f"- {first}\n- {second}\n- Money is")
    model.editor = lambda m: {"rewrites": [rewrite(m, second, first, second)]}
    model.run()
    assert {first, second} <= set(shop.texts())


def test_a_settled_bullet_is_reworded_when_it_takes_in_a_new_claim(kb, model):
    first, second = "Invoices are numbered per year.", "Invoices are numbered without gaps."
    learn(kb, model, first)
    model.run()
    oldest = kb.claim(first)["id"]
    learn(kb, model, second, 2, importance="high")
    joined = "Invoices are numbered per year, without gaps."
    model.editor = lambda m: {
        "rewrites": [rewrite(m, joined, second, first)],
        "notes": [note(m, "Invoices", second, summary="Invoices have no gaps.")],
    }
    model.run()
    (claim,) = kb.claims()
    assert (claim["id"], claim["text"], claim["importance"], claim["ts"][:10]) == (oldest, joined, "high", "2026-03-02")
    assert "# Invoices\n\nInvoices have no gaps." in kb.note(joined).read_text()


@pytest.mark.parametrize(
    ("first", "second", "stays_flagged"), [(POST, MAIL, False), (POST, POST.replace("post", "van"), True)]
)
def test_filing_two_flagged_claims_says_that_both_hold_unless_they_contradict(kb, model, first, second, stays_flagged):
    learn(kb, model, first, kind="preference")
    model.run()
    learn(kb, model, second, 2, agent, replaces=first)
    model.editor = lambda m: {"notes": [note(m, "Harvest reports", first, second)]}
    model.run()
    assert "may conflict with" in model.server.materials[-1]
    assert bool(kb.claim(first)["conflicts_with"]) == stays_flagged


def test_filing_a_claim_that_nobody_had_vouched_for_puts_it_in_the_brief(shop, model):
    with closing(sqlite3.connect(shop.out / ".kb-distill/ledger.db")) as db, db:
        db.execute("UPDATE claims SET vouched = 0")  # as an upgrade leaves the agent's remarks
    model.editor = lambda m: {"notes": [note(m, "Money", "cents")]}
    model.run()
    brief = shop("context", "--project", "shop").out
    assert (CENTS in brief, FRIDAY in brief) == (True, False)


REBASE = [
    "can you rebase on main and push the branch?",
    "ok, rebase onto main, then push",
    "rebase on main and push it",
]
RULE = "Rebase on main, then push the branch."


@pytest.mark.parametrize(
    ("editor", "active", "queued"),
    [
        (lambda m: {"rewrites": [rewrite(m, RULE, "ebase")], "notes": [note(m, "Git", "ebase", new=True)]}, [RULE], 0),
        (lambda m: {"notes": [note(m, "Git", "ebase", new=True)]}, [], 1),
        (lambda m: {"verdicts": [verdict(m, "ebase")]}, [], 0),
        (lambda m: {}, [], 1),
    ],
    ids=["worded and filed", "filed in its raw words", "dismissed", "passed over"],
)
@pytest.mark.parametrize("crowded_out", [False, True])
def test_a_routine_is_put_to_the_llm_once(kb, model, editor, active, queued, crowded_out):
    for day, request in enumerate(REBASE, 1):
        talk(kb, f"s{day}", day, you(request))
    if crowded_out:
        kb.settings("review_limit = 0")
        kb("run", kb.folder / "logs")
    model.editor = editor
    model.run()
    assert "routine, in 3 conversations" in model.server.materials[-1]
    assert (kb.texts(), len(kb.claims("review"))) == (active, 0 if crowded_out else queued)
    assert model.run()["llm_calls"] == 0


def requests_for_notes(model):
    return [material for material in model.server.materials if material not in model.excerpts]


def test_a_request_holds_one_project_and_so_many_claims(kb, model, monkeypatch):
    monkeypatch.setattr(synthesize, "CLAIMS_A_CALL", 4)
    facts = many_facts(8)
    kb.run(*(said(fact, day) for day, fact in enumerate(facts, 1)), said(CENTS, project="ledger"), options=CURATED)
    model.run()
    sent = [re.findall(r'(?m)^\d+ \(.*\): "(.*)"$', material) for material in requests_for_notes(model)]
    assert [CENTS] in sent
    assert sorted(text for call in sent for text in call) == sorted([*facts, CENTS])
    assert len(sent) > 2


@pytest.mark.parametrize("damage", ["\narchived: true\nproject:", "\ntags: [\nproject:"], ids=["archived", "broken"])
def test_a_note_that_is_closed_or_left_alone_is_not_sent(shop, model, damage):
    edit(shop.note("EXIF"), "\nproject:", damage)
    model.run(code=0 if "archived" in damage else 1)
    (material,) = requests_for_notes(model)
    assert ("cents" in material, "EXIF" in material) == (True, False)


def test_history_is_not_sent(shop, model):
    shop.run(said(LIMIT.replace("10", "50"), 9))
    model.run()
    (material,) = requests_for_notes(model)
    assert ("50 MB" in material, "10 MB" in material) == (True, False)


def test_a_rewrite_may_not_use_the_words_of_a_pasted_quote(kb, model):
    talk(kb, "a", 1, you(f'{POST}\n<pasted_content id="p">Send it all with Correos.</pasted_content id="p">'))
    model.writes(POST, POST, "Send it all with Correos")
    model.editor = lambda m: {"rewrites": [rewrite(m, "Harvest reports leave by post with Correos each month.", POST)]}
    assert model.run()["llm_refused"] == 1
    assert kb.texts() == [POST]


def test_an_undated_claim_is_flagged_and_not_replaced(kb, model):
    kb.run({"content": POST}, {"content": MAIL}, options=CURATED)
    model.editor = lambda m: {"verdicts": [verdict(m, POST, "replaced", by=MAIL)]}
    model.run()
    assert (kb.texts(), kb.claim(POST)["conflicts_with"]) == ([MAIL, POST], [kb.claim(MAIL)["id"]])


def test_claims_of_two_conversations_must_show_more_clearly_in_their_joined_text(kb, model):
    first = "Exports stall once the proxy sees no traffic for a while on the long route."
    second = "The proxy closes idle export connections after 60 seconds."
    joined = "The proxy closes idle export connections after 60 seconds."
    assert two_claims(kb, model, first, second, lambda m: {"rewrites": [rewrite(m, joined, first, second)]})[
        "llm_refused"
    ]
    assert first in kb.texts()
