"""A client for any OpenAI-compatible server that keeps to a budget and trusts nothing in a reply."""

import os
import shlex
import subprocess
import time
from threading import Lock
from typing import Any, NamedTuple, NoReturn
from urllib.parse import urlsplit

import openai

from kb_distill.errors import KbError, UsageError
from kb_distill.filters.redact import redact
from kb_distill.llm.budget import Budget, Request, estimate_tokens
from kb_distill.settings import Settings, expanded
from kb_distill.text.controls import one_line

OPENAI_HOST = "api.openai.com"
ATTEMPTS = 3
LONGEST_WAIT = 60  # seconds
NO_CREDIT = ("insufficient_quota", "credit", "billing", "spend_limit")
TOO_LONG = ("exceed_context_size", "context_length", "context length", "context size")
REASONING_ALLOWANCE = 2_000  # tokens, for a model that cannot be told not to reason


class Failure(NamedTuple):
    status: int  # 0 if there was no answer
    detail: str
    wait: float | None = None


class Client:
    def __init__(self, settings: Settings, budget: Budget) -> None:
        base_url = settings.base_url or os.environ.get("OPENAI_BASE_URL") or f"https://{OPENAI_HOST}/v1"
        host = urlsplit(base_url).hostname
        self.key = _api_key(settings, trusted=host == OPENAI_HOST or not settings.base_url)
        self.api = openai.OpenAI(api_key=self.key or "none", base_url=base_url, max_retries=0)
        self.settings, self.budget, self.host = settings, budget, host
        self.lock, self.in_flight = Lock(), 0
        # Servers disagree on these, so each is dropped, or swapped, once a server has refused it by name.
        self.options: dict[str, Any] = {"reasoning_effort": "none", "temperature": 0, "response_format": True}
        self.options |= {"store": False} if host == OPENAI_HOST else {}
        self.limit_name = "max_completion_tokens" if host == OPENAI_HOST else "max_tokens"

    def ask(self, request: Request) -> str | None:
        """The reply's text, or None if the budget is spent."""
        attempts = 0
        while True:
            with self.lock:
                options = dict(self.options)
            request = request._replace(reasoning=0 if "reasoning_effort" in options else REASONING_ALLOWANCE)
            if not self.budget.reserve(request):
                return None
            parameters = self._parameters(request, options)
            outcome = self._send(request, parameters)
            if isinstance(outcome, str):
                return outcome
            if outcome.status in (400, 422) and self._adapt(outcome.detail, parameters):
                continue
            attempts += 1
            self._wait_or_raise(outcome, attempts)

    def _parameters(self, request: Request, options: dict[str, Any]) -> dict[str, Any]:
        parameters = options | {self.limit_name: request.reply_limit}
        if "response_format" in parameters:
            schema = {"name": "reply", "strict": True, "schema": request.schema}
            parameters["response_format"] = {"type": "json_schema", "json_schema": schema}
        return parameters

    def _send(self, request: Request, parameters: dict[str, Any]) -> str | Failure:
        with self.lock:
            self.in_flight += 1
            timeout = self.settings.timeout * self.in_flight  # a local server answers one request at a time
        usage: dict[str, Any] = {"total_tokens": 0}
        try:
            messages: Any = [{"role": "user", "content": request.prompt}]
            raw = self.api.chat.completions.with_raw_response.create(
                model=self.settings.model or "", messages=messages, timeout=timeout, **parameters
            )
            body = raw.http_response.json()
            usage = body.get("usage") or {}
            return _content(body, usage, request)
        except openai.APIStatusError as error:
            after = error.response.headers.get("retry-after", "")
            wait = float(after) if after.replace(".", "", 1).isdecimal() else None
            return Failure(error.status_code, str(error.body or error.message), wait)
        except openai.APIConnectionError as error:
            usage = {} if isinstance(error, openai.APITimeoutError) else usage  # it may well have been billed
            return Failure(0, "it timed out" if isinstance(error, openai.APITimeoutError) else "no connection")
        except (ValueError, LookupError, TypeError, AttributeError):
            return Failure(502, "its answer is not a chat completion")
        finally:
            self.budget.settle(request, usage.get("total_tokens") if isinstance(usage, dict) else None)
            with self.lock:
                self.in_flight -= 1

    def _adapt(self, detail: str, sent: dict[str, Any]) -> bool:
        detail = detail.replace("json_schema", "response_format").replace("think", "reasoning_effort")
        refused = [name for name in sent if name in detail]
        with self.lock:
            for name in refused:
                self.options.pop(name, None)
            if "max_tokens" in refused and "max_completion_tokens" in detail:
                self.limit_name = "max_completion_tokens"
                return True
        return any(not name.startswith("max_") for name in refused)

    def _wait_or_raise(self, failure: Failure, attempts: int) -> None:
        detail = one_line(redact(failure.detail.replace(self.key, "[key]") if self.key else failure.detail))
        told = f"{self.host}: {f'HTTP {failure.status}, ' if failure.status else ''}{detail[:200]}"
        if failure.status == 402 or (failure.status in (400, 429) and any(word in detail for word in NO_CREDIT)):
            self._give_up(f"The LLM account is out of credit ({told}).")
        if any(word in detail for word in TOO_LONG):
            raise KbError(f"A prompt did not fit the LLM's context, which must hold 4,096 tokens ({told}).")
        passing = failure.status in (0, 408, 409, 429) or failure.status >= 500
        wait = 0.25 * 2**attempts if failure.wait is None else failure.wait
        if not passing or attempts >= ATTEMPTS or wait > LONGEST_WAIT:
            self._give_up(f"The LLM did not answer ({told}).")
        time.sleep(wait)

    def _give_up(self, why: str) -> NoReturn:
        """No further call can succeed tonight."""
        self.budget.closed = True
        raise KbError(why)


