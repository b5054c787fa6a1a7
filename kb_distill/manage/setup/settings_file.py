"""Adds to the settings file, keeping what it holds."""

from collections.abc import Iterable, Mapping

import tomlkit

from kb_distill.settings import Settings, expanded, settings_path
from kb_distill.vault.files import replace_text


def add_to_settings(settings: Settings, values: Mapping[str, object], sources: Iterable[str] = ()) -> None:
    path = settings_path()
    document = tomlkit.parse(path.read_text("utf-8-sig") if path.exists() else "")
    listed = document.setdefault("sources", tomlkit.array().multiline(True))
    known = {expanded(source) for source in (*settings.sources, *listed)}
    listed.extend(source for source in sources if expanded(source) not in known)
    document.update(values)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(mode=0o600)
    replace_text(path, document.as_string())
