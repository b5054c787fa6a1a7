import json
import subprocess
import sys

import pytest
from conftest import CENTS, CURATED, FRIDAY, PROGRAM, invoke, said
from hypothesis import given, settings
from hypothesis import strategies as st

from kb_distill.filters.redact import MASK, redact


def tool(name, **fields):
    return {"tool": name, "content": "x", **fields}


def bash(command):
    return tool("Bash", command=command)


# A record, and why it is cut under the amp-mem profile and under the default one.
VERDICTS = [
    (tool("amp_mem_search"), "meta", "meta"),
    (tool("mcp__memory__create_entities"), None, "meta"),
    (tool("mcp__gmail__draft_tool"), "draft", "draft"),
    (tool("mcp__slack__read_channel"), "read_only", "read_only"),
    (tool("mcp__shop__get_address"), None, "not_a_write"),
    (tool("mcp__postgres__query"), None, "not_a_write"),
    (tool("get_credit_note"), None, "not_a_write"),
    (tool("mcp__linear__linear_createIssue"), None, None),
    (tool("Write"), "not_a_write", None),
    (tool("apply_patch"), "not_a_write", None),
    (bash("git status && git push"), "shell", None),
    (bash("cd x && rg y | head"), None, "shell"),
    (bash("time git -C x log 2>/dev/null"), None, "shell"),
    (bash("cat > a.txt <<EOF\nls\nEOF"), None, None),
    (bash("sed -i s/a/b/ x"), None, None),
    ({"source": "prompt", "content": "never squash merges"}, "short_prompt", None),
    ({"source": "turn", "content": "Looked into it.", "confidence": 0.5}, "low_confidence", None),
    ({"source": "turn", "content": "First.", "topic": "Cache"}, None, None),
    ({"source": "turn", "content": "Second.", "topic": " cache "}, "repeated_topic", None),
    ({"source": "manual", "content": CENTS, "tool": "amp_mem_save"}, "meta", None),
    ({"content": "my salary", "private": True}, "private", "private"),
]


@pytest.mark.parametrize(("profile", "column"), [("amp-mem", 1), ("default", 2)])
def test_the_batch_and_the_pipe_cut_the_same_lines(kb, profile, column):
    kb.run(*({"id": str(n), **row[0]} for n, row in enumerate(VERDICTS)), options=["--filters", profile])
    rows = kb.rows("observations")
    assert [row["reason"] if row["score"] is None else None for row in rows] == [row[column] for row in VERDICTS]
    piped = invoke("filter", "--filters", profile, stdin=kb.log.read_bytes())
    lines = kb.log.read_text().splitlines()
    assert piped.out.splitlines() == [line for line, row in zip(lines, rows, strict=True) if row["score"] is not None]


def test_the_model_can_overrule_a_short_prompt(kb):
    kb.run(said("never squash merges", source="prompt"))
    assert kb.texts() == ["Never squash merges."]


def test_the_literal_profile_passes_an_echo_which_still_gives_no_claim(kb):
    echo = {"source": "turn", "content": "According to the notes, we always deploy with `make ship`."}
    assert kb.run(echo, options=["--filters", "amp-mem"])["reasons"] == {"not_lasting": 1}
    assert kb.rows("claims") == []


def test_the_lines_that_report_suggests_cut_what_they_name(kb):
    noisy = [
        {"id": f"{n}-{m}", **record} for n in range(12) for m, record in enumerate((bash("make lint"), tool("Edit")))
    ]
    kb.run(*noisy)
    kb.settings("[cut]" + kb("report").out.partition("[cut]")[2])
    assert invoke("filter", stdin=kb.log.read_bytes()).out == ""
    assert kb.run(bash("make lint -j2"), bash("make lint && make deploy"))["reasons"] == {
        "settings": 1,
        "tool_event": 1,
    }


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


def payload(prompt):
    return json.dumps({"hook_event_name": "UserPromptSubmit", "session_id": "s", "cwd": "/srv/shop", "prompt": prompt})


def test_what_the_hook_captures_the_next_run_distils(kb):
    read = {"hook_event_name": "PostToolUse", "tool_name": "Read", "tool_input": {"file_path": "a"}}
    for text in (payload(FRIDAY), payload(LEAKS[0]), json.dumps(read)):
        assert kb("capture", stdin=text.encode()) == (0, "", "")
    assert json.loads(kb("run", "--json").out)["read"] == 2
    assert kb.claim("Fridays")["project"] == "shop"
    assert SECRET not in kb.everything_stored()


@pytest.mark.parametrize(
    ("arguments", "stdin"),
    [([], b"\xff{oops"), ([], b"[1]"), (["--wrong"], b"{}"), (["--out", "/dev/null/x"], payload(FRIDAY).encode())],
)
def test_the_hook_never_fails_the_agent(arguments, stdin):
    assert invoke("capture", *arguments, stdin=stdin)[:2] == (0, "")


def test_concurrent_hooks_never_tear_a_line(kb):
    hooks = [kb.spawn("capture", stdin=subprocess.PIPE) for _ in range(12)]
    for number, hook in enumerate(hooks):
        hook.stdin.write(payload(f"word{number} " * 8000))
    for hook in hooks:
        hook.stdin.close()
    assert [hook.wait() for hook in hooks] == [0] * 12
    lines = (kb.out / ".kb-distill" / "captured.jsonl").read_text().splitlines()
    assert sorted(len(set(json.loads(line)["content"].split())) for line in lines) == [1] * 12


@pytest.mark.parametrize("command", ["capture", "context"])
def test_hooks_import_nothing_heavy(shop, command):
    arguments = [sys.executable, "-X", "importtime", PROGRAM, command, "--out", shop.out]
    imports = subprocess.run(arguments, input=payload(FRIDAY), capture_output=True, text=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
    assert "kb_distill.settings" in loaded
    assert not loaded & {"typer", "numpy", "jinja2", "yaml", "filelock", "markdown_it"}
