"""Places where a secret stands with no name beside it: URLs, headers, commands and files of logins."""

import re
from collections.abc import Iterator

from kb_distill.filters.secrets.kinds import is_placeholder
from kb_distill.filters.secrets.spans import Span
from kb_distill.filters.secrets.values import Position, judged

ARGUMENT = r"""(?:'(?P<single>[^'\n]{1,200})'|"(?P<double>[^"\n]{1,200})"|(?P<bare>[^\s"'`-][^\s"'`]{0,200}))"""
SAME_COMMAND = r"(?:(?!, |\. )[^\n|;&]|(?<=\\)\n){0,200}?"
AUTHORIZATION = r"""(?i)authorization\\?["']?[:=,] ?\\?["']?"""
COOKIE = r"""[\w.-]{1,100}+=[^\s"'`;]++"""
WEBHOOK = r"(?:api/)?(?:services|workflows|hooks|webhook\w{0,2})"
STOCK_ACCOUNT = r"(?:admin|root|guest|demo|testuser)"
LOGIN_CALL = rf"""(?:[Aa]uth|Credentials?|login)(?: ?= ?)?\(["'][^"']{{1,100}}+["'], (?=["']){ARGUMENT}"""

# The option that takes a password, and the programs of which that is so.
PASSWORD_OPTIONS = {
    "-p": "mysql mariadb",  # with no space, or it asks for one
    "-p ?": "sshpass mongo cqlsh cypher-shell unrar 7z",
    "-p ": "login",  # of docker, helm, az and their like
    "-P ?": "sqlcmd bcp osql mosquitto_ ipmitool zip unzip",
    "-a ": "redis-cli valkey-cli",
    "-w ": "ldapwhoami ldapsearch ldapadd ldapmodify add-generic-password",
    "-k ": "openssl",
    "-[NP] ": "ssh-keygen",
    r"(?:-u|--user|--proxy-user|-a|--auth)[ =]?[\"']?[^\s:,]{0,100}+[:,]": "curl lftp",
    r"-U ?[^\s%]{1,100}+%": "smbclient",
    r"-\w{0,4}b\w{0,4} (?:[./]\S{1,100}+ |\S{0,100}?passwd\S{0,20}+ )?\S{1,100}+ ": "htpasswd",
}

