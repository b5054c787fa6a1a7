"""A value near a credential's name, in a sentence of any language."""

import re
from collections.abc import Iterator

from kb_distill.filters.secrets.names import ANY_NAME, Name
from kb_distill.filters.secrets.shapes import PUBLIC, is_labelled_public
from kb_distill.filters.secrets.spans import UNSPACED, Span
from kb_distill.filters.secrets.values import (
    HEX,
    UUID,
    is_harmless,
    is_placeholder,
    is_plainly_password,
    looks_generated,
    looks_like_password,
)
from kb_distill.filters.secrets.words import GRAMMAR, JARGON, describes, is_word

BEFORE, AFTER = 70, 130  # characters: how far a name reaches
SEED_WORDS = 12
NEAR = 45  # how far a vague name reaches for what could be a hash
SHORT_HASH, FULL_HASH = 12, 40  # of a commit

# A run of characters that could be one value. Scripts that are written without spaces part such runs.
TOKEN = re.compile(rf"""(?:(?!\\[nrt"]|\\u00)[^\s"'`|“”„«»‘’—{UNSPACED}])++""")
OPENERS, CLOSERS = "([{*", ".,;:?)]}*"
LINE_END = re.compile(r"(?<![:：=?\s])[ \t]*\n")  # after a colon or a question, the value may be on the next line
SENTENCE_END = re.compile(r"[.!?]\s+(?!(?:It|That)(?:'s|’s| is)\b)(?=[A-Z][a-z]* )|。|\n")

# The words that join a name to its value, by language.
LINKS = {
    "en": "is|was|are|be|becomes|remains|stays|reads|equals|it's",
    "de": "ist|lautet|war|heißt",
    "es": "es|era|será",
    "fr": "est|c'est|était|sera",
    "it": "è",
    "pt": "é",
    "other": "jest|je|är|er|adalah|là|это",
}
LINK = "|".join(f"(?P<{language}>{words})" for language, words in LINKS.items())
WHOSE = r"for|of|on|to|in|at|that|which|we|i|you|für|vom|von|des|der|de|del|du|do|da|di|para|pour|per|voor|van|для|от"
FILLERS = r"now|just|still|always|simply|literally|currently|actually|jetzt|ahora|maintenant|agora"
STATED = re.compile(
    rf"""(?i)[`*]{{0,2}}(?:[ ](?:{WHOSE})[ ](?:[^\n.,;:]|\.(?=\w)){{1,80}}?|,[ ](?:{WHOSE})[ ][^\n.,;:]{{1,80}},)?
    (?:[ ](?:{LINK}|(?:(?:is|was|been)[ ])?(?:set|changed|reset)[ ]to)(?:[ ](?:{FILLERS}))?:?\s
    |:\s|[ ](?:->|→)[ ]|[ ]?[是为為は는은][ :：]?)
    \s{{0,4}}""",
    re.VERBOSE,
)
POINTS_TO = re.compile(r"(?i)\b(?:in|at|since|by|from|of|session|request|trace)\W+$")
CHANGED = re.compile(r"(?i)\b(?:set|change|reset|update|rotate)d? (?:\w+ ){0,4}$")
GIVEN_WITH = re.compile(r"(?i)\b(?:with|using|use|and|user(?:name)? \S+) (?:the (?:\w+ )?)?$")
USED_AS = re.compile(
    r"""(?i)\b(?:use|using|enter|type|with) ["'`]?([^\s"'`]+)["'`]? (?:as|for) (?:the|your|its|a) (?:\w+ ){0,2}$"""
)
QUOTATION = re.compile(r"""["'`“„«「‘]([^\n"`”“»」]{1,200}?)["'`”“»」’](?![a-z])""")
PHRASE = re.compile(r"[a-z]{2,12}(?:[ -][a-z]{2,12}){2,23}(?![\w-])")
ENDS_CLAUSE = re.compile(r"[ \t]*(?:[,;)\n。，]|[.!](?:\s|$)|$)| (?:and|but|so|for|on|now|-|—) ")
UNIT = re.compile(r" (?:bit|byte|char|character|digit|round|iteration|second|minute|day|word|time)s\b")
LOGIN = re.compile(r"""(?i)(?: is| are| with| as|:)? `?[\w.+@-]{2,80}+`?(?: ?/ ?|:| and )`?([^\s"'`/]{6,100}+)(?!/)""")


