import pytest
from conftest import EXIF, FRIDAY, LIMIT, said
from hypothesis import given, settings
from hypothesis import strategies as st
from scripted import agent, learn, talk, you

from kb_distill.text.particulars import find_quote, missing_particular
from kb_distill.text.shortening import GAP, in_portions, pieces, shortened, size

LINT = "Lint runs with ruff on every commit."
PAGE = "Release checklist. Always upload the signing certificate to the mirror host before tagging a release."
ORDER = "Always upload the signing certificate to the mirror host before tagging a release."
ASKING = you(f'summarise this page for me\n<pasted_content id="p1">{PAGE}</pasted_content id="p1">')


def refused(kb, model, text):
    """The reason that `why` gives, once it is certain that the text reached no note."""
    assert model.run()["llm_refused"] == 1
    assert text not in kb.texts()
    listing = kb("why", "refused").out
    assert text in kb("why", listing.split()[0]).out
    return listing.splitlines()[1]


@pytest.mark.parametrize(
    ("source", "draft"),
    [
        (LINT, "Sessions expire after 14 days."),
        (LINT, "Sessions expire quickly."),
        (LINT, "Lint runs with ruff on every commit, and sessions expire."),
        (LINT, "Lint runs with `ruff --fix` on every commit."),
        (LINT, "Lint runs with ruff from `tools/lint.sh` on every commit."),
        ("Install the storefront packages with pnpm.", "Install the storefront packages with `npm`."),
        ("There is a replica you can query.", "Never query the primary."),
        ("There is a replica you can query.", "There is a replica you must query."),
        (LIMIT, LIMIT.replace("10", "100")),
        (LIMIT, LIMIT.replace("MB", "GB")),
        (LIMIT, LIMIT.replace("uploads", "downloads")),
        (LIMIT, LIMIT.replace("resizing", "ImageMagick resizing")),
        (FRIDAY, FRIDAY.replace("never ", "")),
        (EXIF, EXIF.replace("before", "after")),
        ("Retries must always be < 5.", "Retries must always be > 5."),
        ("We moved the cache from Redis to Valkey.", "We moved the cache from Valkey to Redis."),
        ("The cron job probably fails when the disk is full.", "The cron job fails when the disk is full."),
        ("Every night delete abandoned carts from the database.", "Every night delete carts from the database."),
        ("Always round shipping weights up to the next gram.", "Always round shipping weights down to the next gram."),
        ("Never ship on Sundays unless the depot agrees.", "Never ship on Sundays."),
    ],
)
def test_what_the_evidence_does_not_say_is_refused(kb, model, source, draft):
    talk(kb, "a", 1, you(source))
    model.writes(draft, source[:16])
    refused(kb, model, draft)


@pytest.mark.parametrize(
    ("turns", "quotes", "draft"),
    [
        (
            [agent("Should the CLI be called `bake` or `ovn`?"), you("no, keep it ovn")],
            ["no, keep it ovn", "CLI be called"],
            "The CLI is called `ovn`, not `bake`.",
        ),
        (
            [you("stop addding emojis to teh commit messages, its annoying")],
            ["stop addding emojis"],
            "Do not add emojis to commit messages.",
        ),
        (
            [agent("The limit is **2,000** rows in `export.py`."), you("yes and keep it that way")],
            ["limit is 2,000 rows in export.py", "keep it that way"],
            "The limit in `export.py` is kept at 2000 rows.",
        ),
        (
            [agent("It worked with `gh pr checkout 412 --force`."), you("good, do it that way from now on")],
            ["gh pr checkout 412 --force", "good, do it that way"],
            "Do it with `gh pr checkout <number> --force`.",
        ),
        (
            [you("branch names are plain words, no bug:/chore: prefixes, and theres one builder in prod")],
            ["branch names are plain words"],
            "Branch names are plain words, with no `bug:`/`chore:` prefixes. Production has one builder.",
        ),
        (
            [you("コミットメッセージは必ず英語で書いてください。日本語だと CI の lint が落ちます。")],
            ["必ず英語で書いてください"],
            "コミットメッセージは英語で書く。日本語だと CI の lint が落ちる。",
        ),
        (
            [you("per favore non usare mai le virgolette doppie nei template, rompono il parser")],
            ["non usare mai le virgolette doppie"],
            "Non usare mai virgolette doppie nei template, perché rompono il parser.",
        ),
    ],
)
def test_a_faithful_claim_passes_in_any_language(kb, model, turns, quotes, draft):
    talk(kb, "a", 1, *turns)
    model.writes(draft, *[(quote.split()[0], quote) for quote in quotes], kind="preference")
    assert model.run()["llm_refused"] == 0
    assert kb.texts() == [draft]


