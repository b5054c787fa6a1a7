"""MiniLM, fine-tuned to label each sentence of a passage, and its export to 8-bit ONNX."""

import random
from collections.abc import Iterator
from pathlib import Path

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from kb_distill.models.features import token_spans
from kb_distill.models.runtime import MAX_TOKENS
from kb_distill.records import KINDS
from training.examples import Example

BASE = "sentence-transformers/all-MiniLM-L6-v2"
WIDTH, HEADS, VOCABULARY = 384, 12, 30522
MASK, FIRST_WORD = 103, 1000  # token ids
BATCH_TOKENS = 1024
Encoded = tuple[list[int], list[slice], Example]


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
    """For each token: the logit of signal, that of carrying on from the sentence before, and one for each kind."""

    def __init__(self, layers: int) -> None:
        super().__init__()
        weights = load_file(hf_hub_download(BASE, "model.safetensors"))
        self.words = nn.Embedding.from_pretrained(weights["embeddings.word_embeddings.weight"])  # frozen
        places = weights["embeddings.position_embeddings.weight"][:MAX_TOKENS]
        self.places = nn.Parameter(places + weights["embeddings.token_type_embeddings.weight"][0])
        self.norm = nn.LayerNorm(WIDTH, 1e-12)
        self.norm.load_state_dict({kind: weights[f"embeddings.LayerNorm.{kind}"] for kind in ("weight", "bias")})
        self.layers = nn.ModuleList(Layer(weights, f"encoder.layer.{n}") for n in range(layers))
        self.head = nn.Linear(WIDTH, 2 + len(KINDS))

    def forward(self, ids: Tensor, mask: Tensor | None = None) -> Tensor:
        x = self.norm(self.words(ids) + self.places[: ids.shape[1]])
        for layer in self.layers:
            x = layer(x, mask)
        return self.head(x)


def _batches(examples: list[Example], shuffle: random.Random | None) -> list[list[Encoded]]:
    encoded = [(*token_spans(example.source, example.passage), example) for example in examples]
    encoded.sort(key=lambda item: len(item[0]) + (shuffle.uniform(0, 8) if shuffle else 0))
    batches: list[list[Encoded]] = [[]]
    for item in encoded:
        if len(item[0]) * len(batches[-1]) > BATCH_TOKENS:
            batches.append([])
        batches[-1].append(item)
    if shuffle:
        shuffle.shuffle(batches)
    return batches


def _sentence_logits(model: Encoder, batch: list[Encoded]) -> Tensor:
    ids = nn.utils.rnn.pad_sequence([torch.tensor(tokens) for tokens, _, _ in batch], batch_first=True)
    if model.training:  # hiding a few words keeps it from learning subjects by heart
        ids = ids.masked_fill(
            (torch.rand(ids.shape) < 0.12) & (ids >= FIRST_WORD) & (torch.arange(ids.shape[1]) > 1), MASK
        )
    with torch.autocast("cpu", torch.bfloat16):
        rows = model(ids, (ids > 0)[:, None, None, :]).float()
    pooling = [(n, span) for n, (_, spans, _) in enumerate(batch) for span in spans]
    weights = torch.zeros(len(pooling), *ids.shape)
    for sentence, (n, span) in enumerate(pooling):
        weights[sentence, n, span] = 1 / (span.stop - span.start)
    return weights.flatten(1) @ rows.flatten(0, 1)


def _loss(logits: Tensor, batch: list[Encoded]) -> Tensor:
    labels = [label for _, _, example in batch for label in example.labels]
    signal, kind, continues = (torch.tensor(column) for column in zip(*labels, strict=True))
    binary = functional.binary_cross_entropy_with_logits
    return (
        binary(logits[:, 0], signal, reduction="sum")
        + 0.5 * binary(logits[:, 1], continues.float(), reduction="sum")
        + 0.3 * functional.cross_entropy(logits[:, 2:], kind, ignore_index=-1, reduction="sum")
    ) / 40


def epochs(model: Encoder, examples: list[Example], count: int, rate: float = 1.5e-4) -> Iterator[int]:
    """Trains, yielding after each epoch."""
    shuffle = random.Random(0)
    plan = [_batches(examples, shuffle) for _ in range(count)]
    steps = sum(map(len, plan))
    optimiser = torch.optim.AdamW([p for p in model.parameters() if p.requires_grad], rate, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: min(step / (0.08 * steps), 1 - step / steps))
    for epoch, batches in enumerate(plan):
        model.train()
        for batch in batches:
            _loss(_sentence_logits(model, batch), batch).backward()
            nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
        model.eval()
        yield epoch


@torch.no_grad()
def predict(model: Encoder, examples: list[Example]) -> Tensor:
    """A row for each sentence, in order."""
    found = {}
    for batch in _batches(examples, None):
        rows = _sentence_logits(model, batch).split([len(spans) for _, spans, _ in batch])
        found |= {id(example): row for (_, _, example), row in zip(batch, rows, strict=True)}
    return torch.cat([found[id(example)] for example in examples])


def export(model: Encoder, target: Path, scratch: Path) -> None:
    from onnxruntime.quantization import QuantType, quantize_dynamic

    full = scratch / "encoder.onnx"
    axes = {"input_ids": {1: "tokens"}}
    sample = (torch.tensor([[101, 2000, 102]]),)
    torch.onnx.export(
        model.eval(), sample, full, input_names=["input_ids"], dynamic_axes=axes, opset_version=17, dynamo=False
    )
    # Seven-bit weights cannot overflow the 8-bit instructions of older processors.
    quantize_dynamic(full, target, per_channel=True, reduce_range=True, weight_type=QuantType.QInt8)
