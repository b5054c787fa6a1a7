import json
import random
import re
import string

import pytest
from conftest import CENTS, CURATED, FRIDAY, invoke, said
from filters.secret_samples import BY_SHAPE, HARMLESS, IN_PLACES, IN_SENTENCES
from hypothesis import given, settings
from hypothesis import strategies as st
from traces import traces

from kb_distill.filters.redact import redact, redact_json
from kb_distill.filters.secrets.spans import MASK, is_about_secret

MARKED = IN_SENTENCES + IN_PLACES + BY_SHAPE
SECRET = "Zq7" + "x9Lm2Vb8Kd4Rt6Wn1Yc3"


def typed(marked):
    return re.sub("[⟦⟧]", "", marked)


@pytest.mark.parametrize("marked", MARKED)
def test_the_secret_goes_and_nothing_else(marked):
    assert redact(typed(marked)) == re.sub("(?s)⟦.*?⟧", MASK, marked)


@pytest.mark.parametrize("text", HARMLESS)
def test_harmless_text_is_untouched(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    "text", ["keep <private>plum</private> out", "unclosed <PRIVATE>plum", "<private> tag plum</private>"]
)
def test_private_spans_are_removed(text):
    assert "plum" not in redact(text)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(st.sampled_from(MARKED + [text for text in HARMLESS if "<private>" not in text]), max_size=5))
def test_redaction_is_complete_in_any_company_and_settles(parts):
    once = redact("\n\n".join(map(typed, parts)))
    assert once.count(MASK) >= sum(part.count("⟦") for part in parts)
    assert redact(once) == once


def test_generated_passwords_and_keys_go_from_any_sentence():
    chance = random.Random(7)
    frames = [
        "The password for the mirror is {}, as before.",
        "Try {} as the password there.",
        "Das Kennwort lautet {} seit gestern.",
        "新しいパスワードは{}です。",
        "MIRROR_PASSWORD={} make sync",
        "password: {}",
        "Our API key is {} now.",
    ]
    for _ in range(400):
        word = chance.choice(["Lantern", "pebble", "Okapi", "TROMBONE"])
        chosen = (
            word + chance.choice(["", "_", "#", "-x"]) + str(chance.randrange(100, 99999)) + chance.choice(["", "!"])
        )
        generated = "".join(chance.choices(string.ascii_letters + string.digits, k=chance.randrange(16, 48)))
        for value in (chosen, generated):
            text = chance.choice(frames).format(value)
            assert value.rstrip("!") not in redact(text), text


def test_a_value_goes_from_the_rest_of_its_text_too():
    assert "Quince45" not in redact("The password is Quince45.\n\nSo type Quince45 at the prompt.")
    assert redact("POSTGRES_PASSWORD=postgres\nRestart postgres.") == f"POSTGRES_PASSWORD={MASK}\nRestart postgres."


def test_json_values_are_judged_by_their_keys():
    record = {"db": {"password": "plum", "pin": 48151}, "max_tokens": 4096, "credentials": "include", "key": "name"}
    assert redact_json(record) == record | {"db": {"password": MASK, "pin": MASK}}


@pytest.mark.parametrize(
    ("sentence", "is_lost"),
    [
        ("The console password is [redacted], so always keep it at hand.", True),
        ("Always type `[redacted]` at the prompt of the old staging console.", True),
        ("Always export DB_PASSWORD=[redacted] first.", True),
        ("Migrations must always go through postgres://ci:[redacted]@pooler/shop, never the primary.", False),
        ("Always run the importer with --password [redacted] and --batch 50, or it times out.", False),
        (CENTS, False),
    ],
)
def test_a_sentence_loses_its_point_with_its_secret_or_not(sentence, is_lost):
    assert is_about_secret(sentence) == is_lost