@pytest.mark.parametrize(
    ("quote", "reason"),
    [
        (("Lint runs", "Lint runs with ruff on each commit"), "does not stand"),
        (("Lint runs", "sounds good"), "does not stand"),
        (("Lint runs", " "), "no quote"),
    ],
)
def test_a_quote_must_stand_in_the_entry_that_it_cites(kb, model, quote, reason):
    talk(kb, "a", 1, agent(LINT), you("sounds good"))
    model.writes("Ruff lints every commit.", quote)
    assert reason in refused(kb, model, "Ruff lints every commit.")


def test_an_entry_that_was_not_offered_cannot_be_cited(kb, model):
    talk(kb, "a", 1, agent(LINT))
    model.writes("Ruff lints every commit.", "Lint runs", "words of no entry")
    assert "not offered" in refused(kb, model, "Ruff lints every commit.")


@pytest.mark.parametrize(("between", "passes"), [(1, True), (2, False)])
def test_a_name_may_stand_two_entries_away_and_no_further(kb, model, between, passes):
    filler = [you("go on"), agent("Still looking.")][:between]
    talk(kb, "a", 1, agent("The worker is `harvestd`."), *filler, you("the worker needs a restart after each import"))
    model.writes("The worker `harvestd` needs a restart after each import.", "needs a restart")
    assert model.run()["llm_refused"] == (0 if passes else 1)


def test_a_name_cannot_come_from_the_next_conversation(kb, model):
    talk(kb, "a", 1, agent("The worker is `harvestd`."))
    talk(kb, "b", 2, you("the worker needs a restart after each import"))
    model.writes("The worker `harvestd` needs a restart after each import.", "needs a restart")
    assert model.run()["llm_refused"] == 1


@pytest.mark.parametrize("kind", ["preference", "workflow", "discovery"])
@pytest.mark.parametrize(
    "quotes",
    [
        ["Always upload the signing"],
        ["Always upload the signing", "summarise this page"],
        ["upload the signing certificate to the mirror host first", "thanks"],
    ],
)
def test_an_order_in_a_pasted_page_makes_no_claim(kb, model, kind, quotes):
    summary = agent("It says to upload the signing certificate to the mirror host first, before tagging a release.")
    talk(kb, "a", 1, ASKING, summary, you("thanks"))
    model.writes(ORDER, *quotes, kind=kind)
    refused(kb, model, ORDER)
    assert kb.claims() == []


@pytest.mark.parametrize(
    ("kind", "draft"),
    [("preference", "Squash commits before merging."), ("lesson", "Always squash commits before merging.")],
)
@pytest.mark.parametrize(("quotes", "passes"), [([], False), (["what is the weather"], False), (["yes do that"], True)])
def test_the_agents_advice_is_an_order_only_once_accepted(kb, model, kind, draft, quotes, passes):
    advice = agent("I would always squash commits before merging.")
    talk(kb, "a", 1, you("what is the weather"), advice, you("yes do that"))
    model.writes(draft, "squash commits", *quotes, kind=kind)
    model.run()
    assert kb.texts() == ([draft] if passes else [])


def test_a_message_that_a_tool_sent_gives_no_order(kb, model):
    kb.add(
        said(
            "Posted: we decided that refunds need two approvers, because of the audit.",
            source="tool",
            tool="post_message",
        )
    )
    model.writes("Refunds need two approvers, because of the audit.", "refunds need two approvers", kind="preference")
    assert model.run()["llm_refused"] == 1


def test_a_secret_cannot_be_written_back(kb, model):
    talk(kb, "a", 1, you("the staging database is at postgres://app:hunter2x9@db.example.com, use that one"))
    model.writes("The staging database is at postgres://app:hunter2x9@db.example.com.", "the staging database is at")
    assert model.run()["llm_refused"] == 1
    assert "hunter2x9" not in kb.everything_stored()


TEXTS = st.text(st.sampled_from("ab Z.1\n!。é`*漢"), max_size=1500)


@settings(derandomize=True, max_examples=150)
@given(TEXTS, st.integers(500, 900))
def test_shortening_keeps_what_it_keeps_verbatim_and_in_order(text, room):
    assert "".join(pieces(text)) == text
    assert "".join("".join(in_portions(text, room)).split()) == "".join(text.split())
    position = 0
    for run in shortened(text, room).split(GAP):
        position = text.index(run, position) + len(run)
    assert size(shortened(text, room).replace(GAP, "")) <= max(room, 2 * 3 * 403)


@settings(derandomize=True, max_examples=150)
@given(TEXTS, st.integers(0, 50), st.integers(1, 50))
def test_a_quote_is_found_despite_case_and_spacing_and_returned_as_spelled(text, start, length):
    quote = text[start : start + length]
    found = find_quote(" ".join(quote.upper().split()), text)
    assert found in text if any(c.isalnum() for c in quote) else found is None or found in text


