"""Removes secrets and private text, before anything is stored or sent.

Every repeat in the patterns is bounded or possessive, so that time stays linear on any text.
"""

import re
from functools import lru_cache

from kb_distill.logs.fields.harness import strip_injected
from kb_distill.records.observations import Observation

MASK = "[redacted]"
MAX_PROSE = 100_000
MAX_TOOL_TEXT = 2_000
CUT_MARGIN = 1_000  # a secret that straddles the limit is still matched whole

PASSWORD = r"pass(?:word|wd|phrase|wort)|(?<![a-z])pwd|[_-]pass|contraseña|senha|密码|パスワード"
KEY = r"(?:api|access|private|secret|account|signing|encryption|master|license|auth|app|service|client|role)[ _-]?key"
SECRET_NAME = rf"(?:{PASSWORD}|secret|token|credentials?|{KEY}|(?-i:[A-Z]_KEY))"
QUOTED = r"""(?P<quote>\\?["'])(?P<secret>(?![$<{])(?:(?!(?P=quote)).){3,500}+)(?P=quote)"""
BARE = r"""(?P<secret>(?![$<{\[(=])[^\s"'`]{3,}+)"""
NOT_CODE = r"(?!(?:true|false|none|null|nil|undefined|str|string|await|new)\b|os\.|process\.|self\.|[\w.]{1,60}+[(\[])"
LOOKS_RANDOM = r"(?=[^\s]{0,80}?(?:\d[^\s]{0,80}?[a-z]|[a-z][^\s]{0,80}?\d|\w[!@#$%^&*+]|\d{6}))(?=[^\s]{6})"
AFTER_USER = rf"""`? ?/ ?`?{LOOKS_RANDOM}(?!oauth|saml|auth0)(?P<secret>[^\s"'`/.]{{6,}}+)(?![/.]\w)"""
IN_KEYS = r"[\w+/!@#$%^&*-]"
PLAINLY_RANDOM = (
    rf"(?={IN_KEYS}{{0,60}}?\d[A-Za-z]{{1,12}}\d)"
    rf"(?:(?={IN_KEYS}{{0,60}}?[a-z])(?={IN_KEYS}{{0,60}}?[A-Z])|(?=[0-9a-f]{{24}}))"
    rf"(?P<secret>{IN_KEYS}{{8,}}+=*+)(?![.(]\w)"
)

