import pytest
from conftest import CENTS, CURATED, FRIDAY, invoke, said
from hypothesis import given, settings
from hypothesis import strategies as st

from kb_distill.filters.redact import MASK, redact


def tool(name, **fields):
    return {"tool": name, "content": "x", **fields}


def bash(command):
    return tool("Bash", command=command)


SECRET = "Zq7" + "x9Lm2Vb8Kd4Rt6Wn1Yc3"


LEAKS = [
    f"the token is ghp_{SECRET}.",
    f"(sk-ant-api03-{SECRET}), then",
    f"postgres://app:{SECRET}@db.example.com/shop",
    f"redis://:p@ss/{SECRET}@cache:6379",
    f"export DB_PASSWORD={SECRET}",
    f"STRIPE_SECRET_KEY = '{SECRET}'",
    f"psql --password={SECRET} shop",
    f"deploy --api-key {SECRET}",
    f"mysql -u root -p{SECRET}",
    f"curl -u admin:{SECRET} example.com",
    f"-H 'Authorization: Bearer {SECRET}'",
    f'{{"apiKey": "{SECRET}"}}',
    f'{{\\"password\\": \\"two words {SECRET}\\"}}',
    f"the password for staging is {SECRET}, keep it",
    f"my api key is {SECRET}",
    f"数据库密码是{SECRET}",
    f"-----BEGIN RSA PRIVATE KEY-----\n{SECRET}",
    f"eyJhbGciOiJIUzI1.{SECRET}.abcdefgh",
    f"SECRET_KEY_BASE={SECRET}",
    f"DB_PASSWORD_2=$x({SECRET}",
    f'os.getenv("DB_PASSWORD", "{SECRET}")',
    f"- name: API_KEY\n  value: {SECRET}",
    f"<password>{SECRET}</password>",
    f"here's my api key:\n\n“{SECRET}”",
    f"CREATE USER app IDENTIFIED BY '{SECRET}'",
    f"app:{SECRET}@tcp(db:3306)/app",
    f"echo {SECRET} | docker login --password-stdin",
    f"keep <private>{SECRET}</private> out",
    f"unclosed <PRIVATE>{SECRET}",
]


HARMLESS = [
    "password reset uses the mailer queue",
    "The password is hashed with argon2id.",
    "The password is Argon2id hashed, PASSWORD_LENGTH=12 and the token comes from OAuth2Client.",
    "Wrap personal data in a `<private>` tag, always.",
    "Keys must start with -----BEGIN RSA PRIVATE KEY----- or the loader fails.",
    "Password hashing uses bcrypt12 rounds.",
    "Set max_tokens=4096 and keep the token: it is refreshed hourly.",
    "api_key=os.environ['KEY'] and token=$GITHUB_TOKEN",
    "Sign in with Google / OAuth2, and the login src/auth2.py says that the password is incorrect.",
    "Connect to postgres://app@db.example.com/shop2026 with mail to ops@example.com / support.",
    "The idempotency key is generated on the device.",
    "Use sort_key=created_at; the cache key: `user:42:v2`.",
    "See http://localhost:3000/users/@me and task-1234567890123456.",
]


@pytest.mark.parametrize("text", LEAKS)
def test_secrets_are_removed(text):
    assert SECRET not in redact(text)


@pytest.mark.parametrize(
    ("text", "password"),
    [
        ('requests.get(url, auth=("bob", "{}"))', "plainword"),
        ("HTTPBasicAuth('bob','{}')", "plainword"),
        ("login with admin / {} on staging", "Winter2026"),
        ("the tester (qa@shop.test/{})", "hunter22"),
        ("username admin, pw {}", "hunter22"),
        ("the staging password is {}.", "marzipanhorse"),
    ],
)
def test_a_weak_password_is_known_by_its_place(text, password):
    assert redact(text.format(password)) == text.format("[redacted]")


@pytest.mark.parametrize("text", HARMLESS)
def test_ordinary_text_is_untouched(text):
    assert redact(text) == text


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(st.lists(st.sampled_from(LEAKS + HARMLESS) | st.text(" abk:=\n", max_size=8), max_size=5))
def test_redaction_is_complete_in_any_company_and_settles(parts):
    once = redact(" \n".join(parts))
    assert SECRET not in once
    assert redact(redact(once)) == redact(once)


def test_no_secret_or_private_row_is_stored_or_piped(kb):
    sentence = "Password reset uses the mailer queue."
    records = [said(f"{leak}\n\n{sentence}", topic=leak, project=LEAKS[2]) for leak in LEAKS[:6]]
    kb.run(*records, bash(LEAKS[4]), said(SECRET, private=True), options=CURATED)
    assert SECRET not in kb.everything_stored()
    assert sentence in "".join(kb.files().values())
    piped = invoke("filter", stdin=kb.log.read_bytes()).out
    assert MASK in piped
    assert SECRET not in piped


def test_a_row_that_turns_private_is_forgotten(kb):
    kb.run(said(CENTS, id=1), said(FRIDAY, id=2))
    kb.log.unlink()
    kb.run(said(CENTS, id=1, private=True), said(FRIDAY, id=2))
    assert kb.texts() == [FRIDAY]
    assert "cents" not in kb.everything_stored()
