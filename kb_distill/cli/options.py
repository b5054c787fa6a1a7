"""The options that several commands share."""

from typing import Annotated

from typer import Option

Out = Annotated[str | None, Option(metavar="DIR", help="The notes folder.", show_default="~/kb-notes")]
Filters = Annotated[
    str | None, Option(metavar="PROFILE", help="`default`, or `amp-mem` for that plugin's literal filters.")
]
AsJson = Annotated[bool, Option("--json", help="Print JSON.")]
Project = Annotated[str | None, Option(metavar="NAME", help="A project, by name or by absolute path.")]
Since = Annotated[str | None, Option(metavar="WHEN", help="Skip what is older than a date, or a span such as 30d.")]