# Each rule has the lower-case hints that a text must hold before its pattern is tried (or compiled, in a hook).
PASSWORD_HINTS = ("passw", "passphrase", "_pass", "-pass", "pwd", "contraseña", "senha", "密码", "パスワード")
NAME_HINTS = (*PASSWORD_HINTS, "secret", "token", "credential", "key")
TOKEN_PREFIXES = (
    *"sk- sk_live_ sk_test_ rk_live_ rk_test_ whsec_ ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat- hf_ npm_".split(),
    *"""pypi- xoxa- xoxb- xoxp- xoxr- xoxs- xapp- AIza ya29. SG. shpat_ dop_v1_ lin_api_ ntn_ gsk_ xai- hvs.""".split(),
    *"sbp_ sb_secret_ sq0atp- sq0csp- GOCSPX- tskey- dckr_pat_ sgamp_".split(),
)
RULES: list[tuple[tuple[str, ...], str]] = [
    (
        ("private key",),
        r"(?s)(?P<secret>-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?![A-Z ]{0,9}-----[`'\"]? [a-z]{1,12} )"
        r".*?(?:-----END [A-Z ]{0,50}-----|\Z))",
    ),
    (
        tuple(prefix.lower() for prefix in TOKEN_PREFIXES),
        rf"(?<![A-Za-z0-9_-])(?P<secret>(?:{'|'.join(map(re.escape, TOKEN_PREFIXES))})"
        r"(?=[\w.-]{0,100}?(?:\d|[a-z][A-Z])|[A-Za-z]{20})(?a:[\w-]{12,}+(?:\.[\w-]{12,}+)*+))",
    ),
    (("akia", "asia"), r"\b(?P<secret>A[KS]IA[A-Z0-9]{12,}+)"),
    (("eyj",), r"(?<![\w-])(?P<secret>eyJ[\w-]{8,}+\.[\w.-]{8,}+)"),
    (("://",), r"""://[^\s:/@]{0,100}+:(?!\d{1,5}[/?]|\$)(?P<secret>[^\s"'`]{1,200})@(?=[\w\[])"""),
    (("://",), r"://(?P<secret>[\w-]{20,200}+)@"),
    (("hooks",), r"(?:hooks\.slack\.com/services|discord(?:app)?\.com/api/webhooks)/(?P<secret>[\w/-]++)"),
    (("sig=", "signature="), r"(?i)[?&][\w-]{0,20}sig(?:nature)?=(?P<secret>[\w%+/=-]{12,}+)"),
    (("authorization",), rf"""(?i)authorization\\?["']?: ?\\?["']?(?:bearer|basic|token) {BARE}"""),
    (("bearer ",), rf"(?i)\bbearer {LOOKS_RANDOM}(?=\S{{12}}){BARE}"),
    (("cookie:",), r"""(?i)cookie: ?(?P<secret>[\w.-]{1,100}+=[^\n"']++)"""),
    (("mysql", "sshpass"), rf"""(?:\b(?:mysql\w*+)[^\n|;]{{0,200}}? -p|sshpass -p ?)["']?{BARE}"""),
    (
        ("redis-cli", "docker login"),
        rf"""(?:redis-cli[^\n|;]{{0,200}}? -a|docker login[^\n|;]{{0,200}}? -p) ["']?{BARE}""",
    ),
    (("curl",), rf"""\bcurl[^\n|;]{{0,300}}? (?:-u|--user)[ =]?["']?[^\s:]{{1,100}}+:{BARE}"""),
    (
        ("login", "log in", "sign in", "creds", "credentials", "account"),
        r"(?i)\b(?:log ?in|sign in|creds|credentials|account)(?: is| are| with| as|:)? `?[\w.+@-]{2,80}+" + AFTER_USER,
    ),
    (("@",), rf"(?<![^\s(`])[\w.+-]{{1,64}}+@[\w-]{{1,63}}+\.[a-z.]{{2,20}}+{AFTER_USER}"),
    (NAME_HINTS, rf"""(?i){SECRET_NAME}(?:\\?["'])? ?(?:[:=]|:=|=>| is) ?{QUOTED}"""),
    (NAME_HINTS, rf"(?i)--[\w-]{{0,30}}?{SECRET_NAME} {QUOTED}"),
    (NAME_HINTS, rf"(?i){SECRET_NAME}={NOT_CODE}{BARE}"),
    (PASSWORD_HINTS, rf"(?im)(?:{PASSWORD}) ?[:=] ?{NOT_CODE}{BARE}$"),
    (PASSWORD_HINTS, rf"(?i)--[\w-]{{0,30}}?(?:{PASSWORD}) (?!-|flag|option|is\b){BARE}"),
    (
        NAME_HINTS,
        rf"(?i)(?:{SECRET_NAME}\*{{0,2}} ?[:=：]\*{{0,2}} ?|--[\w-]{{0,30}}?{SECRET_NAME} )"
        rf"`?{NOT_CODE}{LOOKS_RANDOM}{BARE}",
    ),
    (
        PASSWORD_HINTS,
        rf"(?i)(?:{PASSWORD})(?:(?: (?:for|of|on|to) [^\n.,]{{1,40}}?)?"
        r"(?: is| was| to| ist| es| é|[:是は为])(?: now)?)? ?"
        rf"""[`"']?{LOOKS_RANDOM}(?!argon2|bcrypt|pbkdf2|sha-?\d|base64|[\w-]{{0,40}}[./(]\w)(?<![a-z_-])(?=[!-~]{{6}}){BARE}""",
    ),
    (NAME_HINTS, rf"(?i)(?:secret|token|key)(?: is| was)? `?{LOOKS_RANDOM}(?P<secret>[a-z0-9+/=_-]{{20,}}+)(?![.(]\w)"),
    (
        PASSWORD_HINTS,
        r"""(?:PASSWORD|PASSWD|_PASS)(?:_[A-Z0-9]{1,12})?=(?!\$[{(A-Z_]{2}|<|\d{1,4}\b)(?P<secret>[^\s"'`]{5,}+)""",
    ),
    (("@tcp(",), r"\w:(?P<secret>[^\s:]{1,200})@tcp\("),
    (("password-stdin",), rf"""echo ["']?{BARE}["']? ?\|"""),
    (("identified by",), rf"(?i)identified by {QUOTED}"),
    (("auth(", "auth=(", "auth = ("), rf"""(?i)auth(?: ?= ?)?\(["'][^"']{{1,100}}+["'], ?{QUOTED}"""),
    (("pw ", "pw:", "pw="), rf"(?i)\bpw(?: is|[:=])? ?`?{LOOKS_RANDOM}(?<![a-z]){BARE}"),
    (
        ("password",),
        r"(?im)(?:password is|with (?:the )?password) "
        r"(?P<secret>[a-z]{8,}+)(?<!ed|ng|le|ve|ry|al|ct|ty|on|nt|ly|id)[.,]?$",  # one word that describes nothing
    ),
    # Whatever the syntax, a string that is plainly random soon after a secret's name.
    (
        (*NAME_HINTS, "pw:", "creds", '"auth"'),
        rf"""(?s)(?i:{SECRET_NAME}|\bpw:|\bcreds\b|key-data|"auth").{{0,45}}?(?<![\w$./\[-]){PLAINLY_RANDOM}""",
    ),
]
ANY_HINT = tuple({hint for hints, _ in RULES for hint in hints})
PRIVATE_SPAN = r"(?is)(?!(?<=`)<private>`)<private>.*?(?:</private>|\Z)"  # the tag alone, as code, is a mention


