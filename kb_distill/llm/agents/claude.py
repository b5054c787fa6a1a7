"""The back end for Claude Code: `claude -p`, with no tools, hooks, attachments or saved session."""

import json
import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec
from msgspec import Struct

from kb_distill.llm.agents.program import Output, require_program, run_program
from kb_distill.llm.backend import LlmError, RefusedError, Reply, Request, TryAgainError, UnavailableError
from kb_distill.llm.budget import REASONING_ALLOWANCE
from kb_distill.llm.failures import TOO_LONG, failure, quoted
from kb_distill.settings import Settings

DEFAULT_MODEL = "haiku"
OWN_PROMPT = 1_000  # tokens: what the CLI adds, and the schema
MOST_AT_ONCE = 3  # each is a large process
# Not `--bare`, which also ignores a subscription's login.
ISOLATION = [
    "--safe-mode",
    "--tools",
    "",
    "--strict-mcp-config",
    "--disable-slash-commands",
    "--no-session-persistence",
]
VARIABLES = {
    "CLAUDE_CODE_DISABLE_ATTACHMENTS": "1",  # or `@path` in a log makes it read and send that file
    "CLAUDE_CODE_MAX_RETRIES": "0",  # we retry, within the budget
    "MAX_STRUCTURED_OUTPUT_RETRIES": "2",
}
TOKEN_COUNTS = ("input_tokens", "output_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
PLAN_SPENT = re.compile(r"(?i)hit your .*limit|usage limit|out of .*usage")


class Result(Struct):
    is_error: bool
    subtype: str = ""
    result: str | None = None
    structured_output: Any = None
    stop_reason: str | None = None
    usage: dict[str, Any] | None = None
    api_error: str | None = None
    api_error_status: int | None = None

    @property
    def tokens(self) -> int | None:
        counts = [(self.usage or {}).get(name) for name in TOKEN_COUNTS]
        return sum(count for count in counts if isinstance(count, int)) or None


class Claude:
    overhead = OWN_PROMPT + REASONING_ALLOWANCE

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.concurrency = min(settings.concurrency, MOST_AT_ONCE)

    def open(self) -> None:
        self.program = require_program(self.settings.agent_path or "claude")

    def ask(self, request: Request) -> Reply:
        result = _read(self._run(request))
        text = result.result or ""
        if result.structured_output is not None:
            return Reply(json.dumps(result.structured_output, ensure_ascii=False), result.tokens)
        if result.stop_reason == "refusal":
            raise RefusedError("The LLM refused a request.", result.tokens)
        if result.is_error and "output token maximum" in text:
            return Reply("", result.tokens, cut=True)
        if result.is_error:
            raise _failure(result)
        return Reply(text, result.tokens)

    def _run(self, request: Request) -> Output:
        with TemporaryDirectory(prefix="kb-distill-", ignore_cleanup_errors=True) as scratch:
            instructions = Path(scratch, "instructions.md")
            instructions.write_text(request.instructions, "utf-8")
            words = [self.program, "-p", *ISOLATION, "--output-format", "json", "--effort", "low"]
            words += ["--model", self.settings.model or DEFAULT_MODEL]
            words += ["--system-prompt-file", str(instructions), "--json-schema", json.dumps(request.schema)]
            limit = {"CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(request.longest_reply + REASONING_ALLOWANCE)}
            prompt = f"Material:\n{request.material}"  # a leading slash would make it a command
            return run_program(words, prompt, Path(scratch), VARIABLES | limit, self.settings.timeout)


def _read(output: Output) -> Result:
    try:
        return msgspec.json.decode(output.out, type=Result)
    except msgspec.DecodeError:
        raise UnavailableError(f"Claude Code did not answer ({quoted(output.err or output.out)}).") from None


def _failure(result: Result) -> LlmError:
    text = result.result or result.subtype
    if result.api_error == "no_credential" or result.api_error_status == 401:
        return UnavailableError(f"Claude Code is not logged in: run `claude` and log in ({quoted(text)}).")
    if PLAN_SPENT.search(text):
        return UnavailableError(f"Claude Code's plan is used up for now; the next run resumes ({quoted(text)}).")
    if "structured_output" in result.subtype:
        return RefusedError("The LLM's reply did not have the shape that was asked for.", result.tokens)
    if result.api_error_status or TOO_LONG.search(text):
        return failure(result.api_error_status or 400, text, f"claude: {quoted(text)}")
    return TryAgainError(f"The LLM did not answer (claude: {quoted(text)}).", result.tokens or 0)
