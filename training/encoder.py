"""MiniLM, fine-tuned to label the sentences of a passage and the relation of a pair, and its export to 8-bit ONNX."""

import random
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from kb_distill.models.encoder import CONTINUES, KIND, RELATION, SIGNAL
from kb_distill.models.features import SPARE, pair_tokens, token_spans
from kb_distill.models.runtime import MAX_TOKENS
from training.examples import Example

WIDTH, HEADS = 384, 12
MASK = 103  # its token
BATCH_TOKENS = 1024
HIDDEN_SHARE = 0.12
LIKE_VECTORS, LIKE_LOGITS = 2.0, 0.05  # how much it counts to agree with a teacher


class Item(NamedTuple):
    tokens: list[int]
    types: list[int]
    spans: list[slice]
    labels: list[tuple[float, int, bool, int]]  # for each span: signal, kind, continues, relation


class Layer(nn.Module):
    def __init__(self, weights: dict[str, Tensor], prefix: str) -> None:
        super().__init__()

        def part(module: nn.Module, *names: str) -> nn.Module:
            own = {
                kind: torch.cat([weights[f"{prefix}.{name}.{kind}"] for name in names]) for kind in ("weight", "bias")
            }
            module.load_state_dict(own)
            return module

        self.attend = part(nn.Linear(WIDTH, 3 * WIDTH), *(f"attention.self.{n}" for n in ("query", "key", "value")))
        self.mix = part(nn.Linear(WIDTH, WIDTH), "attention.output.dense")
        self.first_norm = part(nn.LayerNorm(WIDTH, 1e-12), "attention.output.LayerNorm")
        self.widen = part(nn.Linear(WIDTH, 4 * WIDTH), "intermediate.dense")
        self.narrow = part(nn.Linear(4 * WIDTH, WIDTH), "output.dense")
        self.second_norm = part(nn.LayerNorm(WIDTH, 1e-12), "output.LayerNorm")

    def forward(self, x: Tensor, mask: Tensor | None) -> Tensor:
        query, key, value = (t.unflatten(-1, (HEADS, -1)).transpose(1, 2) for t in self.attend(x).split(WIDTH, -1))
        scores = query @ key.transpose(2, 3) * (WIDTH // HEADS) ** -0.5  # the fused kernel trains slower on a CPU
        attention = (scores if mask is None else scores.masked_fill(~mask, -1e4)).softmax(-1)
        x = self.first_norm(x + self.mix((attention @ value).transpose(1, 2).flatten(2)))
        return self.second_norm(x + self.narrow(functional.gelu(self.widen(x))))


class Encoder(nn.Module):
    def __init__(self, base: str, layers: int) -> None:
        super().__init__()
        weights = load_file(hf_hub_download(base, "model.safetensors"))
        self.words = nn.Embedding.from_pretrained(weights["embeddings.word_embeddings.weight"])  # frozen
        self.spare = nn.Parameter(0.05 * torch.randn(len(SPARE), WIDTH))
        places = weights["embeddings.position_embeddings.weight"][:MAX_TOKENS]
        self.places = nn.Parameter(places + weights["embeddings.token_type_embeddings.weight"][0])
        self.norm = nn.LayerNorm(WIDTH, 1e-12)
        self.norm.load_state_dict({kind: weights[f"embeddings.LayerNorm.{kind}"] for kind in ("weight", "bias")})
        self.layers = nn.ModuleList(Layer(weights, f"encoder.layer.{n}") for n in range(layers))
        self.head = nn.Linear(WIDTH, RELATION.stop)
        self.types = nn.Embedding.from_pretrained(
            0.02 * torch.randn(5, WIDTH) * (torch.arange(5) > 0)[:, None], freeze=False
        )

    def forward(self, ids: Tensor, types: Tensor) -> Tensor:
        return self.head(self.vectors(ids, types))

    def vectors(self, ids: Tensor, types: Tensor, mask: Tensor | None = None) -> Tensor:
        x = self.words(ids)
        if self.training:  # `export` copies them into the table
            is_spare = (ids >= SPARE.start) & (ids < SPARE.stop)
            x = torch.where(is_spare[..., None], self.spare[(ids - SPARE.start).clamp(0, len(SPARE) - 1)], x)
        x = self.norm(x + self.types(types) + self.places[: ids.shape[1]])
        for layer in self.layers:
            x = layer(x, mask)
        return x


def from_example(example: Example) -> Item:
    tokens, spans = token_spans(example.source, example.passage)
    return Item(tokens, [0] * len(tokens), spans, [(*label, -1) for label in example.labels])


def from_pair(older: str, newer: str, relation: int) -> Item:
    tokens, types = pair_tokens(older, newer)
    return Item(tokens, types, [slice(0, len(tokens))], [(0.0, -1, False, relation)])


def _batches(items: list[Item], shuffle: random.Random) -> list[list[Item]]:
    batches: list[list[Item]] = [[]]
    for item in sorted(items, key=lambda item: len(item.tokens) + shuffle.uniform(0, 5)):
        if len(item.tokens) * len(batches[-1]) > BATCH_TOKENS:
            batches.append([])
        batches[-1].append(item)
    shuffle.shuffle(batches)
    return batches


def _inputs(batch: list[Item]) -> tuple[Tensor, Tensor]:
    ids, types = (pad_sequence([torch.tensor(item[n]) for item in batch], batch_first=True) for n in (0, 1))
    # Hiding a few words keeps it from learning subjects by heart. A pair may turn on one word, so it keeps them.
    hidden = (torch.rand(ids.shape) < HIDDEN_SHARE) & (ids > MASK) & (torch.arange(ids.shape[1]) > 1) & (types == 0)
    return ids.masked_fill(hidden, MASK), types


def _read(model: Encoder, batch: list[Item], ids: Tensor, types: Tensor) -> tuple[Tensor, Tensor]:
    """A vector for each token, and logits for each span."""
    with torch.autocast("cpu", torch.bfloat16):
        vectors = model.vectors(ids, types, (ids > 0)[:, None, None, :]).float()
    spans = [(n, span) for n, item in enumerate(batch) for span in item.spans]
    weights = torch.zeros(len(spans), *ids.shape)
    for row, (n, span) in enumerate(spans):
        weights[row, n, span] = 1 / (span.stop - span.start)
    return vectors[ids > 0], model.head(weights.flatten(1) @ vectors.flatten(0, 1))


def _batch_loss(model: Encoder, teacher: Encoder | None, batch: list[Item]) -> Tensor:
    inputs = _inputs(batch)
    vectors, logits = _read(model, batch, *inputs)
    loss = _label_loss(logits, batch)
    if teacher:
        with torch.no_grad():
            taught_vectors, taught_logits = _read(teacher, batch, *inputs)
        loss += LIKE_VECTORS * functional.mse_loss(vectors, taught_vectors) / taught_vectors.var()
        loss += LIKE_LOGITS * functional.mse_loss(logits[:, SIGNAL], taught_logits[:, SIGNAL])
    return loss


def _label_loss(logits: Tensor, batch: list[Item]) -> Tensor:
    labels = [label for item in batch for label in item.labels]
    signal, kind, continues, relation = (torch.tensor(column) for column in zip(*labels, strict=True))
    binary = partial(functional.binary_cross_entropy_with_logits, weight=(relation < 0).float(), reduction="sum")
    choice = partial(functional.cross_entropy, ignore_index=-1, reduction="sum")
    return (
        binary(logits[:, SIGNAL], 0.005 + 0.99 * signal)
        + 0.5 * binary(logits[:, CONTINUES], continues.float())
        + 0.3 * choice(logits[:, KIND], kind)
        + 0.7 * choice(logits[:, RELATION], relation)
    ) / 40


def train(model: Encoder, epochs: list[list[Item]], rate: float, teacher: Encoder | None = None) -> Iterator[int]:
    """Yields after each epoch."""
    shuffle = random.Random(0)
    plan = [_batches(items, shuffle) for items in epochs]
    steps = sum(map(len, plan))
    optimiser = torch.optim.AdamW([p for p in model.parameters() if p.requires_grad], rate, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min(step / (0.06 * steps), 1 - step / steps))
    for epoch, batches in enumerate(plan, 1):
        for batch in batches:
            _batch_loss(model, teacher, batch).backward()
            nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
        yield epoch


def export(model: Encoder, target: Path, scratch: Path) -> None:
    from onnxruntime.quantization import QuantType, quantize_dynamic

    model.eval().words.weight[SPARE.start : SPARE.stop] = model.spare.detach()
    full, names = scratch / "encoder.onnx", ["input_ids", "token_type_ids"]
    sample = (torch.tensor([[101, 2000, 102]]), torch.tensor([[0, 0, 0]]))
    axes = {name: {1: "tokens"} for name in names}
    torch.onnx.export(model, sample, full, input_names=names, dynamic_axes=axes, opset_version=17, dynamo=False)
    # Seven-bit weights cannot overflow the 8-bit instructions of older processors.
    quantize_dynamic(full, target, per_channel=True, reduce_range=True, weight_type=QuantType.QInt8)
