"""The Jinja templates: notes, prompts and the report."""

from functools import cache
from pathlib import Path
from typing import Any

import msgspec
from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

from kb_distill.text.dates import day
from kb_distill.text.markdown import escaped, link

PACKAGE = Path(__file__).parent.parent


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=FileSystemLoader([PACKAGE / "templates", PACKAGE.parent / "templates"]),  # a wheel, a checkout
        autoescape=select_autoescape(["html.j2"]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    environment.filters |= {"md": escaped, "day": day, "link": link}
    environment.filters["json"] = lambda value: msgspec.json.encode(value).decode()
    return environment


def render(name: str, /, **values: object) -> str:
    return _environment().get_template(f"{name}.j2").render(values)


def macros(name: str) -> Any:
    return _environment().get_template(f"{name}.j2").module
