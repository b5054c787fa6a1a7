import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kb_distill.text.doubts import leans_back
from kb_distill.text.language import language
from kb_distill.text.passages import MAX_SENTENCE, passages
from kb_distill.text.wording import tidy

seeded = settings(max_examples=150, derandomize=True, deadline=None)


def claims_in(text):
    return [passage.scoped(sentence) for passage in passages(text) for sentence in passage.sentences]


@pytest.mark.parametrize(
    "sentence",
    [
        "Keep uploads small, i.e. under 5 MB, for the U.S. region.",
        "Retry max. 3 times, incl. timeouts.",
        "Wir nutzen z. B. Redis bzw. Postgres für Caches, ggf. Memcached.",
        "Das gilt ab dem 3. März für alle Kunden.",
        "Используй линтер и т.д. перед каждым коммитом.",
        "Usa p. ej. pnpm para el proyecto del Sr. García.",
        "Il dott. Rossi non vuole ad es. i deploy di venerdì.",
        "what I dislike about 3. is that it needs root",
        "Run `make a. b` before main.py starts.",
    ],
)
def test_a_full_stop_inside_a_sentence_does_not_end_it(sentence):
    assert claims_in(sentence) == [sentence]


@pytest.mark.parametrize(
    "pair",
    [
        ("Use pnpm here.", "Never use npm."),
        ("please revert it.", "we never squash merges"),
        ("Wir nutzen Redis für die Sitzungen.", "Das Limit ist 5 MB."),
        ("必ずテストを書く。", "main に直接 push しない。"),
    ],
)
def test_two_sentences_are_two(pair):
    assert claims_in(" ".join(pair)) == list(pair)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            "To rebuild the index, run:\n\n```sh\n$ bin/reindex --all\n```",
            ["To rebuild the index, run: `bin/reindex --all`"],
        ),
        ("Seed it with:\n\n    make seed ENV=dev", ["Seed it with: make seed ENV=dev"]),
        ("Never commit these:\n- .env\n- keys.json", ["Never commit these: .env; keys.json"]),
        ("To ship:\n1. Tag the commit on main.\n2. Push the tag.", ["To ship: Tag the commit on main; Push the tag"]),
        (
            "On macOS only:\n- The watcher needs fsevents to start.\n\nLogs go to stderr.",
            ["On macOS only: The watcher needs fsevents to start.", "Logs go to stderr."],
        ),
        (
            "Was wir nie tun:\n* Am Freitag in Produktion deployen.",
            ["Was wir nie tun: Am Freitag in Produktion deployen."],
        ),
        ("## Dead ends\nJobs are queued in SQS.", ["Dead ends: Jobs are queued in SQS."]),
        (
            "## Discarded\n### Queue\nJobs are queued in SQS.\n## Decisions\nJobs are queued in Postgres.",
            ["Discarded: Queue: Jobs are queued in SQS.", "Jobs are queued in Postgres."],
        ),
        (
            "- In CI:\n  - The cache is always cold at the start.\n- Builds are pinned to one compiler.",
            ["In CI: The cache is always cold at the start.", "Builds are pinned to one compiler."],
        ),
        ("Key learnings:\n- **Why**: the pool holds ten connections.", ["the pool holds ten connections."]),
        ("fix the footer\nnever use inline styles", ["fix the footer", "never use inline styles"]),
    ],
)
def test_a_sentence_keeps_what_scopes_it(text, expected):
    assert claims_in(text) == expected


WRAPPED = [
    "Never restart the label printer during a shift unless the floor manager has agreed to it in writing.",
    "The importer reads every price from Stripe and sends the totals to Xero before the nightly backup starts.",
    "Wir speichern alle Preise immer als ganze Cent-Beträge in der Datenbank, weil Rundungsfehler sonst Geld kosten.",
]


@seeded
@given(st.sampled_from(WRAPPED), st.integers(40, 100), st.sampled_from(["", "- "]))
def test_wrapping_changes_no_sentence(sentence, width, bullet):
    indent = " " * len(bullet)
    wrapped = textwrap.fill(sentence, width, initial_indent=bullet, subsequent_indent=indent, break_on_hyphens=False)
    assert claims_in(wrapped) == [sentence]


@seeded
@given(
    st.lists(st.sampled_from(["kiln", "Glaze", "e.g.", "2.", "fire.", "ok?", "é", "窯。", '"', "(", ")", "x" * 200]))
)
def test_plain_prose_loses_no_letter(words):
    text = "We " + " ".join(words)
    assert "".join(claims_in(text)).replace(" ", "") == text.replace(" ", "")


@seeded
@given(
    st.lists(
        st.sampled_from(["\n", "\n\n", "- ", "1. ", "# ", "```", "**", ":", "  ", "a b", "> ", "$ ", "。", "x" * 350])
    )
)
def test_any_layout_gives_bounded_sentences(pieces):
    for passage in passages("".join(pieces)):
        assert passage.sentences
        assert all(0 < len(sentence) <= MAX_SENTENCE for sentence in passage.sentences)


@pytest.mark.parametrize(
    ("said", "written"),
    [
        ("FYI emails are sent once a day", "FYI emails are sent once a day."),
        ("Heads-up displays refresh at 60 Hz.", "Heads-up displays refresh at 60 Hz."),
        ("SO files go in lib64.", "SO files go in lib64."),
        ("PSA: the mirror needs a token", "The mirror needs a token."),
        ("btw we never squash, thanks", "We never squash."),
        ("kubectl needs the staging context", "kubectl needs the staging context."),
    ],
)
def test_only_chatter_is_taken_off(said, written):
    assert tidy(said, None) == written


@pytest.mark.parametrize(
    ("sentence", "leans"),
    [
        ("We no longer use it, because it loses data.", True),
        ("This prevents double billing.", True),
        ("Never do that in production.", True),
        ("Wir starten ihn nie von Hand.", True),
        ("それは本番で使わない。", True),
        ("This process needs root.", False),
        ("It is safer to pin every version.", False),
        ("The cache drops keys when it is full.", False),
        ("Das Limit ist 5 MB.", False),
    ],
)
def test_a_pronoun_needs_something_before_it(sentence, leans):
    assert leans_back(sentence) == leans


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("use pnpm", "en"),
        ("The label must read 保存 on the checkout page.", "en"),
        ("Committe nie direkt auf main.", "de"),
        ("non usare mai npm", "it"),
        ("main に直接 push しない", "ja"),
        ("「Do not define interfaces early」という言葉は Go Code Review Comments のものです。", "ja"),
        ("커밋 전에 lint 실행", "ko"),
        ("不要用 npm install", "zh"),
    ],
)
def test_language(text, code):
    assert language(text) == code