def by_sentence(text: str, name: Name) -> Iterator[Span]:
    before = text[max(0, name.start - BEFORE) : name.start]
    yield from _nearby(text, name, before)
    if name.sort == "password":
        yield from _stated(text, name, before)
    elif name.sort == "secret" and (link := STATED.match(text, name.end)):
        yield from (span for span in _tokens(text, link.end(), link.end() + 2) if _is_stated_secret(text, *span))
    elif _is_login(text, name):
        login = LOGIN.match(text, name.end)
        if login and looks_like_password(password := login[1].rstrip(CLOSERS)):
            yield login.start(1), login.start(1) + len(password)


def _is_login(text: str, name: Name) -> bool:
    return text[name.start : name.end].lower().startswith(("log", "sign", "cred", "auth", "zugang", "identif"))


def _is_stated_secret(text: str, start: int, end: int) -> bool:
    value = text[start:end]
    if value.isalpha() and value.isascii() and value.islower():
        return len(value) >= 8 and not is_word(value) and not describes(value) and bool(ENDS_CLAUSE.match(text, end))
    return looks_like_password(value)


def _tokens(text: str, start: int, end: int) -> Iterator[Span]:
    """Those that begin in this stretch, without the punctuation around them."""
    for token in TOKEN.finditer(text, start, end + 500):
        if token.start() >= end:
            break
        opened = token[0].lstrip(OPENERS)
        first = token.end() - len(opened)
        is_call = "(" in opened
        yield first, first + len(opened.rstrip(".,;:" if is_call else CLOSERS))


def _nearby(text: str, name: Name, before: str) -> Iterator[Span]:
    """Anywhere in the sentence, whatever its grammar, a value is known by its looks."""
    start = name.start - len(SENTENCE_END.split(before)[-1])
    after = text[name.end : name.end + AFTER]
    stop = LINE_END.search(f"x{after}")
    end = name.end + (stop.start() - 1 if stop else len(after))
    if name.sort != "password" and (stop := SENTENCE_END.search(after.replace("\n", " "))):
        end = min(end, name.end + stop.start())
    for first, last in _tokens(text, start, end):
        is_cut = first == name.start - BEFORE
        if last - first < 6 or is_cut or first <= name.start < last:
            continue
        if setting := re.match(r"[A-Za-z_-][\w.-]*=(?=[^=])", text[first:last]):
            first += setting.end()
        if _is_suspect(text, first, last, name):
            yield first, last


def _is_suspect(text: str, start: int, end: int, name: Name) -> bool:
    value = text[start:end]
    if value.isalpha() and value[1:].islower() and len(value) < 20:
        return False
    if name.sort == "password":
        is_odd = looks_like_password(value) and not re.fullmatch(r"[A-Za-z]+\d", value)  # that is a name and a version
    else:
        is_odd = (name.sort == "secret" or _is_login(text, name)) and is_plainly_password(value)
    if not (is_odd or looks_generated(value)):
        return False
    if is_labelled_public(text, start) or PUBLIC.search(value) or re.search(r"[\[\]{}<>]|\w\(", value):
        return False
    return not ((HEX.fullmatch(value) or UUID.search(value)) and _is_reference(text, start, end, name))


def _is_reference(text: str, start: int, end: int, name: Name) -> bool:
    """Commit hashes and ids are hexadecimal, as many keys are. Only the sentence tells them apart."""
    if end - start <= SHORT_HASH:
        return True  # where the sentence says that it is the password, `_stated` takes it
    gap = text[name.end : start] if start > name.start else text[end : name.start]
    if end - start != FULL_HASH and not UUID.search(text[start:end]):
        return name.sort == "vague" and len(gap) > NEAR
    if start < name.start:
        return not USED_AS.search(text[max(0, start - 8) : name.start])
    if POINTS_TO.search(text[max(0, start - 12) : start]):
        return True
    return name.sort == "vague" and len(gap) > 4 and not STATED.fullmatch(gap)


