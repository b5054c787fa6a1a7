"""MiniLM, fine-tuned to label the sentences of a passage and the relation of a pair, and its export to 8-bit ONNX."""

import json
import random
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence
from transformers import BertModel

from kb_distill.models.layout import CLS, CONTINUES, KIND, MASK, RELATION, SEP, SIGNAL, SPARE, TOKEN_TYPES

TEACHER, STUDENT = "sentence-transformers/all-MiniLM-L12-v2", "sentence-transformers/all-MiniLM-L6-v2"
BATCH_TOKENS = 1024
USUAL_LABELS = 40  # in a batch; dividing by a constant gives every label the same weight
HIDDEN_SHARE = 0.12
LIKE_VECTORS, LIKE_LOGITS = 2.0, 0.05  # how much it counts to agree with a teacher


class Item(NamedTuple):
    tokens: list[int]
    types: list[int]
    spans: list[tuple[int, int]]
    labels: list[tuple[float, int, bool, int]]  # for each span: signal, kind, continues, relation


class Encoder(nn.Module):
    """The first layers of a BERT, with vectors for the spare tokens and for the token types of a pair."""

    def __init__(self, base: str, layers: int) -> None:
        super().__init__()
        # The fused attention kernel trains slower on a CPU. Hiding words does the work of dropout.
        self.bert = BertModel.from_pretrained(
            base,
            num_hidden_layers=layers,
            add_pooling_layer=False,
            attn_implementation="eager",
            hidden_dropout_prob=0.0,
            attention_probs_dropout_prob=0.0,
        )
        width = self.bert.config.hidden_size
        self.words = self.bert.get_input_embeddings().requires_grad_(False)
        self.spare = nn.Parameter(0.05 * torch.randn(len(SPARE), width))
        types = 0.02 * torch.randn(TOKEN_TYPES, width)
        types[0] = 0  # a passage starts out as the base model reads it
        self.types = nn.Embedding.from_pretrained(types, freeze=False)
        self.head = nn.Linear(width, RELATION.stop)

    def forward(self, ids: Tensor, types: Tensor) -> Tensor:
        return self.head(self.vectors(ids, types))

    def vectors(self, ids: Tensor, types: Tensor, mask: Tensor | None = None) -> Tensor:
        words = self.words(ids)
        if self.training:  # `export` copies them into the table
            is_spare = (ids >= SPARE.start) & (ids < SPARE.stop)
            words = torch.where(is_spare[..., None], self.spare[(ids - SPARE.start).clamp(0, len(SPARE) - 1)], words)
        embedded = self.bert.embeddings(inputs_embeds=words + self.types(types), token_type_ids=torch.zeros_like(ids))
        padding = None if mask is None else torch.where(mask, 0.0, -1e4)[:, None, None, :]
        return self.bert.encoder(embedded, attention_mask=padding).last_hidden_state


def _batches(items: list[Item], shuffle: random.Random) -> list[list[Item]]:
    batches: list[list[Item]] = [[]]
    for item in sorted(items, key=lambda item: len(item.tokens) + shuffle.uniform(0, 5)):
        if len(item.tokens) * len(batches[-1]) > BATCH_TOKENS:
            batches.append([])
        batches[-1].append(item)
    shuffle.shuffle(batches)
    return batches


def _inputs(batch: list[Item]) -> tuple[Tensor, Tensor]:
    ids = pad_sequence([torch.tensor(item.tokens) for item in batch], batch_first=True)
    types = pad_sequence([torch.tensor(item.types) for item in batch], batch_first=True)
    # Hiding a few words keeps it from learning subjects by heart. A pair may turn on one word, so it keeps them.
    hidden = (torch.rand(ids.shape) < HIDDEN_SHARE) & (ids > MASK) & (torch.arange(ids.shape[1]) > 1) & (types == 0)
    return ids.masked_fill(hidden, MASK), types


def _read(model: Encoder, batch: list[Item], ids: Tensor, types: Tensor) -> tuple[Tensor, Tensor]:
    """A vector for each token, and logits for each span."""
    with torch.autocast("cpu", torch.bfloat16):
        vectors = model.vectors(ids, types, ids > 0).float()
    spans = [(n, span) for n, item in enumerate(batch) for span in item.spans]
    weights = torch.zeros(len(spans), *ids.shape)
    for row, (n, (start, stop)) in enumerate(spans):
        weights[row, n, start:stop] = 1 / (stop - start)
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
    ) / USUAL_LABELS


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
    sample = (torch.tensor([[CLS, MASK, SEP]]), torch.tensor([[0, 0, 0]]))
    axes = {name: {1: "tokens"} for name in names}
    torch.onnx.export(model, sample, full, input_names=names, dynamic_axes=axes, opset_version=17, dynamo=False)
    # Seven-bit weights cannot overflow the 8-bit instructions of older processors.
    quantize_dynamic(full, target, per_channel=True, reduce_range=True, weight_type=QuantType.QInt8)


def main(tokens: Path, target: Path) -> None:
    """Twelve layers judge real logs better but are too slow to ship, so they teach four."""
    epochs = [[Item(**fields) for fields in epoch] for epoch in json.loads(tokens.read_text("utf-8"))]
    torch.manual_seed(0)
    teacher, model = Encoder(TEACHER, layers=12), Encoder(STUDENT, layers=4)
    for epoch in train(teacher, epochs[:2], rate=1e-4):
        print(f"teacher: epoch {epoch}", flush=True)
    model.head.load_state_dict(teacher.head.state_dict())
    for epoch in train(model, epochs, rate=2e-4, teacher=teacher):
        print(f"encoder: epoch {epoch}", flush=True)
    export(model, target, tokens.parent)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