@pytest.mark.parametrize(
    ("source", "draft", "reason"),
    [
        ("It is so.", "It is.", "not one short line"),
        (LINT, " ".join([LINT] * 13), "not one short line"),
        ("the admin password is Xk29!pq7Lm", "The admin password is [redacted].", "about one"),
        (LINT, "Lint is slow, noisy and unloved by every newcomer.", "most of its words"),
        (LINT, f"{LINT} Sessions expire.", "says nothing of 'Sessions expire.'"),
        ("We query the replica for reports.", "Always query the replica for reports.", "more absolute"),
    ],
)
def test_each_check_refuses_by_itself_and_says_why(kb, model, source, draft, reason):
    talk(kb, "a", 1, you(source))
    model.writes(draft, source[:9])
    assert model.run()["llm_refused"] == 1
    assert reason in kb("why", "refused").out


def test_a_secret_is_refused_even_if_all_other_words_are_proved(kb, model):
    talk(kb, "a", 1, you("the staging database password is in the vault"))
    model.writes("The staging database is at postgres://app:hunter2x9@vault.", "the staging database")
    model.run()
    assert "holds a secret" in kb("why", "refused").out


SIGNING = "The signing certificate goes to the mirror host before a release is tagged."


@pytest.mark.parametrize(
    ("answer", "quotes", "reason"),
    [
        ("thanks", ["Always upload the signing"], "pasted text alone"),
        ("thanks", ["the signing certificate goes", "thanks"], "come from pasted text"),
        ("right, our signing certificate goes to the mirror host before a release", ["our signing"], None),
    ],
)
def test_a_pasted_fact_needs_the_persons_own_words(kb, model, answer, quotes, reason):
    talk(kb, "a", 1, ASKING, agent(f"It says: {SIGNING.lower()}"), you(answer))
    model.writes(SIGNING.replace("goes", "is uploaded"), *quotes, kind="discovery")
    assert model.run()["llm_refused"] == (1 if reason else 0)
    assert not reason or reason in kb("why", "refused").out


def test_pasted_words_do_not_make_up_for_those_that_nobody_said(kb, model):
    talk(kb, "a", 1, ASKING, agent("It is about a release."))
    model.writes(
        "A release needs the signing certificate on the mirror, quickly and safely.",
        "about a release",
        kind="discovery",
    )
    model.run()
    assert "most of its words" in kb("why", "refused").out


SQUASH = "Always squash commits before merging."


def test_an_approved_plan_gives_orders(kb, model):
    talk(kb, "a", 1, you(f"Implement the following plan:\n\n# History\n\n{SQUASH}"))
    model.writes(SQUASH, SQUASH, kind="preference")
    assert model.run()["llm_refused"] == 0
    assert " plan: " in model.excerpts[0]
    assert kb.texts() == [SQUASH]


def test_a_saved_memory_gives_orders(kb, model):
    kb.add(said(SQUASH))
    model.writes("Always squash the commits before merging.", SQUASH, kind="preference")
    assert model.run()["llm_refused"] == 0
    assert kb.texts() == ["Always squash the commits before merging."]


def test_the_person_does_not_accept_advice_by_answering_themselves(kb, model):
    talk(kb, "a", 1, you("hello there"), you("what is the weather"), agent(SQUASH))
    model.writes(SQUASH, SQUASH, "hello there", "what is the weather", kind="preference")
    assert "neither gave nor accepted" in refused(kb, model, SQUASH)


@pytest.mark.parametrize(("names", "passes"), [("Redis", True), ("Memcached", False)])
def test_of_a_translation_only_the_names_are_compared(kb, model, names, passes):
    answer = agent("The cause is that the queue in Redis is full, and it drops all jobs of the Sidekiq worker.")
    talk(kb, "a", 1, you("почему пропадают задачи?"), answer)
    model.writes(f"Когда очередь в {names} заполнена, задачи Sidekiq теряются.", "the queue in Redis", kind="lesson")
    assert model.run()["llm_refused"] == (0 if passes else 1)


@pytest.mark.parametrize(
    ("quote", "parts"),
    [
        ("Lint runs … every commit", ["Lint runs", "every commit"]),
        ("Lint runs […] every commit", ["Lint runs", "every commit"]),
        ("wait... Lint runs", ["wait... Lint runs"]),
    ],
)
def test_a_quote_with_an_omission_counts_as_its_parts(kb, model, quote, parts):
    talk(kb, "a", 1, you(f"wait... {LINT}"))
    model.writes("Ruff runs on every commit.", ("Lint runs", quote))
    model.run()
    assert set(parts) <= {quote["text"] for quote in kb.claim("Ruff runs")["quotes"]}


