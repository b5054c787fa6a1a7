"""A value that is given to a credential's name: in code, a settings file, an option or markup."""

import re
from collections.abc import Iterator

from kb_distill.filters.secrets.kinds import is_placeholder
from kb_distill.filters.secrets.names import Name, Sort, has_name
from kb_distill.filters.secrets.spans import IN_VALUE, Guess, Span
from kb_distill.filters.secrets.values import Position, judged
from kb_distill.filters.secrets.words import is_word

QUOTED = r"""[bfr]?(?P<quote>\\?["'])(?P<quoted>(?:(?!(?P=quote))[^\n]){0,500}+)(?P=quote)"""
TYPESET = r"""[“„«「‘](?P<typeset>[^\n”“»」’]{1,200})"""
ABOUT_IT = (
    "FILE|PATH|DIR|UR[LI]|ID|NAME|ARN|LEN|MIN|MAX|TYPE|HASH|ALG|POLICY|FIELD|LABEL|HEADER|PREFIX|REGEX|PATTERN|RESET|"
    "EXPIR|TTL|ENV|VAR|COMMAND|CMD|MODE|AUTH|ENABLE|REQUIRE|ERROR|PROMPT|STORE|MANAGER|PROVIDER|ENDPOINT|VERSION|ROUNDS"
)
SETTING = rf"""(?x)
    (?i:[_.-]?(?:\d{{1,3}}|base|value|data|hex|b64|prod|production|staging|dev|test|old|new|confirm\w{{0,5}}))?
    (?:(?<=[A-Z])(?:_(?!{ABOUT_IT})[A-Z0-9]{{1,20}}+){{1,3}})?  # whose it is, as in DB_PASSWORD_REPLICA
    (?:
        (?:\\?["']\]?|\*\*|`)?(?::[ ]?(?:str|string|String|&str))?[ \t]{{0,40}}+
        (?P<sign>:=|=>|[?]?=(?!=)|[!=]==?(?=[ ]?["'])|[:：](?!:))(?:\*\*)?[ \t]{{0,40}}+(?:[|>]-?\n[ ]{{1,40}}+)?
        |["']?(?:,|[ ]\{{)?\s{{1,40}}+["']?(?P<field>value|default)["']?[ ]{{0,9}}[:=][ ]?  # as two fields
        |["']?(?P<tag>>(?:<Value>)?|</key>\s{{0,40}}+<string>)(?=[^<\n]{{1,200}}</)
        |(?P<call>["']\)?,[ ]?|\()(?=["'])                       # a default, or a setter's argument
        |[]"')]{{1,4}}[.](?:type|fill|send_?[kK]eys)\((?=["'])     # typed into a form by a test
        |(?P<space>[ ])(?![(\[])
    )
    (?:{QUOTED}|{TYPESET}|`?(?P<bare>{IN_VALUE}{{1,500}}+))"""
NEXT_SETTING = re.compile(r"[&;,][\w-]{1,30}[= ]|[&;,][A-Z][a-z]+$|</|\\n")  # within one run of characters
GROUPS = re.compile(r"[a-z0-9]{4}(?: [a-z0-9]{4}){3,7}\b")  # how an app password is shown
ENDS_VALUE = re.compile(r"`?[ \t]*(?:[,;})\n]|\#|\.?$|\.\s)")
OTHER_SETTING = r"[ -]*[a-z][\w.-]*(?::| =)(?: \S+)?"
WORDS = re.compile(r"\w[\w!@$%&*.'-]{0,40}+(?: [\w!@$%&*.'-]{1,40}+){1,12}(?=\n|$| +#)")


def by_setting(text: str, name: Name) -> Iterator[Span]:
    found = re.compile(SETTING).match(text, name.end)
    if not found:
        return
    before = text[max(0, name.start - 80) : name.start]
    identifier = re.split(r"[^\w.-]", before, flags=re.ASCII)[-1] + text[name.start : name.end]
    is_variable = identifier.isupper() and identifier not in ("KEY", "TOKEN", "PASS", "AUTH")
    is_option = identifier.startswith("-") or identifier.endswith(("pass", "auth"))
    sort = "secret" if name.sort == "vague" and is_variable and identifier.endswith(("_KEY", "TOKEN")) else name.sort
    if found["space"] and not (is_option or is_variable):
        return
    if found["bare"] is None:
        is_argument = bool(found["call"]) and not is_variable and not re.search(r"\bset", identifier)
        yield from _string(text, found.span("quoted" if found["quote"] else "typeset"), sort, is_argument)
        return
    start = found.start("bare")
    if sort == "password" and (words := _several_words(found, before)):
        yield words.span()
        return
    value = NEXT_SETTING.split(found["bare"])[0]
    end = start + len(value.rstrip(".,;:" if "(" in value else ".,;:)]}*"))
    if found["tag"]:
        end = text.index("</", found.end("tag"))
    is_tight = found["sign"] == "=" and start == found.end("sign") and text[found.start("sign") - 1] != " "
    is_argument = text.startswith((",", ")"), end) or before.rstrip().endswith(("(", ","))
    is_given = is_tight and (is_variable or is_option or not is_argument)
    is_passed = found["space"] and is_option and not (value.islower() and is_word(value))
    if is_given or is_passed or found["tag"] or found["field"]:
        yield from judged(text, (start, end), sort, Position.LITERAL)
    else:
        position = Position.STATED if ENDS_VALUE.match(text, end) else Position.NEXT
        yield from judged(text, (start, end), sort, position, name.language)


def _several_words(found: re.Match[str], before: str) -> re.Match[str] | None:
    """With no quotes they are a value only in the groups of an app password, or on a line between other settings."""
    text = found.string
    start = found.start("bare")
    if (groups := GROUPS.match(text, start)) and not all(map(is_word, groups[0].split())):
        return groups
    words = WORDS.match(text, start)
    if not words or found["sign"] not in (":", "=") or has_name(words[0]) or found["bare"] in ("await", "new"):
        return None
    follows = re.search(rf"(?m)^{OTHER_SETTING}\n[ -]*[a-z_.-]*\Z", before)
    return words if follows or re.compile(rf"(?m)\n{OTHER_SETTING}$").match(text, words.end()) else None


def _string(text: str, span: Span, sort: Sort, is_argument: bool) -> Iterator[Span]:
    value = text[span[0] : span[1]]
    is_label = has_name(value) and re.fullmatch(r"[A-Za-z]+(?:[ _.][A-Za-z]+)*", value)
    if is_label or value != value.strip() or is_placeholder(value):
        return
    yield from judged(text, span, sort, Position.NEXT if is_argument else Position.LITERAL)
    if sort == "password" and not is_argument and "/" not in value:
        yield Guess(*span)  # though it looks like a date or a call
