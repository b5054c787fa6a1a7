"""What the timings are compared with: python -m benchmarks.reference embed|parse|bertopic LOG

embed     the least that an embed-everything pipeline does: parse, apply the literal filters, embed what passes
parse     json.loads of each line of a folder
bertopic  the same filters, then BERTopic with MiniLM (needs an environment that has it)

Each imports only what it uses, since the whole process is timed.
"""

import json
import sys
from itertools import groupby
from pathlib import Path

BATCH_TOKENS = 1024
FILTERED_FIELDS = ("source", "content", "session", "topic", "tool", "command", "confidence")


def passing_texts(log: Path) -> list[str]:
    from kb_distill.filters.cuts import Filters
    from kb_distill.records.observations import Observation
    from kb_distill.settings import Settings

    filters = Filters(Settings(filters="amp-mem"))
    texts = {}
    with log.open("rb") as lines:
        for record in map(json.loads, lines):
            observation = Observation(**{name: record.get(name) for name in FILTERED_FIELDS})
            if not filters.reason(observation):
                texts[observation.content] = None
    return list(texts)


def embed(log: Path) -> None:
    import numpy as np
    import onnxruntime
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    from kb_distill.models.runtime import tokenizer
    from kb_distill.settings import MINILM

    name = "onnx/model_quantized.onnx"
    session = onnxruntime.InferenceSession(try_to_load_from_cache(MINILM, name) or hf_hub_download(MINILM, name))
    encoded = sorted((item.ids for item in tokenizer(MINILM).encode_batch(passing_texts(log))), key=len)
    for length, group in groupby(encoded, len):
        rows = np.array(list(group))
        batch = max(1, BATCH_TOKENS // length)
        for start in range(0, len(rows), batch):
            ids = rows[start : start + batch]
            inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            session.run(None, inputs)


def parse(folder: Path) -> None:
    for path in sorted(folder.rglob("*.jsonl")):
        with path.open("rb") as lines:
            for line in lines:
                try:
                    json.loads(line)
                except ValueError:  # real transcripts have the odd torn line
                    continue


def bertopic(log: Path) -> None:
    from bertopic import BERTopic

    BERTopic(embedding_model="sentence-transformers/all-MiniLM-L6-v2").fit_transform(passing_texts(log))


if __name__ == "__main__":
    {"embed": embed, "parse": parse, "bertopic": bertopic}[sys.argv[1]](Path(sys.argv[2]))
