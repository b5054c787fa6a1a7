"""A value that is given to a credential's name: in code, a settings file, an option or markup."""

import re
from collections.abc import Iterator

from kb_distill.filters.secrets.names import ANY_NAME, Name, Sort, names_in
from kb_distill.filters.secrets.spans import UNSPACED, Span, lowered
from kb_distill.filters.secrets.values import (
    is_code,
    is_harmless,
    is_identifier,
    is_placeholder,
    looks_generated,
    looks_like_password,
)
from kb_distill.filters.secrets.words import GRAMMAR, PARTS, describes, is_word

QUOTED = r"""[bfr]?(?P<quote>\\?["'])(?P<quoted>(?:(?!(?P=quote))[^\n]){0,500}+)(?P=quote)"""
TYPESET = r"""[“„«「‘](?P<typeset>[^\n”“»」’]{1,200})"""
ABOUT_IT = (
    "FILE|PATH|DIR|UR[LI]|ID|NAME|ARN|LEN|MIN|MAX|TYPE|HASH|ALG|POLICY|FIELD|LABEL|HEADER|PREFIX|REGEX|PATTERN|RESET|"
    "EXPIR|TTL|ENV|VAR|COMMAND|CMD|MODE|AUTH|ENABLE|REQUIRE|ERROR|PROMPT|STORE|MANAGER|PROVIDER|ENDPOINT|VERSION|ROUNDS"
)
SETTING = re.compile(
    rf"""
    (?i:[_.-]?(?:\d{{1,3}}|base|value|data|hex|b64|prod|production|staging|dev|test|old|new|confirm\w{{0,5}}))?
    (?:(?<=[A-Z])(?:_(?!{ABOUT_IT})[A-Z0-9]{{1,20}}+){{1,3}})?  # whose it is, as in DB_PASSWORD_REPLICA
    (?:
        (?:\\?["']\]?|\*\*|`)?(?::[ ]?(?:str|string|String|&str))?[ \t]{{0,40}}+(?P<sign>:=|=>|[?]?=(?!=)|[:：](?!:))
        (?:\*\*)?[ \t]{{0,40}}+(?:[|>]-?\n[ ]{{1,40}}+)?
        |["']?(?:,|[ ]\{{)?\s{{1,40}}+["']?(?P<field>value|default)["']?[ ]{{0,9}}[:=][ ]?  # as two fields
        |["']?(?P<tag>>)(?=[^<\n]{{1,200}}</)
        |(?P<call>["']\)?,[ ]?|\()(?=["'])                       # a default, or a setter's argument
        |(?P<space>[ ])(?![(\[])
    )
    (?:{QUOTED}|{TYPESET}|`?(?P<bare>[^\s"'`{UNSPACED}]{{1,500}}+))""",
    re.VERBOSE,
)
NEXT_SETTING = re.compile(r"[&;,][\w-]{1,30}[= ]|[&;,][A-Z][a-z]+$|</|\\n")  # within one run of characters
GROUPS = re.compile(r"[a-z0-9]{4}(?: [a-z0-9]{4}){3,7}\b")  # how an app password is shown
ENDS_VALUE = re.compile(r"`?[ \t]*(?:[,;})\n]|\#|\.?$|\.\s)")
PLAIN_SETTINGS = frozenset("include omit same-origin required optional inherit bearer basic".split())


def by_setting(text: str, name: Name) -> Iterator[Span]:
    found = SETTING.match(text, name.end)
    if not found:
        return
    lead = re.search(r"[\w.-]*$", text[max(0, name.start - 40) : name.start], re.ASCII)
    identifier = (lead[0] if lead else "") + text[name.start : name.end]
    is_variable = identifier.isupper() and identifier not in ("KEY", "TOKEN", "PASS", "AUTH")
    sort = name.sort
    if sort == "vague" and is_variable and identifier.endswith(("_KEY", "TOKEN", "_CREDENTIALS")):
        sort = "secret"
    if found["space"] and not (identifier.startswith("-") or is_variable or identifier.endswith(("pass", "auth"))):
        return
    if found["bare"] is None:
        part = "quoted" if found["quote"] else "typeset"
        if _is_secret_string(
            found[part], sort, is_argument=bool(found["call"]) and (not is_variable or found[part].isupper())
        ):
            yield found.span(part)
        return
    start = found.start("bare")
    value = NEXT_SETTING.split(found["bare"])[0].rstrip(".,;:)]}*")
    if sort == "password" and (groups := GROUPS.match(text, start)) and not all(map(is_word, groups[0].split())):
        yield groups.span()
    elif _is_secret_word(value, sort, name, found, is_variable):
        yield start, start + len(value)


def _is_secret_string(value: str, sort: Sort, is_argument: bool) -> bool:
    if is_placeholder(value) or value.lower() in PLAIN_SETTINGS or value != value.strip():
        return False
    if looks_generated(value):
        return sort != "vague" or " " not in value
    is_label = next(names_in(value, lowered(value)), None) and all(map(str.isalpha, re.split(r"[ _.]", value)))
    if sort == "vague" or is_argument or is_label:
        return sort != "vague" and " " not in value and looks_like_password(value)
    if sort == "password":
        return "://" not in value and not value.startswith(("/", "./", "~/"))
    return not is_harmless(value) and len(value) > 5 and not _is_plain_name(value)


def _is_plain_name(value: str) -> bool:
    """A secret is often known by such a name, and seldom is one, unless it says so itself."""
    return is_identifier(value) and all(map(is_word, PARTS.findall(value))) and not ANY_NAME.search(value.lower())


def _is_secret_word(value: str, sort: Sort, name: Name, found: re.Match[str], is_variable: bool) -> bool:
    """With no quotes it may be code, or the start of a sentence."""
    if is_placeholder(value) or is_code(found["bare"].rstrip(".,;")) or is_code(value) or value.lower() in GRAMMAR:
        return False
    is_tight = found["sign"] == "=" and found.start("bare") == name.end + 1
    if sort == "vague":
        is_query = bool(is_tight or found["space"]) and len(value) > 7 and looks_like_password(value)
        return is_query or (bool(found["sign"]) and found.string[name.start].islower() and looks_generated(value))
    if looks_like_password(value) or looks_generated(value):
        return True
    if value.isdigit():
        return len(value) >= (4 if sort == "password" else 8)
    if re.match(r"[/~.-]|\w+://|\d{1,3}\W", value) or value.lower() in PLAIN_SETTINGS or len(value) < 3:
        return False
    if is_variable and is_tight:
        return sort == "password" or not _is_plain_name(value)
    if not value.isascii() or (ANY_NAME.search(value.lower()) and not is_variable) or re.fullmatch(r"[A-Z_]+", value):
        return False  # a variable that holds it
    if sort == "secret":
        return len(value) >= 10 and value.isalpha() and value.islower() and not is_word(value) and not found["space"]
    return bool(is_tight or found["tag"] or found["field"]) or _is_loose_password(value, name, found, is_variable)


def _is_loose_password(value: str, name: Name, found: re.Match[str], is_variable: bool) -> bool:
    """A word that follows its name after a space or a colon, as the next word of a sentence also would."""
    if found["space"] and is_variable:
        return bool(re.search(r"\bENV \w*$", found.string[max(0, name.start - 40) : name.start]))  # in a Dockerfile
    if found["space"]:
        return not (is_word(value) and (describes(value) or value in ("flag", "option", "argument")))
    is_whole = ENDS_VALUE.match(found.string, found.start("bare") + len(value))
    if not is_word(value, name.language):
        return bool(is_whole) or value.isalpha()
    return bool(is_whole) and name.language == "en" and (is_variable or not describes(value))
