"""Settings: a flag, then KB_DISTILL_*, then one TOML file."""

import os
import re
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from kb_distill.errors import UsageError
from kb_distill.records.observations import FIELDS

MINILM = "Xenova/all-MiniLM-L6-v2"
LEAST_CONTEXT = 4_096  # tokens
ENV_PREFIX = "KB_DISTILL_"
Count = Annotated[int, Meta(ge=0)]


class Cut(Struct, frozen=True, forbid_unknown_fields=True):
    """The user's additions to the capture filters."""

    tools: tuple[str, ...] = ()
    commands: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for pattern in self.patterns:
            try:
                re.compile(pattern)
            except re.error as error:
                raise ValueError(f"{pattern!r} is not a regular expression ({error})") from None


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    out: Annotated[str, Meta(min_length=1)] = "~/kb-notes"
    sources: tuple[str, ...] = ()
    fields: dict[str, str] = {}
    filters: Literal["default", "amp-mem"] = "default"
    cut: Cut = Cut()
    keep_all: bool = False
    since: str | None = None
    review_limit: Count = 40
    review_days: Count = 30
    embedding_model: str = MINILM
    scheduler: str | None = None
    projects: dict[str, str] = {}  # a project's name or path: the name that it is to have
    excerpt_days: Count | None = None
    send_excerpts: bool | None = None  # unset, a folder from before there were excerpts asks first
    local_projects: tuple[str, ...] = ()  # never shown to the LLM
    agent: Literal["claude", "codex"] | None = None
    agent_path: str | None = None
    model: str | None = None
    context_tokens: Annotated[int, Meta(ge=LEAST_CONTEXT)] = 32_000
    base_url: Annotated[str, Meta(pattern=r"^https?://[^\s/]")] | None = None
    api_key: str | None = None
    api_key_file: str | None = None
    api_key_command: str | None = None
    max_calls: Count = 50
    max_tokens: Count = 150_000
    concurrency: Annotated[int, Meta(ge=1, le=64)] = 8
    timeout: Annotated[float, Meta(gt=0)] = 180

    def __post_init__(self) -> None:
        if self.fields and (unknown := sorted(self.fields.keys() - FIELDS)):
            raise ValueError(f"[fields] has {unknown[0]!r}, which is none of {', '.join(sorted(FIELDS))}")
        if self.agent and self.base_url:
            raise ValueError("agent and base_url each name an LLM: give only one")

    def for_workers(self) -> "Settings":
        """They may be other machines, with another home and no need of a key."""
        return msgspec.structs.replace(self, out=str(self.folder), api_key=None, api_key_command=None)

    @property
    def names_llm(self) -> bool:
        return bool(self.model or self.agent)

    def may_send(self, project: str | None) -> bool:
        """A name may have gained a parent or a remark, to set it apart from a namesake. It stays local all the same."""
        full = (project or "").casefold()
        bare = full.partition(" (")[0].rpartition("/")[2]
        return not any(
            fnmatchcase(name, pattern.casefold()) for pattern in self.local_projects for name in (full, bare)
        )

    @property
    def folder(self) -> Path:
        return expanded(self.out).absolute()

    @property
    def private_folder(self) -> Path:
        return self.folder / ".kb-distill"

    @property
    def shared_folder(self) -> Path:
        return self.folder / ".kb-distill-shared"

    @property
    def capture_log(self) -> Path:
        return self.private_folder / "captured.jsonl"


def expanded(path: str) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111 - Path's own raises on a typo such as ~.claude


def user_folder(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / default) / "kb-distill"


def settings_path() -> Path:
    named = os.environ.get(f"{ENV_PREFIX}CONFIG")
    return expanded(named).absolute() if named else user_folder("XDG_CONFIG_HOME", ".config") / "config.toml"


def read_settings_file() -> dict[str, Any]:
    path = settings_path()
    if not path.exists():
        return {}
    import tomllib

    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except (ValueError, OSError) as error:
        raise UsageError(f"Cannot read the settings in {path}: {error}.") from None


def load_settings(**flags: object) -> Settings:
    environment: dict[str, Any] = {
        name: value for name in Settings.__struct_fields__ if (value := os.environ.get(ENV_PREFIX + name.upper()))
    }
    for name in environment.keys() & {"sources", "local_projects"}:
        environment[name] = environment[name].split(os.pathsep)
    layers = {
        str(settings_path()): _anchored(read_settings_file()),
        f"the {ENV_PREFIX}* variables": environment,
        "the options": {name: value for name, value in flags.items() if value is not None},
    }
    merged: dict[str, Any] = {}
    for origin, layer in layers.items():
        merged = _still_in_force(merged, layer) | layer
        try:
            settings = msgspec.convert(merged, Settings, strict=False)
        except msgspec.ValidationError as error:
            raise UsageError(f"Wrong setting in {origin}: {str(error).replace('$.', '')}.") from None
    return settings


def _still_in_force(earlier: dict[str, Any], layer: dict[str, Any]) -> dict[str, Any]:
    """Naming another LLM sets aside what belongs to the earlier one, so that nothing goes to a place not asked for."""
    other_agent = "agent" in layer and layer["agent"] != earlier.get("agent")
    if other_agent and not earlier.get("agent"):
        outdated = {"model", "base_url"}
    elif other_agent or ("base_url" in layer and earlier.get("agent")):
        outdated = {"agent", "agent_path", "model"}
    else:
        outdated = set()
    return {name: value for name, value in earlier.items() if name not in outdated}


def _anchored(stored: dict[str, Any]) -> dict[str, Any]:
    """Relative paths in the file start at the file, since cron and hooks run in any directory."""

    def anchor(value: object) -> object:
        if isinstance(value, list):
            return [anchor(item) for item in value]
        return str(settings_path().parent / expanded(value)) if value and isinstance(value, str) else value

    if "since" in stored:  # TOML has a type for a bare date
        stored["since"] = str(stored["since"])
    return stored | {name: anchor(stored[name]) for name in stored.keys() & {"out", "sources", "api_key_file"}}
