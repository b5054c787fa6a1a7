"""The back end for any OpenAI-compatible server."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any
from urllib.parse import urlsplit

from kb_distill.errors import UsageError
from kb_distill.llm.backend import (
    LlmError,
    OptionError,
    RefusedError,
    Reply,
    Request,
    TooLongError,
    TryAgainError,
)
from kb_distill.llm.budget import REASONING_ALLOWANCE
from kb_distill.llm.completions import Choice, Completion, read_completion, status_within
from kb_distill.llm.failures import FILTERED, failure, quoted
from kb_distill.llm.keys import api_key
from kb_distill.settings import LEAST_CONTEXT, Settings

OPENAI_HOST = "api.openai.com"
LONGEST_TOKEN = 6.5  # characters on average. Plain English has 4 to 5, so a lower count means that text was dropped.
# What a server may refuse, in the order in which we do without it, and the words by which its error may name it.
OPTIONS = {
    "reasoning_effort": ("reasoning", "thinking"),
    "temperature": ("temperature",),
    "response_format": ("response_format", "schema"),
    "system_message": ("system role", "system message", "developer instruction"),
}


class Server:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.concurrency = settings.concurrency
        self.base_url = settings.base_url or os.environ.get("OPENAI_BASE_URL") or f"https://{OPENAI_HOST}/v1"
        self.host = urlsplit(self.base_url).hostname
        self.options = list(OPTIONS)
        self.limit_name = "max_completion_tokens" if self.host == OPENAI_HOST else "max_tokens"
        self.accepted = False  # once it has taken our options, a refusal that names none is about the prompt
        self.waiting: list[Request] = []

    @property
    def overhead(self) -> int:
        return 0 if "reasoning_effort" in self.options else REASONING_ALLOWANCE

    def open(self) -> None:
        # The OPENAI_* variables go only to the server that they were set for.
        theirs = self.host == OPENAI_HOST or not self.settings.base_url
        self.key = api_key(self.settings, from_environment=theirs)
        if not self.key and self.host == OPENAI_HOST:
            raise UsageError("A model is named but no key: set api_key_file or OPENAI_API_KEY, or give a --base-url.")
        import openai

        with nullcontext() if theirs else _without_openai_variables():
            self.api = openai.OpenAI(api_key=self.key or "none", base_url=self.base_url, max_retries=0)
        self.create = self.api.chat.completions.with_raw_response.create

    def ask(self, request: Request) -> Reply:
        sent = self.options  # another thread may drop one meanwhile
        completion = self._send(request, sent)
        choice = completion.choices[0] if completion.choices else Choice()
        if error := completion.error or choice.error:
            raise self._failure(status_within(error), str(error), sent)
        tokens = completion.count("total_tokens")
        if choice.finish_reason == "content_filter" or (choice.message and choice.message.refusal):
            raise RefusedError("The LLM refused a request.", tokens)
        if choice.message is None or choice.finish_reason == "error":
            raise TryAgainError(f"The LLM did not answer ({self.host}: its answer holds no message).", tokens)
        self.accepted = True
        _check_all_was_read(request, completion)
        text = choice.message.answer.strip()
        if choice.finish_reason == "length":
            reasoned = not text or choice.message.thoughts or text.startswith("<think>")
            if reasoned and "reasoning_effort" in sent:
                self._do_without("reasoning_effort")
                raise OptionError("The LLM spent its reply on reasoning.", tokens)
            return Reply(text, tokens, cut=True)
        text = text or choice.message.thoughts  # a schema can force the answer into the reasoning
        if not text:
            raise RefusedError("The LLM sent an empty reply.", tokens)
        return Reply(text, tokens)

    def _send(self, request: Request, options: list[str]) -> Completion:
        import openai

        self.waiting.append(request)
        timeout = self.settings.timeout * len(self.waiting)  # a local server answers one request at a time
        try:
            response = self.create(**self._parameters(request, options), timeout=timeout)
            return read_completion(response.http_response.json())
        except openai.APIStatusError as error:
            retry_after = error.response.headers.get("retry-after", "")
            raise self._failure(error.status_code, str(error.body or error.message), options, retry_after) from None
        except openai.APITimeoutError:
            raise TryAgainError(f"The LLM did not answer ({self.host}: it timed out).", tokens=None) from None
        except openai.APIConnectionError:
            raise TryAgainError(f"The LLM did not answer ({self.host}: no connection).") from None
        except ValueError:
            raise TryAgainError(f"The LLM did not answer ({self.host}: its answer is not a chat completion).") from None
        finally:
            self.waiting.remove(request)

    def _parameters(self, request: Request, options: list[str]) -> dict[str, Any]:
        messages = [{"role": "system", "content": request.instructions}, {"role": "user", "content": request.material}]
        if "system_message" not in options:
            messages = [{"role": "user", "content": f"{request.instructions}\n\n{request.material}"}]
        schema = {"name": "reply", "strict": True, "schema": request.schema}
        optional = {
            "reasoning_effort": "none",
            "temperature": 0,
            "response_format": {"type": "json_schema", "json_schema": schema},
        }
        parameters: dict[str, Any] = {name: value for name, value in optional.items() if name in options}
        if self.host == OPENAI_HOST:
            parameters["store"] = False
        parameters[self.limit_name] = request.longest_reply + self.overhead
        return {"model": self.settings.model, "messages": messages, **parameters}

    def _failure(self, status: int, detail: str, sent: list[str], retry_after: str = "") -> LlmError:
        told = quoted(detail.replace(self.key, "[key]") if self.key else detail)
        error = failure(status, detail, f"{self.host}: HTTP {status}, {told}", retry_after)
        if isinstance(error, RefusedError) and not FILTERED.search(detail) and self._ask_more_plainly(detail, sent):
            return OptionError(str(error))
        return error

    def _ask_more_plainly(self, detail: str, sent: list[str]) -> bool:
        """Drops the option that the error names, or else the next one. Returns whether to send the request again."""
        if self.limit_name == "max_tokens" and "max_completion_tokens" in detail:
            self.limit_name = "max_completion_tokens"
            return True
        if named := [name for name in sent if any(word in detail.lower() for word in OPTIONS[name])]:
            self._do_without(named[0])
            return True
        if self.accepted:
            return False
        if not sent:  # none of them was at fault
            self.options = list(OPTIONS)
            return False
        self._do_without(sent[0])
        return True

    def _do_without(self, option: str) -> None:
        self.options = [name for name in self.options if name != option]


def _check_all_was_read(request: Request, completion: Completion) -> None:
    """Ollama silently cuts a prompt that overflows to about half of its context."""
    read = completion.count("prompt_tokens")
    characters = len(" ".join(f"{request.instructions} {request.material}".split()))
    if read and read * LONGEST_TOKEN < characters:
        raise TooLongError(
            f"The LLM server cut a prompt short: give it a context of at least {LEAST_CONTEXT:,} tokens.",
            completion.count("total_tokens"),
            context=2 * read,
        )


@contextmanager
def _without_openai_variables() -> Iterator[None]:
    """The client reads headers, an organisation and a project from them, and has no option not to."""
    hidden = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith("OPENAI_")}
    try:
        yield
    finally:
        os.environ.update(hidden)