def _stated(text: str, name: Name, before: str) -> Iterator[Span]:
    """Where the grammar says that a password comes next, even a word or a number may be one."""
    if (used := USED_AS.search(before)) and _is_chosen(used[1], "en", is_whole=used[1].istitle()):
        offset = name.start - len(before)
        yield offset + used.start(1), offset + used.end(1)
    is_expected = text[name.start : name.end].lower().endswith(("phrase", "mnemonic"))
    link = STATED.match(text, name.end)
    if not link and CHANGED.search(before):
        link = re.compile(r"(?: (?:for|of) [^\n.,;]{1,40}?)? to ").match(text, name.end)
    if link:
        language = name.language if name.language != "en" else link.lastgroup or "en"
        yield from _value_at(text, link.end(), language, is_linked=True)
        if language == "en":
            yield from _phrase_at(text, link.end(), is_expected)
    elif text[name.end : name.end + 1] == " ":
        start = name.end + 1
        is_sql = text[name.start : name.end].isupper() and text.startswith("'", start)
        if is_sql or GIVEN_WITH.search(before) or re.compile(r"\d{4,}(?![\w.-]\w)").match(text, start):
            yield from _value_at(text, start, name.language, is_linked=False)
        if is_expected:
            least = 4 if GIVEN_WITH.search(before) else SEED_WORDS
            yield from (
                span for span in _phrase_at(text, start, is_expected) if len(text[slice(*span)].split()) >= least
            )


def _value_at(text: str, start: int, language: str, is_linked: bool) -> Iterator[Span]:
    if quotation := QUOTATION.match(text, start):
        value = quotation[1]
        is_reference = quotation[0].startswith("`") and (
            is_harmless(value) or re.fullmatch(r"[A-Z_]+|\w+_\w+|[a-z]+(?:[A-Z][a-z]+)+", value)
        )
        if not is_placeholder(value) and not is_reference:
            yield quotation.span(1)
        return
    for first, last in _tokens(text, start, start + 1):
        value = text[first:last].removesuffix("!")
        is_whole = bool(ENDS_CLAUSE.match(text, last)) and (is_linked or value.istitle())
        if _is_chosen(value, language, is_whole) and not UNIT.match(text, last):
            yield first, last


def _phrase_at(text: str, start: int, is_expected: bool) -> Iterator[Span]:
    """Words in a row that make no sentence. Unless the name announces a phrase, most of them must be nouns."""
    if not (phrase := PHRASE.match(text, start)):
        return
    words = re.split("[ -]", phrase[0])
    if len(words) >= SEED_WORDS and not {"the", "and", "for", "with", "to", "of", "in", "is"} & set(words[:SEED_WORDS]):
        yield phrase.span()  # a wallet's seed, which may well hold "this" or "always"
        return
    count = next((n for n, word in enumerate(words) if word in GRAMMAR), len(words))
    nouns = [word for word in words[:count] if not describes(word)]
    least_nouns = 1 if is_expected else 2 if count > 3 else 3
    if count >= 3 and len(nouns) >= least_nouns and not words[0].endswith(("ed", "ing", "ly")):
        yield start, start + len(" ".join(words[:count]))


def _is_chosen(value: str, language: str, is_whole: bool) -> bool:
    if re.fullmatch(r"\d+|\d{3,}(?:-\d{3,}){2,}", value):
        return len(value) >= 4
    if is_harmless(value) or len(value) < 4 or value.lower() in JARGON or not re.search("[A-Za-z]", value):
        return False
    if not value.isalpha():
        return looks_like_password(value) or (
            is_whole and bool(re.fullmatch(r"[A-Za-z_]{3,}\d+|(?:[A-Z][a-z]+[_.-]?){2,}", value))
        )
    if value.isupper() and len(value) < 6:
        return False
    if not is_word(value, language):
        is_variable = ANY_NAME.search(value.lower()) and re.search(
            r"^[a-z]+[A-Z]|(?:Str|String|Type|Field|Hash)$", value
        )
        return not is_variable and (is_whole or not value.endswith(("ed", "ing", "able")))
    return is_whole and (value.istitle() or (language == "en" and not describes(value)))