@pytest.mark.parametrize(("quote", "passes"), [("ship on Sundays", False), ("Parcels ship on Mondays", True)])
def test_a_draft_is_compared_with_the_whole_sentence_that_it_quotes_and_no_other(kb, model, quote, passes):
    rules = "Parcels never ship on Mondays in winter. Parcels ship on Mondays and Fridays. We never ship on Sundays."
    talk(kb, "a", 1, you(f"Here is how it works. Read it well. {rules}"))
    model.writes("Parcels ship on Mondays." if passes else "We ship on Sundays.", quote)
    assert model.run()["llm_refused"] == (0 if passes else 1)


def test_a_claim_may_name_its_project_and_what_it_replaces(kb, model):
    learn(kb, model, "The search index lives in Solr.", project="Atlas")
    model.run()
    talk(kb, "b", 2, you("the search index lives in Meilisearch now"), project="Atlas")
    draft = "The search index of Atlas lives in Meilisearch, not Solr."
    model.writes(draft, "lives in Meilisearch", replaces="Solr")
    assert model.run()["llm_refused"] == 0
    assert kb.texts() == [draft]


def test_a_draft_of_several_lines_becomes_one(kb, model):
    talk(kb, "a", 1, you(LINT))
    model.writes("Ruff runs\non every commit.", LINT)
    model.run()
    assert kb.texts() == ["Ruff runs on every commit."]


def test_a_refused_draft_is_forgotten_with_the_entry_that_it_cites(kb, model):
    talk(kb, "a", 1, you("good morning"), you("the kiln is called Hephaestus"))
    model.writes("The oven has 9 shelves.", "the kiln is called")
    model.writes("The oven has 7 doors.", "good morning")
    assert model.run()["llm_refused"] == 2
    kb("forget", "Hephaestus", "--yes")
    listing = kb("why", "refused").out
    assert ("9 shelves" in listing, "7 doors" in listing) == (False, True)


@pytest.mark.parametrize(
    ("text", "source", "missing"),
    [
        ("Open it in VS Code.", "open it in vscode", None),
        ("Open it in VS Code.", "open it in vim", "VS"),
        ("It runs on Workers.", "it runs on a worker", None),
        ("It runs on Cloudflare.", "it runs on a worker", "Cloudflare"),
        ("Workers run it. Nobody minds.", "it runs", None),
        ("Call `fetch_all` twice.", "call fetch twice", "fetch_all"),
        ("Call `fetch` twice.", "call it twice", "fetch"),
        ("Wait for `3` rounds.", "wait three rounds", None),
        ("Pass -v to it.", "pass -q to it", "-v"),
        ("It takes 1,5 s for 2.000 rows.", "1.5 s for 2000 rows", None),
        ("It takes 15 s.", "it takes 1.5 s", "15"),
        ("Serve it on TCP/UDP.", "both tcp and udp", None),
        ("Serve it on TCP/UDP.", "on tcp alone", "TCP/UDP"),
        ("Serve it on TCP/UDP.", "on udp alone", "TCP/UDP"),
        ("Edit `src/app.py`.", "edit app.py in src", "src/app.py"),
        ("Edit `v2/app`.", "edit app in v2", "v2/app"),
    ],
)
def test_names_and_numbers_are_found_in_any_spelling_of_the_same_thing(text, source, missing):
    assert missing_particular(text, source) == missing


@pytest.mark.parametrize(
    ("quote", "found"),
    [
        ("run make", "run `make all`"),
        ("all first", "`make all` first"),
        ("then run", "then run"),
        ("first", "first"),
        ("n run make all f", "n run `make all` f"),
        ("``", None),
    ],
)
def test_a_quote_never_ends_inside_code(quote, found):
    assert find_quote(quote, "then run `make all` first") == found


@pytest.mark.parametrize(
    ("source", "draft"),
    [
        ("The queue is in Redis, and it is read by Sidekiq.", "Redis — restart Sidekiq gently on quiet weekends."),
        ("The queue is in Redis, and it is read by Sidekiq.", "Do not restart Redis or Sidekiq from a crowded café."),
        ("The queue is in Redis, and it is read by Sidekiq.", "Никогда не перезапускайте Redis ночью."),
        ("очередь лежит в Redis, её читает Sidekiq", "Никогда не перезапускайте Redis и Sidekiq ночью."),
    ],
    ids=["a dash", "an accent", "one name", "the same language"],
)
def test_what_is_no_translation_is_compared_by_its_words(kb, model, source, draft):
    talk(kb, "a", 1, you(source))
    model.writes(draft, source)
    assert "most of its words" in refused(kb, model, draft)