def _content(body: dict[str, Any], usage: dict[str, Any], request: Request) -> str | Failure:
    choice = (body.get("choices") or [{}])[0]
    if (error := body.get("error") or choice.get("error")) or choice.get("finish_reason") == "error":
        code = error.get("code") if isinstance(error, dict) else None
        return Failure(code if isinstance(code, int) else 429 if "quota" in str(error) else 502, str(error))
    message = choice["message"]
    if 0 < (usage.get("prompt_tokens") or 0) < 0.45 * estimate_tokens(request.prompt):
        raise KbError("The LLM server cut a prompt short: give it a context of at least 4,096 tokens.")
    if choice.get("finish_reason") == "content_filter" or message.get("refusal"):
        raise KbError("The LLM refused a request.")
    if not isinstance(content := message.get("content"), str) or not content.strip():
        if choice.get("finish_reason") == "length" and not request.reasoning:
            return Failure(400, "it ignores reasoning_effort")
        raise KbError("The LLM sent an empty reply.")
    return content


def _api_key(settings: Settings, trusted: bool) -> str | None:
    """OPENAI_API_KEY goes only to the server that it was set for."""
    try:
        if settings.api_key:
            key = settings.api_key
        elif settings.api_key_file:
            key = expanded(settings.api_key_file).read_text("utf-8-sig")
        elif settings.api_key_command:
            words = [os.path.expanduser(word) for word in shlex.split(settings.api_key_command)]  # noqa: PTH111
            key = subprocess.run(words, capture_output=True, text=True, check=True, timeout=60).stdout
        else:
            key = os.environ.get("OPENAI_API_KEY", "") if trusted else ""
    except (OSError, ValueError, subprocess.SubprocessError) as error:
        origin = settings.api_key_file or "api_key_command"
        raise KbError(f"Cannot get the API key from {origin} ({type(error).__name__}).") from None
    key = key.strip().partition("\n")[0].strip()
    if not (key.isascii() and key.isprintable()):
        raise UsageError("The API key holds characters that no key has.")
    if not key and trusted and not os.environ.get("OPENAI_BASE_URL"):
        raise UsageError("A model is named but no key: set api_key_file or OPENAI_API_KEY, or give a --base-url.")
    return key or None
