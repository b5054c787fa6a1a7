from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kb_distill.text.speakers import parts

ADVICE = "Teams should always squash their commits, and must never keep a branch for more than a single day."
RULES = "# Style\n- Never use inline styles.\n- Always write the test first.\n- Do not add dependencies.\n- Be brief."
TRACE = 'Traceback (most recent call last):\n  File "app.py", line 3, in <module>\n    go()\nKeyError: 7'


def pasted(text):
    return f'<pasted_content id="7f">\n{text}\n</pasted_content id="7f">'


@pytest.mark.parametrize(
    ("before", "paste", "after", "layout"),
    [
        ("look", ADVICE, "ok?", "{} " + pasted("{}") + " {}"),
        ("", ADVICE, "", "{}" + pasted("{}") + "{}"),
        ("is this sound?", RULES, "", "{}\n" + pasted("{}") + "{}"),
        ("summarise", ADVICE, "", '{} <document index="1">{}</document>{}'),
        ("", f"> {ADVICE}", "nonsense, we rebase", "{}{}\n{}"),
        ("A blog post says", f'"{ADVICE}"', "Is that so?", "{} {} {}"),
        ("My colleague wrote:", ADVICE, "do you agree?", "{}\n{}\n\n{}"),
        ("", ADVICE, "Is the article above right?", "{}{}\n\n{}"),
        ("was meinst du", f"Von: Ada <ada@example.com>\nBetreff: Git\n\n{ADVICE}", "", "{}\n\n{}{}"),
        ("Ho trovato questo articolo:", ADVICE, "", "{}\n\n{}{}"),
        ("この記事をどう思いますか？", ADVICE, "", "{}\n\n{}{}"),
        ("이 기사 요약해줘", ADVICE, "", "{}\n\n{}{}"),
        ("同事发来的邮件说：", ADVICE, "", "{}\n{}{}"),
        ("it crashes", TRACE, "never swallow that error", "{}\n{}\n\n{}"),
        ("the build failed again:", "10:02:11 ERROR no space\n10:02:12 INFO retrying", "", "{} {}{}"),
        ("fix this", f"Comment on lines +3 to +9\n{ADVICE}", "", "{}\n\n{}{}"),
    ],
)
def test_a_paste_is_told_from_the_words_around_it(before, paste, after, layout):
    expected = [("person", before), ("pasted", paste), ("person", after)]
    assert parts(layout.format(before, paste, after)) == [part for part in expected if part[1]]


@pytest.mark.parametrize(
    "prompt",
    [
        RULES,
        "Here are the rules for this repo:\n\n" + RULES,
        "as I said: never rebase a branch that somebody else has pulled",
        "Always reply to each review comment:\nquote it first, and then say what changed in the code.",
        'Dont say "fine" in any reply. The wording that the council sent us is "within the permitted range"',
        'The banner must always say "Orders placed after noon ship on the next working day".',
        "The footer should say: orders placed after noon ship on the next working day",
        "To reset it, always run:\n```\nmake reset\n```",
        "Dates look like <output> in the docs, and src/dates/format.py owns them.",
        "以下のルールに従ってください。\n\n- 必ずテストを書くこと\n- main への push は禁止\n- 日本語で回答してください",
    ],
)
def test_the_persons_own_words_stay_whole(prompt):
    assert parts(prompt) == [("person", prompt)]


@pytest.mark.parametrize("remark", ["", "follow these rules", "Halte dich an diese Regeln", "이 규칙을 지켜줘"])
def test_rules_pasted_as_instructions_are_the_persons(remark):
    ((speaker, text),) = parts(f"{remark} {pasted(RULES)}")
    assert speaker == "person"
    assert text.endswith(RULES)


def test_markers_are_removed():
    assert parts("[Image #2] [Pasted text #1 +9 lines] Use tabs.") == [("person", "Use tabs.")]


PIECES = ["\n", "\n\n", "> ", "```\n", '"', "he wrote: ", "this article? ", "---\n", TRACE, ADVICE, "ok ", "窯。"]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14))
def test_every_letter_is_kept_in_order_and_speakers_alternate(pieces):
    prompt = "".join(pieces)
    found = parts(prompt)
    assert "".join("".join(part.text for part in found).split()) == "".join(prompt.split())
    assert all(first.speaker != second.speaker for first, second in pairwise(found))