# What the text must hold, in lower case, for each pattern to be tried. Whatever stands in such a place is a secret.
COMMANDS = [
    (program, rf"{program}(?<!\w{program})[\w-]{{0,12}}+{SAME_COMMAND} {option}{ARGUMENT}")
    for option, programs in PASSWORD_OPTIONS.items()
    for program in programs.split()
]
CERTAIN = [
    ("://", r"""://[^\s:/@]{0,100}+:(?!\d{1,5}[/?])(?P<bare>[^\s"'`]{1,200})@(?=[\w\[$<{])"""),
    ("://", r"://(?P<bare>[\w-]{20,200}+)(?::[\w-]{0,20})?@"),
    ("rabbitmqctl ", rf"rabbitmqctl (?:add_user|change_password) \S{{1,100}}+ {ARGUMENT}"),
    ("sqlplus ", r"sqlplus (?:-\w+ )?[\w.]{1,40}+/(?P<bare>[^\s@]{1,200})"),
    ("@tcp(", r"\w:(?P<bare>[^\s:]{1,200})@tcp\("),
    ("hook", rf"https://[\w.-]{{1,80}}+/{WEBHOOK}/(?P<bare>(?=\S{{0,60}}\d)[\w/@-]{{24,}}+)"),
    ("sig", r"[?&][\w-]{0,20}(?i:sig|signature)=(?P<bare>[\w%+/=-]{12,}+)"),
    ("authorization", rf"{AUTHORIZATION}(?:bearer|basic|token) (?!token|auth|header)(?P<bare>[\w+/=.~-]{{6,}}+)"),
    ("cookie", rf"""(?i)(?:cookie: ?|--cookie ["']?)(?P<bare>{COOKIE}(?:; {COOKIE})*+)"""),
    ("-stdin", rf"(?:echo|printf) (?:-n )?{ARGUMENT} ?\|{SAME_COMMAND}-stdin"),
    ("sudo -s", rf"echo {ARGUMENT} ?\| ?sudo -S"),
    ("chpasswd", r"""echo ["']?\w{1,40}+:(?P<bare>[^\s"']{1,200})["']? ?\| ?(?:sudo )?chpasswd"""),
    ("identified ", rf"(?i)identified (?:with \w{{1,40}} )?by (?=[\"']){ARGUMENT}"),
    ('", "', LOGIN_CALL),
    ("', '", LOGIN_CALL),
    ("machine ", r"\bmachine \S{1,100}+\s{1,20}login \S{1,100}+\s{1,20}password (?P<bare>\S{1,200})"),
    ("snmp", r"snmp(?:-server community|\w{3,4} -v ?2c -c) (?P<bare>\S{1,200})"),
    ("={", r"(?i);[ ]?(?:pwd|password)=\{(?![\w.]*\})(?P<quoted>[^}\n]{1,200})\}"),  # ODBC quotes with braces
    (" / ", rf"\b(?:with|using) {STOCK_ACCOUNT} / (?P<bare>[^\s`]{{4,100}})"),
    ("pass:", r"-pass(?:in|out)? pass:(?P<bare>\S{1,200})"),
]
# Here it is one only if it looks like a password.
LIKELY = [
    ("authorization", rf"{AUTHORIZATION}(?:[\w-]{{2,20}}+ )?(?P<bare>[\w+/=.~:-]{{12,}}+)"),
    (" -p", rf"(?<!\S)(?:-[uU]|--user(?:name)?) ?\S{{1,60}}+{SAME_COMMAND} -[pP] ?{ARGUMENT}"),
    (" -", r""" (?:-[uUa]|--user|--auth|--creds)[ =]["']?[\w.@\\-]{1,60}+[:,%](?P<bare>[^\s"'`]{1,200})"""),
    ("p:", r"\bu: ?\S{1,60}+\s{1,4}/?p: ?(?P<bare>\S{1,200})"),
    (":", r":(?:\d{2,5}|\*):[\w*-]{1,60}+:[\w*.-]{1,60}+:(?P<bare>[^\s`\"']{1,200})"),  # .pgpass
    (
        "@",
        r"""(?<![^\s(`"'])[\w.+-]{1,64}+@[\w-]{1,63}+\.[a-z.]{2,20}+`?(?: ?/ ?|:)`?(?P<bare>[^\s"'`/]{6,100}+)(?!/)""",
    ),
    ("@", r""":(?<=\w:)(?<!mailto:)(?P<bare>[^\s"'`/:@]{6,100}+)@[a-z(/]"""),  # a login with no scheme
    ("jdbc:", r""":\w{1,40}+/(?P<bare>[^\s"'`/:@]{6,100}+)@"""),
]


def by_place(text: str, lower: str) -> Iterator[Span]:
    has_option = re.search(" --?[a-z]", lower)
    for start, end in _found(COMMANDS + CERTAIN if has_option else CERTAIN, text, lower):
        if not is_placeholder(text[start:end]):
            yield start, end
    for span in _found(LIKELY, text, lower):
        yield from judged(text, span, "login", Position.STATED)


def _found(places: list[tuple[str, str]], text: str, lower: str) -> Iterator[Span]:
    for pattern in [pattern for hint, pattern in places if hint in lower]:
        for found in re.finditer(pattern, text):
            start, end = found.span(found.lastgroup or 0)
            if found.lastgroup == "bare":  # with no quotes, the sentence's punctuation clings to it
                end = start + len(found["bare"].rstrip(".,;)"))
            yield start, end