def test_no_secret_or_private_row_is_stored_or_piped(kb):
    sentence, leak = "Password reset uses the mailer queue.", f"export DB_PASSWORD={SECRET}"
    kb.run(
        said(f"{leak}\n\n{sentence}", topic=leak, tags=[leak], project=f"https://ci:{SECRET}@example.org/shop"),
        {"tool": "Bash", "content": "x", "command": leak},
        said("plumcake", private=True),
        options=CURATED,
    )
    assert not traces(kb.out, SECRET) + traces(kb.out, "plumcake")
    assert sentence in "".join(kb.files().values())
    piped = invoke("filter", stdin=kb.log.read_bytes()).out
    assert MASK in piped
    assert SECRET not in piped


def test_a_row_that_turns_private_is_forgotten(kb):
    kb.run(said(CENTS, id=1), said(FRIDAY, id=2))
    kb.log.unlink()
    kb.run(said(CENTS, id=1, private=True), said(FRIDAY, id=2))
    assert kb.texts() == [FRIDAY]
    assert not traces(kb.out, "cents")


BARE_USE = "Always type Quince4471 at the kiosk before the nightly import starts."
NAMED = "The kiosk password is Quince4471."


@pytest.mark.parametrize("nights", [[[NAMED], [BARE_USE]], [[BARE_USE], [NAMED]], [[BARE_USE, NAMED]]])
def test_a_value_once_redacted_is_nowhere_whenever_it_turned_up(kb, nights):
    kb.run(said(CENTS), options=CURATED)
    for day, texts in enumerate(nights, 2):
        kb.run(*(said(text, day) for text in texts), options=CURATED)
    assert not traces(kb.out, "Quince4471")
    assert CENTS in kb.texts()
    assert not any("Always type" in text for text in kb.texts())
    assert ("rotate it" in kb.last.err) == (nights[0] == [BARE_USE])


def test_a_value_that_a_hook_redacted_leaves_the_capture_log_too(shop):
    for text in (NAMED, BARE_USE):
        shop("capture", stdin=json.dumps({"source": "prompt", "content": text}).encode())
    shop("run", *(shop.out / ".kb-distill").glob("*.jsonl"))
    assert not traces(shop.out, "Quince4471")


def test_an_ordinary_word_used_as_a_password_is_not_barred(kb):
    rule = "Always vacuum postgres before the monthly report."
    kb.run(said("The local password is `postgres`."), said(rule, 2), options=CURATED)
    assert rule in kb.texts()


def test_a_guess_is_masked_where_it_stands_but_not_barred(kb):
    rule = "Always restart widget42 after the nightly import."
    kb.run(said("The password prompt of widget42 hangs on a slow line."), said(rule, 2), options=CURATED)
    assert not traces(kb.out, "prompt of widget42")
    assert rule in kb.texts()


@pytest.mark.parametrize("value", ["forge3-Qm8z", "Moon.daisy", "badger5"])
def test_a_sentence_that_gives_a_password_gives_no_claim_and_bars_it(kb, value):
    texts = [f"Always use {value} as the mirror password.", f"The mirror password is {value}.", CENTS]
    kb.run(*map(said, texts), said(f"Never paste {value} into the team chat again.", 2), options=CURATED)
    assert kb.texts() == [CENTS]
    assert not traces(kb.out, value)


def test_a_project_keeps_its_name_though_that_is_a_password_too(kb):
    kb.run(said("DB_PASSWORD=zorblatt", project="zorblatt"), said(CENTS, 2, project="zorblatt"), options=CURATED)
    assert kb.claim("cents")["project"] == "zorblatt"


def test_no_hash_of_a_secret_leaves_the_private_folder(shop):
    before = {path: path.read_bytes() for path in shop.out.glob(".kb-distill-*/*")}
    shop.run(said(NAMED, 9, "prompt"))
    assert {path: path.read_bytes() for path in shop.out.glob(".kb-distill-*/*")} == before


@pytest.mark.parametrize("ending", ["[^1] ^c-6c6df7f92b", " (n-3b8e26a1f4)", " See o-2fba7ffc1ebb1a3d"])
def test_our_own_ids_are_no_secrets(ending):
    line = f"Sign releases with the hardware key, never a password.{ending}"
    assert redact(line) == line
