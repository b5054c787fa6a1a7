"""Marks observations with where they came from."""

from kb_distill.logs.fields.times import timestamp
from kb_distill.logs.fields.values import name
from kb_distill.records.observations import Observation


def stamp(
    found: list[Observation],
    format: str,
    *,
    ts: object = None,
    session: object = None,
    project: object = None,
    ref: object = None,
    injected: bool = False,
) -> list[Observation]:
    """Takes the values as the log has them."""
    for observation in found:
        observation.format = format
        observation.ts = timestamp(ts)
        observation.session = name(session)
        observation.project = name(project)
        observation.ref = observation.ref or name(ref)
        observation.injected |= injected
        if observation.as_logged:
            stamp([observation.as_logged], format, ts=ts, session=session, project=project, ref=ref)
    return found