def redact(text: str) -> str:
    lowered = text.lower()
    if "<private>" in lowered:
        text = re.sub(PRIVATE_SPAN, "", text)
    if present := set(filter(lowered.__contains__, ANY_HINT)):
        for hints, pattern in RULES:
            if not present.isdisjoint(hints):
                text = re.sub(pattern, _masked, text)
    return text


def _masked(match: re.Match[str]) -> str:
    whole, (start, end), offset = match[0], match.span("secret"), match.start()
    if match["secret"].startswith(MASK):
        return whole
    closing = match["secret"][len(match["secret"].rstrip(".,;)")) :]
    return whole[: start - offset] + MASK + closing + whole[end - offset :]


def redact_json(value: object, key: str = "") -> object:
    if isinstance(value, dict):
        return {name: redact_json(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [redact_json(item, key) for item in value]
    if isinstance(value, str):
        return MASK if re.search(rf"(?i){SECRET_NAME}s?$", key) else redact(value)
    return MASK if type(value) is int and re.search(rf"(?i)(?:{PASSWORD})$", key) else value


def clean(observation: Observation) -> None:
    """Leaves in an observation only what may be stored."""
    observation.project = observation.project and _redacted_name(observation.project)
    if observation.ref and not observation.ref.isalnum():
        observation.ref = redact(observation.ref)
    if observation.private:
        blank(observation)
        return
    limit = MAX_TOOL_TEXT if observation.source == "tool" else MAX_PROSE
    content = observation.content
    observation.content = _clipped(content if observation.injected else strip_injected(content) or content, limit)
    if observation.command:
        observation.command = _clipped(observation.command, MAX_TOOL_TEXT)
    if observation.topic:
        observation.topic = _clipped(observation.topic, MAX_TOOL_TEXT)
    if observation.tags:
        observation.tags = tuple(map(redact, observation.tags))


_redacted_name = lru_cache(maxsize=256)(redact)


def blank(observation: Observation) -> None:
    observation.private = True
    observation.content, observation.topic, observation.command, observation.tags = "", None, None, ()


def _clipped(text: str, limit: int) -> str:
    return redact(text[: limit + CUT_MARGIN])[:limit]
