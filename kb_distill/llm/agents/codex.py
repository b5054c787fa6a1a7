"""The back end for Codex: `codex exec`, with no shell, hooks, MCP servers or saved session."""

import json
import re
import tomllib
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec
from msgspec import Struct

from kb_distill.llm.agents.program import Output, require_program, run_program
from kb_distill.llm.backend import LlmError, Reply, Request, UnavailableError
from kb_distill.llm.budget import REASONING_ALLOWANCE
from kb_distill.llm.failures import FILTERED, failure, quoted
from kb_distill.logs.places import codex_home
from kb_distill.settings import Settings

DEFAULT_MODEL = "gpt-6-luna"
OWN_PROMPT = 3_000  # tokens: mostly a tool that cannot be switched off
ISOLATION = ["--ephemeral", "--ignore-rules", "--skip-git-repo-check", "-s", "read-only"]
CONFIGURATION = """approval_policy=never model_reasoning_effort=low web_search=disabled project_doc_max_bytes=0
    agents.enabled=false skills.include_instructions=false include_environment_context=false
    include_permissions_instructions=false include_collaboration_mode_instructions=false notify=[]
    tools.experimental_request_user_input.enabled=false tools.update_plan.enabled=false""".split()
FEATURES_OFF = """shell_tool unified_exec apps plugins hooks memories multi_agent goals view_image image_generation
    sleep_tool tool_suggest browser_use computer_use shell_snapshot unbounded_connection_retries""".split()
# Without these settings of the user's, a request would go to another service, or find no login.
ROUTING = {"model_provider", "openai_base_url", "chatgpt_base_url", "cli_auth_credentials_store"}
STATUS = re.compile(r"(?i)status\W+(\d{3})\b")


class Item(Struct):
    type: str = ""
    text: str = ""


class Usage(Struct):
    input_tokens: int = 0
    output_tokens: int = 0


class Trouble(Struct):
    message: str = ""


class Event(Struct):
    type: str
    item: Item | None = None
    usage: Usage | None = None
    error: Trouble | None = None


class Codex:
    overhead = OWN_PROMPT + REASONING_ALLOWANCE
    concurrency = 1  # it rewrites its login file when a token is renewed

    def __init__(self, settings: Settings) -> None:
        self.settings = settings

    def open(self) -> None:
        self.words = [require_program(self.settings.agent_path or "codex"), "exec", "--json", *ISOLATION]
        overrides = CONFIGURATION + [f"features.{name}=false" for name in FEATURES_OFF]
        theirs = _user_configuration()
        if theirs.keys() & ROUTING:
            servers = ",".join(f"{json.dumps(name)}={{enabled=false}}" for name in theirs.get("mcp_servers", ()))
            overrides += [f"mcp_servers={{{servers}}}", 'developer_instructions=""']
        else:
            self.words.append("--ignore-user-config")
        for override in overrides:
            self.words += ["-c", override]
        if self.settings.model or theirs.get("model_provider", "openai") == "openai":
            self.words += ["-m", self.settings.model or DEFAULT_MODEL]

    def ask(self, request: Request) -> Reply:
        output = self._run(request)
        text = ""
        for event in _events(output.out):
            if event.type == "item.completed" and event.item and event.item.type == "agent_message":
                text = event.item.text
            elif event.type == "turn.failed" and event.error:
                if "max_output_tokens" in event.error.message:
                    return Reply(text, cut=True)
                raise _failure(event.error.message)
            elif event.type == "turn.completed":
                usage = event.usage or Usage()
                return Reply(text, usage.input_tokens + usage.output_tokens or None)
        last_words = " ".join((output.err or output.out).strip().splitlines()[-5:])
        raise UnavailableError(f"Codex did not answer ({quoted(last_words)}).")

    def _run(self, request: Request) -> Output:
        with TemporaryDirectory(prefix="kb-distill-", ignore_cleanup_errors=True) as scratch:
            instructions = Path(scratch, "instructions.md")
            instructions.write_text(request.instructions, "utf-8")
            schema = Path(scratch, "schema.json")
            schema.write_text(json.dumps(request.schema), "utf-8")
            words = [*self.words, "-c", f"model_instructions_file={instructions}", "--output-schema", str(schema), "-"]
            return run_program(words, request.material, Path(scratch), {}, self.settings.timeout)


def _user_configuration() -> dict[str, Any]:
    path = codex_home() / "config.toml"
    try:
        return tomllib.loads(path.read_text("utf-8-sig")) if path.exists() else {}
    except (OSError, ValueError) as error:
        raise UnavailableError(f"Cannot tell which service Codex uses, since {path} is unreadable ({error}).") from None


def _events(printed: str) -> list[Event]:
    events = []
    for line in printed.split("\n"):
        with suppress(msgspec.DecodeError):
            events.append(msgspec.json.decode(line, type=Event))
    return events


def _failure(message: str) -> LlmError:
    """Codex gives no error code, only prose."""
    stated = STATUS.search(message)
    status = int(stated[1]) if stated else 503  # with none, it is worth trying again
    if "usage limit" in message or "Quota exceeded" in message:
        return UnavailableError(f"Codex's plan is used up for now; the next run resumes ({quoted(message)}).")
    if status == 401 or re.search(r"(?i)(sign|log) in again", message):
        return UnavailableError(f"Codex is not logged in: run `codex login` ({quoted(message)}).")
    if FILTERED.search(message) or "invalid_request_error" in message:
        status = 400
    return failure(status, message, f"codex: {quoted(message)}")
