"""Hard pairs, and rules changed at random, through the whole pipeline. Each pair has a project of its own."""

import random
from itertools import product

import pytest
from conftest import CURATED, said
from hard_pairs import pairs


def outcomes(kb, told):
    """What became of the earlier sentence of each pair: merged, retired, flagged or kept."""
    records = [
        said(text, 1 + 30 * turn, "prompt", f"p{number}", id=f"{number}-{turn}")
        for number, pair in enumerate(told)
        for turn, text in enumerate(pair)
    ]
    kb.run(*records, options=CURATED)
    refs = {observation["id"]: observation["ref"] for observation in kb.rows("observations")}
    claim_of = {refs[source]: claim for claim in kb.rows("claims") for source in claim["evidence"]}
    return {pair: outcome(claim_of[f"{n}-0"], claim_of[f"{n}-1"]) for n, pair in enumerate(told)}


def outcome(earlier, later):
    if earlier is later:
        return "merged"
    assert later["status"] == "active"
    if earlier["status"] == "superseded":
        return "retired"
    return "flagged" if earlier["conflicts_with"] else "kept"


def assert_all(kb, told, *allowed):
    assert {pair: found for pair, found in outcomes(kb, told).items() if found not in allowed} == {}


@pytest.mark.parametrize(
    ("name", "allowed"),
    [
        ("same", ["merged"]),
        ("retired", ["retired"]),
        ("disputed", ["retired", "flagged"]),
        ("flagged", ["flagged"]),
        ("apart", ["retired", "flagged", "kept"]),
        ("both", ["kept", "flagged"]),
        ("unrelated", ["kept"]),
    ],
)
def test_hard_pairs(kb, name, allowed):
    assert_all(kb, pairs(name), *allowed)


SLOTS = {
    "force": ["always", "never", "sometimes", "only"],
    "verb": ["copy", "move", "stream", "sync", "export", "restore"],
    "which": ["expired", "signed", "failed", "pending", "large", "small"],
    "thing": ["invoices", "images", "sessions", "orders", "logs"],
    "source": ["the archive", "the cache", "Redis", "S3", "the old cluster"],
    "target": ["the warehouse", "the replica", "Postgres", "disk"],
    "when": ["before", "after", "during"],
    "event": ["a release", "the backup", "a restart"],
    "count": ["2", "15", "40", "three"],
    "unit": ["minutes", "hours", "seconds"],
}
FORMS = [
    "{force} {verb} {which} {thing} from {source} to {target} {when} {event}, within {count} {unit}.",
    "{when} {event} we {force} {verb} the {which} {thing} from {source} into {target} for {count} {unit}.",
    "The worker must {force} {verb} {count} {which} {thing} from {source} to {target}, because {event} takes {unit}.",
]


def changed(words, chance):
    slot = chance.choice([*SLOTS, "swap", "negate", "drop"])
    if slot == "swap":
        return words | {"source": words["target"], "target": words["source"]}
    if slot == "negate":
        return words | {"force": "always" if words["force"] == "never" else "never"}
    if slot == "drop":
        return words | {"which": ""}
    return words | {slot: chance.choice([word for word in SLOTS[slot] if word != words[slot]])}


def test_a_rule_with_one_change_is_never_the_same_claim(kb):
    chance, told = random.Random(7), []
    for _ in range(150):
        form, words = chance.choice(FORMS), {slot: chance.choice(options) for slot, options in SLOTS.items()}
        pair = (form.format(**words), form.format(**changed(words, chance)))
        if pair[0] != pair[1]:
            told.append(pair if chance.random() < 0.5 else pair[::-1])
    assert len(told) > 130
    assert_all(kb, told, "retired", "flagged", "kept")


def test_any_two_words_swapped_are_never_the_same_claim(kb):
    chance, told = random.Random(3), []
    for rule in ("Workers send signed receipts to auditors", "Copy staging secrets into vault before release"):
        for _ in range(15):
            words = rule.lower().split()
            first, second = chance.sample(range(len(words)), 2)
            words[first], words[second] = words[second], words[first]
            told.append((rule, " ".join(words)))
    assert_all(kb, told, "flagged", "kept")


def test_another_identifier_neither_merges_nor_retires(kb):
    chance = random.Random(11)
    forms = [
        "Always keep {} monitored.",
        "From now on never touch {}, because billing depends on it.",
        "The limit for {} is 20 MB.",
        "We now run the nightly job on {}.",
        "The timeout applies to {}.",
    ]
    shapes = ["port {}", "ticket OPS-{}", "node{}", "version 2.{}", "customer {}", "`job_{}`", "shard #{}", "{}"]
    told = [
        tuple(form.format(shape.format(number)) for number in chance.sample(range(1, 9999), 2))
        for form, shape in product(forms, shapes)
    ]
    assert_all(kb, told, "flagged", "kept")
