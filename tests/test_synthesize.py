import pytest
from conftest import BUCKET, CENTS, EXIF, FRIDAY, LIMIT, cut_line, edit, said
from scripted import agent, listed, note_of, talk, you

SUMMARY = "Photo uploads are capped, and rotated before EXIF is stripped."


def numbers(material, *texts):
    return [listed(words, material) for words in texts]


def note(material, title, *texts, summary="", new=False):
    cited = numbers(material, *texts)
    sentences = [{"text": summary, "claims": cited}] if summary else []
    return {"note": 0 if new else note_of(texts[0], material), "title": title, "claims": cited, "summary": sentences}


def verdict(material, words, what="trivial", by=None):
    return {"claim": listed(words, material), "verdict": what, "by": by and listed(by, material), "reason": "a one-off"}


def rewrite(material, text, *texts):
    return {"claims": numbers(material, *texts), "text": text}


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
