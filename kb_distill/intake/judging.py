"""Has the workers score and embed what the rules let through."""

from concurrent.futures import Executor, Future
from itertools import chain

from kb_distill import classify
from kb_distill.ledger import caches
from kb_distill.records.claims import Judged
from kb_distill.settings import Settings
from kb_distill.workspace import Workspace

TASK_SIZE = 100  # observations for the models
Judgement = tuple[list[Judged], dict[int, bytes]]  # the observations, and their statements' vectors by key


def judge(judged: list[Judged], settings: Settings) -> Judgement:
    """Runs on a worker."""
    from kb_distill.intake.excerpts import excerpt
    from kb_distill.models.embedder import embedder

    classify.model_pass([item for item in judged if classify.needs_model(item, settings)], settings)
    for item in judged:
        item.entries = excerpt(item)
    # `reconcile` embeds the few others that it comes to compare.
    likely = {s.key: s.text for item in judged for s in item.statements if s.tier == "active"}
    return judged, {key: embedder(settings.embedding_model)(text) for key, text in likely.items()}


def submit_to_models(executor: Executor, judged: list[Judged], settings: Settings) -> list[Future[Judgement]]:
    """Narration, plans and failures that no filter cut get no score, but go along for their excerpts."""
    prose = [item for item in judged if classify.needs_model(item, settings) or item.reason == item.observation.role]
    return [executor.submit(judge, prose[n : n + TASK_SIZE], settings) for n in range(0, len(prose), TASK_SIZE)]


def collect(workspace: Workspace, judged: list[Judged], futures: list[Future[Judgement]]) -> list[Judged]:
    results = [future.result() for future in futures]
    if vectors := {key: vector for _, by_key in results for key, vector in by_key.items()}:
        caches.save_vectors(workspace.db, workspace.settings.embedding_model, vectors)
    scored = {item.observation.id: item for item in chain.from_iterable(items for items, _ in results)}
    return [scored.get(item.observation.id, item) for item in judged]
