"""Cuts a paragraph into sentences, with sentencex. In doubt it does not cut, since a stump may say the opposite."""

import re

from sentencex import segment  # type: ignore[import-untyped]

from kb_distill.text.language import FUNCTION_WORDS, UNKNOWN

# What ends in a full stop without ending a sentence, in any language.
NUMBER_OR_INITIAL = re.compile(r"(?<![\w.])(?:\d{1,2}|[^\W\d_]|(?:[^\W\d_]{1,2}\.)+[^\W\d_]{1,2})\.\s*$")
SHORT_WORD = re.compile(r"(?<![\w./`-])([^\W\d_]{1,6})\.\s*$")
CLIPPED_WORD = re.compile(r"(?i)(?<![\w./`-])(?:approx|incl|excl|esp|resp|vs|cf|ca|bzw|ggf|evtl|inkl|dott|sig)\.\s*$")
TAIL = 12  # characters that those patterns need


def sentences(paragraph: str, language: str) -> list[str]:
    found: list[str] = []
    for piece in segment("en" if language == UNKNOWN else language, paragraph):
        if found and _goes_on(found[-1], piece, language):
            found[-1] += piece
        else:
            found.append(piece)
    return [sentence for piece in found if (sentence := piece.strip())]


def _goes_on(before: str, after: str, language: str) -> bool:
    """sentencex knows one language's abbreviations at a time, and not all of them, so the form decides too."""
    end = before[-TAIL:]
    next_letter = after[:1]
    if not end.rstrip().endswith("."):
        return False
    has_no_space = end.endswith(".")  # as within a file's name
    if has_no_space or CLIPPED_WORD.search(end):
        return True
    if NUMBER_OR_INITIAL.search(end):
        return not next_letter.isupper() or language != "en"
    short_word = SHORT_WORD.search(end)
    if not short_word or short_word[1] in FUNCTION_WORDS["en"]:
        return False
    if next_letter.islower():  # no sign of an abbreviation if the writer starts every sentence so
        return before[0].isupper() or language != "en"
    is_whole_sentence = language == "en" or before.count(" ") > 1
    return next_letter.isdigit() or not is_whole_sentence
