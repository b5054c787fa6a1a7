"""`init`."""

from kb_distill.cli.options import Out, Since
from kb_distill.cli.output import show
from kb_distill.settings import load_settings
from kb_distill.text.dates import moment


def init(out: Out = None, since: Since = None) -> None:
    """Find this machine's agent logs, write the settings, and print the cron line."""
    from kb_distill.manage.setup import initialise

    settings = load_settings(out=out, since=since)
    chosen = {"out": str(settings.folder)}
    if since:
        moment(since)
        chosen["since"] = since
    show(initialise(settings, chosen))
